//! YAML as Helm and Kubernetes read it: close to 1.1, and turned into JSON values.

mod budget;
mod events;
mod load;
pub mod located;
pub mod print;
mod resolve;

pub use budget::{Budget, json_fits};
pub use load::{Lines, load_all, load_first, load_first_with_lines, load_first_within};

use std::borrow::Cow;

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

/// UTF-8, or UTF-16 if a byte order mark says so.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, Error> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    match text.find('\0').or_else(|| malformed.then(|| text.find(char::REPLACEMENT_CHARACTER))?) {
        Some(at) => {
            Err(Error::at(text[..at].matches('\n').count() + 1, "the text is not UTF-8; save the file as UTF-8"))
        }
        None => Ok(text),
    }
}
