//! `post-render`: copies Helm's manifest through, reporting on the way, and stops the upgrade if asked to.
//!
//! Helm 3 takes an empty output with exit code 0 for a release with no objects, and deletes them all. So the one
//! way to succeed is the write at the end of `run`.

mod call;
mod caller;
mod console;

use super::manifest::{self, Asked};
use super::output::Output;
use super::rendering::RENDERING_FOR_US;
use super::session::{Session, load_config};
use super::{Exit, printable, verdict};
use crate::cli::{Condition, Environment, PostRenderArgs, VerdictArgs};
use crate::io::process::Process;
use crate::report::compare;
use crate::report::plan::{Plan, Report};
use anyhow::{Context, Result, anyhow, ensure};
use call::Call;
use caller::{Caller, is_typed_by_hand};
use clap::ValueEnum;
use console::Console;
use futures::FutureExt;
use std::io::{Read, Write};
use std::os::unix::fs::FileTypeExt;
use std::panic::AssertUnwindSafe;
use std::process::Stdio;

/// Whether Helm may be about to take our standard output for a release's manifest.
pub fn is_invoked_as_hook(words: &[String], env: &Environment) -> bool {
    let names_the_hook = words.iter().any(|word| word == "post-render");
    let is_fed = || std::fs::metadata("/dev/stdin").is_ok_and(|input| input.file_type().is_fifo() || input.is_file());
    match Caller::find() {
        Some(caller) => caller.takes_our_output || names_the_hook,
        None => names_the_hook && is_fed() && !is_typed_by_hand(env),
    }
}

/// For a failure before the command has started.
pub fn tell_helm(message: &str) {
    Console::open(Caller::find().as_ref()).echo(message);
}

pub async fn run(args: PostRenderArgs, env: &Environment) -> Result<Exit> {
    let caller = Caller::find();
    let mut console = Console::open(caller.as_ref());
    let outcome = pass_through(&args, env, caller.as_ref(), &mut console).await;
    if let Err(error) = &outcome {
        console.echo(&printable(&format!("helm rdiff: {error:#}\n")));
    }
    outcome
}

async fn pass_through(
    args: &PostRenderArgs,
    env: &Environment,
    caller: Option<&Caller>,
    console: &mut Console,
) -> Result<Exit> {
    let read = || {
        let mut input = Vec::new();
        std::io::stdin().read_to_end(&mut input).map(|_| input)
    };
    let input = tokio::task::spawn_blocking(read).await?.context("cannot read the manifest")?;
    let manifest = run_own_renderer(args, input).await?;

    // Under `helm template`, or our own `upgrade`, nothing is about to be written.
    if env.flag(RENDERING_FOR_US) != Some(true) && !caller.is_some_and(Caller::only_renders) {
        let is_gate = args.confirm || args.fail_on.iter().any(|condition| *condition != Condition::None);
        let reviewed = AssertUnwindSafe(review(args, env, caller, &manifest, console)).catch_unwind().await;
        match reviewed.unwrap_or_else(|_| Err(anyhow!("helm rdiff itself failed"))) {
            Ok(Some(objection)) => {
                console.say(&format!("helm rdiff stopped the upgrade: {objection}.\n"));
                return Ok(Exit::ConditionHolds);
            }
            Ok(None) => {}
            Err(error) if is_gate => {
                return Err(error.context("the upgrade is stopped, as there is no telling what it would do"));
            }
            Err(error) => console
                .say(&printable(&format!("helm rdiff has no diff to show, and the upgrade goes on: {error:#}\n"))),
        }
    }
    let mut stdout = std::io::stdout().lock();
    stdout.write_all(&manifest).and_then(|()| stdout.flush()).context("cannot hand the manifest back")?;
    Ok(Exit::Done)
}

async fn run_own_renderer(args: &PostRenderArgs, input: Vec<u8>) -> Result<Vec<u8>> {
    let Some(program) = &args.renderer else { return Ok(input) };
    let name = program.display();
    let mut command = tokio::process::Command::new(program);
    command.args(&args.renderer_arg).stdin(Stdio::piped()).stdout(Stdio::piped());
    let child = Process::start(&mut command).with_context(|| format!("cannot run the post-renderer {name}"))?;
    let output = child.output(&input).await?;
    ensure!(output.status.success(), "the post-renderer {name} failed: {}", output.status);
    ensure!(
        !output.stdout.trim_ascii().is_empty() || input.trim_ascii().is_empty(),
        "the post-renderer {name} printed nothing, which would delete the release's objects"
    );
    Ok(output.stdout)
}

/// Reports on the upgrade, and gives the reason to stop it if there is one.
async fn review(
    args: &PostRenderArgs,
    env: &Environment,
    caller: Option<&Caller>,
    input: &[u8],
    console: &mut Console,
) -> Result<Option<String>> {
    let output = Output::new(&args.output, env)?;
    let report = match predict(args, env, caller, input).await {
        Ok(report) => report,
        Err(error) => {
            // A file from an earlier run must not pass for this one's.
            let name = args.release.clone().unwrap_or_default();
            output.write_files(&Plan::of(vec![Report {
                name,
                error: Some(format!("{error:#}")),
                ..Report::default()
            }]))?;
            return Err(error);
        }
    };
    let plan = Plan::of(vec![report]);
    console.say(&String::from_utf8_lossy(&output.render(&plan, console.is_terminal())?));
    console.say(&output.remarks(&plan, console.is_terminal()));
    output.write_files(&plan)?;
    let verdict = VerdictArgs { fail_on: args.fail_on.clone(), detailed_exitcode: false };
    if let Some(condition) =
        verdict::first_that_holds(&plan, &verdict, Condition::None).and_then(|condition| condition.to_possible_value())
    {
        return Ok(Some(format!("--fail-on {} holds", condition.get_name())));
    }
    if !args.confirm {
        return Ok(None);
    }
    let unseen = if console.is_terminal() { Vec::new() } else { output.render(&plan, true)? };
    let confirmed = tokio::task::spawn_blocking(move || console::confirm(&unseen))
        .await?
        .context("--confirm needs a terminal to ask on")?;
    Ok((!confirmed).then(|| "it was not confirmed".to_owned()))
}

async fn predict(args: &PostRenderArgs, env: &Environment, caller: Option<&Caller>, input: &[u8]) -> Result<Report> {
    let call = Call::settle(args, env, caller)?;
    let mut options = args.compare.options(env, load_config(args.compare.config.as_deref())?.ignore);
    // Helm 4 lays the text out anew around a post-renderer.
    options.ignore_layout = true;
    options.hooks &= !call.no_hooks;
    let new = manifest::parse(input).context("cannot read the manifest")?;
    let asked =
        Asked { release: &call.release, apply: &call.apply, evidence: args.evidence.mode(), runs_hooks: options.hooks };
    Ok(compare::report(manifest::predict(&Session::open(&call.env).await?, &asked, new).await?, &options))
}
