//! What a preview takes from the chart's own files: its `crds/`, and what they say about values.

use super::compute::compute;
use crate::io::chart::{self, Chart, CrdFile};
use crate::model::helm_behaviour::HelmBehaviour;
use crate::model::release::Record;
use crate::object::{FieldPath, Value, is_empty};
use crate::values::usage::{ChartUsage, suspects};
use crate::values::{
    Arguments, Engine, GivenValues, Merging, Recorded, Reuse, Review, blamed_values,
};
use anyhow::{Result, anyhow};
use semver::Version;
use std::path::PathBuf;
use std::sync::Arc;
use tokio::sync::OnceCell;

/// How many values an error names.
const MOST_BLAMED: usize = 8;

/// Clones share what is loaded.
#[derive(Clone)]
pub struct ChartFiles {
    path: PathBuf,
    loaded: Arc<Loaded<Chart>>,
    usage: Arc<Loaded<ChartUsage>>,
}

type Loaded<T> = OnceCell<Result<Arc<T>, String>>;

/// What decides a chart's values, beside the chart and the arguments.
#[derive(Clone)]
pub struct ValuesContext {
    pub helm: Version,
    pub reuse: Reuse,
    /// `None` for an install.
    pub deployed: Option<Arc<Record>>,
}

impl ValuesContext {
    pub fn engine<'a>(&'a self, chart: &'a Chart) -> Engine<'a> {
        let deployed = self.deployed.as_deref().map(recorded);
        Engine { deployed, reuse: self.reuse, ..Engine::new(chart, &self.helm) }
    }

    /// `config` is what Helm itself made of the arguments, if it was asked.
    pub async fn given(
        &self,
        arguments: Arc<Arguments>,
        config: Option<Value>,
    ) -> Result<GivenValues> {
        let context = self.clone();
        let trace =
            move || context.engine(&Chart::default()).given_values(&arguments, config.as_ref());
        Ok(compute(trace).await??)
    }
}

fn recorded(record: &Record) -> Recorded<'_> {
    Recorded { config: &record.config, defaults: &record.chart.values }
}

impl ChartFiles {
    /// Reads nothing yet.
    pub fn at(path: PathBuf) -> Self {
        Self { path, loaded: Arc::default(), usage: Arc::default() }
    }

    /// A failure shows where the files are needed.
    pub fn load_in_background(&self) {
        let files = self.clone();
        tokio::spawn(async move {
            let _ = files.chart().await;
            let _ = files.usage().await;
        });
    }

    pub async fn chart(&self) -> Result<&Arc<Chart>> {
        let path = self.path.clone();
        once(&self.loaded, move || chart::load(&path)).await
    }

    /// What the templates mention.
    pub async fn usage(&self) -> Result<&Arc<ChartUsage>> {
        let path = self.path.clone();
        once(&self.usage, move || chart::load_with_templates(&path).map(ChartUsage::of)).await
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
    pub async fn review(
        &self,
        arguments: Arc<Arguments>,
        context: ValuesContext,
        rendered: Arc<Record>,
    ) -> Result<Review> {
        // A record read through Helm lacks the old defaults, so every value would look new.
        if context.deployed.as_ref().is_some_and(|deployed| deployed.chart.metadata.is_null()) {
            return Ok(Review::default());
        }
        let chart = match self.chart().await {
            Ok(chart) => chart.clone(),
            Err(error) => {
                let warnings = vec![format!("The values and crds/ were not reviewed: {error}.")];
                return Ok(Review { warnings, ..Review::default() });
            }
        };
        let obsolete = self.obsolete_keys(&context, &rendered).await.unwrap_or_default();
        compute(move || {
            let mut review =
                context.engine(&chart).review(&arguments, recorded(&rendered), &obsolete);
            // The changes are Helm's own; only the origins and the warnings rest on the table.
            if !review.changes.is_empty() || !review.warnings.is_empty() {
                review.warnings.extend(HelmBehaviour::caveat(&context.helm));
            }
            review
        })
        .await
    }

    /// The keys that the deployed release was given, and that this chart seems not to read.
    async fn obsolete_keys(
        &self,
        context: &ValuesContext,
        rendered: &Record,
    ) -> Option<Vec<FieldPath>> {
        let deployed = context.deployed.clone()?;
        if is_empty(&deployed.config) || deployed.config == rendered.config {
            return None;
        }
        let usage = self.usage().await.ok()?.clone();
        let search = move || {
            suspects(&usage, &GivenValues::stored(&deployed.config), &deployed.chart.values)
        };
        Some(compute(search).await.ok()?.into_iter().map(|suspect| suspect.key).collect())
    }

    /// A sentence on the given values that made Helm fail with this error, if they can be found.
    pub async fn blame(
        &self,
        error: String,
        arguments: Arc<Arguments>,
        context: ValuesContext,
    ) -> Option<String> {
        let usage = self.usage().await.ok()?.clone();
        let search = move || {
            let engine = context.engine(usage.chart());
            let (lead, found) = if error.contains("specifications of the schema") {
                let resolution = engine.resolve(&arguments, &Merging::default()).ok()?;
                ("In your values", resolution.check_schemas().violations)
            } else {
                let given = engine.given_values(&arguments, None).ok()?;
                ("It speaks of your values", blamed_values(&error, usage.chart(), &given))
            };
            (!found.is_empty())
                .then(|| format!("{lead}: {}", found[..found.len().min(MOST_BLAMED)].join("; ")))
        };
        compute(search).await.ok()?
    }
}

async fn once<T: Send + Sync + 'static>(
    cell: &Loaded<T>,
    load: impl FnOnce() -> Result<T, chart::Error> + Send + 'static,
) -> Result<&Arc<T>> {
    let load = move || load().map(Arc::new).map_err(|error| format!("{:#}", anyhow!(error)));
    cell.get_or_try_init(|| compute(load)).await?.as_ref().map_err(|error| anyhow!("{error}"))
}

fn has_crds(chart: &Chart) -> bool {
    !chart.crds.is_empty() || chart.subcharts.iter().any(has_crds)
}
