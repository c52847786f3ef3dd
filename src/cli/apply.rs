//! The flags that decide how Helm renders and writes.

use super::chart::HelmFlags;
use super::environment::parse_bool;
use crate::io::helm::RenderOptions;
use crate::model::operation::{ApplyFlags, OnFailure};
use crate::pipeline::EvidenceMode;
use clap::{Args, ValueEnum};

#[derive(Clone, Debug, Default, Args)]
#[command(next_help_heading = "Applying (as in Helm)")]
pub struct ApplyArgs {
    /// Replace objects instead of patching them (Helm 3's name)
    #[arg(long, overrides_with = "force_replace")]
    pub force: bool,
    /// Replace objects instead of patching them (Helm 4)
    #[arg(long, overrides_with = "force")]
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
    pub fn flags(&self) -> ApplyFlags {
        ApplyFlags {
            replace: self.force || self.force_replace,
            server_side: if let Some(ServerSide::Fixed(choice)) = self.server_side {
                Some(choice)
            } else {
                None
            },
            force_conflicts: self.force_conflicts,
            take_ownership: self.take_ownership,
            create_namespace: self.create_namespace,
            ..ApplyFlags::default()
        }
    }

    /// Helm gets them so that it refuses those that its version, or the command, lacks.
    pub fn as_typed(&self) -> Vec<String> {
        let server_side = self.server_side.map(|choice| match choice {
            ServerSide::Fixed(on) => on.to_string(),
            ServerSide::Auto => "auto".into(),
        });
        HelmFlags::default()
            .switch("force-replace", self.force_replace)
            .switch("force-conflicts", self.force_conflicts)
            .switch("take-ownership", self.take_ownership)
            .switch("create-namespace", self.create_namespace)
            .each("server-side", server_side)
            .0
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
    pub fn options(&self) -> RenderOptions {
        RenderOptions {
            post_renderer: self.post_renderer.clone().filter(|name| !name.is_empty()),
            post_renderer_args: self.post_renderer_args.clone(),
            enable_dns: self.enable_dns,
            skip_schema_validation: self.skip_schema_validation,
            dependency_update: self.dependency_update,
            kube_version: self.kube_version.clone(),
            api_versions: self.api_versions.clone(),
            include_crds: self.include_crds,
        }
    }
}

/// Helm's flags for how it goes about its writes. They are accepted so that a real command line
/// works as it is.
#[derive(Clone, Debug, Default, Args)]
pub struct RunArgs {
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
    pub hide_secret: bool,
    #[arg(long, hide = true)]
    render_subchart_notes: bool,
    #[arg(long, hide = true)]
    disable_openapi_validation: bool,
}

impl RunArgs {
    /// `flags`, with what these add to them.
    pub fn added_to(&self, flags: ApplyFlags) -> ApplyFlags {
        let on_failure = if self.atomic || self.rollback_on_failure {
            OnFailure::RollBack
        } else if self.cleanup_on_fail {
            OnFailure::DeleteCreated
        } else {
            OnFailure::Nothing
        };
        ApplyFlags {
            on_failure,
            recreate_pods: self.recreate_pods,
            skip_validation: self.disable_openapi_validation,
            ..flags
        }
    }

    /// Helm gets them so that it refuses those that it lacks, and the values that it cannot read.
    pub fn as_typed(&self) -> Vec<String> {
        HelmFlags::default()
            .switch("wait", self.wait.as_deref() == Some(""))
            .each("wait", self.wait.iter().filter(|strategy| !strategy.is_empty()))
            .each("timeout", &self.timeout)
            .each("history-max", &self.history_max)
            .each("description", &self.description)
            .switch("wait-for-jobs", self.wait_for_jobs)
            .switch("atomic", self.atomic)
            .switch("rollback-on-failure", self.rollback_on_failure)
            .switch("cleanup-on-fail", self.cleanup_on_fail)
            .switch("recreate-pods", self.recreate_pods)
            .switch("hide-notes", self.hide_notes)
            .switch("render-subchart-notes", self.render_subchart_notes)
            .switch("disable-openapi-validation", self.disable_openapi_validation)
            .0
    }
}
