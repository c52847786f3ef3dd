//! The arguments of each command.

use super::apply::{ApplyArgs, EvidenceArgs, RenderArgs, RunArgs};
use super::chart::{ChartSourceArgs, ValuesArgs};
use super::compare::ReportingArgs;
use super::review::ReviewArgs;
use clap::{Args, ValueEnum};
use std::path::PathBuf;

#[derive(Clone, Debug, Args)]
#[command(after_help = "\
Every flag of `helm upgrade` is accepted. --help also lists the rarer ones.

Examples:
  helm rdiff upgrade web ./chart -n prod -f prod.yaml
  helm rdiff upgrade --install web oci://registry.example.test/web --version 1.5.0 --report diff.md
  helm rdiff upgrade web ./chart --fail-on data-loss")]
pub struct UpgradeArgs {
    /// The name of the release
    pub release: String,
    /// A folder, an archive, REPO/NAME, a URL or oci://...
    pub chart: String,
    /// Install the release if it does not exist
    #[arg(short, long, visible_alias = "allow-unreleased")]
    pub install: bool,
    #[command(flatten)]
    pub review: ReviewArgs,
    /// =false compares the stored manifest with the rendered one, and reads no live object
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true", value_parser = clap::builder::BoolishValueParser::new())]
    pub three_way_merge: Option<bool>,
    /// On an install, leave out the files of crds/
    #[arg(long, hide_short_help = true)]
    pub skip_crds: bool,
    /// A kind that is not served yet is a warning, and no blocker
    #[arg(long, hide_short_help = true)]
    pub disable_validation: bool,
    #[arg(short, long, hide = true)]
    pub labels: Vec<String>,
    #[command(flatten)]
    pub values: ValuesArgs,
    #[command(flatten)]
    pub source: ChartSourceArgs,
    #[command(flatten)]
    pub render: RenderArgs,
    #[command(flatten)]
    pub apply: ApplyArgs,
    #[command(flatten)]
    pub evidence: EvidenceArgs,
    #[command(flatten)]
    pub reporting: ReportingArgs,
    #[command(flatten)]
    pub run: RunArgs,
}

#[derive(Clone, Debug, Args)]
#[command(
    after_help = "Example:\n  helm template web ./chart -n prod --is-upgrade | helm rdiff manifest web -n prod"
)]
pub struct ManifestArgs {
    /// The name of the release
    pub release: String,
    /// Rendered manifests [default: standard input]
    pub file: Option<PathBuf>,
    /// An absent release is always shown as an install
    #[arg(short, long, hide = true, alias = "allow-unreleased")]
    install: bool,
    #[command(flatten)]
    pub apply: ApplyArgs,
    #[command(flatten)]
    pub evidence: EvidenceArgs,
    #[command(flatten)]
    pub reporting: ReportingArgs,
}

#[derive(Clone, Debug, Args)]
#[command(after_help = "\
Examples:
  helm rdiff drift -A
  helm rdiff drift web -n prod --ignore kind=Deployment,path=spec.replicas
  helm rdiff drift web -n prod --output patch
  helm rdiff drift web -n prod --chart ./chart --output values")]
pub struct DriftArgs {
    /// The releases to check [default: all in the namespace]
    pub releases: Vec<String>,
    /// Look in every namespace
    #[arg(short = 'A', long)]
    pub all_namespaces: bool,
    /// Only releases with these labels, as in `helm list`
    #[arg(short = 'l', long, value_name = "SELECTOR")]
    pub selector: Option<String>,
    /// The release's chart, in which to look for the values that keep the edits; see --output
    /// values
    #[arg(long, value_name = "CHART", conflicts_with_all = ["all_namespaces", "selector"])]
    pub chart: Option<String>,
    #[command(flatten)]
    pub source: ChartSourceArgs,
    #[command(flatten)]
    pub reporting: ReportingArgs,
}

/// What `rollback` and `uninstall` share.
#[derive(Clone, Debug, Args)]
pub struct HistoryArgs {
    /// =false compares stored manifests, and reads no live object
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true", value_parser = clap::builder::BoolishValueParser::new())]
    pub three_way_merge: Option<bool>,
    #[arg(long, hide = true, num_args = 0..=1, require_equals = true, default_missing_value = "")]
    dry_run: Option<String>,
    #[command(flatten)]
    pub evidence: EvidenceArgs,
    #[command(flatten)]
    pub reporting: ReportingArgs,
    #[command(flatten)]
    pub run: RunArgs,
}

#[derive(Clone, Debug, Args)]
pub struct RollbackArgs {
    /// The name of the release
    pub release: String,
    /// The revision to go back to [default: the one before the newest]
    pub revision: Option<u32>,
    #[command(flatten)]
    pub common: HistoryArgs,
    #[command(flatten)]
    pub apply: ApplyArgs,
}

#[derive(Clone, Debug, Args)]
pub struct UninstallArgs {
    /// The names of the releases
    #[arg(required = true, value_name = "RELEASE")]
    pub releases: Vec<String>,
    /// A release that does not exist is no error
    #[arg(long)]
    pub ignore_not_found: bool,
    #[arg(long, hide = true)]
    pub keep_history: bool,
    #[arg(long, hide = true, value_parser = ["background", "foreground", "orphan"])]
    cascade: Option<String>,
    #[command(flatten)]
    pub common: HistoryArgs,
}

#[derive(Clone, Debug, Args)]
pub struct RevisionArgs {
    /// The name of the release
    pub release: String,
    /// The number of a revision, as in `helm history`
    pub revision: u32,
    /// The revision to compare it with [default: the newest]
    pub other: Option<u32>,
    #[command(flatten)]
    pub reporting: ReportingArgs,
}

#[derive(Clone, Debug, Args)]
pub struct ReleaseArgs {
    /// The old side
    #[arg(value_name = "[NAMESPACE/]RELEASE")]
    pub first: String,
    /// The new side
    #[arg(value_name = "[NAMESPACE/]OTHER")]
    pub second: String,
    #[command(flatten)]
    pub reporting: ReportingArgs,
}

#[derive(Clone, Debug, Args)]
pub struct LocalArgs {
    /// The old side: a chart, or a file of rendered manifests
    #[arg(value_name = "OLD")]
    pub chart: String,
    /// The new side, likewise
    #[arg(value_name = "NEW")]
    pub other_chart: String,
    /// The release name to render with
    #[arg(long, default_value = "release", value_name = "NAME")]
    pub release: String,
    #[command(flatten)]
    pub values: ValuesArgs,
    #[command(flatten)]
    pub render: RenderArgs,
    #[command(flatten)]
    pub reporting: ReportingArgs,
}

#[derive(Clone, Debug, Args)]
pub struct SetupArgs {
    /// The plugin entry to add
    pub entry: PluginEntry,
    /// Take the entry away again
    #[arg(long)]
    pub remove: bool,
    /// Add the post-renderer although a Helm 3 is on PATH, because that one has a plugins folder of
    /// its own
    #[arg(long)]
    pub force: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum PluginEntry {
    /// The name `diff`, which helmfile calls
    Diff,
    /// The post-renderer plugin `rdiff-post-render`, for Helm 4
    PostRenderer,
}
