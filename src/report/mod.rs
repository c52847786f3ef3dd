//! Turns a `Preview` into a masked `Report`, and a plan into a verdict.
//!
//! `build` compares, ignores and explains; `masked` then hides the secrets, and is the only way
//! out.

mod blockers;
mod build;
mod causes;
pub mod config;
mod drifted;
mod findings;
pub mod gate;
mod hooks;
pub mod ignore;
pub mod manifests;
mod mask;
mod masked;
mod notice;
mod object_diff;
mod options;
pub mod plan;
pub mod preview;
pub mod regenerated;
mod remedies;
mod renames;

pub use findings::unread_message;
pub use masked::Masked;
pub use notice::Notice;
pub use options::{ReportOptions, SecretPolicy};
