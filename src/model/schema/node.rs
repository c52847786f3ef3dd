//! One OpenAPI schema, reduced to what we use.

use crate::object::{Value, items, members};
use std::collections::BTreeMap;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Type {
    #[default]
    Any,
    Object,
    Array,
    String,
    Bytes,
    Integer,
    Number,
    Boolean,
    IntOrString,
    Quantity,
}

/// How a strategic merge patch treats a field.
#[derive(Debug, Default)]
pub struct PatchRule {
    pub merges: bool,
    pub replaces: bool,
    pub retains_keys: bool,
    pub merge_key: Option<String>,
}

#[derive(Debug, Default)]
pub struct Node {
    pub reference: Option<String>,
    pub kind: Type,
    pub properties: BTreeMap<String, Node>,
    /// A list's items, or a map's values.
    pub inner: Option<Box<Node>>,
    pub default: Option<Value>,
    /// The server stores this field's `""`, `0` or `false`.
    pub keeps_zero: bool,
    pub nullable: bool,
    pub keeps_unknown: bool,
    /// It has an `apiVersion`, a `kind` and `metadata` without declaring them.
    pub embedded: bool,
    /// Its CRD has the rule `self == oldSelf` here.
    pub immutable: bool,
    pub list_type: Option<String>,
    pub list_keys: Vec<String>,
    pub atomic_map: Option<bool>,
    pub patch: PatchRule,
}

impl Node {
    pub fn read(schema: &Value) -> Self {
        let mut node = Self::default();
        for (keyword, value) in members(schema) {
            let text = value.as_str().unwrap_or_default();
            match keyword.strip_prefix("x-kubernetes-").unwrap_or(keyword) {
                "$ref" => node.reference = type_name(value),
                "allOf" => node.reference = type_name(&value[0]["$ref"]),
                "properties" => {
                    node.properties = members(value)
                        .map(|(name, child)| (name.clone(), Self::read(child)))
                        .collect()
                }
                "items" | "additionalProperties" if *value != false => {
                    node.inner = Some(Box::new(Self::read(value)))
                }
                "default" => node.default = Some(value.clone()),
                "x-keeps-zero" => node.keeps_zero = *value == true,
                "nullable" => node.nullable = *value == true,
                "preserve-unknown-fields" => node.keeps_unknown = *value == true,
                "embedded-resource" => node.embedded = *value == true,
                "validations" => node.immutable = items(value).iter().any(forbids_change),
                "list-type" => node.list_type = Some(text.to_owned()),
                "list-map-keys" => {
                    node.list_keys = items(value)
                        .iter()
                        .filter_map(|key| Some(key.as_str()?.to_owned()))
                        .collect()
                }
                "map-type" => node.atomic_map = Some(text == "atomic"),
                "patch-merge-key" => node.patch.merge_key = Some(text.to_owned()),
                "patch-strategy" => {
                    [node.patch.merges, node.patch.replaces, node.patch.retains_keys] =
                        ["merge", "replace", "retainKeys"].map(|word| text.contains(word));
                }
                _ => {}
            }
        }
        if node.list_keys.is_empty() {
            node.list_keys.extend(node.patch.merge_key.clone());
        }
        node.list_keys.sort();
        // Go writes a required field even when it is zero.
        for name in items(&schema["required"]).iter().filter_map(Value::as_str) {
            if let Some(property) = node.properties.get_mut(name) {
                property.keeps_zero |= property.default.is_some();
            }
        }
        node.kind = match (schema["type"].as_str(), schema["format"].as_str()) {
            (_, Some("int-or-string")) => Type::IntOrString,
            _ if schema["x-kubernetes-int-or-string"] == true => Type::IntOrString,
            (Some("object"), _) => Type::Object,
            (Some("array"), _) => Type::Array,
            (Some("string"), Some("byte")) => Type::Bytes,
            (Some("string"), _) => Type::String,
            (Some("integer"), _) => Type::Integer,
            (Some("number"), _) => Type::Number,
            (Some("boolean"), _) => Type::Boolean,
            _ => Type::Any,
        };
        node
    }
}

fn type_name(reference: &Value) -> Option<String> {
    reference.as_str()?.rsplit('/').next().map(str::to_owned)
}

fn forbids_change(validation: &Value) -> bool {
    let rule = validation["rule"].as_str().unwrap_or_default().replace(' ', "");
    rule == "self==oldSelf" || rule == "oldSelf==self"
}
