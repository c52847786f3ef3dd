//! The metadata by which Helm marks an object as a release's.

use crate::model::live::strip;
use crate::model::resource::Resource;
use crate::object::{FieldPath, Value, annotation, json, map_at, members};
use std::sync::Arc;

const MANAGED_BY: &str = "app.kubernetes.io/managed-by";
const RELEASE_NAME: &str = "meta.helm.sh/release-name";
const RELEASE_NAMESPACE: &str = "meta.helm.sh/release-namespace";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Owner {
    pub name: String,
    pub namespace: String,
}

impl Owner {
    /// The release that a live object's annotations name.
    pub fn of(object: &Value) -> Option<Self> {
        let namespace = annotation(object, RELEASE_NAMESPACE).unwrap_or_default().to_owned();
        Some(Self { name: annotation(object, RELEASE_NAME)?.to_owned(), namespace })
    }

    pub fn owns(&self, object: &Value) -> bool {
        Self::of(object).as_ref() == Some(self)
            && object["metadata"]["labels"][MANAGED_BY] == "Helm"
    }

    /// The object as Helm sends it. Helm reads a null label or annotation as empty.
    pub fn stamp(&self, resource: &Resource) -> Value {
        let mut object = as_sent(resource);
        if let Some(root) = object.as_object_mut() {
            let metadata = map_at(root, "metadata");
            for (section, key, text) in [
                ("labels", MANAGED_BY, "Helm"),
                ("annotations", RELEASE_NAME, &self.name),
                ("annotations", RELEASE_NAMESPACE, &self.namespace),
            ] {
                let section = map_at(metadata, section);
                for value in section.values_mut().filter(|value| value.is_null()) {
                    *value = "".into();
                }
                section.insert(key.into(), text.into());
            }
        }
        object
    }

    /// A merge patch that makes an object this release's.
    pub fn marks(&self) -> Value {
        let annotations = json!({RELEASE_NAME: self.name, RELEASE_NAMESPACE: self.namespace});
        json!({"metadata": {"labels": {MANAGED_BY: "Helm"}, "annotations": annotations}})
    }

    pub fn name_path() -> FieldPath {
        FieldPath::of(&["metadata", "annotations", RELEASE_NAME])
    }

    pub fn is_stamp(path: &FieldPath) -> bool {
        path.0.len() == 3
            && path.is_under(&["metadata"])
            && matches!(path.last_field(), Some(MANAGED_BY | RELEASE_NAME | RELEASE_NAMESPACE))
    }
}

impl std::fmt::Display for Owner {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}/{}", self.namespace, self.name)
    }
}

/// Before 3.18, Helm loses all of an object's labels, or annotations, if one of them is null.
/// `is_lost` gets the path of each such null.
pub fn without_null_metadata(
    resource: &Resource,
    is_lost: impl Fn(&FieldPath) -> bool,
) -> Resource {
    let mut resource = resource.clone();
    for section in ["labels", "annotations"] {
        let is_lost_null = |(key, value): (&String, &Value)| {
            value.is_null() && is_lost(&FieldPath::of(&["metadata", section, key]))
        };
        if members(&resource.body["metadata"][section]).any(is_lost_null) {
            FieldPath::of(&["metadata", section]).put(Arc::make_mut(&mut resource.body), None);
        }
    }
    resource
}

/// A resource with its namespace resolved, and without what the server ignores in a write.
pub fn as_sent(resource: &Resource) -> Value {
    let mut object = Value::clone(&resource.body);
    strip(&mut object);
    let namespace = Some(&resource.object.namespace).filter(|name| !name.is_empty());
    FieldPath::of(&["metadata", "namespace"])
        .put(&mut object, namespace.map(|name| name.as_str().into()));
    object
}
