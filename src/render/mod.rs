//! Turns a plan into text, in each of the output formats.

mod options;

pub use options::{Context, Format, Options};

use crate::report::Plan;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot write JSON: {0}")]
    Json(#[from] serde_json::Error),
    #[error("the format {0} is not available")]
    Unavailable(&'static str),
}

pub fn render(plan: &Plan, format: Format, _options: &Options) -> Result<String, Error> {
    match format {
        Format::Plan => Ok(serde_json::to_string_pretty(plan)? + "\n"),
        other => Err(Error::Unavailable(other.name())),
    }
}
