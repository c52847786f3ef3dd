//! Reads and fills the fields of one struct.

use crate::object::{Map, Value, items, members};

/// A field's value, which is null if the field is absent.
pub fn get<'a>(fields: &'a Map, name: &str) -> &'a Value {
    fields.get(name).unwrap_or(&Value::Null)
}

pub fn has(fields: &Map, name: &str) -> bool {
    !get(fields, name).is_null()
}

pub fn text<'a>(fields: &'a Map, name: &str) -> &'a str {
    get(fields, name).as_str().unwrap_or_default()
}

pub fn is(fields: &Map, name: &str, value: &str) -> bool {
    text(fields, name) == value
}

/// Sets a field unless it has a value. Go cannot tell an empty list from none.
pub fn fill(fields: &mut Map, name: &str, default: impl Into<Value>) {
    let present = get(fields, name);
    if present.is_null() || (present.is_array() && items(present).is_empty()) {
        fields.insert(name.to_owned(), default.into());
    }
}

/// Like `fill`, for a string whose `""` has not been dropped but counts as absent.
pub fn fill_text(fields: &mut Map, name: &str, default: &str) {
    if !has(fields, name) || get(fields, name) == "" {
        fields.insert(name.to_owned(), default.into());
    }
}

/// Fills each field that `defaults` has.
pub fn fill_all(fields: &mut Map, defaults: &Value) {
    for (name, default) in members(defaults) {
        fill(fields, name, default.clone());
    }
}

/// Fills a field from an older copy of the struct, if that has it.
pub fn inherit(fields: &mut Map, name: &str, old: &Map) {
    if has(old, name) {
        fill(fields, name, get(old, name).clone());
    }
}

/// Appends to a list, which is made if it is absent.
pub fn append(fields: &mut Map, name: &str, item: Value) {
    if let Value::Array(list) = fields.get_or_insert_with(name, || Value::Array(Vec::new())) {
        list.push(item);
    }
}

pub fn map_in<'a>(fields: &'a mut Map, name: &str) -> Option<&'a mut Map> {
    fields.get_mut(name)?.as_object_mut()
}

/// The maps in a list.
pub fn maps_in<'a>(fields: &'a mut Map, name: &str) -> impl Iterator<Item = &'a mut Map> + use<'a> {
    let list = fields.get_mut(name).and_then(Value::as_array_mut);
    list.into_iter().flatten().filter_map(Value::as_object_mut)
}

/// The lists of containers that a pod is created with.
pub const CONTAINER_LISTS: [&str; 2] = ["containers", "initContainers"];

/// Whether a Service takes traffic from outside the cluster: `ExternallyAccessible` (1.37).
pub fn is_external(service: &Map) -> bool {
    match text(service, "type") {
        "NodePort" | "LoadBalancer" => true,
        "ClusterIP" => has(service, "externalIPs"),
        _ => false,
    }
}
