//! Ports that open to the outside of the cluster.

use crate::object::{Value, annotation, items, text_of};
use crate::report::findings::changes::NAMES;
use crate::wording::some_of;
use ipnet::IpNet;
use std::collections::BTreeSet;

const SOURCE_RANGES: &str = "service.beta.kubernetes.io/load-balancer-source-ranges";
/// What keeps a cloud's load balancer off the internet.
const INTERNAL: [(&str, &str); 8] = [
    ("service.beta.kubernetes.io/aws-load-balancer-internal", "true"),
    ("service.beta.kubernetes.io/aws-load-balancer-internal", "0.0.0.0/0"),
    ("service.beta.kubernetes.io/aws-load-balancer-scheme", "internal"),
    ("service.beta.kubernetes.io/azure-load-balancer-internal", "true"),
    ("service.beta.kubernetes.io/oci-load-balancer-internal", "true"),
    ("service.beta.kubernetes.io/openstack-internal-load-balancer", "true"),
    ("networking.gke.io/load-balancer-type", "internal"),
    ("cloud.google.com/load-balancer-type", "internal"),
];

/// The narrowest first.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
enum ServiceType {
    ClusterIP,
    NodePort,
    LoadBalancer,
}

fn type_of(service: &Value) -> ServiceType {
    match service["spec"]["type"].as_str() {
        Some("LoadBalancer") => ServiceType::LoadBalancer,
        Some("NodePort") => ServiceType::NodePort,
        _ => ServiceType::ClusterIP,
    }
}

pub fn opens(before: &Value, after: &Value) -> Vec<String> {
    let (old, new) = (type_of(before), type_of(after));
    let mut clauses = Vec::new();
    if new > old {
        let how =
            if before.is_null() { "is a new".to_owned() } else { format!("goes from {old:?} to") };
        clauses.push(format!("{how} {new:?}{}", audience(after)));
    } else if new > ServiceType::ClusterIP {
        clauses.extend(naming("opens the ports", &ports(after) - &ports(before)));
    }
    if old == ServiceType::LoadBalancer && new == old {
        clauses.extend(wider_ranges(&source_ranges(before), &source_ranges(after)));
        if is_internal(before) && !is_internal(after) {
            clauses.push("is no longer an internal load balancer".to_owned());
        }
    }
    let addresses = |service: &Value| texts(items(&service["spec"]["externalIPs"]).iter());
    clauses.extend(naming("takes the external addresses", &addresses(after) - &addresses(before)));
    clauses
}

fn audience(service: &Value) -> String {
    let ranges = source_ranges(service);
    match type_of(service) {
        ServiceType::LoadBalancer if !ranges.is_empty() => {
            format!(", open to {}", some_of(ranges, NAMES))
        }
        ServiceType::LoadBalancer if is_internal(service) => ", an internal one".to_owned(),
        ServiceType::LoadBalancer => ", open to any address".to_owned(),
        _ => String::new(),
    }
}

fn ports(service: &Value) -> BTreeSet<String> {
    let name =
        |port: &Value| format!("{}/{}", port["port"], port["protocol"].as_str().unwrap_or("TCP"));
    items(&service["spec"]["ports"]).iter().map(name).collect()
}

fn source_ranges(service: &Value) -> Vec<&str> {
    match items(&service["spec"]["loadBalancerSourceRanges"]) {
        [] => listed(annotation(service, SOURCE_RANGES)),
        ranges => ranges.iter().filter_map(Value::as_str).map(str::trim).collect(),
    }
}

pub fn listed(with_commas: Option<&str>) -> Vec<&str> {
    with_commas
        .unwrap_or_default()
        .split(',')
        .map(str::trim)
        .filter(|part| !part.is_empty())
        .collect()
}

/// No range at all admits every address.
pub fn wider_ranges(old: &[&str], new: &[&str]) -> Option<String> {
    if old.is_empty() {
        return None;
    }
    if new.is_empty() {
        return Some("loses its source ranges, and is open to any address".to_owned());
    }
    let covers = |outer: &str, inner: &str| match (outer.parse::<IpNet>(), inner.parse::<IpNet>()) {
        (Ok(outer), Ok(inner)) => outer.contains(&inner),
        _ => outer == inner,
    };
    let added = new.iter().filter(|range| !old.iter().any(|old| covers(old, range)));
    naming("opens to", added.map(|range| (*range).to_owned()).collect())
}

fn is_internal(service: &Value) -> bool {
    INTERNAL.iter().any(|(name, value)| {
        annotation(service, name).is_some_and(|own| own.eq_ignore_ascii_case(value))
    })
}

pub fn host_ports(before: &Value, after: &Value) -> Vec<String> {
    let ports = |workload: &Value| {
        let containers = items(&workload["spec"]["template"]["spec"]["containers"]).iter();
        let ports = containers.flat_map(|container| items(&container["ports"]));
        texts(
            ports
                .map(|port| &port["hostPort"])
                .filter(|port| port.as_u64().is_some_and(|port| port > 0)),
        )
    };
    naming("opens on its nodes the ports", &ports(after) - &ports(before)).into_iter().collect()
}

fn texts<'a>(values: impl Iterator<Item = &'a Value>) -> BTreeSet<String> {
    values.map(|value| text_of(value).into_owned()).collect()
}

/// A clause, unless there is nothing to name.
pub fn naming(lead: &str, names: BTreeSet<String>) -> Option<String> {
    (!names.is_empty()).then(|| format!("{lead} {}", some_of(names, NAMES)))
}
