//! What a preview is about: releases, manifests, live objects, and the differences between them.

pub mod diff;
pub mod field_set;
pub mod helm_behaviour;
pub mod hook;
pub mod kind_order;
pub mod live;
pub mod manifest;
pub mod operation;
pub mod ownership;
pub mod release;
pub mod resource;
pub mod schema;
pub mod scope;
