//! The report: plain data, already masked, that every format is rendered from. Its JSON form is `--output plan`.

pub use crate::model::diff::Change;
use crate::model::diff::present;
use crate::object::{FieldPath, ObjectRef};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::ops::Not;

pub const PLAN_VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    pub version: u32,
    pub releases: Vec<Report>,
}

impl Plan {
    pub fn of(releases: Vec<Report>) -> Self {
        Self { version: PLAN_VERSION, releases }
    }
}

/// Everything found about one release.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub name: String,
    pub namespace: String,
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
    pub blockers: Vec<Blocker>,
    /// Worst first. Blockers are not repeated here.
    #[serde(default)]
    pub consequences: Vec<Consequence>,
    /// In the order of their identities. Objects with nothing to say are left out.
    #[serde(default)]
    pub objects: Vec<ObjectReport>,
    /// Hooks that will run or whose manifest changes, in the order in which they run.
    #[serde(default)]
    pub hooks: Vec<HookReport>,
    #[serde(default)]
    pub values: Vec<ValueChange>,
    /// Whole sentences, such as why an upgrade with no live change is still worth running.
    #[serde(default)]
    pub warnings: Vec<String>,
    /// One sentence on what no dry run confirmed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unchecked: Option<String>,
    /// How many changes and drifted fields the ignore rules took out.
    #[serde(default)]
    pub ignored: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Operation {
    Install,
    #[default]
    Upgrade,
    Rollback,
    Uninstall,
    Drift,
    /// Two stored or rendered manifests, with no live object read.
    Compare,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    ClientSide,
    ServerSide,
    Replace,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Revision {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub revision: Option<u32>,
    /// Name and version, as `web-1.4.2`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub chart: Option<String>,
}

/// A reason why Helm will fail.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Blocker {
    pub reason: Reason,
    /// Complete by itself: it opens with the object's name, if there is one.
    pub message: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub object: Option<ObjectRef>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<FieldPath>,
}

impl Blocker {
    pub fn of_release(reason: Reason, message: String) -> Self {
        Self { reason, message, object: None, path: None }
    }

    pub fn of_object(reason: Reason, object: &ObjectRef, path: Option<FieldPath>, problem: &str) -> Self {
        let place = path.as_ref().filter(|path| !path.is_root()).map(|path| format!("{path} ")).unwrap_or_default();
        Self { reason, message: format!("{object}: {place}{problem}"), object: Some(object.clone()), path }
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
}

/// What a change means for the running system.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Consequence {
    pub kind: Effect,
    /// Complete by itself: it names what it is about.
    pub message: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub object: Option<ObjectRef>,
}

/// Ordered worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Effect {
    DataLoss,
    FixOverwritten,
    ScaleDown,
    Rotation,
    /// The upgrade will not deliver what the chart says.
    Undelivered,
    Restart,
    Image,
    RightsWiden,
    Hook,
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
    /// Set when the release takes the object over: its owner as `namespace/release`, or empty if it has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub adopted_from: Option<String>,
    /// Set by `--find-renames`: the name of the object that this one replaces.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub renamed_from: Option<String>,
    /// Absent for a creation, and where the object does not change.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub before: Option<Value>,
    /// Absent for a deletion, and where the object does not change.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub after: Option<Value>,
    /// For an update.
    #[serde(default)]
    pub changes: Vec<Change>,
    #[serde(default)]
    pub drift: Vec<Drift>,
    /// How to put the chart's values back, where there is drift.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub restore: Option<Restore>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Action {
    Create,
    Update,
    Delete,
    /// It leaves the release and stays in the cluster.
    Keep,
    #[default]
    None,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Evidence {
    /// The API server's dry run gave this result.
    Server,
    #[default]
    Local,
}

/// One field that differs between the deployed manifest and the cluster. A missing object has the empty path.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Drift {
    pub path: FieldPath,
    /// Absent for a field that was added.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub chart: Option<Value>,
    /// Absent for a field that was removed.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub live: Option<Value>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub manager: Option<String>,
    /// When that manager last wrote to the object, in RFC 3339.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub time: Option<String>,
    /// A failed revision left it so. With the empty path, that revision created the object.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub half_applied: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fate: Option<Fate>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fate {
    Reverted,
    Kept,
    Conflict,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Restore {
    /// An RFC 6902 patch for the live object.
    Patch(Value),
    /// A patch that removes what was added, then the object to apply server-side as Helm.
    Reapply { patch: Value, object: Value },
    /// The object to create.
    Create(Value),
    /// Only a failed revision made it.
    Delete,
    /// It holds a secret.
    Withheld,
}

/// A hook. Its `before` and `after` are the stored and the new manifest, and its action compares those.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct HookReport {
    #[serde(flatten)]
    pub manifest: ObjectReport,
    #[serde(default)]
    pub events: Vec<String>,
    #[serde(default)]
    pub runs: bool,
}

/// One of Helm's values that the upgrade changes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ValueChange {
    #[serde(flatten)]
    pub change: Change,
    /// Where the new value comes from, such as `prod.yaml:12` or `chart default`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub origin: Option<String>,
}
