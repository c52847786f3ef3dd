//! Lays out, from reads alone, the steps that Helm will take and what each will send.

mod bookkeeping;
mod checks;
mod intent;
mod record;
mod sequence;
mod step;
mod undelivered;
mod write;

pub use checks::{Standing, history_blocker};
pub use intent::Intent;
pub use record::{record_object, size_if_large};
pub use sequence::{Manifests, Prediction, namespace_to_create, predict};
pub use step::{Membership, Phase, Step, Write, WriteKind};
