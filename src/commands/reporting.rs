//! The last stage of every command with a report: build it, print it, and choose the exit code.

use super::output::Output;
use super::session::load_config;
use super::{Exit, progress, verdict};
use crate::cli::{Condition, Environment, ReportingArgs, VerdictArgs};
use crate::report::compare::{self, Facts, Options};
use crate::report::plan::{Plan, Report};
use anyhow::Result;

pub struct Reporting {
    pub options: Options,
    output: Output,
    verdict: VerdictArgs,
    default_condition: Condition,
}

impl Reporting {
    /// Fails on bad flags and files before any work is done.
    pub fn new(args: &ReportingArgs, env: &Environment) -> Result<Self> {
        Ok(Self {
            options: args.compare.options(env, load_config(args.compare.config.as_deref())?.ignore),
            output: Output::new(&args.output, env)?,
            verdict: args.verdict.clone(),
            // helmfile does not say whether it will force the upgrade, and takes any other code than 2 for an error.
            default_condition: if env.is_helm_diff() { Condition::None } else { Condition::Blocker },
        })
    }

    pub fn failing_on(self, default_condition: Condition) -> Self {
        Self { default_condition, ..self }
    }

    pub fn conclude(&self, facts: Facts) -> Result<Exit> {
        self.deliver(vec![compare::report(facts, &self.options)])
    }

    pub fn deliver(&self, reports: Vec<Report>) -> Result<Exit> {
        let plan = Plan::of(reports);
        progress::stage("printing");
        progress::clear();
        self.output.print(&plan)?;
        let exit = verdict::exit_code(&plan, &self.verdict, self.default_condition);
        // The process ends next, and freeing a large plan piece by piece would only delay that.
        std::mem::forget(plan);
        Ok(exit)
    }
}
