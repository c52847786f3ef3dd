//! Everything that touches the world: the cluster, Helm, files and child processes.

pub mod cache;
pub mod chart;
pub mod cluster;
pub mod files;
pub mod folders;
pub mod git;
pub mod helm;
pub mod kustomize;
pub mod memo;
pub(crate) mod process;
pub mod progress;
pub mod threads;
