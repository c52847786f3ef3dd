//! What the server does to a built-in object after its defaults: the default admission plugins,
//! and each kind's `PrepareForCreate` and `PrepareForUpdate` (Kubernetes 1.37).
//!
//! What a plugin copies from other objects, such as a default class or a ServiceAccount's token
//! volume, is left out. That happens only on creation, so an update finds it in the live object.

mod disabled;
mod gates;
mod pod;
mod pod_resources;

use super::fields::{append, fill, get, has, inherit, map_in, maps_in, text};
use crate::model::schema::Shape;
use crate::object::{KNOWN_LATER, Map, ObjectRef, Value, items, json, map_at};

pub fn prepare(object: &ObjectRef, after: &mut Value, before: Option<&Value>, shape: Shape<'_>) {
    disabled::drop_disabled_fields(after, before, shape);
    let Some(after) = after.as_object_mut() else { return };
    for_any_write(object, after, before.unwrap_or(&Value::Null));
    match before {
        None => for_create(object, after, shape.minor_version),
        Some(before) => for_update(object, after, before, shape.minor_version),
    }
}

/// `old` is null for a new object.
fn for_any_write(object: &ObjectRef, new: &mut Map, old: &Value) {
    match (object.group(), object.kind.as_str()) {
        // `cleanSecretReferences`
        ("", "ServiceAccount") => {
            for secret in maps_in(new, "secrets") {
                secret.retain(|field, _| field == "name");
            }
        }
        ("", "PersistentVolumeClaim") => data_sources(map_at(new, "spec"), &old["spec"]),
        // `dropTopologyOnV1`
        ("discovery.k8s.io", "EndpointSlice") if old["endpoints"] != *get(new, "endpoints") => {
            for endpoint in maps_in(new, "endpoints") {
                endpoint.remove("deprecatedTopology");
            }
        }
        ("resource.k8s.io", "DeviceTaintRule") => {
            date_taint(map_at(map_at(new, "spec"), "taint"), &old["spec"]["taint"]);
        }
        ("resource.k8s.io", "ResourceSlice") => {
            for device in maps_in(map_at(new, "spec"), "devices") {
                for taint in maps_in(device, "taints") {
                    date_taint(taint, &Value::Null);
                }
            }
        }
        _ => {}
    }
}

fn for_create(object: &ObjectRef, new: &mut Map, minor_version: u32) {
    match (object.group(), object.kind.as_str()) {
        ("", "Pod") => pod::for_create(new, minor_version),
        ("", "Namespace") => add_once(map_at(new, "spec"), "finalizers", "kubernetes".into()),
        // The plugin TaintNodesByCondition.
        ("", "Node") => {
            let taint = json!({"key": "node.kubernetes.io/not-ready", "effect": "NoSchedule"});
            add_once(map_at(new, "spec"), "taints", taint);
        }
        ("", "PersistentVolume") => protect(new, "kubernetes.io/pv-protection"),
        ("", "PersistentVolumeClaim") => protect(new, "kubernetes.io/pvc-protection"),
        ("storage.k8s.io", "VolumeAttributesClass") => protect(new, "kubernetes.io/vac-protection"),
        ("batch", "Job") => {
            let spec = map_at(new, "spec");
            generate_selector(spec, &object.name);
            // The gate JobManagedBy drops its field only here, so an update with it is refused.
            if minor_version < 32 {
                spec.remove("managedBy");
            }
        }
        // The server fills these from the request's credentials.
        ("certificates.k8s.io", "CertificateSigningRequest") => {
            for field in ["username", "uid", "groups", "extra"] {
                map_at(new, "spec").remove(field);
            }
        }
        _ => {}
    }
}

fn for_update(object: &ObjectRef, new: &mut Map, old: &Value, minor_version: u32) {
    let Some(old_spec) = old["spec"].as_object() else { return };
    match (object.group(), object.kind.as_str()) {
        ("", "Pod") => pod::for_update(map_at(new, "spec"), old_spec, minor_version),
        ("", "Namespace") => {
            let spec = map_at(new, "spec");
            spec.remove("finalizers");
            inherit(spec, "finalizers", old_spec);
        }
        ("certificates.k8s.io", "CertificateSigningRequest") => {
            map_at(new, "spec").clone_from(old_spec)
        }
        _ => {}
    }
}

fn add_once(fields: &mut Map, list: &str, item: Value) {
    if !items(get(fields, list)).contains(&item) {
        append(fields, list, item);
    }
}

/// The plugin StorageObjectInUseProtection.
fn protect(new: &mut Map, finalizer: &str) {
    add_once(map_at(new, "metadata"), "finalizers", finalizer.into());
}

/// `EnforceDataSourceBackwardsCompatibility` and `NormalizeDataSources`: a claim's two fields for
/// its source fill each other.
fn data_sources(spec: &mut Map, old_spec: &Value) {
    let had_source = !old_spec["dataSource"].is_null() || !old_spec["dataSourceRef"].is_null();
    if let Some(source) = map_in(spec, "dataSource") {
        let is_classic = matches!(
            (text(source, "apiGroup"), text(source, "kind")),
            ("", "PersistentVolumeClaim") | ("snapshot.storage.k8s.io", "VolumeSnapshot")
        );
        let source = Value::Object(source.clone());
        if is_classic || had_source || has(spec, "dataSourceRef") {
            fill(spec, "dataSourceRef", source);
        } else {
            spec.remove("dataSource");
        }
    } else if let Some(reference) = map_in(spec, "dataSourceRef")
        && text(reference, "namespace").is_empty()
    {
        let mut source = reference.clone();
        source.remove("namespace");
        fill(spec, "dataSource", source);
    }
}

/// `generateSelector`: a Job selects its pods by its own uid.
fn generate_selector(spec: &mut Map, job_name: &str) {
    if get(spec, "manualSelector") == true {
        return;
    }
    let name = if job_name.is_empty() { KNOWN_LATER } else { job_name };
    let labels = map_at(map_at(map_at(spec, "template"), "metadata"), "labels");
    for prefix in ["", "batch.kubernetes.io/"] {
        fill(labels, &format!("{prefix}job-name"), name);
        fill(labels, &format!("{prefix}controller-uid"), KNOWN_LATER);
    }
    let selected = map_at(map_at(spec, "selector"), "matchLabels");
    fill(selected, "batch.kubernetes.io/controller-uid", KNOWN_LATER);
}

/// A device's taint gets the present time if it has none, or if its effect changes.
fn date_taint(taint: &mut Map, old: &Value) {
    if *get(taint, "effect") != old["effect"] && *get(taint, "timeAdded") == old["timeAdded"] {
        taint.remove("timeAdded");
    }
    fill(taint, "timeAdded", KNOWN_LATER);
}
