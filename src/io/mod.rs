//! Everything that touches the world: the cluster, Helm, files and child processes.

pub mod helm;

pub mod cluster;

pub mod chart;

pub mod process;
