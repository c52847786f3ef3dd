//! The built-in kinds that a server lets us create, and their schemas.

use std::collections::HashMap;
use std::sync::Arc;

use helm_rdiff::model::live::{ServedKind, Snapshot};
use helm_rdiff::model::schema::{Schema, TABLE_MINOR_VERSION};
use helm_rdiff::object::Value;

use crate::support::{Api, items, text};

/// The group of the custom kinds that every test cluster has.
const CUSTOM_GROUP: &str = "example.test";

pub struct Served {
    pub minor_version: u32,
    /// What a preview would know of this cluster.
    pub cluster: Snapshot,
    /// The server's own OpenAPI, by `apiVersion`. Variations follow this and not our table.
    documents: HashMap<String, Value>,
}

impl Served {
    pub fn discover(api: &Api) -> Self {
        let minor_version = text(&api.get("/version").unwrap()["minor"]).parse().unwrap();
        let mut api_versions = vec!["v1".to_owned()];
        for group in items(&api.get("/apis").unwrap()["groups"]) {
            if !text(&group["name"]).ends_with(CUSTOM_GROUP) {
                let versions = items(&group["versions"]).iter();
                api_versions
                    .extend(versions.map(|version| text(&version["groupVersion"]).to_owned()));
            }
        }

        let mut cluster = Snapshot { minor_version: Some(minor_version), ..Snapshot::default() };
        let mut documents = HashMap::new();
        for api_version in api_versions {
            let path = group_path(&api_version);
            let document = api.get(&format!("/openapi/v3{path}")).unwrap();
            // A preview, too, reads the schemas only of a version that the table was not made from.
            let schema = (minor_version != TABLE_MINOR_VERSION)
                .then(|| Arc::new(Schema::of_openapi(&document)));
            for resource in items(&api.get(&path).unwrap()["resources"]) {
                let plural = text(&resource["name"]).to_owned();
                if !plural.contains('/') && items(&resource["verbs"]).contains(&"create".into()) {
                    let kind = ServedKind {
                        plural,
                        namespaced: resource["namespaced"] == true,
                        schema: schema.clone(),
                    };
                    cluster
                        .kinds
                        .insert((api_version.clone(), text(&resource["kind"]).to_owned()), kind);
                }
            }
            documents.insert(api_version, document);
        }
        Self { minor_version, cluster, documents }
    }

    pub fn serves(&self, object: &Value) -> bool {
        self.cluster.kinds.contains_key(&key(object))
    }

    pub fn kind(&self, object: &Value) -> &ServedKind {
        &self.cluster.kinds[&key(object)]
    }

    /// The URL of the objects of this one's kind. `namespace` is empty at cluster scope.
    pub fn collection(&self, object: &Value, namespace: &str) -> String {
        let scope =
            if namespace.is_empty() { String::new() } else { format!("/namespaces/{namespace}") };
        format!("{}{scope}/{}", group_path(text(&object["apiVersion"])), self.kind(object).plural)
    }

    pub fn definition(&self, object: &Value) -> Definition<'_> {
        let types = &self.documents[text(&object["apiVersion"])]["components"]["schemas"];
        for (name, schema) in types.as_object().unwrap() {
            if schema["x-kubernetes-group-version-kind"][0]["kind"] == object["kind"] {
                return Definition { types, name, schema };
            }
        }
        panic!("the server publishes no schema for {}", object["kind"]);
    }
}

fn key(object: &Value) -> (String, String) {
    (text(&object["apiVersion"]).to_owned(), text(&object["kind"]).to_owned())
}

fn group_path(api_version: &str) -> String {
    if api_version.contains('/') {
        format!("/apis/{api_version}")
    } else {
        format!("/api/{api_version}")
    }
}

/// A place in the server's OpenAPI.
#[derive(Clone, Copy)]
pub struct Definition<'a> {
    types: &'a Value,
    name: &'a str,
    pub schema: &'a Value,
}

impl<'a> Definition<'a> {
    /// The type's name without its package, as `PodSpec`; empty if it has none.
    pub fn name(self) -> &'a str {
        self.name.rsplit('.').next().unwrap_or_default()
    }

    pub fn is_struct(self) -> bool {
        self.schema["properties"].is_object()
    }

    pub fn field(self, name: &str) -> Self {
        self.follow(&self.schema["properties"][name])
    }

    pub fn field_names(self) -> Vec<&'a str> {
        self.schema["properties"]
            .as_object()
            .into_iter()
            .flatten()
            .map(|(name, _)| name.as_str())
            .collect()
    }

    /// A list's items, or a map's values.
    pub fn inner(self) -> Option<Self> {
        let inner = self.schema.get("items").or(self.schema.get("additionalProperties"))?;
        Some(self.follow(inner))
    }

    fn follow(self, schema: &'a Value) -> Self {
        match schema["$ref"].as_str().or(schema["allOf"][0]["$ref"].as_str()) {
            Some(reference) => {
                let name = reference.trim_start_matches("#/components/schemas/");
                Self { name, schema: &self.types[name], ..self }
            }
            None => Self { name: "", schema, ..self },
        }
    }
}
