//! One write of one object: the request that Helm sends, and the object that the server then stores.

use super::{Intent, Outcome, Write, WriteKind, undelivered};
use crate::engine::merge::apply::{self, Ownership};
use crate::engine::merge::{json_merge, strategic};
use crate::engine::server::{Fault, Problem, immutable_changes, normalize, settle};
use crate::model::field_set::FieldSet;
use crate::model::live::{HELM, Live};
use crate::model::schema::Shape;
use crate::object::{FieldPath, Map, ObjectRef, drop_nulls, is_empty};
use crate::report::plan::{Blocker, Reason};
use serde_json::Value;
use std::sync::Arc;

pub const FORBIDDEN_NULL: &str = "is null, which the schema does not allow";

/// What Helm takes for the old side of a client-side patch.
pub enum Origin {
    Stored(Value),
    /// The object is new to the release, and the new manifest stands in.
    Adopted,
    /// A rollback found it live but not in the newest revision.
    Live,
    Prerequisite,
}

pub struct Step<'a> {
    pub intent: &'a Intent,
    pub object: &'a ObjectRef,
    pub desired: Value,
    pub origin: Origin,
    pub shape: Shape<'a>,
    pub is_redefined: bool,
}

impl Step<'_> {
    pub fn run(self, live: Option<&Live>) -> Outcome {
        let mut outcome = Outcome {
            object: self.object.clone(),
            is_owned: true,
            is_redefined: self.is_redefined,
            ..Outcome::default()
        };
        let applies = if live.is_some() { self.intent.server_side } else { self.intent.creates_server_side() };
        if applies {
            outcome.objections = self.ambiguities();
        }
        let Some(live) = live else {
            outcome.write = Some(Write::new(if applies { WriteKind::Apply } else { WriteKind::Create }, &self.desired));
            outcome.after = Some(Arc::new(self.stored(self.desired.clone(), None, &mut outcome)));
            return outcome;
        };
        let merged = match () {
            () if applies => Some(self.apply(live, &mut outcome)),
            () if self.intent.replace => Some(self.replace(live, &mut outcome)),
            () if self.is_compiled_into_helm() => self.strategic_patch(live, &mut outcome),
            () => self.merge_patch(live, &mut outcome),
        };
        // The server reads even an untouched object through its kind's new schema.
        let merged = merged.or_else(|| self.is_redefined.then(|| Value::clone(&live.body)));
        outcome.is_idle = merged.as_ref().is_none_or(|merged| *merged == *live.body) && !self.is_redefined;
        let after = merged.filter(|_| !outcome.is_idle).map(|merged| self.stored(merged, Some(live), &mut outcome));
        let after = after.filter(|after| *after != *live.body).map_or_else(|| live.body.clone(), Arc::new);
        if !Arc::ptr_eq(&after, &live.body) {
            let fixed = immutable_changes(self.object, live, &after, self.shape).into_iter();
            outcome.objections.extend(fixed.map(|path| self.blocker(Reason::Immutable, path, "cannot be changed")));
        }
        outcome.undelivered = undelivered::fields(&self, &live.body, &after);
        Outcome { before: Some(live.body.clone()), after: Some(after), ..outcome }
    }

    fn blocker(&self, reason: Reason, path: FieldPath, problem: &str) -> Blocker {
        Blocker::of_object(reason, self.object, Some(path), problem)
    }

    /// Helm makes a strategic patch only for the kinds whose Go types it has.
    pub(super) fn is_compiled_into_helm(&self) -> bool {
        self.shape.is_go && self.object.group() != "apiregistration.k8s.io"
    }

    fn ambiguities(&self) -> Vec<Blocker> {
        let mut paths = Vec::new();
        apply::ambiguous_items(&self.desired, self.shape, &FieldPath::default(), &mut paths);
        paths
            .into_iter()
            .map(|path| {
                self.blocker(Reason::Invalid, path, "is given twice or lacks its key, which server-side apply refuses")
            })
            .collect()
    }

    fn apply(&self, live: &Live, outcome: &mut Outcome) -> Value {
        let migrates = self.intent.migrates && !matches!(self.origin, Origin::Prerequisite);
        let (mut ownership, mut has_migrated) = (Ownership { applier: FieldSet::default(), others: Vec::new() }, false);
        for manager in &live.managers {
            if manager.name == HELM && manager.subresource.is_empty() && (manager.is_apply || migrates) {
                ownership.applier = ownership.applier.union(manager.fields());
                has_migrated |= !manager.is_apply;
            } else {
                ownership.others.push((&manager.name, manager.fields()));
            }
        }
        // The server gives an object that has no managers to a made-up one.
        let everything = live.managers.is_empty().then(|| FieldSet::of_value(&live.body, self.shape));
        ownership.others.extend(everything.iter().map(|fields| ("before-first-apply", fields)));

        let applied = apply::apply(&live.body, &self.desired, &ownership, self.shape);
        if !self.intent.force_conflicts {
            outcome.conflicts = applied.conflicts;
        }
        outcome.write = Some(match has_migrated {
            true => Write::new(WriteKind::StandIn, &json_merge::create(&live.body, &applied.object)),
            false => Write::new(WriteKind::Apply, &self.desired),
        });
        applied.object
    }

    fn replace(&self, live: &Live, outcome: &mut Outcome) -> Value {
        let mut body = self.desired.clone();
        FieldPath::of(&["metadata", "resourceVersion"]).put(&mut body, Some(live.resource_version.clone()));
        outcome.write = Some(Write::new(WriteKind::Replace, &body));
        self.desired.clone()
    }

    fn old<'v>(&'v self, live: &'v Live) -> &'v Value {
        match &self.origin {
            Origin::Stored(old) => old,
            Origin::Live => &live.body,
            Origin::Adopted | Origin::Prerequisite => &self.desired,
        }
    }

    fn strategic_patch(&self, live: &Live, outcome: &mut Outcome) -> Option<Value> {
        let (old, new, current) = (self.old(live).as_object()?, self.desired.as_object()?, live.body.as_object()?);
        let patched = strategic::create(old, new, current, self.shape).and_then(|patch| {
            if patch.is_empty() {
                return Ok(None);
            }
            let (write, mut merged) = (Write::new(WriteKind::StrategicPatch, &patch), Map::clone(current));
            strategic::apply(&mut merged, patch, self.shape).map(|()| Some((write, merged.into())))
        });
        match patched {
            Ok(patched) => patched.map(|(write, merged)| {
                outcome.write = Some(write);
                merged
            }),
            // The report still shows what the chart asks for.
            Err(error) => {
                outcome.blockers.push(self.blocker(Reason::Invalid, error.path, &error.problem));
                Some(merged_with(live, json_merge::create(self.old(live), &self.desired)))
            }
        }
    }

    fn merge_patch(&self, live: &Live, outcome: &mut Outcome) -> Option<Value> {
        let patch = if matches!(self.origin, Origin::Adopted) && self.intent.merges_adopted_three_ways() {
            let mut additions = self.desired.clone();
            drop_nulls(&mut additions);
            additions
        } else {
            json_merge::create(self.old(live), &self.desired)
        };
        outcome.write = (!is_empty(&patch)).then(|| Write::new(WriteKind::MergePatch, &patch));
        outcome.write.is_some().then(|| merged_with(live, patch))
    }

    /// What the server makes of a merged object.
    fn stored(&self, mut merged: Value, live: Option<&Live>, outcome: &mut Outcome) -> Value {
        let faults = normalize(&mut merged, self.shape);
        settle(self.object, &mut merged, live.map(|live| &*live.body));
        let mut familiar = Vec::new();
        if let Some(live) = live.filter(|live| !self.is_redefined && (merged != *live.body || !faults.is_empty())) {
            // The live object has passed the server. Whatever we would still make of it is our error, not a change.
            let mut again = Value::clone(&live.body);
            familiar = normalize(&mut again, self.shape);
            settle(self.object, &mut again, Some(&live.body));
            if again != *live.body {
                carry_over(&live.body, &again, &mut merged);
            }
        }
        let is_strict =
            outcome.write.as_ref().is_some_and(|write| matches!(write.kind, WriteKind::Apply | WriteKind::StandIn))
                || (self.intent.replace && live.is_some() && self.intent.helm.major > 3);
        for Fault { path, problem } in faults.into_iter().filter(|fault| !familiar.contains(fault)) {
            let problem = match problem {
                Problem::Invalid(problem) => problem,
                Problem::Unknown if is_strict => "is not a field of this kind",
                Problem::Null if self.intent.server_side => FORBIDDEN_NULL,
                Problem::Unknown | Problem::Null => continue,
            };
            outcome.objections.push(self.blocker(Reason::Invalid, path, problem));
        }
        merged
    }
}

fn merged_with(live: &Live, patch: Value) -> Value {
    let mut merged = Value::clone(&live.body);
    json_merge::apply(&mut merged, patch);
    merged
}

/// Wherever `after` is only our own rendition of `live`, puts `live` back.
fn carry_over(live: &Value, rendition: &Value, after: &mut Value) {
    if after == rendition {
        return *after = live.clone();
    }
    match (live, rendition, after) {
        (Value::Object(live), Value::Object(rendition), Value::Object(after)) => {
            after.retain(|key, value| live.contains_key(key) || rendition.get(key) != Some(value));
            for (key, stored) in live {
                match (rendition.get(key), after.get_mut(key)) {
                    (Some(ours), Some(value)) => carry_over(stored, ours, value),
                    (None, None) => drop(after.insert(key.clone(), stored.clone())),
                    _ => {}
                }
            }
        }
        (Value::Array(live), Value::Array(rendition), Value::Array(after)) if live.len() == rendition.len() => {
            for pair in crate::model::diff::align(rendition, after) {
                if let (Some(from), Some(to)) = (pair.before, pair.after) {
                    carry_over(&live[from], &rendition[from], &mut after[to]);
                }
            }
        }
        _ => {}
    }
}
