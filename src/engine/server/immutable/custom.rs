//! The fixed fields of CRDs, and those that a CRD fixes in its resources.

use super::rule::Rule;
use crate::model::live::Live;
use crate::model::schema::Shape;
use crate::object::{FieldPath, PathStep, Value, items, text_of};

/// `validateCustomResourceDefinitionSpecUpdate`, for an established CRD.
pub const DEFINITION: &[Rule] = &[
    Rule::fixed(&["spec", "scope"]),
    Rule::fixed(&["spec", "group"]),
    Rule::fixed(&["spec", "names", "kind"]),
    Rule::fixed(&["spec", "names", "plural"]),
];

/// A CRD must keep each version in which something may still be stored.
pub fn dropped_stored_versions(live: &Live, after: &Value) -> Vec<FieldPath> {
    let versions = items(&after["spec"]["versions"]);
    let mut dropped = Vec::new();
    for stored in items(&live.status["storedVersions"]) {
        if !versions.iter().any(|version| version["name"] == *stored) {
            let item = PathStep::Key(vec![("name".into(), text_of(stored).into())]);
            dropped.push(FieldPath::of(&["spec", "versions"]).child(item));
        }
    }
    dropped
}

/// Finds changes to fields that have the rule `self == oldSelf`, which holds only where both exist.
pub fn sealed_by_schema(
    before: &Value,
    after: &Value,
    shape: Shape<'_>,
    path: &FieldPath,
    found: &mut Vec<FieldPath>,
) {
    if before == after {
        return;
    }
    if shape.node.immutable {
        found.push(path.clone());
        return;
    }
    for (step, new) in shape.children(after) {
        if let Some(old) = step.get(before) {
            sealed_by_schema(old, new, shape.step(&step), &path.child(step), found);
        }
    }
}
