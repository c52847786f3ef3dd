//! Reads the server's refusal of a dry run: is it about the upgrade, or only about the preview?

use super::Outcome;
use crate::engine::merge::apply::Conflict;
use crate::object::{FieldPath, ObjectRef, items, members, text_of};
use crate::report::plan::{Action, Blocker, Reason};
use crate::secret::{HIDDEN, replace_spans};
use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::Value;
use std::sync::Arc;

#[derive(Debug, PartialEq)]
pub enum Refusal {
    /// Our credentials may not write this kind. That says nothing about the upgrade.
    Rights,
    /// Something else keeps a dry run from telling, for this reason.
    Untestable(&'static str),
    Conflicts(Vec<Conflict>),
    /// The real write will be refused too.
    Blocked(Vec<Blocker>),
    /// The object is not as we read it.
    Changed,
    /// The server is in trouble.
    Failure,
}

/// The server gives these cases no codes of their own, so their wording is all there is to go by.
pub fn classify(code: u16, status: &Value, outcome: &Outcome) -> Refusal {
    let message = status["message"].as_str().unwrap_or_default();
    let causes = items(&status["details"]["causes"]);
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| message.contains(phrase));
    let blocked = |reason, problem: &str| {
        Refusal::Blocked(vec![Blocker::of_object(
            reason,
            &outcome.object,
            None,
            &without_own_secrets(problem, outcome),
        )])
    };
    let complaint = message.split_once(" is forbidden: ").map_or(message, |(_, complaint)| complaint);
    match code {
        400 if says(&["does not support dry run"]) => {
            Refusal::Untestable("an admission webhook does not support dry runs")
        }
        _ if says(&["admission webhook", "ValidatingAdmissionPolicy '", "failed calling webhook"]) => {
            blocked(Reason::Admission, complaint)
        }
        403 if says(&["User \""]) && says(&["\" cannot "]) => Refusal::Rights,
        403 if says(&["attempting to grant RBAC permissions"]) => {
            Refusal::Untestable("these credentials may not grant the rights in a role")
        }
        403 if says(&["can be resized"]) => Refusal::Blocked(vec![Blocker::of_object(
            Reason::Immutable,
            &outcome.object,
            Some(FieldPath::of(&["spec", "resources"])),
            complaint,
        )]),
        403 if complaint != message => blocked(Reason::Admission, complaint),
        403 | 405 => Refusal::Rights,
        404 if status["details"]["kind"] == "namespaces" => Refusal::Blocked(vec![missing_namespace(&outcome.object)]),
        404 if status.is_object() && status["details"]["name"] != outcome.object.name => {
            blocked(Reason::Invalid, message)
        }
        409 if causes.iter().any(|cause| cause["reason"] == "FieldManagerConflict") => {
            Refusal::Conflicts(causes.iter().map(conflict).collect())
        }
        404 | 409 => Refusal::Changed,
        422 if !causes.is_empty() => Refusal::Blocked(invalid_fields(causes, outcome)),
        400 | 413 | 422 => undecodable(message, outcome),
        500 if says(&[
            "typed patch object",
            "typed live object",
            "convert new object",
            "too large",
            "larger than max",
            "merge key",
        ]) =>
        {
            undecodable(message, outcome)
        }
        _ => Refusal::Failure,
    }
}

pub fn missing_namespace(object: &ObjectRef) -> Blocker {
    Blocker::of_object(
        Reason::MissingNamespace,
        object,
        None,
        &format!("its namespace {} does not exist", object.namespace),
    )
}

fn conflict(cause: &Value) -> Conflict {
    let manager = cause["message"].as_str().and_then(|message| message.split('"').nth(1)).unwrap_or("another manager");
    Conflict { path: field_of(cause), manager: manager.to_owned() }
}

fn field_of(cause: &Value) -> FieldPath {
    let field = cause["field"].as_str().unwrap_or_default();
    field.parse().unwrap_or_else(|_| FieldPath::of(&[field]))
}

fn own_objections(outcome: &Outcome, reason: Reason) -> Vec<Blocker> {
    outcome.objections.iter().filter(|objection| objection.reason == reason).cloned().collect()
}

/// Our own objections name the field and quote nothing, so they are preferred to a decoder's message.
fn undecodable(message: &str, outcome: &Outcome) -> Refusal {
    let own = own_objections(outcome, Reason::Invalid);
    let problem = if outcome.object.is_secret() { "the server cannot decode it" } else { message };
    Refusal::Blocked(if own.is_empty() {
        vec![Blocker::of_object(Reason::Invalid, &outcome.object, None, problem)]
    } else {
        own
    })
}

fn invalid_fields(causes: &[Value], outcome: &Outcome) -> Vec<Blocker> {
    const IMMUTABLE: [&str; 7] = [
        "immutable",
        "may not change",
        "cannot change",
        "may not be changed",
        "updates to ",
        "must appear in spec.versions",
        "failed rule: self == oldSelf",
    ];
    let mut blockers = Vec::new();
    for cause in causes.iter().filter(|cause| cause["field"] != "<nil>" || causes.len() == 1) {
        let problem = without_value(cause["message"].as_str().unwrap_or_default(), &outcome.object);
        let reason =
            if IMMUTABLE.iter().any(|phrase| problem.contains(phrase)) { Reason::Immutable } else { Reason::Invalid };
        // The server blames a whole StatefulSet's `spec`, or the `patch`, where we know the field.
        let own = if reason == Reason::Immutable || cause["field"] == "patch" {
            own_objections(outcome, reason)
        } else {
            Vec::new()
        };
        let found = if own.is_empty() {
            vec![Blocker::of_object(reason, &outcome.object, Some(field_of(cause)), &format!("is refused: {problem}"))]
        } else {
            own
        };
        for blocker in found {
            if !blockers.contains(&blocker) {
                blockers.push(blocker);
            }
        }
    }
    blockers
}

/// A cause reads `Invalid value: VALUE: why`, and VALUE may be a Secret's whole patch or a page of Go syntax.
fn without_value(message: &str, object: &ObjectRef) -> String {
    let message = message.lines().next().unwrap_or_default();
    let Some((kind, rest)) = message.split_once(" value: ").filter(|(kind, _)| !kind.contains(':')) else {
        return message.to_owned();
    };
    let mut values = serde_json::Deserializer::from_str(rest).into_iter::<serde::de::IgnoredAny>();
    let end = match values.next() {
        Some(Ok(_)) => values.byte_offset(),
        _ if rest.starts_with(|c: char| c.is_ascii_digit() || c == '-') => rest.find(':').unwrap_or(rest.len()),
        _ => {
            ["}: ", "\": ", "): "].iter().filter_map(|ending| rest.rfind(ending)).max().map_or(rest.len(), |at| at + 1)
        }
    };
    match &rest[end..] {
        why if object.is_secret() && why.contains(['"', '\'']) => format!("{kind} value"),
        why if object.is_secret() || end > 80 => format!("{kind} value{why}"),
        _ => message.to_owned(),
    }
}

/// A webhook may quote a Secret's values, however short.
fn without_own_secrets(message: &str, outcome: &Outcome) -> String {
    let sides = [&outcome.before, &outcome.after].into_iter().flatten().filter(|_| outcome.object.is_secret());
    let mut spans = Vec::new();
    for (_, encoded) in sides.flat_map(|secret| members(&secret["data"])) {
        let encoded = text_of(encoded);
        let plain = BASE64_STANDARD.decode(&*encoded).unwrap_or_default();
        for form in [&*encoded, String::from_utf8_lossy(&plain).trim()].into_iter().filter(|form| form.len() > 2) {
            spans.extend(message.match_indices(form).map(|(at, _)| at..at + form.len()));
        }
    }
    replace_spans(message, spans, |_| HIDDEN)
}

/// Whether a refusal comes only from the lack of something that the same upgrade does first.
pub fn is_settled_earlier(blocker: &Blocker, refused: &Outcome, all: &[Outcome]) -> bool {
    let says = |phrase: &str| blocker.message.contains(phrase);
    all.iter().filter(|other| other.object != refused.object).any(|other| {
        let (object, does) = (&other.object, |action| other.action() == action);
        match object.kind.as_str() {
            "Namespace" if blocker.reason == Reason::MissingNamespace => {
                object.name == refused.object.namespace && does(Action::Create)
            }
            "Namespace" => says("PodSecurity") && object.name == refused.object.namespace && does(Action::Update),
            "ServiceAccount" | "PriorityClass" | "Role" | "ClusterRole" => {
                (says("not found") || says("was found")) && says(&object.name) && does(Action::Create)
            }
            "ResourceQuota" => says(&format!("quota: {}", object.name)) && does(Action::Update),
            "LimitRange" => {
                (says(" per Container") || says(" per Pod") || says("must specify"))
                    && blocker.reason == Reason::Admission
                    && !does(Action::None)
            }
            "Service" => says("already allocated") && frees_a_node_port(other, refused),
            _ => false,
        }
    })
}

fn frees_a_node_port(other: &Outcome, refused: &Outcome) -> bool {
    let ports = |side: &Option<Arc<Value>>| -> Vec<u64> {
        side.iter()
            .flat_map(|service| items(&service["spec"]["ports"]))
            .filter_map(|port| port["nodePort"].as_u64())
            .collect()
    };
    let frees = |port: &u64| ports(&other.before).contains(port) && !ports(&other.after).contains(port);
    other.after.is_some() && other.position < refused.position && ports(&refused.after).iter().any(frees)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quoted_patch_is_cut_out() {
        let secret = ObjectRef { api_version: "v1".into(), kind: "Secret".into(), ..ObjectRef::default() };
        let message = r#"Invalid value: "{\"data\":{\"a\":\"x: y\"}}": illegal base64 data at input byte 1"#;
        assert_eq!(without_value(message, &secret), "Invalid value: illegal base64 data at input byte 1");
        assert_eq!(
            without_value("Invalid value: -1: must be positive", &ObjectRef::default()),
            "Invalid value: -1: must be positive"
        );
    }
}
