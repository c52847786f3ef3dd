//! What the server would object to in an object, and where.

use crate::object::{FieldPath, PathStep, Value};

#[derive(Debug, PartialEq)]
pub struct Fault {
    pub path: FieldPath,
    pub problem: Problem,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Problem {
    /// Dropped by a client-side write, and refused by server-side apply.
    Unknown,
    /// Likewise: a null where a custom resource's schema allows none.
    Null,
    /// Refused by every write, for this reason.
    Invalid(&'static str),
}

impl Fault {
    pub(super) fn at(fields: &[&str], problem: Problem) -> Self {
        Self { path: FieldPath::of(fields), problem }
    }
}

/// Puts a field before the path of each fault found inside it. Paths are built on the way out
/// because faults are rare and objects can be huge.
pub fn within_field(faults: &mut [Fault], name: &str) {
    for fault in faults {
        fault.path.0.insert(0, PathStep::field(name));
    }
}

/// Likewise for a list's item, which goes by its name if it has one.
pub fn within_item(faults: &mut [Fault], item: &Value, index: usize) {
    for fault in faults {
        let step = match item["name"].as_str() {
            Some(name) => PathStep::Key(vec![("name".into(), name.into())]),
            None => PathStep::Index(index),
        };
        fault.path.0.insert(0, step);
    }
}
