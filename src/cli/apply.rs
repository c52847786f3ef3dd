//! The flags that decide how Helm renders and writes.

use super::chart::HelmFlags;
use super::environment::parse_bool;
use crate::pipeline::EvidenceMode;
use clap::{Args, ValueEnum};

#[derive(Clone, Debug, Default, Args)]
#[command(next_help_heading = "Applying (as in Helm)")]
pub struct ApplyArgs {
    /// Replace objects instead of patching them (Helm 3's name)
    #[arg(long)]
    pub force: bool,
    /// Replace objects instead of patching them (Helm 4)
    #[arg(long)]
    pub force_replace: bool,
    /// Apply server-side: true, false, or auto for the release's own method (Helm 4)
    #[arg(long, value_name = "WHEN", num_args = 0..=1, default_missing_value = "true", value_parser = server_side)]
    pub server_side: Option<ServerSide>,
    /// Overwrite fields that another manager owns (Helm 4)
    #[arg(long)]
    pub force_conflicts: bool,
    /// Adopt objects that exist outside the release
    #[arg(long)]
    pub take_ownership: bool,
    /// On an install, create the release's namespace
    #[arg(long)]
    pub create_namespace: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ServerSide {
    Auto,
    Fixed(bool),
}

fn server_side(text: &str) -> Result<ServerSide, &'static str> {
    parse_bool(text)
        .map(ServerSide::Fixed)
        .or((text == "auto").then_some(ServerSide::Auto))
        .ok_or("expected true, false or auto")
}

impl ApplyArgs {
    /// Those that some versions of Helm lack. Helm gets them so that it refuses them as it would for real.
    pub fn versioned_flags(&self) -> Vec<String> {
        let server_side = self
            .server_side
            .map(|choice| if let ServerSide::Fixed(on) = choice { on.to_string() } else { "auto".into() });
        let flags = HelmFlags::default()
            .switch("force-replace", self.force_replace)
            .switch("force-conflicts", self.force_conflicts);
        flags.switch("take-ownership", self.take_ownership).each("server-side", server_side).0
    }
}

#[derive(Clone, Debug, Args)]
#[command(next_help_heading = "What is compared")]
pub struct EvidenceArgs {
    /// Whether the server confirms the prediction with dry runs
    #[arg(long, value_enum, default_value_t = Evidence::Auto, value_name = "SOURCE")]
    evidence: Evidence,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Evidence {
    /// Where that is allowed and could tell something
    Auto,
    /// Never: only read
    Local,
    /// For every write, or fail
    Server,
}

impl EvidenceArgs {
    pub fn mode(&self) -> EvidenceMode {
        match self.evidence {
            Evidence::Auto => EvidenceMode::Auto,
            Evidence::Local => EvidenceMode::Local,
            Evidence::Server => EvidenceMode::Server,
        }
    }
}

#[derive(Clone, Debug, Default, Args)]
#[command(next_help_heading = "Rendering (as in Helm)")]
pub struct RenderArgs {
    /// Post-renderer: an executable for Helm 3, a plugin for Helm 4
    #[arg(long, value_name = "NAME")]
    pub post_renderer: Option<String>,
    /// An argument for the post-renderer; may be repeated
    #[arg(long, value_name = "ARG")]
    pub post_renderer_args: Vec<String>,
    /// Kubernetes version for a render with no cluster
    #[arg(long, value_name = "VERSION")]
    pub kube_version: Option<String>,
    /// API versions to add for a render with no cluster
    #[arg(short, long, value_name = "GROUP/VERSION", value_delimiter = ',')]
    pub api_versions: Vec<String>,
    /// Compare the files of crds/ too, where manifests are compared with each other
    #[arg(long, hide_short_help = true)]
    pub include_crds: bool,
    /// Allow DNS look-ups in templates
    #[arg(long, hide_short_help = true)]
    pub enable_dns: bool,
    /// Do not check the values against the chart's schema
    #[arg(long, hide_short_help = true)]
    pub skip_schema_validation: bool,
    /// Fetch missing dependencies into the chart first
    #[arg(long, hide_short_help = true)]
    pub dependency_update: bool,
}

impl RenderArgs {
    pub fn post_renderer(&self) -> Option<&String> {
        self.post_renderer.as_ref().filter(|name| !name.is_empty())
    }

    pub fn flags(&self) -> Vec<String> {
        let flags = HelmFlags::default()
            .each("post-renderer", self.post_renderer())
            .each("post-renderer-args", &self.post_renderer_args);
        flags
            .switch("enable-dns", self.enable_dns)
            .switch("skip-schema-validation", self.skip_schema_validation)
            .switch("dependency-update", self.dependency_update)
            .0
    }

    /// What stands in for a cluster.
    pub fn offline_flags(&self) -> Vec<String> {
        let flags =
            HelmFlags::default().each("kube-version", &self.kube_version).each("api-versions", &self.api_versions);
        flags.switch("include-crds", self.include_crds).0
    }
}

/// Helm's flags that do not alter what it writes. They are accepted so that a real command line works as it is.
#[derive(Clone, Debug, Default, Args)]
pub struct InertArgs {
    #[arg(long, hide = true, num_args = 0..=1, require_equals = true, default_missing_value = "")]
    wait: Option<String>,
    #[arg(long, hide = true)]
    timeout: Option<String>,
    #[arg(long, hide = true)]
    history_max: Option<String>,
    #[arg(long, hide = true)]
    description: Option<String>,
    #[arg(long, hide = true)]
    colour: Option<String>,
    #[arg(long, hide = true)]
    wait_for_jobs: bool,
    #[arg(long, hide = true)]
    atomic: bool,
    #[arg(long, hide = true)]
    rollback_on_failure: bool,
    #[arg(long, hide = true)]
    cleanup_on_fail: bool,
    #[arg(long, hide = true)]
    recreate_pods: bool,
    #[arg(long, hide = true)]
    hide_notes: bool,
    #[arg(long, hide = true)]
    hide_secret: bool,
    #[arg(long, hide = true)]
    render_subchart_notes: bool,
    #[arg(long, hide = true)]
    disable_openapi_validation: bool,
}
