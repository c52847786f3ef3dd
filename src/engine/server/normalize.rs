//! The server's decoding and defaulting: respells values, drops what it does not store, and fills
//! in the rest.

use super::defaults;
use super::fault::{Fault, Problem, within_field, within_item};
use crate::model::schema::{Shape, Type};
use crate::object::quantity::Quantity;
use crate::object::{Map, Value, is_empty, is_zero, text_of};
use base64::engine::{Engine, GeneralPurpose, GeneralPurposeConfig};

/// Go's decoder does not mind stray bits in the last character.
const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true),
);

/// Rewrites an object as the server would read it, and lists what it could not read.
pub fn normalize(object: &mut Value, shape: Shape<'_>) -> Vec<Fault> {
    let mut faults = Vec::new();
    value(object, shape, &mut faults);
    faults
}

fn value(current: &mut Value, shape: Shape<'_>, faults: &mut Vec<Fault>) {
    match (shape.node.kind, &mut *current) {
        (_, Value::Null) => {}
        (Type::Object | Type::Any, Value::Object(members)) => map(members, shape.for_map(), faults),
        (Type::Array, Value::Array(items)) => list(items, shape, faults),
        _ => {
            if let Err(problem) = scalar(current, shape) {
                faults.push(Fault::at(&[], Problem::Invalid(problem)));
            }
        }
    }
}

fn scalar(current: &mut Value, shape: Shape<'_>) -> Result<(), &'static str> {
    match (shape.node.kind, &mut *current) {
        (Type::Quantity, Value::String(_) | Value::Number(_)) => {
            let stored = Quantity::respell(&text_of(current));
            *current = stored.ok_or("is not a quantity, such as 500m or 2Gi")?.into();
        }
        (Type::Bytes, Value::String(text)) if shape.is_go => {
            let bytes = BASE64.decode(text.replace(['\r', '\n'], ""));
            *text = BASE64.encode(bytes.map_err(|_| "is not valid base64")?);
        }
        (Type::String, Value::String(text)) => respell_time(text, shape),
        (Type::Integer | Type::IntOrString, Value::Number(number)) if !number.is_f64() => {}
        (Type::Any, _)
        | (Type::Bytes | Type::IntOrString, Value::String(_))
        | (Type::Number, Value::Number(_))
        | (Type::Boolean, Value::Bool(_)) => {}
        (Type::Object, _) => return Err("must be a map"),
        (Type::Array, _) => return Err("must be a list"),
        (Type::String | Type::Bytes, _) => return Err("must be a string"),
        (Type::Integer, _) => return Err("must be an integer"),
        (Type::Number, _) => return Err("must be a number"),
        (Type::Boolean, _) => return Err("must be true or false"),
        (Type::IntOrString | Type::Quantity, _) => return Err("must be an integer or a string"),
    }
    Ok(())
}

/// Times are stored in UTC, at a fixed precision.
fn respell_time(text: &mut String, shape: Shape<'_>) {
    let digits = match shape.type_name() {
        "meta.v1.Time" => 0,
        "meta.v1.MicroTime" => 6,
        _ => return,
    };
    if let Ok(time) = text.parse::<jiff::Timestamp>() {
        *text = format!("{time:.digits$}");
    }
}

fn list(items: &mut [Value], shape: Shape<'_>, faults: &mut Vec<Fault>) {
    for (index, item) in items.iter_mut().enumerate() {
        if item.is_null() && shape.is_go {
            *item = zero_of(shape.item());
        }
        let known = faults.len();
        value(item, shape.item(), faults);
        within_item(&mut faults[known..], item, index);
    }
}

fn map(members: &mut Map, shape: Shape<'_>, faults: &mut Vec<Fault>) {
    if shape.node.kind == Type::Any && !shape.node.embedded {
        return;
    }
    members.retain(|name, member| {
        let Some(field) = shape.field(name) else {
            faults.push(Fault::at(&[name], Problem::Unknown));
            return false;
        };
        if shape.is_go {
            return decode_in_go(member, field, shape.names(name));
        }
        let is_allowed = !member.is_null() || field.node.nullable || field.node.kind == Type::Any;
        if !is_allowed && field.node.default.is_none() {
            faults.push(Fault::at(&[name], Problem::Null));
        }
        is_allowed
    });
    if shape.is_go {
        defaults::apply(shape, members);
    }
    for (name, property) in &shape.node.properties {
        if let Some(default) = &property.default
            && (!shape.is_go || property.keeps_zero || !is_zero(default))
        {
            members.get_or_insert_with(name, || default.clone());
        }
    }
    for (name, member) in members.iter_mut() {
        let known = faults.len();
        value(member, shape.field_or_any(name), faults);
        within_field(&mut faults[known..], name);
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
    if member.is_null() {
        return false;
    }
    match field.node.kind {
        Type::Any | Type::Quantity => true,
        Type::Array => !is_empty(member),
        // An empty map goes, and an empty struct stays.
        Type::Object => !is_empty(member) || field.node.inner.is_none(),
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
