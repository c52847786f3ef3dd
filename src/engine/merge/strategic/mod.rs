//! Three-way strategic merge patches, as client-side Helm creates them and the API server applies them.
//!
//! The oddities are Kubernetes' own and are kept on purpose: items that share a merge key get mixed up for real.

mod diff;
mod go_sort;
mod merge;

use crate::model::schema::Shape;
use crate::object::{FieldPath, Map, Step};
use diff::Side;
use merge::Onto;
use serde_json::Value;

const DIRECTIVE: &str = "$patch";
const RETAIN_KEYS: &str = "$retainKeys";
const ELEMENT_ORDER: &str = "$setElementOrder/";
const DELETE_FROM_LIST: &str = "$deleteFromPrimitiveList/";

#[derive(Debug, PartialEq)]
pub struct Error {
    pub path: FieldPath,
    pub problem: String,
}

impl Error {
    fn new(problem: impl Into<String>) -> Self {
        Self { path: FieldPath::default(), problem: problem.into() }
    }

    fn within(mut self, field: &str) -> Self {
        self.path.0.insert(0, Step::field(field));
        self
    }
}

/// Deletes what `old` has and `new` lacks, and sets whatever else makes `live` agree with `new`.
pub fn create(old: &Map, new: &Map, live: &Map, shape: Shape<'_>) -> Result<Map, Error> {
    let mut patch = diff::maps(old, new, shape, Side::Deletions, false)?;
    merge::maps(&mut patch, diff::maps(live, new, shape, Side::Changes, false)?, shape, Onto::Patch)?;
    Ok(patch)
}

pub fn apply(live: &mut Map, patch: Map, shape: Shape<'_>) -> Result<(), Error> {
    merge::maps(live, patch, shape, Onto::Object)
}

/// What identifies a list item: its merge key, or the item itself in a list of scalars.
fn identity<'v>(item: &'v Value, merge_key: Option<&str>) -> &'v Value {
    merge_key.map_or(item, |key| &item[key])
}

fn position(list: &[Value], item: &Value, merge_key: Option<&str>) -> Option<usize> {
    list.iter().position(|other| identity(other, merge_key) == identity(item, merge_key))
}

fn is_deletion(item: &Value) -> bool {
    item[DIRECTIVE] == "delete"
}

/// Sorts items as `order` has them, with deletions last.
fn sort_like(list: &mut [Value], order: &[Value], merge_key: Option<&str>) {
    list.sort_by_cached_key(
        |item| if is_deletion(item) { usize::MAX } else { position(order, item, merge_key).unwrap_or(0) },
    );
}

fn require_keys(list: &[Value], merge_key: Option<&str>) -> Result<(), Error> {
    match merge_key {
        Some(key) if list.iter().any(|item| item.get(key).is_none()) => {
            Err(Error::new(format!("has an item without its merge key {key}")))
        }
        _ => Ok(()),
    }
}
