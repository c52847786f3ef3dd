//! Gives each resource the namespace that Helm will use.

use super::live::Snapshot;
use super::manifest::Manifest;
use super::resource::{Resource, defines};
use crate::object::ObjectRef;
use std::collections::HashMap;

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
        let is_namespaced = is_namespaced(&resource.object, cluster, definitions);
        place(&mut resource.object, is_namespaced, namespace);
    }
}

/// Settles a manifest's namespaces where there is no cluster to ask about its kinds.
pub fn with_namespaces(mut manifest: Manifest, namespace: &str) -> Manifest {
    let definitions: Vec<_> =
        manifest.resources.iter().filter(|resource| resource.object.is_crd()).cloned().collect();
    resolve_namespaces(manifest.all_mut(), namespace, &Snapshot::default(), &definitions);
    manifest
}

/// Gives each kind the scope that it has in `settled`, whose namespaces are resolved.
pub fn resolve_like(mut manifest: Manifest, settled: &Manifest, namespace: &str) -> Manifest {
    let objects = settled.all().map(|resource| &resource.object);
    let scopes: HashMap<_, _> = objects
        .map(|object| ((object.group(), &*object.kind), !object.namespace.is_empty()))
        .collect();
    for Resource { object, .. } in manifest.all_mut() {
        let known = scopes.get(&(object.group(), &*object.kind)).copied();
        let is_namespaced = known.unwrap_or_else(|| !CLUSTER_SCOPED.contains(&&*object.kind));
        place(object, is_namespaced, namespace);
    }
    manifest
}

fn place(object: &mut ObjectRef, is_namespaced: bool, namespace: &str) {
    if !is_namespaced {
        object.namespace.clear();
    } else if object.namespace.is_empty() {
        namespace.clone_into(&mut object.namespace);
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
