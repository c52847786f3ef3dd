//! What was read from the cluster, as plain data.

use crate::model::field_set::FieldSet;

use crate::model::schema::{Schema, Shape};
use crate::object::{Map, ObjectRef, drop_nulls, items};
use serde_json::Value;
use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

/// The field manager that Helm writes under, whatever its binary is called.
pub const HELM: &str = "helm";

const BOOKKEEPING: [&str; 8] = [
    "managedFields",
    "resourceVersion",
    "generation",
    "uid",
    "creationTimestamp",
    "selfLink",
    "deletionTimestamp",
    "deletionGracePeriodSeconds",
];

/// One entry of `managedFields`.
#[derive(Clone, Debug, Default)]
pub struct Manager {
    pub name: String,
    pub is_apply: bool,
    pub subresource: String,
    pub time: Option<String>,
    /// As JSON until it is needed, which for most objects is never: the set is far larger.
    encoded: String,
    fields: OnceLock<FieldSet>,
}

impl Manager {
    pub fn applier(name: &str, fields: FieldSet) -> Self {
        Self { name: name.to_owned(), is_apply: true, fields: fields.into(), ..Self::default() }
    }

    pub fn fields(&self) -> &FieldSet {
        self.fields.get_or_init(|| FieldSet::parse(&serde_json::from_str(&self.encoded).unwrap_or_default()))
    }
}

#[derive(Clone, Debug)]
pub struct Live {
    /// Without status and bookkeeping.
    pub body: Arc<Value>,
    pub status: Value,
    pub managers: Vec<Manager>,
    pub resource_version: Value,
    pub uid: Value,
    pub is_terminating: bool,
}

impl Live {
    pub fn new(object: &ObjectRef, mut body: Value) -> Self {
        let metadata = &body["metadata"];
        let manager = |entry: &Value| Manager {
            name: entry["manager"].as_str().unwrap_or_default().to_owned(),
            is_apply: entry["operation"] == "Apply",
            subresource: entry["subresource"].as_str().unwrap_or_default().to_owned(),
            time: entry["time"].as_str().map(str::to_owned),
            encoded: entry["fieldsV1"].to_string(),
            fields: OnceLock::new(),
        };
        let managers = items(&metadata["managedFields"]).iter().map(manager).collect();
        let (resource_version, is_terminating) =
            (metadata["resourceVersion"].clone(), metadata["deletionTimestamp"].is_string());
        let uid = metadata["uid"].clone();
        let status = strip(&mut body);
        // Go writes null for some absent lists and times.
        if !object.is_crd() && Schema::builtin().shape_of(object).is_some() {
            drop_nulls(&mut body);
        }
        Self { body: Arc::new(body), status, managers, resource_version, uid, is_terminating }
    }
}

/// Takes out what the server keeps for itself, and returns the status.
pub fn strip(object: &mut Value) -> Value {
    if let Some(metadata) = object.get_mut("metadata").and_then(Value::as_object_mut) {
        metadata.retain(|key, _| !BOOKKEEPING.contains(&key.as_str()));
        if let Some(annotations) = metadata.get_mut("annotations").and_then(Value::as_object_mut) {
            annotations.remove("deprecated.daemonset.template.generation");
        }
        metadata.retain(|key, value| key != "annotations" || value.as_object().is_none_or(|map: &Map| !map.is_empty()));
    }
    object.as_object_mut().and_then(|map| map.remove("status")).unwrap_or_default()
}

/// A kind that the cluster serves.
#[derive(Clone, Debug)]
pub struct ServedKind {
    pub plural: String,
    pub namespaced: bool,
    pub schema: Option<Arc<Schema>>,
}

/// Objects of a served kind that were asked for and are not here are absent. A failed read never gets this far.
#[derive(Clone, Debug, Default)]
pub struct Snapshot {
    /// By `apiVersion` and `kind`.
    pub kinds: HashMap<(String, String), ServedKind>,
    pub objects: HashMap<ObjectRef, Arc<Live>>,
}

impl Snapshot {
    pub fn kind(&self, object: &ObjectRef) -> Option<&ServedKind> {
        self.kinds.get(&(object.api_version.clone(), object.kind.clone()))
    }

    pub fn live(&self, object: &ObjectRef) -> Option<&Live> {
        self.objects.get(object).map(Arc::as_ref)
    }

    pub fn shape(&self, object: &ObjectRef) -> Shape<'_> {
        let published = self.kind(object).and_then(|kind| kind.schema.as_ref()?.shape_of(object));
        published.unwrap_or_else(|| builtin_shape(object))
    }
}

/// An object's shape where there is no cluster to ask.
pub fn builtin_shape(object: &ObjectRef) -> Shape<'static> {
    Schema::builtin().shape_of(object).unwrap_or_else(Shape::schemaless)
}
