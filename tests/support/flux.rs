//! Flux's kinds, for a cluster that runs none of its controllers.

use super::Sandbox;
use helm_rdiff::object::json;

const KINDS: [(&str, &str, &str); 7] = [
    ("helm", "HelmRelease", "helmreleases"),
    ("kustomize", "Kustomization", "kustomizations"),
    ("source", "GitRepository", "gitrepositories"),
    ("source", "HelmRepository", "helmrepositories"),
    ("source", "OCIRepository", "ocirepositories"),
    ("source", "HelmChart", "helmcharts"),
    ("source", "Bucket", "buckets"),
];

pub fn flux_api_version(kind: &str) -> String {
    let (group, ..) = KINDS.iter().find(|(_, own, _)| *own == kind).unwrap();
    format!("{group}.toolkit.fluxcd.io/{}", version_of(group))
}

fn version_of(group: &str) -> &'static str {
    if group == "helm" { "v2" } else { "v1" }
}

pub fn define_flux_kinds(sandbox: &Sandbox) {
    for (group, kind, plural) in KINDS {
        let schema = json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
        let version = version_of(group);
        let crd = json!({
            "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
            "metadata": {"name": format!("{plural}.{group}.toolkit.fluxcd.io")},
            "spec": {
                "group": format!("{group}.toolkit.fluxcd.io"), "scope": "Namespaced",
                "names": {"kind": kind, "plural": plural},
                "versions": [{"name": version, "served": true, "storage": true, "schema": {"openAPIV3Schema": schema}}],
            },
        });
        sandbox.create(&crd.to_string());
        sandbox.api().await_crd(&crd);
    }
}
