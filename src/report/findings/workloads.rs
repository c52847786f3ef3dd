//! Pods that restart, and pods that go.

use super::changes::{Changes, NAMES};
use crate::engine::drift::stored_form;
use crate::model::diff::Change;
use crate::model::operation::Action;
use crate::object::{ObjectRef, Value};
use crate::report::object_diff::ObjectDiff;
use crate::report::plan::{Finding, FindingKind};
use crate::wording::{count, some_of};
use std::collections::BTreeSet;

pub fn is_workload(object: &ObjectRef) -> bool {
    matches!(
        (object.group(), object.kind.as_str()),
        ("apps", "Deployment" | "StatefulSet" | "DaemonSet") | ("argoproj.io", "Rollout")
    )
}

/// A manifest may leave them to the server's default.
pub fn replicas(workload: &Value) -> u64 {
    workload["spec"]["replicas"].as_u64().unwrap_or(1)
}

pub enum Restart {
    Happens {
        note: String,
        causes: String,
    },
    /// The pod template changes, and the pods stay as they are for this reason.
    HeldBack(&'static str),
}

pub fn restart(diff: &ObjectDiff, changes: &Changes<'_>) -> Option<Restart> {
    let (before, after) = diff.sides()?;
    if !is_workload(diff.object()) || diff.action == Action::Keep {
        return None;
    }
    let of_template =
        diff.all_changes().filter(|change| change.path.is_under(&["spec", "template"]));
    let mut causes: BTreeSet<(u8, String)> = of_template.map(cause).collect();
    if !causes.is_empty()
        && changes.preview.live().is_none()
        && is_only_respelt(diff, before, after, changes)
    {
        causes.clear();
    }
    let is_recreated = changes.preview.command().is_some_and(|(_, flags)| flags.recreate_pods)
        && diff.object().group() == "apps";
    if is_recreated {
        causes.insert((0, "--recreate-pods deletes them all at once".to_owned()));
    } else if causes.is_empty() {
        return None;
    } else if after["spec"]["updateStrategy"]["type"] == "OnDelete" {
        return Some(Restart::HeldBack("its update strategy is OnDelete"));
    } else if after["spec"]["paused"] == true {
        return Some(Restart::HeldBack("it is paused"));
    }
    let [old, new] = [before, after].map(|side| side["spec"]["replicas"].as_u64());
    let scheduled =
        changes.status(diff.object())["desiredNumberScheduled"].as_u64().filter(|pods| *pods > 0);
    let note = match old.min(new).or(scheduled) {
        Some(0) => return None,
        Some(pods) => format!("restarts {}", count(pods as usize, "pod")),
        None => "restarts its pods".to_owned(),
    };
    Some(Restart::Happens {
        note,
        causes: some_of(causes.into_iter().map(|(_, cause)| cause), NAMES),
    })
}

/// Two manifests may differ where the server stores the same, as in `0.5` and `500m`.
fn is_only_respelt(
    diff: &ObjectDiff,
    before: &Value,
    after: &Value,
    changes: &Changes<'_>,
) -> bool {
    let [before, after] =
        [before, after].map(|side| stored_form(side.clone(), changes.preview.shape(diff.object())));
    before["spec"]["template"] == after["spec"]["template"]
}

/// A word for a change to a pod template, with its rank among the causes.
fn cause(change: &Change) -> (u8, String) {
    let fields: Vec<&str> = change.path.fields().collect();
    let (rank, word) = match fields.get(2..).unwrap_or_default() {
        ["spec", _, "image"] => (0, "image"),
        ["metadata", "annotations", key] if key.contains("checksum") || change.regenerated => {
            (2, *key)
        }
        ["metadata", section, ..] => {
            (3, if *section == "labels" { "pod labels" } else { "pod annotations" })
        }
        ["spec", "containers" | "initContainers", field, ..] | ["spec", field, ..] => (1, *field),
        _ => (1, "pod template"),
    };
    (rank, if change.regenerated { format!("{word} (on every upgrade)") } else { word.to_owned() })
}

pub fn scale_downs(changes: &Changes<'_>) -> Vec<Finding> {
    let mut found = Vec::new();
    for diff in changes.diffs.iter().filter(|diff| diff.action == Action::Update) {
        let what = if diff.object().kind == "HorizontalPodAutoscaler" {
            lower_limit(diff, changes)
        } else {
            fewer_replicas(diff, changes)
        };
        found.extend(what.map(|what| Finding::about(FindingKind::ScaleDown, diff.object(), what)));
    }
    found
}

fn lower_limit(autoscaler: &ObjectDiff, changes: &Changes<'_>) -> Option<String> {
    let running = changes.status(autoscaler.object())["currentReplicas"].as_u64()?;
    let limit = autoscaler.outcome.after.as_ref()?["spec"]["maxReplicas"].as_u64()?;
    (limit < running).then(|| format!("allows {limit} replicas, and {running} are running"))
}

fn fewer_replicas(diff: &ObjectDiff, changes: &Changes<'_>) -> Option<String> {
    let (object, (before, after)) = (diff.object(), diff.sides()?);
    let (old, new) = (replicas(before), replicas(after));
    // What a custom resource does without the field is its controller's secret.
    let has_count = object.group() == "apps" || after["spec"]["replicas"].as_u64().is_some();
    if !has_count || new >= old {
        return None;
    }
    let scales_it = |other: &&ObjectDiff| {
        let target = other
            .outcome
            .after
            .as_ref()
            .map_or(&Value::Null, |scaler| &scaler["spec"]["scaleTargetRef"]);
        other.object().namespace == object.namespace
            && target["name"] == object.name
            && target["kind"] == object.kind
    };
    let autoscaler = changes.diffs.iter().find(scales_it);
    let until = autoscaler.map(|scaler| format!(", until {} raises them again", scaler.object()));
    Some(format!(
        "falls from {old} to {}{}",
        count(new as usize, "replica"),
        until.unwrap_or_default()
    ))
}
