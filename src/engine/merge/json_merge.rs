//! JSON merge patches (RFC 7386), which client-side Helm sends for custom resources.
//!
//! Helm creates them and the server applies them with github.com/evanphx/json-patch v4.12.

use crate::object::{Map, drop_nulls};
use serde_json::Value;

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
    json_patch::merge(live, &patch);
}

/// The RFC leaves a list as it is, but upstream's `pruneAryNulls` does not.
fn drop_nulls_within_lists(patch: &mut Value) {
    let Value::Object(map) = patch else { return drop_nulls(patch) };
    for member in map.values_mut() {
        drop_nulls_within_lists(member);
    }
}
