//! JSON merge patches (RFC 7386), which client-side Helm sends for custom resources.
//!
//! Helm creates them and the server applies them with github.com/evanphx/json-patch v4.12.

use crate::object::{Map, Value, drop_nulls};

/// The patch that turns `old` into `new`, with no regard to the live object. Upstream: `getDiff`.
pub fn create(old: &Value, new: &Value) -> Value {
    let (Value::Object(old), Value::Object(new)) = (old, new) else { return new.clone() };
    let mut patch = Map::new();
    for (key, wanted) in new {
        let earlier = old.get(key);
        if earlier != Some(wanted) {
            patch.insert(key.clone(), create(earlier.unwrap_or(&Value::Null), wanted));
        }
    }
    for key in old.keys() {
        if !new.contains_key(key) {
            patch.insert(key.clone(), Value::Null);
        }
    }
    Value::Object(patch)
}

/// Upstream: `MergePatch`.
pub fn apply(live: &mut Value, mut patch: Value) {
    drop_nulls_within_lists(&mut patch);
    merge(live, patch);
}

/// The RFC's own algorithm: maps merge, null deletes, and all else replaces.
pub fn merge(target: &mut Value, patch: Value) {
    let Value::Object(members) = patch else {
        *target = patch;
        return;
    };
    let mut merged = match target.take() {
        Value::Object(map) => map,
        _ => Map::new(),
    };
    for (key, member) in members {
        if member.is_null() {
            merged.remove(&key);
        } else {
            merge(merged.get_or_insert(&key, Value::Null), member);
        }
    }
    *target = merged.into();
}

/// The RFC leaves a list as it is, but upstream's `pruneAryNulls` does not.
fn drop_nulls_within_lists(patch: &mut Value) {
    let Value::Object(map) = patch else { return drop_nulls(patch) };
    for member in map.values_mut() {
        drop_nulls_within_lists(member);
    }
}
