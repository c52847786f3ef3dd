//! Differences between two JSON values. It needs no schema, so a saved plan is read the same way as a fresh one.

mod align;

pub use align::{Pair, align};

use crate::object::{FieldPath, Step, text_of};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

/// One field that differs. A side on which the field does not exist is left out.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Change {
    pub path: FieldPath,
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub before: Option<Value>,
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub after: Option<Value>,
    /// The list keeps its items in another order; `before` and `after` then name them in order.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub reordered: bool,
    /// The chart makes a new value here on every render.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub regenerated: bool,
}

/// Reads an explicit null as a value, where serde would read it as absence.
pub fn present<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(deserializer).map(Some)
}

/// The smallest fields in which two values differ.
pub fn changes(before: &Value, after: &Value) -> Vec<Change> {
    let mut found = Vec::new();
    collect(&mut FieldPath::default(), Some(before), Some(after), &mut found);
    found
}

fn collect(path: &mut FieldPath, before: Option<&Value>, after: Option<&Value>, found: &mut Vec<Change>) {
    let mut descend = |step: Step, before: Option<&Value>, after: Option<&Value>, found: &mut Vec<Change>| {
        path.0.push(step);
        collect(path, before, after, found);
        path.0.pop();
    };
    match (before, after) {
        (Some(Value::Object(old)), Some(Value::Object(new))) => {
            for key in old.keys().chain(new.keys().filter(|key| !old.contains_key(*key))) {
                if old.get(key) != new.get(key) {
                    descend(Step::field(key), old.get(key), new.get(key), found);
                }
            }
        }
        (Some(Value::Array(old)), Some(Value::Array(new))) => {
            let mut pairs = align(old, new);
            for pair in &pairs {
                descend(pair.step.clone(), pair.before.map(|at| &old[at]), pair.after.map(|at| &new[at]), found);
            }
            if pairs.iter().any(|pair| pair.moved) {
                pairs.retain(|pair| pair.before.is_some() && pair.after.is_some());
                let after = Some(pairs.iter().map(|pair| item_name(pair, old)).collect());
                pairs.sort_by_key(|pair| pair.before);
                let before = Some(pairs.iter().map(|pair| item_name(pair, old)).collect());
                found.push(Change { path: path.clone(), before, after, reordered: true, regenerated: false });
            }
        }
        _ if before == after => {}
        _ => found.push(Change {
            path: path.clone(),
            before: before.cloned(),
            after: after.cloned(),
            ..Change::default()
        }),
    }
}

fn item_name(pair: &Pair, before: &[Value]) -> String {
    match (&pair.step, pair.before) {
        (Step::Key(keys), _) => keys.iter().map(|(_, text)| text.as_str()).collect::<Vec<_>>().join("/"),
        (_, Some(at)) if !before[at].is_object() && !before[at].is_array() => text_of(&before[at]).into_owned(),
        (_, at) => format!("item {}", at.unwrap_or_default()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    fn paths(before: Value, after: Value) -> Vec<String> {
        changes(&before, &after).iter().map(|change| change.path.to_string()).collect()
    }

    #[test]
    fn list_items_are_matched_by_name() {
        let before = json!({"env": [{"name": "A", "value": "1"}, {"name": "B", "value": "2"}]});
        assert_eq!(paths(before, json!({"env": [{"name": "B", "value": "3"}]})), ["env[name=A]", "env[name=B].value"]);
    }

    #[test]
    fn an_insertion_does_not_shift_its_neighbours() {
        assert_eq!(paths(json!(["a", "c", "d"]), json!(["a", "b", "c", "d"])), ["[1]"]);
    }

    #[test]
    fn a_new_order_is_one_change() {
        let found = changes(&json!([{"name": "A"}, {"name": "B"}]), &json!([{"name": "B"}, {"name": "A"}]));
        assert_eq!((found.len(), found[0].reordered, &found[0].after), (1, true, &Some(json!(["B", "A"]))));
    }
}
