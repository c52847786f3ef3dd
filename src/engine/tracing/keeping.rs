//! Judges whether a render comes nearer to what was edited by hand, and harms nothing else.

use super::footprint::{Footprint, Mark, stored};
use super::variants::set;
use crate::engine::drift::{ReleaseDrift, stored_form};
use crate::model::live::Snapshot;
use crate::model::manifest::Manifest;
use crate::object::{FieldPath, ObjectRef, Value, json, leaves, text_of};
use base64::{Engine, prelude::BASE64_STANDARD};
use std::collections::HashMap;
use std::sync::Arc;

/// A drifted field, or the list around it that can only be written whole.
#[derive(Clone, Debug)]
pub struct Edit {
    pub object: ObjectRef,
    pub field: FieldPath,
    /// `None` if the object is gone.
    pub live_object: Option<Arc<Value>>,
}

/// An edit, and the values under which the chart renders it.
#[derive(Clone, Debug)]
pub struct KeptEdit {
    pub object: ObjectRef,
    pub field: FieldPath,
    /// `None` if no value was found. Empty if the chart renders it as it is.
    pub values: Option<Vec<(FieldPath, Value)>>,
    /// Labels and annotations that follow those values, such as a version or a checksum.
    pub side_effects: Vec<String>,
}

/// The values that were found so far, and their render.
#[derive(Clone)]
pub struct Trial {
    pub settings: Vec<(FieldPath, Value)>,
    pub manifest: Manifest,
}

pub struct Keeping {
    pub edits: Vec<Edit>,
    cluster: Arc<Snapshot>,
}

impl Trial {
    /// `base` with the settings laid over it, as a later values file would be.
    pub fn values(base: &Value, settings: &[(FieldPath, Value)]) -> Value {
        let mut values = base.clone();
        for (path, value) in settings {
            set(&mut values, path, value.clone());
        }
        values
    }
}

impl Edit {
    /// The field in a form of the object. A Secret's data is given as text, as values hold it.
    pub(super) fn value_in(&self, object: Option<&Value>) -> Option<Value> {
        let value = self.field.get(object?)?;
        if self.field.is_root() {
            return Some(true.into());
        }
        let is_encoded = self.object.is_secret() && self.field.is_under(&["data"]);
        let bytes =
            value.as_str().filter(|_| is_encoded).and_then(|x| BASE64_STANDARD.decode(x).ok());
        Some(
            bytes
                .and_then(|bytes| String::from_utf8(bytes).ok())
                .map_or_else(|| value.clone(), Value::from),
        )
    }

    pub(super) fn live(&self) -> Option<Value> {
        self.value_in(self.live_object.as_deref())
    }
}

impl Keeping {
    pub fn of(drift: &ReleaseDrift, cluster: Arc<Snapshot>) -> Self {
        let mut edits: Vec<Edit> = Vec::new();
        for (object, found) in drift {
            let live_object = cluster.live(object).map(|live| live.body.clone());
            let mut units: Vec<&FieldPath> =
                found.drifted.iter().map(|field| &field.unit).collect();
            units.dedup();
            edits.extend(units.into_iter().map(|unit| Edit {
                object: object.clone(),
                field: unit.clone(),
                live_object: live_object.clone(),
            }));
        }
        Self { edits, cluster }
    }

    /// The edited field as a manifest has it.
    pub fn rendered(&self, edit: &Edit, manifest: &Manifest) -> Option<Value> {
        let resource =
            manifest.resources.iter().rfind(|own| own.object.id() == edit.object.id())?;
        edit.value_in(Some(&stored_form(stored(resource), self.cluster.shape(&edit.object))))
    }

    /// How many words of the field a manifest gets wrong. Zero only if it renders what is live.
    pub fn distance(&self, edit: &Edit, manifest: &Manifest) -> usize {
        let (rendered, live) = (self.rendered(edit, manifest), edit.live());
        let mut balance: HashMap<String, isize> = HashMap::new();
        for (side, weight) in [(&rendered, 1), (&live, -1)] {
            for (_, scalar) in leaves(&json!([side])) {
                for word in
                    text_of(scalar).split(|c: char| c.is_whitespace() || ":=,/@".contains(c))
                {
                    *balance.entry(word.to_owned()).or_default() += weight;
                }
            }
        }
        balance.values().map(|count| count.unsigned_abs()).sum::<usize>()
            + usize::from(rendered != live)
    }

    /// The side effects of going from one manifest to the next, or `None` if that step does not
    /// help the edit or does harm. `step` is the footprint of `from` against `to`.
    pub fn judge(
        &self,
        edit: &Edit,
        [from, to]: [&Manifest; 2],
        step: &Footprint,
    ) -> Option<Vec<String>> {
        if self.distance(edit, to) >= self.distance(edit, from) {
            return None;
        }
        let mut side_effects = Vec::new();
        for mark in step.marks().filter(|mark| !mark.subject.is_hook) {
            let is_there = |other: &&Edit| {
                other.object.id() == mark.subject.id && other.field.overlaps(&mark.change.path)
            };
            match self.edits.iter().find(is_there) {
                Some(other) if self.distance(other, to) < self.distance(other, from) => {}
                None if follows_values(&mark) => {
                    side_effects.extend(mark.change.path.last_field().map(str::to_owned))
                }
                _ => return None,
            }
        }
        side_effects.sort();
        side_effects.dedup();
        Some(side_effects)
    }
}

/// Charts copy a version into labels, and sum up their configuration in annotations.
fn follows_values(mark: &Mark<'_>) -> bool {
    let mut names = mark.change.path.fields().rev();
    let (name, map) = (names.next().unwrap_or_default(), names.next());
    let is_derived = ["version", "checksum", "hash"].iter().any(|word| name.contains(word));
    is_derived && matches!(map, Some("labels" | "annotations"))
}
