//! Makes one half of a three-way patch.

use super::directive::{DELETE_FROM_LIST, ELEMENT_ORDER, PATCH, RETAIN_KEYS};
use super::error::Error;
use super::go_sort;
use super::order::{Positions, require_keys};
use crate::model::schema::Shape;
use crate::object::{Map, Value, json, text_of};
use std::cmp::Ordering;
use std::collections::HashSet;

#[derive(Clone, Copy, PartialEq)]
pub enum Half {
    /// What goes, from the old manifest to the new.
    Deletions,
    /// What is added or changed, from the live object to the new manifest.
    Changes,
}

/// Upstream: `diffMaps`.
pub fn maps(from: &Map, to: &Map, shape: Shape<'_>, half: Half) -> Result<Map, Error> {
    let mut patch = Map::new();
    for (key, wanted) in to {
        member(&mut patch, key, from.get(key), wanted, shape, half)
            .map_err(|error| error.within(key))?;
    }
    if half == Half::Deletions {
        for key in from.keys() {
            if !to.contains_key(key) {
                patch.insert(key.clone(), Value::Null);
            }
        }
    }
    Ok(patch)
}

/// For a map that is a union, as a volume is: has the patch clear all but the keys of `to`.
///
/// Upstream: the end of `diffMaps`, with `hasAdditionalNewField`.
fn add_retained_keys(patch: &mut Map, from: &Map, to: &Map) {
    let loses_a_key = from.iter().any(|(key, value)| !value.is_null() && !to.contains_key(key));
    if patch.is_empty() && !loses_a_key {
        return;
    }
    let mut retained = Vec::new();
    for (key, value) in to {
        if !value.is_null() {
            retained.push(key.as_str());
        }
    }
    if !retained.is_empty() {
        patch.insert(RETAIN_KEYS.to_owned(), retained.into());
    }
}

/// Adds to a map's patch whatever one of its members needs.
///
/// Upstream: `handleMapDiff`, `handleSliceDiff` and `replacePatchFieldIfNotEqual`.
fn member(
    patch: &mut Map,
    key: &str,
    current: Option<&Value>,
    wanted: &Value,
    parent: Shape<'_>,
    half: Half,
) -> Result<(), Error> {
    match (current, wanted, parent.field(key)) {
        // A map that is replaced whole is sent even if it is unchanged.
        (Some(Value::Object(_)), Value::Object(_), Some(shape)) if shape.patch_rule().replaces => {}
        (Some(current), ..) if current == wanted => return Ok(()),
        (Some(Value::Object(_)), Value::Object(_), None)
        | (Some(Value::Array(_)), Value::Array(_), None) => {
            return Err(Error::new(
                "is not a field that this Helm knows, so it cannot patch a change inside it",
            ));
        }
        (Some(Value::Object(from)), Value::Object(to), Some(shape)) => {
            let mut inner = maps(from, to, shape, half)?;
            if shape.patch_rule().retains_keys {
                add_retained_keys(&mut inner, from, to);
            }
            if !inner.is_empty() {
                patch.insert(key.to_owned(), inner.into());
            }
            return Ok(());
        }
        (Some(Value::Array(from)), Value::Array(to), Some(shape))
            if shape.patch_rule().merges && !from.is_empty() =>
        {
            let list_patch = match &shape.patch_rule().merge_key {
                Some(merge_key) => keyed_list(from, to, merge_key, shape, half)?,
                None => scalar_list(from, to, half),
            };
            list_patch.add_to(patch, key);
            return Ok(());
        }
        _ => {}
    }
    if half == Half::Changes {
        patch.insert(key.to_owned(), wanted.clone());
    }
    Ok(())
}

/// What upstream's `diffLists` returns.
#[derive(Default)]
struct ListPatch {
    items: Vec<Value>,
    deleted_scalars: Vec<Value>,
    order: Vec<Value>,
}

impl ListPatch {
    fn add_to(self, patch: &mut Map, key: &str) {
        for (prefix, list) in [
            ("", self.items),
            (DELETE_FROM_LIST, self.deleted_scalars),
            (ELEMENT_ORDER, self.order),
        ] {
            if !list.is_empty() {
                patch.insert(format!("{prefix}{key}"), list.into());
            }
        }
    }
}

/// Upstream: `diffListsOfScalars`.
fn scalar_list(from: &[Value], to: &[Value], half: Half) -> ListPatch {
    let mut patch = ListPatch::default();
    match half {
        Half::Changes => patch.items = difference(to, from),
        Half::Deletions => patch.deleted_scalars = difference(from, to),
    }
    if half == Half::Changes || !patch.deleted_scalars.is_empty() {
        patch.order = to.to_vec();
    }
    patch
}

fn difference(list: &[Value], without: &[Value]) -> Vec<Value> {
    let without: HashSet<&Value> = without.iter().collect();
    list.iter().filter(|item| !without.contains(item)).cloned().collect()
}

/// Upstream: `diffListsOfMaps`.
fn keyed_list(
    from: &[Value],
    to: &[Value],
    merge_key: &str,
    shape: Shape<'_>,
    half: Half,
) -> Result<ListPatch, Error> {
    require_keys(from, Some(merge_key))?;
    require_keys(to, Some(merge_key))?;
    let mut patch = ListPatch::default();
    for pair in pair_up(from, to, merge_key) {
        match pair {
            (Some(Value::Object(current)), Some(Value::Object(wanted))) => {
                let mut inner = maps(current, wanted, shape.item(), half)?;
                if shape.patch_rule().retains_keys {
                    add_retained_keys(&mut inner, current, wanted);
                }
                if !inner.is_empty() {
                    inner.insert(merge_key.to_owned(), wanted[merge_key].clone());
                    patch.items.push(inner.into());
                }
            }
            (Some(gone), None) if half == Half::Deletions => {
                patch.items.push(json!({merge_key: gone[merge_key], PATCH: "delete"}));
            }
            (None, Some(added)) if half == Half::Changes => patch.items.push(added.clone()),
            _ => {}
        }
    }
    Positions::in_list(to, Some(merge_key)).sort(&mut patch.items);
    let has_same_order =
        from.iter().map(|item| &item[merge_key]).eq(to.iter().map(|item| &item[merge_key]));
    if !patch.items.is_empty() || (half == Half::Changes && !has_same_order) {
        patch.order = to.iter().map(|item| json!({merge_key: item[merge_key]})).collect();
    }
    Ok(patch)
}

/// Walks both lists in the order of their keys, and pairs the items whose keys meet.
fn pair_up<'v>(
    from: &'v [Value],
    to: &'v [Value],
    merge_key: &str,
) -> Vec<(Option<&'v Value>, Option<&'v Value>)> {
    let (from, to) = (sorted(from, merge_key), sorted(to, merge_key));
    let (mut pairs, mut at_from, mut at_to) = (Vec::new(), 0, 0);
    while at_from < from.len() || at_to < to.len() {
        let order = match (from.get(at_from), to.get(at_to)) {
            (Some((left, _)), Some((right, _))) => left.cmp(right),
            (Some(_), None) => Ordering::Less,
            (None, _) => Ordering::Greater,
        };
        let mut pair = (None, None);
        if order.is_le() {
            pair.0 = Some(from[at_from].1);
            at_from += 1;
        }
        if order.is_ge() {
            pair.1 = Some(to[at_to].1);
            at_to += 1;
        }
        pairs.push(pair);
    }
    pairs
}

/// Upstream: `sortMapsBasedOnField`.
fn sorted<'v>(list: &'v [Value], merge_key: &str) -> Vec<(String, &'v Value)> {
    let mut keyed: Vec<_> =
        list.iter().map(|item| (text_of(&item[merge_key]).into_owned(), item)).collect();
    go_sort::sort(&mut keyed);
    keyed
}
