//! One write of one object: the request that Helm sends, and the object that the server then
//! stores.

use super::cosmetic::is_cosmetic;
use super::excerpt::{Update, excerpt};
use super::intent::Intent;
use super::step::{Phase, Step, Write, WriteKind};
use super::{bookkeeping, undelivered};
use crate::engine::blocker::{Blocker, Cause};
use crate::engine::merge::apply::{self, Ownership};
use crate::engine::merge::{json_merge, strategic};
use crate::engine::server::{
    Fault, Problem, immutable_changes, is_conflict, store, take_ip_family,
};
use crate::model::diff;
use crate::model::field_set::FieldSet;
use crate::model::live::Live;
use crate::model::operation::{Action, Operation};
use crate::model::ownership::as_sent;
use crate::model::resource::Resource;
use crate::model::schema::Shape;
use crate::object::{FieldPath, Map, Value, drop_nulls, is_empty, items};
use std::sync::Arc;

/// The server refuses a request of 3 MiB.
const SURELY_FITS: usize = 2 << 20;
/// The server takes about a round trip's time over a CRD whose manifest has this many bytes.
const WORTH_AN_EXCERPT: usize = 32 << 10;

/// What Helm takes for the old side of a client-side patch.
#[derive(Clone, Copy)]
pub enum OldSide<'a> {
    Stored(&'a Resource),
    /// The object is new to the release, and the new manifest stands in.
    Adopted,
    /// The object exists although the old manifest lacks it.
    Live,
}

pub struct Writer<'a> {
    pub intent: &'a Intent,
    pub phase: Phase,
    pub resource: &'a Resource,
    /// The object as Helm sends it.
    pub desired: Value,
    pub old: OldSide<'a>,
    pub shape: Shape<'a>,
    /// An earlier step gives the kind another schema.
    pub is_redefined: bool,
    /// The live object, if an earlier step changes it. A dry run would still meet it so.
    pub superseded: Option<&'a Live>,
}

/// A request, and the object that it gives before the server's defaults.
struct Request {
    write: Write,
    merged: Value,
}

impl Writer<'_> {
    /// `found` is the object as the earlier steps leave it.
    pub fn step(self, found: Option<&Live>) -> Step {
        let mut step =
            Step::leaving_alone(self.phase, self.resource, found.map(|live| live.body.clone()));
        step.needs_earlier_step = self.is_redefined;
        match found {
            None => self.create(&mut step),
            Some(live) => self.update(live, &mut step),
        }
        step
    }

    fn create(&self, step: &mut Step) {
        let intent = self.intent;
        let is_in_upgrade = self.phase == Phase::Writes && intent.operation != Operation::Install;
        let applies =
            intent.server_side && (!is_in_upgrade || intent.helm.upgrade_creates_server_side);
        let kind = if applies { WriteKind::Apply } else { WriteKind::Create };
        self.check_request(kind, None, step);
        let sent_as = if self.superseded.is_some() { WriteKind::StandInCreate } else { kind };
        step.write = Some(Write::new(sent_as, self.with_status(), applies));
        let mut after = self.as_stored(self.desired.clone(), None, step);
        if let Some(former) = self.superseded {
            take_ip_family(&self.resource.object, &mut after, &former.body);
        }
        step.after = Some(Arc::new(after));
    }

    fn update(&self, live: &Live, step: &mut Step) {
        let kind = self.kind_of_update();
        self.check_request(kind, Some(live), step);
        let request = match kind {
            WriteKind::Apply => Some(self.apply(live, step)),
            WriteKind::Replace => Some(self.replace(live)),
            WriteKind::StrategicPatch => self.strategic_patch(&self.old_side(live), live, step),
            _ => self.merge_patch(&self.old_side(live), live),
        };

        let (write, merged) = request.map(|request| (request.write, request.merged)).unzip();
        step.write = match (self.superseded, write, &merged) {
            (Some(real), Some(write), Some(merged)) => {
                Some(stand_in(real, merged, write.is_strict))
            }
            (_, write, _) => write,
        };
        // The server reads even an untouched object through its kind's new schema.
        let merged = match merged {
            None if self.is_redefined => Some(Value::clone(&live.body)),
            merged => merged.filter(|merged| self.is_redefined || *merged != *live.body),
        };
        let sends_no_change = merged.is_none();
        if let Some(merged) = merged {
            let after = self.as_stored(merged, Some(live), step);
            if after != *live.body {
                for path in immutable_changes(&self.resource.object, live, &after, self.shape) {
                    step.expected_refusals.push(self.blocker(Cause::Immutable, path));
                }
                step.after = Some(Arc::new(after));
            }
        }
        step.is_idle = step.expected_refusals.is_empty()
            && (sends_no_change || (self.is_unchanged_in_chart() && step.action() == Action::None));
        self.find_shortcut(live, step);
        step.undelivered = self.undelivered(live, step.after.as_ref().unwrap_or(&live.body));
        if step.after.as_ref().is_some_and(|after| self.ends_deletion(live, after)) {
            step.after = None;
        }
    }

    /// An object that is being deleted goes with its last finalizer (apiserver 0.34,
    /// `ShouldDeleteDuringUpdate`). A pod also waits for its kubelet, and a namespace for its
    /// controller.
    fn ends_deletion(&self, live: &Live, after: &Value) -> bool {
        let is_held = |body: &Value| !items(&body["metadata"]["finalizers"]).is_empty();
        let waits_for_more =
            ["Pod", "Namespace"].iter().any(|kind| self.resource.object.is("", kind));
        live.is_terminating && !waits_for_more && is_held(&live.body) && !is_held(after)
    }

    fn kind_of_update(&self) -> WriteKind {
        if self.intent.server_side {
            WriteKind::Apply
        } else if self.intent.flags.replace || self.phase == Phase::Definitions {
            WriteKind::Replace
        } else if self.shape_in_helm().is_some() {
            WriteKind::StrategicPatch
        } else {
            WriteKind::MergePatch
        }
    }

    fn is_unchanged_in_chart(&self) -> bool {
        !self.intent.migrates
            && matches!(self.old, OldSide::Stored(old) if old.body == self.resource.body)
    }

    /// Marks an update that needs no dry run of the whole object.
    fn find_shortcut(&self, live: &Live, step: &mut Step) {
        let (OldSide::Stored(old), Some(write), Some(after)) = (self.old, &step.write, &step.after)
        else {
            return;
        };
        // Helm sets out to migrate on every rollback, but only a stand-in has anything to move.
        let moves_fields = self.intent.migrates && write.is_stand_in();
        let is_plain = !moves_fields
            && !live.is_terminating
            && step.expected_refusals.is_empty()
            && write.kind != WriteKind::Replace;
        // A custom resource's schema may have become stricter since it was written.
        let has_fixed_rules = self.shape.is_go || old.object.is_crd();
        if step.is_idle || !is_plain || !has_fixed_rules || write.body.size() >= SURELY_FITS {
            return;
        }
        let in_chart = Update { old: &old.body, new: &self.resource.body };
        let in_cluster = Update { old: &live.body, new: after };
        step.is_cosmetic = [in_chart, in_cluster]
            .iter()
            .all(|update| is_cosmetic(&old.object, update.old, update.new));
        if !step.is_cosmetic && old.object.is_crd() && self.resource.text.len() > WORTH_AN_EXCERPT {
            step.excerpt = excerpt(in_chart, in_cluster)
                .map(|body| Write::new(WriteKind::StandInCreate, body, true));
        }
    }

    fn blocker(&self, cause: Cause, path: FieldPath) -> Blocker {
        Blocker::of_field(cause, &self.resource.object, path)
    }

    /// Helm makes a strategic patch only for the kinds whose Go types it has.
    fn shape_in_helm(&self) -> Option<Shape<'_>> {
        if self.resource.object.group() == "apiregistration.k8s.io" {
            return None;
        }
        self.shape.as_known_to_helm(self.intent.helm.types_version)
    }

    fn old_side(&self, live: &Live) -> Arc<Value> {
        match self.old {
            OldSide::Stored(old) => Arc::new(as_sent(old)),
            OldSide::Live => live.body.clone(),
            OldSide::Adopted => Arc::new(self.desired.clone()),
        }
    }

    /// Finds what the server refuses in the request itself, before it merges anything.
    fn check_request(&self, kind: WriteKind, live: Option<&Live>, step: &mut Step) {
        let unsent = match self.old {
            OldSide::Stored(old) if kind == WriteKind::MergePatch => Some(&old.body["metadata"]),
            OldSide::Adopted if kind == WriteKind::MergePatch => {
                Some(&self.resource.body["metadata"])
            }
            _ => None,
        };
        for path in bookkeeping::refused_fields(&self.resource.body["metadata"], unsent, kind, live)
        {
            step.blockers.push(self.blocker(Cause::PastedBookkeeping, path));
        }
        if kind == WriteKind::Apply {
            let mut ambiguous = Vec::new();
            apply::ambiguous_items(
                &self.desired,
                self.shape,
                &FieldPath::default(),
                &mut ambiguous,
            );
            step.expected_refusals
                .extend(ambiguous.into_iter().map(|path| self.blocker(Cause::AmbiguousItem, path)));
            for path in bookkeeping::unknown_in_status(&self.resource.body, self.shape) {
                step.expected_refusals.push(self.blocker(Cause::UnknownField, path));
            }
        }
    }

    /// Helm also sends a template's `status`. The server checks it, and then passes over it.
    fn with_status(&self) -> Value {
        let mut body = self.desired.clone();
        if let Some(status) = self.resource.body.get("status") {
            body["status"] = status.clone();
        }
        body
    }

    fn apply(&self, live: &Live, step: &mut Step) -> Request {
        let migrates = self.intent.migrates && self.phase == Phase::Writes;
        let mut ownership = Ownership { applier: FieldSet::default(), others: Vec::new() };
        let mut has_migrated = false;
        for manager in &live.managers {
            if manager.name == self.intent.flags.driver.manager()
                && manager.subresource.is_empty()
                && (manager.is_apply || migrates)
            {
                ownership.applier = ownership.applier.union(manager.fields());
                has_migrated |= !manager.is_apply;
            } else {
                ownership.others.push((&manager.name, manager.fields()));
            }
        }
        // The server gives an object that has no managers to a made-up one.
        let everything =
            live.managers.is_empty().then(|| FieldSet::of_value(&live.body, self.shape));
        ownership.others.extend(everything.iter().map(|fields| ("before-first-apply", fields)));

        let applied = apply::apply(&live.body, &self.desired, &ownership, self.shape);
        // Helm never forces a hook or the namespace.
        let is_forced = self.intent.flags.force_conflicts
            && matches!(self.phase, Phase::Writes | Phase::Definitions);
        if !is_forced {
            for conflict in applied.conflicts {
                if is_conflict(&conflict.manager, &conflict.path, live, &applied.object) {
                    step.expected_refusals.push(
                        self.blocker(Cause::Conflict { manager: conflict.manager }, conflict.path),
                    );
                }
            }
        }
        let write = if has_migrated {
            stand_in(live, &applied.object, true)
        } else {
            Write { is_forced, ..Write::new(WriteKind::Apply, self.with_status(), true) }
        };
        Request { write, merged: applied.object }
    }

    fn replace(&self, live: &Live) -> Request {
        let mut body = self.desired.clone();
        FieldPath::of(&["metadata", "resourceVersion"])
            .put(&mut body, Some(live.resource_version.clone()));
        let write = Write::new(WriteKind::Replace, body, self.intent.helm.replaces_strictly);
        Request { write, merged: self.desired.clone() }
    }

    fn strategic_patch(&self, old: &Value, live: &Live, step: &mut Step) -> Option<Request> {
        let (old_map, new, current) =
            (old.as_object()?, self.desired.as_object()?, live.body.as_object()?);
        let patched =
            strategic::create(old_map, new, current, self.shape_in_helm()?).and_then(|patch| {
                if patch.is_empty() {
                    return Ok(None);
                }
                let write = Write::new(WriteKind::StrategicPatch, patch.clone().into(), false);
                let mut merged = Map::clone(current);
                strategic::apply(&mut merged, patch, self.shape)?;
                Ok(Some(Request { write, merged: merged.into() }))
            });
        patched.unwrap_or_else(|error| {
            step.blockers.push(self.blocker(Cause::Unpatchable(error.problem), error.path));
            // The report still shows what the chart asks for.
            let merged = merged_with(live, json_merge::create(old, &self.desired));
            Some(Request { write: stand_in(live, &merged, false), merged })
        })
    }

    fn merge_patch(&self, old: &Value, live: &Live) -> Option<Request> {
        let intent = self.intent;
        let is_three_way = matches!(self.old, OldSide::Adopted)
            && intent.operation == Operation::Install
            && intent.flags.take_ownership
            && intent.helm.adopts_three_ways;
        let patch = if is_three_way {
            let mut additions = self.desired.clone();
            drop_nulls(&mut additions);
            additions
        } else {
            json_merge::create(old, &self.desired)
        };
        if is_empty(&patch) {
            return None;
        }
        Some(Request {
            write: Write::new(WriteKind::MergePatch, patch.clone(), false),
            merged: merged_with(live, patch),
        })
    }

    fn undelivered(&self, live: &Live, after: &Value) -> Vec<FieldPath> {
        let is_two_way = !self.intent.server_side && self.shape_in_helm().is_none();
        match self.old {
            // A CRD's versions are one list, which is replaced whole.
            OldSide::Stored(_) if self.resource.object.is_crd() => Vec::new(),
            OldSide::Stored(old) if old.object.api_version == self.resource.object.api_version => {
                undelivered::changes(&old.body, &self.desired, after, self.shape)
            }
            OldSide::Adopted if is_two_way => {
                undelivered::settings(&live.body, &self.desired, after, self.shape)
            }
            _ => Vec::new(),
        }
    }

    /// What the server makes of a merged object. Its faults go to the step.
    fn as_stored(&self, mut merged: Value, live: Option<&Live>, step: &mut Step) -> Value {
        let object = &self.resource.object;
        let faults = store(object, &mut merged, live.map(|live| &*live.body), self.shape);
        merged.share_with(&self.desired);
        let mut familiar = Vec::new();
        if let Some(live) = live
            && !self.is_redefined
            && (merged != *live.body || !faults.is_empty())
        {
            // The live object has passed the server. Whatever we would still make of it is our
            // error, not a change.
            let mut again = Value::clone(&live.body);
            familiar = store(object, &mut again, Some(&live.body), self.shape);
            if again != *live.body {
                carry_over(&live.body, &again, &mut merged);
            }
        }
        let is_strict = step.write.as_ref().is_some_and(|write| write.is_strict);
        for Fault { path, problem } in faults.into_iter().filter(|fault| !familiar.contains(fault))
        {
            let cause = match problem {
                Problem::Invalid(problem) => Cause::Malformed(problem),
                Problem::Unknown if is_strict => Cause::UnknownField,
                Problem::Null if self.intent.server_side => Cause::ForbiddenNull,
                Problem::Unknown | Problem::Null => continue,
            };
            step.expected_refusals.push(self.blocker(cause, path));
        }
        if let Some(live) = live {
            merged.share_with(&live.body);
        }
        merged
    }
}

fn stand_in(live: &Live, merged: &Value, is_strict: bool) -> Write {
    Write::new(WriteKind::StandInPatch, json_merge::create(&live.body, merged), is_strict)
}

fn merged_with(live: &Live, patch: Value) -> Value {
    let mut merged = Value::clone(&live.body);
    json_merge::apply(&mut merged, patch);
    merged
}

/// Wherever `after` is only our own rendition of `live`, puts `live` back.
fn carry_over(live: &Value, rendition: &Value, after: &mut Value) {
    if after == rendition {
        *after = live.clone();
        return;
    }
    match (live, rendition, after) {
        (Value::Object(live), Value::Object(rendition), Value::Object(after)) => {
            after.retain(|key, value| live.contains_key(key) || rendition.get(key) != Some(value));
            for (key, stored) in live {
                match (rendition.get(key), after.get_mut(key)) {
                    (Some(ours), Some(value)) => carry_over(stored, ours, value),
                    (None, None) => {
                        after.insert(key.clone(), stored.clone());
                    }
                    _ => {}
                }
            }
        }
        (Value::Array(live), Value::Array(rendition), Value::Array(after))
            if live.len() == rendition.len() =>
        {
            for pair in diff::align(rendition, after) {
                if let (Some(from), Some(to)) = (pair.before, pair.after) {
                    carry_over(&live[from], &rendition[from], &mut after[to]);
                }
            }
        }
        _ => {}
    }
}
