//! The release as it stands in the cluster.
//!
//! What its history names is read while Helm renders. A new manifest's other objects are added as
//! previews ask for them, each once, so that all previews of the release see the same cluster.

use super::background::{Background, in_background};
use super::compute::compute;
use super::gather::{self, api_of};
use super::session::Session;
use super::spec::EvidenceMode;
use super::stored::StoredManifests;
use super::surroundings::SurroundingsReader;
use super::{admission, rights};
use crate::engine::drift::ReleaseDrift;
use crate::engine::predict::Groundwork;
use crate::engine::verdict::{Admission, Question};
use crate::io::cluster::{self, Client, Likely};
use crate::io::progress;
use crate::model::hook::Hook;
use crate::model::live::Snapshot;
use crate::model::manifest::Manifest;
use crate::model::ownership::Owner;
use crate::model::release::History;
use crate::model::resource::{Resource, is_kept};
use crate::model::scope::resolve_namespaces;
use crate::object::ObjectRef;
use anyhow::Result;
use std::collections::HashSet;
use std::sync::Arc;
use tokio::sync::Mutex;

pub struct Baseline {
    pub client: Client,
    pub owner: Owner,
    pub stored: Arc<StoredManifests>,
    pub admission: Arc<Admission>,
    pub surroundings: SurroundingsReader,
    reads: Mutex<Reads>,
    watch: Option<Watch>,
}

/// The live objects at one moment. It does not change, whatever is read later.
#[derive(Clone, Default)]
pub struct View {
    pub cluster: Arc<Snapshot>,
    pub drift: Arc<ReleaseDrift>,
    /// Whether these credentials may send dry runs, once that has been tried.
    pub may_write: Option<bool>,
}

#[derive(Default)]
struct Reads {
    view: View,
    /// A release that is uninstalled first, so that its objects count as absent.
    replaced: Option<Owner>,
    /// An object that is here and not in the snapshot is absent.
    answered: HashSet<ObjectRef>,
    /// The latest look at whether another Helm is at work.
    look: Option<Background<Result<(), cluster::Error>>>,
}

struct Watch {
    storage: cluster::Storage,
    namespace: String,
    newest: u32,
}

/// The objects that a preview needs.
pub struct Wanted<'a> {
    pub resources: Vec<&'a Resource>,
    pub hooks: Vec<&'a Hook>,
    pub likely: Likely,
}

impl Wanted<'_> {
    pub fn all(&self) -> impl Iterator<Item = &Resource> {
        self.resources.iter().copied().chain(self.hooks.iter().map(|hook| &hook.resource))
    }
}

impl Baseline {
    pub async fn read(
        session: &Session,
        owner: Owner,
        storage_namespace: &str,
        history: Option<&History>,
        evidence: EvidenceMode,
        replaced: Option<Owner>,
    ) -> Result<Self> {
        let client = session.client.clone();
        let surroundings = SurroundingsReader::new(client.clone());
        surroundings.ask(Question::about_namespace(&owner.namespace));
        let objects = read_stored(&client, &owner, history.cloned(), evidence);
        let (objects, listed) = tokio::join!(objects, admission::list(&client));
        let (stored, reads) = objects?;
        let reads = Reads { replaced, ..reads };
        let deployed = history.map(|history| &**history.base());
        let admission =
            Arc::new(Admission::new(listed.configurations, listed.has_gaps, &owner, deployed));
        let watch = session.storage.clone().zip(history).map(|(storage, history)| Watch {
            storage,
            namespace: storage_namespace.to_owned(),
            newest: history.newest.revision,
        });
        let baseline = Self {
            client,
            owner,
            stored: Arc::new(stored),
            admission,
            surroundings,
            reads: Mutex::new(reads),
            watch,
        };
        baseline.after_reading(&mut *baseline.reads.lock().await).await?;
        progress::stage("read the live objects");
        Ok(baseline)
    }

    /// Looks for another Helm, and works out the drift.
    async fn after_reading(&self, reads: &mut Reads) -> Result<()> {
        reads.look = self.watch.as_ref().map(|watch| watch.look(&self.owner.name));
        let (stored, owner, cluster) =
            (self.stored.clone(), self.owner.clone(), reads.view.cluster.clone());
        reads.view.drift = Arc::new(compute(move || stored.drift(&owner, &cluster)).await?);
        Ok(())
    }

    /// Looks up the kinds of a new manifest and of the CRDs that come before it, and settles their
    /// namespaces.
    pub async fn resolve(
        &self,
        new: &mut Manifest,
        definitions: &mut [Resource],
        groundwork: &Groundwork,
    ) -> Result<()> {
        let mut reads = self.reads.lock().await;
        let cluster = Arc::make_mut(&mut reads.view.cluster);
        let all: Vec<_> = applied(new).chain(&*definitions).collect();
        gather::kinds(&self.client, &all, cluster).await?;
        let crds: Vec<_> = all
            .into_iter()
            .filter(|resource| resource.object.is_crd())
            .chain(groundwork.definitions())
            .cloned()
            .collect();
        resolve_namespaces(new.all_mut().chain(definitions), &self.owner.namespace, cluster, &crds);
        Ok(())
    }

    /// The objects that the release's history names.
    pub async fn view(&self) -> View {
        self.reads.lock().await.view.clone()
    }

    /// The cluster with these objects in it, whose namespaces must be resolved.
    pub async fn view_with(&self, wanted: &Wanted<'_>, evidence: EvidenceMode) -> Result<View> {
        let mut reads = self.reads.lock().await;
        reads.add(&self.client, &self.owner, wanted, evidence).await?;
        Ok(reads.view.clone())
    }

    /// The cluster as it is if those of these objects that were not read yet are absent, as new
    /// ones nearly always are. `None` if there is nothing to guess, or no dry run to begin early.
    pub async fn guessed_view(&self, wanted: &Wanted<'_>) -> Option<View> {
        let (mut view, unread) = {
            let reads = self.reads.lock().await;
            (reads.view.clone(), reads.unread(wanted))
        };
        if unread.is_empty() || view.may_write != Some(true) {
            return None;
        }
        let cluster = Arc::make_mut(&mut view.cluster);
        gather::kinds(&self.client, &unread, cluster).await.ok()?;
        gather::schemas(&self.client, &unread, cluster).await.is_empty().then_some(view)
    }

    /// For objects that someone wrote to since they were read.
    pub async fn view_after_reading_again(&self, objects: &[ObjectRef]) -> Result<View> {
        let mut reads = self.reads.lock().await;
        let cluster = Arc::make_mut(&mut reads.view.cluster);
        for object in objects {
            let Some(api) = api_of(cluster, object) else { continue };
            match self.client.object(&api, object).await? {
                Some(live) => cluster.objects.insert(object.clone(), Arc::new(live)),
                None => cluster.objects.remove(object),
            };
        }
        self.after_reading(&mut reads).await?;
        Ok(reads.view.clone())
    }

    pub async fn check_no_other_helm(&self) -> Result<()> {
        let look = self.reads.lock().await.look.clone();
        if let Some(look) = look {
            look.await?;
        }
        Ok(())
    }
}

/// The resources and the hooks that any operation may write.
fn applied(manifest: &Manifest) -> impl Iterator<Item = &Resource> {
    let hooks = manifest.hooks.iter().filter(|hook| !hook.is_test());
    manifest.resources.iter().chain(hooks.map(|hook| &hook.resource))
}

async fn read_stored(
    client: &Client,
    owner: &Owner,
    history: Option<History>,
    evidence: EvidenceMode,
) -> Result<(StoredManifests, Reads)> {
    let mut reads = Reads::default();
    let Some(history) = history else { return Ok((StoredManifests::default(), reads)) };
    let mut stored = compute(move || StoredManifests::parse(&history)).await??;
    let cluster = Arc::make_mut(&mut reads.view.cluster);
    let all: Vec<_> =
        applied(&stored.deployed).chain(stored.later.iter().flat_map(applied)).collect();
    gather::kinds(client, &all, cluster).await?;
    stored.resolve_namespaces(&owner.namespace, cluster);
    // The new manifest most likely has the same hooks.
    let hooks = stored
        .deployed
        .hooks
        .iter()
        .filter(|hook| !hook.is_test() && hook.is_deleted_before())
        .collect();
    let wanted = Wanted { resources: stored.resources(), hooks, likely: Likely::Present };
    reads.add(client, owner, &wanted, evidence).await?;
    Ok((stored, reads))
}

impl Reads {
    fn unread<'a>(&self, wanted: &'a Wanted<'_>) -> Vec<&'a Resource> {
        wanted.all().filter(|resource| !self.answered.contains(&resource.object)).collect()
    }

    async fn add(
        &mut self,
        client: &Client,
        owner: &Owner,
        wanted: &Wanted<'_>,
        evidence: EvidenceMode,
    ) -> Result<()> {
        let missing = self.unread(wanted);
        let needs_probe = self.view.may_write.is_none() && evidence == EvidenceMode::Auto;
        if missing.is_empty() && !needs_probe {
            return Ok(());
        }
        let cluster = Arc::make_mut(&mut self.view.cluster);
        gather::kinds(client, &missing, cluster).await?;
        let typical =
            if needs_probe { rights::typical(&wanted.resources, owner, cluster) } else { None };
        let (may_write, mut failures) = tokio::join!(
            rights::may_write(client, typical),
            gather::objects(client, &missing, wanted.likely, cluster)
        );
        if let Some(old) = &self.replaced {
            cluster.objects.retain(|_, live| !old.owns(&live.body) || is_kept(&live.body));
        }
        self.answered.extend(
            missing
                .iter()
                .map(|resource| &resource.object)
                .filter(|object| !failures.contains_key(object))
                .cloned(),
        );

        // A hook that Helm deletes first runs the same whether it is there or not.
        for hook in wanted.hooks.iter().filter(|hook| hook.is_deleted_before()) {
            let object = &hook.resource.object;
            let is_needed_anyway =
                || wanted.resources.iter().any(|resource| resource.object == *object);
            if matches!(failures.get(object), Some(cluster::Error::Forbidden { .. }))
                && !is_needed_anyway()
            {
                failures.remove(object);
            }
        }
        if let Some(error) = failures.into_values().next() {
            return Err(error.into());
        }
        self.view.may_write = self.view.may_write.or(may_write?);
        Ok(())
    }
}

impl Watch {
    /// Helm stores its record before it writes, so a look after our reads shows whether one was at
    /// work during them.
    fn look(&self, name: &str) -> Background<Result<(), cluster::Error>> {
        let (storage, namespace, name, newest) =
            (self.storage.clone(), self.namespace.clone(), name.to_owned(), self.newest);
        in_background(async move {
            match storage.revisions(&namespace, &name).await? {
                Some(now) if now.newest == newest => Ok(()),
                _ => Err(cluster::Error::Changed(format!("the release {name}"))),
            }
        })
    }
}
