//! What is known of drift: one field, and all of an object's.

use crate::model::diff::present;
use crate::object::{FieldPath, ObjectRef, Value};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::ops::Not;

/// One field that differs between the deployed manifest and the cluster. A missing object has the
/// empty path.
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
    /// With `--base`: it has the same fate under the base.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub pending: bool,
}

/// What an operation makes of a drifted field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fate {
    Reverted,
    Kept,
    Conflict,
    /// The new manifest sets the field to what is live, so the drift ends there.
    Adopted,
}

#[derive(Clone, Debug)]
pub struct DriftedField {
    pub drift: Drift,
    /// The field, or the list around it that can only be written whole.
    pub unit: FieldPath,
    /// The chart itself sets the unit, and does not leave it to a default.
    pub is_written: bool,
}

/// A field that Helm still owns although it differs from the chart, so admission rewrote it.
#[derive(Clone, Debug)]
pub struct Rewrite {
    pub path: FieldPath,
    pub chart: Option<Value>,
}

#[derive(Clone, Debug, Default)]
pub struct ObjectDrift {
    pub drifted: Vec<DriftedField>,
    pub rewrites: Vec<Rewrite>,
    /// Fields that differ from the chart and are left that way: a controller's, or ignored ones.
    pub tolerated: Vec<FieldPath>,
}

pub type ReleaseDrift = BTreeMap<ObjectRef, ObjectDrift>;

impl ObjectDrift {
    pub fn missing() -> Self {
        Self::whole(Drift::default())
    }

    /// An object that only a failed revision created.
    pub(super) fn left_over() -> Self {
        Self::whole(Drift { half_applied: true, ..Drift::default() })
    }

    fn whole(drift: Drift) -> Self {
        Self {
            drifted: vec![DriftedField { drift, unit: FieldPath::default(), is_written: true }],
            ..Self::default()
        }
    }
}
