//! Values that a chart does not read, in `upgrade` and in `values`.

use crate::fixtures::assert_says;
use crate::support::{Helm, Outcome, Sandbox, items, text};

const SUBCHART: [(&str, &str); 4] = [
    (
        "Chart.yaml",
        "{apiVersion: v2, name: top, version: 1.0.0, dependencies: [{name: db, version: 1.x, alias: store, condition: store.enabled}]}",
    ),
    ("charts/db/Chart.yaml", "{apiVersion: v2, name: db, version: 1.0.0}"),
    ("charts/db/values.yaml", "size: 1"),
    (
        "charts/db/templates/a.yaml",
        "{apiVersion: v1, kind: ConfigMap, metadata: {name: db}, data: {a: '{{ .Values.size }} {{ (.Values.global).zone }}'}}",
    ),
];

fn unread(outcome: &Outcome) -> Vec<String> {
    let release = outcome.release();
    let findings =
        items(&release["consequences"]).iter().filter(|found| found["kind"] == "unread-value");
    findings.map(|found| text(&found["value"]).to_owned()).collect()
}

fn preview(sandbox: &Sandbox, helm: Helm, chart: &str, flags: &str) -> Outcome {
    sandbox
        .binary(helm)
        .args(["upgrade", "--install", "web", chart, "--output=plan"])
        .line(flags)
        .user(&sandbox.reader)
        .run()
}

fn config_map(data: &str) -> String {
    format!(
        "apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: extra}}\ndata:\n  fixed: a\n  {data}\n"
    )
}

#[test]
fn a_value_that_the_new_chart_reads_elsewhere_has_its_line_effect_and_name() {
    for helm in Helm::BOTH {
        let sandbox = Sandbox::new();
        let chart = |path: &str, defaults: &str| {
            let service = format!(
                "{{apiVersion: v1, kind: Service, metadata: {{name: web}}, spec: {{type: {{{{ .Values.{path} }}}}, ports: [{{port: 80}}]}}}}"
            );
            sandbox.chart_of(&[("templates/s.yaml", &service), ("values.yaml", defaults)])
        };
        sandbox.write("prod.yaml", "service:\n  type: ClusterIP\n");
        sandbox
            .helm(helm)
            .args([
                "install",
                "web",
                &chart("service.type", "service: {type: NodePort}"),
                "-f",
                "prod.yaml",
            ])
            .ok();
        let new = chart("service.spec.type", "service: {spec: {type: NodePort}}");
        let outcome = preview(&sandbox, helm, &new, "-f prod.yaml --fail-on unread-value");
        let expected = format!(
            "service.type (prod.yaml:2) is not read by the chart, though the deployed chart read it. So this changes \
             spec.type of Service {}/web. Did you mean service.spec.type?",
            sandbox.namespace
        );
        assert_eq!((outcome.code, outcome.consequences("unread-value")), (3, vec![expected]));

        let moved = preview(&sandbox, helm, &new, "--set service.spec.type=ClusterIP");
        assert_eq!(
            moved.release()["warnings"],
            helm_rdiff::object::json!([]),
            "the old name is not to be given again"
        );
        let reused = preview(&sandbox, helm, &new, "");
        assert_says(&reused.consequences("unread-value"), "service.type (the deployed release)");
    }
}

#[test]
fn subcharts_aliases_and_globals_are_covered() {
    let sandbox = Sandbox::new();
    let chart = sandbox.shop(&SUBCHART);
    let flags = "--set store.size=2,store.enabled=true,global.zone=a,store.sise=3,db.size=4,global.zonee=b,resouces.limits.cpu=1";
    let outcome = preview(&sandbox, Helm::V4, &chart, flags);
    assert_eq!(unread(&outcome), ["db.size", "global.zonee", "resouces.limits.cpu", "store.sise"]);
    for meant in ["store.size", "global.zone", "resources.limits.cpu"] {
        assert_says(&outcome.consequences("unread-value"), &format!("Did you mean {meant},"));
    }
    let ignored = preview(
        &sandbox,
        Helm::V4,
        &chart,
        &format!("{flags} --ignore kind=Values,path=global --ignore db"),
    );
    assert_eq!(unread(&ignored), ["db.size", "resouces.limits.cpu", "store.sise"]);
}

#[test]
fn values_that_are_idle_or_known_only_to_the_templates_are_read() {
    let sandbox = Sandbox::new();
    let template = config_map(
        r#"indexed: '{{ index .Values "odd-key" }}'
  computed: '{{ index .Values (printf "%s%s" "hid" "den") }}'
  templated: '{{ tpl .Values.text . }} {{ tpl (.Files.Get "files/conf") . }}'
  picked: '{{ index .Values.sizes .Values.size }}'
  {{- range $name, $_ := .Values.flags }}
  {{ $name }}: set
  {{- end }}
  {{- if .Values.metrics.enabled }}
  undocumented: {{ .Values.metrics.path }}
  {{- end }}"#,
    );
    let chart = sandbox
        .shop(&[("templates/extra.yaml", &template), ("files/conf", "{{ .Values.inFile }}")]);
    sandbox.write(
        "all.yaml",
        "shared: &shared {team: shop}\npodAnnotations: *shared\nreplicas: 2\nmetrics: {port: 1, path: /m}\n\
         resources: {requests: {cpu: 1}}\nodd-key: a\nhidden: b\ntext: '{{ .Values.inText }}'\ninText: c\ninFile: d\n\
         size: small\nsizes: {small: 1, large: 2}\nflags: {fast: 1}\n",
    );
    assert_eq!(unread(&preview(&sandbox, Helm::V3, &chart, "-f all.yaml")), [""; 0]);
}

#[test]
fn generated_fields_and_a_strict_schema_do_not_hide_an_unread_value() {
    for helm in Helm::BOTH {
        let sandbox = Sandbox::new();
        let chart = sandbox.shop(&[
            (
                "templates/extra.yaml",
                &config_map("random: '{{ randAlphaNum 20 }}'\n  big: '{{ .Values.big }}'"),
            ),
            (
                "values.schema.json",
                r#"{"required": ["relic"], "properties": {"relic": {"const": "a"}}}"#,
            ),
        ]);
        let run = sandbox
            .binary(helm)
            .args(["upgrade", "-i", "web", &chart])
            .line("-o plan -f - --set big=5000000");
        assert_eq!(unread(&run.stdin("relic: a").run()), ["relic"]);
    }
}

#[test]
fn only_a_suspect_costs_a_render_and_a_failed_one_costs_no_report() {
    let sandbox = Sandbox::new();
    let chart = sandbox.shop(&[]);
    let log = sandbox.path("renders").display().to_string();
    let body = format!(
        "[ \"$1\" != upgrade ] || {{ echo >>{log}; [ \"$(wc -l <{log})\" = 1 ] || exit 1; }}\nexec {} \"$@\"",
        Helm::V4.path()
    );
    let once = sandbox.script("helm-once", &body);
    let run = |flags: &str| {
        sandbox.write("renders", "");
        let run =
            sandbox.binary(Helm::V4).env("HELM_BIN", &once).args(["upgrade", "-i", "web", &chart]);
        (run.line(flags).run(), std::fs::read_to_string(&log).unwrap().len())
    };
    let (clean, renders) = run("--set replicas=3,resources.requests.cpu=1 --fail-on unread-value");
    assert_eq!((clean.code, renders), (0, 1));
    let (unproved, _) = run("--set typo=1");
    assert!(
        unproved.code == 0
            && unproved.stdout.contains("1 to create")
            && !unproved.stdout.contains("typo"),
        "{unproved:?}"
    );
    assert_eq!(run("--set typo=1 --fail-on unread-value").0.code, 1);
}

#[test]
fn the_values_command_tells_of_unread_values_and_of_the_schema() {
    let sandbox = Sandbox::new();
    let schema = r#"{"properties": {"replicas": {"type": "integer"}, "image": {"additionalProperties": false, "properties": {"tag": {}, "repository": {}}}}}"#;
    let chart = sandbox.shop(&[("values.schema.json", schema)]);
    let values = |flags: &str| {
        sandbox
            .binary(Helm::V3)
            .args(["values", &chart])
            .line(flags)
            .env("KUBECONFIG", "absent")
            .run()
    };
    sandbox.write("typo.yaml", "log: warn\nreplica: 3\n");
    let typo = values("-f typo.yaml --explain replica --fail-on unread-value");
    assert!(typo.code == 3 && typo.stdout.contains("does not read this value"), "{typo:?}");
    assert!(
        typo.stderr
            .contains("replica (typo.yaml:2) is not read by the chart. Did you mean replicas,"),
        "{typo:?}"
    );

    sandbox.write("bad.yaml", "replicas: hunter2\nimage:\n  tga: x\n");
    let refused = values("-f bad.yaml -o json");
    for phrase in [
        "replicas (bad.yaml:1) must be integer, not string",
        "image.tga (bad.yaml:3) is not allowed",
    ] {
        assert!(
            refused.code == 1
                && refused.stderr.contains(phrase)
                && !refused.stderr.contains("hunter2"),
            "{refused:?}"
        );
        for helm in Helm::BOTH {
            assert!(preview(&sandbox, helm, &chart, "-f bad.yaml").stderr.contains(phrase));
        }
    }
    assert_eq!(values("-f bad.yaml --skip-schema-validation").code, 0);
}

#[test]
fn a_failed_template_names_the_line_of_the_value() {
    let sandbox = Sandbox::new();
    sandbox.write("prod.yaml", "log: warn\nimage: nginx\n");
    for helm in Helm::BOTH {
        let outcome = preview(&sandbox, helm, &sandbox.shop(&[]), "-f prod.yaml");
        assert!(
            outcome.code == 1 && outcome.stderr.contains("your values: image (prod.yaml:2)"),
            "{outcome:?}"
        );
    }
}
