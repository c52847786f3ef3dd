//! Previews of two manifests, with no live object in play.

use super::compute::compute;
use super::job::{Job, revision_of};
use super::offline;
use super::secrets::Secrets;
use super::shared::Shared;
use super::spec::{Comparison, ReleaseName};
use super::stored::manifest_of;
use crate::model::manifest::Manifest;
use crate::model::operation::Operation;
use crate::model::ownership::Owner;
use crate::model::release::Record;
use crate::model::scope::with_namespaces;
use crate::report::manifests::pair_by_template;
use crate::report::plan::Revision;
use crate::report::preview::{Basis, Heading, Preview};
use anyhow::{Result, ensure};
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
        Comparison::Sides(old, new) => offline::compare(shared, release, old, new, secrets).await,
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
    Ok(between(heading(owner, &from, &to), old, new))
}

async fn releases(first: &Job<'_>, second: &Job<'_>) -> Result<Preview> {
    let read = async |job: &Job<'_>| {
        let record = job.existing_history().await?.newest;
        let owner = owner_of(job, &record);
        let (manifest, _) = manifests_of(record.clone(), None, &owner.namespace).await?;
        anyhow::Ok((record, owner, manifest))
    };
    let ((from, old_owner, mut old), (to, owner, new)) =
        tokio::try_join!(read(first), read(second))?;
    let [old_chart, new_chart] =
        [&from, &to].map(|record| record.chart.metadata["name"].as_str().unwrap_or_default());
    ensure!(
        old_chart == new_chart,
        "{} and {} are releases of different charts, {old_chart} and {new_chart}",
        from.name,
        to.name
    );
    pair_by_template(old.all_mut(), new.all());
    let side = |owner: &Owner, record: &Record| {
        let release = Some(format!("{}/{}", owner.namespace, owner.name));
        Some(Revision { release, ..revision_of(record) })
    };
    let heading = Heading {
        from: side(&old_owner, &from),
        to: side(&owner, &to),
        ..heading(owner, &from, &to)
    };
    Ok(between(heading, old, new))
}

fn owner_of(job: &Job<'_>, record: &Record) -> Owner {
    Owner {
        name: record.name.clone(),
        namespace: record.objects_namespace(&job.location.namespace).to_owned(),
    }
}

fn heading(owner: Owner, from: &Record, to: &Record) -> Heading {
    let (from, to) = (Some(revision_of(from)), Some(revision_of(to)));
    Heading {
        owner,
        records: None,
        cluster: None,
        operation: Operation::Compare,
        from,
        to,
        is_due: false,
    }
}

fn between(heading: Heading, old: Manifest, new: Manifest) -> Preview {
    Preview::new(heading, old, new, Basis::OldManifest(None))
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
