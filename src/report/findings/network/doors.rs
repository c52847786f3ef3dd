//! Hosts and routes that are newly served, or that lose TLS or a guard.

use super::services::{listed, naming, wider_ranges};
use crate::object::{Value, annotation, items, text_of};
use std::collections::{BTreeMap, BTreeSet};

const ANY_HOST: &str = "*";
const RANGE_ANNOTATIONS: [&str; 3] = [
    "nginx.ingress.kubernetes.io/whitelist-source-range",
    "nginx.ingress.kubernetes.io/allowlist-source-range",
    "alb.ingress.kubernetes.io/inbound-cidrs",
];
const GUARD_ANNOTATIONS: [&str; 5] = [
    "nginx.ingress.kubernetes.io/auth-url",
    "nginx.ingress.kubernetes.io/auth-type",
    "nginx.ingress.kubernetes.io/auth-tls-secret",
    "alb.ingress.kubernetes.io/auth-type",
    "traefik.ingress.kubernetes.io/router.middlewares",
];

/// What an object serves, such as `shop.example/cart`, each with whether it has TLS.
type Doors = BTreeMap<String, bool>;

fn compare(before: &Value, after: &Value, doors_of: fn(&Value) -> Doors) -> Vec<String> {
    let [old, new] = [before, after]
        .map(|side| if side.is_null() { Doors::new() } else { doors_of(&side["spec"]) });
    let where_old = |was: Option<&bool>, keeps_tls: bool| -> BTreeSet<String> {
        let doors =
            new.iter().filter(|(door, has_tls)| old.get(*door) == was && (keeps_tls || !**has_tls));
        doors.map(|(door, _)| door.clone()).collect()
    };
    let clauses = [
        naming("newly serves", where_old(None, true)),
        naming("loses TLS for", where_old(Some(&true), false)),
    ];
    clauses.into_iter().flatten().collect()
}

fn text_or<'a>(value: &'a Value, otherwise: &'a str) -> &'a str {
    value.as_str().filter(|text| !text.is_empty()).unwrap_or(otherwise)
}

pub fn ingress(before: &Value, after: &Value) -> Vec<String> {
    let mut clauses = compare(before, after, ingress_doors);
    if before.is_null() || after.is_null() {
        return clauses;
    }
    let [old, new] = [before, after]
        .map(|side| listed(RANGE_ANNOTATIONS.iter().find_map(|name| annotation(side, name))));
    clauses.extend(wider_ranges(&old, &new));
    let is_lost =
        |name: &&&str| annotation(before, name).is_some() && annotation(after, name).is_none();
    let lost = GUARD_ANNOTATIONS.iter().filter(is_lost).map(|name| (*name).to_owned());
    clauses.extend(naming("loses", lost.collect()));
    let [old, new] = [before, after].map(|side| side["spec"]["ingressClassName"].as_str());
    if let (Some(old), Some(new), false) = (old, new, old == new) {
        clauses.push(format!("moves from the class {old} to {new}"));
    }
    clauses
}

fn ingress_doors(spec: &Value) -> Doors {
    let has_tls = |host: &str| {
        let wildcard = host.split_once('.').map(|(_, domain)| format!("*.{domain}"));
        let names_host = |name: &Value| name == host || name.as_str() == wildcard.as_deref();
        items(&spec["tls"]).iter().any(|tls| {
            items(&tls["hosts"]).is_empty() || items(&tls["hosts"]).iter().any(names_host)
        })
    };
    let mut doors = Doors::new();
    for rule in items(&spec["rules"]) {
        let host = text_or(&rule["host"], ANY_HOST);
        for path in items(&rule["http"]["paths"]) {
            doors.insert(format!("{host}{}", text_or(&path["path"], "/")), has_tls(host));
        }
    }
    if spec["defaultBackend"].is_object() {
        doors.insert("any host".to_owned(), has_tls(ANY_HOST));
    }
    doors
}

pub fn gateway(before: &Value, after: &Value) -> Vec<String> {
    compare(before, after, |spec| {
        let door = |listener: &Value| {
            let place =
                format!("{}:{}", text_or(&listener["hostname"], ANY_HOST), listener["port"]);
            (place, matches!(listener["protocol"].as_str(), Some("HTTPS" | "TLS")))
        };
        items(&spec["listeners"]).iter().map(door).collect()
    })
}

/// TLS is the gateway's matter.
pub fn gateway_route(before: &Value, after: &Value) -> Vec<String> {
    compare(before, after, |spec| {
        let matches = items(&spec["rules"]).iter().flat_map(|rule| match items(&rule["matches"]) {
            [] => std::slice::from_ref(&Value::Null),
            matches => matches,
        });
        let paths: Vec<&str> =
            matches.map(|matched| text_or(&matched["path"]["value"], "/")).collect();
        let gateways = items(&spec["parentRefs"]).iter().map(|parent| &parent["name"]);
        routes(items(&spec["hostnames"]), &paths, gateways)
    })
}

pub fn virtual_service(before: &Value, after: &Value) -> Vec<String> {
    compare(before, after, |spec| {
        let gateways = items(&spec["gateways"]).iter().filter(|gateway| *gateway != "mesh");
        routes(items(&spec["hosts"]), &[""], gateways)
    })
}

fn routes<'a>(hosts: &[Value], paths: &[&str], gateways: impl Iterator<Item = &'a Value>) -> Doors {
    let hosts = if hosts.is_empty() { std::slice::from_ref(&Value::Null) } else { hosts };
    let mut doors = Doors::new();
    for gateway in gateways.map(text_of) {
        for host in hosts.iter().map(|host| text_or(host, ANY_HOST)) {
            doors.extend(paths.iter().map(|path| (format!("{host}{path} on {gateway}"), false)));
        }
    }
    doors
}

/// The server makes up a host for a route that has none, so a new one has no name yet.
pub fn openshift_route(before: &Value, after: &Value) -> Vec<String> {
    compare(before, after, |spec| {
        let door =
            format!("{}{}", text_or(&spec["host"], "its own host"), text_or(&spec["path"], ""));
        Doors::from([(door, spec["tls"].is_object())])
    })
}

pub fn traefik_route(before: &Value, after: &Value) -> Vec<String> {
    compare(before, after, |spec| {
        let entry_points: Vec<_> = items(&spec["entryPoints"]).iter().map(text_of).collect();
        let place = if entry_points.is_empty() {
            "every entry point".into()
        } else {
            entry_points.join(" and ")
        };
        let door = |route: &Value| {
            (
                format!("{} on {place}", text_or(&route["match"], "anything")),
                spec["tls"].is_object(),
            )
        };
        items(&spec["routes"]).iter().map(door).collect()
    })
}
