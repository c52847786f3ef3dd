//! What the user typed, and the environment it was typed in.

mod chart;
mod connection;
mod environment;
mod output;
mod report;
mod values;
mod verdict;

pub use chart::{ChartSourceArgs, ValuesArgs};
pub use connection::ConnectionArgs;
pub use environment::Environment;
pub use output::{Color, OutputArgs, ReportFile};
pub use report::ReportArgs;
pub use values::{ValuesCommand, ValuesFormat};
pub use verdict::{Condition, VerdictArgs};

use clap::{Parser, Subcommand};

#[derive(Debug, Parser)]
#[command(name = "helm-rdiff", version)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub connection: ConnectionArgs,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Show a chart's effective values, and where each comes from
    Values(Box<ValuesCommand>),
    /// Merge saved plans into one report, in any format
    Report(ReportArgs),
    /// Print the version
    Version,
}
