//! The work on one release in a cluster. Its records come in through here, and their secrets with
//! them.

use super::baseline::Baseline;
use super::secrets::{SecretSource, Secrets};
use super::session::Session;
use super::shared::{Location, ReleaseReads, Shared};
use super::spec::{EvidenceMode, ReleaseName};
use crate::engine::predict::{Groundwork, Standing, record_object};
use crate::io::cluster::{Driver, Revisions};
use crate::model::ownership::Owner;
use crate::model::release::{History, Record};
use crate::object::ObjectRef;
use crate::report::plan::Revision;
use crate::report::preview::RecordPlace;
use anyhow::{Context, Result};
use std::sync::Arc;

/// How many revisions Helm keeps by default. Beyond those, it removes one for each that it adds.
const HISTORY_MAX: u32 = 10;

pub struct Job<'a> {
    pub shared: &'a Shared,
    pub session: &'a Arc<Session>,
    pub location: Location,
    pub secrets: Secrets,
    pub groundwork: Arc<Groundwork>,
    /// The release that is uninstalled first.
    replaced: Option<Owner>,
    reads: Arc<ReleaseReads>,
}

pub fn revision_of(record: &Record) -> Revision {
    Revision { release: None, revision: Some(record.revision), chart: record.chart_label() }
}

impl<'a> Job<'a> {
    pub async fn open(
        shared: &'a Shared,
        release: &ReleaseName,
        secrets: &Secrets,
    ) -> Result<Self> {
        let session = shared.session().await?;
        let namespace = release.namespace.as_ref().unwrap_or(&session.default_namespace);
        let location = Location {
            name: release.name.clone(),
            namespace: namespace.clone(),
            storage_namespace: release.storage_namespace.as_ref().unwrap_or(namespace).clone(),
        };
        Ok(Self {
            shared,
            session,
            reads: shared.reads_of(&location),
            location,
            secrets: secrets.clone(),
            groundwork: Arc::default(),
            replaced: None,
        })
    }

    /// For a release that comes after others.
    pub fn building_on(self, groundwork: &Arc<Groundwork>) -> Self {
        Self { groundwork: groundwork.clone(), ..self }
    }

    /// It sees the cluster without that release, and so shares its reads with no other job.
    pub fn after_uninstalling(self, old: &Owner) -> Self {
        Self { replaced: Some(old.clone()), reads: Arc::default(), ..self }
    }

    pub fn absence(&self) -> String {
        format!(
            "there is no release {} in namespace {}",
            self.location.name, self.location.storage_namespace
        )
    }

    /// `None` if there is no such release.
    pub async fn history(&self, listed: Option<&Revisions>) -> Result<Option<History>> {
        let history = self
            .session
            .history(&self.location.storage_namespace, &self.location.name, listed)
            .await?;
        self.note_secrets(history.as_ref());
        Ok(history)
    }

    fn note_secrets(&self, history: Option<&History>) {
        let Some(history) = history else { return };
        self.secrets.add(SecretSource::Record(history.base().clone()));
        if history.newest.revision != history.base().revision {
            self.secrets.add(SecretSource::Record(history.newest.clone()));
        }
    }

    pub async fn existing_history(&self) -> Result<History> {
        self.history(None).await?.with_context(|| self.absence())
    }

    pub async fn record(&self, revision: u32) -> Result<Arc<Record>> {
        let Location { name, storage_namespace: namespace, .. } = &self.location;
        let record = self.session.record(namespace, name, revision).await?.with_context(|| {
            format!("the release {name} in namespace {namespace} has no revision {revision}; see `helm history`")
        })?;
        self.secrets.add(SecretSource::Record(record.clone()));
        Ok(record)
    }

    /// What an upgrade finds of the release.
    pub async fn standing(&self) -> Result<&Standing> {
        let standing = self.reads.standing.get_or_try_init(|| self.read_standing()).await?;
        self.note_secrets(standing.history());
        Ok(standing)
    }

    async fn read_standing(&self) -> Result<Standing> {
        let Location { name, storage_namespace: namespace, .. } = &self.location;
        let Some(history) = self.session.history(namespace, name, None).await? else {
            return Ok(Standing::Absent);
        };
        if self.replaced == Some(self.owner(Some(&history))) {
            return Ok(Standing::Absent);
        }
        if !history.is_uninstalled() {
            return Ok(Standing::Installed(history));
        }
        // Records are listed by name, so `v9` comes after `v12` for as long as it is kept.
        let revision = history.newest.revision;
        let all_nines = 10_u32.pow(revision.max(1).ilog10()) - 1;
        let is_outranked = self.session.storage.is_some()
            && all_nines.to_string() > revision.to_string()
            && self.session.record(namespace, name, all_nines).await?.is_some();
        Ok(Standing::Uninstalled { revision, is_listed_last: !is_outranked })
    }

    /// The release's live objects, as far as `history` names them.
    pub async fn baseline(
        &self,
        history: Option<&History>,
        evidence: EvidenceMode,
    ) -> Result<&Baseline> {
        let read = || {
            Baseline::read(
                self.session,
                self.owner(history),
                &self.location.storage_namespace,
                history,
                evidence,
                self.replaced.clone(),
            )
        };
        self.reads.baseline.get_or_try_init(read).await
    }

    pub fn owner(&self, history: Option<&History>) -> Owner {
        let Location { name, namespace, .. } = &self.location;
        let namespace = history
            .map_or(namespace.as_str(), |history| history.base().objects_namespace(namespace));
        Owner { name: name.clone(), namespace: namespace.to_owned() }
    }

    pub fn record_place(&self) -> Option<RecordPlace> {
        let kind = match self.session.storage.as_ref()?.driver {
            Driver::Secret => "Secret",
            Driver::ConfigMap => "ConfigMap",
        };
        Some(RecordPlace { namespace: self.location.storage_namespace.clone(), kind })
    }

    /// The object that storing this revision adds to the cluster, if it adds one.
    pub fn added_record(&self, revision: u32) -> Option<ObjectRef> {
        let place = self.record_place()?;
        (revision <= HISTORY_MAX)
            .then(|| record_object(place.kind, &place.namespace, &self.location.name, revision))
    }
}
