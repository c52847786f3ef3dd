//! What becomes of one object in the end.

use crate::engine::predict::Membership;
use crate::model::operation::{Action, Evidence};
use crate::object::{FieldPath, ObjectRef, Value};
use std::sync::Arc;

#[derive(Clone, Debug)]
pub struct Outcome {
    pub object: ObjectRef,
    /// The template that renders it.
    pub source: Option<String>,
    pub membership: Membership,
    pub before: Option<Arc<Value>>,
    pub after: Option<Arc<Value>>,
    pub evidence: Evidence,
    /// Fields that the chart changes and the write does not.
    pub undelivered: Vec<FieldPath>,
}

impl Outcome {
    pub fn action(&self) -> Action {
        match Action::between(self.before.as_deref(), self.after.as_deref()) {
            Action::None if self.membership == Membership::Leaves && self.after.is_some() => {
                Action::Keep
            }
            action => action,
        }
    }
}
