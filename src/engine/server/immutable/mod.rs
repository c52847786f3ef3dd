//! The fields that the server does not let an update change. Each table ports its kind's
//! `Validate…Update` from Kubernetes 1.37, and says where older versions differ.

mod custom;
mod others;
mod pod;
mod rule;
mod storage;
mod workloads;

use super::fault::{Fault, Problem};
use crate::model::live::Live;
use crate::model::schema::Shape;
use crate::object::{FieldPath, Map, ObjectRef, Value};
use rule::Rule;

/// By API group and kind.
const TABLES: &[(&str, &str, &[Rule])] = &[
    ("", "ConfigMap", others::CONFIG_MAP),
    ("", "Node", others::NODE),
    ("", "PersistentVolume", storage::VOLUME),
    ("", "PersistentVolumeClaim", storage::CLAIM),
    ("", "Pod", pod::POD),
    ("", "ResourceQuota", others::QUOTA),
    ("", "Secret", others::SECRET),
    ("", "Service", others::SERVICE),
    ("apiextensions.k8s.io", "CustomResourceDefinition", custom::DEFINITION),
    ("apps", "ControllerRevision", &[Rule::fixed(&["data"])]),
    ("apps", "DaemonSet", workloads::SELECTOR),
    ("apps", "Deployment", workloads::SELECTOR),
    ("apps", "ReplicaSet", workloads::SELECTOR),
    ("apps", "StatefulSet", workloads::STATEFUL_SET),
    ("batch", "Job", workloads::JOB),
    ("certificates.k8s.io", "ClusterTrustBundle", &[Rule::fixed(&["spec", "signerName"])]),
    ("certificates.k8s.io", "PodCertificateRequest", WHOLE_SPEC),
    ("coordination.k8s.io", "LeaseCandidate", &[Rule::fixed(&["spec", "leaseName"])]),
    ("discovery.k8s.io", "EndpointSlice", &[Rule::fixed(&["addressType"])]),
    ("events.k8s.io", "Event", others::EVENT),
    ("networking.k8s.io", "IPAddress", &[Rule::fixed(&["spec", "parentRef"])]),
    ("networking.k8s.io", "IngressClass", &[Rule::fixed(&["spec", "controller"])]),
    ("networking.k8s.io", "ServiceCIDR", others::SERVICE_CIDR),
    ("node.k8s.io", "RuntimeClass", &[Rule::fixed(&["handler"])]),
    ("rbac.authorization.k8s.io", "ClusterRoleBinding", &[Rule::fixed(&["roleRef"])]),
    ("rbac.authorization.k8s.io", "RoleBinding", &[Rule::fixed(&["roleRef"])]),
    ("resource.k8s.io", "ResourceClaim", WHOLE_SPEC),
    ("resource.k8s.io", "ResourceClaimTemplate", WHOLE_SPEC),
    ("resource.k8s.io", "ResourceSlice", others::RESOURCE_SLICE),
    (
        "scheduling.k8s.io",
        "PriorityClass",
        &[Rule::fixed(&["value"]), Rule::fixed(&["preemptionPolicy"])],
    ),
    ("storage.k8s.io", "CSIDriver", storage::CSI_DRIVER),
    ("storage.k8s.io", "CSINode", storage::CSI_NODE),
    ("storage.k8s.io", "CSIStorageCapacity", storage::CSI_CAPACITY),
    ("storage.k8s.io", "StorageClass", storage::CLASS),
    ("storage.k8s.io", "VolumeAttachment", WHOLE_SPEC),
    ("storage.k8s.io", "VolumeAttributesClass", storage::ATTRIBUTES_CLASS),
    ("storagemigration.k8s.io", "StorageVersionMigration", WHOLE_SPEC),
];

const WHOLE_SPEC: &[Rule] = &[Rule::fixed(&["spec"])];

/// The paths at which `after` changes something that is fixed.
pub fn immutable_changes(
    object: &ObjectRef,
    live: &Live,
    after: &Value,
    shape: Shape<'_>,
) -> Vec<FieldPath> {
    let mut found = Vec::new();
    if let Some((_, _, rules)) = TABLES.iter().find(|(group, kind, _)| object.is(group, kind)) {
        for rule in *rules {
            found.extend(rule.broken_at(live, after, shape));
        }
    }
    if object.is_crd() {
        found.extend(custom::dropped_stored_versions(live, after));
    }
    if !shape.is_go {
        custom::sealed_by_schema(&live.body, after, shape, &FieldPath::default(), &mut found);
    }
    found.dedup();
    found
}

/// A few fixed maps are compared with `reflect.DeepEqual`, for which the `{}` of a write differs
/// from the absent map that it was stored as. `written` must not be normalised yet.
pub fn empty_map_for_none(
    object: &ObjectRef,
    written: &Value,
    before: &Value,
    minor_version: u32,
) -> Option<Fault> {
    let is_sealed = before["immutable"] == true;
    let field = match (object.group(), object.kind.as_str()) {
        ("", "ConfigMap") if is_sealed => "binaryData",
        ("", "Secret") if is_sealed => "data",
        ("storage.k8s.io", "StorageClass") if minor_version < 36 => "parameters",
        _ => return None,
    };
    if before[field].is_null() && written[field].as_object().is_some_and(Map::is_empty) {
        let problem =
            "is fixed, and the server takes an empty map for a change to it; leave it out";
        return Some(Fault::at(&[field], Problem::Invalid(problem)));
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::schema::Schema;

    #[test]
    fn every_rule_names_a_field_of_its_kind() {
        for (group, kind, rules) in TABLES {
            let shape_in = |version: &str| {
                let api_version = format!("{group}/{version}").trim_start_matches('/').to_owned();
                Schema::builtin().shape_of(&ObjectRef {
                    api_version,
                    kind: kind.to_string(),
                    ..ObjectRef::default()
                })
            };
            let root = ["v1", "v1beta1", "v1alpha1"].into_iter().find_map(shape_in);
            let root = root.unwrap_or_else(|| panic!("{group} has no {kind}"));
            for rule in *rules {
                let field = rule.path.iter().try_fold(root, |shape, name| shape.field(name));
                assert!(field.is_some(), "{kind} has no {:?}", rule.path);
            }
        }
    }
}
