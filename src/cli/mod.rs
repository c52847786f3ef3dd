//! What the user typed, and the environment it was typed in.

mod apply;
mod chart;
mod commands;
mod compare;
mod connection;
mod environment;
mod flux;
mod helmfile;
mod output;
mod parse;
mod post_render;
mod report;
mod review;
mod values;
mod verdict;

pub use chart::ValuesArgs;
pub use commands::*;
pub use compare::{CompareArgs, ReportingArgs};
pub use connection::ConnectionArgs;
pub use environment::Environment;
pub use flux::FluxArgs;
pub use helmfile::HelmfileArgs;
pub use output::{Color, OutputArgs, ReportFile};
pub use post_render::{HelmCommandLine, PostRenderArgs};
pub use report::ReportArgs;
pub use values::{ValuesCommand, ValuesFormat};
pub use verdict::VerdictArgs;

use crate::report::SecretPolicy;
use clap::{Parser, Subcommand};

/// Shows what `helm upgrade` will do to the live cluster
#[derive(Debug, Parser)]
#[command(name = "helm-rdiff", version, max_term_width = 120)]
#[command(after_help = "\
Exit codes: 0 done; 1 could not tell; 2 worth running, with --detailed-exitcode; 3 a --fail-on condition holds.

Examples:
  helm rdiff upgrade web ./chart -n prod -f prod.yaml
  helm rdiff drift -A
  helm rdiff values ./chart -f prod.yaml --explain image.tag")]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub connection: ConnectionArgs,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Show what an upgrade will change, what was edited by hand, and why it would fail
    Upgrade(Box<UpgradeArgs>),
    /// Show what `helmfile apply` will do, in one report
    Helmfile(Box<HelmfileArgs>),
    /// Show what Flux will do with its HelmReleases once this checkout is merged
    Flux(Box<FluxArgs>),
    /// Show what an upgrade to manifests that are already rendered will do
    Manifest(Box<ManifestArgs>),
    /// Show what was changed outside Helm
    Drift(Box<DriftArgs>),
    /// As Helm's post-renderer: pass the manifest through, report on it, and stop the upgrade if
    /// asked
    PostRender(Box<PostRenderArgs>),
    /// Show what a rollback will do
    Rollback(Box<RollbackArgs>),
    /// Show what an uninstall will do
    Uninstall(Box<UninstallArgs>),
    /// Compare two revisions of a release
    Revision(Box<RevisionArgs>),
    /// Compare two releases of one chart
    Release(Box<ReleaseArgs>),
    /// Compare two charts or two rendered files, with no cluster
    Local(Box<LocalArgs>),
    /// Show a chart's effective values, and where each comes from
    Values(Box<ValuesCommand>),
    /// Merge saved plans into one report, in any format
    Report(ReportArgs),
    /// Add the plugin name `diff` for helmfile, or Helm 4's post-renderer plugin
    Setup(SetupArgs),
    /// Print a completion script for the bare binary
    Completion {
        /// The shell that is to load the script
        shell: clap_complete::Shell,
    },
    #[command(hide = true)]
    Complete { words: Vec<String> },
    /// Print the version
    Version,
}

impl Command {
    /// Whether the user asked to see secrets, which holds for errors too.
    pub fn secret_policy(&self) -> SecretPolicy {
        match self {
            Self::PostRender(args) => args.compare.secret_policy(),
            _ => self.reporting().map(|args| args.compare.secret_policy()).unwrap_or_default(),
        }
    }

    /// The flags for the report of a command whose error ends it. The hook goes on after one.
    pub fn output(&self) -> Option<&OutputArgs> {
        match self {
            Self::Report(args) => Some(&args.output),
            _ => self.reporting().map(|args| &args.output),
        }
    }

    fn reporting(&self) -> Option<&ReportingArgs> {
        Some(match self {
            Self::Upgrade(args) => &args.reporting,
            Self::Helmfile(args) => &args.reporting,
            Self::Flux(args) => &args.reporting,
            Self::Manifest(args) => &args.reporting,
            Self::Drift(args) => &args.reporting,
            Self::Rollback(args) => &args.common.reporting,
            Self::Uninstall(args) => &args.common.reporting,
            Self::Revision(args) => &args.reporting,
            Self::Release(args) => &args.reporting,
            Self::Local(args) => &args.reporting,
            _ => return None,
        })
    }

    /// The one release that the command is about, if it names one.
    pub fn release(&self) -> Option<&str> {
        Some(match self {
            Self::Upgrade(args) => &args.release,
            Self::Manifest(args) => &args.release,
            Self::Rollback(args) => &args.release,
            Self::Revision(args) => &args.release,
            _ => return None,
        })
    }
}
