//! Drops the fields that a server publishes but whose feature gate is off, as each kind's
//! `dropDisabledFields` does (1.37).
//!
//! Reads cannot tell which gates a cluster has turned on. As on the server, a feature that the live
//! object already uses is kept.

use super::gates::{FeatureGate, GATES, LAST_CRD_GATE};
use crate::model::schema::Shape;
use crate::object::{Value, is_empty, items, members};

pub fn drop_disabled_fields(after: &mut Value, before: Option<&Value>, shape: Shape<'_>) {
    // CRDs are too large to walk for nothing.
    if shape.group_and_name().0 == "apiextensions" && shape.minor_version >= LAST_CRD_GATE {
        return;
    }
    let mut disabled: Vec<&FeatureGate> =
        GATES.iter().filter(|gate| gate.off.contains(&shape.minor_version)).collect();
    if let Some(before) = before {
        spare_those_in_use(before, shape, &mut disabled);
    }
    drop_fields(after, shape, &disabled);
}

fn spare_those_in_use(value: &Value, shape: Shape<'_>, disabled: &mut Vec<&FeatureGate>) {
    for item in items(value) {
        spare_those_in_use(item, shape.item(), disabled);
    }
    if value.is_object() {
        disabled.retain(|gate| !gate.paths_in(shape).any(|path| is_set(value, path)));
    }
    for (name, member) in members(value) {
        spare_those_in_use(member, shape.field_or_any(name).for_map(), disabled);
    }
}

/// Returns whether anything was dropped.
fn drop_fields(value: &mut Value, shape: Shape<'_>, disabled: &[&FeatureGate]) -> bool {
    let mut has_dropped = false;
    if let Value::Array(list) = value {
        for item in list {
            has_dropped |= drop_fields(item, shape.item(), disabled);
        }
        return has_dropped;
    }
    if !value.is_object() {
        return false;
    }
    for gate in disabled {
        for path in gate.paths_in(shape) {
            has_dropped |= is_set(value, path);
            match (gate.special_drop, &mut *value) {
                (Some(special_drop), Value::Object(fields)) => special_drop(fields),
                _ => remove(value, path),
            }
        }
    }
    let Value::Object(fields) = value else { return false };
    fields.retain(|name, member| {
        let field = shape.field_or_any(name).for_map();
        // A StatefulSet stores its claim templates as they are.
        if name == "volumeClaimTemplates" || !drop_fields(member, field, disabled) {
            return true;
        }
        has_dropped = true;
        // The server takes away a container's lifecycle, or a hook in it, that this has emptied.
        !(is_empty(member) && field.type_name().starts_with("core.v1.Lifecycle"))
    });
    has_dropped
}

fn is_set(value: &Value, path: &[&str]) -> bool {
    match (value, path) {
        (_, []) => !value.is_null(),
        (Value::Array(list), _) => list.iter().any(|item| is_set(item, path)),
        (_, [name, rest @ ..]) => is_set(&value[name], rest),
    }
}

fn remove(value: &mut Value, path: &[&str]) {
    match (value, path) {
        (Value::Array(list), _) => {
            for item in list {
                remove(item, path);
            }
        }
        (Value::Object(fields), [name]) => {
            fields.remove(name);
        }
        (Value::Object(fields), [name, rest @ ..]) => {
            if let Some(member) = fields.get_mut(name) {
                remove(member, rest);
            }
        }
        _ => {}
    }
}
