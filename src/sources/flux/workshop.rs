//! What every kind of work is made with.

use super::cluster::Cluster;
use super::tools::Tools;
use super::tree::Tree;
use super::work::Work;
use crate::flux::{HelmRelease, Identity, Key, Object, Steering};
use crate::model::manifest::Manifest;
use crate::model::operation::ApplyFlags;
use crate::object::Value;
use crate::pipeline::{Against, EvidenceMode, How, NewSide, Task};
use crate::report::Remark;

pub struct Workshop<'a> {
    pub tools: &'a Tools,
    pub cluster: &'a Cluster,
    pub evidence: EvidenceMode,
    pub asks_why: bool,
}

impl Workshop<'_> {
    pub(super) fn live(&self, key: &Key) -> Option<&Object> {
        self.cluster.listed.get(key)
    }

    /// The release that a HelmRelease has now.
    pub(super) fn deployed_identity(&self, key: &Key) -> Option<Identity> {
        let live = self.live(key)?;
        if self.cluster.is_connected() {
            Identity::of_status(live)
        } else {
            Some(live.spec::<HelmRelease>().ok()?.identity(key))
        }
    }

    /// As well as it can be told, for a report that only names the release.
    pub(super) fn identity(&self, key: &Key, tree: &Tree) -> Identity {
        let spec = tree.objects.get(key).and_then(|own| own.object.spec::<HelmRelease>().ok());
        let named = spec.filter(|_| key.kind == "HelmRelease").map(|spec| spec.identity(key));
        named
            .or(self.deployed_identity(key))
            .unwrap_or_else(|| HelmRelease::default().identity(key))
    }

    pub(super) fn untouched(&self, key: &Key, tree: &Tree, remark: Option<Remark>) -> Work {
        Work::new(self.identity(key, tree), Task::Untouched).remarking(remark)
    }

    pub(super) fn steering(&self, key: &Key, release: &HelmRelease) -> Steering {
        Steering {
            helm_release: key.clone(),
            helm: self.cluster.controller.helm(),
            install_flags: release.install_flags(&self.cluster.controller),
            chart: String::new(),
            values: Value::Null,
            suspension: None,
            deployed: None,
            replaces: None,
            drift_detection: None,
            is_chart_from_git: false,
        }
    }

    pub(super) fn how(&self, flags: ApplyFlags, steering: Steering) -> How {
        // No dry run can show what becomes of an object once it has been deleted.
        let evidence =
            if steering.replaces.is_some() { EvidenceMode::Local } else { self.evidence };
        How {
            flags,
            typed_flags: Vec::new(),
            against: Against::Live(evidence),
            steering: Some(steering.into()),
        }
    }

    pub(super) fn uninstall(&self, key: &Key, release: &HelmRelease, old: Identity) -> Work {
        if !self.cluster.is_connected() {
            return Work::new(old, Task::Render(NewSide::Manifest(Manifest::default())));
        }
        let flags = ApplyFlags {
            is_in_wrong_namespace: release.identity(key).namespace != old.namespace,
            ..release.uninstall_flags(&self.cluster.controller)
        };
        let how = self.how(flags, self.steering(key, release));
        Work::new(
            old,
            Task::Uninstall {
                keep_history: release.uninstall.keep_history,
                ignore_not_found: true,
                how,
            },
        )
    }
}
