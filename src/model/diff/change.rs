//! One field that differs.

use crate::object::{FieldPath, PathStep, Value};
use crate::secret::Place;
use serde::{Deserialize, Deserializer, Serialize};
use std::ops::Not;

/// A side on which the field does not exist is left out.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Change {
    pub path: FieldPath,
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub before: Option<Value>,
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub after: Option<Value>,
    /// The list keeps its items in another order; `before` and `after` then name them in order.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub reordered: bool,
    /// The chart makes a new value here on every render.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub regenerated: bool,
    /// With `--base`: the base makes the same change.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub pending: bool,
    /// Set by `--why`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cause: Option<ChangeCause>,
    /// For each list on the path, the item's index before and after. A saved plan lacks them.
    #[serde(skip)]
    pub indexes: Vec<[Option<usize>; 2]>,
}

/// Why a field changes, or an object comes or goes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct ChangeCause {
    /// The given values that cause it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub values: Vec<FieldPath>,
    /// Where each of those was written.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub origins: Vec<String>,
    /// A template or a default.
    #[serde(skip_serializing_if = "Not::not")]
    pub chart: bool,
    /// The manifest stays the same there, and an edit by hand is undone.
    #[serde(skip_serializing_if = "Not::not")]
    pub drift: bool,
    /// The causes could not be told apart, so those that are named are only possible ones.
    #[serde(skip_serializing_if = "Not::not")]
    pub uncertain: bool,
}

impl ChangeCause {
    pub fn add(&mut self, other: &Self) {
        for (value, origin) in other.values.iter().zip(&other.origins) {
            if !self.values.contains(value) {
                self.values.push(value.clone());
                self.origins.push(origin.clone());
            }
        }
        self.chart |= other.chart;
        self.uncertain |= other.uncertain;
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Side {
    Before,
    After,
}

impl Change {
    /// The field's place on one side, with list items by index, so that it holds whatever their
    /// names become.
    pub fn place(&self, side: Side) -> Option<FieldPath> {
        let mut indexes = self.indexes.iter();
        let mut place = self.path.clone();
        for step in place.0.iter_mut().filter(|step| !matches!(step, PathStep::Field(_))) {
            *step = PathStep::Index(indexes.next()?[side as usize]?);
        }
        Some(place)
    }

    /// This change, found within the value at `parent`, as a change of the whole.
    pub fn under(self, parent: &FieldPath) -> Self {
        Self { path: self.path.under(parent), ..self }
    }
}

/// One of Helm's values that the upgrade changes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ValueChange {
    #[serde(flatten)]
    pub change: Change,
    /// Where the new value comes from, such as `prod.yaml:12` or `chart default`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub origin: Option<String>,
    /// The user had no part in it: one of the chart's defaults changes, comes or goes.
    #[serde(default, rename = "chartDefault", skip_serializing_if = "Not::not")]
    pub chart_default: bool,
    /// For masking: the place of each side among all values. A saved plan lacks it.
    #[serde(skip)]
    pub places: [Place; 2],
    /// For masking: the texts in the two sides that the user gave. A saved plan lacks them.
    #[serde(skip)]
    pub given: Vec<String>,
}

impl ValueChange {
    /// A setting that a new chart brings along.
    pub fn is_new_default(&self) -> bool {
        self.chart_default && self.change.before.is_none()
    }
}

/// Reads an explicit null as a value, where serde would read it as absence.
pub fn present<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(deserializer).map(Some)
}
