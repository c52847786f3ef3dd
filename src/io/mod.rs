//! Everything that touches the world: the cluster, Helm, files and child processes.

pub mod chart;
pub mod cluster;
pub mod files;
pub mod folders;
pub mod git;
pub mod helm;
pub mod memo;
pub(crate) mod process;
pub mod progress;
