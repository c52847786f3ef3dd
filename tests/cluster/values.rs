//! `values --release`, and the values section of an upgrade's report.

use crate::support::{Helm, Sandbox, items, text};
use helm_rdiff::object::{Value, json};

const DUMP: (&str, &str) = (
    "templates/dump.yaml",
    "{apiVersion: v1, kind: Secret, metadata: {name: dump}, stringData: {values: {{ toJson .Values | quote }} }}",
);

/// A chart with these defaults, and with a subchart `db` whose `shared` map it imports as `link`.
fn chart(sandbox: &Sandbox, defaults: &str, subchart_defaults: &str) -> String {
    let entry = "{name: db, version: 1.x, condition: db.enabled, import-values: [{child: shared, parent: link}]}";
    sandbox.chart_of(&[
        (
            "Chart.yaml",
            &format!("apiVersion: v2\nname: top\nversion: 1.0.0\ndependencies: [{entry}]\n"),
        ),
        ("values.yaml", defaults),
        ("charts/db/Chart.yaml", "apiVersion: v2\nname: db\nversion: 1.0.0\n"),
        ("charts/db/values.yaml", subchart_defaults),
        DUMP,
    ])
}

/// The `.Values` with which Helm renders an upgrade.
fn rendered(sandbox: &Sandbox, helm: Helm, chart: &str, flags: &str) -> Value {
    let release = sandbox
        .helm(helm)
        .args(["upgrade", "web", chart, "--dry-run=server", "--output=json"])
        .line(flags)
        .run()
        .json();
    let secret = helm_rdiff::yaml::load_first(text(&release["manifest"])).unwrap();
    serde_json::from_str(text(&secret["stringData"]["values"])).unwrap()
}

fn values(sandbox: &Sandbox, helm: Helm, chart: &str, flags: &str) -> crate::support::Outcome {
    sandbox
        .rdiff(helm)
        .args(["values", chart, "--release=web"])
        .line(flags)
        .user(&sandbox.reader)
        .run()
}

#[test]
fn every_way_of_reusing_values_matches_helm() {
    for helm in Helm::BOTH {
        let sandbox = Sandbox::new();
        let old = chart(
            &sandbox,
            "a: 1\ngone: 1\nm: {x: 1, y1: 1, z: null}\nglobal: {g: 1}",
            "{s: 1, t: 1, shared: {i: 1}}",
        );
        let new = chart(
            &sandbox,
            "a: 2\nfresh: 2\nm: {x: 2, y1: 2, w: 2}\nglobal: {g: 2}",
            "{s: 2, t: 2, u: 2, shared: {i: 2, j: 2}}",
        );
        let stored = "--set own=1,l={1,2},m.y1=null,m.own=1,db.t=null,db.own=1,global.h=1,big=9007199254740993";
        sandbox.helm(helm).args(["install", "web", &old]).line(stored).ok();
        sandbox.write("comment.yaml", "# nothing\n");
        for mode in [
            "",
            "--reset-values",
            "--reuse-values",
            "--reset-then-reuse-values",
            "--reuse-values --reset-values",
        ] {
            for given in [
                "-f comment.yaml",
                "--set l[1]=9,m.x=3,db.enabled=false",
                "--set own=null,a=null,m.x=null,m.own=null,db.s=null",
            ] {
                let flags = format!("{mode} {given}");
                let ours = values(&sandbox, helm, &new, &format!("{flags} -o json")).json();
                assert_eq!(ours, rendered(&sandbox, helm, &new, &flags), "{helm:?} {flags}");
            }
        }
    }
}

#[test]
fn overrides_build_on_the_stored_values() {
    let sandbox = Sandbox::new();
    let chart = chart(&sandbox, "list: [default]\nlink: {i: 0}", "shared: {i: 999}");
    sandbox.helm(Helm::V3).args(["install", "web", &chart, "--set=list={stored},own=1"]).ok();
    for (mode, flags, list, imported) in [
        (
            "--reset-then-reuse-values",
            "--set list={new} --merge-lists list=append",
            json!(["stored", "new"]),
            0,
        ),
        ("", "--set list={new} --merge-lists list=append", json!(["default", "new"]), 0),
        ("", "--imports-win", json!(["stored"]), 999),
    ] {
        let printed = values(
            &sandbox,
            Helm::V3,
            &chart,
            &format!("{mode} {flags} --overrides out.yaml -o json"),
        )
        .json();
        assert_eq!(
            (&printed["list"], &printed["link"]["i"]),
            (&list, &json!(imported)),
            "{mode} {flags}"
        );
        assert_eq!(printed, rendered(&sandbox, Helm::V3, &chart, &format!("{mode} -f out.yaml")));
    }
    let explained = values(&sandbox, Helm::V3, &chart, "--set other=1 --explain own").stdout;
    assert!(
        explained.contains("own is not set") && explained.contains("not reused"),
        "{explained}"
    );
    assert!(values(&sandbox, Helm::V3, &chart, "").stdout.contains("# the deployed release"));
}

/// The release's entry in the plan of an upgrade.
fn plan(sandbox: &Sandbox, helm: Helm, chart: &str, flags: &str, input: &str) -> Value {
    sandbox
        .rdiff(helm)
        .args(["upgrade", "web", chart, "--output=plan"])
        .line(flags)
        .stdin(input)
        .run()
        .json()["releases"][0]
        .take()
}

fn origins(plan: &Value) -> Vec<(&str, &str)> {
    let mut found: Vec<_> = items(&plan["values"])
        .iter()
        .map(|change| (text(&change["path"]), text(&change["origin"])))
        .collect();
    found.sort();
    found
}

#[test]
fn the_report_names_changed_values_and_their_origins_without_what_was_given() {
    for helm in Helm::BOTH {
        let sandbox = Sandbox::new();
        let old = chart(
            &sandbox,
            "tag: one\nsame: 1\nenv: [{name: MARK-A, value: a}]\nglobal: {zone: a}\ndebug: true",
            "{}",
        );
        let new = chart(
            &sandbox,
            "tag: two\nsame: 1\nenv: [{name: MARK-A, value: a}]\nglobal: {zone: b}\ndebug: true",
            "{}",
        );
        sandbox.helm(helm).args(["install", "web", &old]).ok();
        sandbox.write("prod.yaml", "same: 1\nenv:\n- name: MARK-A\n  value: MARK-2\n");
        let flags = "-f prod.yaml -f - --set db.size=3,debug=null";
        let planned = plan(&sandbox, helm, &new, flags, "piped: MARK-3");
        let expected = [
            ("db.size", "--set"),
            ("debug", "--set"),
            ("env[0].value", "prod.yaml:4"),
            ("global.zone", "chart default, values.yaml:4"),
            ("piped", "standard input:1"),
            ("tag", "chart default, values.yaml:1"),
        ];
        assert_eq!(origins(&planned), expected);
        assert!(!planned.to_string().contains("MARK"), "{planned}");
        assert!(
            plan(&sandbox, helm, &new, "-f prod.yaml --show-secrets", "")["values"]
                .to_string()
                .contains("MARK-2")
        );
        assert_eq!(origins(&plan(&sandbox, helm, &old, "", "")), []);
    }
}

#[test]
fn each_warning_comes_only_when_it_is_true() {
    let sandbox = Sandbox::new();
    let old = chart(&sandbox, "a: 1\nsame: 1", "shared: {port: 1}");
    let new = chart(&sandbox, "a: 2\nsame: 1", "shared: {port: 1}");
    let shadowing = chart(&sandbox, "a: 1\nsame: 1\nlink: {port: 2}", "shared: {port: 1}");
    let agreeing = chart(&sandbox, "a: 1\nsame: 1\nlink: {port: 1}", "shared: {port: 1}");
    sandbox.helm(Helm::V3).args(["install", "web", &old, "--set=own=MARK,same=1"]).ok();
    sandbox.write("base.yaml", "own: MARK\nenv: [{name: A, value: 1}, {name: MARK}]\n");
    sandbox.write("fewer.yaml", "env: [{name: A, value: 2}]\n");
    sandbox.write("more.yaml", "env: [{name: A, value: 2}, {name: MARK}, {name: C}]\n");
    let cases = [
        (&old, "--set b=1", Some("set on the deployed release: own.")),
        (&old, "", None),
        (&old, "--set own=other", None),
        (&old, "--set b=1 --reset-then-reuse-values", None),
        (&new, "--reuse-values", Some("hides new defaults of the chart: a.")),
        (&new, "--reuse-values --set a=5", None),
        (&old, "--reuse-values", None),
        (&old, "-f base.yaml,fewer.yaml", Some("env (1 item of base.yaml:2, by fewer.yaml:1)")),
        (&old, "-f base.yaml,more.yaml", None),
        (&old, "-f base.yaml --set env[1].name=B", None),
        (
            &shadowing,
            "",
            Some("shadowed and have no effect: link.port (by chart default, values.yaml:3)"),
        ),
        (&shadowing, "--reset-then-reuse-values --set link.port=3", None),
        (&agreeing, "", None),
    ];
    for helm in Helm::BOTH {
        for (chart, flags, expected) in cases {
            let planned = plan(&sandbox, helm, chart, flags, "");
            let is_ours = |warning: &&str| {
                ["drops", "hides", "discards", "shadowed", "traced"]
                    .iter()
                    .any(|word| warning.contains(word))
            };
            let warnings: Vec<_> =
                items(&planned["warnings"]).iter().map(text).filter(is_ours).collect();
            assert_eq!(
                warnings.len(),
                usize::from(expected.is_some()),
                "{helm:?} {flags}: {warnings:?}"
            );
            assert!(
                warnings
                    .iter()
                    .zip(expected)
                    .all(|(said, expected)| said.contains(expected) && !said.contains("MARK")),
                "{warnings:?}"
            );
        }
    }
}
