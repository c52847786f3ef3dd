//! What was read from the cluster, as plain data.

use crate::model::field_set::FieldSet;
use crate::model::operation::Driver;
use crate::model::schema::{Schema, Shape, TABLE_MINOR_VERSION};
use crate::object::{FieldPath, Map, ObjectRef, Value, drop_nulls, items};
use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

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
    /// The version that it wrote through. Its fields are named as in the version that we read.
    pub api_version: String,
    /// As JSON until it is needed, which for most objects is never: the set is far larger.
    encoded: String,
    fields: OnceLock<FieldSet>,
}

/// The fields that `autoscaling/v1` and `v2` name differently, as keys of `fieldsV1`. The server
/// has no other built-in kind whose served versions differ in this way.
const AUTOSCALER_FIELDS: [(&[&str], &[&str]); 3] = [
    (&["f:spec", "f:targetCPUUtilizationPercentage"], &["f:spec", "f:metrics"]),
    (
        &["f:metadata", "f:annotations", "f:autoscaling.alpha.kubernetes.io/metrics"],
        &["f:spec", "f:metrics"],
    ),
    (
        &["f:metadata", "f:annotations", "f:autoscaling.alpha.kubernetes.io/behavior"],
        &["f:spec", "f:behavior"],
    ),
];

impl Manager {
    /// Reads an entry of an object that was read as `object`.
    fn of_entry(entry: &Value, object: &ObjectRef) -> Self {
        let text = |name: &str| entry[name].as_str().unwrap_or_default().to_owned();
        let (name, api_version) = (text("manager"), text("apiVersion"));
        // The server does not prune what Helm itself wrote under another name, so neither may we.
        let is_helms = [Driver::CommandLine, Driver::Flux].iter().any(|own| own.manager() == name);
        let encoded = if api_version == object.api_version || is_helms {
            entry["fieldsV1"].to_string()
        } else {
            renamed_fields(&entry["fieldsV1"], &api_version, &object.api_version).to_string()
        };
        Self {
            name,
            is_apply: entry["operation"] == "Apply",
            subresource: text("subresource"),
            time: entry["time"].as_str().map(str::to_owned),
            api_version,
            encoded,
            fields: OnceLock::new(),
        }
    }

    pub fn applier(name: &str, fields: FieldSet) -> Self {
        Self { name: name.to_owned(), is_apply: true, fields: fields.into(), ..Self::default() }
    }

    pub fn fields(&self) -> &FieldSet {
        self.fields.get_or_init(|| {
            FieldSet::parse(&serde_json::from_str(&self.encoded).unwrap_or_default())
        })
    }
}

/// Adds to a manager's `fieldsV1` the names that its fields have in the version that we read.
fn renamed_fields(fields: &Value, written: &str, read: &str) -> Value {
    let mut renamed = fields.clone();
    for (in_v1, in_v2) in AUTOSCALER_FIELDS {
        let (from, to) = match (written, read) {
            ("autoscaling/v1", "autoscaling/v2") => (in_v1, in_v2),
            ("autoscaling/v2", "autoscaling/v1") => (in_v2, in_v1),
            _ => break,
        };
        if FieldPath::of(from).get(fields).is_some() {
            FieldPath::of(to).put(&mut renamed, Some(Map::new().into()));
        }
    }
    renamed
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
        let entries = items(&metadata["managedFields"]);
        let managers = entries.iter().map(|entry| Manager::of_entry(entry, object)).collect();
        let resource_version = metadata["resourceVersion"].clone();
        let is_terminating = metadata["deletionTimestamp"].is_string();
        let uid = metadata["uid"].clone();
        let status = strip(&mut body);
        // Go writes null for some absent lists and times.
        if !object.is_crd() && Schema::builtin().has_in_any_version(object) {
            drop_nulls(&mut body);
        }
        Self { body: Arc::new(body), status, managers, resource_version, uid, is_terminating }
    }

    /// Saves memory where the object is as a manifest has it.
    pub fn shared_with(mut self, manifest: &Value) -> Self {
        Arc::make_mut(&mut self.body).share_with(manifest);
        self
    }
}

/// Takes out what the server keeps for itself, and returns the status.
pub fn strip(object: &mut Value) -> Value {
    if let Some(metadata) = object.get_mut("metadata").and_then(Value::as_object_mut) {
        metadata.retain(|key, _| !BOOKKEEPING.contains(&key.as_str()));
        if let Some(annotations) = metadata.get_mut("annotations").and_then(Value::as_object_mut) {
            annotations.remove("deprecated.daemonset.template.generation");
        }
        metadata.retain(|key, value| {
            key != "annotations" || value.as_object().is_none_or(|map: &Map| !map.is_empty())
        });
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

/// Objects of a served kind that were asked for and are not here are absent. A failed read never
/// gets this far.
#[derive(Clone, Debug, Default)]
pub struct Snapshot {
    /// By `apiVersion` and `kind`.
    pub kinds: HashMap<(String, String), ServedKind>,
    pub objects: HashMap<ObjectRef, Arc<Live>>,
    /// The minor version of Kubernetes, if the server tells.
    pub minor_version: Option<u32>,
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
        let shape = published.unwrap_or_else(|| builtin_shape(object));
        shape.on_server(self.minor_version.unwrap_or(TABLE_MINOR_VERSION))
    }
}

/// An object's shape where there is no cluster to ask.
pub fn builtin_shape(object: &ObjectRef) -> Shape<'static> {
    Schema::builtin().shape_of(object).unwrap_or_else(Shape::schemaless)
}
