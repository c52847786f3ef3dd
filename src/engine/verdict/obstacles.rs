//! The obstacles that reads can show: namespaces, quotas, limit ranges, classes, node ports and
//! cluster IPs.

use super::endpoints::Endpoint;
use super::surroundings::{meets_admission, priority_class_of, storage_class_of};
use super::usage::{amount, usage_of};
use super::world::World;
use crate::engine::blocker::{Blocker, Cause, Obstacle};
use crate::engine::predict::Step;
use crate::object::{ObjectRef, Value, is_empty, items, members, text_of};

/// What stands in the way of a step in this state of the cluster.
pub fn find(world: &World<'_>, step: &Step) -> Vec<Blocker> {
    if !meets_admission(step) {
        return Vec::new();
    }
    let rules = [namespace, missing_reference, limit_range, storage_class, quota];
    let of_object = rules.into_iter().find_map(|rule| rule(world, step));
    let of_object = of_object.map(|(obstacle, text)| {
        Blocker::of_object(Cause::Obstructed(obstacle, text), step.object())
    });
    of_object.into_iter().chain(taken_endpoint(world, step)).collect()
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
        return Some((
            Obstacle::TerminatingNamespace,
            format!("its namespace {name} is being deleted"),
        ));
    }
    let text = format!("its namespace {name} does not exist");
    world.is_absent(&namespace).then(|| (Obstacle::MissingNamespace(name.clone()), text))
}

/// Kubernetes 1.34, `plugin/pkg/admission/priority` and `serviceaccount`. No account is read, as a
/// controller may be about to make it, so one is known to be absent only if an earlier step deletes
/// it.
fn missing_reference(world: &World<'_>, step: &Step) -> Found {
    let object = step.object();
    let pod = step.after.as_deref().filter(|_| object.is("", "Pod") && step.before.is_none())?;
    let account = pod["spec"]["serviceAccountName"].as_str().filter(|name| *name != "default");
    let account =
        account.map(|name| ObjectRef::new("v1", "ServiceAccount", &object.namespace, name));
    let missing =
        account.into_iter().chain(priority_class_of(pod)).find(|needed| world.is_absent(needed))?;
    let absence = if world.edit(&missing).is_some() {
        "is deleted earlier in the same run"
    } else {
        "does not exist"
    };
    Some((Obstacle::MissingReference, format!("its {} {} {absence}", missing.kind, missing.name)))
}

fn requested_storage(claim: &Value) -> &Value {
    &claim["spec"]["resources"]["requests"]["storage"]
}

/// Kubernetes 1.34, `plugin/pkg/admission/storage/persistentvolume/resize`.
fn storage_class(world: &World<'_>, step: &Step) -> Found {
    let (before, after) = step.before.as_deref().zip(step.after.as_deref())?;
    let grows = amount(requested_storage(after)) > amount(requested_storage(before));
    if !step.object().is("", "PersistentVolumeClaim")
        || !grows
        || !step.expected_refusals.is_empty()
    {
        return None;
    }
    let problem = match storage_class_of(before) {
        None => "it has no storage class".to_owned(),
        Some(class) if world.is_absent(&class) => {
            format!("its storage class {} does not exist", class.name)
        }
        Some(class) if world.get(&class)?["allowVolumeExpansion"] != true => {
            format!("its storage class {} does not allow volume expansion", class.name)
        }
        Some(_) => return None,
    };
    Some((Obstacle::StorageClass, format!("cannot grow, as {problem}")))
}

/// Kubernetes 1.34, `plugin/pkg/admission/limitranger`, for the amounts that an object states
/// itself.
fn limit_range(world: &World<'_>, step: &Step) -> Found {
    let (object, after) = (step.object(), step.after.as_deref()?);
    let (limited_type, resources): (_, Vec<&Value>) = match (object.group(), object.kind.as_str()) {
        ("", "PersistentVolumeClaim") => {
            ("PersistentVolumeClaim", vec![&after["spec"]["resources"]])
        }
        ("", "Pod") if step.before.is_none() => {
            let containers = ["containers", "initContainers"]
                .into_iter()
                .flat_map(|list| items(&after["spec"][list]));
            ("Container", containers.map(|container| &container["resources"]).collect())
        }
        _ => return None,
    };
    let listed = world.listed("LimitRange", &object.namespace).map(|(range, _)| range);
    for range in
        listed.chain(world.edits_in("LimitRange", &object.namespace).map(|edit| edit.object))
    {
        let limits = world.get(range).map_or(&[][..], |body| items(&body["spec"]["limits"]));
        for limit in limits.iter().filter(|limit| limit["type"] == limited_type) {
            if let Some(problem) =
                resources.iter().find_map(|resources| out_of_range(resources, limit))
            {
                return Some((
                    Obstacle::LimitRange,
                    format!("{problem} that the LimitRange {} sets", range.name),
                ));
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
            Some(asked) if amount(least).is_some_and(|least| asked < least) => {
                ("below the minimum", least)
            }
            Some(asked) if amount(most).is_some_and(|most| asked > most) => {
                ("above the maximum", most)
            }
            _ => continue,
        };
        return Some(format!(
            "asks for {} of {resource}, {word} of {}",
            text_of(asked),
            text_of(bound)
        ));
    }
    None
}

fn quota(world: &World<'_>, step: &Step) -> Found {
    exceeded_quota(world, step, |resource| world.added_usage(&step.object().namespace, resource))
}

/// Admission counts what a write adds at once, while what one frees counts only when a controller
/// has seen it.
pub fn needs_freed_quota(world: &World<'_>, step: &Step) -> bool {
    let namespace = &step.object().namespace;
    let charged = |resource: &str| {
        world.added_usage(namespace, resource) + world.freed_usage(namespace, resource)
    };
    exceeded_quota(world, step, charged).is_some() && quota(world, step).is_none()
}

/// `earlier_usage` gives what the earlier steps count for.
///
/// Admission goes by a quota's status. For one that an earlier step changes, that depends on how
/// soon its controller acts, so it is passed over here.
fn exceeded_quota(world: &World<'_>, step: &Step, earlier_usage: impl Fn(&str) -> i128) -> Found {
    for (quota, live) in world.listed("ResourceQuota", &step.object().namespace) {
        let is_scoped = !is_empty(&live.body["spec"]["scopes"])
            || !is_empty(&live.body["spec"]["scopeSelector"]);
        if is_scoped || world.edit(quota).is_some_and(|edit| edit.changes(|body| &body["spec"])) {
            continue;
        }
        for (resource, asked) in usage_of(step, world.reads.cluster) {
            let hard = &live.status["hard"][&resource];
            let (Some(limit), Some(used)) = (amount(hard), amount(&live.status["used"][&resource]))
            else {
                continue;
            };
            if asked > 0 && used + earlier_usage(&resource) + asked > limit {
                let together = if used + asked <= limit {
                    ", together with what is written before it"
                } else {
                    ""
                };
                let text = format!(
                    "exceeds the quota {} of {} for {resource}{together}",
                    quota.name,
                    text_of(hard)
                );
                return Some((Obstacle::Quota(quota.name.clone()), text));
            }
        }
    }
    None
}

fn taken_endpoint(world: &World<'_>, step: &Step) -> Option<Blocker> {
    let held = |endpoint| {
        Some((endpoint, world.holder_of(endpoint).filter(|holder| *holder != step.object())?))
    };
    let (endpoint, holder) = Endpoint::wanted_by(step).into_iter().find_map(held)?;
    let verb = if matches!(endpoint, Endpoint::NodePort(_)) { "ask" } else { "asks" };
    let cause = Cause::Obstructed(
        endpoint.obstacle(),
        format!("{verb} for {endpoint}, which {holder} holds"),
    );
    Some(Blocker::of_field(cause, step.object(), endpoint.path()))
}
