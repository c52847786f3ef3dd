//! The product's parsers, compiled from its own files. That reaches private ones, and leaves out the network stack.

#![allow(dead_code)]

#[path = "../../src/merge/apply/field_set.rs"]
pub mod field_set;
#[path = "../../src/ignore.rs"]
pub mod ignore;
#[path = "../../src/object/mod.rs"]
pub mod object;
#[path = "../../src/release.rs"]
pub mod release;
#[path = "../../src/schema/mod.rs"]
pub mod schema;
#[path = "../../src/yaml/mod.rs"]
pub mod yaml;

#[path = "../../src/values"]
pub mod values {
    pub mod origin;
    pub mod rules;
    pub mod set;
    pub mod tree;

    #[derive(Debug)]
    pub enum Error {
        Flag { flag: String, character: usize, problem: String },
    }
}
