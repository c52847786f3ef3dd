//! The arguments of `helmfile`: our own, and those that pass through.

use super::apply::EvidenceArgs;
use super::chart::HelmFlags;
use super::compare::ReportingArgs;
use super::review::ReviewArgs;
use clap::Args;

#[derive(Clone, Debug, Args)]
#[command(after_help = "\
Examples:
  helm rdiff helmfile -e prod
  helm rdiff helmfile -e prod -l tier=web --base origin/main --report comment.md")]
pub struct HelmfileArgs {
    #[command(flatten)]
    pub review: ReviewArgs,
    #[command(flatten)]
    pub evidence: EvidenceArgs,
    #[command(flatten)]
    pub own: HelmfileFlags,
    #[command(flatten)]
    pub reporting: ReportingArgs,
}

#[derive(Clone, Debug, Args)]
#[command(next_help_heading = "helmfile's own")]
pub struct HelmfileFlags {
    /// The helmfile, or a folder of them
    #[arg(short, long, value_name = "PATH")]
    pub file: Option<String>,
    /// The environment
    #[arg(short, long, value_name = "NAME")]
    pub environment: Option<String>,
    /// Only the releases with these labels; may be repeated
    #[arg(short = 'l', long, value_name = "LABELS")]
    pub selector: Vec<String>,
    /// Also the releases that the selected ones need
    #[arg(long)]
    include_needs: bool,
    /// Also what those need in turn
    #[arg(long)]
    include_transitive_needs: bool,
    /// Do not update repositories or build dependencies
    #[arg(long)]
    skip_deps: bool,
    /// Do not update repositories
    #[arg(long, hide_short_help = true)]
    skip_refresh: bool,
    /// Set state values
    #[arg(long, value_name = "KEY=VALUE")]
    state_values_set: Vec<String>,
    /// Set state values as strings
    #[arg(long, hide_short_help = true, value_name = "KEY=VALUE")]
    state_values_set_string: Vec<String>,
    /// A file of state values
    #[arg(long, value_name = "FILE")]
    state_values_file: Vec<String>,
    /// Set values in every release
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// A values file for every release
    #[arg(long, value_name = "FILE")]
    values: Vec<String>,
    /// The flags that `helmfile apply` adds to each upgrade
    #[arg(long, value_name = "FLAGS")]
    pub sync_args: Option<String>,
    /// The Helm to use
    #[arg(short = 'b', long, hide_short_help = true, value_name = "PROGRAM")]
    pub helm_binary: Option<String>,
    /// The kustomize to use
    #[arg(short, long, hide_short_help = true, value_name = "PROGRAM")]
    kustomize_binary: Option<String>,
    /// Use this chart in every release
    #[arg(short, long, hide_short_help = true)]
    chart: Option<String>,
    /// Post-renderer for every release
    #[arg(long, hide_short_help = true, value_name = "NAME")]
    post_renderer: Option<String>,
    /// An argument for the post-renderer; may be repeated
    #[arg(long, hide_short_help = true, value_name = "ARG")]
    post_renderer_args: Vec<String>,
    /// Keep each release's values and its old chart's defaults
    #[arg(long, hide_short_help = true)]
    reuse_values: bool,
    /// Drop each release's values, whatever helmDefaults says
    #[arg(long, hide_short_help = true)]
    reset_values: bool,
    /// Adopt objects that exist outside their release
    #[arg(long, hide_short_help = true)]
    take_ownership: bool,
    /// On an install, leave out the files of crds/
    #[arg(long, hide_short_help = true)]
    pub skip_crds: bool,
    /// Do not check the values against the charts' schemas
    #[arg(long, hide_short_help = true)]
    pub skip_schema_validation: bool,
    /// Reach registries over plain HTTP
    #[arg(long, hide_short_help = true)]
    oci_plain_http: bool,
    /// Selectors that match nothing are no error
    #[arg(long, hide_short_help = true)]
    allow_no_matching_release: bool,
    /// Read the files of a folder one after another
    #[arg(long, hide_short_help = true)]
    sequential_helmfiles: bool,
    /// How many programs helmfile runs at a time
    #[arg(long, hide_short_help = true, value_name = "N")]
    concurrency: Option<u32>,
    /// This is the default
    #[arg(long, hide = true)]
    skip_needs: bool,
    #[arg(long, hide = true)]
    disable_force_update: bool,
    /// Any other flags of helmfile's, after --
    #[arg(last = true, value_name = "FLAG")]
    others: Vec<String>,
}

impl HelmfileFlags {
    /// Those that every command of helmfile's takes, apart from the file and the selectors.
    pub fn global(&self) -> Vec<String> {
        let flags = HelmFlags::default()
            .each("environment", &self.environment)
            .each("state-values-set", &self.state_values_set)
            .each("state-values-set-string", &self.state_values_set_string)
            .each("state-values-file", &self.state_values_file)
            .each("kustomize-binary", &self.kustomize_binary)
            .each("chart", &self.chart)
            .switch("skip-deps", self.skip_deps)
            .switch("skip-refresh", self.skip_refresh)
            .switch("oci-plain-http", self.oci_plain_http)
            .switch("allow-no-matching-release", self.allow_no_matching_release)
            .switch("sequential-helmfiles", self.sequential_helmfiles);
        [flags.0, self.others.clone()].concat()
    }

    pub fn of_diff(&self) -> Vec<String> {
        HelmFlags::default()
            .switch("include-needs", self.include_needs)
            .switch("include-transitive-needs", self.include_transitive_needs)
            .each("set", &self.set)
            .each("values", &self.values)
            .each("post-renderer", &self.post_renderer)
            .each("post-renderer-args", &self.post_renderer_args)
            .switch("reuse-values", self.reuse_values)
            .switch("reset-values", self.reset_values)
            .switch("take-ownership", self.take_ownership)
            .each("concurrency", self.concurrency)
            .0
    }
}
