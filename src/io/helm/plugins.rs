//! Finds Helm's plugins on disk.

use crate::yaml;
use std::fs;
use std::path::{Path, PathBuf};

/// helmfile allows some flags only from a certain version of the plugin `diff` on. A `-suffix`
/// would sort lower.
pub const HELM_DIFF_VERSION: &str = concat!("3.15.11+rdiff.", env!("CARGO_PKG_VERSION"));

pub fn plugins_named(folder: &Path, name: &str) -> Vec<PathBuf> {
    let has_name = |plugin: &PathBuf| {
        let manifest = fs::read_to_string(plugin.join("plugin.yaml"))
            .ok()
            .and_then(|text| yaml::load_first(&text).ok());
        manifest.is_some_and(|manifest| manifest["name"] == name)
    };
    fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
        .filter(has_name)
        .collect()
}
