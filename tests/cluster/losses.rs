//! A report names what an upgrade destroys on its way, and what the server warns of.

use crate::fixtures::{assert_says, claim, crd, deployment, object, stateful_set};
use crate::support::{Helm, Sandbox};

#[test]
fn a_claim_that_is_a_hook_is_emptied_by_each_upgrade() {
    let sandbox = Sandbox::new();
    let hook = claim("data", "1Gi", "slow").replace(
        "name: 'data'",
        "name: data, annotations: {helm.sh/hook: 'pre-install,pre-upgrade'} ",
    );
    let manifest = hook + &object("ConfigMap", "a", "");
    sandbox.install(Helm::V3, &manifest);
    assert_says(
        &sandbox.preview(Helm::V3, &manifest, "-o plan").consequences("data-loss"),
        "/data",
    );
    assert!(
        sandbox
            .preview(Helm::V3, &manifest, "-o plan --no-hooks")
            .consequences("data-loss")
            .is_empty()
    );
}

#[test]
fn a_renamed_stateful_set_starts_empty() {
    let sandbox = Sandbox::new();
    sandbox.install(Helm::V4, &stateful_set("db", "1Gi"));
    assert_says(
        &sandbox
            .preview(Helm::V4, &stateful_set("db-east", "1Gi"), "-o plan")
            .consequences("data-loss"),
        "db-east",
    );
}

#[test]
fn deleting_what_another_release_took_names_that_release() {
    let sandbox = Sandbox::new();
    let (kept, taken) = (object("ConfigMap", "kept", ""), object("ConfigMap", "taken", ""));
    sandbox.install(Helm::V3, &(kept.clone() + &taken));
    sandbox
        .helm(Helm::V3)
        .args(["install", "heir", &sandbox.chart(&taken), "--take-ownership"])
        .ok();
    assert_says(&sandbox.preview(Helm::V3, &kept, "-o plan").consequences("data-loss"), "heir");
}

#[test]
fn a_definition_without_resources_is_no_loss() {
    let sandbox = Sandbox::new();
    let rest = object("ConfigMap", "a", "");
    let group = format!("{}.example.test", sandbox.namespace);
    sandbox.install(Helm::V3, &(crd(&group, "a") + &rest));
    sandbox.kubectl().line(&format!("wait --for condition=established crd/gadgets.{group}")).ok();
    let plan = sandbox.preview(Helm::V3, &rest, "--fail-on data-loss");
    assert_eq!(plan.code, 0, "{plan:?}");
}

#[test]
fn recreating_the_pods_is_a_restart() {
    let sandbox = Sandbox::new();
    let manifest = deployment("web", "app:1", "");
    sandbox.install(Helm::V3, &manifest);
    assert_says(
        &sandbox.preview(Helm::V3, &manifest, "--recreate-pods -o plan").consequences("restart"),
        "--recreate-pods",
    );
}

#[test]
fn a_failing_upgrade_says_what_it_still_applies() {
    let sandbox = Sandbox::new();
    let version = |level: &str, app: &str| {
        object("ConfigMap", "settings", &format!("data: {{level: {level}}}"))
            + &deployment("web", "app:1", "").replace("app: web", app)
    };
    sandbox.install(Helm::V3, &version("low", "app: web"));
    let new = version("high", "app: api");
    assert_says(
        &sandbox.preview(Helm::V3, &new, "-o plan").consequences("half-applied"),
        "settings",
    );
    assert_eq!(sandbox.helm(Helm::V3).args(["upgrade", "web", &sandbox.chart(&new)]).run().code, 1);
    assert_eq!(
        sandbox.kubectl().line("get configmap settings -o jsonpath={.data.level}").ok(),
        "high"
    );
}

#[test]
fn a_warning_of_the_server_is_passed_on_once() {
    let sandbox = Sandbox::new();
    sandbox
        .kubectl()
        .args([
            "label",
            "namespace",
            &sandbox.namespace,
            "pod-security.kubernetes.io/warn=baseline",
        ])
        .ok();
    let both = |container| {
        deployment("web", "app:1", container) + &deployment("worker", "app:1", container)
    };
    sandbox.install(Helm::V3, &both(""));
    let warnings = sandbox
        .preview(Helm::V3, &both("securityContext: {privileged: true} "), "-o plan")
        .consequences("server-warning");
    assert_says(&warnings, "PodSecurity");
    assert_eq!(warnings.len(), 1, "{warnings:#?}");
}
