//! The keys in a patch that are instructions, and not fields.

use super::error::Error;
use crate::object::{Map, Value};

pub const PATCH: &str = "$patch";
pub const RETAIN_KEYS: &str = "$retainKeys";
/// The name of a list follows this prefix, and the next.
pub const ELEMENT_ORDER: &str = "$setElementOrder/";
pub const DELETE_FROM_LIST: &str = "$deleteFromPrimitiveList/";

pub fn is_deletion(item: &Value) -> bool {
    item[PATCH] == "delete"
}

/// What `$patch` asks for. A chart's author may have written it, in the hope that Helm obeys.
#[derive(Clone, Copy, PartialEq)]
pub enum Directive {
    Replace,
    Delete,
}

impl Directive {
    pub fn of(map: &Map) -> Result<Option<Self>, Error> {
        match map.get(PATCH) {
            None => Ok(None),
            Some(word) if word == "replace" => Ok(Some(Self::Replace)),
            Some(word) if word == "delete" => Ok(Some(Self::Delete)),
            Some(Value::Null) => {
                Err(Error::new("loses a $patch directive, which no patch can express"))
            }
            Some(_) => Err(Error::new("has a $patch directive that is neither replace nor delete")),
        }
    }
}

/// Drops every map that has `$patch`, and says whether the value itself stays.
///
/// Upstream: `removeDirectives`.
pub fn drop_marked(value: &mut Value) -> bool {
    match value {
        Value::Object(map) if map.contains_key(PATCH) => return false,
        Value::Object(map) => map.retain(|_, member| drop_marked(member)),
        Value::Array(list) => list.retain_mut(drop_marked),
        _ => {}
    }
    true
}

/// Drops the other directives, as the server does when it reads the result into a Go type.
pub fn drop_unknown_to_go(value: &mut Value) {
    match value {
        Value::Object(map) => {
            map.retain(|key, _| {
                key != RETAIN_KEYS
                    && !key.starts_with(ELEMENT_ORDER)
                    && !key.starts_with(DELETE_FROM_LIST)
            });
            map.values_mut().for_each(drop_unknown_to_go);
        }
        Value::Array(list) => list.iter_mut().for_each(drop_unknown_to_go),
        _ => {}
    }
}
