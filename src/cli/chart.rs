//! The flags that say which chart to render and with which values.

use crate::io::helm::{ChartSource, ValuesInput};
use crate::values::{Reuse, SetKind};
use clap::Args;

/// Builds flags for Helm, each as one word.
#[derive(Default)]
pub struct HelmFlags(pub Vec<String>);

impl HelmFlags {
    pub fn switch(mut self, name: &str, on: bool) -> Self {
        self.0.extend(on.then(|| format!("--{name}")));
        self
    }

    pub fn each(
        mut self,
        name: &str,
        values: impl IntoIterator<Item = impl std::fmt::Display>,
    ) -> Self {
        self.0.extend(values.into_iter().map(|value| format!("--{name}={value}")));
        self
    }
}

#[derive(Clone, Debug, Default, Args)]
#[command(next_help_heading = "Values (as in Helm)")]
pub struct ValuesArgs {
    /// Values file or URL; may be repeated or a comma list, and - is standard input
    #[arg(short = 'f', long = "values", value_name = "FILE")]
    pub files: Vec<String>,
    /// Set values: a=1,b.c=2
    #[arg(long, value_name = "KEY=VALUE")]
    pub set: Vec<String>,
    /// Set values as strings
    #[arg(long, value_name = "KEY=VALUE")]
    pub set_string: Vec<String>,
    /// Set values to the text of files
    #[arg(long, value_name = "KEY=FILE")]
    pub set_file: Vec<String>,
    /// Set values from JSON
    #[arg(long, value_name = "KEY=JSON")]
    pub set_json: Vec<String>,
    /// Set one value to a string, verbatim
    #[arg(long, value_name = "KEY=TEXT")]
    pub set_literal: Vec<String>,
    /// Start from the chart's defaults, dropping the release's values
    #[arg(long)]
    pub reset_values: bool,
    /// Keep the release's values and the old chart's defaults
    #[arg(long)]
    pub reuse_values: bool,
    /// Keep the release's values, over the new chart's defaults
    #[arg(long)]
    pub reset_then_reuse_values: bool,
}

impl ValuesArgs {
    pub fn input(&self) -> ValuesInput {
        let mut flags = Vec::new();
        for (kind, texts) in [
            (SetKind::Json, &self.set_json),
            (SetKind::Typed, &self.set),
            (SetKind::String, &self.set_string),
            (SetKind::File, &self.set_file),
            (SetKind::Literal, &self.set_literal),
        ] {
            flags.extend(texts.iter().map(|text| (kind, text.clone())));
        }
        // With several flags, Helm takes the first of these.
        let reuse = match (self.reset_values, self.reuse_values, self.reset_then_reuse_values) {
            (true, ..) => Reuse::Nothing,
            (_, true, _) => Reuse::ValuesAndDefaults,
            (.., true) => Reuse::Values,
            _ => Reuse::IfNoneGiven,
        };
        let lists = self.files.iter().filter(|list| !list.is_empty());
        ValuesInput {
            files: lists.flat_map(|list| names_in(list)).collect(),
            flags,
            reuse,
            ..ValuesInput::default()
        }
    }
}

/// Each `-f` is a line of CSV, so a name with a comma stands in double quotes.
fn names_in(list: &str) -> Vec<String> {
    let mut is_quoted = false;
    let is_separator = |c| {
        is_quoted ^= c == '"';
        c == ',' && !is_quoted
    };
    let unquoted = |name: &str| match name.strip_prefix('"').and_then(|name| name.strip_suffix('"'))
    {
        Some(inner) => inner.replace("\"\"", "\""),
        None => name.to_owned(),
    };
    list.split(is_separator).map(unquoted).collect()
}

#[derive(Clone, Debug, Default, Args)]
#[command(next_help_heading = "Chart (as in Helm)")]
pub struct ChartSourceArgs {
    /// Version constraint for the chart
    #[arg(long = "version", value_name = "VERSION")]
    pub chart_version: Option<String>,
    /// Repository that holds the chart
    #[arg(long, value_name = "URL")]
    pub repo: Option<String>,
    /// Consider pre-release versions too
    #[arg(long, hide_short_help = true)]
    pub devel: bool,
    /// Repository user
    #[arg(long, hide_short_help = true)]
    pub username: Option<String>,
    /// Repository password
    #[arg(long, hide_short_help = true)]
    pub password: Option<String>,
    /// Send the repository's credentials to every host
    #[arg(long, hide_short_help = true)]
    pub pass_credentials: bool,
    /// Certificate authority of the repository
    #[arg(long, hide_short_help = true, value_name = "FILE")]
    pub ca_file: Option<String>,
    /// Client certificate for the repository
    #[arg(long, hide_short_help = true, value_name = "FILE")]
    pub cert_file: Option<String>,
    /// Client key for the repository
    #[arg(long, hide_short_help = true, value_name = "FILE")]
    pub key_file: Option<String>,
    /// Do not check the repository's certificate
    #[arg(long, hide_short_help = true)]
    pub insecure_skip_tls_verify: bool,
    /// Reach the registry over plain HTTP
    #[arg(long, hide_short_help = true)]
    pub plain_http: bool,
    /// Verify the chart's signature
    #[arg(long, hide_short_help = true)]
    pub verify: bool,
    /// Public keys to verify with
    #[arg(long, hide_short_help = true, value_name = "FILE")]
    pub keyring: Option<String>,
}

impl ChartSourceArgs {
    pub fn source(&self) -> ChartSource {
        let access = HelmFlags::default()
            .switch("devel", self.devel)
            .each("username", &self.username)
            .switch("pass-credentials", self.pass_credentials)
            .each("ca-file", &self.ca_file)
            .each("cert-file", &self.cert_file)
            .each("key-file", &self.key_file)
            .switch("insecure-skip-tls-verify", self.insecure_skip_tls_verify)
            .switch("plain-http", self.plain_http)
            .switch("verify", self.verify)
            .each("keyring", &self.keyring);
        ChartSource {
            version: self.chart_version.clone(),
            repository: self.repo.clone().filter(|url| !url.is_empty()),
            password: self.password.clone(),
            access: access.0,
        }
    }
}
