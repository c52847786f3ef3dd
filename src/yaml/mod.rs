//! YAML as Helm and Kubernetes read it: close to 1.1, and turned into JSON values.

mod events;
mod load;
pub mod print;
mod resolve;

pub use load::{Lines, load_all, load_first, load_first_with_lines};

/// A fault in a YAML text. It never quotes the text, which may be secret.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("line {line}: {problem}")]
pub struct Error {
    /// Counted from 1.
    pub line: usize,
    pub problem: String,
}

impl Error {
    fn at(line: usize, problem: impl Into<String>) -> Self {
        Self { line, problem: problem.into() }
    }
}
