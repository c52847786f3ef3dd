//! Where a chart comes from, and the version and defaults that Flux gives it.

use super::scene::*;
use crate::support::{Helm, text};
use helm_rdiff::object::json;

const BY_REFERENCE: &str = "chartRef: {kind: OCIRepository, name: case}";

fn version(outcome: &crate::support::Outcome) -> String {
    text(&result(outcome, "web")["metadata"]["labels"]["chart"]).to_owned()
}

fn tagged(scene: &Scene, reference: &str) {
    let spec = format!(
        "url: 'oci://AT/x/case', insecure: true, layerSelector: {{operation: copy}}, ref: {{{reference}}}"
    );
    scene.flux_object("apps/registry", "OCIRepository case", &spec);
}

#[test]
fn a_range_takes_the_newest_version_of_either_kind_of_repository() {
    for repository in ["url: 'http://AT'", "url: 'oci://AT/x', type: oci, insecure: true"] {
        let scene = Scene::deployed(FROM_REPOSITORY);
        scene.publish("case", "3.0.0", &[]);
        scene.flux_object("apps/source", "HelmRepository charts", repository);
        scene.release(&FROM_REPOSITORY.replace("1.0.0", "'<3.0.0'"));
        assert_eq!(version(&scene.foretold()), "2.0.0");
    }
}

#[test]
fn a_chart_from_an_oci_repository_has_the_digest_in_its_version() {
    let scene = Scene::deployed(FROM_REPOSITORY);
    scene.release(BY_REFERENCE);
    for (reference, expected) in [
        ("tag: 1.0.0".to_owned(), "1.0.0"),
        ("tag: 1.0.0, semver: 2.x".to_owned(), "2.0.0"),
        (format!("semver: 2.x, digest: '{}'", scene.registry.digest_of("case", "1.0.0")), "1.0.0"),
    ] {
        tagged(&scene, &reference);
        let digest = scene.registry.digest_of("case", expected);
        assert_eq!(version(&scene.foretold()), format!("{expected}_{}", &digest[7..19]));
    }
}

#[test]
fn values_files_replace_the_defaults_and_add_the_generation() {
    let scene = Scene::deployed(FROM_REPOSITORY);
    scene.publish(
        "case",
        "3.0.0",
        &[("big.yaml", "{zone: {a: big, b: big}}"), ("eu.yaml", "{zone: {b: eu}}")],
    );
    let files =
        "3.0.0, valuesFiles: [big.yaml, absent.yaml, eu.yaml], ignoreMissingValuesFiles: true";
    scene.release(&FROM_REPOSITORY.replace("1.0.0", files));
    let outcome = scene.foretold();
    assert_eq!(values(&outcome), json!({"zone": {"a": "big", "b": "eu"}}));
    assert!(["3.0.0_1", "3.0.0_2"].contains(&&*version(&outcome)));
}

#[test]
fn a_chart_in_the_checkout_gets_its_dependencies_and_may_follow_each_commit() {
    let scene = Scene::deployed(FROM_CHECKOUT);
    scene.publish(
        "served",
        "1.0.0",
        &[("templates/all.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: far}}")],
    );
    scene.put("near/Chart.yaml", "{apiVersion: v2, name: near, version: 1.0.0}");
    scene.put("near/templates/a.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: near}}");
    let needed = "[{name: near, version: 1.x, repository: 'file://../near'}, {name: served, version: 1.x, repository: 'http://AT'}]";
    scene.put(
        "case/Chart.yaml",
        &format!("apiVersion: v2\nname: case\nversion: '1.0.0' # kept\ndependencies: {needed}"),
    );
    scene.release(&FROM_CHECKOUT.replace("./case", "./case, reconcileStrategy: Revision"));
    let outcome = scene.foretold();
    let commit = scene.program("git").line("-C repo rev-parse --short=12 HEAD").ok();
    assert_eq!(
        (version(&outcome), results(&outcome).len()),
        (format!("1.0.0_{}", commit.trim()), 3)
    );
    assert_eq!(scene.program("git").line("-C repo status --porcelain --ignored").ok(), "");
}

#[test]
fn a_chart_in_another_git_repository_is_taken_at_its_ref() {
    let scene = Scene::deployed(FROM_REPOSITORY);
    for version in ["1.1.0", "1.2.0", "2.0.0"] {
        scene.write(
            "other/chart/Chart.yaml",
            format!("{{apiVersion: v2, name: case, version: {version}}}"),
        );
        scene.write("other/chart/templates/all.yaml", TEMPLATE);
        scene.commit("other");
        let tag = format!(
            "-C other -c user.name=a -c user.email=a@example.test tag --message=a v{version}"
        );
        scene.program("git").line(&tag).ok();
    }
    std::os::unix::fs::symlink(scene.path("other/.git"), scene.path("served/other.git")).unwrap();
    scene.release("chart: {spec: {chart: chart, sourceRef: {kind: GitRepository, name: other}}}");
    for (reference, expected) in [("semver: 1.x", "1.2.0"), ("tag: v2.0.0", "2.0.0")] {
        scene.flux_object(
            "apps/other",
            "GitRepository other",
            &format!("url: 'http://AT/other.git', ref: {{{reference}}}"),
        );
        assert_eq!(version(&scene.foretold()), expected);
    }
}

#[test]
fn each_chart_is_fetched_once_and_then_found_by_its_digest() {
    let scene = Scene::undeployed(super::controllers::cluster(), BY_REFERENCE);
    tagged(&scene, &format!("digest: '{}'", scene.registry.digest_of("case", "2.0.0")));
    scene.flux_object("apps/second", "HelmRelease second", BY_REFERENCE);
    let fetches = || {
        assert_eq!(operations(&scene.plan("")), json!([["second", "install"], ["web", "install"]]));
        scene
            .registry
            .take_requests()
            .iter()
            .filter(|line| line.starts_with("GET") && line.contains("/manifests/"))
            .count()
    };
    assert_eq!([fetches(), fetches()], [1, 0]);

    // A tag may move, and nothing in the cluster vouches for this one.
    tagged(&scene, "tag: 2.0.0");
    scene.publish("case", "2.0.0", &[("values.yaml", "{size: moved}")]);
    assert_eq!(values(&scene.plan(""))["size"], "moved");
}

#[test]
fn the_users_helm_3_renders_and_is_said_to_differ() {
    let scene = Scene::deployed(FROM_REPOSITORY);
    scene.settings("values: {a: 2}");
    let outcome = scene.rdiff(Helm::V3).within("repo").line("flux cluster -o plan").run();
    assert_eq!(
        (results(&outcome), &outcome.release()["method"]),
        (results(&scene.plan("")), &json!("server-side"))
    );
    assert!(
        text(&outcome.json()["notes"][0]).contains("helm-controller 1.6.2 has Helm 4.2.2"),
        "{outcome:?}"
    );
}
