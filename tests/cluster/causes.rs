//! `upgrade --why`.

use crate::support::{Helm, Outcome, Sandbox, items, text};
use helm_rdiff::object::{Value, json};
use std::collections::BTreeMap;

/// The causes by the last name on each change's path, or by the name of an object that comes or
/// goes. Origins are left out.
fn causes(outcome: &Outcome) -> Value {
    let mut found = BTreeMap::new();
    for object in items(&outcome.release()["objects"]) {
        let of_changes = items(&object["changes"])
            .iter()
            .map(|change| (text(&change["path"]).rsplit('.').next().unwrap(), &change["cause"]));
        for (name, cause) in
            of_changes.chain(object.get("cause").map(|cause| (text(&object["name"]), cause)))
        {
            let mut cause = cause.clone();
            cause.as_object_mut().unwrap().remove("origins");
            found.insert(name.to_owned(), cause);
        }
    }
    json!(found)
}

fn why(sandbox: &Sandbox, helm: Helm, chart: &str, flags: &str) -> Outcome {
    sandbox
        .binary(helm)
        .args(["upgrade", "web", chart, "--why"])
        .line(flags)
        .user(&sandbox.reader)
        .run()
}

fn config_map(data: &str) -> String {
    format!("apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: settings}}\ndata:\n{data}\n")
}

#[test]
fn values_the_chart_and_drift_are_told_apart() {
    for helm in Helm::BOTH {
        let sandbox = Sandbox::new();
        sandbox
            .helm(helm)
            .args([
                "install",
                "web",
                &sandbox.shop(&[]),
                "--set=podAnnotations.team=a,podAnnotations.old=b",
            ])
            .ok();
        sandbox.kubectl().line("set resources deployment web --limits memory=1Gi").ok();
        let template = crate::fixtures::SHOP[0]
            .1
            .replace("  selector:", "  minReadySeconds: 5\n  selector:")
            .replace("--log=", "--level=");
        let gated = "{{ if .Values.metrics.enabled }}{apiVersion: v1, kind: ConfigMap, metadata: {name: scrape} }{{ end }}";
        let new =
            sandbox.shop(&[("templates/web.yaml", &template), ("templates/scrape.yaml", gated)]);
        sandbox.write(
            "prod.yaml",
            "podAnnotations: {team: a}\nimage:\n  tag: v2\nlog: debug\nmetrics: {enabled: true}\n",
        );
        let expected = json!({
            "image": {"values": ["image.tag"]},
            "replicas": {"values": ["replicas"]},
            "old": {"values": ["podAnnotations.old"]},
            "minReadySeconds": {"chart": true},
            "args[0]": {"values": ["log"], "chart": true},
            "args[1]": {"values": ["metrics.enabled"]},
            "scrape": {"values": ["metrics.enabled"]},
            "memory": {"drift": true},
        });
        let flags = "-f prod.yaml --set replicas=3 --fail-on none";
        assert_eq!(causes(&why(&sandbox, helm, &new, &format!("{flags} -o plan"))), expected);
        let shown =
            why(&sandbox, helm, &new, &format!("{flags} --report r.md --report r.html")).stdout;
        for phrase in [
            "image: example.test/web:v1  # image.tag (prod.yaml:3)",
            "example/templates/web.yaml",
            "image.tag (prod.yaml:3) changes Deployment web, restarts 1 workload: web",
            "podAnnotations.old (no longer given)",
        ] {
            assert!(shown.contains(phrase), "{phrase:?} is not in {shown}");
        }
        for file in ["r.md", "r.html"] {
            assert!(
                std::fs::read_to_string(sandbox.path(file))
                    .unwrap()
                    .contains("# image.tag (prod.yaml:3)")
            );
        }
    }
}

#[test]
fn many_values_take_few_renders() {
    let sandbox = Sandbox::new();
    let names: Vec<String> = (0..20).map(|nth| format!("v{nth}")).collect();
    let lines: Vec<String> =
        names.iter().map(|name| format!("  {name}: 'is {{{{ .Values.{name} }}}}'")).collect();
    let chart = sandbox.chart(&config_map(
        &(lines.join("\n") + "\n  both: 'is {{ .Values.v3 }}{{ .Values.v11 }}'"),
    ));
    sandbox.helm(Helm::V4).args(["install", "web", &chart]).ok();
    let log = sandbox.write("renders", "");
    let counting = sandbox.script(
        "helm-counting",
        &format!("[ \"$1\" != upgrade ] || echo >>{log}\nexec {} \"$@\"", Helm::V4.path()),
    );
    let flags: Vec<String> = names.iter().map(|name| format!("--set={name}=new")).collect();
    let run = sandbox
        .binary(Helm::V4)
        .env("HELM_BIN", counting)
        .args(["upgrade", "web", &chart, "--why", "-o", "plan"]);
    let found = causes(&run.args(flags).run());
    for name in &names {
        assert_eq!(found[name], json!({"values": [name]}));
    }
    assert_eq!(found["both"], json!({"values": ["v11", "v3"]}));
    let renders = std::fs::read_to_string(log).unwrap().len();
    assert!(renders < names.len(), "{renders} renders");
}

#[test]
fn causes_that_cannot_be_told_apart_are_said_to_be_so() {
    let sandbox = Sandbox::new();
    let chart = sandbox.chart(&config_map(
        "  either: '{{ if or .Values.a .Values.b }}on{{ else }}off{{ end }}'\n  random: '{{ randAlpha 9 }}'\n  \
         host: 'at {{ if .Values.open }}{{ required \"a host\" .Values.host }}{{ end }}'",
    ));
    sandbox.helm(Helm::V3).args(["install", "web", &chart]).ok();
    let expected = json!({
        "either": {"values": ["a", "b"], "uncertain": true},
        "random": {"chart": true},
        "host": {"values": ["open"]},
    });
    assert_eq!(
        causes(&why(&sandbox, Helm::V3, &chart, "--set a=1,b=1,open=true,host=h -o plan")),
        expected
    );
    assert!(
        why(&sandbox, Helm::V3, &chart, "--set a=1,b=1")
            .stdout
            .contains("# cannot tell; it may be a (--set), b (--set)")
    );
}

#[test]
fn reused_values_cause_nothing() {
    let sandbox = Sandbox::new();
    let chart = sandbox.shop(&[]);
    sandbox.helm(Helm::V4).args(["install", "web", &chart, "--set=log=warn,replicas=4"]).ok();
    for reuse in ["--reuse-values", "--reset-then-reuse-values"] {
        let found = causes(&why(
            &sandbox,
            Helm::V4,
            &chart,
            &format!("{reuse} --set image.tag=v2,replicas=5 -o plan"),
        ));
        assert_eq!(
            found,
            json!({"image": {"values": ["image.tag"]}, "replicas": {"values": ["replicas"]}})
        );
    }
}
