//! Predicts what `helm upgrade` will do to a cluster.
//!
//! The modules are listed from the outside in, and each imports only from those below it.

#![deny(clippy::unwrap_used, clippy::expect_used)]

// The edge: arguments, processes, files and the network.
pub mod commands;

pub mod cli;

pub mod preview;

pub mod helm;

pub mod cluster;

pub mod chart;

pub mod process;

// The pure core.
pub mod render;

pub mod compare;

pub mod predict;

pub mod config;

pub mod values;

pub mod ignore;

pub mod drift;

pub mod server;

pub mod ownership;

pub mod live;

pub mod merge;

pub mod schema;

pub mod manifest;

pub mod release;

pub mod report;

pub mod diff;

pub mod secret;

pub mod wording;

pub mod yaml;

pub mod object;
