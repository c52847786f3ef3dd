//! Runs the real helmfile, with us under the name `diff`.

use crate::support::{Helm, Record, Sandbox};
use helm_rdiff::object::json;

const TEMPLATE: &str = "\
{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {color: {{ .Values.color }} }}
---
{apiVersion: example.test/v1, kind: Blob, metadata: {name: b}, spec: {size: 1}}
";

fn follows_a_release_through_its_life(helm: Helm) {
    let sandbox = Sandbox::new();
    let (chart, namespace, api) = (sandbox.chart(TEMPLATE), &sandbox.namespace, sandbox.api());
    sandbox.rdiff(helm).line("setup diff").ok();
    let helmfile = |command: &str, color: &str| {
        // helmfile checks the plugin's version before it passes the regex.
        let release = json!({
            "name": "web", "namespace": namespace, "chart": chart, "values": [{"color": color}],
            "disableOpenAPIValidation": true, "suppressOutputLineRegex": ["nothing"],
        });
        let client_side = if helm == Helm::V4 { vec!["--server-side=false"] } else { vec![] };
        let file = json!({"helmDefaults": {"syncArgs": client_side}, "releases": [release]});
        sandbox.write("helmfile.yaml", helm_rdiff::yaml::print::document(&file));
        sandbox
            .program("helmfile")
            .args(["--helm-binary", &helm.path(), "--no-color"])
            .line(command)
            .run()
    };
    let newest = || Record::newest(api, namespace).unwrap();
    let apply = |color: &str, revision: u32, words: &str| {
        let outcome = helmfile("apply", color);
        assert!(
            outcome.code == 0 && outcome.stdout.contains(words),
            "wanted {words:?}: {outcome:?}"
        );
        assert_eq!(
            (&newest().release["version"], newest().status()),
            (&json!(revision), "deployed"),
            "{outcome:?}"
        );
    };
    let added = format!("{namespace}, a, ConfigMap (v1) has been added:");
    let config_map = format!("/api/v1/namespaces/{namespace}/configmaps/a");

    apply("red", 1, &added);
    apply("red", 1, "");
    assert_eq!(helmfile("diff --detailed-exitcode", "blue").code, 2);
    apply("blue", 2, "-   color: red\n+   color: blue\n");

    api.delete(&config_map);
    apply("blue", 3, &added);
    assert_eq!(api.get(&config_map).unwrap()["data"]["color"], "blue");

    let mut record = newest();
    record.release["info"]["status"] = json!("failed");
    record.save(api);
    apply("blue", 4, "Revision 3 failed");

    let blob = format!("/apis/example.test/v1/namespaces/{namespace}/blobs/b");
    api.merge(&format!("{blob}?fieldManager=kubectl-edit"), &json!({"spec": {"size": 9}}));
    let shown = helmfile("diff", "blue");
    assert!(
        shown.stdout.contains("spec.size") && shown.stdout.contains("kubectl-edit"),
        "{shown:?}"
    );
    apply("blue", 4, "");
}

#[test]
fn with_helm_3() {
    follows_a_release_through_its_life(Helm::V3);
}

#[test]
fn with_helm_4() {
    follows_a_release_through_its_life(Helm::V4);
}
