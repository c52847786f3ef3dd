//! A repository that Flux has deployed, and the check that a preview of its next commit comes true.

use super::controllers::{cluster, real_flux};
use super::stand_in;
use crate::support::{
    Cluster, Helm, Home, Outcome, Registry, Sandbox, flux_api_version, items, text, wait_until,
};
use helm_rdiff::object::{FieldPath, Value, json};
use std::ops::Deref;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// The value `raw` holds more documents.
pub const TEMPLATE: &str = r#"apiVersion: v1
kind: ConfigMap
metadata: {name: "{{ .Release.Name }}", labels: {chart: "{{ .Chart.Version | replace "+" "_" }}"}}
data: {edition: "EDITION", values: {{ omit .Values "raw" | toJson | quote }}, kind: "{{ kindOf .Values.a }}"}
---
{{ .Values.raw }}
"#;

pub const FROM_REPOSITORY: &str =
    "chart: {spec: {chart: case, version: 1.0.0, sourceRef: {kind: HelmRepository, name: charts}}}";
pub const FROM_CHECKOUT: &str =
    "chart: {spec: {chart: ./case, sourceRef: {kind: GitRepository, name: repo}}}";

/// In every text, `NS` stands for the namespace and `AT` for the address of the charts and of git.
pub struct Scene {
    sandbox: Sandbox,
    pub registry: Registry,
}

impl Deref for Scene {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

impl Scene {
    /// The release `web` has the chart `case` 1.0.0, and the value `a: 1`.
    pub fn deployed(chart: &str) -> Self {
        let scene = Self::undeployed(cluster(), chart);
        if real_flux().is_some() {
            scene.create(
                &[scene.read("cluster/source.yaml"), scene.read("cluster/root.yaml")]
                    .join("\n---\n"),
            );
            wait_until("Flux has installed the release", || {
                scene.live("helmrelease", "web")["status"]["history"][0]["status"] == "deployed"
            });
            scene.await_commit();
        } else {
            stand_in::deploy(&scene);
        }
        scene
    }

    pub fn undeployed(cluster: Arc<Cluster>, chart: &str) -> Self {
        let sandbox = Sandbox::with(cluster, Home::new());
        let scene = Self { registry: Registry::serve(sandbox.path("served")), sandbox };
        scene.publish("case", "2.0.0", &[]);
        scene.publish("case", "1.0.0", &[]);
        scene.flux_object(
            "cluster/source",
            "GitRepository repo",
            "url: 'http://AT/repo.git', ref: {branch: main}",
        );
        scene.kustomization("cluster/root", "root", "path: ./cluster, prune: true");
        scene.apps("prune: true");
        scene.flux_object("apps/source", "HelmRepository charts", "url: 'http://AT'");
        scene.release(&format!("{chart}, values: {{a: 1}}"));
        scene.program("git").line("init --quiet --initial-branch=main repo").ok();
        std::os::unix::fs::symlink(scene.path("repo/.git"), scene.path("served/repo.git")).unwrap();
        scene.commit("repo");
        scene
    }

    pub fn filled(&self, text: &str) -> String {
        text.replace("NS", &self.namespace).replace("//AT", &format!("//{}", self.registry.address))
    }

    pub fn put(&self, file: &str, content: &str) {
        self.write(&format!("repo/{file}"), self.filled(content));
    }

    pub fn read(&self, file: &str) -> String {
        std::fs::read_to_string(self.path(&format!("repo/{file}"))).unwrap()
    }

    pub fn remove(&self, file: &str) {
        std::fs::remove_file(self.path(&format!("repo/{file}"))).unwrap();
    }

    /// Writes a chart into the repository, and serves it packaged.
    pub fn publish(&self, name: &str, version: &str, files: &[(&str, &str)]) {
        self.put(
            &format!("{name}/Chart.yaml"),
            &format!("{{apiVersion: v2, name: {name}, version: {version}}}"),
        );
        self.put(&format!("{name}/values.yaml"), "{size: small}");
        self.put(&format!("{name}/templates/all.yaml"), &TEMPLATE.replace("EDITION", version));
        for (file, content) in files {
            self.put(&format!("{name}/{file}"), content);
        }
        self.helm(Helm::V4).args(["package", &format!("repo/{name}"), "--destination=served"]).ok();
        self.helm(Helm::V4).line("repo index served").ok();
    }

    /// `named` is its kind and name.
    pub fn flux_object(&self, file: &str, named: &str, spec: &str) {
        let (kind, name) = named.split_once(' ').unwrap();
        let api = flux_api_version(kind);
        let metadata = format!("{{name: {name}, namespace: NS}}");
        self.put(&format!("{file}.yaml"), &format!("apiVersion: {api}\nkind: {kind}\nmetadata: {metadata}\nspec: {{interval: 1s, {spec}}}\n"));
    }

    pub fn kustomization(&self, file: &str, name: &str, spec: &str) {
        self.flux_object(
            file,
            &format!("Kustomization {name}"),
            &format!("sourceRef: {{kind: GitRepository, name: repo}}, {spec}"),
        );
    }

    pub fn apps(&self, spec: &str) {
        self.kustomization("cluster/apps", "apps", &format!("path: ./apps, {spec}"));
    }

    pub fn release(&self, spec: &str) {
        self.flux_object("apps/web", "HelmRelease web", spec);
    }

    /// The release keeps its chart.
    pub fn settings(&self, spec: &str) {
        self.release(&format!("{FROM_REPOSITORY}, {spec}"));
    }

    pub fn run(&self, flags: &str) -> Outcome {
        self.binary(Helm::V4).within("repo").line("flux cluster").line(flags).run()
    }

    pub fn plan(&self, flags: &str) -> Outcome {
        self.run(&format!("--output plan {flags}"))
    }

    fn get(&self, words: &[&str]) -> Value {
        let found = self.kubectl().line("get --output=json --ignore-not-found").args(words).ok();
        serde_json::from_str(&found).unwrap_or_default()
    }

    pub fn live(&self, kind: &str, name: &str) -> Value {
        self.get(&[kind, name])
    }

    /// Commits and previews. With real Flux, it then merges and holds the cluster to the preview.
    #[track_caller]
    pub fn foretold(&self) -> Outcome {
        // Flux follows `main`, and so does not see this commit yet.
        self.program("git").line("-C repo checkout --quiet -B next").ok();
        self.put("CHANGES", &fastrand::u64(..).to_string());
        self.commit("repo");
        let audit = self.audit();
        let outcome = self.plan("--show-secrets");
        assert_eq!((outcome.code, audit.writes().len()), (0, 0), "{outcome:?}");
        let by_reads = self
            .binary(Helm::V4)
            .within("repo")
            .user(&self.reader)
            .line("flux cluster -o plan --show-secrets")
            .run();
        assert_eq!(results(&by_reads), results(&outcome));
        if real_flux().is_some() {
            self.program("git").line("-C repo branch --force main next").ok();
            self.await_commit();
            self.await_results(&outcome);
            // What Flux has deployed is, to the preview, what it wants.
            wait_until("the preview is idle", || self.plan("--detailed-exitcode").code == 0);
        }
        outcome
    }

    fn await_commit(&self) {
        let commit = self.program("git").line("-C repo rev-parse main").ok();
        let is_behind = |own: &&Value| {
            own["spec"]["suspend"] != true
                && !text(&own["status"]["lastAppliedRevision"]).ends_with(commit.trim())
        };
        eventually(|| {
            let all = self.get(&["kustomizations"]);
            items(&all["items"])
                .iter()
                .find(is_behind)
                .map(|own| own["status"]["conditions"].to_string())
        });
    }

    #[track_caller]
    fn await_results(&self, outcome: &Outcome) {
        // What is not to happen needs the time to.
        std::thread::sleep(Duration::from_secs(3));
        eventually(|| {
            let plan = outcome.json();
            let mismatch =
                items(&plan["releases"]).iter().find_map(|own| self.mismatch(own, outcome))?;
            Some(format!("{}{mismatch}", self.kubectl().line("get helmreleases,helmcharts").ok()))
        });
    }

    fn mismatch(&self, release: &Value, outcome: &Outcome) -> Option<String> {
        let storage = release.get("storageNamespace").unwrap_or(&release["namespace"]);
        let selector =
            format!("--selector=owner=helm,status=deployed,name={}", text(&release["name"]));
        let records = self.get(&["secrets", &selector, "--namespace", text(storage)]);
        let revision =
            text(&records["items"][0]["metadata"]["labels"]["version"]).parse::<u64>().ok();
        let expected =
            release.get("to").or(release.get("from")).map(|side| side["revision"].as_u64());
        if release["operation"] != "uninstall"
            && expected.is_some_and(|expected| expected != revision)
        {
            return Some(format!("revision {revision:?}, and not as in {release}"));
        }
        for object in items(&release["objects"]) {
            let place =
                format!("--namespace={}", object["namespace"].as_str().unwrap_or("default"));
            let mut live = self.get(&[text(&object["kind"]), text(&object["name"]), &place]);
            helm_rdiff::model::live::strip(&mut live);
            let is_made_again =
                results(outcome).iter().any(|other| other["metadata"]["name"] == object["name"]);
            let is_right = match text(&object["action"]) {
                "delete" => live.is_null() || is_made_again,
                "create" | "update" => live == object["after"],
                _ => live.is_object() || object["drift"][0]["path"] == "",
            };
            let has_its_fate = |drift: &Value| {
                let field = text(&drift["path"]).parse::<FieldPath>().unwrap();
                let side = if drift["fate"] == "kept" { "live" } else { "chart" };
                object["action"] != "none" || field.get(&live) == drift.get(side)
            };
            if !is_right || !items(&object["drift"]).iter().all(has_its_fate) {
                return Some(format!("Flux made {live}\nand not {object}"));
            }
        }
        None
    }
}

impl Drop for Scene {
    /// The controllers would otherwise go on with it every second.
    fn drop(&mut self) {
        if real_flux().is_some() {
            let all = self.kubectl().line("get kustomizations,helmreleases,gitrepositories,helmrepositories,ocirepositories,helmcharts -o name").run();
            let patch =
                r#"patch --field-manager=flux --type=merge --patch '{"spec": {"suspend": true}}'"#;
            self.kubectl().line(patch).args(all.stdout.lines()).run();
        }
    }
}

/// Waits until nothing is amiss.
#[track_caller]
fn eventually(amiss: impl Fn() -> Option<String>) {
    let start = Instant::now();
    while let Some(what) = amiss() {
        assert!(start.elapsed() < Duration::from_secs(45), "{what}");
        std::thread::sleep(Duration::from_millis(500));
    }
}

/// Each object that is created or changed, as it will be.
pub fn results(outcome: &Outcome) -> Vec<Value> {
    let plan = outcome.json();
    let objects = items(&plan["releases"]).iter().flat_map(|release| items(&release["objects"]));
    objects.filter_map(|object| object.get("after").cloned()).collect()
}

#[track_caller]
pub fn result(outcome: &Outcome, name: &str) -> Value {
    let found = results(outcome).into_iter().find(|object| object["metadata"]["name"] == name);
    found.unwrap_or_else(|| panic!("{name} does not change in {outcome:?}"))
}

/// The values that the release `web` will be rendered with.
#[track_caller]
pub fn values(outcome: &Outcome) -> Value {
    serde_json::from_str(text(&result(outcome, "web")["data"]["values"])).unwrap()
}

/// Each release's name and operation. That of one which could not be previewed is `error`.
pub fn operations(outcome: &Outcome) -> Value {
    let pair = |release: &Value| {
        json!([
            release["name"],
            release.get("error").map_or(release["operation"].clone(), |_| json!("error"))
        ])
    };
    items(&outcome.json()["releases"]).iter().map(pair).collect()
}

/// The messages of all releases' findings of one kind.
pub fn findings(outcome: &Outcome, kind: &str) -> Vec<String> {
    let plan = outcome.json();
    let all = items(&plan["releases"]).iter().flat_map(|release| items(&release["consequences"]));
    all.filter(|found| found["kind"] == kind)
        .map(|found| text(&found["message"]).to_owned())
        .collect()
}
