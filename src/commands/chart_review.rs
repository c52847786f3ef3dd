//! What an upgrade's report takes from the chart's own files: the origins of its values, and its `crds/`.

use super::values_input;
use crate::cli::UpgradeArgs;
use crate::io::chart::{self, Chart};
use crate::io::cluster::Client;
use crate::model::manifest::{Manifest, Resource};
use crate::model::release::Record;
use crate::pipeline::skipped_crds::{self, Skipped};
use crate::report::compare::Facts;
use crate::report::plan::Operation;
use crate::values::{Engine, Recorded, Review};
use anyhow::{Context, Result, anyhow};
use semver::Version;
use serde_json::Value;
use std::{path::Path, sync::Arc};
use tokio::task::JoinHandle;

type Files = Vec<(String, String)>;

pub struct ChartReview<'a> {
    args: &'a UpgradeArgs,
    path: &'a Path,
    client: &'a Client,
    deployed: Option<Arc<Record>>,
    chart: Option<Result<Arc<Chart>, String>>,
    /// The files of `crds/` that are being held against the cluster, and what comes of that.
    examined: Vec<String>,
    examinations: Vec<JoinHandle<Vec<Skipped>>>,
    enabled: Vec<String>,
    values: Option<JoinHandle<Review>>,
}

fn recorded(record: &Record) -> Recorded<'_> {
    Recorded { config: &record.config, defaults: &record.chart.values }
}

impl<'a> ChartReview<'a> {
    pub fn new(args: &'a UpgradeArgs, path: &'a Path, client: &'a Client, deployed: Option<Arc<Record>>) -> Self {
        Self {
            args,
            path,
            client,
            deployed,
            chart: None,
            examined: Vec::new(),
            examinations: Vec::new(),
            enabled: Vec::new(),
            values: None,
        }
    }

    async fn load(&mut self) -> Result<&Arc<Chart>> {
        if self.chart.is_none() {
            let path = self.path.to_owned();
            self.chart = Some(
                tokio::task::spawn_blocking(move || {
                    chart::load(&path).map(Arc::new).map_err(|error| format!("{:#}", anyhow!(error)))
                })
                .await?,
            );
        }
        self.chart.as_ref().context("the chart was not read")?.as_ref().map_err(|error| anyhow!("{error}"))
    }

    async fn crd_files(&mut self, helm: &Version, config: &Value) -> Result<Files> {
        let chart = self.load().await?;
        if !has_crds(chart) {
            return Ok(Vec::new());
        }
        Ok(Engine::new(chart, helm).crds(config)?.into_iter().map(|file| (file.path, file.text)).collect())
    }

    fn examine(&mut self, mut files: Files) {
        self.enabled = files.iter().map(|(path, _)| path.clone()).collect();
        files.retain(|(path, _)| !self.examined.contains(path));
        self.examined.extend(files.iter().map(|(path, _)| path.clone()));
        self.examinations.push(tokio::spawn(skipped_crds::examine(self.client.clone(), files)));
    }

    /// Does while Helm renders what does not depend on the render. Whatever fails here fails again later.
    pub async fn begin(&mut self, helm: &Version, reads_live: bool) {
        // Helm is still writing the chart's dependencies.
        if self.args.render.dependency_update {
            return;
        }
        let Ok(label) = self.load().await.map(|chart| format!("{}-{}", chart.name, chart.version)) else { return };
        if let Some(deployed) =
            self.deployed.clone().filter(|deployed| reads_live && deployed.chart_label() != Some(label))
            && let Ok(files) = self.crd_files(helm, &deployed.config).await
        {
            self.examine(files);
        }
    }

    /// The CRDs that belong in the comparison. For an upgrade there are none, and it looks for those left behind instead.
    pub async fn crds_to_install(
        &mut self,
        helm: &Version,
        rendered: &Record,
        reads_live: bool,
    ) -> Result<Vec<Resource>> {
        let wanted =
            if reads_live { self.deployed.is_none() && !self.args.skip_crds } else { self.args.render.include_crds };
        if wanted {
            let files = self.crd_files(helm, &rendered.config).await.context("cannot read the chart's crds/")?;
            return Ok(Manifest::resources_of_files(&files)?);
        }
        let is_another_chart = |deployed: &Arc<Record>| {
            deployed.chart.metadata != rendered.chart.metadata
                || deployed.chart.crds_fingerprint != rendered.chart.crds_fingerprint
        };
        if reads_live
            && self
                .deployed
                .as_ref()
                .is_some_and(|deployed| self.args.render.include_crds || is_another_chart(deployed))
            && let Ok(files) = self.crd_files(helm, &rendered.config).await
        {
            self.examine(files);
        }
        Ok(Vec::new())
    }

    /// Starts on the values, beside the dry runs.
    pub async fn trace_values(&mut self, helm: &Version, rendered: &Arc<Record>) {
        // A record read through Helm lacks the old defaults, so every value would look new.
        if self.deployed.as_ref().is_some_and(|deployed| deployed.chart.metadata.is_null()) {
            return;
        }
        let (args, helm, deployed, rendered) =
            (self.args.values.clone(), helm.clone(), self.deployed.clone(), rendered.clone());
        let chart = self.load().await.cloned();
        self.values = Some(tokio::task::spawn_blocking(move || match chart {
            Ok(chart) => {
                values_input::review(&chart, &args, &helm, deployed.as_deref().map(recorded), recorded(&rendered))
            }
            Err(error) => Review {
                warnings: vec![format!("The values and crds/ were not reviewed: {error}.")],
                ..Review::default()
            },
        }));
    }

    pub async fn finish(self, facts: &mut Facts) -> Result<()> {
        if let Some(values) = self.values {
            let review = values.await?;
            facts.report.values = review.changes;
            facts.report.warnings.extend(review.warnings);
        }
        let skipped: Vec<_> =
            futures::future::join_all(self.examinations).await.into_iter().flatten().flatten().collect();
        let skipped: Vec<_> = skipped.iter().filter(|crd| self.enabled.contains(&crd.file)).collect();
        if facts.report.operation == Operation::Upgrade {
            facts.report.consequences.extend(skipped_crds::consequences(&skipped));
        }
        Ok(())
    }
}

fn has_crds(chart: &Chart) -> bool {
    !chart.crds.is_empty() || chart.subcharts.iter().any(has_crds)
}
