//! `drift --chart CHART --output values`.

use crate::support::{Helm, Outcome, Sandbox};
use helm_rdiff::object::json;
use helm_rdiff::yaml::load_first;

const MORE: &str = "
{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: '{{ .Values.auth.password }}'}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data:
  fixed: as-is
  server.conf: |
    workers {{ .Values.workers }};
    timeout {{ .Values.timeout }}s;
";

fn keep(sandbox: &Sandbox, helm: Helm, chart: &str, flags: &str) -> Outcome {
    sandbox
        .rdiff(helm)
        .args(["drift", "web", "--chart", chart, "--output", "values"])
        .line(flags)
        .user(&sandbox.reader)
        .run()
}

#[test]
fn the_real_upgrade_keeps_every_edit_under_the_printed_values() {
    for helm in Helm::BOTH {
        let sandbox = Sandbox::new();
        let chart = sandbox.shop(&[]);
        sandbox.write("prod.yaml", "extraEnv: [{name: MODE, value: live}]");
        sandbox.helm(helm).args(["install", "web", &chart, "-f", "prod.yaml"]).ok();
        for edit in [
            "scale deployment web --replicas 8",
            "set image deployment/web web=mirror.test/fork:hotfix",
            "set resources deployment web --limits memory=1Gi --requests cpu=250m",
            "set env deployment/web TRACE=all",
            r#"patch deployment web --type json -p '[{"op": "replace", "path": "/spec/template/spec/containers/0/args/0", "value": "--log=DEBUG"}]'"#,
            r#"patch deployment web -p '{"spec": {"template": {"metadata": {"annotations": {"a.test/b": "c"}}}}}'"#,
        ] {
            sandbox.kubectl().line(edit).ok();
        }
        let spec = || sandbox.kubectl().line("get deployment web -o jsonpath={.spec}").ok();
        let (edited, outcome) = (spec(), keep(&sandbox, helm, &chart, ""));
        let expected = json!({
            "replicas": 8,
            "image": {"repository": "mirror.test/fork", "tag": "hotfix"},
            "resources": {"limits": {"memory": "1Gi"}, "requests": {"cpu": "250m"}},
            "extraEnv": [{"name": "MODE", "value": "live"}, {"name": "TRACE", "value": "all"}],
            "log": "DEBUG",
            "podAnnotations": {"a.test/b": "c"},
        });
        assert_eq!(
            (outcome.code, load_first(&outcome.stdout).unwrap()),
            (3, expected),
            "{outcome:?}"
        );
        assert!(
            outcome
                .stdout
                .contains(&format!("# spec.replicas of Deployment {}/web", sandbox.namespace)),
            "{outcome:?}"
        );

        sandbox.write("keep.yaml", outcome.stdout);
        sandbox.helm(helm).args(["upgrade", "web", &chart]).line("-f prod.yaml -f keep.yaml").ok();
        assert_eq!(spec(), edited);
        assert_eq!(sandbox.rdiff(helm).line("drift web").run().code, 0);
    }
}

#[test]
fn a_secret_and_an_edit_out_of_reach_are_named_and_left_out() {
    let sandbox = Sandbox::new();
    let chart = sandbox.chart_of(&[
        ("templates/all.yaml", MORE),
        ("values.yaml", "{auth: {password: first-Pa55}, workers: 4, timeout: 30}"),
    ]);
    sandbox.helm(Helm::V3).args(["install", "web", &chart]).ok();
    sandbox
        .kubectl()
        .line(r#"patch secret login -p '{"stringData": {"password": "rotated-Pa55"}}'"#)
        .ok();
    sandbox.kubectl().line(r#"patch configmap settings -p '{"data": {"fixed": "edited", "server.conf": "workers 16;\ntimeout 90s;\n"}}'"#).ok();

    let masked = keep(&sandbox, Helm::V3, &chart, "--report plan.json");
    assert_eq!(
        load_first(&masked.stdout).unwrap(),
        json!({"workers": 16, "timeout": 90}),
        "{masked:?}"
    );
    for phrase in
        ["data.password of Secret", "add --show-secrets", "Not kept: data.fixed of ConfigMap"]
    {
        assert!(masked.stdout.contains(phrase) && masked.stderr.contains(phrase), "{masked:?}");
    }
    assert!(
        !format!("{masked:?}{}", std::fs::read_to_string(sandbox.path("plan.json")).unwrap())
            .contains("Pa55")
    );
    let shown = keep(&sandbox, Helm::V3, &chart, "--show-secrets");
    assert_eq!(load_first(&shown.stdout).unwrap()["auth"]["password"], "rotated-Pa55");
}

#[test]
fn a_value_that_would_change_something_else_is_not_offered() {
    let sandbox = Sandbox::new();
    let twins = ["a", "b"].map(|name| format!("{{apiVersion: v1, kind: ConfigMap, metadata: {{name: {name}}}, data: {{color: '{{{{ .Values.color }}}}'}}}}"));
    let chart = sandbox
        .chart_of(&[("templates/all.yaml", &twins.join("\n---\n")), ("values.yaml", "color: red")]);
    sandbox.helm(Helm::V4).args(["install", "web", &chart]).ok();
    let recolor = |name: &str| {
        sandbox
            .kubectl()
            .args(["patch", "configmap", name, "-p", r#"{"data": {"color": "blue"}}"#])
            .ok()
    };
    recolor("a");
    assert_eq!(load_first(&keep(&sandbox, Helm::V4, &chart, "").stdout).unwrap(), json!({}));
    recolor("b");
    assert_eq!(
        load_first(&keep(&sandbox, Helm::V4, &chart, "").stdout).unwrap(),
        json!({"color": "blue"})
    );
    assert_eq!(sandbox.rdiff(Helm::V4).line("drift web --output values").run().code, 1);
}
