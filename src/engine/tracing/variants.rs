//! Edits a set of values for one more render.

use crate::object::{FieldPath, Map, PathStep, Value, map_at, members};
use std::collections::BTreeSet;

/// Sets a value, with a map wherever the way has none.
pub(super) fn set(values: &mut Value, path: &FieldPath, value: Value) {
    if !path.0.iter().all(|step| matches!(step, PathStep::Field(_))) {
        return path.put(values, Some(value));
    }
    if !values.is_object() {
        *values = Map::new().into();
    }
    let mut names = path.fields();
    if let (Some(top), Some(last)) = (values.as_object_mut(), names.next_back()) {
        names.fold(top, |map, name| map_at(map, name)).insert(last.to_owned(), value);
    }
}

pub fn without<'a>(values: &Value, paths: impl IntoIterator<Item = &'a FieldPath>) -> Value {
    let mut variant = values.clone();
    for path in paths {
        path.put(&mut variant, None);
    }
    variant
}

/// Taking a `false` away changes nothing even where it is read, but turning it over does.
pub fn with_scalars_changed<'a>(
    values: &Value,
    paths: impl IntoIterator<Item = &'a FieldPath>,
) -> Value {
    let mut variant = values.clone();
    for path in paths {
        if let Some(value) = path.get_mut(&mut variant) {
            change(value);
        }
    }
    variant
}

fn change(value: &mut Value) {
    match value {
        Value::Null => *value = "x".into(),
        Value::Bool(switch) => *switch = !*switch,
        Value::Number(number) => *value = number.as_i64().unwrap_or(0).wrapping_add(1).into(),
        Value::String(text) => text.push('x'),
        Value::Array(list) if list.is_empty() => list.push("x".into()),
        Value::Object(map) if map.is_empty() => *value = crate::object::json!({"x": "x"}),
        Value::Array(list) => list.iter_mut().for_each(change),
        Value::Object(map) => map.values_mut().for_each(change),
    }
}

pub fn moved(values: &Value, from: &FieldPath, to: &FieldPath) -> Value {
    let mut variant = without(values, [from]);
    set(&mut variant, to, from.get(values).cloned().unwrap_or_default());
    variant
}

/// The scalars and lists that differ between two sets of values.
pub(super) fn changed_paths(old: &Value, new: &Value) -> Vec<FieldPath> {
    fn collect(sides: [Option<&Value>; 2], path: FieldPath, found: &mut Vec<FieldPath>) {
        if sides[0] == sides[1] {
            return;
        }
        if !path.is_root() && sides.into_iter().flatten().any(|side| !side.is_object()) {
            return found.push(path);
        }
        let names = sides.into_iter().flatten().flat_map(members).map(|(name, _)| name);
        for name in names.collect::<BTreeSet<_>>() {
            collect(sides.map(|side| side?.get(name)), path.child(PathStep::field(name)), found);
        }
    }
    let mut found = Vec::new();
    collect([Some(old), Some(new)], FieldPath::default(), &mut found);
    found
}

/// Puts one value back as `old` has it. Maps that only the new values made go with their last
/// member.
pub(super) fn revert(values: &mut Value, path: &FieldPath, old: &Value) {
    if let Some(value) = path.get(old) {
        return set(values, path, value.clone());
    }
    path.put(values, None);
    for parent in (1..path.0.len()).rev().map(|steps| path.prefix(steps)) {
        if parent.get(old).is_none() && parent.get(values).is_some_and(crate::object::is_empty) {
            parent.put(values, None);
        }
    }
}
