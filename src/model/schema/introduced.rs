//! The minor version of Kubernetes that brought a kind or a field, from 1.30 to 1.37 of
//! `k8s.io/api`.
//!
//! Helm makes strategic patches with the Go types that it was built with, and they may be older
//! than the cluster's. Only stable APIs are listed, and only the fields that hold a map or a list,
//! as Helm looks up no others.

const KINDS: [(u32, &str); 15] = [
    (30, "admissionregistration.v1.ValidatingAdmissionPolicy"),
    (30, "admissionregistration.v1.ValidatingAdmissionPolicyBinding"),
    (33, "networking.v1.IPAddress"),
    (33, "networking.v1.ServiceCIDR"),
    (34, "resource.v1.DeviceClass"),
    (34, "resource.v1.ResourceClaim"),
    (34, "resource.v1.ResourceClaimTemplate"),
    (34, "resource.v1.ResourceSlice"),
    (34, "storage.v1.VolumeAttributesClass"),
    (36, "admissionregistration.v1.MutatingAdmissionPolicy"),
    (36, "admissionregistration.v1.MutatingAdmissionPolicyBinding"),
    (37, "certificates.v1.ClusterTrustBundle"),
    (37, "certificates.v1.PodCertificateRequest"),
    (37, "resource.v1.DeviceTaintRule"),
    (37, "storagemigration.v1.StorageVersionMigration"),
];

/// Those within a list that is replaced whole are left out, as a patch never looks inside it.
const FIELDS: [(u32, &str, &str); 13] = [
    (30, "batch.v1.JobSpec", "successPolicy"),
    (30, "core.v1.PodSecurityContext", "appArmorProfile"),
    (30, "core.v1.SecurityContext", "appArmorProfile"),
    (31, "core.v1.Volume", "image"),
    (32, "core.v1.PodSpec", "resources"),
    (34, "core.v1.Container", "restartPolicyRules"),
    (34, "core.v1.EnvVarSource", "fileKeyRef"),
    (35, "core.v1.PodSpec", "workloadRef"),
    (36, "core.v1.PodSpec", "schedulingGroup"),
    (37, "batch.v1.JobSpec", "scheduling"),
    (37, "core.v1.NodeSpec", "podPreemptionPolicy"),
    (37, "core.v1.PodSpec", "evictionResponders"),
    (37, "core.v1.VolumeMount", "bindMountOptions"),
];

pub fn is_kind_newer(type_name: &str, than: u32) -> bool {
    KINDS.iter().any(|(since, name)| *since > than && *name == type_name)
}

pub fn is_field_newer(type_name: &str, field: &str, than: u32) -> bool {
    FIELDS.iter().any(|(since, owner, name)| *since > than && *name == field && *owner == type_name)
}
