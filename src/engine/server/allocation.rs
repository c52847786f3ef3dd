//! A Service's addresses and node ports, which the server allocates, keeps from the old object, or
//! clears when they no longer apply. Ported from `pkg/registry/core/service` (1.37).

use super::fields::{fill, get, has, inherit, is, is_external, map_in, maps_in, text};
use crate::object::{KNOWN_LATER, Map, ObjectRef, Value, items, json};

/// Completes a normalised object that replaces `live`, or is new.
pub fn settle(object: &ObjectRef, after: &mut Value, live: Option<&Value>, minor_version: u32) {
    if !object.is("", "Service") {
        return;
    }
    let Some(spec) = after.as_object_mut().and_then(|after| map_in(after, "spec")) else { return };
    let nothing = Map::new();
    let old = live.and_then(|live| live["spec"].as_object()).unwrap_or(&nothing);
    drop_what_no_longer_applies(spec, old);
    if has_cluster_ip(spec) {
        cluster_ips(spec, old);
        ip_families(spec, old);
    } else {
        // `defaultOnReadInternalTrafficPolicy`
        spec.remove("internalTrafficPolicy");
    }
    if has_health_check(spec) {
        inherit(spec, "healthCheckNodePort", old);
        fill(spec, "healthCheckNodePort", KNOWN_LATER);
    }
    // `patchAllocatedValues`: before 1.30, ports were kept even where none would be allocated.
    let keeps_ports = if minor_version < 30 { has_node_ports } else { allocates_node_ports };
    if keeps_ports(spec) && keeps_ports(old) {
        keep_node_ports(spec, old);
    }
    node_ports(spec, old);
}

fn has_cluster_ip(spec: &Map) -> bool {
    !matches!(text(spec, "type"), "ExternalName" | "")
}

fn is_balanced(spec: &Map) -> bool {
    is(spec, "type", "LoadBalancer")
}

fn has_node_ports(spec: &Map) -> bool {
    is(spec, "type", "NodePort") || is_balanced(spec)
}

fn allocates_node_ports(spec: &Map) -> bool {
    has_node_ports(spec) && get(spec, "allocateLoadBalancerNodePorts") != false
}

fn has_health_check(spec: &Map) -> bool {
    is_balanced(spec) && is(spec, "externalTrafficPolicy", "Local")
}

/// `dropTypeDependentFields`: a field that the new type forbids goes, unless the write changes it.
fn drop_what_no_longer_applies(spec: &mut Map, old: &Map) {
    type Applies = fn(&Map) -> bool;
    let conditional: [(&str, Applies); 8] = [
        ("clusterIP", has_cluster_ip),
        ("clusterIPs", has_cluster_ip),
        ("ipFamilies", has_cluster_ip),
        ("ipFamilyPolicy", has_cluster_ip),
        ("healthCheckNodePort", has_health_check),
        ("externalTrafficPolicy", is_external),
        ("allocateLoadBalancerNodePorts", is_balanced),
        ("loadBalancerClass", is_balanced),
    ];
    for (name, applies) in conditional {
        if applies(old) && !applies(spec) && spec.get(name) == old.get(name) {
            spec.remove(name);
        }
    }
}

/// `patchAllocatedValues` and `normalizeClusterIPs`
fn cluster_ips(spec: &mut Map, old: &Map) {
    inherit(spec, "clusterIP", old);
    inherit(spec, "clusterIPs", old);
    fill(spec, "clusterIP", KNOWN_LATER);
    let address = get(spec, "clusterIP").clone();
    fill(spec, "clusterIPs", json!([address]));
}

/// `initIPFamilyFields`. The families of a new address depend on the cluster, and are left out.
fn ip_families(spec: &mut Map, old: &Map) {
    let is_manual = is(spec, "clusterIP", "None") && !has(spec, "selector");
    inherit(spec, "ipFamilyPolicy", old);
    fill(spec, "ipFamilyPolicy", if is_manual { "RequireDualStack" } else { "SingleStack" });
    let is_single = is(spec, "ipFamilyPolicy", "SingleStack");
    inherit(spec, "ipFamilies", old);
    for name in ["clusterIPs", "ipFamilies"] {
        if is_single
            && spec.get(name) == old.get(name)
            && let Some(Value::Array(list)) = spec.get_mut(name)
        {
            list.truncate(1);
        }
    }
    // A headless Service without a selector may have both families on any cluster.
    if is_manual
        && !is_single
        && items(get(old, "ipFamilies")).len() < 2
        && let Some(Value::Array(families)) = spec.get_mut("ipFamilies")
        && families.len() == 1
    {
        families.push(if families[0] == "IPv4" { "IPv6" } else { "IPv4" }.into());
    }
}

/// For a Service that is made anew in place of `former`, which shows what family the cluster gives.
pub fn take_ip_family(object: &ObjectRef, after: &mut Value, former: &Value) {
    if object.is("", "Service")
        && let Some(spec) = after.get_mut("spec").and_then(Value::as_object_mut)
        && is(spec, "ipFamilyPolicy", "SingleStack")
        && let Some(family) = items(&former["spec"]["ipFamilies"]).first()
    {
        fill(spec, "ipFamilies", json!([family]));
    }
}

fn node_port_numbers(spec: &Map) -> Vec<Value> {
    items(get(spec, "ports")).iter().filter_map(|port| port.get("nodePort").cloned()).collect()
}

fn keep_node_ports(spec: &mut Map, old: &Map) {
    let in_use = node_port_numbers(spec);
    for port in maps_in(spec, "ports") {
        let namesake =
            items(get(old, "ports")).iter().find(|old| old["name"] == *get(port, "name"));
        if let Some(number) = namesake.and_then(|old| old.get("nodePort"))
            && !in_use.contains(number)
        {
            fill(port, "nodePort", number.clone());
        }
    }
}

/// Allocates the missing node ports, or releases the old ones if the new type has none.
fn node_ports(spec: &mut Map, old: &Map) {
    let old_numbers = node_port_numbers(old);
    let all_are_old = node_port_numbers(spec).iter().all(|number| old_numbers.contains(number));
    if allocates_node_ports(spec) {
        for port in maps_in(spec, "ports") {
            fill(port, "nodePort", KNOWN_LATER);
        }
    } else if has_node_ports(old) && !has_node_ports(spec) && all_are_old {
        for port in maps_in(spec, "ports") {
            port.remove("nodePort");
        }
    }
}

/// A dry run makes up a Service's addresses, a Job's uid and the time of a device's taint. Marks
/// those that the local prediction left open.
pub fn mark_allocated(object: &ObjectRef, from_server: &mut Value, local: &Value) {
    if object.is("", "Service") || object.is("batch", "Job") || object.group() == "resource.k8s.io"
    {
        copy_marks(from_server, local);
    }
}

fn copy_marks(from_server: &mut Value, local: &Value) {
    match from_server {
        _ if local == KNOWN_LATER => from_server.clone_from(local),
        Value::Object(map) => {
            for (key, member) in map.iter_mut() {
                copy_marks(member, &local[key]);
            }
        }
        Value::Array(list) => {
            for (index, item) in list.iter_mut().enumerate() {
                copy_marks(item, &local[index]);
            }
        }
        _ => {}
    }
}
