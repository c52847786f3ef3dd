//! What the earlier steps do to the worth of a dry run, which meets the cluster without them.

use super::admission::{ADMISSION_GROUP, covers, rules_of};
use super::endpoints::Endpoint;
use super::surroundings::storage_class_of;
use super::usage::usage_of;
use super::world::{Edit, World};
use crate::engine::blocker::Obstacle;
use crate::engine::predict::Step;
use crate::model::operation::Action;
use crate::object::{ObjectRef, Value, items, members};

const WEBHOOK_KINDS: [&str; 2] = ["MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"];
const POLICY_KINDS: [&str; 2] = ["MutatingAdmissionPolicy", "ValidatingAdmissionPolicy"];
const BINDING_KINDS: [&str; 2] =
    ["MutatingAdmissionPolicyBinding", "ValidatingAdmissionPolicyBinding"];
/// The kinds that the server looks up when it admits an object that refers to them.
const REFERRED_KINDS: [&str; 5] =
    ["ServiceAccount", "PriorityClass", "RuntimeClass", "Role", "ClusterRole"];

fn spec(body: &Value) -> &Value {
    &body["spec"]
}

fn edits_of<'w, 'a>(world: &'w World<'a>, kinds: &'w [&str]) -> impl Iterator<Item = &'w Edit<'a>> {
    kinds.iter().flat_map(|kind| world.edits_of(kind))
}

/// Whether an earlier step may have taken away an obstacle that a dry run met. `message` is the
/// server's.
pub fn may_have_removed(
    world: &World<'_>,
    obstacle: &Obstacle,
    message: &str,
    step: &Step,
) -> bool {
    let namespace = &step.object().namespace;
    let limits_change = || world.edits_in("LimitRange", namespace).any(|edit| edit.changes(spec));
    match obstacle {
        Obstacle::MissingNamespace(name) => world.get(&ObjectRef::namespace(name)).is_some(),
        Obstacle::Quota(name) => {
            let quota = ObjectRef::new("v1", "ResourceQuota", namespace, name);
            let is_freed = |resource: &String| world.added_usage(namespace, resource) < 0;
            world.edit(&quota).is_some_and(|edit| edit.changes(spec))
                || usage_of(step, world.reads.cluster).keys().any(is_freed)
                // A limit range fills in the amounts that a quota demands of a pod.
                || (step.object().is("", "Pod") && limits_change())
        }
        Obstacle::LimitRange => limits_change(),
        Obstacle::StorageClass => {
            let class = step.before.as_deref().and_then(storage_class_of);
            class.is_some_and(|class| world.edit(&class).is_some())
        }
        Obstacle::NodePort | Obstacle::ClusterIp => {
            let wanted = Endpoint::wanted_by(step);
            let held_one = |edit: &Edit| {
                edit.before.is_some_and(|service| !Endpoint::all_of(service).is_disjoint(&wanted))
            };
            world.edits_of("Service").any(held_one)
        }
        Obstacle::PodSecurity => relabels(world, namespace, is_pod_security_label),
        Obstacle::Webhook(name) => {
            relabels(world, namespace, is_selectable) || changes_webhook(world, name)
        }
        Obstacle::Policy(name) => {
            relabels(world, namespace, is_selectable) || changes_policy(world, name)
        }
        Obstacle::MissingReference => edits_of(world, &REFERRED_KINDS)
            .any(|edit| edit.after.is_some() && is_missed(edit.object, message, step)),
        Obstacle::TerminatingNamespace | Obstacle::Plugin => false,
    }
}

/// Whether the server's message is about this object. Charts give one name to objects of many
/// kinds.
fn is_missed(object: &ObjectRef, message: &str, step: &Step) -> bool {
    let ObjectRef { kind, name, namespace, .. } = object;
    let is_meant = match kind.as_str() {
        "ServiceAccount" => message.contains(&format!("serviceaccount \"{name}\"")),
        "PriorityClass" => message.contains(&format!("PriorityClass with name {name} ")),
        "RuntimeClass" => message.contains(&format!("RuntimeClass \"{name}\"")),
        _ => step.after.as_ref().is_some_and(|binding| {
            binding["roleRef"]["kind"] == *kind && binding["roleRef"]["name"] == *name
        }),
    };
    is_meant && (namespace.is_empty() || *namespace == step.object().namespace)
}

fn is_pod_security_label(key: &str) -> bool {
    key.starts_with("pod-security.kubernetes.io/enforce")
}

/// Charts change their version labels all the time, and no selector depends on those.
fn is_selectable(key: &str) -> bool {
    !matches!(key, "helm.sh/chart" | "chart" | "app.kubernetes.io/version")
}

/// Whether an earlier step changes one of the namespace's labels that `matters` picks.
fn relabels(world: &World<'_>, namespace: &str, matters: fn(&str) -> bool) -> bool {
    let Some(edit) = world.edit(&ObjectRef::namespace(namespace)) else { return false };
    let [before, after] = [edit.before, edit.after].map(|side| {
        let labels = side.into_iter().flat_map(|body| members(&body["metadata"]["labels"]));
        labels.filter(|(key, _)| matters(key))
    });
    before.ne(after)
}

fn webhook_named<'v>(configuration: Option<&'v Value>, name: &str) -> Option<&'v Value> {
    items(&configuration?["webhooks"]).iter().find(|webhook| webhook["name"] == name)
}

/// Whether an earlier step changes the webhook itself, or the Service that it calls.
fn changes_webhook(world: &World<'_>, name: &str) -> bool {
    let changes_it =
        |edit: &Edit| webhook_named(edit.before, name) != webhook_named(edit.after, name);
    let changes_its_service = |webhook: &Value| {
        let service = &webhook["clientConfig"]["service"];
        let [namespace, name] =
            ["namespace", "name"].map(|part| service[part].as_str().unwrap_or_default());
        world
            .edit(&ObjectRef::new("v1", "Service", namespace, name))
            .is_some_and(|edit| edit.changes(spec))
    };
    let mut listed =
        world.reads.admission.bodies().filter_map(|body| webhook_named(Some(body), name));
    edits_of(world, &WEBHOOK_KINDS).any(changes_it) || listed.any(changes_its_service)
}

/// Whether an earlier step changes the policy, one of its bindings, or an object that it takes
/// parameters from.
fn changes_policy(world: &World<'_>, name: &str) -> bool {
    let binds_it = |binding: &&Value| binding["spec"]["policyName"] == name;
    let is_parameter = |edit: &Edit| {
        world.reads.admission.bodies().filter(binds_it).any(|binding| {
            binding["spec"]["paramRef"]["name"]
                .as_str()
                .is_none_or(|wanted| wanted == edit.object.name)
        })
    };
    let parameter_kind = world
        .reads
        .admission
        .policy_named(name)
        .and_then(|policy| policy["spec"]["paramKind"]["kind"].as_str());
    edits_of(world, &POLICY_KINDS).any(|edit| edit.object.name == name && edit.changes(spec))
        || edits_of(world, &BINDING_KINDS)
            .any(|edit| edit.before.iter().any(binds_it) && edit.changes(spec))
        || parameter_kind.is_some_and(|kind| world.edits_of(kind).any(is_parameter))
}

/// Whether an earlier step sets up a rule that covers this one, and that a dry run therefore did
/// not meet.
pub fn adds_rule_for(world: &World<'_>, step: &Step) -> bool {
    let object = step.object();
    let is_covered =
        |configuration| covers(rules_of(configuration), step.action(), object, world.reads.cluster);
    let policy_of = |binding: &Value| {
        let name = binding["spec"]["policyName"].as_str()?;
        let edited = edits_of(world, &POLICY_KINDS).find(|edit| edit.object.name == name);
        edited.map_or(world.reads.admission.policy_named(name), |edit| edit.after)
    };
    let is_new_pod = object.is("", "Pod") && step.before.is_none();

    // Webhooks are never called for their own configurations, nor policies for theirs.
    let meets_admission = object.group() != ADMISSION_GROUP
        && (changed(world, &WEBHOOK_KINDS, |body| &body["webhooks"]).any(is_covered)
            || changed(world, &POLICY_KINDS, spec).any(is_covered)
            || changed(world, &BINDING_KINDS, spec).filter_map(policy_of).any(is_covered));
    meets_admission
        || meets_new_quota(world, step)
        || (is_new_pod && relabels(world, &object.namespace, is_pod_security_label))
        || (is_new_pod
            && world.edits_in("LimitRange", &object.namespace).any(|edit| edit.changes(spec)))
}

/// The objects of these kinds in which an earlier step has set or changed that part.
fn changed<'w, 'a>(
    world: &'w World<'a>,
    kinds: &'w [&str],
    part: fn(&Value) -> &Value,
) -> impl Iterator<Item = &'a Value> + use<'w, 'a> {
    let edits = kinds.iter().flat_map(|kind| world.edits_of(kind));
    edits.filter(move |edit| edit.changes(part)).filter_map(|edit| edit.after)
}

fn meets_new_quota(world: &World<'_>, step: &Step) -> bool {
    let quotas =
        world.edits_in("ResourceQuota", &step.object().namespace).filter(|edit| edit.changes(spec));
    quotas.filter_map(|edit| edit.after).any(|quota| {
        let usage = usage_of(step, world.reads.cluster);
        usage
            .iter()
            .any(|(resource, amount)| *amount > 0 && !quota["spec"]["hard"][resource].is_null())
    })
}

/// Whether a webhook or policy that is still there by now is called for this deletion.
pub fn guards_deletion(world: &World<'_>, step: &Step) -> bool {
    let is_gone = |body: &Value| {
        let mut edits = edits_of(world, &WEBHOOK_KINDS).chain(edits_of(world, &POLICY_KINDS));
        edits.any(|edit| edit.after.is_none() && body["metadata"]["name"] == edit.object.name)
    };
    let rules = world.reads.admission.bodies().filter(|body| !is_gone(body)).flat_map(rules_of);
    step.object().group() != ADMISSION_GROUP
        && covers(rules, Action::Delete, step.object(), world.reads.cluster)
}
