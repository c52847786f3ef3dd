//! Reads a chart's folder or archive: only the files that decide its values and its CRDs.
//!
//! It follows `pkg/chart/loader` in Helm 3.19.0, whose functions the comments name.

mod archive;
mod error;
mod folder;
mod helmignore;
mod selection;

pub use crate::values::{Chart, CrdFile};
pub use error::Error;

use error::{MAX_BYTES, MAX_DEPTH, unreadable};
use selection::{FileList, Selection};
use std::collections::BTreeMap;
use std::fs::File;
use std::path::Path;

/// Reads the chart at `path`, with its subcharts and the files under `crds/`.
pub fn load(path: &Path) -> Result<Chart, Error> {
    load_selected(path, Selection { wants_crds: true, bytes_left: MAX_BYTES })
}

/// The same without `crds/`, which can be most of a chart.
pub fn load_without_crds(path: &Path) -> Result<Chart, Error> {
    load_selected(path, Selection { wants_crds: false, bytes_left: MAX_BYTES })
}

fn load_selected(path: &Path, mut selection: Selection) -> Result<Chart, Error> {
    let files = if path.is_dir() {
        folder::read(path, &mut selection)?
    } else {
        archive::read(File::open(path).map_err(unreadable(path))?, path, &mut selection)?
    };
    assemble(files, String::new(), 0, &mut selection)
}

/// Sorts files into a chart and its subcharts. Upstream: `LoadFiles`.
fn assemble(
    files: FileList,
    folder: String,
    depth: usize,
    selection: &mut Selection,
) -> Result<Chart, Error> {
    if depth > MAX_DEPTH {
        return Err(Error::TooDeep);
    }
    let mut chart = Chart { folder, ..Chart::default() };
    // By name, so that `requirements.yaml` comes after `Chart.yaml`.
    let mut metadata = BTreeMap::new();
    let mut subcharts: BTreeMap<String, FileList> = BTreeMap::new();
    for (path, bytes) in files {
        if let Some(inner) = path.strip_prefix("charts/") {
            if let Some((name, rest)) = inner.split_once('/') {
                subcharts.entry(name.to_owned()).or_default().push((rest.to_owned(), bytes));
            } else {
                let place = format!("{}{path}", chart.folder);
                subcharts.insert(
                    inner.to_owned(),
                    archive::read(bytes.as_slice(), Path::new(&place), selection)?,
                );
            }
        } else if path.starts_with("crds/") {
            let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
            chart.crds.push(CrdFile { path, text: text.into_owned() });
        } else if path == "values.yaml" {
            chart.values = bytes;
        } else {
            metadata.insert(path, bytes);
        }
    }
    if !metadata.contains_key("Chart.yaml") {
        return Err(Error::NoMetadata(format!("{}Chart.yaml", chart.folder)));
    }
    for (name, bytes) in &metadata {
        chart.describe(name, bytes)?;
    }
    for (name, files) in subcharts {
        let folder = format!("{}charts/{name}/", chart.folder);
        chart.subcharts.push(assemble(files, folder, depth + 1, selection)?);
    }
    Ok(chart)
}
