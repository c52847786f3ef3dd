//! One half of a three-way patch: the deletions between old and new, or the changes between live and new.

use super::{DELETE_FROM_LIST, DIRECTIVE, ELEMENT_ORDER, Error, RETAIN_KEYS, identity, require_keys, sort_like};
use crate::model::schema::Shape;
use crate::object::{Map, text_of};
use serde_json::{Value, json};
use std::cmp::Ordering;

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Deletions,
    Changes,
}

pub fn maps(from: &Map, to: &Map, shape: Shape<'_>, side: Side, retains_keys: bool) -> Result<Map, Error> {
    let mut patch = Map::new();
    for (key, wanted) in to {
        member(&mut patch, key, (from.get(key), wanted), shape, side).map_err(|error| error.within(key))?;
    }
    let mut dropped = from.iter().filter(|(key, _)| !to.contains_key(*key));
    if side == Side::Deletions {
        patch.extend(dropped.clone().map(|(key, _)| (key.clone(), Value::Null)));
    }
    if retains_keys && (!patch.is_empty() || dropped.any(|(_, value)| !value.is_null())) {
        let retained: Vec<_> = to.iter().filter(|(_, value)| !value.is_null()).map(|(key, _)| key.as_str()).collect();
        patch.extend((!retained.is_empty()).then(|| (RETAIN_KEYS.to_owned(), retained.into())));
    }
    Ok(patch)
}

fn member(
    patch: &mut Map,
    key: &str,
    (current, wanted): (Option<&Value>, &Value),
    parent: Shape<'_>,
    side: Side,
) -> Result<(), Error> {
    let shape = parent.field(key);
    match (current, wanted, shape) {
        // Even an unchanged field with this rule is sent again.
        (Some(Value::Object(_)), Value::Object(_), Some(shape)) if shape.patch_rule().replaces => {}
        (Some(current), ..) if current == wanted => return Ok(()),
        (Some(Value::Object(_)), Value::Object(_), None) | (Some(Value::Array(_)), Value::Array(_), None) => {
            return Err(Error::new("is not a field of this kind, and Helm cannot patch a change inside it"));
        }
        (Some(Value::Object(from)), Value::Object(to), Some(shape)) => {
            let inner = maps(from, to, shape, side, shape.patch_rule().retains_keys)?;
            patch.extend((!inner.is_empty()).then(|| (key.to_owned(), inner.into())));
            return Ok(());
        }
        (Some(Value::Array(from)), Value::Array(to), Some(shape)) if shape.patch_rule().merges && !from.is_empty() => {
            let lists = match &shape.patch_rule().merge_key {
                Some(merge_key) => keyed_list(from, to, merge_key, shape, side)?,
                None => scalar_list(from, to, side),
            };
            let named = [("", lists.items), (DELETE_FROM_LIST, lists.deletions), (ELEMENT_ORDER, lists.order)];
            patch.extend(
                named
                    .into_iter()
                    .filter(|(_, list)| !list.is_empty())
                    .map(|(prefix, list)| (format!("{prefix}{key}"), list.into())),
            );
            return Ok(());
        }
        _ => {}
    }
    if side == Side::Changes {
        patch.insert(key.to_owned(), wanted.clone());
    }
    Ok(())
}

#[derive(Default)]
struct ListPatch {
    items: Vec<Value>,
    deletions: Vec<Value>,
    order: Vec<Value>,
}

fn scalar_list(from: &[Value], to: &[Value], side: Side) -> ListPatch {
    let only_in =
        |list: &[Value], other: &[Value]| list.iter().filter(|item| !other.contains(item)).cloned().collect::<Vec<_>>();
    match side {
        Side::Changes => ListPatch { items: only_in(to, from), deletions: Vec::new(), order: to.to_vec() },
        Side::Deletions => {
            let deletions = only_in(from, to);
            ListPatch {
                items: Vec::new(),
                order: if deletions.is_empty() { Vec::new() } else { to.to_vec() },
                deletions,
            }
        }
    }
}

fn sorted<'v>(list: &'v [Value], merge_key: &str) -> impl Iterator<Item = (String, &'v Value)> {
    let mut keyed: Vec<_> = list.iter().map(|item| (text_of(&item[merge_key]).into_owned(), item)).collect();
    super::go_sort::sort(&mut keyed);
    keyed.into_iter()
}

fn keyed_list(from: &[Value], to: &[Value], merge_key: &str, shape: Shape<'_>, side: Side) -> Result<ListPatch, Error> {
    let key = Some(merge_key);
    require_keys(from, key).and(require_keys(to, key))?;
    let (mut old, mut new) = (sorted(from, merge_key).peekable(), sorted(to, merge_key).peekable());
    let mut items = Vec::new();
    loop {
        let order = match (old.peek(), new.peek()) {
            (Some((left, _)), Some((right, _))) => left.cmp(right),
            (Some(_), None) => Ordering::Less,
            (None, _) => Ordering::Greater,
        };
        match (old.next_if(|_| order.is_le()), new.next_if(|_| order.is_ge())) {
            (Some((_, Value::Object(current))), Some((_, Value::Object(wanted)))) => {
                let mut inner = maps(current, wanted, shape.item(), side, shape.patch_rule().retains_keys)?;
                if !inner.is_empty() {
                    inner.insert(merge_key.to_owned(), wanted[merge_key].clone());
                    items.push(inner.into());
                }
            }
            (Some((_, gone)), None) if side == Side::Deletions => {
                items.push(json!({merge_key: gone[merge_key], DIRECTIVE: "delete"}))
            }
            (None, Some((_, added))) if side == Side::Changes => items.push(added.clone()),
            (None, None) => break,
            _ => {}
        }
    }
    sort_like(&mut items, to, key);
    let same_order = from.iter().map(|item| identity(item, key)).eq(to.iter().map(|item| identity(item, key)));
    let needs_order = !items.is_empty() || (side == Side::Changes && !same_order);
    let order = to.iter().filter(|_| needs_order).map(|item| json!({merge_key: item[merge_key]})).collect();
    Ok(ListPatch { items, deletions: Vec::new(), order })
}
