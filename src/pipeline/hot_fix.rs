//! Adds to a drift check the values that would keep each edit.

use super::chart_files::ValuesContext;
use super::job::Job;
use super::open_chart::OpenChart;
use super::probes::{Means, Prober, keep};
use super::renderer::Renderer;
use super::spec::ChartSpec;
use crate::engine::tracing::Keeping;
use crate::io::progress;
use crate::model::scope::resolve_like;
use crate::report::preview::Preview;
use crate::values::{GivenValues, Reuse};
use anyhow::{Context, Result};

/// The search starts from the values of the deployed release.
pub async fn add_values(job: &Job<'_>, spec: &ChartSpec, mut preview: Preview) -> Result<Preview> {
    progress::stage("looking for values");
    let open = OpenChart::open(spec, &job.location.name, job.shared, &job.secrets);
    let (chart, history, helm) =
        tokio::try_join!(open, job.existing_history(), job.shared.helm_version())?;
    chart.note_defaults(&job.secrets).await.context("cannot load the chart")?;
    let Some(live) = preview.live() else { return Ok(preview) };

    let renderer = Renderer::open(job, &chart.request).await?;
    let deployed = history.base().clone();
    let given = GivenValues::stored(&deployed.config);
    let context =
        ValuesContext { helm: helm.clone(), reuse: Reuse::Nothing, deployed: Some(deployed) };
    let means = Means::Cluster { renderer: &renderer, history: Some(&history) };
    let prober = Prober::new(job.shared, &chart, means, context, given).checking_schema();
    let first = prober.render(&prober.given.config).await?;
    // The deployed objects know which of the chart's own kinds have no namespace.
    let prober =
        prober.against(resolve_like(first, &preview.old, &preview.heading.owner.namespace));

    let keeping = Keeping::of(&live.drift, live.cluster.clone());
    preview.traces.kept = Some(keep(&prober, &keeping, &preview.old).await?);
    Ok(preview)
}
