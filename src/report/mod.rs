//! Turns a `Preview` into a masked `Report`, and a plan into a verdict.
//!
//! `build` compares, ignores and explains; `masked` then hides the secrets, and is the only way
//! out.

mod approval;
mod blockers;
mod build;
mod causes;
pub mod config;
mod contrast;
mod digests;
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
mod parts;
mod pending;
pub mod plan;
pub mod preview;
pub mod regenerated;
mod remedies;
mod renames;

pub use contrast::is_masked;
pub use digests::DigestKey;
pub use findings::NAMES;
pub use findings::unread_message;
pub use masked::Masked;
pub use notice::{Notice, Remark};
pub use options::{ReportOptions, SecretPolicy};
