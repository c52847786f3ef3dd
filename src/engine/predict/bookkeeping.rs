//! Fields that the server keeps for itself, pasted into a template from `kubectl get -o yaml`.
//!
//! Helm sends them as they are. The server passes over most, and refuses those found here.

use super::step::WriteKind;
use crate::engine::server::{Problem, normalize};
use crate::model::live::Live;
use crate::model::schema::Shape;
use crate::object::{FieldPath, Value, is_empty, json};

/// `pasted` is the new manifest's `metadata`. `unsent` is the old one's where Helm sends only what
/// differs from that.
pub fn refused_fields(
    pasted: &Value,
    unsent: Option<&Value>,
    kind: WriteKind,
    live: Option<&Live>,
) -> Vec<FieldPath> {
    let is_sent = |field: &str| {
        let value = &pasted[field];
        !is_empty(value) && value != "" && unsent.is_none_or(|old| old[field] != *value)
    };
    let is_apply = kind == WriteKind::Apply;
    let is_refused = |field: &str| match (field, live) {
        ("managedFields", _) => is_apply,
        ("resourceVersion", Some(live)) => pasted[field] != live.resource_version,
        ("uid", Some(live)) => pasted[field] != live.uid,
        ("deletionTimestamp" | "deletionGracePeriodSeconds", Some(live)) => !live.is_terminating,
        // A plain creation drops them all.
        ("uid", None) => is_apply,
        _ => false,
    };
    ["managedFields", "resourceVersion", "uid", "deletionTimestamp", "deletionGracePeriodSeconds"]
        .into_iter()
        .filter(|field| is_sent(field) && is_refused(field))
        .map(|field| FieldPath::of(&["metadata", field]))
        .collect()
}

/// The fields of a template's `status` that the schema lacks, or `status` itself.
pub fn unknown_in_status(template: &Value, shape: Shape<'_>) -> Vec<FieldPath> {
    let Some(status) = template.get("status") else { return Vec::new() };
    let faults = normalize(&mut json!({"status": status}), shape).into_iter();
    faults.filter(|fault| fault.problem == Problem::Unknown).map(|fault| fault.path).collect()
}
