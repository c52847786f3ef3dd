//! The Helm command being predicted, and what differs between Helm's versions.

use crate::model::manifest::Resource;
use crate::model::ownership::{Owner, without_null_metadata};
use crate::report::plan::{Blocker, Method, Operation, Reason};
use semver::Version;
use serde_json::Value;

#[derive(Clone, Debug)]
pub struct Intent {
    pub operation: Operation,
    pub owner: Owner,
    pub helm: Version,
    pub server_side: bool,
    /// Helm first moves what its client-side writes own to its apply manager.
    pub migrates: bool,
    pub replace: bool,
    pub force_conflicts: bool,
    pub take_ownership: bool,
}

impl Intent {
    pub fn method(&self) -> Option<Method> {
        match self.operation {
            Operation::Uninstall | Operation::Drift | Operation::Compare => None,
            _ if self.server_side => Some(Method::ServerSide),
            _ if self.replace => Some(Method::Replace),
            _ => Some(Method::ClientSide),
        }
    }

    /// Helm accepts these flags together, and then fails when it comes to write.
    pub(super) fn contradiction(&self, updates_something: bool) -> Option<Blocker> {
        let reaches_update = self.operation != Operation::Install || updates_something;
        let problem = match self.method()? {
            Method::ServerSide if self.replace && reaches_update => {
                "--force-replace cannot be used with server-side apply; add --server-side=false"
            }
            Method::ClientSide | Method::Replace if self.force_conflicts && reaches_update => {
                "--force-conflicts needs server-side apply, and this release is applied client-side; add --server-side=true"
            }
            _ => return None,
        };
        Some(Blocker::of_release(Reason::Options, problem.to_owned()))
    }

    /// The object as this Helm sends it.
    pub(super) fn stamp(&self, resource: &Resource) -> Value {
        self.owner.stamp(&without_null_metadata(resource, |_| self.helm < Version::new(3, 18, 0)))
    }

    pub(super) fn version_is_identity(&self) -> bool {
        (Version::new(4, 0, 0)..=Version::new(4, 1, 0)).contains(&self.helm)
    }

    /// Whether a rollback copes with an object that is live but not in the newest revision.
    pub(super) fn takes_live_for_old(&self) -> bool {
        (Version::new(4, 0, 5)..Version::new(4, 1, 0)).contains(&self.helm) || self.helm >= Version::new(4, 2, 0)
    }

    pub(super) fn creates_server_side(&self) -> bool {
        self.server_side && (self.operation == Operation::Install || self.helm != Version::new(4, 0, 0))
    }

    /// Whether a client-side write looks at the live custom resource that it adopts.
    pub(super) fn merges_adopted_three_ways(&self) -> bool {
        self.operation == Operation::Install && self.take_ownership && self.helm >= Version::new(3, 18, 0)
    }
}
