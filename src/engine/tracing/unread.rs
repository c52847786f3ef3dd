//! A given value that renders have proved the chart not to read.

use super::footprint::Mark;
use crate::object::{FieldPath, ObjectRef};

#[derive(Clone, Debug)]
pub struct Unread {
    pub path: FieldPath,
    /// Where it was written, such as `prod.yaml:12`.
    pub origin: Option<String>,
    /// Whether the deployed chart read it, if that is another chart and this can be told.
    pub was_read: Option<bool>,
    pub rename: Option<Rename>,
    /// The fields that the upgrade changes because the value is no longer read.
    pub effects: Vec<Effect>,
}

#[derive(Clone, Debug)]
pub struct Rename {
    pub path: FieldPath,
    /// The fields that the value would set under that name.
    pub would_set: Vec<Effect>,
}

#[derive(Clone, Debug)]
pub struct Effect {
    pub object: ObjectRef,
    /// Empty if the whole object comes or goes.
    pub field: FieldPath,
}

impl From<Mark<'_>> for Effect {
    fn from(mark: Mark<'_>) -> Self {
        Self { object: mark.object.clone(), field: mark.change.path.clone() }
    }
}
