//! What Helm and the API server do to objects, worked out from what was read.

pub mod predict;

pub mod drift;

pub mod server;

pub mod merge;
