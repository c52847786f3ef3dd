//! Tests that drive the real binary with real Helm and a real API server. Run them through `scripts/test`.
//!
//! They are one binary so that they link once and share one cluster.

#[path = "../support/mod.rs"]
mod support;

mod consequences;
mod differential;
mod drift;
mod duplicates;
mod fixtures;
mod generated;
mod install;
mod scenarios;
mod secrets;
mod values;
