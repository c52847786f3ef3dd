//! One file for each command: wiring only.

pub mod output;
pub mod session;
pub mod verdict;

use crate::cli::{Cli, Command, Environment};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Done = 0,
    CouldNotTell = 1,
    WorthRunning = 2,
    ConditionHolds = 3,
}

pub async fn run(cli: Cli, _env: &Environment) -> anyhow::Result<Exit> {
    match cli.command {
        Command::Version => println!("{}", env!("CARGO_PKG_VERSION")),
    }
    Ok(Exit::Done)
}
