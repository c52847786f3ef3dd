//! Lays an applied manifest over the live object. Nothing is removed here.
//!
//! A port of `mergingWalker` in sigs.k8s.io/structured-merge-diff v6.3.0 (`typed/merge.go`).

use crate::model::schema::{Shape, Type};
use crate::object::{Map, PathStep, Value, is_empty, items, members};
use std::collections::{HashMap, HashSet};

pub fn merge(live: Option<&Value>, config: &Value, shape: Shape<'_>) -> Value {
    let Some(live) = live else { return config.clone() };
    if is_empty(live) || shape.is_leaf(live) {
        return config.clone();
    }
    // A null stands for an empty map or list, unless the schema does not say which the field is.
    let is_typed_null = config.is_null() && shape.node.kind != Type::Any;
    match live {
        Value::Object(live) if config.is_object() || is_typed_null => {
            merge_maps(live, config, shape).into()
        }
        Value::Array(live) if config.is_array() || is_typed_null => {
            merge_lists(live, items(config), shape).into()
        }
        _ => config.clone(),
    }
}

/// Upstream: `visitMapItems`.
fn merge_maps(live: &Map, config: &Value, shape: Shape<'_>) -> Map {
    let mut merged = Map::new();
    for (key, wanted) in members(config) {
        merged.insert(key.clone(), merge(live.get(key), wanted, shape.field_or_any(key)));
    }
    for (key, value) in live {
        if !merged.contains_key(key) {
            merged.insert(key.clone(), value.clone());
        }
    }
    merged
}

/// Applied items take the manifest's order, and the others keep their places among them.
///
/// Upstream: `visitListItems`.
fn merge_lists(live: &[Value], config: &[Value], shape: Shape<'_>) -> Vec<Value> {
    let keys_of = |list: &[Value]| -> Vec<PathStep> {
        list.iter().map(|item| shape.item_step(item)).collect()
    };
    let (live_keys, config_keys) = (keys_of(live), keys_of(config));
    // `None` where live items share a key: the applied item replaces them all.
    let mut live_by_key: HashMap<&PathStep, Option<&Value>> = HashMap::new();
    for (key, item) in live_keys.iter().zip(live) {
        live_by_key.entry(key).and_modify(|earlier| *earlier = None).or_insert(Some(item));
    }
    let applied: HashSet<&PathStep> = config_keys.iter().collect();
    // The keys that both lists have and that are still to be merged, in the manifest's order.
    let mut shared = config_keys.iter().filter(|key| live_by_key.contains_key(key)).peekable();
    let mut done = HashSet::new();

    let (mut merged, mut at_live, mut at_config) = (Vec::new(), 0, 0);
    while at_live < live.len() || at_config < config.len() {
        let config_key = config_keys.get(at_config);
        if let Some(live_key) = live_keys.get(at_live) {
            if !applied.contains(live_key) {
                merged.push(live[at_live].clone());
                at_live += 1;
                continue;
            }
            let is_out_of_turn = config_key.is_some_and(|key| key != live_key)
                && shared.peek().is_some_and(|next| *next != live_key);
            if is_out_of_turn {
                at_live += 1;
                continue;
            }
            if config_key == Some(live_key) || done.contains(live_key) {
                at_live += 1;
            }
        }
        if let Some(key) = config_key {
            let live_item = live_by_key.get(key).copied().flatten();
            merged.push(merge(live_item, &config[at_config], shape.item()));
            done.insert(key);
            shared.next_if_eq(&key);
            at_config += 1;
        }
    }
    merged
}
