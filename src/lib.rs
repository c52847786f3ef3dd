//! Predicts what `helm upgrade` will do to a cluster.
//!
//! The modules are listed from the outside in, and each imports only from those below it.

#![deny(clippy::unwrap_used, clippy::expect_used)]
#![deny(clippy::disallowed_macros, clippy::disallowed_methods, clippy::disallowed_types)]

// The edge: arguments, processes, files and the network.
#[allow(clippy::disallowed_macros, clippy::disallowed_methods, clippy::disallowed_types)]
pub mod commands;

#[allow(clippy::disallowed_macros, clippy::disallowed_methods, clippy::disallowed_types)]
pub mod cli;

#[allow(clippy::disallowed_macros, clippy::disallowed_methods, clippy::disallowed_types)]
pub mod sources;

#[allow(clippy::disallowed_macros, clippy::disallowed_methods, clippy::disallowed_types)]
pub mod pipeline;

#[allow(clippy::disallowed_macros, clippy::disallowed_methods, clippy::disallowed_types)]
pub mod io;

// The pure core, which may use nothing that clippy.toml lists.
pub mod output;

pub mod report;

pub mod engine;

pub mod flux;

pub mod values;

pub mod model;

pub mod secret;

pub mod sequence;

pub mod wording;

pub mod yaml;

pub mod object;
