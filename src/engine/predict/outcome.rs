//! What will become of one object.

use crate::engine::merge::apply::Conflict;
use crate::engine::merge::json_merge;
use crate::model::field_set::FieldSet;
use crate::model::live::{HELM, Live, Manager};
use crate::object::{FieldPath, ObjectRef};
use crate::report::plan::{Action, Blocker, Evidence};
use serde_json::Value;
use std::sync::Arc;

/// A request that the server can try in a dry run.
#[derive(Clone, Debug)]
pub struct Write {
    pub kind: WriteKind,
    pub body: Vec<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WriteKind {
    Create,
    Replace,
    StrategicPatch,
    MergePatch,
    Apply,
    /// A merge patch to our own result, standing in for writes that a dry run cannot follow.
    StandIn,
}

impl Write {
    pub fn new(kind: WriteKind, body: &impl serde::Serialize) -> Self {
        Self { kind, body: serde_json::to_vec(body).unwrap_or_default() }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Outcome {
    pub object: ObjectRef,
    pub source: Option<String>,
    /// Where it comes in the order in which Helm writes.
    pub position: usize,
    pub before: Option<Arc<Value>>,
    pub after: Option<Arc<Value>>,
    pub evidence: Evidence,
    /// `None` if Helm sends nothing.
    pub write: Option<Write>,
    /// The write leaves the object as it is even before the server's defaults.
    pub is_idle: bool,
    pub is_unchanged_in_chart: bool,
    /// Its kind gets another schema earlier in the same upgrade, which a dry run cannot know.
    pub is_redefined: bool,
    /// False for what an install creates without marking it as the release's.
    pub is_owned: bool,
    pub leaves_release: bool,
    pub adopted_from: Option<String>,
    /// Reasons to fail that lie in Helm itself.
    pub blockers: Vec<Blocker>,
    /// Reasons for the server to refuse. A dry run has the last word on these.
    pub objections: Vec<Blocker>,
    pub conflicts: Vec<Conflict>,
    /// Fields that the chart changes and the write does not.
    pub undelivered: Vec<FieldPath>,
}

impl Outcome {
    pub(super) fn unchanged(object: &ObjectRef, live: &Live) -> Self {
        Self {
            object: object.clone(),
            before: Some(live.body.clone()),
            after: Some(live.body.clone()),
            is_owned: true,
            ..Self::default()
        }
    }

    pub fn action(&self) -> Action {
        match (&self.before, &self.after) {
            (None, None) => Action::None,
            (None, Some(_)) => Action::Create,
            (Some(_), None) => Action::Delete,
            _ if self.leaves_release => Action::Keep,
            (Some(before), Some(after)) if before == after => Action::None,
            _ => Action::Update,
        }
    }

    /// Whether reads alone prove that the write changes nothing, admission aside.
    pub fn is_provably_idle(&self) -> bool {
        self.objections.is_empty()
            && self.conflicts.is_empty()
            && (self.is_idle || self.is_unchanged_in_chart)
            && self.action() == Action::None
    }

    /// Helm never gets as far as the write, so what the server would say of it is beside the point.
    pub(super) fn stop(&mut self, blocker: Blocker) {
        self.blockers = vec![blocker];
        (self.write, self.objections, self.conflicts) = (None, Vec::new(), Vec::new());
    }

    /// The object as a second write in the same upgrade would find it. `applied` is what the first one claimed.
    pub(super) fn as_live(&self, live: Option<&Live>, applied: FieldSet) -> Live {
        let mut between = live.map_or_else(|| Live::new(&self.object, Value::Null), Live::clone);
        between.managers.retain(|manager| manager.name != HELM);
        between.managers.push(Manager::applier(HELM, applied));
        Live { body: self.after.clone().unwrap_or_default(), ..between }
    }

    pub(super) fn followed_by(mut self, next: Self) -> Self {
        let sides = self.before.as_ref().zip(next.after.as_ref());
        self.write = sides.map(|(before, after)| Write::new(WriteKind::StandIn, &json_merge::create(before, after)));
        self.blockers.extend(next.blockers);
        self.objections.extend(next.objections);
        self.conflicts.extend(next.conflicts);
        self.conflicts.dedup();
        Self { after: next.after, is_idle: false, undelivered: next.undelivered, ..self }
    }
}
