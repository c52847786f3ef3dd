//! One rule against changing a field.

use crate::model::diff;
use crate::model::live::Live;
use crate::model::schema::{Shape, Type};
use crate::object::quantity::Quantity;
use crate::object::{FieldPath, Value, text_of};

pub struct Rule {
    pub path: &'static [&'static str],
    is_forbidden: fn(&Update<'_>) -> bool,
    erase_mutable_parts: fn(&Update<'_>, &mut Value),
}

/// An update as a rule sees it.
pub struct Update<'a> {
    /// The rule's field. A side that lacks it has null.
    pub old: &'a Value,
    pub new: &'a Value,
    /// The whole object.
    pub before: &'a Value,
    pub after: &'a Value,
    pub status: &'a Value,
    pub minor_version: u32,
}

impl Rule {
    /// The field may not be added, changed or removed.
    pub const fn fixed(path: &'static [&'static str]) -> Self {
        Self { path, is_forbidden: |_| true, erase_mutable_parts: |_, _| {} }
    }

    pub const fn fixed_once_set(path: &'static [&'static str]) -> Self {
        Self::fixed(path).when(|update| !update.old.is_null())
    }

    /// Forbids only the changes for which this holds.
    pub const fn when(self, is_forbidden: fn(&Update<'_>) -> bool) -> Self {
        Self { is_forbidden, ..self }
    }

    /// Allows changes to what this erases from a copy of each side.
    pub const fn except(self, erase_mutable_parts: fn(&Update<'_>, &mut Value)) -> Self {
        Self { erase_mutable_parts, ..self }
    }

    pub fn broken_at(&self, live: &Live, after: &Value, shape: Shape<'_>) -> Option<FieldPath> {
        let path = FieldPath::of(self.path);
        let [old, new] = [&*live.body, after].map(|side| path.get(side).unwrap_or(&Value::Null));
        let update = Update {
            old,
            new,
            before: &live.body,
            after,
            status: &live.status,
            minor_version: shape.minor_version,
        };
        if old == new || !(self.is_forbidden)(&update) {
            return None;
        }
        let field = self.path.iter().fold(shape, |shape, name| shape.field_or_any(name));
        let [old, new] = [old, new].map(|side| {
            let mut fixed_parts = side.clone();
            (self.erase_mutable_parts)(&update, &mut fixed_parts);
            spell_alike(&mut fixed_parts, field);
            fixed_parts
        });
        if old == new {
            return None;
        }
        // A whole `spec` is too vague to name.
        if self.path == ["spec"]
            && let Some(change) = diff::changes(&old, &new).into_iter().next()
        {
            return Some(FieldPath([path.0, change.path.0].concat()));
        }
        Some(path)
    }
}

/// The server compares quantities by their value, so that `1Gi` may become `1073741824`.
fn spell_alike(value: &mut Value, shape: Shape<'_>) {
    match value {
        Value::Object(fields) => {
            for (name, member) in fields.iter_mut() {
                spell_alike(member, shape.field_or_any(name));
            }
        }
        Value::Array(list) => {
            for item in list {
                spell_alike(item, shape.item());
            }
        }
        _ if shape.node.kind == Type::Quantity => {
            if let Some(nanos) = amount(value) {
                *value = nanos.to_string().into();
            }
        }
        _ => {}
    }
}

pub fn amount(quantity: &Value) -> Option<i128> {
    Some(Quantity::parse(&text_of(quantity))?.nanos)
}

/// Removes fields from a map, or from each map in a list.
pub fn erase(value: &mut Value, names: &[&str]) {
    match value {
        Value::Object(fields) => fields.retain(|name, _| !names.contains(&name.as_str())),
        Value::Array(list) => {
            for item in list {
                erase(item, names);
            }
        }
        _ => {}
    }
}

/// Removes fields from what lies at a JSON pointer, if anything does.
pub fn erase_in(value: &mut Value, pointer: &str, names: &[&str]) {
    if let Some(inner) = value.pointer_mut(pointer) {
        erase(inner, names);
    }
}
