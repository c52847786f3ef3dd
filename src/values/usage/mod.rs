//! Guesses which values a chart reads, from the names that its templates mention.
//!
//! Nothing here is evaluated, and no guess is reported before a render has proved it. `tokens` and
//! `scan` gather `mentions`, `chart` holds those of every subchart, `suspects` picks the given
//! values that none of them reaches, and `renames` looks for what was meant.

mod chart;
mod mentions;
mod renames;
mod scan;
mod suspects;
mod tokens;

pub use chart::ChartUsage;
pub use renames::{LikelyName, likely_names};
pub use suspects::{Suspect, suspects, was_read};
