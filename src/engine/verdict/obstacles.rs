//! The obstacles that reads can show: namespaces, quotas, limit ranges, storage classes and node ports.

use super::surroundings::{new_node_ports, storage_class_of};
use super::usage::{amount, usage_of};
use super::world::World;
use crate::engine::blocker::{Blocker, Cause, Obstacle};
use crate::engine::predict::Step;
use crate::model::operation::Action;
use crate::object::{FieldPath, ObjectRef, is_empty, items, members, text_of};
use serde_json::Value;

/// What stands in the way of a step in this state of the cluster.
pub fn find(world: &World<'_>, step: &Step) -> Vec<Blocker> {
    if !matches!(step.action(), Action::Create | Action::Update) {
        return Vec::new();
    }
    let rules = [namespace, limit_range, storage_class, quota];
    let of_object = rules.into_iter().find_map(|rule| rule(world, step));
    let of_object =
        of_object.map(|(obstacle, text)| Blocker::of_object(Cause::Obstructed(obstacle, text), step.object()));
    of_object.into_iter().chain(node_port(world, step)).collect()
}

type Found = Option<(Obstacle, String)>;

fn namespace(world: &World<'_>, step: &Step) -> Found {
    let name = &step.object().namespace;
    if name.is_empty() || step.before.is_some() {
        return None;
    }
    let namespace = ObjectRef::namespace(name);
    let was_there = world.read(&namespace);
    let is_deleted = was_there.is_some() && world.is_absent(&namespace);
    if is_deleted || was_there.is_some_and(|live| live.is_terminating) {
        return Some((Obstacle::TerminatingNamespace, format!("its namespace {name} is being deleted")));
    }
    let text = format!("its namespace {name} does not exist");
    world.is_absent(&namespace).then(|| (Obstacle::MissingNamespace(name.clone()), text))
}

fn requested_storage(claim: &Value) -> &Value {
    &claim["spec"]["resources"]["requests"]["storage"]
}

/// Kubernetes 1.34, `plugin/pkg/admission/storage/persistentvolume/resize`.
fn storage_class(world: &World<'_>, step: &Step) -> Found {
    let (before, after) = step.before.as_deref().zip(step.after.as_deref())?;
    let grows = amount(requested_storage(after)) > amount(requested_storage(before));
    if !step.object().is("", "PersistentVolumeClaim") || !grows || !step.expected_refusals.is_empty() {
        return None;
    }
    let problem = match storage_class_of(before) {
        None => "it has no storage class".to_owned(),
        Some(class) if world.is_absent(&class) => format!("its storage class {} does not exist", class.name),
        Some(class) if world.get(&class)?["allowVolumeExpansion"] != true => {
            format!("its storage class {} does not allow volume expansion", class.name)
        }
        Some(_) => return None,
    };
    Some((Obstacle::StorageClass, format!("cannot grow, as {problem}")))
}

/// Kubernetes 1.34, `plugin/pkg/admission/limitranger`, for the amounts that an object states itself.
fn limit_range(world: &World<'_>, step: &Step) -> Found {
    let (object, after) = (step.object(), step.after.as_deref()?);
    let (limited_type, resources): (_, Vec<&Value>) = match (object.group(), object.kind.as_str()) {
        ("", "PersistentVolumeClaim") => ("PersistentVolumeClaim", vec![&after["spec"]["resources"]]),
        ("", "Pod") if step.before.is_none() => {
            let containers = ["containers", "initContainers"].into_iter().flat_map(|list| items(&after["spec"][list]));
            ("Container", containers.map(|container| &container["resources"]).collect())
        }
        _ => return None,
    };
    let listed = world.listed("LimitRange", &object.namespace).map(|(range, _)| range);
    for range in listed.chain(world.edits_in("LimitRange", &object.namespace).map(|edit| edit.object)) {
        let limits = world.get(range).map_or(&[][..], |body| items(&body["spec"]["limits"]));
        for limit in limits.iter().filter(|limit| limit["type"] == limited_type) {
            if let Some(problem) = resources.iter().find_map(|resources| out_of_range(resources, limit)) {
                return Some((Obstacle::LimitRange, format!("{problem} that the LimitRange {} sets", range.name)));
            }
        }
    }
    None
}

fn out_of_range(resources: &Value, limit: &Value) -> Option<String> {
    let is_claim = limit["type"] == "PersistentVolumeClaim";
    let sections = if is_claim { &["requests"][..] } else { &["requests", "limits"] };
    for (resource, asked) in sections.iter().flat_map(|section| members(&resources[section])) {
        let [least, most] = ["min", "max"].map(|bound| &limit[bound][resource]);
        let (word, bound) = match amount(asked) {
            Some(asked) if amount(least).is_some_and(|least| asked < least) => ("below the minimum", least),
            Some(asked) if amount(most).is_some_and(|most| asked > most) => ("above the maximum", most),
            _ => continue,
        };
        return Some(format!("asks for {} of {resource}, {word} of {}", text_of(asked), text_of(bound)));
    }
    None
}

/// Admission goes by a quota's status. For one that an earlier step changes, that depends on how
/// soon its controller acts, so it is passed over here.
fn quota(world: &World<'_>, step: &Step) -> Found {
    let namespace = &step.object().namespace;
    for (quota, live) in world.listed("ResourceQuota", namespace) {
        let is_scoped = !is_empty(&live.body["spec"]["scopes"]) || !is_empty(&live.body["spec"]["scopeSelector"]);
        if is_scoped || world.edit(quota).is_some_and(|edit| edit.changes(|body| &body["spec"])) {
            continue;
        }
        for (resource, asked) in usage_of(step, world.reads.cluster) {
            let hard = &live.status["hard"][&resource];
            let (Some(limit), Some(used)) = (amount(hard), amount(&live.status["used"][&resource])) else { continue };
            let earlier = world.added_usage(namespace, &resource);
            if asked > 0 && used + earlier + asked > limit {
                let together = if used + asked <= limit { ", together with what is written before it" } else { "" };
                let text = format!("exceeds the quota {} of {} for {resource}{together}", quota.name, text_of(hard));
                return Some((Obstacle::Quota(quota.name.clone()), text));
            }
        }
    }
    None
}

fn node_port(world: &World<'_>, step: &Step) -> Option<Blocker> {
    let held = |port| Some((port, world.holder_of_node_port(port).filter(|holder| *holder != step.object())?));
    let (port, holder) = new_node_ports(step).into_iter().find_map(held)?;
    let cause = Cause::Obstructed(Obstacle::NodePort, format!("ask for the node port {port}, which {holder} holds"));
    Some(Blocker::of_field(cause, step.object(), FieldPath::of(&["spec", "ports"])))
}
