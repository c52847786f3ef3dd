//! What a diff took from the schema, so that the two sides can be paired in the same way without
//! it.

use super::align::{Pair, align, align_by};
use crate::object::{FieldPath, Value};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// The key fields of each changed list that has some in its schema. A set has an empty list of
/// them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ListKeys(pub BTreeMap<FieldPath, Vec<String>>);

impl ListKeys {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn insert(&mut self, list: FieldPath, keys: Vec<String>) {
        self.0.insert(list, keys);
    }

    /// Pairs and names the items of the list at `path` as the diff did.
    pub fn align(&self, path: &FieldPath, before: &[Value], after: &[Value]) -> Vec<Pair> {
        let by_keys = self.0.get(path).and_then(|keys| align_by(before, after, keys));
        by_keys.unwrap_or_else(|| align(before, after))
    }
}
