//! The one way from a `ReleaseSpec` to a masked report: read, render, predict, confirm, mask.
//!
//! Whoever has specs calls `Pipeline::report` or `Pipeline::reports`, and needs no thought about
//! secrets.

mod admission;
mod background;
mod baseline;
mod chart_files;
mod compare;
mod compute;
mod drift;
mod dry_runs;
mod forecast;
mod gather;
mod history;
mod hot_fix;
mod job;
mod offline;
mod open_chart;
mod order;
mod post_rendering;
mod probes;
mod renderer;
mod rights;
mod secrets;
mod session;
mod shared;
mod skipped_crds;
mod spec;
mod stored;
mod surroundings;
mod task;
mod upgrade;
mod values;
mod values_input;

pub(crate) use compute::compute;
pub(crate) use renderer::RENDERING_FOR_US;
pub use secrets::Secrets;
pub use session::Access;
pub use spec::*;
pub(crate) use values_input::note_values_of_caller;

use crate::io::cluster::{self, ApiResource, Revisions};
use crate::io::progress;
use crate::object::ObjectRef;
use crate::report::plan::Report;
use crate::report::preview::Preview;
use crate::report::{Masked, ReportOptions};
use anyhow::{Context, Result, bail};
use drift::Opened;
use futures::future::{join_all, try_join_all};
use job::Job;
use order::Order;
use shared::Shared;
use std::sync::Arc;
use task::{Previewer, operation_of};
use tokio::sync::Semaphore;
use values::ChartValues;

/// How many releases are rendered and predicted at a time.
const PREVIEWS_IN_FLIGHT: usize = 8;
const DRIFT_RECORDS_IN_FLIGHT: usize = 50;
/// Drift checks share their lists in batches of about this many bytes of manifest, which bounds
/// memory.
const DRIFT_BATCH_WEIGHT: usize = 8 << 20;

pub struct Pipeline {
    shared: Shared,
    /// Those that an error of this pipeline may quote.
    secrets: Secrets,
}

impl Pipeline {
    /// Connects only once a spec needs the cluster. Mask any error of the pipeline with `secrets`.
    pub fn new(access: Access, secrets: Secrets) -> Self {
        Self { shared: Shared::new(access), secrets }
    }

    /// The report of one release, or none if there is nothing to report on.
    pub async fn report(
        &self,
        spec: &ReleaseSpec,
        options: &ReportOptions,
    ) -> Result<Option<Masked<Report>>> {
        let secrets = Secrets::default();
        // The command may know more, as the post-renderer knows Helm's values.
        secrets.add_all_of(&self.secrets);
        let previewer =
            Previewer { shared: &self.shared, secrets: &secrets, groundwork: Arc::default() };
        let report = mask(previewer.preview(spec).await, &secrets, options).await;
        if report.is_err() {
            self.secrets.add_all_of(&secrets);
        }
        report
    }

    /// The reports of many releases: drift checks first, and otherwise in the order given. One
    /// release's trouble goes into its report, and only trouble with the connection ends the run.
    pub async fn reports(
        &self,
        specs: &[ReleaseSpec],
        options: &ReportOptions,
    ) -> Result<Vec<Masked<Report>>> {
        let (drift_checks, others): (Vec<_>, Vec<_>) =
            specs.iter().partition(|spec| matches!(spec.task, Task::Drift { .. }));
        let mut reports = self.drift_reports(&drift_checks, options).await?;
        let (order, turns) = (Order::of(&others), Semaphore::new(PREVIEWS_IN_FLIGHT));
        let known_to_all = Secrets::default();
        known_to_all.add_all_of(&self.secrets);
        let tally = progress::Tally::of(others.len(), "releases");
        let report = async |(at, spec): (usize, &&ReleaseSpec)| {
            let (groundwork, secrets) =
                (order.groundwork_for(at, &spec.groundwork).await, Secrets::default());
            secrets.add_all_of(&known_to_all);
            let _turn = turns.acquire().await;
            let previewer = Previewer { shared: &self.shared, secrets: &secrets, groundwork };
            let preview = previewer.preview(spec).await;
            order.finish(at, &previewer.groundwork, preview.as_ref().ok().and_then(Option::as_ref));
            let report = self.conclude(spec, preview, &secrets, options).await;
            tally.add_one();
            report
        };
        reports.extend(
            try_join_all(others.iter().enumerate().map(report)).await?.into_iter().flatten(),
        );
        Ok(reports)
    }

    async fn drift_reports(
        &self,
        specs: &[&ReleaseSpec],
        options: &ReportOptions,
    ) -> Result<Vec<Masked<Report>>> {
        let (mut reports, mut batch) = (Vec::new(), Vec::new());
        let mut groups = specs.chunks(DRIFT_RECORDS_IN_FLIGHT).peekable();
        while let Some(group) = groups.next() {
            for (spec, opened) in
                group.iter().zip(join_all(group.iter().map(|spec| self.open_for_drift(spec))).await)
            {
                match opened? {
                    (job, Ok(Some(release))) => batch.push((*spec, job, release)),
                    (_, Ok(None)) => {}
                    (job, Err(error)) => reports
                        .extend(self.conclude(spec, Err(error), &job.secrets, options).await?),
                }
            }
            progress::stage(format!(
                "checking {} of {} releases",
                reports.len() + batch.len(),
                specs.len()
            ));
            if groups.peek().is_none()
                || batch.iter().map(|(.., release)| release.weight()).sum::<usize>()
                    > DRIFT_BATCH_WEIGHT
            {
                reports.extend(self.check_drift(std::mem::take(&mut batch), options).await?);
            }
        }
        reports.sort_by(|left, right| {
            (&left.namespace, &left.name).cmp(&(&right.namespace, &right.name))
        });
        Ok(reports)
    }

    async fn open_for_drift(
        &self,
        spec: &ReleaseSpec,
    ) -> Result<(Job<'_>, Result<Option<Opened>>)> {
        let listed = if let Task::Drift { listed } = &spec.task { listed.as_ref() } else { None };
        let job = Job::open(&self.shared, &spec.release, &Secrets::default()).await?;
        let release = Opened::read(&job, listed).await;
        Ok((job, release))
    }

    async fn check_drift(
        &self,
        batch: Vec<(&ReleaseSpec, Job<'_>, Opened)>,
        options: &ReportOptions,
    ) -> Result<Vec<Masked<Report>>> {
        let (jobs, releases): (Vec<_>, Vec<_>) =
            batch.into_iter().map(|(spec, job, release)| ((spec, job), release)).unzip();
        let previews =
            drift::preview_all(jobs.iter().map(|(_, job)| job).zip(releases).collect()).await;
        let reports = jobs.iter().zip(previews).map(|((spec, job), preview)| {
            self.conclude(spec, preview.map(Some), &job.secrets, options)
        });
        Ok(try_join_all(reports).await?.into_iter().flatten().collect())
    }

    /// The report of one release among many, whether its preview succeeded or not.
    async fn conclude(
        &self,
        spec: &ReleaseSpec,
        preview: Result<Option<Preview>>,
        secrets: &Secrets,
        options: &ReportOptions,
    ) -> Result<Option<Masked<Report>>> {
        let error = match mask(preview, secrets, options).await {
            Ok(report) => return Ok(report),
            Err(error) => error,
        };
        if error.downcast_ref().is_some_and(cluster::Error::concerns_the_connection) {
            self.secrets.add_all_of(secrets);
            return Err(error);
        }
        let error = Masked::of_message(&format!("{error:#}"), &secrets.all(), options.secrets);
        Ok(Some(self.failure(spec, error, options)))
    }

    /// The report of a release that could not be previewed.
    pub fn failure(
        &self,
        spec: &ReleaseSpec,
        error: Masked<String>,
        options: &ReportOptions,
    ) -> Masked<Report> {
        let ReleaseName { name, namespace, storage_namespace } = spec.release.clone();
        let heading = Report {
            name,
            namespace: namespace
                .or(storage_namespace)
                .unwrap_or_else(|| self.shared.offline_namespace()),
            kube_context: options.kube_context.clone().filter(|_| options.names_context),
            operation: operation_of(&spec.task),
            ..Report::default()
        };
        Masked::of_failure(&heading, error)
    }

    /// For a source of releases that reads the cluster itself.
    pub(crate) async fn client(&self) -> Result<cluster::Client> {
        Ok(self.shared.session().await?.client.clone())
    }

    pub(crate) async fn helm_version(&self) -> Result<&semver::Version> {
        self.shared.helm_version().await
    }

    pub(crate) fn default_namespace(&self) -> String {
        self.shared.offline_namespace()
    }

    /// The releases in a namespace, by default the context's. The selector applies as in
    /// `helm list`.
    pub(crate) async fn releases_in(
        &self,
        namespace: Option<&str>,
        selector: &str,
    ) -> Result<Vec<Revisions>> {
        let session = self.shared.session().await?;
        let namespace = namespace.unwrap_or(&session.default_namespace);
        let releases = self.list(Some(namespace), selector).await?;
        // A mistyped namespace has no drift either, and must not pass for a clean one.
        let api = ApiResource {
            api_version: "v1".into(),
            plural: "namespaces".into(),
            namespaced: false,
        };
        if releases.is_empty() {
            match session.client.object(&api, &ObjectRef::namespace(namespace)).await {
                Ok(None) => bail!("the namespace {namespace} does not exist"),
                Ok(Some(_)) | Err(cluster::Error::Forbidden { .. }) => {}
                Err(error) => return Err(error.into()),
            }
        }
        Ok(releases)
    }

    pub(crate) async fn all_releases(&self, selector: &str) -> Result<Vec<Revisions>> {
        self.list(None, selector).await
    }

    async fn list(&self, namespace: Option<&str>, selector: &str) -> Result<Vec<Revisions>> {
        progress::stage("finding the releases");
        let session = self.shared.session().await?;
        session.client.start_discovery();
        let storage = session.storage.as_ref();
        let storage = storage
            .context("releases can be listed only from Secrets or ConfigMaps; with this HELM_DRIVER, name them")?;
        Ok(storage.releases(namespace, selector).await?)
    }

    /// For a command that shows values, and no report. A release with no name needs no cluster.
    pub(crate) async fn values(
        &self,
        release: &ReleaseName,
        chart: &ChartSpec,
    ) -> Result<ChartValues<'_>> {
        ChartValues::open(&self.shared, release, chart, &self.secrets).await
    }

    /// The same with no chart, from the release's record alone.
    pub(crate) async fn deployed_values(
        &self,
        release: &ReleaseName,
    ) -> Result<chart_files::ValuesContext> {
        values::deployed(&self.shared, release, &self.secrets).await
    }
}

async fn mask(
    preview: Result<Option<Preview>>,
    secrets: &Secrets,
    options: &ReportOptions,
) -> Result<Option<Masked<Report>>> {
    let Some(preview) = preview? else { return Ok(None) };
    let (secrets, options) = (secrets.clone(), options.clone());
    let report = compute(move || {
        let report = Masked::of_preview(&preview, secrets.beside_manifests(), &options);
        // Freeing a large preview piece by piece takes a while, and nothing need wait for that.
        rayon::spawn(move || drop(preview));
        report
    });
    report.await.map(Some)
}
