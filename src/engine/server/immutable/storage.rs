//! The fixed fields of volumes, claims and the group `storage.k8s.io`.

use super::rule::{Rule, Update, amount, erase, erase_in};
use crate::object::{Value, annotation, items};

/// How a claim named its class before there was a field for it.
const CLASS_ANNOTATION: &str = "volume.beta.kubernetes.io/storage-class";

/// `ValidatePersistentVolumeClaimUpdate`
pub const CLAIM: &[Rule] = &[
    Rule::fixed(&["spec"]).except(erase_mutable_parts_of_claim),
    // The rest limit how those parts may change.
    Rule::fixed_once_set(&["spec", "volumeName"]),
    Rule::fixed(&["spec", "storageClassName"])
        .when(|update| !names_its_class_at_last(update.before, update.after)),
    Rule::fixed(&["spec", "resources", "requests", "storage"])
        .when(|update| is_bound(update) && shrinks(update)),
    Rule::fixed(&["spec", "volumeAttributesClassName"]).when(drops_applied_attributes),
    Rule::fixed(&["metadata", "annotations", CLASS_ANNOTATION]).when(|update| {
        !(update.new.is_null() && names_its_class_at_last(update.before, update.after))
    }),
];

fn is_bound(update: &Update<'_>) -> bool {
    update.status["phase"] == "Bound"
}

fn erase_mutable_parts_of_claim(update: &Update<'_>, spec: &mut Value) {
    erase(spec, &["volumeName", "storageClassName"]);
    if is_bound(update) {
        erase(spec, &["volumeAttributesClassName"]);
        erase_in(spec, "/resources/requests", &["storage"]);
    }
}

/// `validateStorageClassUpgradeFromNil`: a claim may gain a class that agrees with its annotation.
fn names_its_class_at_last(before: &Value, after: &Value) -> bool {
    let Some(class) = after["spec"]["storageClassName"].as_str() else { return false };
    before["spec"]["storageClassName"].is_null()
        && annotation(before, CLASS_ANNOTATION).is_none_or(|annotated| annotated == class)
}

/// From 1.32, a request that is not met yet may be lowered to anything above the present size.
fn shrinks(update: &Update<'_>) -> bool {
    let new = amount(update.new);
    let may_recover =
        update.minor_version >= 32 && new > amount(&update.status["capacity"]["storage"]);
    new < amount(update.old) && !may_recover
}

fn drops_applied_attributes(update: &Update<'_>) -> bool {
    let is_applied = !update.status["currentVolumeAttributesClassName"].is_null();
    is_applied && (update.new.is_null() || update.new == "")
}

/// `ValidatePersistentVolumeUpdate`
pub const VOLUME: &[Rule] = &[
    Rule::fixed(&["spec"]).except(erase_all_but_source_and_mode),
    Rule::fixed_once_set(&["spec", "csi", "controllerExpandSecretRef"]),
    Rule::fixed(&["spec", "nodeAffinity"]).when(moves_the_volume),
    Rule::fixed(&["spec", "volumeAttributesClassName"])
        .when(|update| update.new.is_null() || update.minor_version < 31),
];

fn erase_all_but_source_and_mode(_: &Update<'_>, spec: &mut Value) {
    erase(spec, &["accessModes", "capacity", "claimRef", "mountOptions", "nodeAffinity"]);
    erase(
        spec,
        &["persistentVolumeReclaimPolicy", "storageClassName", "volumeAttributesClassName"],
    );
    erase_in(spec, "/csi", &["controllerExpandSecretRef"]);
}

/// The labels of nodes that had another name in beta, by that name.
const GRADUATED_LABELS: [(&str, &str); 5] = [
    ("beta.kubernetes.io/arch", "kubernetes.io/arch"),
    ("beta.kubernetes.io/instance-type", "node.kubernetes.io/instance-type"),
    ("beta.kubernetes.io/os", "kubernetes.io/os"),
    ("failure-domain.beta.kubernetes.io/region", "topology.kubernetes.io/region"),
    ("failure-domain.beta.kubernetes.io/zone", "topology.kubernetes.io/zone"),
];

/// `validatePvNodeAffinity`: an affinity may be added, and its labels may leave beta.
fn moves_the_volume(update: &Update<'_>) -> bool {
    !update.old.is_null() && !is_same_or_graduated(update.old, update.new)
}

fn is_same_or_graduated(old: &Value, new: &Value) -> bool {
    match (old, new) {
        (Value::Object(old), Value::Object(new)) => {
            old.keys().eq(new.keys())
                && old.iter().all(|(name, member)| is_same_or_graduated(member, &new[name]))
        }
        (Value::Array(old), Value::Array(new)) => {
            old.len() == new.len()
                && old.iter().zip(new).all(|(old, new)| is_same_or_graduated(old, new))
        }
        _ => {
            old == new || GRADUATED_LABELS.iter().any(|(beta, stable)| old == beta && new == stable)
        }
    }
}

pub const CLASS: &[Rule] = &[
    Rule::fixed(&["parameters"]),
    Rule::fixed(&["provisioner"]),
    Rule::fixed(&["reclaimPolicy"]),
    Rule::fixed(&["volumeBindingMode"]),
];

pub const ATTRIBUTES_CLASS: &[Rule] = &[Rule::fixed(&["driverName"]), Rule::fixed(&["parameters"])];

pub const CSI_CAPACITY: &[Rule] =
    &[Rule::fixed(&["nodeTopology"]), Rule::fixed(&["storageClassName"])];

pub const CSI_DRIVER: &[Rule] = &[
    Rule::fixed(&["spec", "attachRequired"]),
    Rule::fixed(&["spec", "volumeLifecycleModes"]),
    Rule::fixed(&["spec", "fsGroupPolicy"]).when(|update| update.minor_version < 30),
    Rule::fixed(&["spec", "podInfoOnMount"]).when(|update| update.minor_version < 30),
];

pub const CSI_NODE: &[Rule] = &[Rule::fixed(&["spec", "drivers"]).when(changes_a_driver)];

/// Drivers may come and go. From 1.35, so may a driver's limit on volumes.
fn changes_a_driver(update: &Update<'_>) -> bool {
    let [mut old, mut new] = [update.old.clone(), update.new.clone()];
    if update.minor_version >= 35 {
        erase(&mut old, &["allocatable"]);
        erase(&mut new, &["allocatable"]);
    }
    items(&old)
        .iter()
        .any(|old| items(&new).iter().any(|new| new["name"] == old["name"] && new != old))
}
