//! Opens a chart's values for a command that shows them, and no report.

use super::chart_files::ValuesContext;
use super::job::Job;
use super::open_chart::OpenChart;
use super::probes::{Means, Prober, unread};
use super::renderer::{Renderer, rendering_for_us};
use super::secrets::Secrets;
use super::shared::Shared;
use super::spec::{ChartSpec, ReleaseName};
use crate::engine::tracing::Unread;
use crate::model::manifest::Manifest;
use crate::model::release::History;
use crate::values::usage::ChartUsage;
use crate::values::{Arguments, Engine, Reuse};
use anyhow::{Context, Result, ensure};
use semver::Version;
use std::sync::Arc;

/// What the record of a release says about its values.
pub(super) async fn deployed(
    shared: &Shared,
    release: &ReleaseName,
    secrets: &Secrets,
) -> Result<ValuesContext> {
    let read = async { Job::open(shared, release, secrets).await?.existing_history().await };
    let (helm, history) = tokio::try_join!(shared.helm_version(), read)?;
    let record = history.base().clone();
    ensure!(
        !record.chart.metadata.is_null(),
        "Helm does not give the deployed chart's defaults with this storage driver; name the chart"
    );
    Ok(ValuesContext { helm: helm.clone(), reuse: Reuse::default(), deployed: Some(record) })
}

pub struct ChartValues<'a> {
    shared: &'a Shared,
    chart: OpenChart,
    usage: Arc<ChartUsage>,
    context: ValuesContext,
    namespace: Option<String>,
    /// `None` with no cluster. An uninstalled release has no history to take values from.
    release: Option<(Job<'a>, Option<History>)>,
}

impl<'a> ChartValues<'a> {
    /// A release with no name is rendered with no cluster.
    pub(super) async fn open(
        shared: &'a Shared,
        release: &ReleaseName,
        spec: &ChartSpec,
        secrets: &Secrets,
    ) -> Result<Self> {
        let read_release = async {
            if release.name.is_empty() {
                return Ok(None);
            }
            let job = Job::open(shared, release, secrets).await?;
            let history = Some(job.existing_history().await?).filter(|all| !all.is_uninstalled());
            Ok(Some((job, history)))
        };
        let load = async {
            let name = if release.name.is_empty() { "release" } else { &release.name };
            let chart = OpenChart::open(spec, name, shared, secrets).await?;
            let usage = chart.files.usage().await.context("cannot load the chart")?.clone();
            Ok((chart, usage))
        };
        let (helm, found, (chart, usage)) =
            tokio::try_join!(shared.helm_version(), read_release, load)?;
        let history = found.as_ref().and_then(|(_, history)| history.as_ref());
        let context = ValuesContext {
            helm: helm.clone(),
            reuse: spec.values.reuse,
            deployed: history.map(|history| history.base().clone()),
        };
        Ok(Self {
            shared,
            chart,
            usage,
            context,
            namespace: release.namespace.clone(),
            release: found,
        })
    }

    pub fn helm(&self) -> &Version {
        &self.context.helm
    }

    pub fn engine(&self) -> Engine<'_> {
        self.context.engine(self.usage.chart())
    }

    pub fn arguments(&self) -> &Arguments {
        &self.chart.arguments
    }

    /// Fails if some value is suspect and the chart does not render.
    pub async fn unread(&self) -> Result<Vec<Unread>> {
        let found = match &self.release {
            Some((job, history)) => {
                let renderer = Renderer::open(job, &self.chart.request).await?;
                self.unread_by(Means::Cluster { renderer: &renderer, history: history.as_ref() })
                    .await
            }
            None => {
                let namespace = self.namespace.clone().unwrap_or_else(|| "default".to_owned());
                let helm = rendering_for_us(self.shared.helm(), &namespace);
                self.unread_by(Means::NoCluster { helm: &helm, namespace: &namespace }).await
            }
        };
        match found {
            Ok(found) => Ok(found),
            Err(error) => Err(self.chart.explain(error, self.context.clone()).await),
        }
    }

    async fn unread_by(&self, means: Means<'_>) -> Result<Vec<Unread>> {
        let given = self.context.given(self.chart.arguments.clone(), None).await?;
        let prober = Prober::new(self.shared, &self.chart, means, self.context.clone(), given);
        unread(&prober, &Manifest::default()).await
    }
}
