//! `--base`: what this change does, apart from what a git revision left pending.

use crate::fixtures::assert_says;
use crate::support::{Helm, Outcome, Sandbox, items, text};
use helm_rdiff::object::{Value, json};

const TEMPLATE: &str = "
{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {one: '{{ .Values.one }}', two: '{{ .Values.two }}'}}
---
{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: '{{ .Values.password }}', salt: '{{ randAlpha 12 }}'}}
{{- if .Values.extra }}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: extra}, data: {size: '{{ .Values.extra }}', id: '{{ uuidv4 }}'}}
{{- end }}
";

/// The release has `deployed`, and the last commit has `committed` in `v.yaml`.
fn scene(helm: Helm, deployed: &str, committed: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("repo/c/Chart.yaml", "{apiVersion: v2, name: c, version: 1.0.0}");
    sandbox.write("repo/c/values.yaml", "{one: 1, two: 1, password: first-Pa55}");
    sandbox.write("repo/c/templates/all.yaml", TEMPLATE);
    sandbox.helm(helm).line("install web repo/c -f -").stdin(deployed).ok();
    sandbox.write("repo/v.yaml", committed);
    sandbox.commit("repo");
    sandbox
}

fn review(sandbox: &Sandbox, helm: Helm, values: &str, flags: &str) -> Outcome {
    sandbox.write("repo/v.yaml", values);
    sandbox
        .rdiff(helm)
        .within("repo")
        .line("upgrade web c -f v.yaml --base HEAD")
        .line(flags)
        .user(&sandbox.reader)
        .run()
}

/// Each change and each creation, by name, with whether it is pending.
fn pending(outcome: &Outcome) -> Value {
    let mut found = json!({});
    for object in items(&outcome.release()["objects"]) {
        for change in items(&object["changes"]) {
            found[text(&change["path"])] = (change["pending"] == true).into();
        }
        if object["action"] == "create" {
            found[text(&object["name"])] = (object["pending"] == true).into();
        }
    }
    found
}

#[test]
fn only_this_change_counts() {
    for helm in Helm::BOTH {
        let sandbox = scene(helm, "", "{one: 2, extra: 1, typo: 1}");
        let gates = "--fail-on change,drift,rotation,unread-value --detailed-exitcode";
        sandbox.kubectl().line("label configmap a by=hand").ok();
        let untouched = review(&sandbox, helm, "# a comment\n{one: 2, extra: 1, typo: 1}", gates);
        assert!(
            untouched.code == 0
                && untouched.stdout.contains("Already so at HEAD")
                && untouched.stdout.ends_with("No changes.\n"),
            "{untouched:?}"
        );

        let changed = "{one: 2, two: 2, extra: 1, typo: 1}";
        let expected =
            json!({"data.one": true, "data.two": false, "data.salt": true, "extra": true});
        assert_eq!(pending(&review(&sandbox, helm, changed, "-o plan")), expected);
        let shown = review(&sandbox, helm, changed, gates);
        assert!(
            shown.code == 3
                && shown.stdout.contains("+   two: \"2\"")
                && !shown.stdout.contains("+   one:"),
            "{shown:?}"
        );
        assert!(
            shown.stdout.ends_with("Plan: 0 to create, 1 to update, 0 to delete.\n"),
            "{shown:?}"
        );
        assert!(review(&sandbox, helm, changed, "--full").stdout.contains("+   one: \"2\""));
        assert_eq!(sandbox.program("git").line("-C repo status --porcelain").ok(), " M v.yaml\n");
    }
}

#[test]
fn undoing_or_altering_what_was_pending_is_this_changes_doing() {
    let sandbox = scene(Helm::V4, "", "{one: 2, extra: 1, password: second-Pa55}");
    let undone = review(&sandbox, Helm::V4, "{password: second-Pa55}", "-o plan --fail-on change");
    assert_eq!(undone.code, 3);
    assert_says(
        &undone.consequences("alters-pending"),
        "/a no longer gets the pending change to data.one",
    );
    assert_says(
        &undone.consequences("alters-pending"),
        "/extra was to be created, and no longer is",
    );

    let altered = review(
        &sandbox,
        Helm::V4,
        "{one: 2, extra: 2, password: third-Pa55}",
        "-o plan --report text=shown",
    );
    assert_eq!(pending(&altered)["data.password"], false);
    assert_says(
        &altered.consequences("alters-pending"),
        "/extra was to be created, and now differs in data.size",
    );
    let shown = std::fs::read_to_string(sandbox.path("repo/shown")).unwrap();
    assert!(shown.contains("-   size: \"1\"\n+   size: \"2\""), "{shown}");
    for secret in ["Pa55", "c2Vjb25kLVBhNTU", "dGhpcmQtUGE1NQ"] {
        assert!(!shown.contains(secret) && !altered.stdout.contains(secret), "{secret}");
    }
}

#[test]
fn a_broken_base_or_a_new_file_leaves_nothing_out() {
    let sandbox = scene(Helm::V3, "", "one: [unclosed");
    let mended = review(&sandbox, Helm::V3, "one: 2", "--fail-on change");
    assert!(
        mended.code == 3 && mended.stdout.contains("as HEAD could not be previewed"),
        "{mended:?}"
    );
    sandbox.write("repo/v.yaml", "one: 2");
    sandbox.commit("repo");
    sandbox.write("repo/new.yaml", "two: 2");
    let added = review(&sandbox, Helm::V3, "one: 2", "-f new.yaml -o plan");
    assert_eq!(
        (&pending(&added)["data.one"], &pending(&added)["data.two"]),
        (&json!(true), &json!(false))
    );
    let unknown = review(&sandbox, Helm::V3, "", "--base nowhere --report comment.md");
    assert!(
        unknown.code == 1 && unknown.stderr.contains("git has no revision \"nowhere\""),
        "{unknown:?}"
    );
    assert!(
        std::fs::read_to_string(sandbox.path("repo/comment.md"))
            .unwrap()
            .contains("could not be checked")
    );
}

#[test]
fn packaged_dependencies_that_git_ignores_are_those_of_the_base() {
    let sandbox = Sandbox::new();
    let part = |color: &str| {
        format!(
            "{{apiVersion: v1, kind: ConfigMap, metadata: {{name: part}}, data: {{color: {color}, size: '{{{{ .Values.size }}}}'}}}}"
        )
    };
    sandbox.write("repo/.gitignore", "charts/\n");
    sandbox.write("repo/part/Chart.yaml", "{apiVersion: v2, name: part, version: 1.0.0}");
    sandbox.write("repo/part/templates/a.yaml", part("red"));
    sandbox.write("repo/c/Chart.yaml", "{apiVersion: v2, name: c, version: 1.0.0, dependencies: [{name: part, version: 1.0.0, repository: 'file://../part'}]}");
    sandbox.write("repo/v.yaml", "part: {size: 1}");
    let build = || sandbox.helm(Helm::V4).line("dependency update repo/c").ok();
    build();
    sandbox.commit("repo");
    let offline = |values| pending(&review(&sandbox, Helm::V4, values, "--dry-run -o plan"));
    assert_eq!(offline("part: {size: 2}"), json!({"data.size": false}));
    sandbox.write("repo/part/templates/a.yaml", part("blue"));
    build();
    assert_eq!(offline("part: {size: 1}"), json!({"data.color": false}));
}

#[test]
fn with_no_cluster_it_still_gives_findings_and_immutable_fields() {
    let sandbox = scene(Helm::V3, "", "{}");
    let more = |app: &str, kind: &str| {
        let service = format!(
            "---\n{{apiVersion: v1, kind: Service, metadata: {{name: web}}, spec: {{type: {kind}, ports: [{{port: 80}}]}}}}"
        );
        sandbox.write(
            "repo/c/templates/more.yaml",
            crate::fixtures::deployment("web", "web:1", "").replace("app: web", app) + &service,
        );
    };
    more("app: web", "ClusterIP");
    sandbox.commit("repo");
    let offline = |flags: &str| {
        let run = sandbox.rdiff(Helm::V3).within("repo").env("KUBECONFIG", "absent");
        run.line("upgrade web c --base HEAD --dry-run -o plan").line(flags).run()
    };
    assert_eq!(offline("--fail-on change,rotation").code, 0, "a generated value is no change");
    more("app: site", "LoadBalancer");
    let outcome = offline("");
    assert_eq!(
        (outcome.code, &outcome.release()["blockers"][0]["path"]),
        (3, &json!("spec.selector"))
    );
    assert_says(&outcome.consequences("exposure"), "goes from ClusterIP to LoadBalancer");
}

#[test]
fn local_takes_rendered_files() {
    let sandbox = Sandbox::new();
    let config = |color: &str| {
        crate::fixtures::object("ConfigMap", "a", &format!("data: {{color: {color}}}"))
    };
    sandbox.write("old.yaml", config("red"));
    let outcome = sandbox
        .binary(Helm::V4)
        .line("local old.yaml - --detailed-exitcode")
        .stdin(config("blue"))
        .run();
    assert!(
        outcome.code == 2 && outcome.stdout.contains("-   color: red\n+   color: blue"),
        "{outcome:?}"
    );
    let against_chart = sandbox
        .binary(Helm::V4)
        .args(["local", "old.yaml", &sandbox.chart(&config("red")), "--detailed-exitcode"])
        .run();
    assert_eq!(against_chart.code, 0, "{against_chart:?}");
}
