//! Gives scalars the types that go-yaml v2 gives them: `0644` is 420 and `yes` is true.
//!
//! A port of `resolve` in go.yaml.in/yaml v2.4.2 (`resolve.go`).

use crate::object::{Number, Value};
use base64::{Engine, prelude::BASE64_STANDARD};

/// What an unquoted scalar means.
pub enum Plain {
    Text,
    Typed(Value),
    /// Infinity or NaN, which JSON cannot hold.
    NotFinite,
}

pub fn plain(text: &str) -> Plain {
    Plain::Typed(match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => {
            Value::Bool(true)
        }
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => {
            Value::Bool(false)
        }
        ".nan" | ".NaN" | ".NAN" => return Plain::NotFinite,
        _ if !text.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c)) => {
            return Plain::Text;
        }
        _ if matches!(text.strip_prefix(['+', '-']).unwrap_or(text), ".inf" | ".Inf" | ".INF") => {
            return Plain::NotFinite;
        }
        _ => {
            let digits =
                if text.starts_with('.') { text.to_owned() } else { text.replace('_', "") };
            match integer(&digits).or_else(|| float(&digits)) {
                Some(number) => Value::Number(number),
                None => return Plain::Text,
            }
        }
    })
}

/// Reads what Go's `strconv.ParseInt` does with base 0.
fn integer(text: &str) -> Option<Number> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'o' | b'O', ..] => (8, &unsigned[2..]),
        [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
        [b'0', _, ..] => (8, &unsigned[1..]),
        _ => (10, unsigned),
    };
    // Rust's parser would take a second sign.
    if digits.starts_with('+') {
        return None;
    }
    let size = i128::from(u64::from_str_radix(digits, radix).ok()?);
    let value = if text.starts_with('-') { -size } else { size };
    match i64::try_from(value) {
        Ok(value) => Some(value.into()),
        Err(_) => Number::from_f64(value as f64),
    }
}

fn float(text: &str) -> Option<Number> {
    // Rust's parser would take `+inf` and `-nan` too.
    if !text.bytes().all(|byte| byte.is_ascii_digit() || b"+-.eE".contains(&byte)) {
        return None;
    }
    let value: f64 = text.parse().ok()?;
    // A whole float passes through JSON as an integer.
    if value.fract() == 0.0 && value.abs() < i64::MAX as f64 {
        Some((value as i64).into())
    } else {
        Number::from_f64(value)
    }
}

pub fn scalar(text: String, is_plain: bool, tag: Option<&str>) -> Result<Value, &'static str> {
    let standard_tag = tag.and_then(|tag| tag.strip_prefix("tag:yaml.org,2002:"));
    match standard_tag {
        Some("binary") => {
            let bytes = BASE64_STANDARD
                .decode(text.replace(['\r', '\n'], ""))
                .map_err(|_| "a !!binary value is not base64")?;
            Ok(String::from_utf8_lossy(&bytes).into())
        }
        Some(wanted @ ("int" | "float" | "bool" | "null")) => match (wanted, plain(&text)) {
            ("int" | "float", Plain::Typed(value @ Value::Number(_)))
            | ("bool", Plain::Typed(value @ Value::Bool(_)))
            | ("null", Plain::Typed(value @ Value::Null)) => Ok(value),
            _ => Err("a value does not fit its tag"),
        },
        _ if tag.is_some() || !is_plain => Ok(Value::String(text)),
        _ => match plain(&text) {
            Plain::Text => Ok(Value::String(text)),
            Plain::Typed(value) => Ok(value),
            Plain::NotFinite => Err("infinity and NaN have no JSON form; quote the value"),
        },
    }
}

/// Keys are typed like values, then turned into text.
///
/// Upstream: `convertToJSONableObject` in sigs.k8s.io/yaml v1.6.0.
pub fn key(value: Value) -> Result<String, &'static str> {
    match value {
        Value::String(text) => Ok(text),
        Value::Bool(flag) => Ok(flag.to_string()),
        Value::Number(number) if number.is_f64() => {
            Ok((number.as_f64().unwrap_or_default() as f32).to_string())
        }
        Value::Number(number) => Ok(number.to_string()),
        _ => Err("a key must be a string, number or boolean"),
    }
}
