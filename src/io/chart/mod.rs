//! Reads a chart's folder or archive: only the files that the caller needs.
//!
//! It follows `pkg/chart/loader` in Helm 3.19.0, whose functions the comments name.

mod archive;
mod error;
mod folder;
mod helmignore;
mod selection;

pub use crate::values::{Chart, CrdFile};
pub use archive::unpack;
pub use error::Error;

use crate::values::Template;
use error::{MAX_BYTES, MAX_DEPTH, unreadable};
use selection::{Extras, FileList, Selection};
use std::collections::BTreeMap;
use std::fs::File;
use std::path::Path;

/// Reads the chart at `path`, with its subcharts and the files under `crds/`.
pub fn load(path: &Path) -> Result<Chart, Error> {
    load_selected(path, Extras::Crds)
}

/// The same without `crds/`, which can be most of a chart.
pub fn load_without_crds(path: &Path) -> Result<Chart, Error> {
    load_selected(path, Extras::Nothing)
}

/// The chart with its templates and schemas, and without `crds/`.
pub fn load_with_templates(path: &Path) -> Result<Chart, Error> {
    load_selected(path, Extras::Templates)
}

fn load_selected(path: &Path, extras: Extras) -> Result<Chart, Error> {
    let mut selection = Selection { extras, bytes_left: MAX_BYTES };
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
    let mut templates = Vec::new();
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
            chart.crds.push(CrdFile { path, text: text.into() });
        } else if path == "values.yaml" {
            chart.values = bytes;
        } else if path == "values.schema.json" {
            chart.schema = Some(bytes);
        } else if path == "Chart.yaml" || path == "requirements.yaml" {
            metadata.insert(path, bytes);
        } else if let Ok(text) = String::from_utf8(bytes)
            && (path.starts_with("templates/") || text.contains(".Values"))
        {
            templates.push(Template { path, text });
        }
    }
    chart.templates = templates.into();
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
