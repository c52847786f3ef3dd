//! Helm's rules for values, with the origin of each value, and the merging that Helm lacks.
//!
//! `given` combines files (`file`) and flags (`set`), `dependencies` settles the subcharts, and
//! `coalesce` adds the defaults; `resolve` runs them in that order. Whatever depends on Helm's
//! version is in `HelmBehaviour`.

mod blame;
mod changes;
mod chart;
mod coalesce;
mod composed;
mod dependencies;
mod explain;
mod file;
mod given;
mod instance;
mod lists;
mod mask;
mod origin;
mod range;
mod resolve;
mod review;
mod schema;
mod set;
mod show;
mod traced;
mod tree;
pub mod usage;

pub use blame::blamed_values;
pub use chart::{Chart, CrdFile, Template};
pub use composed::{Part, compose, merge_defaults};
pub use dependencies::Imports;
pub use explain::Explanation;
pub use given::{Arguments, ValuesFile};
pub use lists::ListRule;
pub use mask::Mask;
pub use origin::SetKind;
pub use range::covers;
pub use resolve::{Engine, Merging, Recorded, Resolution, Reuse};
pub use review::Review;
pub use set::set_file_names;
pub use show::json;
pub use traced::{GivenValues, ValuesText};

/// None of these quotes a value.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("{file}:{line}: {problem}")]
    File { file: String, line: usize, problem: String },
    #[error("{flag}, at character {character}: {problem}")]
    Flag { flag: String, character: usize, problem: String },
    #[error("type mismatch: the values of the subchart {subchart:?} must be a map ({origin})")]
    SectionIsNoMap { subchart: String, origin: String },
    #[error(
        "the dependency {0:?} is in Chart.yaml but not in charts/; run `helm dependency build`"
    )]
    MissingSubchart(String),
    #[error("import-values imports a map into itself")]
    ImportIntoItself,
}
