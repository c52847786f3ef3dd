//! `post-render`: copies Helm's manifest through, reporting on the way, and stops the upgrade if
//! asked to.
//!
//! Helm 3 takes an empty output with exit code 0 for a release with no objects, and deletes them
//! all. So the one way to succeed is the write at the end of `run`.

mod call;
mod caller;
mod console;

use super::context::{Context, Exit, load_config};
use super::delivery::{Delivery, write_failure};
use super::{manifest, report};
use crate::cli::{Environment, PostRenderArgs};
use crate::io::files;
use crate::io::process::Process;
use crate::model::operation::Evidence;
use crate::pipeline::{
    EvidenceMode, Pipeline, RENDERING_FOR_US, ReleaseSpec, compute, note_values_of_caller,
};
use crate::report::Masked;
use crate::report::gate::{Gate, Passage};
use crate::report::plan::{FindingKind, Plan};
use crate::wording::visible_lines;
use anyhow::{Context as _, Result, anyhow, ensure};
use call::Call;
use caller::{Caller, is_typed_by_hand};
use console::Console;
use futures::FutureExt;
use std::os::unix::fs::FileTypeExt;
use std::panic::AssertUnwindSafe;
use std::process::Stdio;
use std::sync::Arc;

/// Whether Helm may be about to take our standard output for a release's manifest.
pub fn is_invoked_as_hook(words: &[String], env: &Environment) -> bool {
    let names_the_hook = words.iter().any(|word| word == "post-render");
    let is_fed = || {
        std::fs::metadata("/dev/stdin")
            .is_ok_and(|input| input.file_type().is_fifo() || input.is_file())
    };
    match Caller::find() {
        Some(caller) => caller.takes_our_output || names_the_hook,
        None => names_the_hook && is_fed() && !is_typed_by_hand(env),
    }
}

/// For a failure before the command has started.
pub fn tell_helm(message: &str) {
    Console::open(Caller::find().as_ref()).echo(message);
}

pub async fn run(args: &PostRenderArgs, context: &Context) -> Result<Exit> {
    let caller = Caller::find();
    let mut hook = Hook {
        args,
        context,
        console: Console::open(caller.as_ref()),
        caller,
        gate: Gate::new(None, &args.fail_on),
    };
    let outcome = hook.pass_through().await;
    if let Err(error) = &outcome {
        hook.console.echo(&format!("helm rdiff: {}\n", visible_lines(&context.masked(error))));
    }
    outcome
}

struct Hook<'a> {
    args: &'a PostRenderArgs,
    context: &'a Context,
    caller: Option<Caller>,
    console: Console,
    gate: Gate,
}

impl Hook<'_> {
    async fn pass_through(&mut self) -> Result<Exit> {
        let input = compute(|| files::read("-".as_ref(), u64::MAX))
            .await?
            .context("cannot read the manifest")?;
        let manifest = run_own_renderer(self.args, input).await?;

        // Under `helm template`, or our own `upgrade`, nothing is about to be written.
        let only_renders = self.caller.as_ref().is_some_and(Caller::only_renders);
        if !only_renders && self.context.env.flag(RENDERING_FOR_US) != Some(true) {
            let reviewed = AssertUnwindSafe(self.review(&manifest)).catch_unwind().await;
            match reviewed.unwrap_or_else(|_| Err(anyhow!("helm rdiff itself failed"))) {
                Ok(None) => {}
                Ok(Some(objection)) => {
                    self.console.say(&format!("helm rdiff stopped the upgrade: {objection}.\n"));
                    return Ok(Exit::ConditionHolds);
                }
                Err(error)
                    if self.args.confirm
                        || self.args.expect.is_some()
                        || self.gate.is_asked_for() =>
                {
                    return Err(error.context(
                        "the upgrade is stopped, as there is no telling what it would do",
                    ));
                }
                Err(error) => {
                    let why = visible_lines(&self.context.masked(&error));
                    self.console.say(&format!(
                        "helm rdiff has no diff to show, and the upgrade goes on: {why}\n"
                    ));
                }
            }
        }
        files::write_patiently(std::io::stdout(), &manifest)
            .context("cannot hand the manifest back")?;
        Ok(Exit::Done)
    }

    /// Reports on the upgrade, and gives the reason to stop it if there is one.
    async fn review(&mut self, input: &[u8]) -> Result<Option<String>> {
        let delivery = Delivery::new(&self.args.output, &self.context.env)?;
        let plan = match self.plan(input).await {
            Ok(plan) => plan,
            Err(error) => {
                write_failure(
                    &self.args.output,
                    &self.context.env,
                    self.args.release.as_deref(),
                    self.context.masked(&error),
                )?;
                return Err(error);
            }
        };
        let is_terminal = self.console.is_terminal();
        self.console.say(&delivery.render(&plan, is_terminal)?);
        self.console.say(&delivery.remarks(&plan, is_terminal));
        delivery.write_files(&plan)?;
        let mut findings = plan.releases.iter().flat_map(|report| &report.findings);
        if findings.any(|finding| finding.kind == FindingKind::Unapproved) {
            return Ok(Some("it is not the approved one".to_owned()));
        }
        match self.gate.check(&plan) {
            Passage::Holds(condition) => return Ok(Some(format!("--fail-on {condition} holds"))),
            Passage::CannotTell(condition) => {
                return Ok(Some(format!("--fail-on {condition} may hold")));
            }
            Passage::Open if !self.args.confirm => return Ok(None),
            Passage::Open => {}
        }
        let unseen = if is_terminal { String::new() } else { delivery.render(&plan, true)? };
        let confirmed = compute(move || console::confirm(&unseen))
            .await?
            .context("--confirm needs a terminal to ask on")?;
        Ok((!confirmed).then(|| "it was not confirmed".to_owned()))
    }

    /// The manifest does not say which of its texts came from a secret value. Helm's flags do.
    async fn note_secrets_of_caller(&mut self, env: &Environment) {
        let Some(caller) = &self.caller else { return };
        let Some(line) = &caller.line else { return };
        let locate = |name: &str| caller.locate(name);
        let unread =
            note_values_of_caller(&line.values.input(), &env.helm(), locate, &self.context.secrets)
                .await;
        if !unread.is_empty() {
            let sources = visible_lines(&unread.join(" and "));
            self.console.say(&format!(
                "helm rdiff cannot read {sources} after Helm, so it knows the secrets from there \
                 only by how they stand in the manifest.\n"
            ));
        }
    }

    async fn plan(&mut self, input: &[u8]) -> Result<Masked<Plan>> {
        let (args, context) = (self.args, self.context);
        let Call { release, env, mut flags } =
            Call::settle(args, &context.env, self.caller.as_ref())?;
        self.note_secrets_of_caller(&env).await;
        let mut options =
            args.compare.options(&env, load_config(args.compare.config.as_deref())?.ignore)?;
        // Helm 4 lays the text out anew around a post-renderer.
        options.ignore_layout = true;
        options.no_hooks |= flags.no_hooks;
        flags.no_hooks = options.no_hooks;
        let mut evidence = args.evidence.mode();
        if let Some(path) = &args.expect {
            let approved = report::read(path)
                .with_context(|| format!("cannot read the plan {}", path.display()))?;
            let approved = Plan::clone(&approved);
            // What a webhook adds in a dry run would differ from a plan that was made by reads
            // alone.
            if evidence == EvidenceMode::Auto && is_from_reads_alone(&approved) {
                evidence = EvidenceMode::Local;
            }
            options.approved = Some(Arc::new(approved));
        }
        let new = manifest::parse(input).context("cannot read the manifest")?;
        let spec = ReleaseSpec::new(env.release(&release), manifest::task(new, flags, evidence));
        let report =
            Pipeline::new(env.access(), context.secrets.clone()).report(&spec, &options).await?;
        Ok(report.into_iter().collect())
    }
}

/// A plan whose writes needed no dry run has no evidence of the server's either, but leaves nothing
/// unchecked.
fn is_from_reads_alone(plan: &Plan) -> bool {
    let mut entries = plan.releases.iter().flat_map(|report| &report.objects);
    entries.all(|entry| entry.evidence == Evidence::Local)
        && plan.releases.iter().any(|report| report.unchecked.is_some())
}

async fn run_own_renderer(args: &PostRenderArgs, input: Vec<u8>) -> Result<Vec<u8>> {
    let Some(program) = &args.renderer else { return Ok(input) };
    let name = program.display();
    let mut command = tokio::process::Command::new(program);
    command.args(&args.renderer_arg).stdin(Stdio::piped()).stdout(Stdio::piped());
    let child = Process::start(&mut command)
        .with_context(|| format!("cannot run the post-renderer {name}"))?;
    let output = child.output(&input).await?;
    ensure!(output.status.success(), "the post-renderer {name} failed: {}", output.status);
    ensure!(
        !output.stdout.trim_ascii().is_empty() || input.trim_ascii().is_empty(),
        "the post-renderer {name} printed nothing, which would delete the release's objects"
    );
    Ok(output.stdout)
}
