//! Flux's rules: how its controllers turn a repository into Helm's work.
//!
//! They follow helm-controller 1.6, kustomize-controller 1.9 and source-controller 1.9.

mod controller;
mod correction;
mod final_newline;
mod helm_release;
mod kustomization;
mod object;
mod origin;
mod post_rendering;
mod selector;
mod steering;
mod substitute;

pub use controller::Controller;
pub use correction::DriftDetection;
pub use helm_release::{HelmRelease, Identity, Novelty, ValuesReference};
pub use kustomization::{Kustomization, PostBuild};
pub use object::{Key, Object, Reference};
pub use origin::{HelmChart, Origin, Revision};
pub use post_rendering::PostRendering;
pub use selector::Selector;
pub use steering::{Deployed, Idleness, Steering};
pub use substitute::Variables;
