//! Leaves a cluster as Flux does once it has deployed the scene's first commit.

use super::scene::Scene;
use crate::support::Helm;
use helm_rdiff::object::{Value, json};

const PLUGIN: &str = "{apiVersion: v1, type: postrenderer/v1, name: origin, version: 1.0.0, runtime: subprocess, \
    runtimeConfig: {platformCommand: [{command: '${HELM_PLUGIN_DIR}/run'}]}}";

pub fn deploy(scene: &Scene) {
    let namespace = &scene.namespace;
    let labels =
        format!("helm.toolkit.fluxcd.io/name: web, helm.toolkit.fluxcd.io/namespace: {namespace}");
    scene.write("post/origin/plugin.yaml", PLUGIN);
    scene.script("post/origin/run", &format!("sed 's|chart: |{labels}, chart: |'"));
    let install = scene.helm(Helm::V4).env("HELM_PLUGINS", scene.path("post"));
    install.line("install web served/case-1.0.0.tgz --set-json a=1 --post-renderer origin").ok();
    let path = format!("/api/v1/namespaces/{namespace}/configmaps/web");
    let mut managers = scene.api().get(&path).unwrap()["metadata"]["managedFields"].take();
    managers[0]["manager"] = "helm-controller".into();
    scene.api().merge(&path, &json!({"metadata": {"managedFields": managers}}));

    let mut objects: Vec<Value> = Vec::new();
    for (file, owner) in [
        ("cluster/root", "root"),
        ("cluster/source", "root"),
        ("cluster/apps", "root"),
        ("apps/source", "apps"),
        ("apps/web", "apps"),
    ] {
        let mut object =
            helm_rdiff::yaml::load_first(&scene.read(&format!("{file}.yaml"))).unwrap();
        object["metadata"]["labels"] = json!({"kustomize.toolkit.fluxcd.io/name": owner, "kustomize.toolkit.fluxcd.io/namespace": namespace});
        if object["kind"] == "HelmRelease" {
            let snapshot =
                json!({"name": "web", "namespace": namespace, "version": 1, "chartName": "case"});
            object["status"] = json!({"storageNamespace": namespace, "history": [snapshot]});
        }
        objects.push(object);
    }
    scene.create(&json!({"apiVersion": "v1", "kind": "List", "items": objects}).to_string());
}
