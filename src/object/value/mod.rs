//! JSON values that are cheap to keep in many versions.
//!
//! A preview holds each object as it was, as it is, as the chart has it and as it will be. These
//! differ in few places, so their maps are shared: see `Value::share_with`. Otherwise this type is
//! used as `serde_json::Value` is.

mod convert;
mod map;
mod serial;

pub use map::Map;
pub use serde_json::Number;

use std::fmt;
use std::ops::{Index, IndexMut};

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub enum Value {
    #[default]
    Null,
    Bool(bool),
    Number(Number),
    String(String),
    Array(Vec<Value>),
    Object(Map),
}

/// Writes a value as `serde_json::json!` does. Any value within it is copied whole.
#[macro_export]
macro_rules! json {
    ($($json:tt)+) => {
        $crate::object::Value::from(::serde_json::json!($($json)+))
    };
}

/// What selects a part of a value: a member's name, or an item's index.
pub trait Selector {
    fn select<'a>(&self, value: &'a Value) -> Option<&'a Value>;
    fn select_mut<'a>(&self, value: &'a mut Value) -> Option<&'a mut Value>;
}

impl Selector for usize {
    fn select<'a>(&self, value: &'a Value) -> Option<&'a Value> {
        value.as_array()?.get(*self)
    }

    fn select_mut<'a>(&self, value: &'a mut Value) -> Option<&'a mut Value> {
        value.as_array_mut()?.get_mut(*self)
    }
}

impl<Name: AsRef<str> + ?Sized> Selector for &Name {
    fn select<'a>(&self, value: &'a Value) -> Option<&'a Value> {
        value.as_object()?.get(self.as_ref())
    }

    fn select_mut<'a>(&self, value: &'a mut Value) -> Option<&'a mut Value> {
        value.as_object_mut()?.get_mut(self.as_ref())
    }
}

impl Value {
    pub fn get(&self, part: impl Selector) -> Option<&Value> {
        part.select(self)
    }

    pub fn get_mut(&mut self, part: impl Selector) -> Option<&mut Value> {
        part.select_mut(self)
    }

    /// Follows a JSON Pointer (RFC 6901).
    pub fn pointer(&self, pointer: &str) -> Option<&Value> {
        tokens(pointer)?.try_fold(self, |value, token| match value {
            Value::Array(list) => list.get(token.parse::<usize>().ok()?),
            _ => value.get(&token),
        })
    }

    pub fn pointer_mut(&mut self, pointer: &str) -> Option<&mut Value> {
        tokens(pointer)?.try_fold(self, |value, token| match value {
            Value::Array(list) => list.get_mut(token.parse::<usize>().ok()?),
            _ => value.get_mut(&token),
        })
    }

    /// Leaves null in its place.
    pub fn take(&mut self) -> Value {
        std::mem::take(self)
    }

    /// Puts the other's maps in place of its own, wherever both have the same in the same place.
    /// That frees memory and makes comparing the two quick; the value stays what it is.
    ///
    /// Says whether the two are equal.
    pub fn share_with(&mut self, other: &Value) -> bool {
        match (self, other) {
            (Value::Object(own), Value::Object(others)) => {
                if own.is_shared_with(others) {
                    return true;
                }
                let mut is_equal = own.len() == others.len();
                for (key, member) in own.iter_mut() {
                    is_equal &= others.get(key).is_some_and(|other| member.share_with(other));
                }
                if is_equal {
                    *own = others.clone();
                }
                is_equal
            }
            (Value::Array(own), Value::Array(others)) => {
                let mut is_equal = own.len() == others.len();
                for (item, other) in own.iter_mut().zip(others) {
                    is_equal &= item.share_with(other);
                }
                is_equal
            }
            (own, other) => own == other,
        }
    }

    /// Whether both are one and the same map. Values that are not may still be equal.
    pub fn is_shared_with(&self, other: &Value) -> bool {
        self.as_object()
            .zip(other.as_object())
            .is_some_and(|(own, other)| own.is_shared_with(other))
    }

    pub fn as_bool(&self) -> Option<bool> {
        if let Value::Bool(flag) = self { Some(*flag) } else { None }
    }

    pub fn as_number(&self) -> Option<&Number> {
        if let Value::Number(number) = self { Some(number) } else { None }
    }

    pub fn as_i64(&self) -> Option<i64> {
        self.as_number()?.as_i64()
    }

    pub fn as_u64(&self) -> Option<u64> {
        self.as_number()?.as_u64()
    }

    pub fn as_f64(&self) -> Option<f64> {
        self.as_number()?.as_f64()
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Value::String(text) = self { Some(text) } else { None }
    }

    pub fn as_array(&self) -> Option<&Vec<Value>> {
        if let Value::Array(list) = self { Some(list) } else { None }
    }

    pub fn as_array_mut(&mut self) -> Option<&mut Vec<Value>> {
        if let Value::Array(list) = self { Some(list) } else { None }
    }

    pub fn as_object(&self) -> Option<&Map> {
        if let Value::Object(map) = self { Some(map) } else { None }
    }

    pub fn as_object_mut(&mut self) -> Option<&mut Map> {
        if let Value::Object(map) = self { Some(map) } else { None }
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Value::Null)
    }

    pub fn is_boolean(&self) -> bool {
        matches!(self, Value::Bool(_))
    }

    pub fn is_number(&self) -> bool {
        matches!(self, Value::Number(_))
    }

    pub fn is_i64(&self) -> bool {
        self.as_i64().is_some()
    }

    pub fn is_string(&self) -> bool {
        matches!(self, Value::String(_))
    }

    pub fn is_array(&self) -> bool {
        matches!(self, Value::Array(_))
    }

    pub fn is_object(&self) -> bool {
        matches!(self, Value::Object(_))
    }
}

fn tokens(pointer: &str) -> Option<impl Iterator<Item = String>> {
    let mut tokens = pointer.split('/');
    let starts_at_root = tokens.next() == Some("");
    starts_at_root.then(|| tokens.map(|token| token.replace("~1", "/").replace("~0", "~")))
}

/// A part that is not there reads as null.
impl<S: Selector> Index<S> for Value {
    type Output = Value;

    fn index(&self, part: S) -> &Value {
        self.get(part).unwrap_or(&Value::Null)
    }
}

/// Makes the member, and the map, if it is not there.
impl<Name: AsRef<str> + ?Sized> IndexMut<&Name> for Value {
    fn index_mut(&mut self, name: &Name) -> &mut Value {
        match self {
            Value::Object(map) => map.get_or_insert(name.as_ref(), Value::Null),
            _ => {
                *self = Value::Object(Map::new());
                &mut self[name]
            }
        }
    }
}

impl IndexMut<usize> for Value {
    fn index_mut(&mut self, at: usize) -> &mut Value {
        &mut self.as_array_mut().map_or(&mut [][..], Vec::as_mut_slice)[at]
    }
}

/// As JSON, and with `{:#}` indented.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let print =
            if f.alternate() { serde_json::to_string_pretty } else { serde_json::to_string };
        f.write_str(&print(self).map_err(|_| fmt::Error)?)
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::BTreeMap;

    #[test]
    fn a_map_behaves_as_a_sorted_tree_at_any_size_and_leaves_its_clones_alone() {
        let mut dice = fastrand::Rng::with_seed(1);
        for keys in [4, 60, 70, 300] {
            let mut member = |nth: i32| (dice.u32(..keys).to_string(), Value::from(nth));
            let members: Vec<_> = (0..keys as i32).map(&mut member).collect();
            let (mut map, mut tree) =
                (Map::from_iter(members.clone()), BTreeMap::from_iter(members));
            let (first, printed) = (map.clone(), format!("{map:?}"));
            for nth in 0..1000 {
                let (key, value) = member(nth);
                if nth % 3 == 0 {
                    assert_eq!(map.remove(&key), tree.remove(&key));
                } else {
                    assert_eq!(map.insert(key.clone(), value.clone()), tree.insert(key, value));
                }
                assert!(map.iter().eq(&tree));
            }
            assert_eq!(map, Map::from_iter(tree));
            assert_eq!(format!("{first:?}"), printed);
        }
    }

    #[test]
    fn sharing_changes_no_value() {
        let other = json!({"same": {"a": 1}, "list": [{"a": 1}, 2], "more": {"a": 1, "b": 2}});
        let written = json!({"same": {"a": 1}, "list": [{"a": 1}], "more": {"a": 1}});
        let mut value = written.clone();
        assert!(!value.share_with(&other));
        assert_eq!(value.to_string(), written.to_string());
        assert!(value["same"].is_shared_with(&other["same"]));
        assert!(value["list"][0].is_shared_with(&other["list"][0]));
        assert!(value.share_with(&written) && value.is_shared_with(&written));
    }

    #[test]
    fn json_reads_and_prints_as_it_does_in_serde_json() {
        let text = r#"{"b": [1, -2, 1.5, 1e99, null, true], "a/~": {"x": 1, "x": "\n"}}"#;
        let ours: Value = serde_json::from_str(text).unwrap();
        let theirs: serde_json::Value = serde_json::from_str(text).unwrap();
        assert_eq!(format!("{ours} {ours:#}"), format!("{theirs} {theirs:#}"));
        for pointer in ["", "/b/2", "/b/9", "/a~1~0/x", "b"] {
            assert_eq!(ours.pointer(pointer).map(Into::into), theirs.pointer(pointer).cloned());
        }
    }
}
