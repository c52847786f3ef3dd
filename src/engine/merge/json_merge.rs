//! JSON merge patches (RFC 7386), which client-side Helm sends for custom resources.

use crate::object::Map;
use crate::object::drop_nulls;
use serde_json::Value;

/// The patch that turns `old` into `new`. The live object plays no part in it.
pub fn create(old: &Value, new: &Value) -> Value {
    let (Value::Object(old), Value::Object(new)) = (old, new) else { return new.clone() };
    let changed = new.iter().filter_map(|(key, value)| match old.get(key) {
        Some(earlier) if earlier == value => None,
        earlier => Some((key.clone(), create(earlier.unwrap_or(&Value::Null), value))),
    });
    let removed = old.keys().filter(|key| !new.contains_key(*key)).map(|key| (key.clone(), Value::Null));
    Value::Object(changed.chain(removed).collect::<Map>())
}

pub fn apply(live: &mut Value, mut patch: Value) {
    // Unlike the RFC, the server's library also drops the nulls of maps that are inside lists.
    fn within_lists(patch: &mut Value) {
        match patch {
            Value::Object(map) => map.values_mut().for_each(within_lists),
            other => drop_nulls(other),
        }
    }
    within_lists(&mut patch);
    json_patch::merge(live, &patch);
}
