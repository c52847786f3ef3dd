//! The differential harness: predict a command, run it for real, and compare.

pub mod compare;
pub mod runner;
pub mod scenario;
pub mod shapes;
pub mod snapshot;
