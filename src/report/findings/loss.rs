//! What is destroyed on the way.

use super::changes::Changes;
use super::workloads::replicas;
use crate::model::hook::{Hook, running_hooks};
use crate::model::operation::{Action, Operation};
use crate::model::ownership::Owner;
use crate::object::{ObjectRef, Value, items};
use crate::report::object_diff::ObjectDiff;
use crate::report::plan::{Finding, FindingKind};
use crate::wording::{count, some_of};

pub fn find(changes: &Changes<'_>) -> Vec<Finding> {
    let is_new_set = |diff: &&ObjectDiff| {
        diff.action == Action::Create && has_claims(diff.object(), diff.outcome.after.as_deref())
    };
    let new_sets: Vec<&ObjectRef> =
        changes.diffs.iter().filter(is_new_set).map(ObjectDiff::object).collect();
    let mut found = Vec::new();
    for diff in changes.diffs {
        let (object, Some(before)) = (diff.object(), diff.outcome.before.as_deref()) else {
            continue;
        };
        let what = match (diff.action, diff.outcome.after.as_deref()) {
            (Action::Delete, _) => on_deletion(object, before, changes)
                .or_else(|| taken_by_another_release(before, changes))
                .or_else(|| replaced_by_empty_set(object, before, &new_sets)),
            (Action::Update, Some(after)) => on_scaling(before, after),
            _ => None,
        };
        found.extend(what.map(|what| Finding::about(FindingKind::DataLoss, object, what)));
    }
    for (object, before) in deleted_as_hooks(changes) {
        if let Some(what) = on_deletion(object, before, changes) {
            found.push(Finding::about(
                FindingKind::DataLoss,
                object,
                format!("is a hook, so it {what}"),
            ));
        }
    }
    found
}

pub fn deletions(changes: &Changes<'_>) -> Vec<Finding> {
    let deleted = changes.diffs.iter().filter(|diff| diff.shown_action() == Action::Delete);
    let finding = |diff: &ObjectDiff| Finding {
        subject: Some(format!("{} {}", diff.object().kind, diff.object().name)),
        ..Finding::about(FindingKind::Deletion, diff.object(), "is deleted")
    };
    deleted.map(finding).collect()
}

fn has_claims(object: &ObjectRef, body: Option<&Value>) -> bool {
    object.is("apps", "StatefulSet")
        && body.is_some_and(|set| !items(&set["spec"]["volumeClaimTemplates"]).is_empty())
}

fn deletes_claims(set: &Value, when: &str) -> bool {
    set["spec"]["persistentVolumeClaimRetentionPolicy"][when] == "Delete"
        && set["spec"]["volumeClaimTemplates"].is_array()
}

fn on_deletion(object: &ObjectRef, before: &Value, changes: &Changes<'_>) -> Option<String> {
    Some(match (object.group(), object.kind.as_str()) {
        ("", "PersistentVolumeClaim") => {
            "is deleted, and its data with it unless the volume is retained".to_owned()
        }
        ("", "PersistentVolume") => "is deleted".to_owned(),
        ("", "Namespace") => "is deleted with everything in it".to_owned(),
        (_, "StatefulSet") if deletes_claims(before, "whenDeleted") => {
            "is deleted with its volume claims".to_owned()
        }
        _ if object.is_crd() => {
            match changes.preview.forecast().and_then(|forecast| forecast.instances.get(object)) {
                Some(0) => return None,
                Some(instances) => {
                    format!("is deleted with its {}", count(*instances, "custom resource"))
                }
                None => "is deleted with all its custom resources, which could not be counted"
                    .to_owned(),
            }
        }
        _ => return None,
    })
}

/// Helm deletes what its old manifest lists, without a look at who owns it by now.
fn taken_by_another_release(live: &Value, changes: &Changes<'_>) -> Option<String> {
    changes.preview.live()?;
    let heir = Owner::of(live).filter(|owner| *owner != changes.preview.heading.owner)?;
    Some(format!("is deleted, although it now belongs to the release {heir}"))
}

/// A StatefulSet's claims are named after it, so under another name it does not find them.
fn replaced_by_empty_set(
    object: &ObjectRef,
    before: &Value,
    new_sets: &[&ObjectRef],
) -> Option<String> {
    if new_sets.is_empty() || !has_claims(object, Some(before)) {
        return None;
    }
    Some(format!(
        "is deleted, and {} starts on new, empty volumes; the old claims stay",
        some_of(new_sets, 60)
    ))
}

fn on_scaling(before: &Value, after: &Value) -> Option<String> {
    let loses_claims = deletes_claims(after, "whenScaled") && replicas(after) < replicas(before);
    loses_claims.then(|| "scales down and deletes the volume claims of the pods that go".to_owned())
}

/// The objects that exist now, and that a hook's delete policy deletes.
fn deleted_as_hooks<'a>(changes: &Changes<'a>) -> Vec<(&'a ObjectRef, &'a Value)> {
    let preview = changes.preview;
    if let Some(forecast) = preview.forecast() {
        let deleted = forecast.verdict.deleted_as_hooks.iter();
        return deleted
            .filter_map(|outcome| Some((&outcome.object, outcome.before.as_deref()?)))
            .collect();
    }
    if preview.live().is_some() || changes.options.no_hooks {
        return Vec::new();
    }
    // Between two manifests, what the old one made and did not clean up is taken to be there.
    let lingering =
        preview.old.hooks.iter().filter(|hook| !hook.is_deleted_after()).map(|hook| &hook.resource);
    let there: Vec<_> = lingering.chain(&preview.old.resources).collect();
    let operation = preview.command().map_or(Operation::Upgrade, |(operation, _)| operation);
    let mut deleting: Vec<&Hook> = running_hooks(operation, &preview.new.hooks);
    deleting.retain(|hook| hook.is_deleted_before() || hook.is_deleted_after());
    let deleted = there
        .into_iter()
        .filter(|old| deleting.iter().any(|hook| hook.resource.object == old.object));
    deleted.map(|old| (&old.object, &*old.body)).collect()
}
