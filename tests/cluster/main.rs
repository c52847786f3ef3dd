//! Tests that drive the real binary with real Helm and a real API server. Run them through
//! `scripts/test`.
//!
//! They are one binary so that they link once and share one cluster.

#[path = "../support/mod.rs"]
mod support;

mod approval;
mod base;
mod causes;
mod connection;
mod consequences;
mod differential;
mod drift;
mod duplicates;
mod faults;
mod fixtures;
mod flux;
mod gates;
mod generated;
mod helm_diff;
mod helm_flags;
mod helm_process;
mod helmfile;
mod helmfile_report;
mod hot_fixes;
mod input;
mod install;
mod losses;
mod many_releases;
mod post_render;
mod releases;
mod remedies;
mod scenarios;
mod secrets;
mod setup;
mod shortcuts;
mod sweep;
mod unread;
mod values;
