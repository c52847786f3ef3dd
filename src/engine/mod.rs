//! What Helm and the API server do to objects, worked out from what was read.
//!
//! `predict` lays out Helm's steps, using `merge` for its patches and `server` for what becomes of
//! them. `verdict` then walks those steps with the server's answers. `drift` looks at the past,
//! and `tracing` ties values to objects.

pub mod blocker;
pub mod drift;
pub mod merge;
pub mod predict;
pub mod server;
pub mod tracing;
pub mod verdict;
