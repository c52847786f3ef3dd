//! Gives each resource the namespace that Helm will use.

use super::live::Snapshot;
use super::resource::{Resource, defines};
use crate::object::ObjectRef;

/// The kinds without a namespace, for when there is no cluster to ask.
const CLUSTER_SCOPED: [&str; 27] = [
    "APIService",
    "CSIDriver",
    "CSINode",
    "CertificateSigningRequest",
    "ClusterRole",
    "ClusterRoleBinding",
    "CustomResourceDefinition",
    "DeviceClass",
    "FlowSchema",
    "IngressClass",
    "MutatingAdmissionPolicy",
    "MutatingAdmissionPolicyBinding",
    "MutatingWebhookConfiguration",
    "Namespace",
    "Node",
    "PersistentVolume",
    "PodSecurityPolicy",
    "PriorityClass",
    "PriorityLevelConfiguration",
    "RuntimeClass",
    "ServiceCIDR",
    "StorageClass",
    "ValidatingAdmissionPolicy",
    "ValidatingAdmissionPolicyBinding",
    "ValidatingWebhookConfiguration",
    "VolumeAttachment",
    "VolumeAttributesClass",
];

/// `definitions` are the CRDs that come with the resources, and tell the scope of kinds that the
/// cluster does not serve yet.
pub fn resolve_namespaces<'a>(
    resources: impl Iterator<Item = &'a mut Resource>,
    namespace: &str,
    cluster: &Snapshot,
    definitions: &[Resource],
) {
    for resource in resources {
        let object = &mut resource.object;
        if !is_namespaced(object, cluster, definitions) {
            object.namespace.clear();
        } else if object.namespace.is_empty() {
            namespace.clone_into(&mut object.namespace);
        }
    }
}

fn is_namespaced(object: &ObjectRef, cluster: &Snapshot, definitions: &[Resource]) -> bool {
    if let Some(kind) = cluster.kind(object) {
        return kind.namespaced;
    }
    match definitions.iter().find(|definition| defines(&definition.body, object)) {
        Some(definition) => definition.body["spec"]["scope"] == "Namespaced",
        None => !CLUSTER_SCOPED.contains(&object.kind.as_str()),
    }
}
