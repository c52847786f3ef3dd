//! The release as it stands. None of it depends on the new manifest, so it is read while Helm renders.

use super::admission::{self, Admission};
use super::confirm::{self, EvidenceMode};
use super::{Error, api_of, gather};
use crate::engine::drift::{self, Deployed, Findings};
use crate::io::cluster::{self, Client, Storage};
use crate::model::live::Snapshot;
use crate::model::manifest::{Manifest, Resource};
use crate::model::ownership::Owner;
use crate::model::release::{History, Record};
use crate::object::ObjectRef;
use crate::report::plan::Operation;
use std::collections::{BTreeMap, HashSet};

/// The manifests of a release's history.
#[derive(Default)]
pub struct Stored {
    pub deployed: Manifest,
    /// The newest revision's, if that is a later one.
    pub later: Option<Manifest>,
    later_is_unfinished: bool,
}

impl Stored {
    pub fn parse(history: &History) -> Result<Self, Error> {
        let parse = |record: &Record, earlier: &Manifest| {
            Manifest::of_record(record, earlier)
                .map_err(|cause| Error::StoredManifest { revision: record.revision, cause })
        };
        let deployed = parse(history.base(), &Manifest::default())?;
        let later = (history.newest.revision != history.base().revision)
            .then(|| parse(&history.newest, &deployed))
            .transpose()?;
        Ok(Self { deployed, later, later_is_unfinished: history.unfinished().is_some() })
    }

    pub fn resources(&self) -> Vec<&Resource> {
        self.deployed.resources.iter().chain(self.later.iter().flat_map(|later| &later.resources)).collect()
    }

    pub fn resolve_namespaces(&mut self, namespace: &str, cluster: &Snapshot) {
        gather::resolve_namespaces(
            self.deployed.all_mut().chain(self.later.iter_mut().flat_map(Manifest::all_mut)),
            namespace,
            cluster,
            &[],
        );
    }

    pub fn drift(&self, owner: &Owner, cluster: &Snapshot) -> BTreeMap<ObjectRef, Findings> {
        let unfinished =
            self.later.as_ref().filter(|_| self.later_is_unfinished).map_or(&[][..], |later| &later.resources);
        drift::detect(&Deployed { owner, resources: &self.deployed.resources, unfinished }, cluster)
    }
}

pub struct Baseline {
    pub(super) client: Client,
    pub owner: Owner,
    pub stored: Stored,
    pub(super) cluster: Snapshot,
    pub(super) findings: BTreeMap<ObjectRef, Findings>,
    pub(super) admission: Admission,
    /// Whether these credentials may send dry runs, once that has been tried.
    pub(super) may_write: Option<bool>,
    asked: HashSet<ObjectRef>,
    /// Where the records are and which was the newest, to notice another Helm at work.
    watch: Option<(Storage, String, u32)>,
    looks: tokio::task::JoinSet<Result<(), cluster::Error>>,
}

impl Baseline {
    /// That of a release that does not exist.
    pub fn empty(client: Client, owner: Owner) -> Self {
        let (stored, cluster, findings, admission, asked, looks) = Default::default();
        Self { client, owner, stored, cluster, findings, admission, may_write: None, asked, watch: None, looks }
    }

    pub async fn read(
        mut self,
        history: History,
        storage: Option<(Storage, String)>,
        evidence: EvidenceMode,
    ) -> Result<Self, Error> {
        self.watch = storage.map(|(storage, namespace)| (storage, namespace, history.newest.revision));
        self.stored = Stored::parse(&history)?;
        let (client, owner) = (self.client.clone(), self.owner.clone());
        let objects = async {
            let hooks = self.stored.deployed.hooks.iter().filter(|hook| !hook.is_test()).map(|hook| &hook.resource);
            let all: Vec<_> = self.stored.resources().into_iter().chain(hooks).collect();
            tokio::try_join!(gather::kinds(&client, &all, &mut self.cluster), client.minor_version())?;
            self.stored.resolve_namespaces(&owner.namespace, &self.cluster);
            let resources: Vec<Resource> = self.stored.resources().into_iter().cloned().collect();
            self.read_more(&resources.iter().collect::<Vec<_>>(), evidence).await
        };
        let (read, admission) = tokio::join!(objects, admission::survey(&client, &owner, history.base()));
        read?;
        self.start_watching();
        self.admission = admission;
        self.findings = self.stored.drift(&owner, &self.cluster);
        Ok(self)
    }

    /// An upgrade goes from the deployed revision; a rollback and an uninstall from the newest.
    pub fn old(&self, operation: Operation) -> &Manifest {
        let later =
            self.stored.later.as_ref().filter(|_| matches!(operation, Operation::Rollback | Operation::Uninstall));
        later.unwrap_or(&self.stored.deployed)
    }

    /// Looks up the kinds of a new manifest and of the CRDs that come before it, and settles their namespaces.
    pub async fn resolve(&mut self, new: &mut Manifest, crds: &mut [Resource]) -> Result<(), Error> {
        let hooks = new.hooks.iter().filter(|hook| !hook.is_test()).map(|hook| &hook.resource);
        let all: Vec<_> = new.resources.iter().chain(hooks).chain(&*crds).collect();
        tokio::try_join!(gather::kinds(&self.client, &all, &mut self.cluster), self.client.minor_version())?;
        let definitions: Vec<_> = all.into_iter().filter(|resource| resource.object.is_crd()).cloned().collect();
        gather::resolve_namespaces(new.all_mut().chain(crds), &self.owner.namespace, &self.cluster, &definitions);
        Ok(())
    }

    /// Reads those of the resources that have not been read yet.
    pub(super) async fn read_more(&mut self, resources: &[&Resource], evidence: EvidenceMode) -> Result<(), Error> {
        let resources: Vec<_> =
            resources.iter().copied().filter(|resource| self.asked.insert(resource.object.clone())).collect();
        // Whoever may upgrade may at least write the release's workloads.
        let served =
            resources.iter().filter_map(|resource| Some((api_of(&self.cluster, &resource.object)?, &resource.object)));
        let typical = served.min_by_key(|(api, object)| {
            (object.namespace != self.owner.namespace, object.group() != "apps", !api.namespaced)
        });
        let probe = async {
            match typical.filter(|_| self.may_write.is_none() && evidence == EvidenceMode::Auto) {
                Some((api, object)) => confirm::may_write(&self.client, &api, &object.namespace).await.map(Some),
                None => Ok(self.may_write),
            }
        };
        let (may_write, failures) = tokio::join!(probe, gather::objects(&self.client, &resources, &mut self.cluster));
        if let Some(error) = failures.into_values().next() {
            return Err(error.into());
        }
        self.may_write = may_write?;
        Ok(())
    }

    pub(super) async fn read_again(&mut self, objects: &[ObjectRef]) -> Result<(), Error> {
        for (object, api) in
            objects.iter().filter_map(|object| Some((object, api_of(&self.cluster, object)?))).collect::<Vec<_>>()
        {
            match self.client.object(&api, object).await? {
                Some(live) => self.cluster.objects.insert(object.clone(), live),
                None => self.cluster.objects.remove(object),
            };
        }
        self.findings = self.stored.drift(&self.owner, &self.cluster);
        self.start_watching();
        Ok(())
    }

    /// Helm stores its record before it writes, so a look after our reads shows whether one was at work during them.
    fn start_watching(&mut self) {
        let Some((storage, namespace, newest)) = self.watch.clone() else { return };
        let name = self.owner.name.clone();
        self.looks.spawn(async move {
            match storage.revisions(&namespace, &name).await? {
                Some(now) if now.newest == newest => Ok(()),
                _ => Err(cluster::Error::Changed(format!("the release {name}"))),
            }
        });
    }

    pub(super) async fn check_no_other_helm(&mut self) -> Result<(), Error> {
        Ok(std::mem::take(&mut self.looks).join_all().await.into_iter().collect::<Result<(), _>>()?)
    }
}
