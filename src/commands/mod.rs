//! The commands, and the wiring that they share.

mod chart_review;
mod completion;
mod drift;
mod history;
mod manifest;
mod output;
pub mod post_render;
pub mod progress;
mod rendering;
mod report;
mod reporting;
mod session;
mod setup;
mod stored;
mod target;
mod upgrade;
mod values;
pub mod values_input;
mod verdict;

use crate::cli::{Cli, Command, Environment};
use crate::output::visible;
use anyhow::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Done = 0,
    CouldNotTell = 1,
    WorthRunning = 2,
    ConditionHolds = 3,
}

pub async fn run(cli: Cli, env: &Environment) -> Result<Exit> {
    if !matches!(cli.command, Command::PostRender(_)) {
        progress::start(env.flag("HELM_DEBUG") == Some(true));
    }
    match cli.command {
        Command::Upgrade(args) => upgrade::run(*args, env).await,
        Command::Manifest(args) => manifest::run(*args, env).await,
        Command::Drift(args) => drift::run(*args, env).await,
        Command::PostRender(args) => post_render::run(*args, env).await,
        Command::Rollback(args) => history::rollback(*args, env).await,
        Command::Uninstall(args) => history::uninstall(*args, env).await,
        Command::Revision(args) => stored::revision(*args, env).await,
        Command::Release(args) => stored::release(*args, env).await,
        Command::Local(args) => stored::local(*args, env).await,
        Command::Values(args) => values::run(*args, env).await,
        Command::Report(args) => report::run(&args, env),
        Command::Setup(args) => setup::run(args, env).await,
        Command::Completion { shell } => completion::script(shell),
        Command::Complete { words } => completion::candidates(&words),
        Command::Version => say(if env.is_helm_diff() { setup::HELM_DIFF_VERSION } else { env!("CARGO_PKG_VERSION") }),
    }
}

fn say(text: &str) -> Result<Exit> {
    output::print_bytes(format!("{text}\n").as_bytes()).map(|()| Exit::Done)
}

/// Errors quote charts, servers and Helm, whose text must not drive the terminal.
pub fn printable(text: &str) -> String {
    text.split('\n').map(visible).collect::<Vec<_>>().join("\n")
}
