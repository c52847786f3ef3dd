//! Values that a chart makes anew on every render: random passwords, generated certificates, timestamps.

use super::stored::{comparable, pairs};
use crate::model::diff::{self, Change};
use crate::model::manifest::Resource;
use crate::object::{FieldPath, ResourceId};
use crate::report::plan::ObjectReport;
use std::{collections::HashMap, sync::Arc};

fn differences<'a>(old: &'a [Resource], new: &'a [Resource]) -> impl Iterator<Item = (&'a Resource, Vec<Change>)> {
    let both = pairs(old, new).into_values().filter_map(|(old, new)| old.zip(new));
    both.filter(|(old, new)| !Arc::ptr_eq(&old.body, &new.body)).map(|(old, new)| {
        // Only a CRD's metadata and conversion settings are ever generated, and the rest is huge.
        let changes = match new.object.is_crd() {
            false => diff::changes(&comparable(old), &comparable(new)),
            true => [&["metadata"][..], &["spec", "conversion"]]
                .into_iter()
                .flat_map(|part| changes_under(FieldPath::of(part), old, new))
                .collect(),
        };
        (new, changes)
    })
}

fn changes_under(root: FieldPath, old: &Resource, new: &Resource) -> Vec<Change> {
    let changes =
        root.get(&old.body).zip(root.get(&new.body)).map(|(old, new)| diff::changes(old, new)).unwrap_or_default();
    changes
        .into_iter()
        .map(|change| Change { path: FieldPath([root.0.clone(), change.path.0].concat()), ..change })
        .collect()
}

/// Whether a second render could tell something: some value changes in the way that a generated one would.
pub fn is_suspected(old: &[Resource], new: &[Resource]) -> bool {
    differences(old, new).any(|(resource, changes)| changes.iter().any(|change| looks_generated(resource, change)))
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
    let has_clock = after
        .as_bytes()
        .windows(5)
        .any(|text| text[2] == b':' && [0, 1, 3, 4].iter().all(|at| text[*at].is_ascii_digit()))
        && after.len() < 64;
    // Generators keep to one length. So do version bumps, but those change only digits and dots.
    let differing = || before.bytes().zip(after.bytes()).filter(|(old, new)| old != new);
    let is_version = after.contains('.')
        && differing().all(|(old, new)| [old, new].iter().all(|byte| byte.is_ascii_digit() || *byte == b'.'));
    let is_scrambled = before.len() == after.len() && !is_version && change.path.last_field() != Some("image");
    !is_checksum && (is_certificate || has_clock || is_scrambled)
}

/// The fields in which two renders of the same input differ.
pub fn fields(first: &[Resource], second: &[Resource]) -> HashMap<ResourceId, Vec<FieldPath>> {
    differences(first, second)
        .map(|(resource, changes)| (resource.object.id(), changes.into_iter().map(|change| change.path).collect()))
        .collect()
}

pub(super) fn label(entry: &mut ObjectReport, volatile: &HashMap<ResourceId, Vec<FieldPath>>) {
    let Some(paths) = volatile.get(&entry.object.id()) else { return };
    for change in &mut entry.changes {
        change.regenerated = paths.iter().any(|path| change.path.starts_with(path));
    }
}
