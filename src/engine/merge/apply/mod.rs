//! Server-side apply, computed from reads alone: merge, prune, and find conflicts.
//!
//! A port of `Updater.Apply` in sigs.k8s.io/structured-merge-diff v6.3.0 (`merge/update.go`).

mod overlay;

use crate::model::field_set::FieldSet;
use crate::model::schema::Shape;
use crate::object::{FieldPath, PathStep, Value, is_empty};
use std::collections::{HashMap, HashSet};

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
        contested(fields, Some(live), &object, shape, &FieldPath::default(), &mut paths);
        conflicts.extend(
            paths.into_iter().map(|path| Conflict { path, manager: (*manager).to_owned() }),
        );
    }
    conflicts.sort_by(|left, right| left.path.cmp(&right.path));
    conflicts.dedup();
    Applied { object, conflicts }
}

/// The list items of a manifest that repeat an earlier item's key, or have none.
///
/// An apply refuses them, in `validatingObjectWalker.visitListItems` (`typed/validate.go`).
pub fn ambiguous_items(
    config: &Value,
    shape: Shape<'_>,
    path: &FieldPath,
    found: &mut Vec<FieldPath>,
) {
    let mut seen = HashSet::new();
    for (step, inner) in shape.children(config) {
        if step == PathStep::Key(Vec::new()) {
            found.push(path.clone());
        } else if config.is_array() && !seen.insert(step.clone()) {
            found.push(path.child(step));
        } else if inner.is_object() || inner.is_array() {
            ambiguous_items(inner, shape.step(&step), &path.child(step), found);
        }
    }
}

/// Removes what the applier owned before and nobody owns now, with the unowned defaults inside it.
///
/// Upstream: `Updater.prune`.
fn prune(merged: Value, config: &Value, ownership: &Ownership<'_>, shape: Shape<'_>) -> Value {
    let fields_of = |value: &Value| FieldSet::of_value(value, shape).with_named_fields(shape);
    let former = ownership.applier.clone().with_named_fields(shape);
    let claimed = fields_of(config);
    if former.minus(&claimed).is_empty() {
        return merged;
    }
    let mut owned = claimed;
    for (_, fields) in &ownership.others {
        owned = owned.union(fields);
    }
    let owned = owned.with_named_fields(shape);
    let present = fields_of(&merged);
    let never_applied = fields_of(&former.removed_from(&merged, shape));

    // `addBackOwnedItems`: what anyone owns now stays.
    let abandoned = present.minus(&never_applied.union(&owned));
    let surviving = fields_of(&abandoned.removed_from(&merged, shape));
    // `addBackDanglingItems`: so does what the applier never owned.
    let pruned = present.minus(&surviving).intersection(&former);
    pruned.removed_from(&merged, shape)
}

/// Finds the fields of a manager's set that the apply adds or changes. Upstream: `Updater.update`.
fn contested(
    fields: &FieldSet,
    live: Option<&Value>,
    applied: &Value,
    shape: Shape<'_>,
    path: &FieldPath,
    found: &mut Vec<FieldPath>,
) {
    if live == Some(applied) {
        return;
    }
    if fields.is_member
        && !path.is_root()
        && live.is_none_or(|live| is_replaced_whole(live, applied, shape))
    {
        found.push(path.clone());
        return;
    }
    // Live list items may share a key.
    let mut live_children: HashMap<PathStep, Vec<&Value>> = HashMap::new();
    for (step, child) in shape.children(live.unwrap_or(&Value::Null)) {
        live_children.entry(step).or_default().push(child);
    }
    for (step, child) in shape.children(applied) {
        let Some(owned) = fields.children.get(&step) else { continue };
        let candidates = live_children.get(&step).map_or(&[][..], Vec::as_slice);
        if !candidates.contains(&child) {
            contested(
                owned,
                candidates.first().copied(),
                child,
                shape.step(&step),
                &path.child(step),
                found,
            );
        }
    }
}

/// Whether a difference counts against the field itself, and not against the fields within it.
fn is_replaced_whole(live: &Value, applied: &Value, shape: Shape<'_>) -> bool {
    let becomes_leaf = shape.is_leaf(applied) && !applied.is_null();
    becomes_leaf || shape.is_leaf(live) || (is_empty(live) && is_empty(applied))
}
