//! What an object counts for in a ResourceQuota (Kubernetes 1.34, `pkg/quota/v1/evaluator/core`).

use super::surroundings::storage_class_of;
use crate::engine::predict::Step;
use crate::model::live::Snapshot;
use crate::object::quantity::Quantity;
use crate::object::{ObjectRef, Value, items, members, text_of};
use std::collections::BTreeMap;

/// By the name that quotas give a resource, in billionths.
pub type Usage = BTreeMap<String, i128>;

const ONE: i128 = 1_000_000_000;

/// The core kinds that a quota also counts by their bare plural.
const COUNTED_BY_PLURAL: [(&str, &str); 7] = [
    ("ConfigMap", "configmaps"),
    ("PersistentVolumeClaim", "persistentvolumeclaims"),
    ("Pod", "pods"),
    ("ReplicationController", "replicationcontrollers"),
    ("ResourceQuota", "resourcequotas"),
    ("Secret", "secrets"),
    ("Service", "services"),
];

pub fn amount(quantity: &Value) -> Option<i128> {
    Quantity::parse(&text_of(quantity)).map(|quantity| quantity.nanos)
}

/// What a step adds to the usage, or frees.
pub fn usage_of(step: &Step, cluster: &Snapshot) -> Usage {
    let mut change = Usage::new();
    for (side, sign) in [(&step.after, 1), (&step.before, -1)] {
        let Some(body) = side else { continue };
        for (resource, amount) in usage_by(step.object(), body, cluster) {
            *change.entry(resource).or_default() += sign * amount;
        }
    }
    change.retain(|_, amount| *amount != 0);
    change
}

fn usage_by(object: &ObjectRef, body: &Value, cluster: &Snapshot) -> Vec<(String, i128)> {
    let mut usage = Vec::new();
    if let Some((_, plural)) = COUNTED_BY_PLURAL.iter().find(|(kind, _)| object.is("", kind)) {
        usage.extend([((*plural).to_owned(), ONE), (format!("count/{plural}"), ONE)]);
    } else if let Some(kind) = cluster.kind(object) {
        let name = format!("count/{}.{}", kind.plural, object.group());
        usage.push((name.trim_end_matches('.').to_owned(), ONE));
    }
    match (object.group(), object.kind.as_str()) {
        ("", "PersistentVolumeClaim") => usage.extend(by_claim(body)),
        ("", "Service") => usage.extend(by_service(&body["spec"])),
        ("", "Pod") => usage.extend(by_pod(&body["spec"])),
        _ => {}
    }
    usage
}

fn by_claim(claim: &Value) -> Vec<(String, i128)> {
    let size = amount(&claim["spec"]["resources"]["requests"]["storage"]).unwrap_or(0);
    let mut usage = vec![("requests.storage".to_owned(), size)];
    if let Some(class) = storage_class_of(claim) {
        let of_class = |resource| format!("{}.storageclass.storage.k8s.io/{resource}", class.name);
        usage.extend([
            (of_class("requests.storage"), size),
            (of_class("persistentvolumeclaims"), ONE),
        ]);
    }
    usage
}

fn by_service(spec: &Value) -> [(String, i128); 2] {
    let node_ports =
        items(&spec["ports"]).iter().filter(|port| !port["nodePort"].is_null()).count();
    [
        ("services.loadbalancers".to_owned(), ONE * i128::from(spec["type"] == "LoadBalancer")),
        ("services.nodeports".to_owned(), ONE * node_ports as i128),
    ]
}

/// Only what the containers ask for themselves, which is the least that the pod can count for.
fn by_pod(spec: &Value) -> Vec<(String, i128)> {
    let mut usage = Vec::new();
    for container in items(&spec["containers"]) {
        for section in ["requests", "limits"] {
            for (resource, quantity) in members(&container["resources"][section]) {
                let amount = amount(quantity).unwrap_or(0);
                usage.push((format!("{section}.{resource}"), amount));
                if section == "requests" {
                    usage.push((resource.clone(), amount));
                }
            }
        }
    }
    usage
}
