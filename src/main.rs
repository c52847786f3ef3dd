//! Starts a command, and turns its outcome into an exit code.

use helm_rdiff::cli::{Cli, Command, Environment};
use helm_rdiff::commands::{self, Exit, post_render};
use helm_rdiff::io::{files, progress, threads};
use helm_rdiff::report::Masked;
use helm_rdiff::sources::helmfile::stand_in;
use helm_rdiff::wording::visible_lines;
use std::process::ExitCode;
use std::time::Duration;
use tokio::signal::unix::{SignalKind, signal};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const INTERRUPTED: u8 = 130;
const TERMINATED: u8 = 143;
const COULD_NOT_TELL: u8 = Exit::CouldNotTell as u8;

fn main() -> ExitCode {
    // By default freed memory is kept for a second, which is longer than most runs.
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, 0);
    // A panic's own message may quote a secret, and the YAML parser's panics are caught and
    // reported as errors.
    std::panic::set_hook(Box::new(|panic| {
        if let Some(place) = panic.location().filter(|place| !place.file().contains("libyaml")) {
            complain(&format!(
                "Error: helm rdiff failed at {place}. This is a bug; please report it."
            ));
        }
    }));
    ExitCode::from(std::panic::catch_unwind(start).unwrap_or(COULD_NOT_TELL))
}

fn complain(message: &str) {
    files::tell(&format!("{}\n", message.trim_end()));
}

fn start() -> u8 {
    let words: Vec<String> =
        std::env::args_os().map(|word| word.to_string_lossy().into_owned()).collect();
    if let Some(code) = stand_in::run_if_called(&words) {
        return code;
    }
    let env = Environment::capture();
    let is_hook = post_render::is_invoked_as_hook(&words, &env);
    let implied =
        if is_hook { Some("post-render") } else { env.is_helm_diff().then_some("upgrade") };
    match Cli::from_words(words, &env, implied) {
        Ok(cli) if is_hook && !matches!(cli.command, Command::PostRender(_)) => {
            complain("Error: as a post-renderer, the only command is post-render.");
            COULD_NOT_TELL
        }
        Ok(cli) => run(env.overridden(cli.connection.variables()), cli),
        // Helm would take help that ends with exit code 0 for the manifest.
        Err(help) if is_hook => {
            post_render::tell_helm(&help.to_string());
            complain(&help.to_string());
            COULD_NOT_TELL
        }
        Err(message) => {
            let _ = message.print();
            if message.use_stderr() { COULD_NOT_TELL } else { Exit::Done as u8 }
        }
    }
}

fn run(env: Environment, cli: Cli) -> u8 {
    let outcome = run_until_interrupted(env, cli);
    progress::clear();
    let error = match outcome {
        Ok(Ok(code)) => return code,
        Ok(Err(message)) => message.to_string(),
        Err(error) => error.to_string(),
    };
    complain(&format!("Error: {}", visible_lines(&error)));
    COULD_NOT_TELL
}

fn run_until_interrupted(
    env: Environment,
    cli: Cli,
) -> std::io::Result<Result<u8, Masked<String>>> {
    let runtime = threads::start()?;
    let outcome = runtime.block_on(async {
        let interruption = interruption()?;
        // Dropping the command ends its child processes and deletes its temporary files.
        Ok(tokio::select! {
            biased;
            code = interruption => Ok(code.unwrap_or(INTERRUPTED)),
            exit = commands::run(cli, env) => exit.map(|exit| exit as u8),
        })
    });
    runtime.shutdown_timeout(Duration::from_millis(100));
    outcome
}

/// Gives the exit code on a signal to stop. A command that is blocked and does not notice is ended
/// a second later.
fn interruption() -> std::io::Result<tokio::sync::oneshot::Receiver<u8>> {
    let (mut interrupt, mut terminate) =
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    let (sender, receiver) = tokio::sync::oneshot::channel();
    tokio::spawn(async move {
        let code = tokio::select! { _ = interrupt.recv() => INTERRUPTED, _ = terminate.recv() => TERMINATED };
        let _ = sender.send(code);
        tokio::time::sleep(Duration::from_secs(1)).await;
        std::process::exit(code.into());
    });
    Ok(receiver)
}
