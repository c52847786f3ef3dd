//! The server's rules that a merge can break although the chart itself is valid, and a few that
//! charts often break. The rest of its validation is left to a dry run.

use super::fault::{Fault, Problem, within_field, within_item};
use super::fields::{get, has, is};
use crate::model::schema::{Shape, Type};
use crate::object::{KNOWN_LATER, Map, Value, items, members, text_of};
use std::collections::HashSet;

/// What the server would refuse in an object that is ready to be stored.
pub fn check(object: &Value, shape: Shape<'_>) -> Vec<Fault> {
    let mut faults = Vec::new();
    walk(object, shape, &mut faults);
    // `ValidatePodTemplateSpecForStatefulSet` looks at the pod's spec only from 1.34.
    if shape.type_name() == "apps.v1.StatefulSet" && shape.minor_version < 34 {
        faults.retain(|fault| !fault.path.is_under(&["spec", "template", "spec"]));
    }
    faults
}

fn walk(value: &Value, shape: Shape<'_>, faults: &mut Vec<Fault>) {
    if shape.node.kind == Type::Any && !shape.node.embedded {
        return;
    }
    for (index, item) in items(value).iter().enumerate() {
        let known = faults.len();
        walk(item, shape.item(), faults);
        within_item(&mut faults[known..], item, index);
    }
    let Value::Object(fields) = value else { return };
    for (name, member) in fields {
        if (member.is_object() || member.is_array()) && !is_passed_over(shape, name) {
            let known = faults.len();
            walk(member, shape.field_or_any(name), faults);
            within_field(&mut faults[known..], name);
        }
    }
    if shape.is_go
        && let Some((field, problem)) = broken_rule(shape.type_name(), fields)
    {
        faults.push(Fault::at(&[field], Problem::Invalid(problem)));
    }
}

/// Whether the rules below do not reach into this field.
fn is_passed_over(parent: Shape<'_>, field: &str) -> bool {
    match (parent.type_name(), field) {
        // `ValidateJobTemplateSpec` and `ValidateStatefulSetSpec` (1.37) leave this metadata alone.
        ("batch.v1.JobTemplateSpec", "metadata")
        | ("apps.v1.StatefulSetSpec", "volumeClaimTemplates") => true,
        // A CRD's schemas are large, and no rule is about them.
        ("apiextensions.v1.CustomResourceDefinition", "spec") => true,
        _ => false,
    }
}

/// The field of one struct that the server would refuse, and why.
fn broken_rule(type_name: &str, fields: &Map) -> Option<(&'static str, &'static str)> {
    let has = |name: &str| has(fields, name);
    let get = |name: &str| get(fields, name);
    let broken = match type_name {
        "core.v1.EnvVar" if has("value") && has("valueFrom") => {
            ("valueFrom", "cannot be set together with value")
        }
        "core.v1.EnvVarSource" if fields.len() > 1 => {
            ("fieldRef", "is one of several sources; only one may be set")
        }
        "core.v1.Volume" if fields.len() > 2 => {
            ("name", "names a volume with more than one source")
        }
        "core.v1.Probe" if !has_one_handler(fields) => {
            ("httpGet", "or one other handler must be set, and only one")
        }
        "core.v1.Container" if repeats(get("ports"), &["name"]) => {
            ("ports", "has two ports of one name")
        }
        "core.v1.Container" if repeats(get("volumeMounts"), &["mountPath"]) => {
            ("volumeMounts", "mounts one path twice")
        }
        "core.v1.PodSpec" if !has("containers") => ("containers", "must not be empty"),
        "core.v1.ServiceSpec" => ("ports", problem_with_ports(fields)?),
        "core.v1.ServicePort"
            if get("targetPort").as_str().is_some_and(|name| name.parse::<u32>().is_ok()) =>
        {
            ("targetPort", "is a number in quotes")
        }
        "apps.v1.DeploymentStrategy" | "apps.v1.StatefulSetUpdateStrategy"
            if has("rollingUpdate") && !is(fields, "type", "RollingUpdate") =>
        {
            ("rollingUpdate", "is still set, which this strategy type forbids")
        }
        "apps.v1.DeploymentSpec" | "apps.v1.DaemonSetSpec" | "apps.v1.ReplicaSetSpec"
            if !selects(get("selector"), get("template")) =>
        {
            ("selector", "does not match the pod template's labels")
        }
        "policy.v1.PodDisruptionBudgetSpec" if has("minAvailable") && has("maxUnavailable") => {
            ("minAvailable", "cannot be set together with maxUnavailable")
        }
        "meta.v1.ObjectMeta"
            if members(get("labels")).any(|(_, value)| !is_label_value(&text_of(value))) =>
        {
            (
                "labels",
                "has a value that is not up to 63 letters, digits, dashes, dots and underscores",
            )
        }
        _ => return None,
    };
    Some(broken)
}

fn has_one_handler(probe: &Map) -> bool {
    let handlers = ["exec", "httpGet", "tcpSocket", "grpc"];
    handlers.iter().filter(|handler| has(probe, handler)).count() == 1
}

fn problem_with_ports(service: &Map) -> Option<&'static str> {
    let ports = get(service, "ports");
    if ports.is_null() && !is(service, "type", "ExternalName") && !is(service, "clusterIP", "None")
    {
        Some("must not be empty")
    } else if repeats(ports, &["name"]) || repeats(ports, &["port", "protocol"]) {
        Some("has the same port twice")
    } else if items(ports).len() > 1 && items(ports).iter().any(|port| port["name"].is_null()) {
        Some("must each have a name when there are several")
    } else {
        None
    }
}

/// Whether two items agree in all of `keys`. An item that lacks the first does not count.
fn repeats(list: &Value, keys: &[&str]) -> bool {
    let mut seen = HashSet::new();
    for item in items(list) {
        let values: Vec<&Value> = keys.iter().map(|key| &item[key]).collect();
        if !values[0].is_null() && !seen.insert(values) {
            return true;
        }
    }
    false
}

fn selects(selector: &Value, template: &Value) -> bool {
    members(&selector["matchLabels"])
        .all(|(key, value)| template["metadata"]["labels"][key] == *value)
}

fn is_label_value(value: &str) -> bool {
    let is_inner = |c: char| "-_.".contains(c);
    let is_well_formed = value.len() <= 63
        && value.chars().all(|c| c.is_ascii_alphanumeric() || is_inner(c))
        && !value.starts_with(is_inner)
        && !value.ends_with(is_inner);
    is_well_formed || value == KNOWN_LATER
}
