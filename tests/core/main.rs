//! Properties of the pure core, and the direction of the crate's imports.

mod drift;
mod findings;
mod layers;
mod merging;
mod network;
mod ownership;
mod secrets;
