//! The flags that every command with a report shares.

use super::environment::Environment;
use super::output::OutputArgs;
use super::verdict::VerdictArgs;
use crate::report::ignore::Rule;
use crate::report::{DigestKey, ReportOptions, SecretPolicy};
use anyhow::{Context, Result};
use clap::Args;
use std::path::PathBuf;

const KEY_VARIABLE: &str = "HELM_RDIFF_PLAN_KEY";

#[derive(Clone, Debug, Args)]
pub struct ReportingArgs {
    #[command(flatten)]
    pub compare: CompareArgs,
    #[command(flatten)]
    pub output: OutputArgs,
    #[command(flatten)]
    pub verdict: VerdictArgs,
}

#[derive(Clone, Debug, Args)]
#[command(next_help_heading = "What is compared")]
pub struct CompareArgs {
    /// Leave out what matches: a path, or kind=K,namespace=NS,name=N,path=P,manager=M; may be
    /// repeated
    #[arg(long, value_name = "RULE")]
    pub ignore: Vec<Rule>,
    /// File of ignore rules [default: .rdiff.yaml, if there is one]
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Print secrets
    #[arg(long)]
    pub show_secrets: bool,
    /// Print secrets, with a Secret's data as plain text
    #[arg(long)]
    pub show_secrets_decoded: bool,
    /// Hooks do not run, and are not compared
    #[arg(long)]
    pub no_hooks: bool,
    /// Compare test hooks too
    #[arg(long)]
    pub include_tests: bool,
    /// A manifest that differs only in comments or layout is unchanged
    #[arg(long, hide_short_help = true)]
    pub normalize_manifests: bool,
    /// Show a deleted and a created object as one if they differ in less than this share of their
    /// lines
    #[arg(
        short = 'D',
        long,
        hide_short_help = true,
        value_name = "FRACTION",
        default_value_t = 0.0
    )]
    pub find_renames: f32,
}

impl CompareArgs {
    pub fn secret_policy(&self) -> SecretPolicy {
        match (self.show_secrets_decoded, self.show_secrets) {
            (true, _) => SecretPolicy::Decoded,
            (_, true) => SecretPolicy::Shown,
            _ => SecretPolicy::Masked,
        }
    }

    /// `configured` are the rules of the settings file.
    pub fn options(&self, env: &Environment, configured: Vec<Rule>) -> Result<ReportOptions> {
        let key_of = |key| {
            DigestKey::new(key).with_context(|| {
                format!("{KEY_VARIABLE} must have at least {} characters", DigestKey::SHORTEST)
            })
        };
        Ok(ReportOptions {
            secrets: self.secret_policy(),
            no_hooks: self.no_hooks,
            test_hooks: self.include_tests,
            ignore_layout: self.normalize_manifests
                || env.flag("HELM_DIFF_NORMALIZE_MANIFESTS") == Some(true),
            rename_threshold: self.find_renames,
            rules: [configured, self.ignore.clone()].concat(),
            kube_context: env.get("HELM_KUBECONTEXT").map(str::to_owned),
            names_context: false,
            approved: None,
            digest_key: env.get(KEY_VARIABLE).map(key_of).transpose()?,
        })
    }
}
