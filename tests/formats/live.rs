//! Reports of real releases.

use crate::plans::{assert_has, assert_lacks};
use crate::saved::against_schema;
use crate::support::{Helm, Sandbox};

const OBJECTS: &str = r#"
apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data: {greeting: "it's $HOME `here` \\ \"now\"!\n", level: {{ .Values.level | default "info" }} }
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: runner}
---
apiVersion: example.test/v1
kind: Widget
metadata: {name: scaler}
spec: {max: 10}
"#;

#[test]
fn the_patch_script_undoes_drift_and_real_plans_match_the_schema() {
    for helm in Helm::BOTH {
        let sandbox = Sandbox::new();
        let chart = sandbox.chart(OBJECTS);
        sandbox.helm(helm).args(["install", "web", &chart]).ok();
        sandbox
            .kubectl()
            .line(r#"patch configmap settings -p '{"data": {"greeting": "x", "extra": "y"}}'"#)
            .ok();
        sandbox
            .kubectl()
            .line(r#"patch widget scaler --type merge -p '{"spec": {"max": 30}}'"#)
            .ok();
        sandbox.kubectl().line("delete serviceaccount runner").ok();

        let upgrade = || {
            sandbox
                .rdiff(helm)
                .args(["upgrade", "web", &chart])
                .line("--set level=debug -o plan")
                .run()
        };
        assert_eq!(against_schema(&upgrade().json()), Ok(()));
        let drift = sandbox.rdiff(helm).line("drift web -o plan --report restore.sh").run();
        assert_eq!((drift.code, against_schema(&drift.json())), (3, Ok(())));

        sandbox.program("sh").arg("restore.sh").ok();
        assert_has(&sandbox.rdiff(helm).line("drift web").ok(), "No drift.");
        assert_eq!(upgrade().code, 0);
        sandbox.helm(helm).args(["upgrade", "web", &chart]).line("--set level=debug").ok();
    }
}

#[test]
fn a_whole_helmfile_becomes_one_comment() {
    let sandbox = Sandbox::new();
    let helm = Helm::V3;
    let same = sandbox.chart("{apiVersion: v1, kind: ConfigMap, metadata: {name: same}}");
    sandbox.helm(helm).args(["install", "same", &same]).ok();
    let releases = [("same", same), ("web", sandbox.chart(OBJECTS))];
    let releases = releases.map(|(name, chart)| {
        format!("- {{name: {name}, namespace: {}, chart: {chart}}}\n", sandbox.namespace)
    });
    sandbox.write("helmfile.yaml", format!("releases:\n{}", releases.concat()));
    sandbox.rdiff(helm).line("setup diff").ok();

    let plans = sandbox
        .program("helmfile")
        .args(["--helm-binary", &helm.path()])
        .line("diff --output plan")
        .ok();
    sandbox.write("plans.txt", plans);
    let comment =
        sandbox.rdiff(helm).line("report plans.txt --output markdown --fail-on none").ok();
    for wanted in ["2 releases", "3 to create", "1 release has no changes: same", "+   max: 10"] {
        assert_has(&comment, wanted);
    }
    assert_lacks(&comment, "Comparing");
}
