//! Merges a patch into an object, or into another patch.

use super::{
    DELETE_FROM_LIST, DIRECTIVE, ELEMENT_ORDER, Error, RETAIN_KEYS, identity, is_deletion, position, require_keys,
    sort_like,
};
use crate::model::schema::Shape;
use crate::object::drop_nulls;
use crate::object::{Map, items};
use serde_json::Value;

#[derive(Clone, Copy, PartialEq)]
pub enum Onto {
    /// Directives and nulls are carried out.
    Object,
    /// Directives and nulls are kept.
    Patch,
}

pub fn maps(target: &mut Map, mut patch: Map, shape: Shape<'_>, onto: Onto) -> Result<(), Error> {
    match (patch.remove(RETAIN_KEYS), onto) {
        (Some(retained), Onto::Object) => target.retain(|key, _| items(&retained).iter().any(|name| name == key)),
        (Some(retained), Onto::Patch) => drop(target.insert(RETAIN_KEYS.to_owned(), retained)),
        (None, _) => {}
    }
    let ordered: Vec<String> =
        patch.keys().filter_map(|key| Some(key.strip_prefix(ELEMENT_ORDER)?.to_owned())).collect();
    for key in ordered {
        ordered_list(target, &mut patch, &key, shape.field_or_any(&key), onto).map_err(|error| error.within(&key))?;
    }
    for (key, value) in patch {
        match (key.strip_prefix(DELETE_FROM_LIST), onto) {
            (Some(field), Onto::Object) => {
                if let Some(Value::Array(list)) = target.get_mut(field) {
                    list.retain(|item| !items(&value).contains(item));
                }
            }
            _ => member(target, &key, value, shape.field_or_any(&key), onto).map_err(|error| error.within(&key))?,
        }
    }
    Ok(())
}

fn member(target: &mut Map, key: &str, value: Value, shape: Shape<'_>, onto: Onto) -> Result<(), Error> {
    let rule = shape.patch_rule();
    match (target.get_mut(key), value) {
        (_, Value::Null) if onto == Onto::Object => drop(target.remove(key)),
        (Some(Value::Object(current)), Value::Object(patch)) if !rule.replaces => maps(current, patch, shape, onto)?,
        (Some(Value::Array(current)), Value::Array(patch)) if rule.merges => drop(lists(current, patch, shape, onto)?),
        (Some(current @ Value::Array(_)), value @ Value::Array(_))
        | (Some(current @ Value::Object(_)), value @ Value::Object(_)) => *current = value,
        (_, mut value) => {
            if onto == Onto::Object {
                drop_nulls(&mut value);
                drop_deletions(&mut value);
            }
            target.insert(key.to_owned(), value);
        }
    }
    Ok(())
}

/// Deleting from a list that is not there leaves nothing behind.
fn drop_deletions(value: &mut Value) {
    match value {
        Value::Object(map) => {
            map.retain(|key, _| {
                key != RETAIN_KEYS && !key.starts_with(ELEMENT_ORDER) && !key.starts_with(DELETE_FROM_LIST)
            });
            map.values_mut().for_each(drop_deletions);
        }
        Value::Array(list) => {
            list.retain(|item| item.get(DIRECTIVE).is_none());
            list.iter_mut().for_each(drop_deletions);
        }
        _ => {}
    }
}

fn ordered_list(target: &mut Map, patch: &mut Map, key: &str, shape: Shape<'_>, onto: Onto) -> Result<(), Error> {
    let merge_key = shape.patch_rule().merge_key.as_deref();
    let directive = format!("{ELEMENT_ORDER}{key}");
    let order = patch.remove(&directive).unwrap_or_default();
    let additions = patch.remove(key).and_then(|mut list| list.as_array_mut().map(std::mem::take));
    let mut remaining_order = items(&order).iter();
    let mut kept = additions.iter().flatten().filter(|item| !is_deletion(item));
    if !kept.all(|item| remaining_order.any(|next| identity(next, merge_key) == identity(item, merge_key))) {
        return Err(Error::new("has items that share a merge key, in an order that Helm cannot patch"));
    }
    match (target.get_mut(key), additions) {
        (Some(Value::Array(current)), additions) => {
            let former = match additions {
                Some(additions) => lists(current, additions, shape, onto)?,
                None => current.clone(),
            };
            arrange(current, items(&order), &former, merge_key);
        }
        (_, Some(additions)) => {
            let mut list = additions.into();
            if onto == Onto::Object {
                drop_deletions(&mut list);
            }
            target.insert(key.to_owned(), list);
        }
        (_, None) => {}
    }
    if onto == Onto::Patch {
        target.insert(directive, order);
    }
    Ok(())
}

/// Returns the order that Kubernetes afterwards takes for the list's former one. It edits the list in place, so
/// items added into the room that deletions left count as having been there.
fn lists(current: &mut Vec<Value>, patch: Vec<Value>, shape: Shape<'_>, onto: Onto) -> Result<Vec<Value>, Error> {
    let merge_key = shape.patch_rule().merge_key.as_deref();
    require_keys(&patch, merge_key)?;
    let former_length = current.len();
    let (deletions, additions): (Vec<_>, Vec<_>) = patch.into_iter().partition(is_deletion);
    current.retain(|item| position(&deletions, item, merge_key).is_none());
    let survivors = current.len();
    for item in &additions {
        match (position(current, item, merge_key).map(|at| &mut current[at]), item) {
            (Some(Value::Object(existing)), Value::Object(patch)) => maps(existing, patch.clone(), shape.item(), onto)?,
            (Some(_), _) => {}
            (None, _) => current.push(item.clone()),
        }
    }
    let former: Vec<Value> = current.iter().take(former_length).cloned().collect();
    arrange(current, &additions, &former[..survivors], merge_key);
    Ok(former)
}

/// Puts the items that `order` names in its order, and weaves the others in where they stood in `former`.
fn arrange(list: &mut Vec<Value>, order: &[Value], former: &[Value], merge_key: Option<&str>) {
    let (mut named, mut others): (Vec<_>, Vec<_>) =
        list.drain(..).partition(|item| position(order, item, merge_key).is_some());
    sort_like(&mut named, order, merge_key);
    sort_like(&mut others, former, merge_key);
    let mut others = others.into_iter().peekable();
    for item in named {
        let place = position(former, &item, merge_key);
        let stood_before =
            |other: &Value| position(former, other, merge_key).zip(place).is_some_and(|(left, right)| left < right);
        list.extend(std::iter::from_fn(|| others.next_if(stood_before)));
        list.push(item);
    }
    list.extend(others);
}
