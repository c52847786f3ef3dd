//! The values that differ between two records, each with its origin.

use super::coalesce::GLOBAL;
use super::origin::{Origin, Source};
use super::resolve::Resolution;
use super::tree::Node;
use crate::model::diff::{self, Change, Side, ValueChange};
use crate::object::{FieldPath, PathStep, Value, text_of};
use crate::secret::{Place, scalars};
use std::collections::{HashMap, HashSet};

/// One record's values.
pub struct RecordValues<'a> {
    /// What templates got.
    pub all: Value,
    /// What the user gave.
    pub given: &'a Value,
}

/// The user's changes come first, and last the settings that a new chart brings along.
pub fn changes(
    before: &RecordValues,
    after: &RecordValues,
    traced: Option<&Resolution>,
) -> Vec<ValueChange> {
    let all = diff::changes(&before.all, &after.all);
    let by_path: HashMap<&FieldPath, &Change> =
        all.iter().map(|change| (&change.path, change)).collect();
    // Globals and imports copy a value to other paths, so the user's are known by their text.
    let given: HashSet<String> = [before.given, after.given].into_iter().flat_map(texts).collect();
    let mut described = Vec::new();
    for change in &all {
        if repeats_global(&change.path, |top| {
            by_path.get(top).is_some_and(|top| top.before == change.before)
        }) {
            continue;
        }
        // List items go by their position, as an item's name is a value too.
        let place = |side, other| change.place(side).or_else(|| change.place(other));
        let old_path = place(Side::Before, Side::After).unwrap_or_default();
        let new_path = place(Side::After, Side::Before).unwrap_or_default();
        let mut origins =
            traced.and_then(|traced| origins_of(change, &new_path, traced)).unwrap_or_default();
        origins.retain(|origin| *origin.source != Source::Helm);
        let chart_default = !origins.iter().any(|origin| origin.source.is_users())
            && !sets(before.given, &change.path)
            && !sets(after.given, &change.path);
        if chart_default && change.before.is_none() && change.after.as_ref().is_some_and(is_blank) {
            continue;
        }
        let sides = change.before.iter().chain(&change.after);
        described.push(ValueChange {
            origin: named(&origins),
            chart_default,
            places: [Place::at(&before.all, &old_path), Place::at(&after.all, &new_path)],
            given: sides.flat_map(texts).filter(|text| given.contains(text)).collect(),
            change: Change {
                path: if change.after.is_some() { new_path } else { old_path },
                ..change.clone()
            },
        });
    }
    described.sort_by_key(|value| (value.chart_default, value.is_new_default()));
    described
}

fn texts(value: &Value) -> Vec<String> {
    let mut texts = Vec::new();
    scalars(value, Place::Sealed, "", &mut |scalar, _, _| texts.push(text_of(scalar).into_owned()));
    texts
}

/// Whether values set a path, something within it, or a list or scalar above it.
fn sets(mut values: &Value, path: &FieldPath) -> bool {
    for step in &path.0 {
        let Value::Object(map) = values else { return !values.is_null() };
        let PathStep::Field(name) = step else { return true };
        let Some(member) = map.get(name) else { return false };
        values = member;
    }
    true
}

/// A default that only makes room for a setting.
fn is_blank(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.is_empty(),
        Value::Array(list) => list.is_empty(),
        Value::Object(map) => map.values().all(is_blank),
        Value::Bool(_) | Value::Number(_) => false,
    }
}

/// Whether `path` is a subchart's copy of a global whose own path is `reported`.
pub fn repeats_global(path: &FieldPath, reported: impl Fn(&FieldPath) -> bool) -> bool {
    let at = path.0.iter().position(|step| *step == PathStep::field(GLOBAL));
    at.is_some_and(|at| at > 0 && reported(&FieldPath(path.0[at..].to_vec())))
}

/// A removed value has the origin of the list that lacks it, or of the null that deletes it.
fn origins_of(change: &Change, path: &FieldPath, traced: &Resolution) -> Option<Vec<Origin>> {
    if change.after.is_some() {
        return Some(traced.values.at(&path.0)?.origins());
    }
    let cause = match path.0.iter().position(|step| !matches!(step, PathStep::Field(_))) {
        Some(list) => traced.values.at(&path.0[..list]),
        None => traced
            .given
            .values
            .at(&path.0)
            .or_else(|| traced.config.at(&path.0))
            .filter(Node::is_null),
    };
    Some(vec![cause?.origin])
}

fn named(origins: &[Origin]) -> Option<String> {
    match origins {
        [] => None,
        [only] => Some(only.to_string()),
        [first, second] => Some(format!("{first} and {second}")),
        [first, others @ ..] => Some(format!("{first} and {} more", others.len())),
    }
}
