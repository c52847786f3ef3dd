//! The report as plain data, which every format is rendered from. Its JSON form is `--output plan`,
//! which users save: add members, and change none.

use crate::engine::drift::{Drift, Restore};
use crate::model::diff::{Change, ChangeCause, ListKeys, ValueChange};
use crate::model::operation::{Action, Evidence, Method, Operation};
use crate::object::{FieldPath, ObjectRef, Value};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::{fmt, ops::Not, sync::Arc};

pub const PLAN_VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    pub version: u32,
    pub releases: Vec<Report>,
    /// Whole sentences on the run as a whole.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

impl Plan {
    pub fn of(releases: Vec<Report>) -> Self {
        Self { version: PLAN_VERSION, releases, notes: Vec::new() }
    }
}

/// Everything found about one release.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub name: String,
    pub namespace: String,
    /// Where the release's records are, if that is another namespace.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub storage_namespace: Option<String>,
    /// Set where a run names the contexts of its releases.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kube_context: Option<String>,
    /// The HelmRelease that stands for it, as `namespace/name`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub helm_release: Option<String>,
    /// Set for an upgrade or an install against the live cluster.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cluster: Option<ClusterId>,
    /// The git revision that `--base` names.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub base: Option<String>,
    #[serde(default)]
    pub operation: Operation,
    /// Absent when nothing is written: for drift, an uninstall and stored manifests.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub method: Option<Method>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub from: Option<Revision>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub to: Option<Revision>,
    /// Why this release could not be checked. The rest of the report is then empty.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// What `--detailed-exitcode` reports as 2.
    #[serde(default)]
    pub worth_running: bool,
    #[serde(default)]
    pub blockers: Vec<BlockerReport>,
    /// Worst first. Blockers are not repeated here.
    #[serde(default, rename = "consequences")]
    pub findings: Vec<Finding>,
    /// In the order of their identities. Objects with nothing to say are left out.
    #[serde(default)]
    pub objects: Vec<ObjectReport>,
    /// Hooks that will run or whose manifest changes, in the order in which they run.
    #[serde(default)]
    pub hooks: Vec<HookReport>,
    /// The CRDs of `crds/` that an upgrade skips: `before` is the cluster's, and `after` the
    /// chart's.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub skipped_crds: Vec<ObjectReport>,
    /// Objects that end otherwise than under the base, or than in the approved plan: `before` is
    /// what that would leave, and `after` what this does.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub departures: Vec<ObjectReport>,
    #[serde(default)]
    pub values: Vec<ValueChange>,
    /// Whole sentences, such as why an upgrade with no live change is still worth running.
    #[serde(default)]
    pub warnings: Vec<String>,
    /// With `--base`: the warnings that the base has too.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pending_warnings: Vec<String>,
    /// One sentence on what no dry run confirmed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unchecked: Option<String>,
    /// How many changes and drifted fields the ignore rules took out.
    #[serde(default)]
    pub ignored: usize,
    /// The conditions that may hold although this report does not show it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cannot_tell: Vec<Condition>,
}

impl Report {
    /// Flux runs no Helm for it, so there is only its drift to tell.
    pub fn is_idle(&self) -> bool {
        self.operation == Operation::Drift && self.helm_release.is_some()
    }

    /// The objects and then the hooks, each with whether it is a hook.
    pub fn entries(&self) -> impl Iterator<Item = (&ObjectReport, bool)> {
        let hooks = self.hooks.iter().map(|hook| (&hook.manifest, true));
        self.objects.iter().map(|object| (object, false)).chain(hooks)
    }

    pub(super) fn entries_mut(&mut self) -> impl Iterator<Item = &mut ObjectReport> {
        self.objects.iter_mut().chain(self.hooks.iter_mut().map(|hook| &mut hook.manifest))
    }

    pub(super) fn add_findings(&mut self, findings: impl IntoIterator<Item = Finding>) {
        self.findings.extend(findings);
        self.findings.sort_by_key(|finding| finding.kind);
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ClusterId {
    /// The address of the API server.
    pub server: String,
    /// The UID of the release's newest record.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub record: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Revision {
    /// As `namespace/name`, where two releases are compared.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub release: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub revision: Option<u32>,
    /// Name and version, as `web-1.4.2`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub chart: Option<String>,
}

/// A reason why Helm will fail.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BlockerReport {
    pub reason: Reason,
    /// Complete by itself: it opens with the object's name, if there is one.
    pub message: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub object: Option<ObjectRef>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<FieldPath>,
    /// The safest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub remedies: Vec<Remedy>,
    /// With `--base`: the base fails in the same way.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub pending: bool,
}

/// A way out: run the commands in a shell, and then the same Helm command with the flags added.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Remedy {
    /// What it does, and what that costs.
    pub summary: String,
    #[serde(default)]
    pub commands: Vec<String>,
    #[serde(default)]
    pub flags: Vec<String>,
}

impl Remedy {
    pub(super) fn saying(summary: impl Into<String>) -> Self {
        Self { summary: summary.into(), commands: Vec::new(), flags: Vec::new() }
    }

    pub(super) fn running(mut self, commands: impl IntoIterator<Item = String>) -> Self {
        self.commands.extend(commands);
        self
    }

    pub(super) fn with(mut self, flags: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.flags.extend(flags.into_iter().map(Into::into));
        self
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    Immutable,
    Conflict,
    Ownership,
    ApiNotServed,
    Invalid,
    Admission,
    MissingNamespace,
    ReleaseState,
    Options,
    Hook,
    Record,
}

/// What a change means for the running system.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub kind: FindingKind,
    /// Complete by itself: it names what it is about.
    pub message: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub object: Option<ObjectRef>,
    /// A short name for what it is about, where that is no object.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub subject: Option<String>,
    /// For an unread value: its path, where it was written, and the name that was likely meant.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub value: Option<FieldPath>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub origin: Option<String>,
    #[serde(default, rename = "likelyName", skip_serializing_if = "Option::is_none")]
    pub likely_name: Option<FieldPath>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub remedies: Vec<Remedy>,
    /// With `--base`: it follows from the base too.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub pending: bool,
}

impl Finding {
    pub fn of_release(kind: FindingKind, message: String) -> Self {
        Self {
            kind,
            message,
            object: None,
            subject: None,
            value: None,
            origin: None,
            likely_name: None,
            remedies: Vec::new(),
            pending: false,
        }
    }

    /// Whether it tells of a change that no object shows.
    pub(super) fn stands_for_a_change(&self) -> bool {
        !self.pending && matches!(self.kind, FindingKind::AltersPending | FindingKind::Unseen)
    }

    /// `what` goes on from the object's name.
    pub fn about(kind: FindingKind, object: &ObjectRef, what: impl fmt::Display) -> Self {
        Self { object: Some(object.clone()), ..Self::of_release(kind, format!("{object} {what}")) }
    }
}

/// Ordered worst first.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::VariantArray,
)]
#[serde(rename_all = "kebab-case")]
pub enum FindingKind {
    /// The upgrade is not the one that `--expect` names.
    Unapproved,
    /// What an operation that fails still does.
    HalfApplied,
    /// Flux uninstalls the release, and installs it anew.
    Reinstall,
    DataLoss,
    /// More can be reached from outside, or is guarded less.
    Exposure,
    FixOverwritten,
    /// An object that is taken into the release loses data that it had.
    AdoptionOverwrite,
    ScaleDown,
    Rotation,
    /// With `--base`: this change undoes or alters what the base left pending.
    AltersPending,
    /// An input is encrypted, and may not be as the preview took it to be.
    Unseen,
    Deletion,
    /// A policy starts to restrict traffic.
    Restriction,
    /// A given value that the chart does not read.
    UnreadValue,
    /// An image goes to an older version, or to a later major one.
    ImageJump,
    ApplyMethod,
    /// The upgrade will not deliver what the chart says.
    Undelivered,
    /// The API server accepts a write, and warns of it.
    ServerWarning,
    Restart,
    Image,
    RightsWiden,
    Hook,
}

/// What `--fail-on` can ask about a report.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Condition {
    Blocker,
    Drift,
    Change,
    Delete,
    #[serde(untagged)]
    Finding(FindingKind),
}

impl Condition {
    pub const NEEDING_LIVE_OBJECTS: [Self; 7] = [
        Self::Blocker,
        Self::Drift,
        Self::Finding(FindingKind::HalfApplied),
        Self::Finding(FindingKind::FixOverwritten),
        Self::Finding(FindingKind::AdoptionOverwrite),
        Self::Finding(FindingKind::ApplyMethod),
        Self::Finding(FindingKind::ServerWarning),
    ];

    pub fn all() -> impl Iterator<Item = Self> {
        let findings =
            <FindingKind as strum::VariantArray>::VARIANTS.iter().copied().map(Self::Finding);
        [Self::Blocker, Self::Drift, Self::Change, Self::Delete].into_iter().chain(findings)
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ObjectReport {
    #[serde(flatten)]
    pub object: ObjectRef,
    pub action: Action,
    #[serde(default)]
    pub evidence: Evidence,
    /// The template that renders it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    /// A few words for the object's heading, such as `restarts 3 pods`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// Set when the release takes the object over: its owner as `namespace/release`, or empty if it
    /// has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub adopted_from: Option<String>,
    /// Set by `--find-renames`: the name of the object that this one replaces.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub renamed_from: Option<String>,
    /// Absent for a creation, and where the object does not change.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub before: Option<Arc<Value>>,
    /// Absent for a deletion, and where the object does not change.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub after: Option<Arc<Value>>,
    /// With `--base`: the base creates or deletes it too, or makes all of its changes.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub pending: bool,
    /// Set by `--why`, for an object that comes or goes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cause: Option<ChangeCause>,
    /// For an update.
    #[serde(default)]
    pub changes: Vec<Change>,
    /// The other differences between `before` and `after`, which an ignore rule matches.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ignored_changes: Vec<Change>,
    #[serde(default, skip_serializing_if = "ListKeys::is_empty")]
    pub list_keys: ListKeys,
    /// The fields that the chart makes anew on every render. The empty path stands for the name.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub generated: Vec<FieldPath>,
    /// With a key: a digest of each secret that is written.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub digests: BTreeMap<FieldPath, String>,
    #[serde(default)]
    pub drift: Vec<Drift>,
    /// How to put the chart's values back, where there is drift.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub restore: Option<Restore>,
    /// Set by `drift --chart`: how to keep each edit.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub keep: Vec<Keep>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Keep {
    pub field: FieldPath,
    pub result: KeepResult,
    /// The labels and annotations that follow those values.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub also_changes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum KeepResult {
    /// Empty if the chart renders the edit without further values.
    Values(Vec<KeptValue>),
    /// They hold a secret.
    Withheld,
    Unreached,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KeptValue {
    pub path: FieldPath,
    pub value: Value,
}

/// A hook. Its `before` and `after` are the stored and the new manifest, and its action compares
/// those.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct HookReport {
    #[serde(flatten)]
    pub manifest: ObjectReport,
    #[serde(default)]
    pub events: Vec<String>,
    #[serde(default)]
    pub runs: bool,
}
