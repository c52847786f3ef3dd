//! Finds changes in the chart that Helm's write does not carry into the object.

use super::write::{Origin, Step};
use crate::engine::server::normalize;
use crate::model::diff::{Change, changes};
use crate::object::{self, FieldPath, items, members};
use serde_json::Value;

pub fn fields(step: &Step<'_>, live: &Value, after: &Value) -> Vec<FieldPath> {
    let (old, is_adopted) = match &step.origin {
        // A CRD's versions are one list, which is replaced whole.
        Origin::Stored(old) if !step.object.is_crd() && old["apiVersion"] == step.desired["apiVersion"] => (old, false),
        Origin::Adopted if !step.intent.server_side && !step.is_compiled_into_helm() => (live, true),
        _ => return Vec::new(),
    };
    let is_content = |(key, _): &(&String, &Value)| *key != "metadata";
    if members(old).filter(is_content).eq(members(&step.desired).filter(is_content)) {
        return Vec::new();
    }
    let [old, new] = [old, &step.desired].map(|side| {
        let mut stored = side.clone();
        normalize(&mut stored, step.shape);
        stored
    });
    // A default that the server once chose is not something that the chart says.
    let is_the_charts = |change: &Change| match change.path.last_field() {
        Some("imagePullPolicy" | "targetPort" | "policyTypes" | "serviceAccount") => {
            change.path.get(&step.desired).is_some()
        }
        _ => change.after.is_some() || !is_adopted,
    };
    let candidates =
        changes(&old, &new).into_iter().filter(|change| !change.reordered && !change.path.is_under(&["metadata"]));
    candidates
        .filter(|change| is_the_charts(change) && !is_delivered(change, &new, after))
        .map(|change| change.path)
        .collect()
}

fn is_delivered(change: &Change, new: &Value, after: &Value) -> bool {
    // Indexes shift, so an item of a list without keys is looked for anywhere in it.
    let Some(at) = change.path.0.iter().position(|step| matches!(step, object::Step::Index(_))) else {
        return match (&change.after, change.path.get(after)) {
            (Some(wanted), actual) => covers(actual.unwrap_or(&Value::Null), wanted),
            (None, actual) => actual != change.before.as_ref(),
        };
    };
    let list = FieldPath(change.path.0[..at].to_vec());
    list.get(new).is_none_or(|wanted| covers(list.get(after).unwrap_or(&Value::Null), wanted))
}

/// Whether everything in `wanted` is in `actual`, which may have more.
fn covers(actual: &Value, wanted: &Value) -> bool {
    match wanted {
        _ if actual == wanted => true,
        Value::Object(map) => map.iter().all(|(key, value)| covers(&actual[key], value)),
        Value::Array(list) => list.iter().all(|item| items(actual).iter().any(|other| covers(other, item))),
        _ => false,
    }
}
