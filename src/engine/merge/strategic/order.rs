//! How list items are identified and put in order. A list of scalars has no merge key.

use super::directive::is_deletion;
use super::error::Error;
use crate::object::Value;
use std::collections::HashMap;

/// What identifies an item: the value of its merge key, or else the item itself.
pub fn identity<'v>(item: &'v Value, merge_key: Option<&str>) -> &'v Value {
    merge_key.map_or(item, |key| &item[key])
}

/// Where each identity first stands in a list. Upstream: `index`.
pub struct Positions<'k> {
    first: HashMap<Value, usize>,
    merge_key: Option<&'k str>,
}

impl<'k> Positions<'k> {
    pub fn in_list(list: &[Value], merge_key: Option<&'k str>) -> Self {
        let mut positions = Self { first: HashMap::new(), merge_key };
        for (at, item) in list.iter().enumerate() {
            positions.add(item, at);
        }
        positions
    }

    pub fn add(&mut self, item: &Value, at: usize) {
        self.first.entry(identity(item, self.merge_key).clone()).or_insert(at);
    }

    pub fn of(&self, item: &Value) -> Option<usize> {
        self.first.get(identity(item, self.merge_key)).copied()
    }

    /// Sorts other items into this order, with deletions last. Upstream: `normalizeSliceOrder`.
    pub fn sort(&self, list: &mut [Value]) {
        list.sort_by_cached_key(|item| {
            if is_deletion(item) { usize::MAX } else { self.of(item).unwrap_or(0) }
        });
    }
}

/// Sorts the items that `order` names by it, and weaves in the others where `former` had them.
///
/// Upstream: `normalizeElementOrder` and `mergeSortedSlice`.
pub fn arrange(list: &mut Vec<Value>, order: &[Value], former: &[Value], merge_key: Option<&str>) {
    let (order, former) =
        (Positions::in_list(order, merge_key), Positions::in_list(former, merge_key));
    let (mut named, mut others): (Vec<_>, Vec<_>) =
        list.drain(..).partition(|item| order.of(item).is_some());
    order.sort(&mut named);
    former.sort(&mut others);
    let mut others = others.into_iter().peekable();
    for item in named {
        if let Some(place) = former.of(&item) {
            while let Some(other) =
                others.next_if(|other| former.of(other).is_some_and(|at| at < place))
            {
                list.push(other);
            }
        }
        list.push(item);
    }
    list.extend(others);
}

/// Whether a patch's items, deletions aside, come in the order that it asks for.
///
/// Upstream: `validatePatchWithSetOrderList`.
pub fn follows(patch: &[Value], order: &[Value], merge_key: Option<&str>) -> bool {
    let mut remaining = order.iter();
    for item in patch {
        if !is_deletion(item)
            && !remaining.any(|next| identity(next, merge_key) == identity(item, merge_key))
        {
            return false;
        }
    }
    true
}

/// Upstream: `validateMergeKeyInLists`.
pub fn require_keys(list: &[Value], merge_key: Option<&str>) -> Result<(), Error> {
    match merge_key {
        Some(key) if list.iter().any(|item| item.get(key).is_none()) => {
            Err(Error::new(format!("has an item without its merge key {key}")))
        }
        _ => Ok(()),
    }
}
