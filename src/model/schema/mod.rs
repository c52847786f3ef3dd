//! What merging and normalising need to know about a kind's fields.

mod introduced;
mod node;
mod shape;

pub use node::{Node, PatchRule, Type};
pub use shape::{ListKind, Shape};

use crate::object::{ObjectRef, Value, items, members};
use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

/// The Kubernetes release that `builtin.json` was generated from, by `scripts/schema`.
pub const TABLE_MINOR_VERSION: u32 = 34;

static BUILTIN: LazyLock<Arc<Schema>> = LazyLock::new(|| {
    Arc::new(Schema::read(&serde_json::from_str(include_str!("builtin.json")).unwrap_or_default()))
});

#[derive(Debug, Default)]
pub struct Schema {
    types: HashMap<String, Node>,
    /// The type of each `apiVersion` and `kind`.
    kinds: HashMap<(String, String), String>,
}

impl Schema {
    pub fn builtin() -> &'static Arc<Self> {
        &BUILTIN
    }

    /// Reads a cluster's OpenAPI v3 document. That cannot say which zeros are stored, so the table
    /// does.
    pub fn of_openapi(document: &Value) -> Self {
        let mut schema = Self::read(document);
        for (name, node) in schema.types.iter_mut().filter(|(name, _)| is_go_type(name)) {
            let known_type = table_type_like(name);
            for (field, property) in &mut node.properties {
                // New optional fields are pointers, by Kubernetes' API conventions.
                let known = known_type.and_then(|known| known.properties.get(field));
                property.keeps_zero = known.is_none_or(|known| known.keeps_zero);
            }
            // As in the table, an object's status is no part of what a write stores.
            if schema.kinds.values().any(|kind| kind == name)
                && let Some(status) = node.properties.get_mut("status")
            {
                *status = Node { kind: Type::Object, keeps_unknown: true, ..Node::default() };
            }
        }
        schema
    }

    pub fn of_crd(definition: &Value) -> Self {
        let spec = &definition["spec"];
        let word = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let mut schema = Self::default();
        for version in items(&spec["versions"]).iter().filter(|version| version["served"] == true) {
            let api_version = format!("{}/{}", word(&spec["group"]), word(&version["name"]));
            let root = Node { embedded: true, ..Node::read(&version["schema"]["openAPIV3Schema"]) };
            schema.types.insert(api_version.clone(), root);
            schema.kinds.insert((api_version.clone(), word(&spec["names"]["kind"])), api_version);
        }
        schema
    }

    fn read(document: &Value) -> Self {
        let mut schema = Self::default();
        for (name, definition) in members(&document["components"]["schemas"]) {
            let mut node = Node::read(definition);
            if name.ends_with(".resource.Quantity") {
                node.kind = Type::Quantity;
            }
            for gvk in items(&definition["x-kubernetes-group-version-kind"]) {
                let [group, version, kind] =
                    ["group", "version", "kind"].map(|part| gvk[part].as_str().unwrap_or_default());
                let api_version = if group.is_empty() {
                    version.to_owned()
                } else {
                    format!("{group}/{version}")
                };
                schema.kinds.insert((api_version, kind.to_owned()), name.clone());
                node.embedded = !is_go_type(name);
            }
            schema.types.insert(name.clone(), node);
        }
        schema
    }

    pub fn has_in_any_version(&self, object: &ObjectRef) -> bool {
        self.kinds.keys().any(|(api_version, kind)| {
            *kind == object.kind
                && api_version.rsplit_once('/').map_or("", |(group, _)| group) == object.group()
        })
    }

    pub fn shape_of(&self, object: &ObjectRef) -> Option<Shape<'_>> {
        Shape::of_type(self, self.kinds.get(&(object.api_version.clone(), object.kind.clone()))?)
    }
}

/// The table's type of this name, or the same type in another version of its group.
fn table_type_like(name: &str) -> Option<&'static Node> {
    if let Some(node) = BUILTIN.types.get(name) {
        return Some(node);
    }
    let (package, type_name) = name.rsplit_once('.')?;
    let (group, _) = package.rsplit_once('.')?;
    let versions = ["v1", "v1beta1", "v1alpha3", "v1alpha1"];
    versions.iter().find_map(|version| BUILTIN.types.get(&format!("{group}.{version}.{type_name}")))
}

/// Whether this type is a struct in Kubernetes' own code, as opposed to one that a CRD declares.
fn is_go_type(name: &str) -> bool {
    [
        "io.k8s.api.",
        "io.k8s.apimachinery.",
        "io.k8s.apiextensions-apiserver.",
        "io.k8s.kube-aggregator.",
    ]
    .iter()
    .any(|package| name.starts_with(package))
}
