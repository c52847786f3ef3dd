//! A chart that is on this machine, with its values read, ready for any number of renders.

use super::chart_files::{ChartFiles, ValuesContext};
use super::compute::compute;
use super::post_rendering::post_render;
use super::secrets::Secrets;
use super::shared::Shared;
use super::spec::ChartSpec;
use super::values_input::OpenValues;
use crate::flux::PostRendering;
use crate::io::helm::RenderRequest;
use crate::model::helm_behaviour::HelmBehaviour;
use crate::model::manifest::Manifest;
use crate::values::Arguments;
use anyhow::{Result, anyhow};
use std::sync::Arc;

pub struct OpenChart {
    pub request: RenderRequest,
    pub arguments: Arc<Arguments>,
    pub files: ChartFiles,
    post_rendering: Option<Arc<PostRendering>>,
}

impl OpenChart {
    pub async fn open(
        spec: &ChartSpec,
        release: &str,
        shared: &Shared,
        secrets: &Secrets,
    ) -> Result<Self> {
        let OpenValues { arguments, streams } =
            OpenValues::open(&spec.values, shared, secrets).await?;
        let chart = shared.locate(&spec.chart, &spec.source).await?;
        let mut post_rendering = spec.post_rendering.clone();
        if let Some(rules) = &mut post_rendering
            && !HelmBehaviour::of(shared.helm_version().await?).cuts_final_newlines
        {
            // This Helm's render does not show where they would be cut.
            Arc::make_mut(rules).cuts_final_newlines = false;
        }
        let request = RenderRequest {
            release: release.to_owned(),
            chart: chart.path.clone(),
            values: spec.values.clone(),
            streams,
            options: spec.render.clone(),
            // A pulled chart has been verified already.
            other_flags: if chart.is_pulled() { Vec::new() } else { spec.source.flags() },
        };
        Ok(Self { request, arguments, files: ChartFiles::at(chart.path.clone()), post_rendering })
    }

    /// A render of it, as Flux would store that. Helm's own post-renderer has run already.
    pub async fn post_rendered(&self, manifest: Manifest) -> Result<Manifest> {
        match &self.post_rendering {
            Some(rules) => post_render(manifest, rules).await,
            None => Ok(manifest),
        }
    }

    /// Notes the secrets among the chart's defaults.
    pub async fn note_defaults(&self, secrets: &Secrets) -> Result<()> {
        // Helm is still writing the chart's dependencies, and what is loaded now would be kept.
        if self.request.options.dependency_update {
            return Ok(());
        }
        let (chart, secrets) = (self.files.chart().await?.clone(), secrets.clone());
        compute(move || secrets.add_defaults(&chart)).await
    }

    /// Adds to an error of Helm's where the values that it speaks of were written.
    pub async fn explain(&self, error: anyhow::Error, values: ValuesContext) -> anyhow::Error {
        if error.is::<crate::io::cluster::Error>() {
            return error;
        }
        let message = format!("{error:#}");
        match self.files.blame(message.clone(), self.arguments.clone(), values).await {
            Some(blame) => anyhow!("{message}\n{blame}"),
            None => error,
        }
    }
}
