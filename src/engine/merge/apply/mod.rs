//! Server-side apply, computed from reads alone: merge, prune what only the applier owned, and find conflicts.

mod overlay;

use crate::model::field_set::FieldSet;

use crate::model::schema::Shape;
use crate::object::{FieldPath, Step, is_empty};
use serde_json::Value;
use std::collections::HashSet;

/// Who owns what in the live object, seen from the applier.
pub struct Ownership<'a> {
    pub applier: FieldSet,
    pub others: Vec<(&'a str, &'a FieldSet)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Conflict {
    pub path: FieldPath,
    pub manager: String,
}

pub struct Applied {
    /// As a forced apply would leave it, before the server's defaults.
    pub object: Value,
    pub conflicts: Vec<Conflict>,
}

pub fn apply(live: &Value, config: &Value, ownership: &Ownership<'_>, shape: Shape<'_>) -> Applied {
    let object = prune(overlay::merge(Some(live), config, shape), config, ownership, shape);
    let mut conflicts = Vec::new();
    for (manager, fields) in &ownership.others {
        let mut paths = Vec::new();
        contested(fields, (Some(live), &object), shape, &FieldPath::default(), &mut paths);
        conflicts.extend(paths.into_iter().map(|path| Conflict { path, manager: (*manager).to_owned() }));
    }
    conflicts.sort_by(|left, right| left.path.cmp(&right.path));
    conflicts.dedup();
    Applied { object, conflicts }
}

/// The list items of a manifest that repeat an earlier item's key, or have none. An apply refuses them.
pub fn ambiguous_items(config: &Value, shape: Shape<'_>, path: &FieldPath, found: &mut Vec<FieldPath>) {
    let mut seen = HashSet::new();
    for (step, inner) in shape.children(config) {
        if step == Step::Key(Vec::new()) {
            found.push(path.clone());
        } else if config.is_array() && !seen.insert(step.clone()) {
            found.push(path.child(step));
        } else if inner.is_object() || inner.is_array() {
            ambiguous_items(inner, shape.step(&step), &path.child(step), found);
        }
    }
}

/// Removes what the applier owned before and nobody owns now, with the unowned defaults inside it.
fn prune(merged: Value, config: &Value, ownership: &Ownership<'_>, shape: Shape<'_>) -> Value {
    let fields_of = |value: &Value| FieldSet::of_value(value, shape).with_named_fields(shape);
    let former = ownership.applier.clone().with_named_fields(shape);
    let claimed = fields_of(config);
    if former.minus(&claimed).is_empty() {
        return merged;
    }
    let owned = ownership.others.iter().fold(claimed, |all, (_, fields)| all.union(fields)).with_named_fields(shape);
    let present = fields_of(&merged);
    let untouched = fields_of(&former.removed_from(&merged, shape));
    let surviving = fields_of(&present.minus(&untouched.union(&owned)).removed_from(&merged, shape));
    present.minus(&surviving).intersection(&former).removed_from(&merged, shape)
}

/// The fields of a set that the apply adds or changes.
fn contested(
    fields: &FieldSet,
    (live, applied): (Option<&Value>, &Value),
    shape: Shape<'_>,
    path: &FieldPath,
    found: &mut Vec<FieldPath>,
) {
    if live == Some(applied) {
        return;
    }
    let is_whole = |live: &Value| {
        (shape.is_leaf(applied) && !applied.is_null()) || shape.is_leaf(live) || (is_empty(live) && is_empty(applied))
    };
    if fields.is_member && !path.is_root() && live.is_none_or(is_whole) {
        return found.push(path.clone());
    }
    let live_children = live.map(|live| shape.children(live)).unwrap_or_default();
    for (step, inner) in shape.children(applied) {
        if let Some(owned) = fields.children.get(&step) {
            let mut same_key = live_children.iter().filter(|(other, _)| *other == step).map(|(_, value)| *value);
            let live = same_key.clone().find(|value| *value == inner).or(same_key.next());
            contested(owned, (live, inner), shape.step(&step), &path.child(step), found);
        }
    }
}
