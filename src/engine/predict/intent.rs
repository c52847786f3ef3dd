//! The Helm command being predicted.

use super::groundwork::Groundwork;
use crate::model::helm_behaviour::HelmBehaviour;
use crate::model::operation::{ApplyFlags, Driver, Method, Operation};
use crate::model::ownership::{Owner, without_null_metadata};
use crate::model::release::{History, Record};
use crate::model::resource::Resource;
use crate::object::{ObjectRef, ResourceId, Value};
use std::sync::Arc;

#[derive(Clone, Debug)]
pub struct Intent {
    pub operation: Operation,
    pub owner: Owner,
    pub helm: HelmBehaviour,
    pub flags: ApplyFlags,
    pub server_side: bool,
    /// Helm first moves what its client-side writes own to its apply manager.
    pub migrates: bool,
    pub groundwork: Arc<Groundwork>,
}

impl Intent {
    /// `history` is `None` for an install, and `goal` is the revision that a rollback goes to.
    pub fn new(
        operation: Operation,
        owner: Owner,
        helm: HelmBehaviour,
        mut flags: ApplyFlags,
        history: Option<&History>,
        goal: Option<&Record>,
    ) -> Self {
        if operation == Operation::Install && !helm.install_takes_apply_flags {
            (flags.server_side, flags.force_conflicts) = (None, false);
        }
        let model = goal.or(history.map(|history| &*history.newest));
        let own_method =
            operation == Operation::Uninstall || model.is_none_or(Record::is_server_side);
        let server_side = helm.has_server_side_apply && flags.server_side.unwrap_or(own_method);
        if flags.driver == Driver::Flux {
            (flags.force_conflicts, flags.replace) = (server_side, flags.replace && !server_side);
        }
        let was_client_side = history.is_none_or(|history| !history.base().is_server_side());
        let migrates = server_side && (was_client_side || operation == Operation::Rollback);
        Self { operation, owner, helm, flags, server_side, migrates, groundwork: Arc::default() }
    }

    pub fn method(&self) -> Option<Method> {
        match self.operation {
            Operation::Uninstall | Operation::Drift | Operation::Compare => None,
            _ if self.server_side => Some(Method::ServerSide),
            _ if self.flags.replace => Some(Method::Replace),
            _ => Some(Method::ClientSide),
        }
    }

    /// One of the release's own objects, as this Helm sends it.
    pub(super) fn stamp(&self, resource: &Resource) -> Value {
        self.owner.stamp(&without_null_metadata(resource, |_| self.helm.null_drops_metadata))
    }

    /// What this Helm goes by when it pairs an old object with a new one.
    pub(super) fn identity(&self, object: &ObjectRef) -> ResourceId {
        let group = if self.helm.version_is_identity {
            &object.api_version
        } else if self.helm.group_is_identity {
            object.group()
        } else {
            ""
        };
        ResourceId { group: group.to_owned(), ..object.id() }
    }
}
