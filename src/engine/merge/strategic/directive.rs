//! The keys in a patch that are instructions, and not fields.

use serde_json::Value;

pub const PATCH: &str = "$patch";
pub const RETAIN_KEYS: &str = "$retainKeys";
/// The name of a list follows this prefix, and the next.
pub const ELEMENT_ORDER: &str = "$setElementOrder/";
pub const DELETE_FROM_LIST: &str = "$deleteFromPrimitiveList/";

pub fn is_deletion(item: &Value) -> bool {
    item[PATCH] == "delete"
}

/// Readies a part of a patch to become a field that the object lacks. Upstream: `removeDirectives`.
pub fn remove_all(value: &mut Value) {
    match value {
        Value::Object(map) => {
            map.retain(|key, _| {
                key != RETAIN_KEYS && !key.starts_with(ELEMENT_ORDER) && !key.starts_with(DELETE_FROM_LIST)
            });
            map.values_mut().for_each(remove_all);
        }
        Value::Array(list) => {
            list.retain(|item| item.get(PATCH).is_none());
            list.iter_mut().for_each(remove_all);
        }
        _ => {}
    }
}
