//! The arguments of `post-render`, and those of the Helm that runs it.

use super::apply::{ApplyArgs, EvidenceArgs, RenderArgs, RunArgs};
use super::chart::{ChartSourceArgs, ValuesArgs};
use super::compare::CompareArgs;
use super::connection::ConnectionArgs;
use super::output::OutputArgs;
use super::parse::parse_known;
use super::verdict::condition_parser;
use crate::model::operation::ApplyFlags;
use crate::report::gate::FailOn;
use clap::Args;
use std::path::PathBuf;

#[derive(Clone, Debug, Args)]
#[command(after_help = "\
Examples:
  helm upgrade web ./chart --post-renderer helm-rdiff --post-renderer-args post-render --post-renderer-args --fail-on=data-loss
  helm upgrade web ./chart --post-renderer rdiff-post-render --post-renderer-args --confirm    (Helm 4)")]
pub struct PostRenderArgs {
    /// Helm 4's plugin entry names the command already, and arguments written for Helm 3 name it
    /// again.
    #[arg(hide = true, value_parser = ["post-render"], value_name = "ARG")]
    repeated_command: Option<String>,
    /// The release [default: from Helm's command line, where the system shows it]
    #[arg(long, value_name = "NAME")]
    pub release: Option<String>,
    /// Stop the upgrade if any of these holds, or if there is no telling
    #[arg(long, value_delimiter = ',', value_name = "CONDITION", value_parser = condition_parser())]
    pub fail_on: Vec<FailOn>,
    /// Stop the upgrade unless it is the one in this saved plan
    #[arg(long, value_name = "PLAN")]
    pub expect: Option<PathBuf>,
    /// Ask on the terminal before Helm goes on
    #[arg(long)]
    pub confirm: bool,
    /// Your own post-renderer, to run first
    #[arg(long, value_name = "PROGRAM")]
    pub renderer: Option<PathBuf>,
    /// An argument for --renderer; may be repeated
    #[arg(long, value_name = "ARG", requires = "renderer")]
    pub renderer_arg: Vec<String>,
    #[command(flatten)]
    pub apply: ApplyArgs,
    #[command(flatten)]
    pub evidence: EvidenceArgs,
    #[command(flatten)]
    pub compare: CompareArgs,
    #[command(flatten)]
    pub output: OutputArgs,
}

/// The command line of a Helm that runs us as its post-renderer.
#[derive(Clone, Debug, clap::Parser)]
#[command(disable_help_flag = true)]
pub struct HelmCommandLine {
    /// `upgrade`, `install` or `template`, then that command's own arguments.
    pub words: Vec<String>,
    #[arg(long)]
    no_hooks: bool,
    #[arg(short, long)]
    pub generate_name: bool,
    #[arg(long, short, aliases = ["name-template", "output-dir", "show-only", "color"], short_alias = 's')]
    output: Vec<String>,
    #[arg(short, long)]
    labels: Vec<String>,
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "")]
    dry_run: Option<String>,
    #[arg(short, long, aliases = ["replace", "skip-crds", "validate", "is-upgrade", "skip-tests", "release-name"])]
    install: bool,
    #[command(flatten)]
    apply: ApplyArgs,
    #[command(flatten)]
    pub connection: ConnectionArgs,
    #[command(flatten)]
    pub values: ValuesArgs,
    #[command(flatten)]
    source: ChartSourceArgs,
    #[command(flatten)]
    render: RenderArgs,
    #[command(flatten)]
    run: RunArgs,
}

impl HelmCommandLine {
    pub fn flags(&self) -> ApplyFlags {
        ApplyFlags {
            no_hooks: self.no_hooks,
            labels: self.labels.clone(),
            ..self.run.added_to(self.apply.flags())
        }
    }

    /// Flags that we do not know are passed over, as a newer Helm may have them.
    pub fn read(words: Vec<String>) -> Option<Self> {
        // `--server-side` takes a value for `upgrade`, but is a switch for `install`.
        let as_switch = |word: &String| {
            if word == "--server-side" { format!("{word}=true") } else { word.clone() }
        };
        parse_known(words.clone())
            .or_else(|_| parse_known(words.iter().map(as_switch).collect()))
            .ok()
    }
}
