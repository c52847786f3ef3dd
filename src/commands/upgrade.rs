//! `upgrade`: what will this upgrade do?

use super::context::{Context, Exit};
use super::reporter::Reporter;
use crate::cli::{Environment, UpgradeArgs};
use crate::model::operation::ApplyFlags;
use crate::pipeline::{ChartSpec, Comparison, How, IfAbsent, NewSide, ReleaseSpec, Task};
use anyhow::{Result, ensure};

pub async fn run(args: &UpgradeArgs, context: &Context) -> Result<Exit> {
    ensure!(
        !args.run.hide_secret || args.dry_run.is_some(),
        "Helm takes --hide-secret only with --dry-run"
    );
    let reporter = Reporter::new(&args.reporting, context)?;
    let chart = Box::new(ChartSpec {
        chart: args.chart.clone(),
        source: args.source.source(),
        values: args.values.input(),
        render: args.render.options(),
        asks_why: args.why,
    });
    let task = if args.dry_run == Some(true) {
        Task::Compare(Comparison::Charts { old: None, new: chart })
    } else {
        Task::Upgrade {
            to: NewSide::Chart(chart),
            if_absent: if_absent(args, &context.env),
            how: how(args, &context.env, &reporter),
        }
    };
    reporter.one(&ReleaseSpec { release: context.env.release(&args.release), task }).await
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
