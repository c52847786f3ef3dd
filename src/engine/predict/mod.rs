//! Lays out, from reads alone, the steps that Helm will take and what each will send.

mod bookkeeping;
mod checks;
mod cosmetic;
mod excerpt;
mod groundwork;
mod intent;
mod offline;
mod record;
mod sequence;
mod step;
mod undelivered;
mod write;

pub use checks::{Standing, history_blocker};
pub use groundwork::Groundwork;
pub use intent::Intent;
pub use offline::blockers_between;
pub use record::{record_object, size_if_large};
pub use sequence::{Manifests, Prediction, namespace_to_create, predict};
pub use step::{Membership, Phase, Step, Write, WriteKind};
