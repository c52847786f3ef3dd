//! The resources of a Pod as a whole, which the server completes from those of its containers.

use crate::engine::server::fields::{CONTAINER_LISTS, fill, fill_all, get, has, map_in};
use crate::object::quantity::Quantity;
use crate::object::{Map, Value, items, map_at, text_of};

const RESOURCES: [&str; 2] = ["cpu", "memory"];

/// `defaultPodRequests` (1.34) and `DefaultPodLevelResources` (1.37), apart from huge pages.
pub fn fill_in(spec: &mut Map, minor_version: u32) {
    let Some(mut resources) = map_in(spec, "resources").cloned() else { return };
    let is_wanted =
        has(&resources, "limits") || (minor_version >= 37 && has(&resources, "requests"));
    if !is_wanted {
        return;
    }
    let limits = get(&resources, "limits").clone();
    let requests = map_at(&mut resources, "requests");
    for name in RESOURCES {
        if let Some(total) = total(spec, "requests", name) {
            fill(requests, name, total.canonical());
        }
    }
    fill_all(requests, &limits);

    for name in RESOURCES {
        if minor_version >= 37
            && is_limited_in_every_container(spec, name)
            && let Some(request) = quantity(&get(&resources, "requests")[name])
            && let Some(total) = total(spec, "limits", name)
        {
            fill(map_at(&mut resources, "limits"), name, total.max(request).canonical());
        }
    }
    spec.insert("resources".into(), resources.into());
}

fn quantity(value: &Value) -> Option<Quantity> {
    Quantity::parse(&text_of(value))
}

fn is_limited_in_every_container(spec: &Map, name: &str) -> bool {
    let mut containers = CONTAINER_LISTS.iter().flat_map(|list| items(get(spec, list)));
    containers.all(|container| !container["resources"]["limits"][name].is_null())
}

/// `AggregateContainerRequests`: the most that the containers need at any one time. An init
/// container runs alone, but for the sidecars that started before it.
fn total(spec: &Map, side: &str, name: &str) -> Option<Quantity> {
    let amount = |container: &Value| quantity(&container["resources"][side][name]);
    let (mut sidecars, mut peak) = (None, None);
    for container in items(get(spec, "initContainers")) {
        let with_sidecars = combine(amount(container), sidecars, Quantity::plus);
        peak = combine(peak, with_sidecars, Quantity::max);
        if container["restartPolicy"] == "Always" {
            sidecars = with_sidecars;
        }
    }
    let mut running = None;
    for container in items(get(spec, "containers")) {
        running = combine(running, amount(container), Quantity::plus);
    }
    combine(combine(running, sidecars, Quantity::plus), peak, Quantity::max)
}

fn combine(
    left: Option<Quantity>,
    right: Option<Quantity>,
    join: fn(Quantity, Quantity) -> Quantity,
) -> Option<Quantity> {
    match (left, right) {
        (Some(left), Some(right)) => Some(join(left, right)),
        _ => left.or(right),
    }
}
