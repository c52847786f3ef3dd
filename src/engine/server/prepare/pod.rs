//! What the server adds to a bare Pod.

use super::pod_resources;
use crate::engine::server::fields::{
    CONTAINER_LISTS, append, fill, get, has, inherit, map_in, maps_in, text,
};
use crate::object::{Map, Value, items, json, map_at, text_of};

const NODE_TROUBLES: [&str; 2] = ["node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable"];
const APP_ARMOR_PREFIX: &str = "container.apparmor.security.beta.kubernetes.io/";

pub fn for_create(pod: &mut Map, minor_version: u32) {
    let metadata = get(pod, "metadata").clone();
    let spec = map_at(pod, "spec");
    for taint in NODE_TROUBLES {
        tolerate(spec, taint);
    }
    // The plugin Priority, on a cluster with no default class.
    if !has(spec, "priorityClassName") {
        fill(spec, "priority", 0);
        fill(spec, "preemptionPolicy", "PreemptLowerPriority");
    }
    // `mutatePodAffinity`
    if minor_version >= 31
        && let Some(affinity) = map_in(spec, "affinity")
    {
        select_by_own_labels_in(affinity, &metadata["labels"]);
    }
    // `mutateTopologySpreadConstraints`
    if minor_version >= 34 {
        for constraint in maps_in(spec, "topologySpreadConstraints") {
            select_by_own_labels(constraint, &metadata["labels"]);
        }
    }
    pod_resources::fill_in(spec, minor_version);
    if minor_version >= 30 && get(spec, "os")["name"] != "windows" {
        app_armor_fields(spec, &metadata["annotations"]);
        if minor_version < 34 {
            app_armor_annotations(pod);
        }
    }
}

pub fn for_update(spec: &mut Map, old: &Map, minor_version: u32) {
    for taint in NODE_TROUBLES {
        // A stored Pod that lacks the toleration shows that the plugin is off.
        if tolerates(old, taint) {
            tolerate(spec, taint);
        }
    }
    inherit(spec, "priority", old);
    inherit(spec, "preemptionPolicy", old);
    if minor_version >= 37 {
        inherit(spec, "resources", old);
    } else {
        pod_resources::fill_in(spec, minor_version);
    }
}

fn tolerates(spec: &Map, taint: &str) -> bool {
    items(get(spec, "tolerations")).iter().any(|toleration| {
        let (key, effect) = (&toleration["key"], &toleration["effect"]);
        (key.is_null() || key == taint) && (effect.is_null() || effect == "NoExecute")
    })
}

/// The plugin DefaultTolerationSeconds.
fn tolerate(spec: &mut Map, taint: &str) {
    if !tolerates(spec, taint) {
        let toleration = json!({"key": taint, "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300});
        append(spec, "tolerations", toleration);
    }
}

fn select_by_own_labels_in(affinity: &mut Map, labels: &Value) {
    for name in ["podAffinity", "podAntiAffinity"] {
        let Some(terms) = map_in(affinity, name) else { continue };
        for term in maps_in(terms, "requiredDuringSchedulingIgnoredDuringExecution") {
            select_by_own_labels(term, labels);
        }
        for weighted in maps_in(terms, "preferredDuringSchedulingIgnoredDuringExecution") {
            select_by_own_labels(map_at(weighted, "podAffinityTerm"), labels);
        }
    }
}

/// `applyLabelKeysToLabelSelector`
fn select_by_own_labels(term: &mut Map, labels: &Value) {
    for (list, operator) in [("matchLabelKeys", "In"), ("mismatchLabelKeys", "NotIn")] {
        let keys = get(term, list).clone();
        let Some(selector) = map_in(term, "labelSelector") else { return };
        for key in items(&keys).iter().filter_map(Value::as_str) {
            if let Some(value) = labels.get(key) {
                append(
                    selector,
                    "matchExpressions",
                    json!({"key": key, "operator": operator, "values": [value]}),
                );
            }
        }
    }
}

/// `applyAppArmorVersionSkew`: a container's old annotation becomes its field.
fn app_armor_fields(spec: &mut Map, annotations: &Value) {
    let pod_profile = get(spec, "securityContext")["appArmorProfile"].clone();
    for list in CONTAINER_LISTS {
        for container in maps_in(spec, list) {
            let annotation =
                &annotations[&format!("{APP_ARMOR_PREFIX}{}", text(container, "name"))];
            if let Some(profile) = annotation.as_str().and_then(app_armor_profile)
                && profile != pod_profile
            {
                fill(map_at(container, "securityContext"), "appArmorProfile", profile);
            }
        }
    }
}

/// `applyAppArmorVersionSkew` (1.33): the other way, for kubelets that know only annotations.
fn app_armor_annotations(pod: &mut Map) {
    let spec = get(pod, "spec").clone();
    for container in CONTAINER_LISTS.iter().flat_map(|list| items(&spec[list])) {
        let mut profile = &container["securityContext"]["appArmorProfile"];
        if profile.is_null() {
            profile = &spec["securityContext"]["appArmorProfile"];
        }
        let annotation = match profile["type"].as_str() {
            Some("Unconfined") => "unconfined".to_owned(),
            Some("RuntimeDefault") => "runtime/default".to_owned(),
            Some("Localhost") => format!("localhost/{}", text_of(&profile["localhostProfile"])),
            _ => continue,
        };
        let key = format!("{APP_ARMOR_PREFIX}{}", text_of(&container["name"]));
        fill(map_at(map_at(pod, "metadata"), "annotations"), &key, annotation);
    }
}

fn app_armor_profile(annotation: &str) -> Option<Value> {
    match annotation {
        "unconfined" => Some(json!({"type": "Unconfined"})),
        "runtime/default" => Some(json!({"type": "RuntimeDefault"})),
        _ => Some(
            json!({"type": "Localhost", "localhostProfile": annotation.strip_prefix("localhost/")?}),
        ),
    }
}
