//! The fixed fields of the remaining built-in kinds.

use super::rule::{Rule, Update};
use crate::object::{Value, items};

pub const CONFIG_MAP: &[Rule] = &[
    Rule::fixed(&["data"]).when(is_sealed),
    Rule::fixed(&["binaryData"]).when(is_sealed),
    Rule::fixed(&["immutable"]).when(is_sealed),
];

pub const SECRET: &[Rule] = &[
    Rule::fixed(&["type"]),
    Rule::fixed(&["data"]).when(is_sealed),
    Rule::fixed(&["immutable"]).when(is_sealed),
];

fn is_sealed(update: &Update<'_>) -> bool {
    update.before["immutable"] == true
}

pub const SERVICE: &[Rule] = &[
    Rule::fixed(&["spec", "clusterIP"]).when(is_on_both_sides),
    // An address of a second family may come and go.
    Rule::fixed(&["spec", "clusterIPs"])
        .when(|update| changes_an_item(update) && !changes_the_cluster_ip(update)),
    Rule::fixed(&["spec", "ipFamilies"])
        .when(|update| changes_an_item(update) && !is_headless(update.before)),
    Rule::fixed(&["spec", "ipFamilies"]).when(drops_a_wanted_family),
    Rule::fixed(&["spec", "healthCheckNodePort"]).when(is_on_both_sides),
    Rule::fixed(&["spec", "loadBalancerClass"])
        .when(|update| is_balanced(update.before) && is_balanced(update.after)),
    // A Service stays headless when a write leaves out its `clusterIP`, and these types cannot be.
    Rule::fixed(&["spec", "type"]).when(|update| {
        is_headless(update.before)
            && is_headless(update.after)
            && (update.new == "NodePort" || is_balanced(update.after))
    }),
];

fn is_on_both_sides(update: &Update<'_>) -> bool {
    !update.old.is_null() && !update.new.is_null()
}

fn changes_an_item(update: &Update<'_>) -> bool {
    items(update.old).iter().zip(items(update.new)).any(|(old, new)| old != new)
}

fn changes_the_cluster_ip(update: &Update<'_>) -> bool {
    update.before["spec"]["clusterIP"] != update.after["spec"]["clusterIP"]
}

/// `initIPFamilyFields`: only the policy `SingleStack` releases the second family.
fn drops_a_wanted_family(update: &Update<'_>) -> bool {
    let is_reduced = items(update.old).len() == 2 && items(update.new).len() == 1;
    is_reduced && update.after["spec"]["ipFamilyPolicy"] != "SingleStack"
}

fn is_headless(service: &Value) -> bool {
    service["spec"]["clusterIP"] == "None"
}

fn is_balanced(service: &Value) -> bool {
    service["spec"]["type"] == "LoadBalancer"
}

/// A second range may be added.
pub const SERVICE_CIDR: &[Rule] = &[Rule::fixed(&["spec", "cidrs"])
    .when(|update| !items(update.new).starts_with(items(update.old)))];

pub const NODE: &[Rule] = &[
    Rule::fixed_once_set(&["spec", "podCIDRs"]),
    Rule::fixed_once_set(&["spec", "providerID"]),
    Rule::fixed(&["spec", "externalID"]),
];

pub const QUOTA: &[Rule] = &[Rule::fixed(&["spec", "scopes"]).when(differs_as_a_set)];

fn differs_as_a_set(update: &Update<'_>) -> bool {
    let (old, new) = (items(update.old), items(update.new));
    old.iter().any(|item| !new.contains(item)) || new.iter().any(|item| !old.contains(item))
}

pub const RESOURCE_SLICE: &[Rule] = &[
    Rule::fixed(&["spec", "driver"]),
    Rule::fixed(&["spec", "nodeName"]),
    Rule::fixed(&["spec", "pool", "name"]),
];

/// Through the core group, all of these may change.
pub const EVENT: &[Rule] = &[
    Rule::fixed(&["action"]),
    Rule::fixed(&["deprecatedCount"]),
    Rule::fixed(&["deprecatedFirstTimestamp"]),
    Rule::fixed(&["deprecatedLastTimestamp"]),
    Rule::fixed(&["deprecatedSource"]),
    Rule::fixed(&["eventTime"]),
    Rule::fixed(&["note"]),
    Rule::fixed(&["reason"]),
    Rule::fixed(&["regarding"]),
    Rule::fixed(&["related"]),
    Rule::fixed(&["reportingController"]),
    Rule::fixed(&["reportingInstance"]),
    Rule::fixed(&["type"]),
];
