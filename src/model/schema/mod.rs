//! What merging and normalising need to know about a kind's fields.

mod node;
mod shape;

pub use node::{Node, PatchRule, Type};
pub use shape::{ListKind, Shape};

use crate::object::{ObjectRef, items, members};
use serde_json::Value;
use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

/// The Kubernetes release that `builtin.json` was generated from, by `scripts/schema`.
pub const TABLE_MINOR_VERSION: u32 = 34;

static BUILTIN: LazyLock<Arc<Schema>> =
    LazyLock::new(|| Arc::new(Schema::read(&serde_json::from_str(include_str!("builtin.json")).unwrap_or_default())));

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

    /// Reads a cluster's OpenAPI v3 document. That cannot say which zeros are stored, so the table does.
    pub fn of_openapi(document: &Value) -> Self {
        let mut schema = Self::read(document);
        for (name, node) in schema.types.iter_mut().filter(|(name, _)| is_go_type(name)) {
            for (field, property) in &mut node.properties {
                let known = BUILTIN.types.get(name).and_then(|known| known.properties.get(field));
                property.keeps_zero = known.is_none_or(|known| known.keeps_zero);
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
                let api_version = if group.is_empty() { version.to_owned() } else { format!("{group}/{version}") };
                schema.kinds.insert((api_version, kind.to_owned()), name.clone());
                node.embedded = !is_go_type(name);
            }
            schema.types.insert(name.clone(), node);
        }
        schema
    }

    pub fn shape_of(&self, object: &ObjectRef) -> Option<Shape<'_>> {
        Shape::of_type(self, self.kinds.get(&(object.api_version.clone(), object.kind.clone()))?)
    }
}

/// Whether this type is a struct in Kubernetes' own code, as opposed to one that a CRD declares.
fn is_go_type(name: &str) -> bool {
    ["io.k8s.api.", "io.k8s.apimachinery.", "io.k8s.apiextensions-apiserver.", "io.k8s.kube-aggregator."]
        .iter()
        .any(|package| name.starts_with(package))
}
