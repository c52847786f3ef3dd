//! What the API server does to an object on its way into storage, worked out locally.
//!
//! The rules are those of Kubernetes 1.29 to 1.37 with the default feature gates and admission
//! plugins. `tests/cluster/sweep` holds them against a real server.

mod allocation;
mod conversion;
mod defaults;
mod fault;
mod fields;
mod immutable;
mod normalize;
mod prepare;
mod validation;

pub use allocation::{mark_allocated, take_ip_family};
pub use conversion::is_conflict;
pub use defaults::fold_string_data;
pub use fault::{Fault, Problem};
pub use immutable::immutable_changes;
pub use normalize::normalize;

use crate::model::schema::Shape;
use crate::object::{ObjectRef, Value};

/// Rewrites an object that replaces `before`, or is new, as the server would store it. Returns what
/// the server would object to, apart from `immutable_changes`.
pub fn store(
    object: &ObjectRef,
    after: &mut Value,
    before: Option<&Value>,
    shape: Shape<'_>,
) -> Vec<Fault> {
    let mut faults = Vec::new();
    if let Some(before) = before {
        faults.extend(immutable::empty_map_for_none(object, after, before, shape.minor_version));
    }
    faults.extend(normalize(after, shape));
    if shape.is_go {
        prepare::prepare(object, after, before, shape);
    }
    allocation::settle(object, after, before, shape.minor_version);
    faults.extend(validation::check(after, shape));
    faults
}
