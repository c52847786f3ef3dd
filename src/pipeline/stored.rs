//! The manifests of a release's history.

use crate::engine::drift::{self, Deployed, ReleaseDrift};
use crate::model::live::Snapshot;
use crate::model::manifest::Manifest;
use crate::model::operation::{Method, Operation};
use crate::model::ownership::Owner;
use crate::model::release::{History, Record, Status};
use crate::model::resource::Resource;
use crate::model::scope::resolve_namespaces;
use anyhow::{Context, Result};

#[derive(Default)]
pub struct StoredManifests {
    pub deployed: Manifest,
    /// How the deployed revision was written.
    pub deployed_by: Option<Method>,
    /// The newest revision's, if that is a later one.
    pub later: Option<Manifest>,
    later_is_unfinished: bool,
    /// `deployed` is of a revision that was applied whole, and is not uninstalled.
    is_in_place: bool,
}

/// Documents that `earlier` has too are not parsed again.
pub fn manifest_of(record: &Record, earlier: &Manifest) -> Result<Manifest> {
    Manifest::of_record(record, earlier)
        .with_context(|| format!("cannot read the manifest of revision {}", record.revision))
}

impl StoredManifests {
    pub fn parse(history: &History) -> Result<Self> {
        let base = history.base();
        let deployed = manifest_of(base, &Manifest::default())?;
        let has_later = history.newest.revision != base.revision;
        Ok(Self {
            later: has_later.then(|| manifest_of(&history.newest, &deployed)).transpose()?,
            deployed,
            deployed_by: Some(if base.is_server_side() {
                Method::ServerSide
            } else {
                Method::ClientSide
            }),
            later_is_unfinished: history.unfinished().is_some(),
            is_in_place: matches!(base.info.status, Status::Deployed | Status::Superseded),
        })
    }

    /// An upgrade goes from the deployed revision; a rollback and an uninstall from the newest.
    pub fn old_side_of(&self, operation: Operation) -> &Manifest {
        match (&self.later, operation) {
            (Some(later), Operation::Rollback | Operation::Uninstall) => later,
            _ => &self.deployed,
        }
    }

    pub fn resources(&self) -> Vec<&Resource> {
        self.deployed
            .resources
            .iter()
            .chain(self.later.iter().flat_map(|later| &later.resources))
            .collect()
    }

    pub fn resolve_namespaces(&mut self, namespace: &str, cluster: &Snapshot) {
        let all = self.deployed.all_mut().chain(self.later.iter_mut().flat_map(Manifest::all_mut));
        resolve_namespaces(all, namespace, cluster, &[]);
    }

    pub fn drift(&self, owner: &Owner, cluster: &Snapshot) -> ReleaseDrift {
        let unfinished = match &self.later {
            Some(later) if self.later_is_unfinished => later.resources.as_slice(),
            _ => &[],
        };
        let mut found = drift::detect(
            &Deployed { owner, resources: &self.deployed.resources, unfinished },
            cluster,
        );
        if !self.is_in_place {
            // Helm itself has deleted the absent objects, or never made them.
            found.retain(|object, _| cluster.live(object).is_some());
        }
        found
    }
}
