//! The flags that say which chart to render and with which values, and their form for Helm.

use clap::Args;
use std::path::Path;

/// Builds flags for Helm, each as one word.
#[derive(Default)]
pub struct HelmFlags(pub Vec<String>);

impl HelmFlags {
    pub fn switch(mut self, name: &str, on: bool) -> Self {
        self.0.extend(on.then(|| format!("--{name}")));
        self
    }

    pub fn each(mut self, name: &str, values: impl IntoIterator<Item = impl std::fmt::Display>) -> Self {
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
    /// The flags that give values, without those that reuse a release's.
    pub fn given_flags(&self) -> Vec<String> {
        let flags = HelmFlags::default()
            .each("values", &self.files)
            .each("set", &self.set)
            .each("set-string", &self.set_string);
        flags.each("set-file", &self.set_file).each("set-json", &self.set_json).each("set-literal", &self.set_literal).0
    }

    pub fn reuse_flags(&self) -> Vec<String> {
        let flags =
            HelmFlags::default().switch("reset-values", self.reset_values).switch("reuse-values", self.reuse_values);
        flags.switch("reset-then-reuse-values", self.reset_then_reuse_values).0
    }

    /// Everything that Helm will open: files, URLs and `-`.
    fn sources(&self) -> impl Iterator<Item = &str> {
        let set_files =
            self.set_file.iter().flat_map(|list| list.split(',')).filter_map(|pair| Some(pair.split_once('=')?.1));
        self.files.iter().flat_map(|list| list.split(',')).chain(set_files).map(str::trim)
    }

    pub fn reads_stdin(&self) -> bool {
        self.sources().any(|source| matches!(source, "-" | "/dev/stdin"))
    }

    /// Whether a getter plugin fetches one of the sources.
    pub fn uses_getter(&self) -> bool {
        self.sources()
            .filter_map(|source| source.split_once("://"))
            .any(|(scheme, _)| !matches!(scheme, "http" | "https" | "oci"))
    }

    /// Whether Helm can be given the same values twice. A pipe is empty the second time.
    pub fn can_be_read_again(&self) -> bool {
        self.sources().all(|source| source == "-" || source.contains("://") || Path::new(source).is_file())
    }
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
    pub fn flags(&self) -> Vec<String> {
        HelmFlags::default()
            .each("version", &self.chart_version)
            .each("repo", self.repo.iter().filter(|url| !url.is_empty()))
            .switch("devel", self.devel)
            .each("username", &self.username)
            .each("password", &self.password)
            .switch("pass-credentials", self.pass_credentials)
            .each("ca-file", &self.ca_file)
            .each("cert-file", &self.cert_file)
            .each("key-file", &self.key_file)
            .switch("insecure-skip-tls-verify", self.insecure_skip_tls_verify)
            .switch("plain-http", self.plain_http)
            .switch("verify", self.verify)
            .each("keyring", &self.keyring)
            .0
    }
}
