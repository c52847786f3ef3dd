//! Previews of two manifests, with no live object in play.

use super::compute::compute;
use super::job::{Job, revision_of};
use super::renderer::rendering_for_us;
use super::secrets::{SecretSource, Secrets};
use super::shared::Shared;
use super::spec::{ChartSpec, Comparison, ReleaseName};
use super::stored::manifest_of;
use super::values_input::OpenValues;
use crate::io::chart::load_without_crds;
use crate::io::helm::RenderRequest;
use crate::model::live::Snapshot;
use crate::model::manifest::Manifest;
use crate::model::operation::Operation;
use crate::model::ownership::Owner;
use crate::model::release::Record;
use crate::model::scope::resolve_namespaces;
use crate::report::Notice;
use crate::report::manifests::pair_by_template;
use crate::report::preview::{Basis, Heading, Preview};
use anyhow::{Context, Result, ensure};
use std::sync::Arc;

pub async fn preview(
    shared: &Shared,
    release: &ReleaseName,
    comparison: &Comparison,
    secrets: &Secrets,
) -> Result<Preview> {
    match comparison {
        Comparison::Revisions(first, second) => {
            revisions(&Job::open(shared, release, secrets).await?, *first, *second).await
        }
        Comparison::WithRelease(other) => {
            releases(
                &Job::open(shared, other, secrets).await?,
                &Job::open(shared, release, secrets).await?,
            )
            .await
        }
        Comparison::Charts { old, new } => {
            charts(shared, release, old.as_deref(), new, secrets).await
        }
    }
}

async fn revisions(job: &Job<'_>, first: u32, second: Option<u32>) -> Result<Preview> {
    let second = async {
        match second {
            Some(revision) => job.record(revision).await,
            None => Ok(job.existing_history().await?.newest),
        }
    };
    let (mut from, mut to) = tokio::try_join!(job.record(first), second)?;
    if from.revision > to.revision {
        std::mem::swap(&mut from, &mut to);
    }
    let owner = owner_of(job, &to);
    let (old, new) = manifests_of(from.clone(), Some(to.clone()), &owner.namespace).await?;
    Ok(between(heading(owner, Some((&from, &to))), old, new))
}

async fn releases(first: &Job<'_>, second: &Job<'_>) -> Result<Preview> {
    let read = async |job: &Job<'_>| {
        let record = job.existing_history().await?.newest;
        let owner = owner_of(job, &record);
        let (manifest, _) = manifests_of(record.clone(), None, &owner.namespace).await?;
        anyhow::Ok((record, owner, manifest))
    };
    let ((from, _, mut old), (to, owner, new)) = tokio::try_join!(read(first), read(second))?;
    let [old_chart, new_chart] =
        [&from, &to].map(|record| record.chart.metadata["name"].as_str().unwrap_or_default());
    ensure!(
        old_chart == new_chart,
        "{} and {} are releases of different charts, {old_chart} and {new_chart}",
        from.name,
        to.name
    );
    pair_by_template(old.all_mut(), new.all());
    Ok(between(heading(owner, Some((&from, &to))), old, new))
}

async fn charts(
    shared: &Shared,
    release: &ReleaseName,
    old: Option<&str>,
    spec: &ChartSpec,
    secrets: &Secrets,
) -> Result<Preview> {
    let namespace = release.namespace.clone().unwrap_or_else(|| shared.offline_namespace());
    let helm = rendering_for_us(shared.helm(), &namespace);
    let values = OpenValues::open(&spec.values, shared.helm(), secrets).await?;
    let render = async |chart: Option<&str>| {
        let Some(chart) = chart else { return Ok(Manifest::default()) };
        let request = RenderRequest {
            release: release.name.clone(),
            chart: chart.into(),
            values: spec.values.clone(),
            streams: values.streams.clone(),
            options: spec.render.clone(),
            other_flags: spec.source.flags(),
        };
        let (path, for_defaults) = (request.chart.clone(), secrets.clone());
        // Helm alone opens a chart in a repository, and tells what is wrong with a broken one.
        let defaults = compute(move || {
            if let Ok(chart) = load_without_crds(&path) {
                for_defaults.add_defaults(&chart);
            }
        });
        let (text, _) = tokio::join!(helm.template(&request), defaults);
        let text = text?;
        let manifest = compute(move || Manifest::of_text(&text, &Manifest::default())).await?;
        let manifest = manifest.context("cannot read the rendered manifest")?;
        secrets.add(SecretSource::Manifest(manifest.clone()));
        anyhow::Ok(with_namespaces(manifest, &namespace))
    };
    let (old_manifest, new) = tokio::try_join!(render(old), render(Some(&spec.chart)))?;
    let heading = heading(Owner { name: release.name.clone(), namespace: namespace.clone() }, None);
    let preview = between(heading, old_manifest, new);
    Ok(if old.is_some() {
        preview
    } else {
        Preview { basis: Basis::Nothing, notices: vec![Notice::NoCluster], ..preview }
    })
}

fn owner_of(job: &Job<'_>, record: &Record) -> Owner {
    Owner {
        name: record.name.clone(),
        namespace: record.objects_namespace(&job.location.namespace).to_owned(),
    }
}

fn heading(owner: Owner, records: Option<(&Record, &Record)>) -> Heading {
    let (from, to) = records.map(|(from, to)| (revision_of(from), revision_of(to))).unzip();
    Heading { owner, records: None, operation: Operation::Compare, from, to, is_due: false }
}

fn between(heading: Heading, old: Manifest, new: Manifest) -> Preview {
    Preview { heading, old, new, basis: Basis::OldManifest(None), chart: None, notices: Vec::new() }
}

/// The manifests of two records. With no second one, the new side is empty.
pub async fn manifests_of(
    from: Arc<Record>,
    to: Option<Arc<Record>>,
    namespace: &str,
) -> Result<(Manifest, Manifest)> {
    let parse = move || {
        let old = manifest_of(&from, &Manifest::default())?;
        let new = to.map(|to| manifest_of(&to, &old)).transpose()?.unwrap_or_default();
        anyhow::Ok((old, new))
    };
    let (old, new) = compute(parse).await??;
    Ok((with_namespaces(old, namespace), with_namespaces(new, namespace)))
}

/// Settles a manifest's namespaces where there is no cluster to ask about its kinds.
pub fn with_namespaces(mut manifest: Manifest, namespace: &str) -> Manifest {
    let definitions: Vec<_> =
        manifest.resources.iter().filter(|resource| resource.object.is_crd()).cloned().collect();
    resolve_namespaces(manifest.all_mut(), namespace, &Snapshot::default(), &definitions);
    manifest
}
