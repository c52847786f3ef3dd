//! `post-render --expect PLAN`, inside real upgrades.

use crate::support::{BINARY, Helm, Outcome, Sandbox};

const KEY: (&str, &str) = ("HELM_RDIFF_PLAN_KEY", "a key of sixteen or more");
const TEMPLATE: &str = "
{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {one: '{{ .Values.one }}', two: '{{ .Values.two }}'}}
---
{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: '{{ .Values.password }}', salt: '{{ randAlpha 12 }}'}}
{{- if .Values.open }}
---
{apiVersion: v1, kind: Service, metadata: {name: web, annotations: {id: '{{ uuidv4 }}'}}, spec: {type: NodePort, ports: [{port: 80}]}}
{{- end }}
";

struct Scene {
    sandbox: Sandbox,
    helm: Helm,
    chart: String,
}

impl Scene {
    fn new(helm: Helm) -> Self {
        let sandbox = Sandbox::new();
        let chart = sandbox.chart_of(&[
            ("templates/all.yaml", TEMPLATE),
            ("values.yaml", "{one: 1, two: 1, password: first-Pa55}"),
        ]);
        if helm == Helm::V4 {
            sandbox.rdiff(helm).line("setup post-renderer --force").ok();
        }
        Self { sandbox, helm, chart }
    }

    fn approve(&self, values: &str, key: Option<(&str, &str)>) -> String {
        let run = self.sandbox.rdiff(self.helm).args([
            "upgrade",
            "-i",
            "web",
            &self.chart,
            "--set",
            values,
            "--report",
            "approved.json",
        ]);
        run.envs(key).user(&self.sandbox.reader).ok();
        std::fs::read_to_string(self.sandbox.path("approved.json")).unwrap()
    }

    fn upgrade(&self, values: &str, key: Option<(&str, &str)>) -> Outcome {
        let hook = if self.helm == Helm::V3 { BINARY } else { "rdiff-post-render" };
        let run = self.sandbox.helm(self.helm).args([
            "upgrade",
            "-i",
            "web",
            &self.chart,
            "--set",
            values,
            "--post-renderer",
            hook,
        ]);
        run.line("--post-renderer-args post-render --post-renderer-args --expect=approved.json")
            .envs(key)
            .run()
    }

    #[track_caller]
    fn is_stopped(&self, values: &str, key: Option<(&str, &str)>, phrase: &str) {
        let outcome = self.upgrade(values, key);
        assert!(
            outcome.code == 1
                && outcome.stderr.contains(phrase)
                && !outcome.stderr.contains("Pa55"),
            "{outcome:?}"
        );
    }

    #[track_caller]
    fn goes_on(&self, values: &str, key: Option<(&str, &str)>) -> String {
        let outcome = self.upgrade(values, key);
        assert_eq!(outcome.code, 0, "{outcome:?}");
        outcome.stderr
    }
}

#[test]
fn only_the_approved_change_goes_through_although_generated_values_differ() {
    for helm in Helm::BOTH {
        let scene = Scene::new(helm);
        scene.is_stopped("one=1", None, "cannot read the plan");
        scene.approve("one=1", None);
        scene.is_stopped("one=9", None, "/a does not change as approved: data.one");
        scene.goes_on("one=1", None);

        scene.approve("one=2,open=true", None);
        scene.is_stopped("one=3,open=true", None, "-   one: \"2\"\n+   one: \"3\"");
        scene.is_stopped("one=2,two=2,open=true", None, "as approved: data.two");
        scene.is_stopped("one=2", None, "/web is unchanged, and the approved plan has it created");
        scene.goes_on("one=2,open=true", None);
        scene.is_stopped(
            "one=2,open=true",
            None,
            "The approved plan is from revision 1 to 2, and this is from revision 2 to 3",
        );
    }
}

#[test]
fn an_edit_since_the_approval_or_another_installation_stops_it() {
    let scene = Scene::new(Helm::V3);
    let (sandbox, install) = (&scene.sandbox, ["install", "web", &scene.chart]);
    sandbox.helm(Helm::V3).args(install).ok();
    let plan = scene.approve("one=2", None);
    sandbox.kubectl().line(r#"patch configmap a -p '{"data": {"one": "hotfix"}}'"#).ok();
    scene.is_stopped("one=2", None, "as approved: data.one");

    sandbox.helm(Helm::V3).line("uninstall web").ok();
    sandbox.helm(Helm::V3).args(install).ok();
    scene.is_stopped("one=2", None, "installed anew");
    sandbox.write("approved.json", plan.replace("https://127.0.0.1", "https://staging.test"));
    scene.is_stopped("one=2", None, "approved for the cluster at https://staging.test");
    sandbox.write("approved.json", plan.replace("\"name\": \"web\"", "\"name\": \"other\""));
    scene.is_stopped("one=2", None, "has no release web");
}

#[test]
fn secrets_are_compared_only_by_a_key() {
    let scene = Scene::new(Helm::V3);
    scene.sandbox.helm(Helm::V3).args(["install", "web", &scene.chart]).ok();
    let plan = scene.approve("password=second-Pa55", Some(KEY));
    assert!(
        plan.contains("digests") && !plan.contains("Pa55") && !plan.contains("c2Vjb25kLVBhNTU"),
        "{plan}"
    );
    scene.is_stopped("password=third-Pa55", Some(KEY), "gets other secrets than were approved");
    scene.is_stopped(
        "password=second-Pa55",
        Some((KEY.0, "another key, as long")),
        "the plan has another key",
    );
    assert!(!scene.goes_on("password=second-Pa55", Some(KEY)).contains("not compared"));

    assert!(!scene.approve("password=third-Pa55", None).contains("digests"));
    assert!(
        scene
            .goes_on("password=fourth-Pa55", None)
            .contains("The values of secrets were not compared")
    );
}
