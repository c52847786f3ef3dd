//! The arguments of `report`.

use super::{OutputArgs, VerdictArgs};
use std::path::PathBuf;

#[derive(Debug, clap::Args)]
pub struct ReportArgs {
    /// Files that `--output plan` wrote, or - for standard input; other text between plans is
    /// skipped
    #[arg(value_name = "PLAN", required = true)]
    pub plans: Vec<PathBuf>,
    #[command(flatten)]
    pub output: OutputArgs,
    #[command(flatten)]
    pub verdict: VerdictArgs,
}
