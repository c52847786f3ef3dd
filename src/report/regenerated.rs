//! Values that a chart makes anew on every render: random passwords, generated certificates,
//! timestamps.

use super::manifests::{comparable, pair_resources};
use super::preview::Preview;
use crate::model::diff::{self, Change};
use crate::model::live::builtin_shape;
use crate::model::resource::Resource;
use crate::model::schema::Shape;
use crate::object::{FieldPath, ResourceId};
use std::{collections::HashMap, sync::Arc};

/// Whether a second render could tell something: some value changes in the way that a generated one
/// would.
pub fn is_suspected(old: &[Resource], new: &[Resource]) -> bool {
    differing(old, new).any(|(old, new)| {
        changes(old, new, builtin_shape(&new.object))
            .iter()
            .any(|change| looks_generated(new, change))
    })
}

/// The fields in which two renders of the same input differ. An object whose very name differs has
/// the empty path.
pub(super) fn fields(preview: &Preview) -> HashMap<ResourceId, Vec<FieldPath>> {
    let mut fields = HashMap::new();
    let Some(second) = &preview.traces.second_render else { return fields };
    for pair in pair_resources(preview.new.all(), second.all()) {
        let Some(first) = pair.old else { continue };
        let paths = match pair.new {
            Some(second) if Arc::ptr_eq(&first.body, &second.body) => continue,
            Some(second) => {
                let changes = changes(first, second, preview.shape(&first.object));
                changes.into_iter().map(|change| change.path).collect()
            }
            None => vec![FieldPath::default()],
        };
        fields.insert(first.object.id(), paths);
    }
    fields
}

fn differing<'a>(
    old: &'a [Resource],
    new: &'a [Resource],
) -> impl Iterator<Item = (&'a Resource, &'a Resource)> {
    let on_both_sides =
        pair_resources(old, new).into_iter().filter_map(|pair| pair.old.zip(pair.new));
    on_both_sides.filter(|(old, new)| !Arc::ptr_eq(&old.body, &new.body))
}

fn changes(old: &Resource, new: &Resource, shape: Shape<'_>) -> Vec<Change> {
    if !new.object.is_crd() {
        return diff::compare(&comparable(old), &comparable(new), shape).changes;
    }
    // Only a CRD's metadata and conversion settings are ever generated, and the rest is huge.
    let mut changes = Vec::new();
    for part in [FieldPath::of(&["metadata"]), FieldPath::of(&["spec", "conversion"])] {
        if let (Some(before), Some(after)) = (part.get(&old.body), part.get(&new.body)) {
            changes
                .extend(diff::changes(before, after).into_iter().map(|change| change.under(&part)));
        }
    }
    changes
}

fn looks_generated(resource: &Resource, change: &Change) -> bool {
    let (Some(before), Some(after)) = (&change.before, &change.after) else { return false };
    let (Some(before), Some(after)) = (before.as_str(), after.as_str()) else {
        return after.as_u64().is_some_and(|seconds| seconds > 1_000_000_000);
    };
    if resource.object.is_secret() && change.path.is_under(&["data"]) {
        return true;
    }
    // What a checksum sums up is in the manifest too, and is judged there.
    let is_checksum = after.len() == 64 && after.bytes().all(|byte| byte.is_ascii_hexdigit());
    let is_certificate = after.starts_with("LS0tLS1CRUdJTi") || after.starts_with("-----BEGIN");
    let has_clock =
        after.as_bytes().windows(5).any(|text| {
            text[2] == b':' && [0, 1, 3, 4].iter().all(|at| text[*at].is_ascii_digit())
        }) && after.len() < 64;
    // Generators keep to one length. So do version bumps, but those change only digits and dots.
    let differing = || before.bytes().zip(after.bytes()).filter(|(old, new)| old != new);
    let is_version = after.contains('.')
        && differing()
            .all(|(old, new)| [old, new].iter().all(|byte| byte.is_ascii_digit() || *byte == b'.'));
    let is_scrambled =
        before.len() == after.len() && !is_version && change.path.last_field() != Some("image");
    !is_checksum && (is_certificate || has_clock || is_scrambled)
}
