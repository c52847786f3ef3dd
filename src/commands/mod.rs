//! The commands. Each turns its arguments into specs, and hands them to a `Reporter`.

mod completion;
mod context;
mod delivery;
mod drift;
mod flux;
mod helmfile;
mod local;
mod manifest;
pub mod post_render;
mod release;
mod report;
mod reporter;
mod revision;
mod rollback;
mod setup;
mod uninstall;
mod upgrade;
mod values;

pub use context::Exit;

use crate::cli::{Cli, Command, Environment};
use crate::io::helm::HELM_DIFF_VERSION;
use crate::io::progress;
use crate::report::Masked;
use context::{Context, say};
use futures::future::LocalBoxFuture;

/// Every error leaves through here, with the secrets that the run has met taken out of it.
///
/// The box keeps the compiler from building every command again for the binary.
#[inline(never)]
pub fn run(cli: Cli, env: Environment) -> LocalBoxFuture<'static, Result<Exit, Masked<String>>> {
    Box::pin(run_masking_errors(cli, env))
}

async fn run_masking_errors(cli: Cli, env: Environment) -> Result<Exit, Masked<String>> {
    if !matches!(cli.command, Command::PostRender(_)) {
        progress::start(env.flag("HELM_DEBUG") == Some(true));
    }
    let context = Context::new(env, cli.command.secret_policy());
    let (output, release) =
        (cli.command.output().cloned(), cli.command.release().map(str::to_owned));
    let error = match dispatch(cli.command, &context).await {
        Ok(exit) => return Ok(exit),
        Err(error) => context.masked(&error),
    };
    if let Some(output) = output.filter(|_| !context.is_delivered.get()) {
        // If a file cannot be written, that is most likely what the error says.
        let _ = delivery::write_failure(&output, &context.env, release.as_deref(), error.clone());
    }
    Err(error)
}

async fn dispatch(command: Command, context: &Context) -> anyhow::Result<Exit> {
    match command {
        Command::Upgrade(args) => upgrade::run(&args, context).await,
        Command::Helmfile(args) => helmfile::run(&args, context).await,
        Command::Flux(args) => flux::run(&args, context).await,
        Command::Manifest(args) => manifest::run(&args, context).await,
        Command::Drift(args) => drift::run(&args, context).await,
        Command::PostRender(args) => post_render::run(&args, context).await,
        Command::Rollback(args) => rollback::run(&args, context).await,
        Command::Uninstall(args) => uninstall::run(&args, context).await,
        Command::Revision(args) => revision::run(&args, context).await,
        Command::Release(args) => release::run(&args, context).await,
        Command::Local(args) => local::run(&args, context).await,
        Command::Values(args) => values::run(&args, context).await,
        Command::Report(args) => report::run(&args, context),
        Command::Setup(args) => setup::run(args, &context.env).await,
        Command::Completion { shell } => completion::script(shell),
        Command::Complete { words } => completion::candidates(&words),
        Command::Version if context.env.is_helm_diff() => say(HELM_DIFF_VERSION),
        Command::Version => say(env!("CARGO_PKG_VERSION")),
    }
}
