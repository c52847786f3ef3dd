//! What the user typed, and the environment it was typed in.

mod environment;

pub use environment::Environment;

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
