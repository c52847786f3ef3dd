//! What a render is made from, and its form as Helm's flags.
//!
//! Each flag is one word, `--flag` or `--flag=value`, so that none can swallow or override another.

use crate::object::Value;
use crate::values::{Reuse, SetKind};
use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;

#[derive(Clone)]
pub struct RenderRequest {
    pub release: String,
    pub chart: PathBuf,
    pub values: ValuesInput,
    /// What was read of standard input, pipes and URLs, by their names in `values`. Each render
    /// gets a copy.
    pub streams: BTreeMap<String, Arc<[u8]>>,
    pub options: RenderOptions,
    /// Flags that do not alter the render, for Helm to accept or refuse as it will for real.
    pub other_flags: Vec<String>,
}

/// The values that a command line gives.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ValuesInput {
    /// Paths, URLs and `-`.
    pub files: Vec<String>,
    /// Those of one kind are in the order typed.
    pub flags: Vec<(SetKind, String)>,
    pub reuse: Reuse,
    /// The files, and the texts for `--set-file`, that are in memory and not under their names.
    pub held: BTreeMap<String, HeldFile>,
    /// What was decrypted on the way to these values.
    pub decrypted: Vec<Value>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct HeldFile {
    pub bytes: Arc<[u8]>,
    /// A program wrote it, so its lines are not those of the file that it is named after.
    pub is_generated: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct RenderOptions {
    pub post_renderer: Option<String>,
    pub post_renderer_args: Vec<String>,
    pub enable_dns: bool,
    pub skip_schema_validation: bool,
    pub dependency_update: bool,
    /// These three are for a render with no cluster.
    pub kube_version: Option<String>,
    pub api_versions: Vec<String>,
    pub include_crds: bool,
}

/// Where a chart that is no local path comes from.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ChartSource {
    pub version: Option<String>,
    pub repository: Option<String>,
    pub password: Option<String>,
    /// The other flags for reaching the repository and verifying the chart.
    pub access: Vec<String>,
}

fn with_value<'a>(
    name: &'a str,
    values: impl IntoIterator<Item = &'a String>,
) -> impl Iterator<Item = String> {
    values.into_iter().map(move |value| format!("--{name}={value}"))
}

fn switch(name: &str, is_on: bool) -> Option<String> {
    is_on.then(|| format!("--{name}"))
}

impl ChartSource {
    /// Those that name the chart, and hold no credential of their own.
    pub fn naming_flags(&self) -> Vec<String> {
        with_value("version", &self.version).chain(with_value("repo", &self.repository)).collect()
    }

    pub fn flags(&self) -> Vec<String> {
        self.naming_flags()
            .into_iter()
            .chain(with_value("password", &self.password))
            .chain(self.access.clone())
            .collect()
    }
}

impl RenderOptions {
    pub(super) fn flags(&self) -> impl Iterator<Item = String> {
        with_value("post-renderer", &self.post_renderer)
            .chain(with_value("post-renderer-args", &self.post_renderer_args))
            .chain(switch("enable-dns", self.enable_dns))
            .chain(switch("skip-schema-validation", self.skip_schema_validation))
            .chain(switch("dependency-update", self.dependency_update))
    }

    pub(super) fn offline_flags(&self) -> impl Iterator<Item = String> {
        with_value("kube-version", &self.kube_version)
            .chain(with_value("api-versions", &self.api_versions))
            .chain(switch("include-crds", self.include_crds))
    }
}

impl ValuesInput {
    pub fn set_file_names(&self) -> impl Iterator<Item = String> {
        let of_files = self.flags.iter().filter(|(kind, _)| *kind == SetKind::File);
        of_files.flat_map(|(_, text)| crate::values::set_file_names(text))
    }

    /// `path_for` gives the path at which Helm is to find a source.
    pub(super) fn flags(
        &self,
        mut path_for: impl FnMut(&str) -> io::Result<String>,
    ) -> io::Result<Vec<String>> {
        let mut flags = Vec::new();
        for name in &self.files {
            // Helm reads the flag as a line of CSV.
            flags.push(format!("--values=\"{}\"", path_for(name)?.replace('"', "\"\"")));
        }
        for (kind, text) in &self.flags {
            let text = if *kind == SetKind::File {
                with_paths(text, &mut path_for)?
            } else {
                text.clone()
            };
            flags.push(format!("{}={text}", kind.flag()));
        }
        Ok(flags)
    }

    pub(super) fn reuse_flag(&self) -> Option<&'static str> {
        match self.reuse {
            Reuse::IfNoneGiven => None,
            Reuse::Nothing => Some("--reset-values"),
            Reuse::ValuesAndDefaults => Some("--reuse-values"),
            Reuse::Values => Some("--reset-then-reuse-values"),
        }
    }
}

fn with_paths(
    set_file: &str,
    path_for: &mut impl FnMut(&str) -> io::Result<String>,
) -> io::Result<String> {
    let mut pairs = Vec::new();
    for pair in set_file.split(',') {
        pairs.push(match pair.split_once('=') {
            Some((key, name)) => format!("{key}={}", path_for(name)?),
            None => pair.to_owned(),
        });
    }
    Ok(pairs.join(","))
}
