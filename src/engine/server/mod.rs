//! What the API server does to an object on its way into storage, worked out locally.

mod allocation;
mod defaults;
mod immutable;
mod normalize;
mod validation;

pub use allocation::{mark_allocated, settle};
pub use defaults::fold_string_data;
pub use immutable::immutable_changes;
pub use normalize::{Fault, Problem, normalize};
