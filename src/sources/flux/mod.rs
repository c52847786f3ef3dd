//! Flux: from a cluster's entry folder to the work that helm-controller will give Helm.
//!
//! `walk` builds the `tree` of Kustomizations, and `fate` tells what that means for each
//! HelmRelease. `specs` holds that against the base, and has `deployment` fetch what is needed.

mod build;
mod build_inputs;
mod chart_edits;
mod charts;
mod cluster;
mod deployment;
mod entry;
mod fate;
mod inputs;
mod order;
mod repositories;
mod sealed;
mod specs;
mod summary;
mod tools;
mod tree;
mod validity;
mod values;
mod walk;
mod work;
mod workshop;

pub use cluster::Cluster;
pub use specs::{BaseTree, specs};
pub use summary::notes;
pub use tools::Tools;
pub use tree::Tree;
pub use walk::walk;
pub use workshop::Workshop;
