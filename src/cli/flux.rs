//! The arguments of `flux`.

use super::apply::EvidenceArgs;
use super::compare::ReportingArgs;
use super::review::ReviewArgs;
use crate::flux::Selector;
use clap::Args;
use std::path::PathBuf;

#[derive(Clone, Debug, Args)]
#[command(after_help = "\
Examples:
  helm rdiff flux clusters/prod --base origin/main --report comment.md
  helm rdiff flux clusters/prod -l name=web --why
  kustomize build apps/prod | helm rdiff flux -")]
pub struct FluxArgs {
    /// A cluster's entry folder, or YAML that is already built: a file, or - for standard input
    #[arg(default_value = "-")]
    pub path: PathBuf,
    /// Only the HelmReleases with these labels, which include name and namespace; may be repeated
    #[arg(short = 'l', long, value_name = "LABELS")]
    pub selector: Vec<Selector>,
    #[command(flatten)]
    pub review: ReviewArgs,
    #[command(flatten)]
    pub evidence: EvidenceArgs,
    #[command(flatten)]
    pub reporting: ReportingArgs,
}
