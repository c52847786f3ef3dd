//! The values that a field is given: made from its schema, or taken from `samples.yaml`.

use helm_rdiff::engine::merge::json_merge;
use std::collections::HashMap;
use std::sync::LazyLock;

use helm_rdiff::object::quantity::Quantity;
use helm_rdiff::object::{Value, json};
use serde::Deserialize;

use super::served::Definition;
use crate::support::{items, text};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Samples {
    values: HashMap<String, Vec<Value>>,
    rivals: HashMap<String, Vec<String>>,
}

static SAMPLES: LazyLock<Samples> = LazyLock::new(|| {
    let documents = helm_rdiff::yaml::load_all(include_str!("samples.yaml")).unwrap();
    documents[0].to_typed().unwrap()
});

/// The fields of a struct that may have to go before another can be set.
pub fn rivals(parent: Definition<'_>) -> &'static [String] {
    SAMPLES.rivals.get(parent.name()).map_or(&[], Vec::as_slice)
}

/// Values for a field that are not zero, the likeliest to be valid first.
pub fn of_field(parent: Definition<'_>, name: &str) -> Vec<Value> {
    match SAMPLES.values.get(&format!("{}.{name}", parent.name())).or(SAMPLES.values.get(name)) {
        Some(given) => given.clone(),
        None => of_type(parent.field(name)),
    }
}

fn of_type(definition: Definition<'_>) -> Vec<Value> {
    let schema = definition.schema;
    if let Some(given) = SAMPLES.values.get(definition.name()) {
        return given.clone();
    }
    if let Some(choices) = schema["enum"].as_array() {
        // Only the list of signals is longer.
        return choices.iter().filter(|choice| **choice != "").take(12).cloned().collect();
    }
    if let Some(inner) = definition.inner() {
        let is_list = schema["type"] == "array";
        let wrap = |value| if is_list { json!([value]) } else { json!({"other": value}) };
        return of_type(inner).into_iter().map(wrap).collect();
    }
    match text(&schema["type"]) {
        "string" if schema["format"] == "byte" => vec![json!("b3RoZXI=")],
        "string" => vec![json!("other"), json!("another")],
        "integer" | "number" => vec![json!(2)],
        "boolean" => vec![json!(true)],
        _ => {
            let mut least = json!({});
            for name in items(&schema["required"]).iter().map(text) {
                least[name] = of_field(definition, name).remove(0);
            }
            vec![least]
        }
    }
}

pub fn zero(definition: Definition<'_>) -> Value {
    match text(&definition.schema["type"]) {
        _ if matches!(definition.name(), "Quantity" | "IntOrString") => json!(0),
        "string" => json!(""),
        "integer" | "number" => json!(0),
        "boolean" => json!(false),
        "array" => json!([]),
        _ => json!({}),
    }
}

/// Values close to the present one, for the rules that depend on the direction of a change.
pub fn near(present: &Value, definition: Definition<'_>, samples: &[Value]) -> Vec<Value> {
    match present {
        Value::String(size) if definition.name() == "Quantity" => {
            let millis = Quantity::parse(size).unwrap().nanos / 1_000_000;
            [millis, millis * 2, millis * 3 / 4, millis / 4]
                .map(|millis| json!(format!("{millis}m")))
                .into()
        }
        Value::Number(number) => {
            let number = number.as_i64().unwrap_or_default();
            vec![json!(number + 1), json!(number - 1)]
        }
        Value::Array(list) if !list.is_empty() => {
            let longer = [list, items(&samples[0])].concat();
            let reversed = list.iter().rev().cloned().collect();
            vec![longer.into(), list[1..].to_vec().into(), reversed]
        }
        Value::Object(_) if !definition.is_struct() => {
            let mut larger = present.clone();
            json_merge::merge(&mut larger, samples[0].clone());
            vec![larger]
        }
        _ => Vec::new(),
    }
}
