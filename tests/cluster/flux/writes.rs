//! How helm-controller writes: post-rendering, `crds/`, its field manager, and drift.

use super::controllers::deployment;
use super::scene::*;
use crate::fixtures::{assert_says, crd};
use crate::support::{Cluster, Outcome, define_flux_kinds, items, text};
use helm_rdiff::object::{Value, json};

const EDIT: &str =
    r#"patch configmap web --patch '{"data": {"edition": "hot", "kind": "hot", "more": "hot"}}'"#;

fn with_raw(documents: &str, settings: &str) -> String {
    format!("values: {}, {settings}", json!({"raw": documents}))
}

#[test]
fn post_renderers_come_first_and_the_origin_labels_last() {
    let scene = Scene::deployed(FROM_REPOSITORY);
    let pod = "{apiVersion: v1, kind: PodTemplate, metadata: {name: pod}, template: {spec: {containers: [{name: a, image: app}]}}}";
    let hook = "{apiVersion: v1, kind: ConfigMap, metadata: {name: hook, annotations: {helm.sh/hook: post-upgrade}}}";
    let patch = |text: &str| json!({"patch": format!("- {{op: add, path: /metadata/labels/step, value: {text}}}\n- {{op: add, path: /data/x, value: '<&>'}}"), "target": {"name": "web"}});
    let steps = json!([{"kustomize": {"patches": [patch("one")]}}, {"kustomize": {"patches": [patch("two")], "images": [{"name": "app", "newTag": "v2"}]}}]);
    let common = "commonMetadata: {labels: {team: a, helm.toolkit.fluxcd.io/name: lost}, annotations: {note: b}}";
    scene.settings(&with_raw(
        &format!("{pod}\n---\n{hook}"),
        &format!("postRenderers: {steps}, {common}"),
    ));
    let outcome = scene.foretold();
    let (web, pod) = (result(&outcome, "web")["metadata"].take(), result(&outcome, "pod"));
    let seen = [
        &web["labels"]["step"],
        &web["labels"]["team"],
        &web["labels"]["helm.toolkit.fluxcd.io/name"],
        &web["annotations"]["note"],
    ];
    assert_eq!(seen, ["two", "a", "web", "b"]);
    assert_eq!(
        (
            &pod["template"]["spec"]["containers"][0]["image"],
            &pod["template"]["metadata"]["labels"]
        ),
        (&json!("app:v2"), &Value::Null)
    );
    assert_eq!(outcome.release()["hooks"][0]["after"]["metadata"]["labels"]["team"], "a");

    scene.settings(&with_raw(hook, "postRenderStrategy: nohooks"));
    assert_eq!(scene.foretold().release()["hooks"][0]["after"]["metadata"]["labels"], Value::Null);
}

#[test]
fn common_metadata_alone_is_an_upgrade() {
    let scene = Scene::deployed(FROM_REPOSITORY);
    scene.settings("values: {a: 1}, commonMetadata: {labels: {team: a}}");
    assert_eq!(result(&scene.foretold(), "web")["metadata"]["labels"]["team"], "a");
}

#[test]
fn a_render_is_read_as_kustomize_reads_it() {
    let scene = Scene::deployed(FROM_REPOSITORY);
    let odd = "{apiVersion: v1, kind: ConfigMap, metadata: {name: odd, annotations: {port: 80}}, data: {switch: on, day: 2020-01-02}}";
    scene.settings(&with_raw(odd, "timeout: 1m"));
    assert_eq!(scene.plan("").release()["blockers"][0]["reason"], "invalid");
    scene.settings(&with_raw(odd, "postRenderers: [{kustomize: {}}]"));
    assert_eq!(result(&scene.foretold(), "odd")["metadata"]["annotations"]["port"], "80");
    scene.settings(&with_raw(
        &odd.replace("80", "off").replace("name: odd", "name: even"),
        "timeout: 1m",
    ));
    let odd_one = result(&scene.foretold(), "even");
    assert_eq!(odd_one["data"], json!({"switch": "on", "day": "2020-01-02T00:00:00Z"}));
    assert_eq!(odd_one["metadata"]["annotations"]["port"], "off");

    scene.settings(&with_raw(
        "{apiVersion: v1, kind: ConfigMap, metadata: {name: twice}, data: {a: b, a: c}}",
        "timeout: 1m",
    ));
    let outcome = scene.plan("");
    assert!(
        outcome.code == 1 && text(&outcome.release()["error"]).contains("post-rendering fails"),
        "{outcome:?}"
    );
}

#[test]
fn a_text_block_before_a_separator_loses_its_final_newline() {
    let scene = Scene::deployed(FROM_REPOSITORY);
    let map = |(name, header)| {
        format!(
            "apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: {name}}}\ndata:\n  a: |\n    x\n  b: {header}\n    y\n"
        )
    };
    let cases = [
        ("clipped", "| # a note"),
        ("kept", "|+"),
        ("folded", ">"),
        ("stripped", "|-"),
        ("last", "|"),
    ];
    scene.settings(&with_raw(&cases.map(map).join("---\n"), "timeout: 1m"));
    let outcome = scene.foretold();
    for (name, _) in cases {
        let ending = if name == "last" { "y\n" } else { "y" };
        assert_eq!(result(&outcome, name)["data"], json!({"a": "x\n", "b": ending}));
    }
}

#[test]
fn crds_follow_their_policy_on_an_upgrade() {
    for (method, policy, creates, updates) in [
        ("enabled", "Create", true, true),
        ("enabled", "Skip", false, false),
        ("disabled", "Create", true, false),
        ("disabled", "CreateReplace", true, true),
    ] {
        let scene = Scene::deployed(FROM_REPOSITORY);
        scene.create(&scene.filled(&crd("old.NS.test", "size")));
        let stray = "{apiVersion: v1, kind: ConfigMap, metadata: {name: stray}}";
        let files = [
            ("crds/old.yaml", &*crd("old.NS.test", "color")),
            ("crds/new.yaml", &crd("new.NS.test", "size")),
            ("crds/stray.yaml", stray),
        ];
        scene.publish("case", "3.0.0", &files);
        scene.release(&format!(
            "{}, upgrade: {{crds: {policy}, serverSideApply: {method}}}",
            FROM_REPOSITORY.replace("1.0.0", "3.0.0")
        ));
        let outcome = scene.foretold();
        let writes = |part: &str| {
            results(&outcome).iter().any(|object| text(&object["metadata"]["name"]).contains(part))
        };
        assert_eq!(
            [writes(".new."), writes(".old."), writes("stray")],
            [creates, updates, false],
            "{method} {policy}"
        );
    }
}

#[test]
fn conflicts_are_forced_and_objects_adopted() {
    let scene = Scene::deployed(FROM_REPOSITORY);
    scene.kubectl().line(EDIT).ok();
    scene.create(
        "{apiVersion: v1, kind: ConfigMap, metadata: {name: found}, data: {a: theirs, b: theirs}}",
    );
    let found = "{apiVersion: v1, kind: ConfigMap, metadata: {name: found}, data: {a: ours}}";
    scene.settings(&with_raw(found, "upgrade: {disableTakeOwnership: true}"));
    let refused = scene.run("");
    assert!(
        refused.code == 3 && refused.stdout.contains("`upgrade.disableTakeOwnership:"),
        "{refused:?}"
    );

    scene.settings(&with_raw(found, "upgrade: {force: true}"));
    let outcome = scene.foretold();
    assert_eq!(result(&outcome, "found")["data"], json!({"a": "ours", "b": "theirs"}));
    assert_eq!(result(&outcome, "web")["data"]["more"], "hot");
    assert_says(&findings(&outcome, "fix-overwritten"), "edition");
}

#[test]
fn a_field_that_the_controller_set_goes_when_the_chart_drops_it() {
    let scene = Scene::deployed(FROM_REPOSITORY);
    scene.settings("postRenderers: [{kustomize: {patches: [{patch: '- {op: remove, path: /data/kind}', target: {name: web}}]}}]");
    assert_eq!(result(&scene.foretold(), "web")["data"].get("kind"), None);
}

#[test]
fn force_replaces_only_client_side() {
    let scene = Scene::deployed(FROM_REPOSITORY);
    scene.kubectl().line(EDIT).ok();
    scene.settings("values: {b: 2}, upgrade: {force: true, serverSideApply: disabled}");
    let outcome = scene.foretold();
    assert_eq!(
        (&outcome.release()["method"], result(&outcome, "web")["data"].get("more")),
        (&json!("replace"), None)
    );
}

/// Flux compares the given values with the stored ones, and so never comes to rest here.
#[test]
fn preserved_values_stay_and_make_every_run_an_upgrade() {
    let scene = Scene::deployed(FROM_REPOSITORY);
    scene.settings("values: {b: 2}, upgrade: {preserveValues: true}");
    assert_eq!(values(&scene.plan("")), json!({"a": 1, "b": 2, "size": "small"}));
    scene.settings("upgrade: {preserveValues: true}");
    assert_eq!(operations(&scene.plan("")), json!([["web", "upgrade"]]));
}

#[test]
fn drift_has_the_fate_that_drift_detection_gives_it() {
    let fates = |outcome: &Outcome| -> Value {
        items(&outcome.release()["objects"][0]["drift"])
            .iter()
            .map(|drift| (text(&drift["path"]), drift["fate"].clone()))
            .collect()
    };
    let ignoring = "ignore: [{paths: [/data/kind], target: {kind: Config.*, labelSelector: chart}}, {paths: [''], target: {name: we}}]";
    for (detection, of_edition) in
        [("mode: warn", "kept"), (&format!("mode: enabled, {ignoring}"), "reverted")]
    {
        let scene = Scene::deployed(FROM_REPOSITORY);
        scene.kubectl().line(EDIT).ok();
        scene.settings(&format!("values: {{a: 1}}, driftDetection: {{{detection}}}"));
        assert_eq!(
            fates(&scene.foretold()),
            json!({"data.edition": of_edition, "data.kind": "kept", "data.more": "kept"})
        );
    }
}

#[test]
fn the_controllers_version_and_gates_decide_how_helm_writes() {
    let scene = Scene::undeployed(Cluster::start(&[]), FROM_REPOSITORY);
    assert_eq!(scene.plan("").release()["method"], "server-side");
    define_flux_kinds(&scene);
    for (tag, argument, method) in [
        ("v1.4.5", "--log-level=info", "client-side"),
        ("v1.6.2", "--feature-gates=A=false,UseHelm3Defaults=true", "client-side"),
        ("v1.5.5@sha256:abc", "--feature-gates=UseHelm3Defaults=false", "server-side"),
    ] {
        scene
            .kubectl()
            .line("apply --filename -")
            .stdin(deployment(&scene.namespace, tag, argument).to_string())
            .ok();
        assert_eq!(scene.plan("").release()["method"], method, "{tag}");
    }
}
