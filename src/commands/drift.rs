//! `drift`: what was changed outside Helm?

use super::context::{Context, Exit};
use super::reporter::Reporter;
use crate::cli::{DriftArgs, Environment};
use crate::io::helm::{RenderOptions, ValuesInput};
use crate::pipeline::{ChartSpec, Pipeline, ReleaseName, ReleaseSpec, Task};
use crate::report::plan::Condition;
use anyhow::{Result, bail, ensure};

pub async fn run(args: &DriftArgs, context: &Context) -> Result<Exit> {
    let mut reporting = args.reporting.clone();
    reporting.output.can_have_values = args.chart.is_some();
    let reporter = Reporter::failing_on(Some(Condition::Drift), &reporting, context)?;
    if let Some(chart) = &args.chart {
        let [name] = args.releases.as_slice() else {
            bail!("--chart needs the name of one release")
        };
        let chart = ChartSpec::new(
            chart,
            args.source.source(),
            ValuesInput::default(),
            RenderOptions::default(),
        );
        let task = Task::KeepDrift(Box::new(chart));
        return reporter.one(&ReleaseSpec::new(context.env.release(name), task)).await;
    }
    let specs = if args.releases.is_empty() || args.all_namespaces || args.selector.is_some() {
        listed(args, &context.env, &reporter.pipeline).await?
    } else {
        let named = |name: &String| {
            ReleaseSpec::new(context.env.release(name), Task::Drift { listed: None })
        };
        args.releases.iter().map(named).collect()
    };
    reporter.many(&specs).await
}

async fn listed(
    args: &DriftArgs,
    env: &Environment,
    pipeline: &Pipeline,
) -> Result<Vec<ReleaseSpec>> {
    let selector = args.selector.as_deref().unwrap_or_default();
    let found = if args.all_namespaces {
        pipeline.all_releases(selector).await?
    } else {
        let here = env.release("");
        pipeline.releases_in(here.storage_namespace.or(here.namespace).as_deref(), selector).await?
    };
    for name in &args.releases {
        ensure!(found.iter().any(|release| release.name == *name), "no release {name} was found");
    }
    let mut specs = Vec::new();
    for revisions in found {
        let release = ReleaseName {
            name: revisions.name.clone(),
            namespace: Some(revisions.namespace.clone()),
            storage_namespace: None,
        };
        if args.releases.is_empty() {
            specs.push(ReleaseSpec::new(release, Task::Drift { listed: Some(revisions) }));
        } else if args.releases.contains(&release.name) {
            specs.push(ReleaseSpec::new(release, Task::Drift { listed: None }));
        }
    }
    Ok(specs)
}
