//! Tests of the values engine and of `helm rdiff values`, against real Helm and with no cluster.
//!
//! `RDIFF_HELMS` adds more Helm binaries, separated by colons, and `RDIFF_CASES` sets how many
//! cases are generated.

#[path = "../support/mod.rs"]
mod support;

mod command;
mod dialect;
mod generated;
mod loading;
mod merging;
mod oracle;
