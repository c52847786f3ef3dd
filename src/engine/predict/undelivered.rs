//! Finds changes in the chart that Helm's write does not carry into the object.

use crate::engine::server::normalize;
use crate::model::diff::{self, Change, Side};
use crate::model::schema::Shape;
use crate::object::{FieldPath, PathStep, Value, items, members};
use std::collections::HashMap;

/// The fields that differ between the old and the new manifest, and are not in `after` as the new
/// one has them.
pub fn changes(old: &Value, new: &Value, after: &Value, shape: Shape<'_>) -> Vec<FieldPath> {
    missed(old, new, after, shape).into_iter().map(|change| change.path).collect()
}

/// The same for an adopted object, whose other fields the chart does not speak of.
pub fn settings(live: &Value, new: &Value, after: &Value, shape: Shape<'_>) -> Vec<FieldPath> {
    let set = missed(live, new, after, shape).into_iter().filter(|change| change.after.is_some());
    set.map(|change| change.path).collect()
}

fn missed(old: &Value, new: &Value, after: &Value, shape: Shape<'_>) -> Vec<Change> {
    let is_content = |key: &str| !matches!(key, "metadata" | "status");
    let [old_content, new_content] =
        [old, new].map(|side| members(side).filter(|(key, _)| is_content(key)));
    if old_content.eq(new_content) {
        return Vec::new();
    }
    let [stored_old, stored_new] = [old, new].map(|side| {
        let mut stored = side.clone();
        normalize(&mut stored, shape);
        stored
    });
    // A default that the server once chose is not something that the chart says.
    let is_the_charts = |change: &Change| match change.path.last_field() {
        Some("imagePullPolicy" | "targetPort" | "policyTypes" | "serviceAccount") => {
            change.place(Side::After).is_some_and(|place| place.get(new).is_some())
        }
        _ => true,
    };
    // Looking for each change in a long list takes long, and most lists arrive whole.
    let mut whole_lists: HashMap<FieldPath, bool> = HashMap::new();
    let mut is_in_whole_list = |change: &Change| {
        let is_same = |list: &FieldPath| list.get(&stored_new) == list.get(after);
        *whole_lists.entry(change.path.within_maps()).or_insert_with_key(is_same)
    };
    let mut changes = diff::compare(&stored_old, &stored_new, shape).changes;
    changes.retain(|change| {
        matches!(change.path.0.first(), Some(PathStep::Field(key)) if is_content(key))
            && !change.reordered
            && !is_in_whole_list(change)
            && is_the_charts(change)
            && !is_delivered(change, &stored_new, after)
    });
    changes
}

fn is_delivered(change: &Change, new: &Value, after: &Value) -> bool {
    // Indexes shift, so an item of a list without keys is looked for anywhere in it.
    let Some(at) = change.path.0.iter().position(|step| matches!(step, PathStep::Index(_))) else {
        return match (&change.after, change.path.get(after)) {
            (Some(wanted), actual) => covers(actual.unwrap_or(&Value::Null), wanted),
            (None, actual) => actual != change.before.as_ref(),
        };
    };
    let list = FieldPath(change.path.0[..at].to_vec());
    list.get(new).is_none_or(|wanted| covers(list.get(after).unwrap_or(&Value::Null), wanted))
}

/// Whether everything in `wanted` is in `actual`, which may have more.
fn covers(actual: &Value, wanted: &Value) -> bool {
    match wanted {
        _ if actual == wanted => true,
        Value::Object(map) => map.iter().all(|(key, value)| covers(&actual[key], value)),
        Value::Array(list) => {
            list.iter().all(|item| items(actual).iter().any(|other| covers(other, item)))
        }
        _ => false,
    }
}
