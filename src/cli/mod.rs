//! What the user typed, and the environment it was typed in.

mod environment;
mod output;

pub use environment::Environment;
pub use output::{Color, OutputArgs, ReportFile};

use clap::{Parser, Subcommand};

#[derive(Debug, Parser)]
#[command(name = "helm-rdiff", version)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Print the version
    Version,
}
