//! Previews the drift of many releases at once. They share their lists of live objects.

use super::compute::compute;
use super::gather;
use super::job::{Job, revision_of};
use super::stored::StoredManifests;
use crate::engine::drift::{ObjectDrift, ReleaseDrift};
use crate::io::cluster::Likely;
use crate::io::cluster::{self, Client, Revisions};
use crate::model::live::Snapshot;
use crate::model::manifest::Manifest;
use crate::model::operation::Operation;
use crate::model::ownership::Owner;
use crate::model::release::{History, Status};
use crate::object::ObjectRef;
use crate::report::Notice;
use crate::report::preview::{Basis, Heading, LiveState, Preview};
use anyhow::{Context, Result, bail};
use futures::future::join_all;
use std::collections::BTreeMap;
use std::sync::Arc;

/// How often a release is read, when upgrades keep landing meanwhile.
const ATTEMPTS: usize = 3;

/// A release whose records have been read.
pub struct Opened {
    history: History,
    owner: Owner,
    stored: StoredManifests,
    /// The kinds of its objects.
    kinds: Snapshot,
}

impl Opened {
    /// `None` for an uninstalled release that a list turned up, and that nobody asked for by name.
    pub async fn read(job: &Job<'_>, listed: Option<&Revisions>) -> Result<Option<Self>> {
        job.session.client.start_discovery();
        match job.history(listed).await?.with_context(|| job.absence())? {
            history if !history.is_uninstalled() => Self::of(job, history).await.map(Some),
            _ if listed.is_some() => Ok(None),
            _ => bail!("it is uninstalled"),
        }
    }

    async fn of(job: &Job<'_>, history: History) -> Result<Self> {
        let (owner, records) = (job.owner(Some(&history)), history.clone());
        let mut stored = compute(move || StoredManifests::parse(&records)).await??;
        let mut kinds = Snapshot::default();
        gather::kinds(&job.session.client, &stored.resources(), &mut kinds).await?;
        stored.resolve_namespaces(&owner.namespace, &kinds);
        Ok(Self { history, owner, stored, kinds })
    }

    /// About how much memory its objects take, in bytes of manifest. Each counts 1 KiB more, for
    /// what the server adds to it.
    pub fn weight(&self) -> usize {
        let resources = self.stored.resources();
        resources
            .iter()
            .map(|resource| 1024 + if resource.in_list { 0 } else { resource.text.len() })
            .sum()
    }
}

/// The live objects of several releases.
struct LiveObjects {
    cluster: Snapshot,
    failures: BTreeMap<ObjectRef, cluster::Error>,
}

impl LiveObjects {
    async fn read(client: &Client, releases: &[&Opened]) -> Self {
        let mut cluster = Snapshot::default();
        for release in releases {
            cluster.kinds.extend(release.kinds.kinds.clone());
            cluster.minor_version = release.kinds.minor_version;
        }
        let resources: Vec<_> =
            releases.iter().flat_map(|release| release.stored.resources()).collect();
        let failures = gather::objects(client, &resources, Likely::Present, &mut cluster).await;
        Self { cluster, failures }
    }

    /// One release's share.
    fn of(&self, release: &Opened) -> Result<Snapshot> {
        let mut own = Snapshot { kinds: self.cluster.kinds.clone(), ..Snapshot::default() };
        own.minor_version = self.cluster.minor_version;
        for object in release.stored.resources().into_iter().map(|resource| &resource.object) {
            if let Some(error) = self.failures.get(object) {
                return Err(error.clone().into());
            }
            own.objects.extend(
                self.cluster.objects.get(object).map(|live| (object.clone(), live.clone())),
            );
        }
        Ok(own)
    }
}

/// `None` where `Opened::read` finds nothing to check.
pub async fn preview_one(job: &Job<'_>, listed: Option<&Revisions>) -> Result<Option<Preview>> {
    let Some(release) = Opened::read(job, listed).await? else { return Ok(None) };
    preview_all(vec![(job, release)]).await.pop().transpose()
}

/// A preview for each release, in their order.
pub async fn preview_all(releases: Vec<(&Job<'_>, Opened)>) -> Vec<Result<Preview>> {
    let Some((first, _)) = releases.first() else { return Vec::new() };
    let live = LiveObjects::read(
        &first.session.client,
        &releases.iter().map(|(_, release)| release).collect::<Vec<_>>(),
    )
    .await;
    join_all(releases.into_iter().map(|(job, release)| settled_preview(job, release, &live))).await
}

/// What an upgrade wrote after we read the record would pass for drift, so drift is believed only
/// if the record is still the newest afterwards.
async fn settled_preview(
    job: &Job<'_>,
    mut release: Opened,
    live: &LiveObjects,
) -> Result<Preview> {
    let mut cluster = live.of(&release)?;
    for _ in 0..ATTEMPTS {
        let history = release.history.clone();
        let preview = preview(job, release, cluster).await?;
        let has_drift = preview
            .live()
            .is_some_and(|live| live.drift.values().any(|drift| !drift.drifted.is_empty()));
        if !has_drift || job.session.is_current(&job.location.storage_namespace, &history).await? {
            return Ok(preview);
        }
        release = Opened::read(job, None).await?.with_context(|| job.absence())?;
        cluster = LiveObjects::read(&job.session.client, &[&release]).await.of(&release)?;
    }
    Err(cluster::Error::Changed(format!("the release {}", job.location.name)).into())
}

async fn preview(job: &Job<'_>, release: Opened, cluster: Snapshot) -> Result<Preview> {
    let (Opened { history, owner, stored, .. }, cluster) = (release, Arc::new(cluster));
    let (its_owner, its_cluster) = (owner.clone(), cluster.clone());
    let (mut drift, stored) =
        compute(move || (stored.drift(&its_owner, &its_cluster), stored)).await?;
    let (revision, status) = (history.newest.revision, history.newest.info.status);
    if status.is_pending() {
        forget_deletions(&mut drift, &stored, &cluster);
    }
    // When a CRD is deleted its objects go with it. When only a version is withdrawn they live on.
    let mut out_of_reach = Vec::new();
    for resource in
        stored.deployed.resources.iter().filter(|resource| cluster.kind(&resource.object).is_none())
    {
        let object = resource.object.clone();
        if object.group().contains('.')
            && !job.session.client.serves_in_any_version(&object).await?
        {
            drift.insert(object, ObjectDrift::missing());
        } else {
            out_of_reach.push(object);
        }
    }
    let from = Some(revision_of(history.base()));
    let live = LiveState {
        cluster,
        drift: Arc::new(drift),
        deployed_by: stored.deployed_by,
        out_of_reach,
        forecast: None,
    };
    let heading = Heading {
        owner,
        records: job.record_place(),
        cluster: None,
        operation: Operation::Drift,
        from,
        to: None,
        is_due: false,
    };
    let old = Manifest { resources: stored.deployed.resources, hooks: Vec::new() };
    let notices = if status == Status::Deployed {
        Vec::new()
    } else {
        vec![Notice::NewestIs { revision, status }]
    };
    Ok(Preview { notices, ..Preview::new(heading, old, Manifest::default(), Basis::Live(live)) })
}

/// An upgrade that is still at work has deleted what it drops, and that is no drift.
fn forget_deletions(drift: &mut ReleaseDrift, stored: &StoredManifests, cluster: &Snapshot) {
    let Some(later) = &stored.later else { return };
    let is_wanted = |object: &ObjectRef| {
        later.resources.iter().any(|resource| resource.object.id() == object.id())
    };
    drift.retain(|object, _| cluster.live(object).is_some() || is_wanted(object));
}
