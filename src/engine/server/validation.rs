//! The server's rules that a merge can break although the chart itself is valid, and a few that charts often break.

use super::defaults::{is, text};
use crate::object::{Map, items, members, text_of};
use serde_json::Value;
use std::collections::HashSet;

/// The field of one normalised struct that the server would refuse, and why.
pub fn check(type_name: &str, fields: &Map) -> Option<(&'static str, &'static str)> {
    let has = |name: &str| fields.contains_key(name);
    let get = |name: &str| fields.get(name).unwrap_or(&Value::Null);
    let count = |names: &[&str]| names.iter().filter(|name| has(name)).count();
    Some(match type_name {
        "core.v1.EnvVar" if has("value") && has("valueFrom") => ("valueFrom", "cannot be set together with value"),
        "core.v1.EnvVarSource" if fields.len() > 1 => ("fieldRef", "is one of several sources; only one may be set"),
        "core.v1.Volume" if fields.len() > 2 => ("name", "names a volume with more than one source"),
        "core.v1.Probe" if count(&["exec", "httpGet", "tcpSocket", "grpc"]) != 1 => {
            ("httpGet", "or one other handler must be set, and only one")
        }
        "core.v1.Container" if repeats(get("ports"), &["name"]) => ("ports", "has two ports of one name"),
        "core.v1.Container" if repeats(get("volumeMounts"), &["mountPath"]) => {
            ("volumeMounts", "mounts one path twice")
        }
        "core.v1.PodSpec" if !has("containers") => ("containers", "must not be empty"),
        "core.v1.ServiceSpec"
            if !has("ports") && !is(fields, "type", "ExternalName") && !is(fields, "clusterIP", "None") =>
        {
            ("ports", "must not be empty")
        }
        "core.v1.ServiceSpec" if repeats(get("ports"), &["name"]) || repeats(get("ports"), &["port", "protocol"]) => {
            ("ports", "has the same port twice")
        }
        "core.v1.ServiceSpec"
            if items(get("ports")).len() > 1 && items(get("ports")).iter().any(|port| port["name"].is_null()) =>
        {
            ("ports", "must each have a name when there are several")
        }
        "core.v1.ServicePort" if get("targetPort").as_str().is_some_and(|name| name.parse::<u32>().is_ok()) => {
            ("targetPort", "is a number in quotes")
        }
        "apps.v1.DeploymentStrategy" | "apps.v1.StatefulSetUpdateStrategy"
            if has("rollingUpdate") && text(fields, "type") != "RollingUpdate" =>
        {
            ("rollingUpdate", "is still set, which this strategy type forbids")
        }
        "apps.v1.DeploymentSpec" | "apps.v1.DaemonSetSpec" | "apps.v1.ReplicaSetSpec"
            if !selects(get("selector"), get("template")) =>
        {
            UNSELECTED
        }
        "policy.v1.PodDisruptionBudgetSpec" if has("minAvailable") && has("maxUnavailable") => {
            ("minAvailable", "cannot be set together with maxUnavailable")
        }
        "meta.v1.ObjectMeta" if members(get("labels")).any(|(_, value)| !is_label_value(&text_of(value))) => {
            ("labels", "has a value that is not up to 63 letters, digits, dashes, dots and underscores")
        }
        _ => return None,
    })
}

const UNSELECTED: (&str, &str) = ("selector", "does not match the pod template's labels");

fn repeats(list: &Value, keys: &[&str]) -> bool {
    let mut seen = HashSet::new();
    items(list)
        .iter()
        .filter(|item| !item[keys[0]].is_null())
        .any(|item| !seen.insert(keys.iter().map(|key| &item[key]).collect::<Vec<_>>()))
}

fn selects(selector: &Value, template: &Value) -> bool {
    members(&selector["matchLabels"]).all(|(key, value)| template["metadata"]["labels"][key] == *value)
}

fn is_label_value(value: &str) -> bool {
    let is_inner = |c: char| "-_.".contains(c);
    value.len() <= 63
        && value.chars().all(|c| c.is_ascii_alphanumeric() || is_inner(c))
        && !value.starts_with(is_inner)
        && !value.ends_with(is_inner)
}
