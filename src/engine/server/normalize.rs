//! The server's decoding and defaulting: respells values, drops what it does not store, and fills in the rest.

use super::{defaults, validation};
use crate::model::schema::{Shape, Type};
use crate::object::quantity::Quantity;
use crate::object::{FieldPath, Map, Step, is_empty, is_zero, text_of};
use base64::engine::{Engine, GeneralPurpose, GeneralPurposeConfig};
use serde_json::Value;

/// Go's decoder does not mind stray bits in the last character.
const BASE64: GeneralPurpose =
    GeneralPurpose::new(&base64::alphabet::STANDARD, GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true));

#[derive(Debug, PartialEq)]
pub struct Fault {
    pub path: FieldPath,
    pub problem: Problem,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Problem {
    /// Dropped by a client-side write, and refused by server-side apply.
    Unknown,
    /// Likewise: a null where a custom resource's schema allows none.
    Null,
    /// Refused by every write, for this reason.
    Invalid(&'static str),
}

/// Rewrites an object as the server would store it, and lists what the server would object to.
pub fn normalize(object: &mut Value, shape: Shape<'_>) -> Vec<Fault> {
    let mut faults = Vec::new();
    value(object, shape, &mut faults);
    faults
}

fn fault(step: Option<Step>, problem: Problem) -> Fault {
    Fault { path: FieldPath(step.into_iter().collect()), problem }
}

/// Paths are built on the way out, as faults are rare and objects can be huge.
fn within(faults: &mut [Fault], step: impl Fn() -> Step) {
    faults.iter_mut().for_each(|fault| fault.path.0.insert(0, step()));
}

fn value(current: &mut Value, shape: Shape<'_>, faults: &mut Vec<Fault>) {
    let expected = match (shape.node.kind, &mut *current) {
        (_, Value::Null) => return,
        (Type::Object | Type::Any, Value::Object(members)) => return map(members, shape.for_map(), faults),
        (Type::Array, Value::Array(items)) => return list(items, shape, faults),
        (Type::Quantity, Value::String(_) | Value::Number(_)) => match Quantity::parse(&text_of(current)) {
            Some(quantity) => return *current = quantity.rounded_to_milli().canonical().into(),
            None => "is not a quantity, such as 500m or 2Gi",
        },
        (Type::Bytes, Value::String(text)) if shape.is_go => match BASE64.decode(text.replace(['\r', '\n'], "")) {
            Ok(bytes) => return *text = BASE64.encode(bytes),
            Err(_) => "is not valid base64",
        },
        (Type::Integer | Type::IntOrString, Value::Number(number)) if !number.is_f64() => return,
        (Type::Any, _)
        | (Type::String | Type::Bytes | Type::IntOrString, Value::String(_))
        | (Type::Number, Value::Number(_))
        | (Type::Boolean, Value::Bool(_)) => return,
        (Type::Object, _) => "must be a map",
        (Type::Array, _) => "must be a list",
        (Type::String | Type::Bytes, _) => "must be a string",
        (Type::Integer, _) => "must be an integer",
        (Type::Number, _) => "must be a number",
        (Type::Boolean, _) => "must be true or false",
        (Type::IntOrString | Type::Quantity, _) => "must be an integer or a string",
    };
    faults.push(fault(None, Problem::Invalid(expected)));
}

fn list(items: &mut [Value], shape: Shape<'_>, faults: &mut Vec<Fault>) {
    for (at, item) in items.iter_mut().enumerate() {
        if item.is_null() && shape.is_go {
            *item = zero_of(shape.item());
        }
        let known = faults.len();
        value(item, shape.item(), faults);
        let name = || item["name"].as_str().map(|name| Step::Key(vec![("name".into(), name.into())]));
        within(&mut faults[known..], || name().unwrap_or(Step::Index(at)));
    }
}

fn map(members: &mut Map, shape: Shape<'_>, faults: &mut Vec<Fault>) {
    if shape.node.kind == Type::Any && !shape.node.embedded {
        return;
    }
    members.retain(|name, member| {
        let problem = match shape.field(name) {
            None => Problem::Unknown,
            Some(field) if shape.is_go => return decode_in_go(member, field, shape.names(name)),
            Some(field) if !member.is_null() || field.node.nullable || field.node.kind == Type::Any => return true,
            Some(field) if field.node.default.is_some() => return false,
            Some(_) => Problem::Null,
        };
        faults.push(fault(Some(Step::field(name)), problem));
        false
    });
    if shape.is_go {
        defaults::apply(shape.type_name(), members);
    }
    for (name, property) in &shape.node.properties {
        let stored = |default: &&Value| !shape.is_go || property.keeps_zero || !is_zero(default);
        if let Some(default) = property.default.as_ref().filter(stored) {
            members.entry(name).or_insert_with(|| default.clone());
        }
    }
    for (name, member) in members.iter_mut() {
        let known = faults.len();
        value(member, shape.field_or_any(name), faults);
        within(&mut faults[known..], || Step::field(name));
    }
    if shape.is_go
        && let Some((field, problem)) = validation::check(shape.type_name(), members)
    {
        faults.push(fault(Some(Step::field(field)), Problem::Invalid(problem)));
    }
}

/// Whether a member survives the trip through a Go struct or map.
fn decode_in_go(member: &mut Value, field: Shape<'_>, is_struct_field: bool) -> bool {
    if !is_struct_field {
        if member.is_null() {
            *member = zero_of(field);
        }
        return true;
    }
    let is_go_map = field.node.kind == Type::Object && field.node.inner.is_some();
    match field.node.kind {
        _ if member.is_null() => false,
        Type::Any | Type::Quantity => true,
        Type::Array | Type::Object => !is_empty(member) || !(is_go_map || field.node.kind == Type::Array),
        Type::IntOrString => field.declared.keeps_zero || !is_zero(member),
        _ => field.declared.keeps_zero || *member != zero_of(field),
    }
}

fn zero_of(shape: Shape<'_>) -> Value {
    match shape.node.kind {
        Type::String | Type::Bytes => "".into(),
        Type::Quantity => "0".into(),
        Type::Integer | Type::Number | Type::IntOrString => 0.into(),
        Type::Boolean => false.into(),
        Type::Object => Map::new().into(),
        Type::Array | Type::Any => Value::Null,
    }
}
