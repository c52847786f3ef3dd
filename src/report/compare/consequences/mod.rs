//! Says what the changes mean for the running system.

mod rights;
mod workloads;

use crate::engine::predict::Outcome;
use crate::object::{ObjectRef, Step, text_of};
use crate::report::plan::{Action, Consequence, Effect, Fate, HookReport, ObjectReport, Operation};
use crate::wording::{count, some_of};
use serde_json::Value;
use std::collections::{BTreeMap, HashMap};

pub struct Scene<'a> {
    pub operation: Operation,
    pub statuses: &'a HashMap<ObjectRef, Value>,
    pub instances: &'a HashMap<ObjectRef, usize>,
}

/// The kinds that matter even when they do not change.
pub fn is_bystander(object: &ObjectRef) -> bool {
    workloads::is_workload(object) || object.kind == "HorizontalPodAutoscaler"
}

fn about(kind: Effect, object: &ObjectRef, what: impl std::fmt::Display) -> Consequence {
    Consequence { kind, message: format!("{object} {what}"), object: Some(object.clone()) }
}

/// Also puts a note on each workload that restarts.
pub fn find(objects: &mut [ObjectReport], hooks: &[HookReport], scene: &Scene<'_>) -> Vec<Consequence> {
    let mut found = Vec::new();
    for entry in objects.iter() {
        found.extend([data_loss(entry, scene), overwritten_fixes(entry), rotation(entry)].into_iter().flatten());
        found.extend(workloads::scale_down(entry, objects, scene));
        found.extend(workloads::stale_users(entry, objects));
        found.extend(rights::widening(entry, scene.operation));
    }
    found.extend(objects.iter_mut().filter_map(|entry| workloads::restart(entry, scene)));
    found.extend(images(objects));
    found.extend(hook_runs(hooks, scene.operation));
    found
}

pub fn undelivered(outcomes: &[Outcome]) -> Vec<Consequence> {
    let lost = outcomes.iter().filter(|outcome| !outcome.undelivered.is_empty() && outcome.blockers.is_empty());
    let sentence = |outcome: &Outcome| {
        format!(
            "will not be as the chart says: Helm's write misses the change to {}",
            some_of(&outcome.undelivered, 90)
        )
    };
    lost.map(|outcome| about(Effect::Undelivered, &outcome.object, sentence(outcome))).collect()
}

fn data_loss(entry: &ObjectReport, scene: &Scene<'_>) -> Option<Consequence> {
    let (object, before) = (&entry.object, entry.before.as_ref()?);
    let deletes_claims = |side: &Value, when: &str| {
        side["spec"]["persistentVolumeClaimRetentionPolicy"][when] == "Delete"
            && side["spec"]["volumeClaimTemplates"].is_array()
    };
    let what = match (object.kind.as_str(), entry.action, &entry.after) {
        ("PersistentVolumeClaim", Action::Delete, _) => {
            "is deleted, and its data with it unless the volume is retained".to_owned()
        }
        ("PersistentVolume", Action::Delete, _) => "is deleted".to_owned(),
        ("Namespace", Action::Delete, _) => "is deleted with everything in it".to_owned(),
        ("CustomResourceDefinition", Action::Delete, _) => match scene.instances.get(object) {
            Some(0) => "is deleted; it has no custom resources now".to_owned(),
            Some(instances) => format!("is deleted with its {}", count(*instances, "custom resource")),
            None => "is deleted with all its custom resources, which could not be counted".to_owned(),
        },
        ("StatefulSet", Action::Delete, _) if deletes_claims(before, "whenDeleted") => {
            "is deleted with its volume claims".to_owned()
        }
        ("StatefulSet", Action::Update, Some(after))
            if deletes_claims(after, "whenScaled")
                && after["spec"]["replicas"].as_u64() < before["spec"]["replicas"].as_u64() =>
        {
            "scales down and deletes the volume claims of the pods that go".to_owned()
        }
        _ => return None,
    };
    Some(about(Effect::DataLoss, object, what))
}

fn overwritten_fixes(entry: &ObjectReport) -> Option<Consequence> {
    let reverted = entry
        .drift
        .iter()
        .filter(|drift| drift.fate == Some(Fate::Reverted) && !drift.half_applied && entry.action == Action::Update);
    let fields: Vec<_> = reverted
        .map(|drift| {
            drift.manager.as_ref().map_or(drift.path.to_string(), |manager| format!("{} ({manager})", drift.path))
        })
        .collect();
    (!fields.is_empty()).then(|| {
        about(Effect::FixOverwritten, &entry.object, format!("loses what was changed by hand: {}", some_of(fields, 90)))
    })
}

fn rotation(entry: &ObjectReport) -> Option<Consequence> {
    let changed = entry.changes.iter().filter(|change| {
        entry.object.is_secret() && change.path.is_under(&["data"]) && change.before.is_some() && change.after.is_some()
    });
    let (regenerated, edited): (Vec<_>, Vec<_>) = changed.partition(|change| change.regenerated);
    let clause = |changes: Vec<&crate::report::plan::Change>, how: &str| {
        (!changes.is_empty())
            .then(|| format!("{}{how}", some_of(changes.iter().filter_map(|change| change.path.last_field()), 90)))
    };
    let clauses: Vec<_> =
        [clause(edited, ""), clause(regenerated, " (regenerated on every upgrade)")].into_iter().flatten().collect();
    (!clauses.is_empty())
        .then(|| about(Effect::Rotation, &entry.object, format!("gets new values for {}", clauses.join("; "))))
}

fn images(objects: &[ObjectReport]) -> Vec<Consequence> {
    let mut users: BTreeMap<(String, String), Vec<&ObjectRef>> = BTreeMap::new();
    for entry in objects.iter().filter(|entry| !entry.object.is_secret()) {
        for change in entry.changes.iter().filter(|change| change.path.0.last() == Some(&Step::field("image"))) {
            if let (Some(before @ Value::String(_)), Some(after @ Value::String(_))) = (&change.before, &change.after) {
                let list = users.entry((text_of(before).into_owned(), text_of(after).into_owned())).or_default();
                list.extend((!list.contains(&&entry.object)).then_some(&entry.object));
            }
        }
    }
    let consequence = |((before, after), users): ((String, String), Vec<&ObjectRef>)| {
        let [before, after] = [&before, &after].map(|image| short_digest(image));
        let repository = before
            .split('@')
            .next()
            .and_then(|name| name.rsplit_once(':'))
            .map(|(repository, _)| format!("{repository}:"));
        let after = repository.and_then(|repository| after.strip_prefix(&repository)).unwrap_or(after);
        let place = if let [only] = users[..] { only.to_string() } else { count(users.len(), "object") };
        Consequence {
            kind: Effect::Image,
            message: format!("{before} → {after} in {place}"),
            object: (users.len() == 1).then(|| users[0].clone()),
        }
    };
    users.into_iter().map(consequence).collect()
}

fn short_digest(image: &str) -> &str {
    image.find("@sha256:").and_then(|at| image.get(..at + 20)).unwrap_or(image)
}

fn hook_runs(hooks: &[HookReport], operation: Operation) -> Vec<Consequence> {
    let mut found = Vec::new();
    for event in crate::engine::predict::hook_events(operation) {
        let running =
            hooks.iter().filter(|hook| hook.runs && hook.events.contains(&event)).map(|hook| &hook.manifest.object);
        let (jobs, others): (Vec<_>, Vec<_>) =
            running.partition(|object| matches!(object.kind.as_str(), "Job" | "Pod"));
        let message = match (jobs.is_empty(), others.len()) {
            (true, 0) => continue,
            (true, _) => format!("{event} creates {}", some_of(others, 90)),
            (false, 0) => format!("{event} runs {}", some_of(jobs, 90)),
            (false, others) => format!("{event} runs {}, with {}", some_of(jobs, 90), count(others, "other object")),
        };
        found.push(Consequence { kind: Effect::Hook, message, object: None });
    }
    found
}
