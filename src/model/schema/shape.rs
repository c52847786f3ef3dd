//! A place in a schema, which is walked in step with a value.

use super::introduced::{is_field_newer, is_kind_newer};
use super::{BUILTIN, Node, PatchRule, Schema, TABLE_MINOR_VERSION, Type, is_go_type};
use crate::object::{PathStep, Value, text_of};
use std::sync::LazyLock;

static ANYTHING: LazyLock<Node> = LazyLock::new(Node::default);
static NO_TYPES: LazyLock<Schema> = LazyLock::new(Schema::default);
static SCHEMALESS_OBJECT: LazyLock<Node> =
    LazyLock::new(|| Node { embedded: true, ..Node::default() });
const OBJECT_META: &str = "io.k8s.apimachinery.pkg.apis.meta.v1.ObjectMeta";

#[derive(Clone, Copy)]
pub struct Shape<'a> {
    schema: &'a Schema,
    /// What the parent says of this field.
    pub declared: &'a Node,
    /// Its type, with any reference followed.
    pub node: &'a Node,
    name: &'a str,
    /// The server decodes it into Go types, which drop zeros and unknown fields by their own rules.
    pub is_go: bool,
    /// The minor version of the server, on which some defaults and fixed fields depend.
    pub minor_version: u32,
    /// The minor version of Helm's own Go types, where it is Helm that looks.
    helms_types: Option<u32>,
}

/// How server-side apply tells a list's items apart.
pub enum ListKind<'a> {
    Atomic,
    Set,
    Keyed(&'a [String]),
}

impl<'a> Shape<'a> {
    /// A whole object of whose fields only the metadata is known.
    pub fn schemaless() -> Self {
        Self {
            schema: &NO_TYPES,
            declared: &ANYTHING,
            node: &SCHEMALESS_OBJECT,
            name: "",
            is_go: false,
            minor_version: TABLE_MINOR_VERSION,
            helms_types: None,
        }
    }

    pub(super) fn of_type(schema: &'a Schema, name: &str) -> Option<Self> {
        let (name, node) = schema.types.get_key_value(name)?;
        Some(Self {
            schema,
            declared: &ANYTHING,
            node,
            name,
            is_go: is_go_type(name),
            minor_version: TABLE_MINOR_VERSION,
            helms_types: None,
        })
    }

    pub fn on_server(self, minor_version: u32) -> Self {
        Self { minor_version, ..self }
    }

    /// The kind as a Helm sees it that was built with the Go types of this minor version, if it has
    /// the kind.
    pub fn as_known_to_helm(self, minor_version: u32) -> Option<Self> {
        let is_known = self.is_go && !is_kind_newer(self.type_name(), minor_version);
        is_known.then_some(Self { helms_types: Some(minor_version), ..self })
    }

    /// Another type, on the same server.
    fn jump(self, schema: &'a Schema, name: &str) -> Option<Self> {
        Some(Self {
            minor_version: self.minor_version,
            helms_types: self.helms_types,
            ..Self::of_type(schema, name)?
        })
    }

    fn descend(self, declared: &'a Node) -> Self {
        let referenced =
            declared.reference.as_deref().and_then(|name| self.jump(self.schema, name));
        Self { declared, ..referenced.unwrap_or(Self { node: declared, name: "", ..self }) }
    }

    /// The end of the type's name, as `core.v1.PodSpec`; empty if it has none.
    pub fn type_name(self) -> &'a str {
        self.name.rmatch_indices('.').nth(2).map_or(self.name, |(at, _)| &self.name[at + 1..])
    }

    /// That name without its version, as `("core", "PodSpec")`.
    pub fn group_and_name(self) -> (&'a str, &'a str) {
        let mut parts = self.name.rsplit('.');
        let name = parts.next().unwrap_or_default();
        (parts.nth(1).unwrap_or_default(), name)
    }

    /// `None` for a field that the schema neither names nor allows.
    pub fn field(self, name: &str) -> Option<Self> {
        if self
            .helms_types
            .is_some_and(|minor_version| is_field_newer(self.type_name(), name, minor_version))
        {
            return None;
        }
        match (name, self.node.properties.get(name)) {
            ("metadata", _) if self.node.embedded => self.jump(&BUILTIN, OBJECT_META),
            (_, Some(property)) => Some(self.descend(property)),
            ("apiVersion" | "kind", _) if self.node.embedded => Some(self.descend(&ANYTHING)),
            _ => match &self.node.inner {
                Some(values) => Some(self.descend(values)),
                None => self.is_free_form().then(|| self.descend(&ANYTHING)),
            },
        }
    }

    pub fn field_or_any(self, name: &str) -> Self {
        self.field(name).unwrap_or_else(|| self.descend(&ANYTHING))
    }

    pub fn item(self) -> Self {
        self.descend(self.node.inner.as_deref().unwrap_or(&ANYTHING))
    }

    pub fn step(self, step: &PathStep) -> Self {
        if let PathStep::Field(name) = step { self.field_or_any(name) } else { self.item() }
    }

    /// Whether this is a struct's field, as opposed to a map's key.
    pub fn names(self, field: &str) -> bool {
        self.node.properties.contains_key(field) || (self.node.embedded && field == "metadata")
    }

    fn is_free_form(self) -> bool {
        self.node.keeps_unknown
            || self.node.kind == Type::Any
            || (self.is_go && self.node.properties.is_empty() && self.name.contains("apimachinery"))
    }

    /// A CRD's `items` and `additionalProperties` are unions, which OpenAPI leaves untyped; as maps
    /// they are schemas.
    pub fn for_map(self) -> Self {
        let schema_type = self
            .name
            .find("JSONSchemaPropsOr")
            .map(|at| &self.name[..at + "JSONSchemaProps".len()]);
        schema_type.and_then(|name| self.jump(self.schema, name)).unwrap_or(self)
    }

    pub fn patch_rule(self) -> &'a PatchRule {
        &self.declared.patch
    }

    pub fn is_atomic_map(self) -> bool {
        self.declared.atomic_map.or(self.node.atomic_map).unwrap_or(false)
    }

    pub fn list_kind(self) -> ListKind<'a> {
        match (self.node.list_type.as_deref(), self.node.list_keys.as_slice()) {
            (Some("atomic"), _) => ListKind::Atomic,
            (None, _) if !self.node.patch.merges => ListKind::Atomic,
            (Some("set"), _) | (_, []) => ListKind::Set,
            (_, keys) => ListKind::Keyed(keys),
        }
    }

    /// Whether a value here is owned and replaced whole.
    pub fn is_leaf(self, value: &Value) -> bool {
        match value {
            Value::Object(_) => self.is_atomic_map(),
            Value::Array(_) => matches!(self.list_kind(), ListKind::Atomic),
            _ => true,
        }
    }

    /// How server-side apply names an item of this list. A key that the item lacks takes its
    /// default.
    pub fn item_step(self, item: &Value) -> PathStep {
        let ListKind::Keyed(keys) = self.list_kind() else {
            return PathStep::Member(text_of(item).into_owned());
        };
        let part = |key: &String| {
            let value =
                item.get(key).or_else(|| self.item().node.properties.get(key)?.default.as_ref())?;
            Some((key.clone(), text_of(value).into_owned()))
        };
        PathStep::Key(keys.iter().filter_map(part).collect())
    }

    /// The parts of a value that is not a leaf, by name.
    pub fn children(self, value: &Value) -> Vec<(PathStep, &Value)> {
        match value {
            _ if self.is_leaf(value) => Vec::new(),
            Value::Object(map) => {
                map.iter().map(|(name, member)| (PathStep::field(name), member)).collect()
            }
            _ => crate::object::items(value)
                .iter()
                .map(|item| (self.item_step(item), item))
                .collect(),
        }
    }
}
