//! The defaults of the core group, apart from pods.

use crate::engine::server::fields::{
    fill, fill_all, fill_text, get, has, is, is_external, map_in, text,
};
use crate::object::quantity::Quantity;
use crate::object::{Map, is_zero, json, map_at, text_of};
use base64::{Engine, prelude::BASE64_STANDARD};

pub fn apply(type_name: &str, fields: &mut Map) {
    round_resource_lists(type_name, fields);
    match type_name {
        "Secret" => {
            fill(fields, "type", "Opaque");
            fold_string_data(fields);
        }
        "Namespace" => namespace(map_at(fields, "metadata")),
        "NodeSpec" => pod_cidrs(fields),
        "ServiceSpec" => service(fields),
        "ServicePort" => target_port(fields),
        "SessionAffinityConfig" => fill(map_at(fields, "clientIP"), "timeoutSeconds", 10800),
        "EndpointPort" => fill(fields, "protocol", "TCP"),
        "PersistentVolumeClaimSpec" => fill(fields, "volumeMode", "Filesystem"),
        // A VolumeAttachment may hold the same spec, and gets neither.
        "PersistentVolume" => {
            let spec = map_at(fields, "spec");
            fill(spec, "volumeMode", "Filesystem");
            fill_text(spec, "persistentVolumeReclaimPolicy", "Retain");
        }
        "LimitRangeItem" if is(fields, "type", "Container") => container_limits(fields),
        "ReplicationControllerSpec" => replication_controller(fields),
        _ => {}
    }
}

/// `SetDefaults_ResourceList`: these quantities, and no others, are rounded up to thousandths.
fn round_resource_lists(type_name: &str, fields: &mut Map) {
    let lists: &[&str] = match type_name {
        "ResourceRequirements" | "VolumeResourceRequirements" => &["limits", "requests"],
        "LimitRangeItem" => &["max", "min", "default", "defaultRequest", "maxLimitRequestRatio"],
        "PersistentVolumeSpec" => &["capacity"],
        "PodSpec" => &["overhead"],
        "ResourceQuotaSpec" => &["hard"],
        _ => return,
    };
    for name in lists {
        let Some(list) = map_in(fields, name) else { continue };
        for amount in list.values_mut() {
            let Some(exact) = Quantity::parse(&text_of(amount)) else { continue };
            let rounded = exact.rounded_to_milli();
            if rounded.nanos != exact.nanos {
                *amount = rounded.canonical().into();
            }
        }
    }
}

/// A Secret's `stringData` is never stored: it goes into `data`, and wins there.
pub fn fold_string_data(secret: &mut Map) {
    let Some(crate::object::Value::Object(plain)) = secret.remove("stringData") else { return };
    for (key, mut value) in plain {
        if let Some(text) = value.as_str() {
            value = BASE64_STANDARD.encode(text).into();
        }
        map_at(secret, "data").insert(key, value);
    }
}

fn namespace(metadata: &mut Map) {
    let name = text(metadata, "name").to_owned();
    map_at(metadata, "labels").insert("kubernetes.io/metadata.name".into(), name.into());
}

/// `Convert_v1_NodeSpec_To_core_NodeSpec`: the two fields are one, and the single range wins.
fn pod_cidrs(spec: &mut Map) {
    let first = get(spec, "podCIDRs")[0].clone();
    if has(spec, "podCIDR") && *get(spec, "podCIDR") != first {
        spec.insert("podCIDRs".into(), json!([get(spec, "podCIDR")]));
    } else if !first.is_null() {
        spec.insert("podCIDR".into(), first);
    }
}

fn service(spec: &mut Map) {
    fill(spec, "type", "ClusterIP");
    fill(spec, "sessionAffinity", "None");
    if is(spec, "sessionAffinity", "ClientIP") {
        fill(spec, "sessionAffinityConfig", Map::new());
    } else {
        spec.remove("sessionAffinityConfig");
    }
    if is_external(spec) {
        fill(spec, "externalTrafficPolicy", "Cluster");
    }
    if !is(spec, "type", "ExternalName") {
        fill(spec, "internalTrafficPolicy", "Cluster");
    }
    if is(spec, "type", "LoadBalancer") {
        fill(spec, "allocateLoadBalancerNodePorts", true);
    }
}

fn target_port(port: &mut Map) {
    if port.get("targetPort").is_none_or(is_zero)
        && let Some(number) = port.get("port").cloned()
    {
        port.insert("targetPort".into(), number);
    }
}

fn container_limits(item: &mut Map) {
    for (target, source) in
        [("default", "max"), ("defaultRequest", "default"), ("defaultRequest", "min")]
    {
        if let Some(limits) = item.get(source).cloned() {
            fill_all(map_at(item, target), &limits);
        }
    }
}

fn replication_controller(spec: &mut Map) {
    fill(spec, "replicas", 1);
    let labels = get(spec, "template")["metadata"]["labels"].clone();
    if labels.is_object() {
        fill(spec, "selector", labels);
    }
}
