//! The commands, flags and variables that helm-diff's users bring along.

use crate::support::{Helm, Outcome, Run, Sandbox};

const TEMPLATE: &str = "\
# {{ .Values.comment }}
apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Release.Name }}-{{ .Values.name }} }
data: {a: x, b: x, c: x, color: {{ .Values.color | quote }} }
---
{apiVersion: v1, kind: Secret, metadata: {name: {{ .Release.Name }} }, stringData: {key: {{ .Values.key }} }}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: hook, annotations: {helm.sh/hook: post-delete}}
data: {step: {{ .Values.hook }} }
---
apiVersion: v1
kind: ConfigMap
metadata: {name: check, annotations: {helm.sh/hook: test}}
data: {step: {{ .Values.test }} }
";
const VALUES: &str = "{comment: one, name: a, color: red, key: first-s3cret, hook: one, test: one}";

/// A sandbox with the name `diff` set up and the release `web` installed, and that release's chart.
fn installed(helm: Helm) -> (Sandbox, String) {
    let sandbox = Sandbox::new();
    let chart = sandbox.chart_of(&[("templates/all.yaml", TEMPLATE), ("values.yaml", VALUES)]);
    sandbox.rdiff(helm).line("setup diff").ok();
    sandbox.helm(helm).args(["install", "web", &chart, "--disable-openapi-validation"]).ok();
    (sandbox, chart)
}

/// Each of `words` must be printed, or with a leading `!` must not.
#[track_caller]
fn check(run: Run, code: i32, words: &[&str]) -> Outcome {
    let outcome = run.run();
    let said = format!("{}{}", outcome.stdout, outcome.stderr);
    let holds = |word: &&str| {
        word.strip_prefix('!').map_or(said.contains(*word), |absent| !said.contains(absent))
    };
    assert!(
        outcome.code == code && words.iter().all(holds),
        "wanted {code} and {words:?}: {outcome:?}"
    );
    outcome
}

#[test]
fn flags_do_what_helm_diffs_do() {
    let (sandbox, chart) = installed(Helm::V3);
    let cases: &[(&str, i32, &[&str])] = &[
        ("", 0, &["!ConfigMap"]),
        (
            "--set color=blue",
            2,
            &["web-a, ConfigMap (v1) has changed:", "-   color: red", "    a: x"],
        ),
        ("--set color=blue -C 1", 2, &["...\n    c: x", "!a: x"]),
        ("--set color=blue --color", 2, &["\x1b[3"]),
        ("--set color=blue --suppress ConfigMap", 2, &["Changes suppressed", "!blue"]),
        (
            "--set color=blue --suppress-output-line-regex color",
            2,
            &["empty after suppression", "!blue"],
        ),
        ("--set-json 'color=\"red\\r\"' --strip-trailing-cr", 2, &["empty after suppression"]),
        (
            "--set key=other-s3cret",
            2,
            &["web, Secret (v1) has changed", "!s3cret", "!b3RoZXItczNjcmV0"],
        ),
        ("--set key=other-s3cret -q", 2, &["Changes suppressed"]),
        ("--set key=other-s3cret --show-secrets", 2, &["b3RoZXItczNjcmV0"]),
        ("--set key=other-s3cret --show-secrets-decoded", 2, &["other-s3cret"]),
        ("--set name=b -D 0.1", 2, &["has been added", "has been removed"]),
        (
            "--set name=b -D 0.5",
            2,
            &["web-a, ConfigMap (v1) has changed", "+   name: web-b", "!has been"],
        ),
        ("--set hook=two", 2, &["hook, ConfigMap (v1) has changed"]),
        ("--set hook=two --no-hooks", 0, &["!hook"]),
        ("--set test=two", 0, &["!check"]),
        ("--set test=two --include-tests", 2, &["check, ConfigMap (v1) has changed"]),
        ("--set comment=two", 2, &["the stored manifest does"]),
        ("--set comment=two --normalize-manifests", 0, &[]),
        (
            "--dry-run --kube-version 1.30.0 -a a.test/v1",
            2,
            &["web-a, ConfigMap (v1) has been added"],
        ),
        (
            "--dry-run=server --disable-validation --devel --enable-dns --reset-values --include-crds",
            0,
            &[],
        ),
        ("--unheard-of", 1, &["--unheard-of"]),
    ];
    for (flags, code, words) in cases {
        check(
            sandbox
                .helm(Helm::V3)
                .args(["diff", "upgrade", "web", &chart, "--detailed-exitcode"])
                .line(flags),
            *code,
            words,
        );
    }
    for format in ["diff", "simple", "json", "structured", "template", "dyff"] {
        let run = sandbox.helm(Helm::V3).args([
            "diff",
            "web",
            &chart,
            "--set=key=other-s3cret",
            "--output",
            format,
        ]);
        check(run, 0, &["Secret", "!s3cret", "!b3RoZXItczNjcmV0"]);
    }
}

#[test]
fn variables_do_what_helm_diffs_do() {
    let (sandbox, chart) = installed(Helm::V4);
    let template = sandbox.write("report.tpl", "{{ range . }}{{ .Change }} {{ .Name }}!{{ end }}");
    sandbox.api().delete(&format!("/api/v1/namespaces/{}/secrets/web", sandbox.namespace));
    let cases: &[(&str, &str, &str, i32, &[&str])] = &[
        ("COLOR", "true", "", 2, &["\x1b[3"]),
        ("COLOR", "true", "--no-color", 2, &["!\x1b"]),
        ("OUTPUT", "simple", "", 2, &["Plan: 1 to add, 0 to change"]),
        ("OUTPUT", "simple", "--output json", 2, &["\"ADD\""]),
        ("OUTPUT_CONTEXT", "0", "--set color=blue", 2, &["color: blue", "!c: x"]),
        ("TPL", &template, "--output template", 2, &["ADD web!"]),
        ("THREE_WAY_MERGE", "false", "", 0, &[]),
        ("THREE_WAY_MERGE", "false", "--three-way-merge", 2, &["has been added"]),
        ("NORMALIZE_MANIFESTS", "true", "--three-way-merge=false --set comment=two", 0, &[]),
        (
            "USE_UPGRADE_DRY_RUN",
            "true",
            "--three-way-merge=false --set color=blue",
            2,
            &["color: blue", "!Secret"],
        ),
        (
            "IGNORE_UNKNOWN_FLAGS",
            "true",
            "--unheard of --new=1 -Z --set color=blue",
            2,
            &["color: blue"],
        ),
    ];
    for (name, value, flags, code, words) in cases {
        let run = sandbox
            .helm(Helm::V4)
            .args(["diff", "upgrade", "web", &chart, "--detailed-exitcode"])
            .line(flags);
        check(run.env(&format!("HELM_DIFF_{name}"), value), *code, words);
    }
}

#[test]
fn under_the_name_diff_a_blocker_is_a_change_and_an_absent_release_an_error() {
    for helm in Helm::BOTH {
        let (sandbox, chart) = installed(helm);
        let upgrade = |plugin, release| {
            sandbox.helm(helm).args([plugin, "upgrade", release, &chart, "--detailed-exitcode"])
        };
        check(upgrade("diff", "api"), 1, &["--allow-unreleased"]);
        let implied = sandbox.helm(helm).args([
            "diff",
            "--allow-unreleased",
            "--set",
            "name=a",
            "--description",
            "report",
        ]);
        check(implied.args(["api", &chart]), 0, &["api-a, ConfigMap (v1) has been added"]);

        sandbox.create("{apiVersion: v1, kind: ConfigMap, metadata: {name: web-b}}");
        check(upgrade("rdiff", "web").arg("--set=name=b"), 3, &["will fail"]);
        assert!(
            check(upgrade("diff", "web").arg("--set=name=b"), 2, &[])
                .stdout
                .contains("--take-ownership")
        );
        check(upgrade("diff", "web").line("--set=name=b --output=json"), 2, &["--take-ownership"])
            .json();
        check(
            upgrade("diff", "web").line("--set=name=b --take-ownership"),
            2,
            &["changed ownership"],
        );
    }
}

#[test]
fn stored_manifests_are_compared() {
    for helm in Helm::BOTH {
        let (sandbox, chart) = installed(helm);
        let other_chart =
            sandbox.chart_of(&[("Chart.yaml", "{apiVersion: v2, name: other, version: 1.0.0}")]);
        for (name, chart, values) in [
            ("web", &chart, "color=blue,key=other-s3cret"),
            ("api", &chart, "color=green"),
            ("db", &other_chart, "a=b"),
        ] {
            sandbox
                .helm(helm)
                .args([
                    "upgrade",
                    "-i",
                    name,
                    chart,
                    "--set",
                    values,
                    "--disable-openapi-validation",
                ])
                .ok();
        }
        let diff = |line: &str| {
            sandbox
                .helm(helm)
                .arg("diff")
                .line(line)
                .arg("--detailed-exitcode")
                .user(&sandbox.reader)
        };
        for line in ["revision web 1", "revision web 2 1"] {
            check(diff(line), 2, &["-   color: red\n+   color: blue", "Secret", "!s3cret"]);
        }
        check(diff("revision web 2"), 0, &["!ConfigMap"]);
        check(diff("revision web 7"), 1, &["no revision 7"]);
        check(
            diff("rollback web 1 --three-way-merge=false"),
            2,
            &["-   color: blue\n+   color: red"],
        );
        let across = format!("release {0}/web {0}/api -n default", sandbox.namespace);
        check(diff(&across), 2, &["-   color: blue\n+   color: green", "!has been", "!s3cret"]);
        check(diff("release web web"), 0, &[]);
        check(diff("release web db"), 1, &["different charts"]);
    }
}

#[test]
fn local_charts_need_no_cluster() {
    for helm in Helm::BOTH {
        let home = crate::support::Home::new();
        let template = "{apiVersion: v1, kind: ConfigMap, metadata: {name: {{ .Release.Name }} }, \
                        data: {a: {{ .Values.a }}-N, on: {{ .Capabilities.KubeVersion.Version }} }}";
        let crd = include_str!("../support/crds.yaml");
        let old = home.chart(&template.replace("-N", "-old"));
        let new = home.chart_of(&[
            ("templates/all.yaml", &template.replace("-N", "-new")),
            ("crds/all.yaml", crd),
        ]);
        let local = |other: &str| {
            home.rdiff(helm).args(["local", &old, other, "--detailed-exitcode", "--output=diff"])
        };
        let run =
            local(&new).line("-f - --release web -n prod --kube-version 1.30.0").stdin("a: piped");
        check(
            run,
            2,
            &["prod, web, ConfigMap", "-   a: piped-old\n+   a: piped-new", "v1.30.0", "!blobs"],
        );
        check(
            local(&new).line("--set a=x --include-crds"),
            2,
            &["default, release, ConfigMap", "blobs.example.test"],
        );
        check(local(&old).line("--set a=x"), 0, &[]);
    }
}

#[test]
fn rendered_manifests_are_compared_with_the_cluster() {
    for helm in Helm::BOTH {
        let (sandbox, chart) = installed(helm);
        let rendered = sandbox.helm(helm).args(["template", "web", &chart]).ok();
        let manifest =
            |line: &str| sandbox.rdiff(helm).line("manifest --detailed-exitcode").line(line);
        check(manifest("web").stdin(rendered.clone()), 0, &[]);
        sandbox.write(
            "saved.yaml",
            format!("\u{feff}{}", rendered.replace("\"red\"", "blue").replace('\n', "\r\n")),
        );
        check(manifest("web saved.yaml"), 2, &["color: blue", "1 to update", "!Secret"]);
        check(manifest("web"), 1, &["holds no manifests"]);
        check(manifest("web -").stdin("a: ["), 1, &["standard input", "line"]);
        check(
            manifest("api saved.yaml -o plan"),
            3,
            &["\"operation\": \"install\"", "\"ownership\""],
        );
    }
}
