//! Reads the server's refusal of a dry run: is it about the upgrade, or only about the preview?
//!
//! The server gives most of these cases no code of their own, so its wording is all there is to go
//! by.

use super::answer::Unchecked;
use crate::engine::blocker::{Blocker, Cause, Obstacle};
use crate::engine::predict::Step;
use crate::object::{FieldPath, ObjectRef, Value, items, members, text_of};
use crate::secret::{HIDDEN, replace_spans};
use base64::{Engine, prelude::BASE64_STANDARD};

#[derive(Debug, PartialEq)]
pub enum Refusal {
    /// It says nothing about the real write.
    Untestable(Unchecked),
    Conflicts(Vec<Blocker>),
    /// The real write will be refused too, unless an earlier step changes that.
    Blocked(Vec<Blocker>),
    /// A creation passed every check, and then met an object of its name.
    AlreadyExists,
    /// The object is not as we read it.
    Changed,
    /// The server is in trouble.
    Failure,
}

pub fn classify(code: u16, status: &Value, step: &Step) -> Refusal {
    const UNDECODABLE: [&str; 6] = [
        "typed patch object",
        "typed live object",
        "convert new object",
        "too large",
        "larger than max",
        "merge key",
    ];
    let object = step.object();
    let message = status["message"].as_str().unwrap_or_default();
    let causes = items(&status["details"]["causes"]);
    let says = |phrase: &str| message.contains(phrase);
    let complaint = message.split_once(" is forbidden: ").map(|(_, complaint)| complaint);
    let blocked = |cause| Refusal::Blocked(vec![Blocker::of_object(cause, object)]);
    let obstacle = obstacle_in(complaint.unwrap_or(message));
    let is_by_admission = matches!(obstacle, Obstacle::Webhook(_) | Obstacle::Policy(_));
    let obstructed = |obstacle| {
        blocked(Cause::Obstructed(
            obstacle,
            without_own_secrets(complaint.unwrap_or(message), step),
        ))
    };
    match code {
        400 if says("does not support dry run") => {
            Refusal::Untestable(Unchecked::WebhookRefusesDryRuns)
        }
        _ if is_by_admission => obstructed(obstacle),
        403 if says("User \"") && says("\" cannot ") => Refusal::Untestable(Unchecked::NoRights),
        403 if says("attempting to grant RBAC permissions") => {
            Refusal::Untestable(Unchecked::MayNotGrant)
        }
        403 if complaint.is_some() => obstructed(obstacle),
        403 | 405 => Refusal::Untestable(Unchecked::NoRights),
        404 if status["details"]["kind"] == "namespaces" && !object.namespace.is_empty() => {
            obstructed(Obstacle::MissingNamespace(object.namespace.clone()))
        }
        404 if status["details"]["name"] != object.name => obstructed(Obstacle::MissingReference),
        409 if causes.iter().any(|cause| cause["reason"] == "FieldManagerConflict") => {
            Refusal::Conflicts(causes.iter().map(|cause| conflict(cause, object)).collect())
        }
        409 if status["reason"] == "AlreadyExists" => Refusal::AlreadyExists,
        404 | 409 => Refusal::Changed,
        422 if !causes.is_empty() => Refusal::Blocked(invalid_fields(causes, step)),
        400 | 413 | 422 => undecodable(message, step),
        500 if UNDECODABLE.into_iter().any(says) => undecodable(message, step),
        _ => Refusal::Failure,
    }
}

fn obstacle_in(message: &str) -> Obstacle {
    let says = |phrase: &str| message.contains(phrase);
    let name_after = |opening: &str, ends: &[char]| {
        let (_, rest) = message.split_once(opening)?;
        rest.split(ends).next().map(str::to_owned)
    };
    if let Some(name) =
        name_after("admission webhook \"", &['"']).or(name_after("calling webhook \"", &['"']))
    {
        Obstacle::Webhook(name)
    } else if let Some(name) = name_after("AdmissionPolicy '", &['\'']) {
        Obstacle::Policy(name)
    } else if let Some(name) = name_after(" quota: ", &[',', ':']) {
        Obstacle::Quota(name)
    } else if says("can be resized") {
        Obstacle::StorageClass
    } else if says(" per Container") || says(" per Pod") || says(" per PersistentVolumeClaim") {
        Obstacle::LimitRange
    } else if says("PodSecurity") {
        Obstacle::PodSecurity
    } else if says("is being terminated") {
        Obstacle::TerminatingNamespace
    } else if says("not found") || says("was found") {
        Obstacle::MissingReference
    } else {
        Obstacle::Plugin
    }
}

fn conflict(cause: &Value, object: &ObjectRef) -> Blocker {
    let manager = cause["message"].as_str().and_then(|message| message.split('"').nth(1));
    let manager = manager.unwrap_or("another manager").to_owned();
    Blocker::of_field(Cause::Conflict { manager }, object, field_of(cause))
}

fn field_of(cause: &Value) -> FieldPath {
    let field = cause["field"].as_str().unwrap_or_default();
    field.parse().unwrap_or_else(|_| FieldPath::of(&[field]))
}

fn expected(step: &Step, is_wanted: impl Fn(&Cause) -> bool) -> Vec<Blocker> {
    step.expected_refusals.iter().filter(|refusal| is_wanted(&refusal.cause)).cloned().collect()
}

/// Our own findings name the field and quote nothing, so they are preferred to a decoder's message.
fn undecodable(message: &str, step: &Step) -> Refusal {
    let mut blockers = expected(step, Cause::is_invalid_content);
    if blockers.is_empty() {
        let problem =
            if step.object().is_secret() { "the server cannot decode it" } else { message };
        blockers
            .push(Blocker::of_object(Cause::RefusedAsInvalid(problem.to_owned()), step.object()));
    }
    Refusal::Blocked(blockers)
}

fn invalid_fields(causes: &[Value], step: &Step) -> Vec<Blocker> {
    let mut blockers = Vec::new();
    for cause in causes.iter().filter(|cause| cause["field"] != "<nil>" || causes.len() == 1) {
        for blocker in invalid_field(cause, step) {
            if !blockers.contains(&blocker) {
                blockers.push(blocker);
            }
        }
    }
    blockers
}

fn invalid_field(cause: &Value, step: &Step) -> Vec<Blocker> {
    const IMMUTABLE: [&str; 7] = [
        "immutable",
        "may not change",
        "cannot change",
        "may not be changed",
        "updates to ",
        "must appear in spec.versions",
        "failed rule: self == oldSelf",
    ];
    let problem = without_value(cause["message"].as_str().unwrap_or_default(), step.object());
    // The server blames a whole StatefulSet's `spec`, or the `patch`, where we know the field.
    let (ours, servers) = if IMMUTABLE.iter().any(|phrase| problem.contains(phrase)) {
        (expected(step, |cause| *cause == Cause::Immutable), Cause::RefusedAsImmutable(problem))
    } else if problem.contains("port is already allocated") {
        (Vec::new(), Cause::Obstructed(Obstacle::NodePort, format!("is refused: {problem}")))
    } else if problem.contains("IP is already allocated") {
        (Vec::new(), Cause::Obstructed(Obstacle::ClusterIp, format!("is refused: {problem}")))
    } else if cause["field"] == "patch" {
        (expected(step, Cause::is_invalid_content), Cause::RefusedAsInvalid(problem))
    } else {
        (Vec::new(), Cause::RefusedAsInvalid(problem))
    };
    if ours.is_empty() {
        vec![Blocker::of_field(servers, step.object(), field_of(cause))]
    } else {
        ours
    }
}

/// A cause reads `Invalid value: VALUE: why`, and VALUE may be a Secret's whole patch or a page of
/// Go syntax.
fn without_value(message: &str, object: &ObjectRef) -> String {
    let message = message.lines().next().unwrap_or_default();
    let Some((kind, rest)) = message.split_once(" value: ").filter(|(kind, _)| !kind.contains(':'))
    else {
        return message.to_owned();
    };
    let mut values = serde_json::Deserializer::from_str(rest).into_iter::<serde::de::IgnoredAny>();
    let end = match values.next() {
        Some(Ok(_)) => values.byte_offset(),
        _ if rest.starts_with(|c: char| c.is_ascii_digit() || c == '-') => {
            rest.find(':').unwrap_or(rest.len())
        }
        _ => ["}: ", "\": ", "): "]
            .iter()
            .filter_map(|ending| rest.rfind(ending))
            .max()
            .map_or(rest.len(), |at| at + 1),
    };
    match &rest[end..] {
        why if object.is_secret() && why.contains(['"', '\'']) => format!("{kind} value"),
        why if object.is_secret() || end > 80 => format!("{kind} value{why}"),
        _ => message.to_owned(),
    }
}

/// A webhook may quote a Secret's values, however short.
fn without_own_secrets(message: &str, step: &Step) -> String {
    let sides =
        [&step.before, &step.after].into_iter().flatten().filter(|_| step.object().is_secret());
    let mut spans = Vec::new();
    for (_, encoded) in sides.flat_map(|secret| members(&secret["data"])) {
        let encoded = text_of(encoded);
        let plain = BASE64_STANDARD.decode(&*encoded).unwrap_or_default();
        for form in [&*encoded, String::from_utf8_lossy(&plain).trim()]
            .into_iter()
            .filter(|form| form.len() > 2)
        {
            spans.extend(message.match_indices(form).map(|(at, _)| at..at + form.len()));
        }
    }
    replace_spans(message, spans, |_| HIDDEN)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quoted_patch_is_cut_out() {
        let secret =
            ObjectRef { api_version: "v1".into(), kind: "Secret".into(), ..ObjectRef::default() };
        let message =
            r#"Invalid value: "{\"data\":{\"a\":\"x: y\"}}": illegal base64 data at input byte 1"#;
        assert_eq!(
            without_value(message, &secret),
            "Invalid value: illegal base64 data at input byte 1"
        );
        assert_eq!(
            without_value("Invalid value: -1: must be positive", &ObjectRef::default()),
            "Invalid value: -1: must be positive"
        );
    }

    #[test]
    fn an_obstacle_is_known_by_the_servers_words() {
        let name = |text: &str| text.to_owned();
        for (message, obstacle) in [
            (
                r#"admission webhook "a.example.test" denied the request: no"#,
                Obstacle::Webhook(name("a.example.test")),
            ),
            (
                r#"Internal error occurred: failed calling webhook "b": EOF"#,
                Obstacle::Webhook(name("b")),
            ),
            (
                "ValidatingAdmissionPolicy 'p' with binding 'b' denied request",
                Obstacle::Policy(name("p")),
            ),
            (
                "exceeded quota: disks, requested: requests.storage=6Gi",
                Obstacle::Quota(name("disks")),
            ),
            ("failed quota: cpu: must specify limits.cpu for: c", Obstacle::Quota(name("cpu"))),
            (
                "maximum storage usage per PersistentVolumeClaim is 1Gi, but request is 2Gi",
                Obstacle::LimitRange,
            ),
            (r#"violates PodSecurity "baseline:latest": host namespaces"#, Obstacle::PodSecurity),
            ("no PriorityClass with name high was found", Obstacle::MissingReference),
        ] {
            assert_eq!(obstacle_in(message), obstacle);
        }
    }
}
