//! Why a patch cannot be made or applied.

use crate::object::{FieldPath, PathStep};

#[derive(Debug, PartialEq)]
pub struct Error {
    pub path: FieldPath,
    pub problem: String,
}

impl Error {
    pub(super) fn new(problem: impl Into<String>) -> Self {
        Self { path: FieldPath::default(), problem: problem.into() }
    }

    pub(super) fn within(mut self, field: &str) -> Self {
        self.path.0.insert(0, PathStep::field(field));
        self
    }
}
