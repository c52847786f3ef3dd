//! Previews of charts that are rendered with no cluster.

use super::chart_files::ValuesContext;
use super::compute::compute;
use super::open_chart::OpenChart;
use super::probes::{self, Means, Render};
use super::renderer::rendering_for_us;
use super::secrets::{SecretSource, Secrets};
use super::shared::Shared;
use super::spec::{ChartSpec, ReleaseName};
use super::values_input::OpenValues;
use crate::io::helm::Helm;
use crate::model::manifest::Manifest;
use crate::model::operation::Operation;
use crate::model::ownership::Owner;
use crate::model::scope::with_namespaces;
use crate::report::Notice;
use crate::report::preview::{Basis, Heading, Preview};
use anyhow::{Context, Result};
use serde_json::Value;

/// Renders for one release in one namespace.
struct Offline<'a> {
    shared: &'a Shared,
    helm: Helm,
    owner: Owner,
    secrets: &'a Secrets,
}

/// The `old` chart, if there is one, gets the new one's values.
pub async fn preview(
    shared: &Shared,
    release: &ReleaseName,
    old: Option<&str>,
    spec: &ChartSpec,
    secrets: &Secrets,
) -> Result<Preview> {
    let namespace = release.namespace.clone().unwrap_or_else(|| shared.offline_namespace());
    let helm = rendering_for_us(shared.helm(), &namespace);
    let offline =
        Offline { shared, helm, owner: Owner { name: release.name.clone(), namespace }, secrets };
    let values = OpenValues::open(&spec.values, shared.helm(), secrets).await?;
    let render_old = async {
        let Some(old) = old else { return Ok(Manifest::default()) };
        Ok(offline.render(spec, old, &values).await?.1)
    };
    let (old_manifest, (chart, new), context) = tokio::try_join!(
        render_old,
        offline.render(spec, &spec.chart, &values),
        offline.context(spec)
    )?;

    let means = Means::NoCluster { helm: &offline.helm, namespace: &offline.owner.namespace };
    let render =
        Render { chart: &chart, means, context, config: None, old: &old_manifest, new: &new };
    let traces = probes::trace(shared, render, spec.asks_why.then_some(&Value::Null)).await;
    let (basis, notices) = match old {
        Some(_) => (Basis::OldManifest(None), Vec::new()),
        None => (Basis::Nothing, vec![Notice::NoCluster]),
    };
    let heading = Heading {
        owner: offline.owner,
        records: None,
        operation: Operation::Compare,
        from: None,
        to: None,
        is_due: false,
    };
    Ok(Preview { heading, old: old_manifest, new, basis, chart: None, traces, notices })
}

impl Offline<'_> {
    async fn context(&self, spec: &ChartSpec) -> Result<ValuesContext> {
        let helm = self.shared.helm_version().await?.clone();
        Ok(ValuesContext { helm, reuse: spec.values.reuse, deployed: None })
    }

    async fn render(
        &self,
        spec: &ChartSpec,
        chart: &str,
        values: &OpenValues,
    ) -> Result<(OpenChart, Manifest)> {
        let chart =
            OpenChart::with_values(spec, chart, &self.owner.name, &self.helm, values).await?;
        // Helm tells what is wrong with a chart that cannot be loaded.
        let (text, _) =
            tokio::join!(self.helm.template(&chart.request), chart.note_defaults(self.secrets));
        let text = match text {
            Ok(text) => text,
            Err(error) => return Err(chart.explain(error.into(), self.context(spec).await?).await),
        };
        let manifest = compute(move || Manifest::of_text(&text, &Manifest::default())).await?;
        let manifest = manifest.context("cannot read the rendered manifest")?;
        self.secrets.add(SecretSource::Manifest(manifest.clone()));
        Ok((chart, with_namespaces(manifest, &self.owner.namespace)))
    }
}
