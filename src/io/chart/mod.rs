//! Reads a chart's folder or archive: only the files that decide its values and its CRDs.

mod archive;
mod folder;
mod ignore;

pub use crate::values::{Chart, CrdFile};

use crate::values;
use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

/// What one chart may unpack to, with all its packaged subcharts. Helm has the same limit for each archive.
const MAX_BYTES: u64 = 100 << 20;
/// How deep subcharts may nest.
const MAX_DEPTH: usize = 32;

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

/// Reads the chart at `path`, with its subcharts and the files under `crds/`.
pub fn load(path: &Path) -> Result<Chart, Error> {
    Loader { wants_crds: true, room: MAX_BYTES }.load(path)
}

/// The same without `crds/`, which can be most of a chart.
pub fn load_without_crds(path: &Path) -> Result<Chart, Error> {
    Loader { wants_crds: false, room: MAX_BYTES }.load(path)
}

/// Files by their path in a chart, in the order in which Helm meets them.
type Files = Vec<(String, Vec<u8>)>;

struct Loader {
    wants_crds: bool,
    /// The bytes that may still be read.
    room: u64,
}

impl Loader {
    fn load(mut self, path: &Path) -> Result<Chart, Error> {
        let files = if path.is_dir() {
            self.read_folder(path)?
        } else {
            self.read_archive(std::fs::File::open(path).map_err(unreadable(path))?, path)?
        };
        self.assemble(files, String::new(), 0)
    }

    fn wants_file(&self, path: &str) -> bool {
        match innermost(path) {
            Some("Chart.yaml" | "requirements.yaml" | "values.yaml") => true,
            Some(path) if path.starts_with("crds/") => {
                let extension = path.rsplit_once('.').map(|(_, extension)| extension.to_ascii_lowercase());
                self.wants_crds && matches!(extension.as_deref(), Some("yaml" | "yml" | "json"))
            }
            Some(path) => path.starts_with("charts/") && path.ends_with(".tgz"),
            None => false,
        }
    }

    fn wants_folder(&self, path: &str) -> bool {
        innermost(&format!("{path}/"))
            .is_some_and(|path| matches!(path, "" | "charts/") || (self.wants_crds && path.starts_with("crds/")))
    }

    fn assemble(&mut self, files: Files, folder: String, depth: usize) -> Result<Chart, Error> {
        if depth > MAX_DEPTH {
            return Err(Error::TooDeep);
        }
        let mut chart = Chart { folder, ..Chart::default() };
        let (mut metadata, mut subcharts) = (BTreeMap::new(), BTreeMap::<String, Files>::new());
        for (path, bytes) in files {
            match path.split_once('/') {
                None if path == "values.yaml" => chart.values = bytes,
                None => drop(metadata.insert(path, bytes)),
                Some(("charts", inner)) => match inner.split_once('/') {
                    Some((name, rest)) => subcharts.entry(name.to_owned()).or_default().push((rest.to_owned(), bytes)),
                    None => {
                        let files =
                            self.read_archive(bytes.as_slice(), Path::new(&format!("{}{path}", chart.folder)))?;
                        subcharts.insert(inner.to_owned(), files);
                    }
                },
                Some(_) => chart.crds.push(CrdFile { text: encoding_rs::UTF_8.decode(&bytes).0.into_owned(), path }),
            }
        }
        if !metadata.contains_key("Chart.yaml") {
            return Err(Error::NoMetadata(format!("{}Chart.yaml", chart.folder)));
        }
        for (name, bytes) in &metadata {
            chart.describe(name, bytes)?;
        }
        for (name, files) in subcharts {
            chart.subcharts.push(self.assemble(files, format!("{}charts/{name}/", chart.folder), depth + 1)?);
        }
        Ok(chart)
    }
}

/// A path as the innermost subchart that holds it sees it. Helm skips what starts with `_` or `.` in `charts/`.
fn innermost(mut path: &str) -> Option<&str> {
    while let Some(inner) = path.strip_prefix("charts/") {
        match inner.split_once('/') {
            _ if inner.starts_with(['_', '.']) => return None,
            Some((_, rest)) => path = rest,
            None => break,
        }
    }
    Some(path)
}

fn unreadable(path: &Path) -> impl Fn(io::Error) -> Error {
    move |source| Error::Read { path: path.to_owned(), source }
}

fn read_all(mut reader: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.read_to_end(&mut bytes)?;
    Ok(bytes)
}
