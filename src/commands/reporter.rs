//! Takes specs through the pipeline, delivers the plan, and chooses the exit code.

use super::context::{Context, Exit, load_config};
use super::delivery::Delivery;
use crate::cli::{Environment, ReportingArgs, VerdictArgs};
use crate::io::progress;
use crate::object::Value;
use crate::pipeline::{Against, EvidenceMode, Pipeline, ReleaseSpec};
use crate::report::gate::{Gate, Passage};
use crate::report::plan::{Condition, Plan, Report};
use crate::report::{Masked, ReportOptions};
use anyhow::{Result, bail};
use futures::future::join_all;
use std::cell::Cell;
use std::collections::BTreeMap;
use std::rc::Rc;

pub struct Reporter {
    pub pipeline: Pipeline,
    pub options: ReportOptions,
    delivery: Delivery,
    exit_rule: ExitRule,
    is_delivered: Rc<Cell<bool>>,
}

impl Reporter {
    /// For a command that fails on a blocker by default.
    pub fn new(args: &ReportingArgs, context: &Context) -> Result<Self> {
        // helmfile does not say whether it will force the upgrade, and takes any code but 2 for an
        // error.
        Self::failing_on(
            if context.env.is_helm_diff() { None } else { Some(Condition::Blocker) },
            args,
            context,
        )
    }

    /// Fails on bad flags and files before any work is done.
    pub fn failing_on(
        default: Option<Condition>,
        args: &ReportingArgs,
        context: &Context,
    ) -> Result<Self> {
        Ok(Self {
            pipeline: context.pipeline(),
            options: args
                .compare
                .options(&context.env, load_config(args.compare.config.as_deref())?.ignore)?,
            delivery: Delivery::new(&args.output, &context.env)?,
            exit_rule: ExitRule::new(default, &args.verdict),
            is_delivered: context.is_delivered.clone(),
        })
    }

    /// `three_way_merge` is false where the user asks for the stored manifest.
    pub fn against(&self, three_way_merge: Option<bool>, evidence: EvidenceMode) -> Against {
        match three_way_merge {
            Some(false) if self.exit_rule.gate.needs_live_objects() => {
                Against::LiveForGate(evidence)
            }
            Some(false) => Against::StoredManifest,
            Some(true) | None => Against::Live(evidence),
        }
    }

    /// A saved plan may be held against a later run.
    pub fn saves_plan(&self) -> bool {
        self.delivery.has_plan()
    }

    /// A release that cannot be previewed is the command's error.
    pub async fn one(&self, spec: &ReleaseSpec) -> Result<Exit> {
        self.conclude(self.pipeline.report(spec, &self.options).await?.into_iter().collect())
    }

    /// A release that cannot be previewed is an error in the report, beside the others.
    pub async fn many(&self, specs: &[ReleaseSpec]) -> Result<Exit> {
        self.conclude(self.pipeline.reports(specs, &self.options).await?.into_iter().collect())
    }

    /// For a source that has something to say of the run as a whole.
    pub fn with_notes(
        &self,
        reports: Vec<Masked<Report>>,
        notes: impl Iterator<Item = Masked<String>>,
    ) -> Result<Exit> {
        let mut plan: Masked<Plan> = reports.into_iter().collect();
        notes.for_each(|note| plan.add_note(note));
        self.conclude(plan)
    }

    /// As `many`, for releases by their kubeconfig contexts, where the empty one is that of `env`.
    /// A cluster that cannot be reached is an error of each of its releases.
    pub async fn in_contexts(
        &self,
        env: &Environment,
        specs: BTreeMap<String, Vec<ReleaseSpec>>,
        decrypted: Vec<Value>,
    ) -> Result<Exit> {
        let report = async |(name, specs): (&String, &Vec<ReleaseSpec>)| {
            let named = Some(("HELM_KUBECONTEXT", name.clone())).filter(|_| !name.is_empty());
            let context = Context::new(
                env.clone().overridden(named.into_iter().collect()),
                self.options.secrets,
            );
            context.secrets.add_decrypted(&decrypted);
            let options = ReportOptions {
                kube_context: context.env.get("HELM_KUBECONTEXT").map(str::to_owned),
                names_context: !name.is_empty(),
                ..self.options.clone()
            };
            let pipeline = context.pipeline();
            pipeline.reports(specs, &options).await.unwrap_or_else(|error| {
                let error = context.masked(&error);
                specs.iter().map(|spec| pipeline.failure(spec, error.clone(), &options)).collect()
            })
        };
        self.conclude(join_all(specs.iter().map(report)).await.into_iter().flatten().collect())
    }

    fn conclude(&self, plan: Masked<Plan>) -> Result<Exit> {
        progress::stage("printing");
        progress::clear();
        self.delivery.deliver(&plan)?;
        self.is_delivered.set(true);
        let exit = self.exit_rule.exit_code(&plan);
        // The process ends next, and freeing a large plan piece by piece would only delay that.
        std::mem::forget(plan);
        exit
    }
}

/// What the exit code is to say about a plan.
pub struct ExitRule {
    gate: Gate,
    is_detailed: bool,
}

impl ExitRule {
    pub fn new(default: Option<Condition>, args: &VerdictArgs) -> Self {
        Self { gate: Gate::new(default, &args.fail_on), is_detailed: args.detailed_exitcode }
    }

    pub fn exit_code(&self, plan: &Plan) -> Result<Exit> {
        if plan.releases.iter().any(|report| report.error.is_some()) {
            return Ok(Exit::CouldNotTell);
        }
        let is_worth_running = plan.releases.iter().any(|report| report.worth_running);
        match self.gate.check(plan) {
            Passage::Holds(_) => Ok(Exit::ConditionHolds),
            Passage::CannotTell(condition) => bail!(
                "this report cannot tell whether --fail-on {condition} holds. Preview the upgrade \
                 against its cluster, or leave that condition out"
            ),
            Passage::Open if self.is_detailed && is_worth_running => Ok(Exit::WorthRunning),
            Passage::Open => Ok(Exit::Done),
        }
    }
}
