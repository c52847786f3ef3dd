//! Tests of the output formats and of `helm rdiff report`.
//!
//! `RDIFF_SNAPSHOTS=write` rewrites the files under snapshots/.

#[path = "../support/mod.rs"]
mod support;

mod delivery;
mod folding;
mod hostile;
mod hunks;
mod live;
mod markdown;
mod page;
mod plans;
mod remedies;
mod review;
mod saved;
mod shapes;
