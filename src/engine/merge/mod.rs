//! The three ways in which Helm and the API server merge a manifest into a live object.

pub mod apply;
pub mod json_merge;
pub mod strategic;
