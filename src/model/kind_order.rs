//! The order in which Helm 4 writes a manifest's objects (`release/v1/util/kind_sorter.go`, 4.2.0).

use super::resource::Resource;

const INSTALL_ORDER: [&str; 33] = [
    "PriorityClass",
    "Namespace",
    "NetworkPolicy",
    "ResourceQuota",
    "LimitRange",
    "PodSecurityPolicy",
    "PodDisruptionBudget",
    "ServiceAccount",
    "Secret",
    "ConfigMap",
    "StorageClass",
    "PersistentVolume",
    "PersistentVolumeClaim",
    "CustomResourceDefinition",
    "ClusterRole",
    "ClusterRoleBinding",
    "Role",
    "RoleBinding",
    "Service",
    "DaemonSet",
    "Pod",
    "ReplicationController",
    "ReplicaSet",
    "Deployment",
    "HorizontalPodAutoscaler",
    "StatefulSet",
    "Job",
    "CronJob",
    "IngressClass",
    "Ingress",
    "APIService",
    "MutatingWebhookConfiguration",
    "ValidatingWebhookConfiguration",
];

/// Other kinds come last, by name. Helm sorts whole documents, so a list's items count as a `List`.
pub fn sort_for_install(resources: &mut [Resource]) {
    resources.sort_by_cached_key(|resource| {
        let kind = if resource.in_list { "List" } else { &resource.object.kind };
        let rank = INSTALL_ORDER.iter().position(|known| *known == kind);
        (rank.unwrap_or(INSTALL_ORDER.len()), kind.to_owned())
    });
}
