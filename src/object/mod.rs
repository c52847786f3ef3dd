//! The vocabulary that every layer shares: object identity, field paths and quantities over plain
//! JSON values.

mod fingerprint;
mod id;
mod path;
mod pattern;
pub mod quantity;
mod value;

pub use crate::json;
pub use fingerprint::{Fingerprint, sha256};
pub use id::{ObjectRef, ResourceId};
pub use path::{FieldPath, PathError, PathStep};
pub use pattern::{PathPattern, glob_matches};
pub use value::{Map, Number, Value};

use std::borrow::Cow;

/// Stands for a value that the server will allocate.
pub const KNOWN_LATER: &str = "(known after the upgrade)";

/// A string as it is, and any other value as JSON.
pub fn text_of(value: &Value) -> Cow<'_, str> {
    match value {
        Value::String(text) => Cow::Borrowed(text),
        other => Cow::Owned(other.to_string()),
    }
}

/// The items of a list; none for anything else.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The members of a map; none for anything else.
pub fn members(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

/// The scalars, empty maps and empty lists within a value, each with its path.
pub fn leaves(root: &Value) -> Vec<(FieldPath, &Value)> {
    fn collect<'a>(value: &'a Value, path: FieldPath, found: &mut Vec<(FieldPath, &'a Value)>) {
        let known = found.len();
        for (name, member) in members(value) {
            collect(member, path.child(PathStep::field(name)), found);
        }
        for (at, item) in items(value).iter().enumerate() {
            collect(item, path.child(PathStep::Index(at)), found);
        }
        if found.len() == known && !path.is_root() {
            found.push((path, value));
        }
    }
    let mut found = Vec::new();
    collect(root, FieldPath::default(), &mut found);
    found
}

pub fn annotation<'a>(object: &'a Value, name: &str) -> Option<&'a str> {
    object["metadata"]["annotations"][name].as_str()
}

/// The map under `key`, put there first if it is absent or not a map.
pub fn map_at<'a>(parent: &'a mut Map, key: &str) -> &'a mut Map {
    let slot = parent.get_or_insert(key, Value::Null);
    if !slot.is_object() {
        *slot = Value::Object(Map::new());
    }
    match slot {
        Value::Object(map) => map,
        _ => unreachable!("the slot was just made a map"),
    }
}

/// Whether Go would call this scalar a zero value.
pub fn is_zero(value: &Value) -> bool {
    match value {
        Value::Bool(flag) => !flag,
        Value::Number(number) => number.as_f64() == Some(0.0),
        Value::String(text) => text.is_empty(),
        _ => false,
    }
}

/// Whether this is null, `[]` or `{}`.
pub fn is_empty(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::Array(list) => list.is_empty(),
        Value::Object(map) => map.is_empty(),
        _ => false,
    }
}

/// Removes every map member that is null, at any depth.
pub fn drop_nulls(value: &mut Value) {
    match value {
        Value::Object(map) => {
            map.retain(|_, member| !member.is_null());
            map.values_mut().for_each(drop_nulls);
        }
        Value::Array(list) => list.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}
