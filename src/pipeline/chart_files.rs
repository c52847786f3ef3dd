//! What a preview takes from the chart's own files: the origins of its values, and its `crds/`.

use super::compute::compute;
use crate::io::chart::{self, Chart, CrdFile};
use crate::model::helm_behaviour::HelmBehaviour;
use crate::model::release::Record;
use crate::values::{Arguments, Engine, Recorded, Reuse, Review};
use anyhow::{Result, anyhow};
use semver::Version;
use serde_json::Value;
use std::path::PathBuf;
use std::sync::Arc;
use tokio::sync::OnceCell;

pub struct ChartFiles {
    path: PathBuf,
    loaded: OnceCell<Result<Arc<Chart>, String>>,
}

/// What the values of an upgrade are reviewed with.
pub struct ValuesOfUpgrade {
    pub arguments: Arc<Arguments>,
    pub reuse: Reuse,
    /// `None` for an install.
    pub deployed: Option<Arc<Record>>,
    pub rendered: Arc<Record>,
}

pub fn recorded(record: &Record) -> Recorded<'_> {
    Recorded { config: &record.config, defaults: &record.chart.values }
}

impl ChartFiles {
    /// Reads nothing yet.
    pub fn at(path: PathBuf) -> Self {
        Self { path, loaded: OnceCell::new() }
    }

    pub async fn chart(&self) -> Result<&Arc<Chart>> {
        let path = self.path.clone();
        let load = || {
            compute(move || {
                chart::load(&path).map(Arc::new).map_err(|error| format!("{:#}", anyhow!(error)))
            })
        };
        self.loaded.get_or_try_init(load).await?.as_ref().map_err(|error| anyhow!("{error}"))
    }

    /// The files of `crds/`, in the chart and in the subcharts that these values enable.
    pub async fn crds(&self, helm: &Version, config: &Value) -> Result<Vec<CrdFile>> {
        let chart = self.chart().await?.clone();
        if !has_crds(&chart) {
            return Ok(Vec::new());
        }
        let (helm, config) = (helm.clone(), config.clone());
        Ok(compute(move || Engine::new(&chart, &helm).crds(&config)).await??)
    }

    /// The values that an upgrade changes, with their origins, and warnings about them.
    pub async fn review(&self, helm: &Version, values: ValuesOfUpgrade) -> Result<Review> {
        // A record read through Helm lacks the old defaults, so every value would look new.
        if values.deployed.as_ref().is_some_and(|deployed| deployed.chart.metadata.is_null()) {
            return Ok(Review::default());
        }
        let (chart, helm) = match self.chart().await {
            Ok(chart) => (chart.clone(), helm.clone()),
            Err(error) => {
                let warnings = vec![format!("The values and crds/ were not reviewed: {error}.")];
                return Ok(Review { warnings, ..Review::default() });
            }
        };
        compute(move || {
            let deployed = values.deployed.as_deref().map(recorded);
            let engine = Engine { deployed, reuse: values.reuse, ..Engine::new(&chart, &helm) };
            let mut review = engine.review(&values.arguments, recorded(&values.rendered));
            // The changes are Helm's own; only the origins and the warnings rest on the table.
            if !review.changes.is_empty() || !review.warnings.is_empty() {
                review.warnings.extend(HelmBehaviour::caveat(&helm));
            }
            review
        })
        .await
    }
}

fn has_crds(chart: &Chart) -> bool {
    !chart.crds.is_empty() || chart.subcharts.iter().any(has_crds)
}
