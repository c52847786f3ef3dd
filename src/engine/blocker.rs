//! The reasons for which Helm fails, as data. The report puts them into words.

use crate::model::ownership::Owner;
use crate::model::release::Status;
use crate::object::{FieldPath, ObjectRef};

#[derive(Clone, Debug, PartialEq)]
pub struct Blocker {
    pub cause: Cause,
    /// `None` if it concerns the whole release.
    pub object: Option<ObjectRef>,
    pub path: Option<FieldPath>,
}

impl Blocker {
    pub fn of_release(cause: Cause) -> Self {
        Self { cause, object: None, path: None }
    }

    pub fn of_object(cause: Cause, object: &ObjectRef) -> Self {
        Self { cause, object: Some(object.clone()), path: None }
    }

    pub fn of_field(cause: Cause, object: &ObjectRef, path: FieldPath) -> Self {
        Self { cause, object: Some(object.clone()), path: Some(path) }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Cause {
    // The release's history.
    ReleaseAbsent,
    /// Another operation holds the release, or was interrupted. `last_good` is the deployed
    /// revision.
    Pending {
        revision: u32,
        status: Status,
        last_good: Option<u32>,
    },
    NothingDeployed {
        revision: u32,
        status: Status,
    },
    AlreadyUninstalled,
    /// The release is uninstalled, and this Helm does not see that in the history that was kept.
    HistoryInTheWay,

    // Helm's flags.
    ReplaceWithServerSide,
    ForceConflictsWithClientSide,

    // The release's record.
    RecordTooLarge(RecordSize),
    RecordLabel(String),

    // Helm's checks of the manifests.
    /// This file of `crds/` holds no object.
    EmptyDefinitionFile(String),
    KindNotServed {
        is_defined_in_templates: bool,
    },
    StoredKindNotServed,
    NoName,
    NameBesideGenerateName,
    /// The object exists, and is no release's or another one's.
    NotOwned {
        owner: Option<Owner>,
        has_conflicts: bool,
    },
    /// The object is both in `crds/` and among the templates.
    AlsoInDefinitions,
    UnknownFieldInList,

    // Helm's writes.
    /// Helm comes to create it, and an earlier step has.
    CreatedEarlier,
    /// Helm comes to update it, and has no old form to make a patch from.
    NotInOldManifest,
    Unpatchable(String),
    HookKindNotServed,
    HookWithoutName,
    HookInTheWay,
    /// A hook's pod waits for this object, which only a later step makes.
    HookNeeds(ObjectRef),

    // The server.
    Immutable,
    Conflict {
        manager: String,
    },
    AmbiguousItem,
    UnknownField,
    ForbiddenNull,
    /// A field that the server keeps for itself was copied into the template.
    PastedBookkeeping,
    Malformed(&'static str),
    /// Something else in the cluster stands in the way. The text is the server's, or ours in its
    /// place.
    Obstructed(Obstacle, String),
    /// The server's words for a field that cannot change.
    RefusedAsImmutable(String),
    /// The server's words for any other fault of the object itself.
    RefusedAsInvalid(String),
}

/// What stands in a write's way, and may be moved by an earlier step.
#[derive(Clone, Debug, PartialEq)]
pub enum Obstacle {
    MissingNamespace(String),
    TerminatingNamespace,
    Quota(String),
    LimitRange,
    /// A claim grows, and its class does not allow that.
    StorageClass,
    NodePort,
    ClusterIp,
    PodSecurity,
    Webhook(String),
    Policy(String),
    /// An object that this one refers to, such as a pod's service account.
    MissingReference,
    /// Any other of the server's admission plugins.
    Plugin,
}

impl Cause {
    /// Whether Helm finds it before it stores the record, and so before any hook or write.
    pub fn is_found_in_checks(&self) -> bool {
        matches!(
            self,
            Self::KindNotServed { .. }
                | Self::NoName
                | Self::NameBesideGenerateName
                | Self::NotOwned { .. }
                | Self::AlsoInDefinitions
                | Self::UnknownFieldInList
        )
    }

    /// Whether it lies in the form of Helm's request, which another request cannot test.
    pub fn is_in_the_request(&self) -> bool {
        matches!(self, Self::Conflict { .. } | Self::AmbiguousItem | Self::ForbiddenNull)
    }

    pub fn is_invalid_content(&self) -> bool {
        matches!(
            self,
            Self::AmbiguousItem | Self::UnknownField | Self::ForbiddenNull | Self::Malformed(_)
        )
    }
}

/// How much room a release's record takes in its Secret or ConfigMap.
#[derive(Clone, Debug, PartialEq)]
pub struct RecordSize {
    pub bytes: usize,
    /// The heaviest first.
    pub parts: Vec<(RecordPart, usize)>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum RecordPart {
    /// A file of the chart, by its path.
    File(String),
    Manifest,
    Values,
}

impl RecordSize {
    /// The most data that a Secret or ConfigMap holds.
    pub const LIMIT: usize = 1 << 20;
}
