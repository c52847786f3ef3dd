//! One file for each command: wiring only.

pub mod output;
pub mod report;
pub mod session;
pub mod values;
pub mod values_input;
pub mod verdict;

use crate::cli::{Cli, Command, Environment};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Done = 0,
    CouldNotTell = 1,
    WorthRunning = 2,
    ConditionHolds = 3,
}

pub async fn run(cli: Cli, env: &Environment) -> anyhow::Result<Exit> {
    match cli.command {
        Command::Values(args) => return values::run(*args, env).await,
        Command::Report(args) => return report::run(&args, env),
        Command::Version => println!("{}", env!("CARGO_PKG_VERSION")),
    }
    Ok(Exit::Done)
}
