//! What may change in a bare Pod: `ValidatePodUpdate`.

use super::rule::{Rule, Update, erase, erase_in};
use crate::object::{Value, is_empty, items, members};

pub const POD: &[Rule] = &[
    Rule::fixed(&["spec"]).except(erase_mutable_parts),
    // The rest limit how those parts may change.
    Rule::fixed(&["spec", "activeDeadlineSeconds"]).when(extends_the_deadline),
    Rule::fixed(&["spec", "tolerations"]).when(drops_a_toleration),
    Rule::fixed(&["spec", "schedulingGates"]).when(adds_a_gate),
    Rule::fixed(&["spec", "nodeSelector"])
        .when(|update| is_gated(update) && widens_the_selector(update)),
    Rule::fixed(&["spec", "affinity", "nodeAffinity"])
        .when(|update| is_gated(update) && widens_the_affinity(update)),
    Rule::fixed(&["metadata", "annotations"]).when(changes_a_fixed_annotation),
];

fn is_gated(update: &Update<'_>) -> bool {
    !is_empty(&update.before["spec"]["schedulingGates"])
}

fn erase_mutable_parts(update: &Update<'_>, spec: &mut Value) {
    erase(spec, &["activeDeadlineSeconds", "tolerations", "schedulingGates"]);
    erase_in(spec, "/containers", &["image"]);
    erase_in(spec, "/initContainers", &["image"]);
    if is_gated(update) {
        erase_choice_of_nodes(spec);
    }
}

pub fn erase_choice_of_nodes(spec: &mut Value) {
    erase(spec, &["nodeSelector"]);
    erase_in(spec, "/affinity", &["nodeAffinity"]);
    if is_empty(&spec["affinity"]) {
        erase(spec, &["affinity"]);
    }
}

fn extends_the_deadline(update: &Update<'_>) -> bool {
    match (update.old.as_i64(), update.new.as_i64()) {
        (Some(old), Some(new)) => new > old,
        (old, _) => old.is_some(),
    }
}

/// `validateOnlyAddedTolerations`
fn drops_a_toleration(update: &Update<'_>) -> bool {
    let [mut old, mut new] = [update.old.clone(), update.new.clone()];
    erase(&mut old, &["tolerationSeconds"]);
    erase(&mut new, &["tolerationSeconds"]);
    items(&old).iter().any(|toleration| !items(&new).contains(toleration))
}

fn adds_a_gate(update: &Update<'_>) -> bool {
    items(update.new).iter().any(|gate| !items(update.old).contains(gate))
}

fn widens_the_selector(update: &Update<'_>) -> bool {
    members(update.old).any(|(key, value)| update.new[key] != *value)
}

/// `validateNodeAffinityMutation`: each required term must stay, and may only grow at its end.
fn widens_the_affinity(update: &Update<'_>) -> bool {
    let [old, new] = [update.old, update.new].map(|affinity| {
        items(&affinity["requiredDuringSchedulingIgnoredDuringExecution"]["nodeSelectorTerms"])
    });
    if !old.is_empty() && old.len() != new.len() {
        return true;
    }
    for (old, new) in old.iter().zip(new) {
        let keeps = |list: &str| items(&new[list]).starts_with(items(&old[list]));
        if !keeps("matchExpressions") || !keeps("matchFields") || is_empty(old) != is_empty(new) {
            return true;
        }
    }
    false
}

/// `ValidatePodSpecificAnnotationUpdates`
fn changes_a_fixed_annotation(update: &Update<'_>) -> bool {
    for (key, _) in members(update.old).chain(members(update.new)) {
        let is_fixed = key.starts_with("container.apparmor.security.beta.kubernetes.io/")
            || key == "kubernetes.io/config.mirror";
        if is_fixed && update.old[key] != update.new[key] {
            return true;
        }
    }
    false
}
