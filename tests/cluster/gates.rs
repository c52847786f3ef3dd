//! A gate that was asked for holds in every mode, and a field has one name.

use helm_rdiff::object::json;

use crate::fixtures::{claim, deployment, object};
use crate::support::{Helm, Outcome, Sandbox};

#[track_caller]
fn assert_exits(outcome: &Outcome, code: i32) {
    assert_eq!(outcome.code, code, "{outcome:?}");
}

#[test]
fn a_loss_fails_the_run_in_every_mode() {
    let sandbox = Sandbox::new();
    let rest = object("ConfigMap", "settings", "");
    let old = sandbox.install(Helm::V3, &(claim("data", "1Gi", "slow") + &rest));
    let (new, file) = (sandbox.chart(&rest), sandbox.write("new.yaml", &rest));
    let fails = |command: &str| {
        assert_exits(&sandbox.binary(Helm::V3).line(command).line("--fail-on data-loss").run(), 3)
    };
    fails(&format!("upgrade web {new}"));
    fails(&format!("upgrade web {new} --three-way-merge=false"));
    fails(&format!("manifest web {file}"));
    fails(&format!("local {old} {new}"));
    fails("uninstall web");

    let saved = sandbox.binary(Helm::V3).line(&format!("local {old} {new} -o plan")).ok();
    fails(&format!("report {}", sandbox.write("plan.json", saved)));
    sandbox.helm(Helm::V3).args(["upgrade", "web", &new]).ok();
    fails("revision web 1 2");
}

#[test]
fn a_gate_that_needs_the_cluster_reads_it_or_is_an_error() {
    let sandbox = Sandbox::new();
    let manifest = deployment("web", "app:1", "");
    let chart = sandbox.install(Helm::V3, &manifest);
    sandbox.kubectl().line("scale deployment web --replicas 8").ok();
    assert_exits(&sandbox.preview(Helm::V3, &manifest, "--three-way-merge=false"), 0);
    assert_exits(
        &sandbox.preview(Helm::V3, &manifest, "--three-way-merge=false --fail-on drift"),
        3,
    );
    let offline =
        sandbox.binary(Helm::V3).args(["local", &chart, &chart, "--fail-on", "drift"]).run();
    assert_exits(&offline, 1);
    assert!(offline.stderr.contains("cannot tell whether --fail-on drift"), "{offline:?}");
}

#[test]
fn another_condition_keeps_the_default() {
    let sandbox = Sandbox::new();
    let old = deployment("web", "app:1", "");
    sandbox.install(Helm::V4, &old);
    let blocked = old.replace("app: web", "app: api");
    assert_exits(&sandbox.preview(Helm::V4, &blocked, "--fail-on data-loss"), 3);
    assert_exits(&sandbox.preview(Helm::V4, &blocked, "--fail-on none,data-loss"), 0);
}

#[test]
fn two_hooks_of_one_name_are_each_compared() {
    let sandbox = Sandbox::new();
    let hook = |event, value| {
        format!(
            "---\n{{apiVersion: v1, kind: ConfigMap, metadata: {{name: hook, annotations: {{helm.sh/hook: {event}}} }}, data: {{key: {value}}} }}\n"
        )
    };
    let with = |value| {
        [object("ConfigMap", "a", ""), hook("pre-upgrade", value), hook("post-delete", "other")]
            .concat()
    };
    sandbox.install(Helm::V3, &with("first"));
    assert_exits(&sandbox.preview(Helm::V3, &with("first"), "--detailed-exitcode"), 0);
    let changed = sandbox.preview(Helm::V3, &with("second"), "--detailed-exitcode");
    assert_exits(&changed, 2);
    assert!(changed.stdout.contains("key: second"), "{changed:?}");
}

#[test]
fn an_ignore_rule_hides_no_restart_and_no_loss() {
    let sandbox = Sandbox::new();
    let labelled = |version| {
        deployment("web", "app:1", "")
            .replace("{labels: {app: web}", &format!("{{labels: {{app: web, chart: {version}}}"))
    };
    let data = claim("data", "1Gi", "slow");
    sandbox.install(Helm::V3, &(labelled("v1") + &data));
    let restart = sandbox.preview(
        Helm::V3,
        &(labelled("v2") + &data),
        "--ignore **.labels.chart --fail-on restart",
    );
    assert_exits(&restart, 3);
    assert!(restart.stdout.lines().last().unwrap().contains("ignored"), "{restart:?}");
    assert_exits(
        &sandbox.preview(Helm::V3, &labelled("v1"), "--ignore name=data --fail-on data-loss"),
        3,
    );
}

#[test]
fn an_ignored_removal_is_no_move_and_stays_in_the_plan() {
    let sandbox = Sandbox::new();
    let with = |variables: &str| deployment("web", "app:1", &format!("env: [{variables}]"));
    sandbox.install(
        Helm::V3,
        &with("{name: DEBUG, value: x}, {name: A, value: x}, {name: B, value: x}"),
    );
    let new = with("{name: A, value: x}, {name: B, value: z}");
    let text = sandbox.preview(Helm::V3, &new, "--ignore **.env[name=DEBUG]").stdout;
    assert!(text.contains("value: z") && !text.contains("moved from"), "{text}");
    assert!(!text.lines().any(|line| line.starts_with('-') && line.contains("DEBUG")), "{text}");
    let object = &sandbox.preview(Helm::V3, &new, "--ignore **.env[name=DEBUG] -o plan").release()
        ["objects"][0];
    assert!(
        !object["after"].to_string().contains("DEBUG")
            && object["before"].to_string().contains("DEBUG")
    );
}

#[test]
fn a_port_has_one_path_and_a_rule_may_spell_it_either_way() {
    let sandbox = Sandbox::new();
    let service =
        object("Service", "web", "spec: {ports: [{name: http, port: 80, targetPort: 8080}]}");
    sandbox.install(Helm::V4, &service);
    sandbox
        .kubectl()
        .line(r#"patch service web -p '{"spec":{"ports":[{"port":80,"targetPort":9090}]}}'"#)
        .ok();
    let release = sandbox.preview(Helm::V4, &service, "-o plan").release();
    let object = &release["objects"][0];
    for found in [&object["changes"][0], &object["drift"][0], &release["blockers"][0]] {
        assert_eq!(found["path"], "spec.ports[port=80,protocol=TCP].targetPort");
    }
    for rule in ["spec.ports[name=http]", "spec.ports[port=80,protocol=TCP]"] {
        assert_exits(&sandbox.binary(Helm::V4).args(["drift", "web", "--ignore", rule]).run(), 0);
    }
}

#[test]
fn an_upgrade_that_takes_up_an_edit_ends_the_drift() {
    let sandbox = Sandbox::new();
    let old = deployment("web", "app:1", "");
    sandbox.install(Helm::V4, &old);
    sandbox.kubectl().line("scale deployment web --replicas 8").ok();
    let plan = sandbox.preview(
        Helm::V4,
        &old.replace("replicas: 2", "replicas: 8"),
        "--fail-on drift -o plan",
    );
    assert_exits(&plan, 0);
    assert_eq!(plan.release()["objects"][0]["drift"][0]["fate"], "adopted");
}

#[test]
fn a_heading_gives_no_fate_that_only_some_edits_have() {
    let sandbox = Sandbox::new();
    let manifest = deployment("web", "app:1", "");
    sandbox.install(Helm::V3, &manifest);
    sandbox.kubectl().line("scale deployment web --replicas 8").ok();
    sandbox.kubectl().line("set env deployment web EXTRA=1").ok();
    let text = sandbox.preview(Helm::V3, &manifest, "").stdout;
    let kept: Vec<_> = text.lines().filter(|line| line.contains("leaves it so")).collect();
    assert!(kept.len() == 1 && kept[0].contains("EXTRA"), "{text}");
}

#[test]
fn drift_never_passes_for_want_of_a_namespace_or_of_a_format() {
    let sandbox = Sandbox::new();
    assert_exits(&sandbox.binary(Helm::V3).line("drift --namespace mistyped").run(), 1);
    assert_exits(&sandbox.binary(Helm::V3).line("drift").run(), 0);

    sandbox.install(Helm::V3, &object("ConfigMap", "a", "data: {key: chart}"));
    sandbox.kubectl().line(r#"patch configmap a -p '{"data":{"key":"edited"}}'"#).ok();
    let drift = |format| sandbox.binary(Helm::V3).args(["drift", "web", "-o", format]).run().json();
    assert_eq!(drift("json")[0]["change"], "MODIFY");
    let undoing = json!({"path": "data", "field": "key", "change": "replace", "oldValue": "edited", "newValue": "chart"});
    assert_eq!(drift("structured")[0]["changes"], json!([undoing]));
}
