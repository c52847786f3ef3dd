//! Lays an applied manifest over the live object. Nothing is removed here.

use crate::model::schema::Shape;
use crate::object::{Step, is_empty, items, members};
use serde_json::Value;
use std::collections::{HashMap, HashSet};

pub fn merge(live: Option<&Value>, config: &Value, shape: Shape<'_>) -> Value {
    let Some(live) = live.filter(|live| !is_empty(live) && !shape.is_leaf(live)) else { return config.clone() };
    // A null stands for an empty map or list, unless the schema does not say which the field is.
    let is_empty_of_its_kind = config.is_null() && shape.node.kind != crate::model::schema::Type::Any;
    match (live, config) {
        (Value::Object(current), _) if config.is_object() || is_empty_of_its_kind => {
            let untouched = current
                .iter()
                .filter(|(key, _)| config.get(key).is_none())
                .map(|(key, value)| (key.clone(), value.clone()));
            let merged = members(config)
                .map(|(key, wanted)| (key.clone(), merge(current.get(key), wanted, shape.field_or_any(key))));
            untouched.chain(merged).collect()
        }
        (Value::Array(current), _) if config.is_array() || is_empty_of_its_kind => {
            lists(current, items(config), shape).into()
        }
        _ => config.clone(),
    }
}

/// Applied items take the manifest's order, and the others keep their places among them.
fn lists(live: &[Value], config: &[Value], shape: Shape<'_>) -> Vec<Value> {
    let [live_keys, config_keys] =
        [live, config].map(|list| list.iter().map(|item| shape.item_step(item)).collect::<Vec<_>>());
    let mut current: HashMap<&Step, Option<&Value>> = HashMap::new();
    for (key, item) in live_keys.iter().zip(live) {
        // Live items that share a key are all replaced by the applied one.
        current.entry(key).and_modify(|twin| *twin = None).or_insert(Some(item));
    }
    let applied: HashSet<&Step> = config_keys.iter().collect();
    let mut shared = config_keys.iter().filter(|key| current.contains_key(key)).peekable();
    let mut done = HashSet::new();
    let (mut merged, mut at_live, mut at_config) = (Vec::new(), 0, 0);
    while at_live < live.len() || at_config < config.len() {
        let wanted = config_keys.get(at_config);
        if let Some(key) = live_keys.get(at_live) {
            if !applied.contains(key) {
                merged.push(live[at_live].clone());
                at_live += 1;
                continue;
            }
            let is_out_of_turn =
                wanted.is_some_and(|wanted| wanted != key) && shared.peek().is_some_and(|next| *next != key);
            if is_out_of_turn || wanted == Some(key) || done.contains(key) {
                at_live += 1;
            }
            if is_out_of_turn {
                continue;
            }
        }
        if let Some(key) = wanted {
            merged.push(merge(current.get(key).copied().flatten(), &config[at_config], shape.item()));
            done.insert(key);
            shared.next_if_eq(&key);
            at_config += 1;
        }
    }
    merged
}
