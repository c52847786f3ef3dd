//! Makes values of Rust's own types, and compares them with those.

use super::{Map, Number, Value};
use std::borrow::Cow;

macro_rules! from {
    ($($source:ty => $variant:ident),+ $(,)?) => {$(
        impl From<$source> for Value {
            fn from(source: $source) -> Self {
                Value::$variant(source.into())
            }
        }
    )+};
}

from! {
    bool => Bool,
    i32 => Number, i64 => Number, u16 => Number, u32 => Number, u64 => Number, usize => Number,
    Number => Number,
    &str => String, String => String, Cow<'_, str> => String,
    Map => Object,
}

/// JSON has no infinity and no NaN, so those become null.
impl From<f64> for Value {
    fn from(number: f64) -> Self {
        Number::from_f64(number).map_or(Value::Null, Value::Number)
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(source: Option<T>) -> Self {
        source.map_or(Value::Null, Into::into)
    }
}

impl<T: Into<Value>> From<Vec<T>> for Value {
    fn from(items: Vec<T>) -> Self {
        items.into_iter().collect()
    }
}

impl<T: Into<Value>, const N: usize> From<[T; N]> for Value {
    fn from(items: [T; N]) -> Self {
        items.into_iter().collect()
    }
}

impl<T: Into<Value>> FromIterator<T> for Value {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Value::Array(items.into_iter().map(Into::into).collect())
    }
}

impl<Key: Into<String>, T: Into<Value>> FromIterator<(Key, T)> for Value {
    fn from_iter<I: IntoIterator<Item = (Key, T)>>(members: I) -> Self {
        Value::Object(members.into_iter().map(|(key, value)| (key.into(), value.into())).collect())
    }
}

impl From<serde_json::Value> for Value {
    fn from(source: serde_json::Value) -> Self {
        match source {
            serde_json::Value::Null => Value::Null,
            serde_json::Value::Bool(flag) => flag.into(),
            serde_json::Value::Number(number) => number.into(),
            serde_json::Value::String(text) => text.into(),
            serde_json::Value::Array(items) => items.into(),
            serde_json::Value::Object(members) => members.into_iter().collect(),
        }
    }
}

/// For the libraries that take nothing else.
impl From<&Value> for serde_json::Value {
    fn from(source: &Value) -> Self {
        match source {
            Value::Null => Self::Null,
            Value::Bool(flag) => Self::Bool(*flag),
            Value::Number(number) => Self::Number(number.clone()),
            Value::String(text) => Self::String(text.clone()),
            Value::Array(items) => items.iter().collect(),
            Value::Object(members) => members.iter().collect(),
        }
    }
}

macro_rules! equals {
    ($($other:ty => |$value:ident, $operand:ident| $test:expr),+ $(,)?) => {$(
        impl PartialEq<$other> for Value {
            fn eq(&self, $operand: &$other) -> bool {
                let $value = self;
                $test
            }
        }
    )+};
}

impl PartialEq<bool> for &Value {
    fn eq(&self, flag: &bool) -> bool {
        *self == flag
    }
}

equals! {
    str => |value, text| value.as_str() == Some(text),
    &str => |value, text| value == *text,
    String => |value, text| value == text.as_str(),
    bool => |value, flag| value.as_bool() == Some(*flag),
    i32 => |value, number| value.as_i64() == Some(i64::from(*number)),
}
