//! Pods that restart, pods that go, and pods that keep running on old settings.

use super::{Scene, about};
use crate::object::{FieldPath, ObjectRef, Step, items, members};
use crate::report::plan::{Action, Change, Consequence, Effect, ObjectReport};
use crate::wording::{count, some_of, verb};
use serde_json::Value;

pub fn is_workload(object: &ObjectRef) -> bool {
    matches!(
        (object.group(), object.kind.as_str()),
        ("apps", "Deployment" | "StatefulSet" | "DaemonSet") | ("argoproj.io", "Rollout")
    )
}

fn template_changes(entry: &ObjectReport) -> impl Iterator<Item = &Change> {
    entry.changes.iter().filter(|change| is_workload(&entry.object) && change.path.is_under(&["spec", "template"]))
}

/// Why the pods stay as they are although their template changes.
fn holds_back(workload: &Value) -> Option<&'static str> {
    let spec = &workload["spec"];
    [
        (spec["updateStrategy"]["type"] == "OnDelete", "its update strategy is OnDelete"),
        (spec["paused"] == true, "it is paused"),
    ]
    .into_iter()
    .find_map(|(holds, why)| holds.then_some(why))
}

pub fn restart(entry: &mut ObjectReport, scene: &Scene<'_>) -> Option<Consequence> {
    let mut causes: Vec<(u8, String)> = template_changes(entry).map(cause).collect();
    causes.sort();
    causes.dedup();
    let (before, after) = entry.before.as_ref().zip(entry.after.as_ref()).filter(|_| !causes.is_empty())?;
    if let Some(why) = holds_back(after) {
        return Some(about(
            Effect::Undelivered,
            &entry.object,
            format!("changes, but its pods are not replaced: {why}"),
        ));
    }
    let scheduled = scene
        .statuses
        .get(&entry.object)
        .and_then(|status| status["desiredNumberScheduled"].as_u64())
        .filter(|count| *count > 0);
    let note = match before["spec"]["replicas"].as_u64().min(after["spec"]["replicas"].as_u64()).or(scheduled) {
        Some(0) => return None,
        Some(pods) => format!("restarts {}", count(pods as usize, "pod")),
        None => "restarts its pods".to_owned(),
    };
    let consequence = about(
        Effect::Restart,
        &entry.object,
        format!("{note}: {}", some_of(causes.into_iter().map(|(_, cause)| cause), 90)),
    );
    entry.note = Some(note);
    Some(consequence)
}

/// A word for a change to a pod template, with its rank among the causes.
fn cause(change: &Change) -> (u8, String) {
    let fields: Vec<&str> = change
        .path
        .0
        .iter()
        .filter_map(|step| if let Step::Field(name) = step { Some(name.as_str()) } else { None })
        .collect();
    let (rank, word) = match fields.get(2..).unwrap_or_default() {
        ["spec", _, "image"] => (0, "image"),
        ["metadata", "annotations", key] if key.contains("checksum") || change.regenerated => (2, *key),
        ["metadata", section, ..] => (3, if *section == "labels" { "pod labels" } else { "pod annotations" }),
        ["spec", "containers" | "initContainers", field, ..] | ["spec", field, ..] => (1, *field),
        _ => (1, "pod template"),
    };
    (rank, if change.regenerated { format!("{word} (on every upgrade)") } else { word.to_owned() })
}

pub fn scale_down(entry: &ObjectReport, all: &[ObjectReport], scene: &Scene<'_>) -> Option<Consequence> {
    let (before, after) = entry.before.as_ref().zip(entry.after.as_ref()).filter(|_| entry.action == Action::Update)?;
    if entry.object.kind == "HorizontalPodAutoscaler" {
        let running = scene.statuses.get(&entry.object)?["currentReplicas"].as_u64()?;
        let limit = after["spec"]["maxReplicas"].as_u64().filter(|limit| *limit < running)?;
        return Some(about(
            Effect::ScaleDown,
            &entry.object,
            format!("allows {limit} replicas, and {running} are running"),
        ));
    }
    let (old, new) =
        before["spec"]["replicas"].as_u64().zip(after["spec"]["replicas"].as_u64()).filter(|(old, new)| new < old)?;
    let targets_it = |scaler: &Value| {
        scaler["spec"]["scaleTargetRef"]["name"] == entry.object.name
            && scaler["spec"]["scaleTargetRef"]["kind"] == entry.object.kind
    };
    let autoscaler = all
        .iter()
        .find(|other| other.object.namespace == entry.object.namespace && other.after.as_ref().is_some_and(targets_it));
    let until = autoscaler.map(|scaler| format!(", until {} raises them again", scaler.object)).unwrap_or_default();
    Some(about(
        Effect::ScaleDown,
        &entry.object,
        format!("falls from {old} to {}{until}", count(new as usize, "replica")),
    ))
}

/// A ConfigMap or Secret whose content changes under workloads that do not restart.
pub fn stale_users(entry: &ObjectReport, all: &[ObjectReport]) -> Option<Consequence> {
    let prefix =
        [("ConfigMap", "configMap"), ("Secret", "secret")].into_iter().find(|(kind, _)| entry.object.is("", kind))?.1;
    let is_content = |path: &FieldPath| path.is_under(&["data"]) || path.is_under(&["binaryData"]);
    let keys: Vec<_> =
        entry.changes.iter().filter(|change| is_content(&change.path)).map(|change| change.path.0.get(1)).collect();
    if keys.is_empty() {
        return None;
    }
    let is_changed = |key: &str| keys.iter().any(|changed| changed.is_none_or(|step| *step == Step::field(key)));
    let is_stale = |user: &&ObjectReport| {
        let candidate = is_workload(&user.object)
            && user.object.namespace == entry.object.namespace
            && user.before.is_some()
            && template_changes(user).next().is_none();
        let is_reloaded = |workload: &Value| {
            members(&workload["metadata"]["annotations"]).any(|(key, _)| key.contains("reloader.stakater.com"))
        };
        candidate
            && user.after.as_ref().is_some_and(|workload| {
                !is_reloaded(workload)
                    && uses(&workload["spec"]["template"]["spec"], prefix, &entry.object.name, &is_changed)
            })
    };
    let users: Vec<_> = all.iter().filter(is_stale).map(|user| &user.object).collect();
    let verb = verb(users.len(), "uses it and does", "use it and do");
    (!users.is_empty()).then(|| {
        about(Effect::Undelivered, &entry.object, format!("changes, but {} {verb} not restart", some_of(&users, 90)))
    })
}

/// Looks for `configMap`, `configMapRef` and `configMapKeyRef`, or their like for Secrets, anywhere in a pod's spec.
fn uses(value: &Value, prefix: &str, name: &str, is_changed: &impl Fn(&str) -> bool) -> bool {
    let refers = |(key, reference): (&String, &Value)| {
        let names_it = key.starts_with(prefix) && (reference["name"] == name || reference["secretName"] == name);
        (names_it && reference["key"].as_str().is_none_or(is_changed)) || uses(reference, prefix, name, is_changed)
    };
    members(value).any(refers) || items(value).iter().any(|item| uses(item, prefix, name, is_changed))
}
