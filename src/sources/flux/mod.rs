//! Flux: from a cluster's entry folder to the work that helm-controller will give Helm.
//!
//! `walk` builds the `tree` of Kustomizations, `fate` tells what that means for each HelmRelease,
//! and
//! `work` fetches the charts and makes the pipeline's tasks. `specs` holds those against the base.

mod build;
mod build_inputs;
mod chart_edits;
mod charts;
mod cluster;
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
mod walk;
mod work;

pub use cluster::Cluster;
pub use specs::{BaseTree, specs};
pub use summary::notes;
pub use tools::Tools;
pub use tree::Tree;
pub use walk::walk;
pub use work::Workshop;
