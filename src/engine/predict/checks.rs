//! What Helm checks before it stores the new revision: the history, its flags, and each object.

use super::intent::Intent;
use crate::engine::blocker::{Blocker, Cause};
use crate::engine::server::{Problem, normalize};
use crate::model::helm_behaviour::HelmBehaviour;
use crate::model::live::Live;
use crate::model::operation::{Method, Operation};
use crate::model::ownership::Owner;
use crate::model::release::{History, Status};
use crate::model::resource::Resource;
use crate::model::schema::Shape;
use crate::object::Value;

/// What an upgrade finds of its release.
#[derive(Clone, Debug)]
pub enum Standing {
    Absent,
    /// Its history was kept. `is_listed_last` says whether the newest record also comes last by
    /// name, which is the one that Helm looks at.
    Uninstalled {
        revision: u32,
        is_listed_last: bool,
    },
    Installed(History),
}

impl Standing {
    pub fn history(&self) -> Option<&History> {
        match self {
            Self::Installed(history) => Some(history),
            Self::Absent | Self::Uninstalled { .. } => None,
        }
    }

    pub fn next_revision(&self) -> u32 {
        match self {
            Self::Absent => 1,
            Self::Uninstalled { revision, .. } => revision + 1,
            Self::Installed(history) => history.newest.revision + 1,
        }
    }
}

/// Why Helm will not upgrade a release that stands so. `may_install` is `--install`.
pub fn history_blocker(
    standing: &Standing,
    may_install: bool,
    helm: &HelmBehaviour,
) -> Option<Blocker> {
    let cause = match standing {
        Standing::Absent | Standing::Uninstalled { .. } if !may_install => Cause::ReleaseAbsent,
        Standing::Uninstalled { is_listed_last, .. }
            if !is_listed_last || !helm.installs_over_history =>
        {
            Cause::HistoryInTheWay
        }
        Standing::Absent | Standing::Uninstalled { .. } => return None,
        Standing::Installed(history) => {
            let (revision, status) = (history.newest.revision, history.newest.info.status);
            let last_good = history.deployed.as_ref().map(|record| record.revision);
            if status.is_pending() {
                Cause::Pending { revision, status, last_good }
            } else if last_good.is_none() && !matches!(status, Status::Failed | Status::Superseded)
            {
                Cause::NothingDeployed { revision, status }
            } else {
                return None;
            }
        }
    };
    Some(Blocker::of_release(cause))
}

/// Flags that Helm accepts together, and fails on when it comes to update.
pub(super) fn contradiction(intent: &Intent) -> Option<Blocker> {
    let cause = match intent.method()? {
        Method::ServerSide if intent.flags.replace => Cause::ReplaceWithServerSide,
        Method::ClientSide | Method::Replace if intent.flags.force_conflicts => {
            Cause::ForceConflictsWithClientSide
        }
        _ => return None,
    };
    Some(Blocker::of_release(cause))
}

/// `is_new` says that the old manifest lacks the object in this API version.
pub(super) fn name(intent: &Intent, resource: &Resource, is_new: bool) -> Option<Blocker> {
    let generates =
        resource.body["metadata"]["generateName"].as_str().is_some_and(|prefix| !prefix.is_empty());
    let cause = if resource.object.name.is_empty() {
        let is_plain_install = intent.operation == Operation::Install && !intent.server_side;
        if generates && is_plain_install && intent.helm.installs_generated_names {
            return None;
        }
        Cause::NoName
    } else if generates && is_new && intent.helm.refuses_name_beside_generate_name {
        Cause::NameBesideGenerateName
    } else {
        return None;
    };
    Some(Blocker::of_object(cause, &resource.object))
}

/// Helm leaves unknown fields to the server, except in the items of a list, which it validates
/// itself (cli-runtime 0.34, `resource/query_param_verifier_v3.go`).
pub(super) fn list_item(intent: &Intent, resource: &Resource, shape: Shape<'_>) -> Option<Blocker> {
    if !resource.in_list || intent.flags.skip_validation || intent.operation == Operation::Rollback
    {
        return None;
    }
    let faults = normalize(&mut Value::clone(&resource.body), shape);
    let unknown = faults.into_iter().find(|fault| fault.problem == Problem::Unknown)?;
    Some(Blocker::of_field(Cause::UnknownFieldInList, &resource.object, unknown.path))
}

/// For an object that is new to the release and exists. `has_conflicts` is about applying over it.
pub(super) fn ownership(intent: &Intent, live: &Live, has_conflicts: bool) -> Option<Cause> {
    if intent.flags.take_ownership || intent.owner.owns(&live.body) {
        return None;
    }
    let owner = Owner::of(&live.body).filter(|owner| *owner != intent.owner);
    Some(Cause::NotOwned { owner, has_conflicts })
}
