//! Why a chart cannot be read, and the limits that it may exceed.

use crate::values;
use std::io;
use std::path::{Path, PathBuf};

/// What a chart may unpack to, with its packaged subcharts. Helm has this limit for each archive.
pub const MAX_BYTES: u64 = 100 << 20;
/// How deep subcharts may nest.
pub const MAX_DEPTH: usize = 32;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read {path:?}")]
    Read { path: PathBuf, source: io::Error },
    #[error("{path:?} is not a readable chart archive (.tgz)")]
    Archive { path: PathBuf, source: io::Error },
    #[error("the chart unpacks to more than {} MiB", MAX_BYTES >> 20)]
    TooLarge,
    #[error("subcharts are nested more than {MAX_DEPTH} deep")]
    TooDeep,
    #[error("{0:?} is missing")]
    NoMetadata(String),
    #[error(".helmignore:{line}: {problem}")]
    Ignore { line: usize, problem: &'static str },
    #[error(transparent)]
    Metadata(#[from] values::Error),
}

pub fn unreadable(path: &Path) -> impl Fn(io::Error) -> Error {
    move |source| Error::Read { path: path.to_owned(), source }
}
