//! Predicts what `helm upgrade` will do to a cluster.
//!
//! The modules are listed from the outside in, and each imports only from those below it.

#![deny(clippy::unwrap_used, clippy::expect_used)]

// The edge: arguments, processes, files and the network.
pub mod commands;

pub mod cli;

pub mod chart;

// The pure core.
pub mod render;

pub mod values;

pub mod report;

pub mod diff;

pub mod secret;

pub mod yaml;

pub mod object;
