//! The drift of a report: what the rules leave of it, its fate, and the way back.

use super::ignore::{Field, Rule};
use super::object_diff::ObjectDiff;
use super::plan::{Keep, KeepResult, KeptValue};
use super::preview::{LiveState, Preview};
use crate::engine::blocker::Cause;
use crate::engine::drift::{self, Drift, Fate, ObjectDrift, Restore, stored_form};
use crate::engine::tracing::KeptEdit;
use crate::model::operation::Operation;
use crate::model::resource::Resource;
use crate::object::{FieldPath, ObjectRef, ResourceId, Value};
use std::collections::{BTreeMap, HashMap};

pub struct DriftedObject {
    pub object: ObjectRef,
    pub source: Option<String>,
    pub fields: Vec<Drift>,
    pub restore: Option<Restore>,
    pub keep: Vec<Keep>,
}

#[derive(Default)]
pub struct Drifted {
    pub objects: BTreeMap<ResourceId, DriftedObject>,
    pub ignored: usize,
}

pub fn find(preview: &Preview, diffs: &[ObjectDiff], rules: &[Rule]) -> Drifted {
    let (operation, mut drifted) = (preview.heading.operation, Drifted::default());
    // An uninstall takes the drift away with everything else.
    let Some(live) = preview.live().filter(|_| operation != Operation::Uninstall) else {
        return drifted;
    };
    let (old, new) = (by_id(&preview.old.resources), by_id(&preview.new.resources));
    let diffs: HashMap<ResourceId, &ObjectDiff> =
        diffs.iter().map(|diff| (diff.object().id(), diff)).collect();
    for (object, found) in live.drift.iter().filter(|(_, found)| !found.drifted.is_empty()) {
        let id = object.id();
        let chart = old.get(&id).map(|resource| preview.heading.owner.stamp(resource));
        let left = without_ignored(object, found, chart.as_ref(), live, rules);
        drifted.ignored += found.drifted.len() - left.drifted.len();
        if left.drifted.is_empty() {
            continue;
        }
        let mut fields: Vec<Drift> = left.drifted.iter().map(|field| field.drift.clone()).collect();
        if operation != Operation::Drift {
            let fates = Fates::of(preview, object, diffs.get(&id).copied(), new.get(&id).copied());
            for field in &mut fields {
                field.fate = Some(fates.of_field(&field.path));
            }
        }
        if let Some(steering) = &preview.steering {
            let detection = steering.drift_detection.as_ref().zip(chart.as_ref());
            for (field, found) in fields.iter_mut().zip(&left.drifted) {
                let is_corrected = (found.is_written || found.unit.is_root())
                    && detection
                        .is_some_and(|(rules, chart)| rules.corrects(object, chart, &field.path));
                if field.fate.is_none_or(|fate| fate == Fate::Kept) {
                    field.fate = Some(if is_corrected { Fate::Reverted } else { Fate::Kept });
                }
            }
        }
        let can_restore = matches!(operation, Operation::Drift | Operation::Upgrade);
        let restore = || {
            drift::restore(
                chart,
                live.cluster.live(object),
                &left,
                preview.shape(object),
                live.deployed_by,
            )
        };
        let source = old.get(&id).and_then(|resource| resource.source.clone());
        drifted.objects.insert(
            id,
            DriftedObject {
                object: object.clone(),
                source,
                fields,
                restore: can_restore.then(restore),
                keep: ways_to_keep(preview, object, &left),
            },
        );
    }
    drifted
}

fn ways_to_keep(preview: &Preview, object: &ObjectRef, drift: &ObjectDrift) -> Vec<Keep> {
    let is_reported = |edit: &&KeptEdit| {
        edit.object == *object && drift.drifted.iter().any(|field| field.unit == edit.field)
    };
    let keep = |edit: &KeptEdit| Keep {
        field: edit.field.clone(),
        result: edit.values.clone().map_or(KeepResult::Unreached, |values| {
            KeepResult::Values(
                values.into_iter().map(|(path, value)| KeptValue { path, value }).collect(),
            )
        }),
        also_changes: edit.side_effects.clone(),
    };
    preview.traces.kept.iter().flatten().filter(is_reported).map(keep).collect()
}

fn by_id(resources: &[Resource]) -> HashMap<ResourceId, &Resource> {
    resources.iter().map(|resource| (resource.object.id(), resource)).collect()
}

/// What a rule ignores is left alone by the way back, too.
fn without_ignored(
    object: &ObjectRef,
    found: &ObjectDrift,
    chart: Option<&Value>,
    live: &LiveState,
    rules: &[Rule],
) -> ObjectDrift {
    let mut left = found.clone();
    if rules.is_empty() {
        return left;
    }
    let expected = chart.map(|chart| stored_form(chart.clone(), live.cluster.shape(object)));
    let forms: Vec<&Value> =
        live.cluster.live(object).map(|live| &*live.body).into_iter().chain(&expected).collect();
    let ignored = left.drifted.extract_if(.., |field| {
        Field {
            object,
            path: &field.drift.path,
            forms: &forms,
            manager: field.drift.manager.as_deref(),
        }
        .is_ignored(rules)
    });
    left.tolerated.extend(ignored.map(|field| field.unit));
    left
}

/// What decides the fates of one object's drifted fields.
struct Fates<'a> {
    before: Option<&'a Value>,
    after: Option<&'a Value>,
    /// The new manifest's object, as the server would store it.
    wanted: Option<Value>,
    conflicts: Vec<&'a FieldPath>,
}

impl<'a> Fates<'a> {
    fn of(
        preview: &'a Preview,
        object: &ObjectRef,
        diff: Option<&'a ObjectDiff>,
        new: Option<&Resource>,
    ) -> Self {
        let live =
            preview.live().and_then(|state| state.cluster.live(object)).map(|live| &*live.body);
        let (before, after) = diff.map_or((live, live), |diff| {
            (diff.outcome.before.as_deref(), diff.outcome.after.as_deref())
        });
        let conflicts = preview.blockers().iter().filter(|blocker| {
            matches!(blocker.cause, Cause::Conflict { .. })
                && blocker.object.as_ref().is_some_and(|own| own.id() == object.id())
        });
        Self {
            before,
            after,
            wanted: new.map(|new| {
                stored_form(preview.heading.owner.stamp(new), preview.shape(&new.object))
            }),
            conflicts: conflicts.filter_map(|blocker| blocker.path.as_ref()).collect(),
        }
    }

    fn of_field(&self, path: &FieldPath) -> Fate {
        let [before, after, wanted] =
            [self.before, self.after, self.wanted.as_ref()].map(|form| path.get(form?));
        if path.is_root() {
            return match (before.is_some(), after.is_some(), wanted.is_some()) {
                (true, true, true) | (false, false, false) => Fate::Adopted,
                (was_there, is_there, _) if was_there == is_there => Fate::Kept,
                _ => Fate::Reverted,
            };
        }
        if self.conflicts.iter().any(|conflict| conflict.overlaps(path)) {
            Fate::Conflict
        } else if before != after || self.after.is_none() {
            Fate::Reverted
        } else if self.wanted.is_some() && wanted == before {
            Fate::Adopted
        } else {
            Fate::Kept
        }
    }
}
