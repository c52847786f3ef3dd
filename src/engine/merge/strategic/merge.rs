//! Merges a patch into an object, or into another patch.

use super::directive::{
    self, DELETE_FROM_LIST, Directive, ELEMENT_ORDER, PATCH, RETAIN_KEYS, is_deletion,
};
use super::error::Error;
use super::order::{Positions, arrange, follows, require_keys};
use crate::model::schema::Shape;
use crate::object::{Map, Value, drop_nulls, items};

#[derive(Clone, Copy, PartialEq)]
pub enum Onto {
    /// Directives and nulls are carried out.
    Object,
    /// Directives and nulls are kept.
    Patch,
}

/// Upstream: `mergeMap`.
pub fn maps(target: &mut Map, mut patch: Map, shape: Shape<'_>, onto: Onto) -> Result<(), Error> {
    if let Some(directive) = Directive::of(&patch)? {
        patch.remove(PATCH);
        *target = if directive == Directive::Replace { patch } else { Map::new() };
        return Ok(());
    }
    if let Some(retained) = patch.remove(RETAIN_KEYS) {
        if onto == Onto::Object {
            target.retain(|key, _| items(&retained).iter().any(|name| name == key));
        } else {
            target.insert(RETAIN_KEYS.to_owned(), retained);
        }
    }
    let ordered: Vec<_> =
        patch.keys().filter_map(|key| key.strip_prefix(ELEMENT_ORDER)).map(str::to_owned).collect();
    for key in ordered {
        ordered_list(target, &mut patch, &key, shape.field_or_any(&key), onto)
            .map_err(|error| error.within(&key))?;
    }
    for (key, value) in patch {
        match key.strip_prefix(DELETE_FROM_LIST) {
            Some(field) if onto == Onto::Object => {
                if let Some(Value::Array(list)) = target.get_mut(field) {
                    let deleted = Positions::in_list(items(&value), None);
                    list.retain(|item| deleted.of(item).is_none());
                }
            }
            _ => member(target, &key, value, shape.field_or_any(&key), onto)
                .map_err(|error| error.within(&key))?,
        }
    }
    Ok(())
}

/// Upstream: the loop of `mergeMap`, with `mergeMapHandler` and `mergeSliceHandler`.
fn member(
    target: &mut Map,
    key: &str,
    value: Value,
    shape: Shape<'_>,
    onto: Onto,
) -> Result<(), Error> {
    let rule = shape.patch_rule();
    match (target.get_mut(key), value) {
        (_, Value::Null) if onto == Onto::Object => {
            target.remove(key);
        }
        (Some(Value::Object(current)), Value::Object(patch)) if !rule.replaces => {
            maps(current, patch, shape, onto)?
        }
        (Some(Value::Array(current)), Value::Array(patch)) if rule.merges => {
            lists(current, patch, shape, onto)?;
        }
        (Some(current @ Value::Array(_)), value @ Value::Array(_))
        | (Some(current @ Value::Object(_)), value @ Value::Object(_)) => *current = value,
        (_, mut value) => {
            if onto == Onto::Object {
                drop_nulls(&mut value);
            }
            insert_whole(target, key, value, onto);
        }
    }
    Ok(())
}

/// Sets a field that has nothing to merge with. Even a patch loses the maps that have `$patch`
/// here.
fn insert_whole(target: &mut Map, key: &str, mut value: Value, onto: Onto) {
    if onto == Onto::Object {
        directive::drop_unknown_to_go(&mut value);
    }
    if directive::drop_marked(&mut value) {
        target.insert(key.to_owned(), value);
    } else {
        target.remove(key);
    }
}

/// Takes a list and its order out of the patch, and merges them.
///
/// Upstream: `mergePatchIntoOriginal`.
fn ordered_list(
    target: &mut Map,
    patch: &mut Map,
    key: &str,
    shape: Shape<'_>,
    onto: Onto,
) -> Result<(), Error> {
    let merge_key = shape.patch_rule().merge_key.as_deref();
    let order_key = format!("{ELEMENT_ORDER}{key}");
    let order = patch.remove(&order_key).unwrap_or_default();
    let patch_items = match patch.remove(key) {
        Some(Value::Array(list)) => Some(list),
        _ => None,
    };
    if !follows(patch_items.as_deref().unwrap_or_default(), items(&order), merge_key) {
        return Err(Error::new(
            "has items that share a merge key, in an order that Helm cannot patch",
        ));
    }
    if let Some(Value::Array(current)) = target.get_mut(key) {
        let former = match patch_items {
            Some(patch_items) => lists(current, patch_items, shape, onto)?,
            None => current.clone(),
        };
        arrange(current, items(&order), &former, merge_key);
    } else if let Some(patch_items) = patch_items {
        insert_whole(target, key, patch_items.into(), onto);
    }
    if onto == Onto::Patch {
        target.insert(order_key, order);
    }
    Ok(())
}

/// Merges two lists, and returns what Kubernetes afterwards takes for the former list.
///
/// Upstream's `mergeSlice` edits its slice in place, so items that were added into the room left by
/// deletions count as having been there.
fn lists(
    current: &mut Vec<Value>,
    patch: Vec<Value>,
    shape: Shape<'_>,
    onto: Onto,
) -> Result<Vec<Value>, Error> {
    let merge_key = shape.patch_rule().merge_key.as_deref();
    let directives = patch
        .iter()
        .filter_map(Value::as_object)
        .map(Directive::of)
        .collect::<Result<Vec<_>, _>>()?;
    if directives.contains(&Some(Directive::Replace)) {
        let others = patch.into_iter().filter(|item| item.get(PATCH).is_none()).collect();
        return Ok(std::mem::replace(current, others));
    }
    require_keys(&patch, merge_key)?;
    let former_length = current.len();
    let (deletions, additions): (Vec<_>, Vec<_>) = patch.into_iter().partition(is_deletion);
    let deleted = Positions::in_list(&deletions, merge_key);
    current.retain(|item| deleted.of(item).is_none());
    let survivors = current.len();

    let mut positions = Positions::in_list(current, merge_key);
    for item in &additions {
        let Some(at) = positions.of(item) else {
            positions.add(item, current.len());
            current.push(item.clone());
            continue;
        };
        if let (Value::Object(existing), Value::Object(patch)) = (&mut current[at], item) {
            maps(existing, patch.clone(), shape.item(), onto)?;
        }
    }
    let former: Vec<Value> = current.iter().take(former_length).cloned().collect();
    arrange(current, &additions, &former[..survivors], merge_key);
    Ok(former)
}
