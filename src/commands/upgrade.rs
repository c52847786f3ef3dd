//! `upgrade`: what will this upgrade do?

use super::context::{Context, Exit};
use super::reporter::Reporter;
use crate::cli::{Environment, UpgradeArgs};
use crate::model::operation::ApplyFlags;
use crate::pipeline::{BaseSpec, ChartSpec, How, IfAbsent, NewSide, ReleaseSpec, Task};
use crate::sources::base::Base;
use anyhow::{Result, ensure};
use std::path::PathBuf;

pub async fn run(args: &UpgradeArgs, context: &Context) -> Result<Exit> {
    ensure!(
        !args.run.hide_secret || args.review.dry_run.is_some(),
        "Helm takes --hide-secret only with --dry-run"
    );
    let reporter = Reporter::new(&args.reporting, context)?;
    let chart = chart_of(args, &reporter);
    let task_with = |chart| task(args, chart, &context.env, &reporter);
    let mut spec = ReleaseSpec::new(context.env.release(&args.release), task_with(chart.clone()));
    let Some(name) = &args.review.base else { return reporter.one(&spec).await };

    let base = Base::export(name, &base_folder(&chart)).await?;
    let task = match base.spec_of(&chart, &context.env.helm()).await {
        Ok(chart) => chart.map(task_with),
        Err(error) => Some(Task::Unknown(format!("{error:#}"))),
    };
    spec.base = Some(BaseSpec { name: name.clone(), task, remarks: Vec::new() });
    reporter.one(&spec).await
}

/// The checkout is the one that the command runs in, or else the one that holds the chart.
fn base_folder(chart: &ChartSpec) -> PathBuf {
    let is_in_checkout = std::env::current_dir()
        .is_ok_and(|here| here.ancestors().any(|up| up.join(".git").exists()));
    Some(PathBuf::from(&chart.chart))
        .filter(|chart| !is_in_checkout && chart.is_dir())
        .unwrap_or(".".into())
}

pub(super) fn chart_of(args: &UpgradeArgs, reporter: &Reporter) -> ChartSpec {
    ChartSpec {
        asks_why: args.review.why,
        finds_generated: reporter.saves_plan(),
        ..ChartSpec::new(
            &args.chart,
            args.source.source(),
            args.values.input(),
            args.render.options(),
        )
    }
}

pub(super) fn task(
    args: &UpgradeArgs,
    chart: ChartSpec,
    env: &Environment,
    reporter: &Reporter,
) -> Task {
    let to = NewSide::Chart(Box::new(chart));
    if args.review.is_offline() {
        return Task::Render(to);
    }
    Task::Upgrade { to, if_absent: if_absent(args, env), how: how(args, env, reporter) }
}

fn if_absent(args: &UpgradeArgs, env: &Environment) -> IfAbsent {
    if args.install {
        IfAbsent::Install
    } else if env.is_helm_diff() {
        IfAbsent::Fail
    } else {
        IfAbsent::Block
    }
}

fn how(args: &UpgradeArgs, env: &Environment, reporter: &Reporter) -> How {
    let flags = ApplyFlags {
        no_hooks: args.reporting.compare.no_hooks,
        skip_crds: args.skip_crds,
        expects_kinds: args.disable_validation,
        labels: args.labels.clone(),
        ..args.run.added_to(args.apply.flags())
    };
    let labels = args.labels.iter().map(|labels| format!("--labels={labels}"));
    let three_way_merge = if flags.take_ownership {
        None
    } else {
        args.three_way_merge.or(env.flag("HELM_DIFF_THREE_WAY_MERGE"))
    };
    How {
        steering: None,
        typed_flags: args
            .apply
            .as_typed()
            .into_iter()
            .chain(args.run.as_typed())
            .chain(labels)
            .collect(),
        against: reporter.against(three_way_merge, args.evidence.mode()),
        flags,
    }
}
