//! The things that a preview is about: releases, manifests, live objects, and the differences between them.

pub mod ownership;

pub mod live;

pub mod manifest;

pub mod release;

pub mod diff;

pub mod field_set;

pub mod schema;
