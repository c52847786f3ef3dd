//! The flags that turn a report into an exit code.

use clap::{Args, ValueEnum};

#[derive(Clone, Debug, Default, Args)]
#[command(next_help_heading = "Exit code")]
pub struct VerdictArgs {
    /// Exit with 2 if the operation is worth running
    #[arg(long)]
    pub detailed_exitcode: bool,
    /// Exit with 3 if any of these holds [default: blocker; drift for `drift`; none for `post-render`]
    #[arg(long, value_delimiter = ',', value_name = "CONDITION")]
    pub fail_on: Vec<Condition>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Condition {
    Blocker,
    Drift,
    Change,
    Delete,
    DataLoss,
    Restart,
    None,
}
