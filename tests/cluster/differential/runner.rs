//! Plays one scenario in one mode, and lists every way in which a prediction was wrong.

use helm_rdiff::object::{Value, json};

use super::compare::{Effect, hook_faults, object_faults};
use super::scenario::{ByMode, Manifest, Mode, Scenario, Step};
use super::snapshot::Snapshot;
use crate::support::{
    Audit, Cluster, Helm, Home, Outcome, Record, Run, Sandbox, User, items, mirror_and_inject,
    text, wait_until,
};

const RELEASE: &str = "rel";
/// Starts an entry of `fails` that gives an error's message, and not a blocker.
const ERROR: &str = "error: ";

struct Stage<'a> {
    scenario: &'a Scenario,
    mode: Mode,
    sandbox: Sandbox,
    history: Audit,
}

/// What the real command did.
struct Truth {
    error: Option<String>,
    before: Snapshot,
    after: Snapshot,
    old_record: Option<Record>,
    new_record: Option<Record>,
}

pub fn play(scenario: &Scenario, mode: Mode) -> Vec<String> {
    let sandbox = Sandbox::with(
        if scenario.own_cluster { Cluster::start(&[]) } else { Cluster::shared() },
        Home::new(),
    );
    let stage = Stage { scenario, mode, history: sandbox.audit(), sandbox };
    stage.set_scene();

    let command = stage.command();
    let (before, old_record) = (stage.snapshot(), stage.record());
    let audit = stage.sandbox.audit();
    let users = [("admin", &stage.sandbox.admin), ("reader", &stage.sandbox.reader)];
    let previews =
        users.map(|(who, user)| (who, stage.preview(user, &command, &["--detailed-exitcode"])));
    let deployed = old_record.as_ref().is_some_and(|record| record.status() == "deployed");
    let drift = deployed.then(|| {
        stage.preview(&stage.sandbox.reader, &stage.scoped(&format!("drift {RELEASE}")), &[])
    });
    let mut faults: Vec<_> = audit
        .writes()
        .iter()
        .map(|write| format!("a preview wrote: {} {}", write.verb, write.uri))
        .collect();
    if audit.requests().is_empty() {
        faults.push("the audit log shows no request from the previews".into());
    }

    let real = stage.helm(mode.helm).args(&command).run();
    stage.await_deleted_definitions(&before);
    let error = (real.code != 0)
        .then(|| real.stderr.rsplit("Error: ").next().unwrap().trim().replace('\n', " "));
    let truth =
        Truth { error, before, after: stage.snapshot(), old_record, new_record: stage.record() };
    println!("{} [{}] {}", scenario.name, mode.name, truth.summary());
    stage.remove_definitions(&truth.after);

    if truth.error.is_some() == scenario.fails.get(mode).is_empty() && !scenario.varies {
        faults.push(format!("the scenario is wrong about whether Helm fails: {}", truth.summary()));
    }
    for (who, preview) in previews {
        faults.extend(
            stage.judge(who, &preview, &truth).into_iter().map(|fault| format!("{who}: {fault}")),
        );
    }
    faults.extend(
        drift
            .iter()
            .flat_map(|drift| stage.judge_drift_command(drift))
            .map(|fault| format!("drift: {fault}")),
    );
    faults
}

impl Stage<'_> {
    fn expand(&self, text: &str) -> String {
        text.replace("$NS", &self.sandbox.namespace)
    }

    fn namespace(&self) -> String {
        self.expand(self.scenario.namespace.as_deref().unwrap_or("$NS"))
    }

    /// The words of a command line, aimed at the release's namespace.
    fn scoped(&self, line: &str) -> Vec<String> {
        shlex::split(&format!("{} --namespace {}", self.expand(line), self.namespace())).unwrap()
    }

    fn helm(&self, helm: Helm) -> Run {
        self.sandbox.helm(helm).envs(&self.scenario.env)
    }

    fn snapshot(&self) -> Snapshot {
        let mut snapshot = Snapshot::of_written(self.sandbox.api(), &self.history);
        let url = format!("/api/v1/namespaces/{}", self.sandbox.namespace);
        snapshot.add(url.clone(), self.sandbox.api().get(&url).unwrap());
        snapshot
    }

    fn record(&self) -> Option<Record> {
        Record::newest(self.sandbox.api(), &self.namespace())
    }

    fn chart(&self, manifest: &Manifest, crds: Option<&Manifest>) -> String {
        let (manifest, crds) =
            (self.expand(&manifest.text()), crds.map(|crds| self.expand(&crds.text())));
        let mut files = vec![("templates/all.yaml", manifest.as_str())];
        files.extend(crds.as_deref().map(|crds| ("crds/all.yaml", crds)));
        self.sandbox.chart_of(&files)
    }

    fn deploy(&self, verb: &str, manifest: &Manifest) -> Run {
        let chart = self.chart(manifest, self.scenario.old_crds.as_ref());
        let line = format!(
            "{verb} {RELEASE} {chart} --disable-openapi-validation {}",
            self.scenario.install
        );
        self.helm(self.mode.installer).args(self.scoped(&line))
    }

    fn set_scene(&self) {
        if self.scenario.webhook {
            self.sandbox.mutate_deployments(mirror_and_inject);
        }
        if let Some(given) = &self.scenario.given {
            self.sandbox.create(&self.expand(&given.text()));
            self.await_definitions();
        }
        if let Some(old) = &self.scenario.old {
            self.deploy("install", old).ok();
            self.await_definitions();
        }
        self.scenario.then.iter().for_each(|step| self.take(step));
    }

    fn take(&self, step: &Step) {
        let rewrite = |pointer: &str, value: String| {
            let mut record = self.record().expect("a record to rewrite");
            *record.release.pointer_mut(pointer).unwrap() = json!(value);
            record.save(self.sandbox.api());
        };
        let kubectl = |line: &str| self.sandbox.kubectl().line(&self.expand(line));
        match step {
            Step::Kubectl(line) => {
                kubectl(line).ok();
            }
            Step::Helm(line) => {
                self.helm(self.mode.installer).args(self.scoped(line)).ok();
            }
            Step::Create(manifest) => self.sandbox.create(&self.expand(&manifest.text())),
            Step::Upgrade(manifest) => {
                self.deploy("upgrade", manifest).ok();
            }
            Step::FailedInstall(manifest) => {
                assert_eq!(self.deploy("install", manifest).run().code, 1)
            }
            Step::FailedUpgrade(manifest) => {
                assert_eq!(self.deploy("upgrade", manifest).run().code, 1)
            }
            Step::Status(status) => rewrite("/info/status", status.clone()),
            Step::Manifest(manifest) => rewrite("/manifest", self.expand(&manifest.text())),
            Step::AwaitRefusal(line) => {
                wait_until(&format!("{line} is refused"), || kubectl(line).run().code != 0)
            }
        }
    }

    fn await_definitions(&self) {
        definitions(&self.snapshot()).for_each(|(_, crd)| self.sandbox.api().await_crd(crd));
    }

    /// The server deletes a CRD's objects in the background, and the CRD after them.
    fn await_deleted_definitions(&self, before: &Snapshot) {
        for (url, _) in
            definitions(before).filter(|(_, crd)| crd["metadata"]["deletionTimestamp"].is_null())
        {
            let is_settled = |crd: Value| crd["metadata"]["deletionTimestamp"].is_null();
            wait_until("the CRD is gone", || self.sandbox.api().get(url).is_none_or(is_settled));
        }
    }

    /// Each API group that stayed would slow every later Helm command.
    fn remove_definitions(&self, snapshot: &Snapshot) {
        let live =
            definitions(snapshot).filter(|(_, crd)| crd["metadata"]["deletionTimestamp"].is_null());
        live.for_each(|(url, _)| self.sandbox.api().delete(url));
    }

    fn command(&self) -> Vec<String> {
        let Scenario { old, new, crds, command, flags, .. } = self.scenario;
        let upgrade = || {
            let manifest = new.as_ref().or(old.as_ref()).expect("an old or a new manifest");
            format!("upgrade {RELEASE} {}", self.chart(manifest, crds.as_ref()))
        };
        let command = command.clone().unwrap_or_else(upgrade);
        self.scoped(&format!("{command} {flags} {}", self.mode.flag().unwrap_or_default()))
    }

    fn preview(&self, user: &User, command: &[String], flags: &[&str]) -> Outcome {
        self.helm(self.mode.helm)
            .arg("rdiff")
            .args(command)
            .line("--output plan --show-secrets")
            .args(flags)
            .user(user)
            .run()
    }

    fn judge(&self, who: &str, preview: &Outcome, truth: &Truth) -> Vec<String> {
        let expected = self.scenario.fails.get(self.mode);
        if let Some(message) = expected.iter().find_map(|entry| entry.strip_prefix(ERROR)) {
            return error_faults(preview, &self.expand(message));
        }
        let release = match release_in(preview) {
            Ok(release) => release,
            Err(fault) => return vec![fault],
        };
        let blockers = items(&release["blockers"]);
        let mut faults =
            self.drift_faults(&release, &self.scenario.drift, &self.scenario.fate.get(self.mode));
        match &truth.error {
            Some(_) if blockers.is_empty() && who == "reader" && self.scenario.server_only => {
                return faults;
            }
            Some(error) if blockers.is_empty() => {
                faults.push(format!("no blocker, but Helm failed: {error:.300}"))
            }
            Some(_) if expected.is_empty() => {}
            Some(_) => {
                let describe = |blocker: &Value| {
                    [&blocker["reason"], &blocker["object"]["kind"], &blocker["path"]]
                        .map(text)
                        .join(" ")
                };
                faults.extend(unmatched(
                    "blocker",
                    &expected,
                    &blockers.iter().map(describe).collect::<Vec<_>>(),
                ));
            }
            None if who == "reader" && self.scenario.server_only => return faults,
            None => {
                faults.extend(
                    blockers
                        .iter()
                        .map(|blocker| format!("false blocker: {:.300}", blocker.to_string())),
                );
                faults.extend(object_faults(&release, &truth.before, &truth.after));
                if let Some((old, new)) = truth.hooks()
                    && !self.scenario.flags.contains("--no-hooks")
                {
                    faults.extend(hook_faults(&release, &old, &new));
                }
            }
        }
        if faults.is_empty() && !truth.exit_codes().contains(&preview.code) {
            faults.push(format!("exit code {}, should be {:?}", preview.code, truth.exit_codes()));
        }
        faults
    }

    fn judge_drift_command(&self, outcome: &Outcome) -> Vec<String> {
        if let Some(message) = &self.scenario.drift_error {
            return error_faults(outcome, message);
        }
        let release = match release_in(outcome) {
            Ok(release) => release,
            Err(fault) => return vec![fault],
        };
        let expected = self.scenario.drift_alone.as_ref().unwrap_or(&self.scenario.drift);
        let mut faults = self.drift_faults(&release, expected, &[]);
        let drifted =
            items(&release["objects"]).iter().any(|entry| !items(&entry["drift"]).is_empty());
        if outcome.code != if drifted { 3 } else { 0 } {
            faults.push(format!("exit code {}", outcome.code));
        }
        faults
    }

    fn drift_faults(&self, release: &Value, expected: &ByMode, fates: &[&str]) -> Vec<String> {
        let (mut found, mut faults) = (Vec::new(), Vec::new());
        for entry in items(&release["objects"]) {
            for drift in items(&entry["drift"]) {
                let (field, fate) = (describe_drift(entry, drift), text(&drift["fate"]));
                if !fates.is_empty() && !fates.contains(&fate) && !self.scenario.varies {
                    faults.push(format!("{field}: fate {fate:?}, should be {fates:?}"));
                }
                found.push(field);
            }
        }
        faults.extend(unmatched("drift", &expected.get(self.mode), &found));
        faults
    }
}

fn definitions(snapshot: &Snapshot) -> impl Iterator<Item = &(String, Value)> {
    snapshot
        .0
        .iter()
        .filter(|(id, _)| id.kind == "CustomResourceDefinition")
        .flat_map(|(_, versions)| versions)
}

pub fn release_in(outcome: &Outcome) -> Result<Value, String> {
    let plan: Value = serde_json::from_str(&outcome.stdout).unwrap_or_default();
    let release = plan.pointer("/releases/0").cloned();
    release.ok_or_else(|| {
        format!(
            "no plan (exit code {}): {:.300}",
            outcome.code,
            outcome.stderr.trim().replace('\n', " ")
        )
    })
}

fn describe_drift(entry: &Value, drift: &Value) -> String {
    let is_half_applied = drift["halfApplied"] == true;
    let path = match text(&drift["path"]) {
        "" if is_half_applied => "whole",
        "" => "missing",
        path => path,
    };
    let mark = if is_half_applied { " half-applied" } else { "" };
    format!("{} {} {path}{mark}", text(&entry["kind"]), text(&entry["name"]))
}

/// A panic exits with 1 too.
fn error_faults(preview: &Outcome, message: &str) -> Vec<String> {
    let said = format!("{}{}", preview.stderr, preview.stdout).replace('\n', " ");
    let has_panicked = said.contains("panicked") || said.contains("This is a bug");
    if preview.code == 1 && said.contains(message) && !has_panicked {
        return vec![];
    }
    vec![format!("should fail with {message:?}, but exits with {}: {said:.300}", preview.code)]
}

/// What was expected but not found, and the reverse.
/// A pattern matches a text that holds each of its words.
fn unmatched(what: &str, patterns: &[&str], found: &[String]) -> Vec<String> {
    let matches = |pattern: &str, text: &str| {
        pattern.split(' ').all(|word| word.split('|').any(|w| text.contains(w)))
    };
    let missed = patterns.iter().filter(|pattern| !found.iter().any(|text| matches(pattern, text)));
    let extra = found.iter().filter(|text| !patterns.iter().any(|pattern| matches(pattern, text)));
    missed
        .map(|pattern| format!("missed {what}: {pattern}"))
        .chain(extra.map(|text| format!("unexpected {what}: {text}")))
        .collect()
}

impl Truth {
    /// The hooks that Helm had recorded before the command and after it, tests aside.
    /// `None` if the newest record was not the one that the command started from.
    fn hooks(&self) -> Option<(Vec<Value>, Vec<Value>)> {
        let hooks_of = |record: &Record| {
            let mut documents = Vec::new();
            for hook in items(&record.release["hooks"]) {
                if hook["events"] != json!(["test"]) {
                    documents.push(helm_rdiff::yaml::load_first(text(&hook["manifest"])).unwrap());
                }
            }
            documents
        };
        let old = match &self.old_record {
            Some(record) if record.status() == "deployed" => hooks_of(record),
            Some(_) => return None,
            None => Vec::new(),
        };
        // An uninstall leaves no record, and changes no hook.
        let new = self.new_record.as_ref().map_or_else(|| old.clone(), hooks_of);
        Some((old, new))
    }

    /// A line for each object that changed, hooks aside.
    fn changes(&self) -> Vec<String> {
        let ids: std::collections::BTreeSet<_> =
            self.before.0.keys().chain(self.after.0.keys()).collect();
        let effects =
            ids.into_iter().map(|id| (id, Effect::on(id, &Value::Null, &self.before, &self.after)));
        let changed = effects.filter(|(_, effect)| effect.action() != "none" && !effect.is_hook());
        changed
            .map(|(id, effect)| {
                format!("{} {id} {}", effect.action(), effect.changed_paths().join(" "))
            })
            .collect()
    }

    fn summary(&self) -> String {
        match (&self.error, self.changes()) {
            (Some(error), _) => format!("fails: {error:.300}"),
            (None, changes) if changes.is_empty() => "changes nothing".into(),
            (None, changes) => format!("{:.300}", changes.join("; ")),
        }
    }

    /// The right exit codes under `--detailed-exitcode`.
    fn exit_codes(&self) -> &'static [i32] {
        let deployed = |record: &Option<Record>| {
            record.as_ref().filter(|r| r.status() == "deployed").map(Record::manifests)
        };
        let documents = |manifest: &str| {
            let documents = helm_rdiff::yaml::load_all(manifest).unwrap_or_default();
            documents
                .iter()
                .filter(|document| !document.is_null())
                .map(Value::to_string)
                .collect::<std::collections::BTreeSet<_>>()
        };
        match (deployed(&self.old_record), deployed(&self.new_record)) {
            _ if self.error.is_some() => &[3],
            _ if !self.changes().is_empty() => &[2],
            (Some(old), Some(new)) if old == new => &[0],
            // Only the spelling or the order of the stored manifest changes.
            (Some(old), Some(new)) if documents(&old) == documents(&new) => &[0, 2],
            _ => &[2],
        }
    }
}
