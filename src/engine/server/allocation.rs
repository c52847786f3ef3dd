//! Fields that the server allocates, keeps from the old object, or clears when they no longer apply.

use super::defaults::{is, is_external, text};
use crate::object::KNOWN_LATER;
use crate::object::{Map, ObjectRef, items, map_at};
use serde_json::{Value, json};

/// Completes a normalised object that replaces `live`, or is new.
pub fn settle(object: &ObjectRef, after: &mut Value, live: Option<&Value>) {
    let Some(after) = after.as_object_mut() else { return };
    let nothing = Map::new();
    let old_spec = live.and_then(|live| live["spec"].as_object()).unwrap_or(&nothing);
    if object.is("", "Service") {
        service(map_at(after, "spec"), old_spec);
    } else if object.is("", "Namespace") {
        let finalizers = old_spec.get("finalizers").cloned().or(live.is_none().then(|| json!(["kubernetes"])));
        map_at(after, "spec").extend(finalizers.map(|list| ("finalizers".to_owned(), list)));
    }
}

fn has_cluster_ip(spec: &Map) -> bool {
    !matches!(text(spec, "type"), "ExternalName" | "")
}

fn has_node_ports(spec: &Map) -> bool {
    matches!(text(spec, "type"), "NodePort" | "LoadBalancer")
}

fn has_health_check(spec: &Map) -> bool {
    is(spec, "type", "LoadBalancer") && is(spec, "externalTrafficPolicy", "Local")
}

fn service(spec: &mut Map, old: &Map) {
    type Applies = fn(&Map) -> bool;
    let is_balanced: Applies = |spec| is(spec, "type", "LoadBalancer");
    // Each field, when it applies, and whether the server then keeps an old value that the write leaves out.
    let conditional: [(&str, Applies, bool); 9] = [
        ("clusterIP", has_cluster_ip, true),
        ("clusterIPs", has_cluster_ip, true),
        ("ipFamilies", has_cluster_ip, true),
        ("ipFamilyPolicy", has_cluster_ip, true),
        ("healthCheckNodePort", has_health_check, true),
        ("internalTrafficPolicy", has_cluster_ip, false),
        ("externalTrafficPolicy", is_external, false),
        ("allocateLoadBalancerNodePorts", is_balanced, false),
        ("loadBalancerClass", is_balanced, false),
    ];
    for (name, applies, is_kept) in conditional {
        match old.get(name) {
            Some(value) if applies(spec) && is_kept => drop(spec.entry(name).or_insert_with(|| value.clone())),
            Some(value) if !applies(spec) && applies(old) && spec.get(name) == Some(value) => drop(spec.remove(name)),
            _ => {}
        }
    }
    if has_cluster_ip(spec) {
        let address = spec.entry("clusterIP").or_insert(KNOWN_LATER.into()).clone();
        spec.entry("clusterIPs").or_insert(json!([address]));
    }
    if has_health_check(spec) {
        spec.entry("healthCheckNodePort").or_insert(KNOWN_LATER.into());
    }
    node_ports(spec, old);
}

fn node_ports(spec: &mut Map, old: &Map) {
    let old_ports = old.get("ports").map_or(&[][..], items);
    let (applies, allocates) =
        (has_node_ports(spec), spec.get("allocateLoadBalancerNodePorts") != Some(&Value::Bool(false)));
    let Some(Value::Array(ports)) = spec.get_mut("ports") else { return };
    let in_use: Vec<Value> = ports.iter().filter_map(|port| port.get("nodePort").cloned()).collect();
    let all_are_old = in_use.iter().all(|number| old_ports.iter().any(|port| port["nodePort"] == *number));
    for port in ports.iter_mut().filter_map(Value::as_object_mut) {
        if applies && allocates && !port.contains_key("nodePort") {
            let namesake = old_ports.iter().find(|old| old.get("name") == port.get("name"));
            let kept = namesake.and_then(|old| old.get("nodePort")).filter(|number| !in_use.contains(number));
            port.insert("nodePort".into(), kept.cloned().unwrap_or(KNOWN_LATER.into()));
        } else if !applies && has_node_ports(old) && all_are_old {
            port.remove("nodePort");
        }
    }
}

/// A dry run fills allocated fields with placeholders. Marks those that the local prediction left open.
pub fn mark_allocated(object: &ObjectRef, from_server: &mut Value, local: &Value) {
    fn copy_marks(from_server: &mut Value, local: &Value) {
        match (from_server, local) {
            (slot, Value::String(mark)) if mark == KNOWN_LATER => *slot = local.clone(),
            (Value::Object(map), _) => map.iter_mut().for_each(|(key, member)| copy_marks(member, &local[key])),
            (Value::Array(list), _) => list.iter_mut().enumerate().for_each(|(at, item)| copy_marks(item, &local[at])),
            _ => {}
        }
    }
    if object.is("", "Service") {
        copy_marks(from_server, local);
    } else if object.is("batch", "Job") && local["spec"]["selector"].is_null() {
        for pointer in ["/metadata/labels", "/spec/selector/matchLabels", "/spec/template/metadata/labels"] {
            let labels = from_server.pointer_mut(pointer).and_then(Value::as_object_mut).into_iter().flatten();
            labels.filter(|(key, _)| key.ends_with("controller-uid")).for_each(|(_, uid)| *uid = KNOWN_LATER.into());
        }
    }
}
