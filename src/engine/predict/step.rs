//! One thing that Helm does to one object.

use crate::engine::blocker::Blocker;
use crate::model::operation::Action;
use crate::model::ownership::Owner;
use crate::model::resource::Resource;
use crate::object::{FieldPath, ObjectRef, Value};
use std::sync::Arc;

/// The parts of an operation, in Helm's order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    /// Helm looks at the release's history.
    History,
    /// An install creates the files of `crds/`.
    Definitions,
    /// Helm checks the manifests, and writes nothing.
    Checks,
    /// `--create-namespace`.
    Namespace,
    /// Helm stores the new revision's record.
    Record,
    PreHooks,
    Writes,
    Deletions,
    PostHooks,
}

impl Phase {
    pub fn runs_hooks(self) -> bool {
        matches!(self, Self::PreHooks | Self::PostHooks)
    }
}

/// What a step makes of an object's tie to the release.
#[derive(Clone, Debug, PartialEq)]
pub enum Membership {
    Member,
    /// The release takes it over from this one, or from none.
    Adopted(Option<Owner>),
    Leaves,
    /// A hook, a file of `crds/` or the namespace, which Helm does not mark as the release's.
    Outside,
}

/// A request that the server can try in a dry run.
#[derive(Clone, Debug)]
pub struct Write {
    pub kind: WriteKind,
    pub body: Value,
    /// Unknown fields are refused.
    pub is_strict: bool,
    /// Conflicts are overridden.
    pub is_forced: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WriteKind {
    Create,
    Replace,
    StrategicPatch,
    MergePatch,
    Apply,
    /// A merge patch to our own result, in place of a write that follows one that no dry run can
    /// make.
    StandInPatch,
    /// A creation in place of one that follows a deletion. The server checks a new object in full
    /// before it finds that the old one is still there.
    StandInCreate,
}

impl Write {
    pub(super) fn new(kind: WriteKind, body: Value, is_strict: bool) -> Self {
        Self { kind, body, is_strict, is_forced: false }
    }

    pub fn is_stand_in(&self) -> bool {
        matches!(self.kind, WriteKind::StandInPatch | WriteKind::StandInCreate)
    }
}

#[derive(Clone, Debug)]
pub struct Step {
    pub phase: Phase,
    pub resource: Resource,
    pub membership: Membership,
    /// The object as the earlier steps leave it.
    pub before: Option<Arc<Value>>,
    pub after: Option<Arc<Value>>,
    /// `None` for a deletion, and where Helm sends nothing.
    pub write: Option<Write>,
    /// Reads alone prove that the write changes nothing, admission aside.
    pub is_idle: bool,
    /// It changes only what no check of the server's own can object to.
    pub is_cosmetic: bool,
    /// A far smaller write that the server accepts only if it would accept `write`, admission
    /// aside.
    pub excerpt: Option<Write>,
    /// An earlier step makes the object or gives its kind another schema, which a dry run cannot
    /// know.
    pub needs_earlier_step: bool,
    /// Reasons to fail that no dry run can dispel.
    pub blockers: Vec<Blocker>,
    /// Reasons for the server to refuse, on which a dry run has the last word.
    pub expected_refusals: Vec<Blocker>,
    /// Fields that the chart changes and the write does not.
    pub undelivered: Vec<FieldPath>,
}

impl Step {
    /// A step that finds the object so, and sends nothing.
    pub(super) fn leaving_alone(
        phase: Phase,
        resource: &Resource,
        found: Option<Arc<Value>>,
    ) -> Self {
        Self {
            phase,
            resource: resource.clone(),
            membership: if phase == Phase::Writes {
                Membership::Member
            } else {
                Membership::Outside
            },
            before: found.clone(),
            after: found,
            write: None,
            is_idle: false,
            is_cosmetic: false,
            excerpt: None,
            needs_earlier_step: false,
            blockers: Vec::new(),
            expected_refusals: Vec::new(),
            undelivered: Vec::new(),
        }
    }

    pub fn object(&self) -> &ObjectRef {
        &self.resource.object
    }

    pub fn action(&self) -> Action {
        Action::between(self.before.as_deref(), self.after.as_deref())
    }

    /// Helm never gets as far as the write, so what the server would say of it is beside the point.
    pub(super) fn stopped_by(self, blocker: Blocker) -> Self {
        Self { blockers: vec![blocker], write: None, expected_refusals: Vec::new(), ..self }
    }
}
