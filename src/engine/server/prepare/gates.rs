//! The feature gates that hide fields, with the defaults in `pkg/features/kube_features.go` of
//! Kubernetes 1.29 to 1.37.

use crate::engine::server::fields::{CONTAINER_LISTS, get, has, is, map_in, maps_in};
use crate::model::schema::Shape;
use crate::object::{Map, Value, items};
use std::ops::Range;

/// For a gate that is still off in the newest version that we know.
const NOT_YET: u32 = 38;

/// From this version on, no field of a CRD is dropped.
pub const LAST_CRD_GATE: u32 = 31;

pub struct FeatureGate {
    /// The minor versions that drop its fields. It is on by default from the end of this range.
    pub off: Range<u32>,
    fields: &'static [Field],
    /// For a gate that does more than remove its fields. It gets each struct that could have one.
    pub special_drop: Option<fn(&mut Map)>,
}

/// A type's name, and the way from there to the field, through any lists.
type Field = (&'static str, &'static [&'static str]);

impl FeatureGate {
    /// For a gate whose fields older versions store or refuse, but do not drop.
    const fn off_from(self, minor_version: u32) -> Self {
        Self { off: minor_version..self.off.end, ..self }
    }

    /// The ways to its fields from a struct of this type.
    pub fn paths_in(&self, shape: Shape<'_>) -> impl Iterator<Item = &'static [&'static str]> {
        let (_, type_name) = shape.group_and_name();
        self.fields.iter().filter(move |(owner, _)| *owner == type_name).map(|(_, path)| *path)
    }
}

const fn gate(on_from: u32, fields: &'static [Field]) -> FeatureGate {
    FeatureGate { off: 0..on_from, fields, special_drop: None }
}

const fn special_gate(
    on_from: u32,
    fields: &'static [Field],
    special_drop: fn(&mut Map),
) -> FeatureGate {
    FeatureGate { off: 0..on_from, fields, special_drop: Some(special_drop) }
}

pub const GATES: &[FeatureGate] = &[
    // PodLifecycleSleepAction
    gate(30, &[("LifecycleHandler", &["sleep"])]),
    // CRDValidationRatcheting
    gate(30, &[("ValidationRule", &["optionalOldSelf"])]),
    // CustomResourceFieldSelectors
    gate(LAST_CRD_GATE, &[("CustomResourceDefinitionVersion", &["selectableFields"])]),
    // RecursiveReadOnlyMounts
    gate(31, &[("VolumeMount", &["recursiveReadOnly"])]),
    // MatchLabelKeysInPodAffinity
    gate(
        31,
        &[("PodAffinityTerm", &["matchLabelKeys"]), ("PodAffinityTerm", &["mismatchLabelKeys"])],
    ),
    // JobSuccessPolicy
    gate(31, &[("Job", &["spec", "successPolicy"])]),
    // ServiceTrafficDistribution
    gate(31, &[("ServiceSpec", &["trafficDistribution"])]),
    // InPlacePodVerticalScaling
    gate(33, &[("Container", &["resizePolicy"])]),
    // ProcMountType
    special_gate(33, &[("SecurityContext", &["procMount"])], reset_proc_mount),
    // SELinuxChangePolicy
    gate(33, &[("PodSecurityContext", &["seLinuxChangePolicy"])]),
    // SupplementalGroupsPolicy
    gate(33, &[("PodSecurityContext", &["supplementalGroupsPolicy"])]),
    // UserNamespacesSupport
    gate(33, &[("PodSpec", &["hostUsers"])]),
    // DynamicResourceAllocation
    gate(34, &[("PodSpec", &["resourceClaims"]), ("ResourceRequirements", &["claims"])]),
    // PreferSameTrafficDistribution
    gate(34, &[("EndpointHints", &["forNodes"])]),
    // PodLevelResources
    gate(34, &[("PodSpec", &["resources"])]),
    // VolumeAttributesClass
    gate(34, &[("PersistentVolume", &["spec", "volumeAttributesClassName"])]).off_from(31),
    gate(34, &[("PersistentVolumeClaim", &["spec", "volumeAttributesClassName"])]),
    // ContainerRestartRules
    special_gate(
        35,
        &[
            ("PodSpec", &["containers", "restartPolicy"]),
            ("PodSpec", &["containers", "restartPolicyRules"]),
            ("PodSpec", &["initContainers", "restartPolicyRules"]),
        ],
        drop_restart_rules,
    )
    .off_from(34),
    // EnvFiles
    gate(35, &[("EnvVarSource", &["fileKeyRef"])]),
    // HostnameOverride
    gate(35, &[("PodSpec", &["hostnameOverride"])]),
    // HPAConfigurableTolerance
    gate(35, &[("HPAScalingRules", &["tolerance"])]),
    // ImageVolume
    special_gate(35, &[("PodSpec", &["volumes", "image"])], drop_image_volumes),
    // MutableCSINodeAllocatableCount
    gate(35, &[("CSIDriverSpec", &["nodeAllocatableUpdatePeriodSeconds"])]),
    // DRAConsumableCapacity
    gate(
        36,
        &[
            ("Device", &["allowMultipleAllocations"]),
            ("DeviceCapacity", &["requestPolicy"]),
            ("DeviceSubRequest", &["capacity"]),
            ("ExactDeviceRequest", &["capacity"]),
        ],
    ),
    // DRADeviceBindingConditions
    gate(
        36,
        &[
            ("Device", &["bindingConditions"]),
            ("Device", &["bindingFailureConditions"]),
            ("Device", &["bindsToNode"]),
        ],
    ),
    // DRADeviceTaints. The server leaves the tolerations of requests alone.
    gate(36, &[("Device", &["taints"])]),
    // DRAExtendedResource
    gate(36, &[("DeviceClassSpec", &["extendedResourceName"])]),
    // DRAPartitionableDevices
    gate(
        36,
        &[
            ("Device", &["allNodes"]),
            ("Device", &["consumesCounters"]),
            ("Device", &["nodeName"]),
            ("Device", &["nodeSelector"]),
            ("ResourceSliceSpec", &["perDeviceNodeSelection"]),
            ("ResourceSliceSpec", &["sharedCounters"]),
        ],
    ),
    // ClusterTrustBundleProjection
    gate(37, &[("VolumeProjection", &["clusterTrustBundle"])]),
    // MaxUnavailableStatefulSet
    gate(37, &[("RollingUpdateStatefulSetStrategy", &["maxUnavailable"])]),
    // PodCertificateRequest
    gate(37, &[("VolumeProjection", &["podCertificate"])]),
    // VolumeLimitScaling
    gate(37, &[("CSIDriverSpec", &["preventPodSchedulingIfMissing"])]),
    // AtomicWriteVolumeUserFields
    gate(
        NOT_YET,
        &[
            ("ClusterTrustBundleProjection", &["user"]),
            ("ConfigMapVolumeSource", &["defaultUser"]),
            ("DownwardAPIVolumeFile", &["user"]),
            ("DownwardAPIVolumeSource", &["defaultUser"]),
            ("KeyToPath", &["user"]),
            ("PodCertificateProjection", &["user"]),
            ("ProjectedVolumeSource", &["defaultUser"]),
            ("SecretVolumeSource", &["defaultUser"]),
            ("ServiceAccountTokenProjection", &["user"]),
        ],
    ),
    // ContainerStopSignals
    gate(NOT_YET, &[("Lifecycle", &["stopSignal"])]),
    // CoordinatedLeaderElection
    gate(NOT_YET, &[("LeaseSpec", &["preferredHolder"]), ("LeaseSpec", &["strategy"])]),
    // CrossNamespaceVolumeDataSource
    special_gate(
        NOT_YET,
        &[("PersistentVolumeClaim", &["spec", "dataSourceRef", "namespace"])],
        drop_foreign_source,
    ),
    // DRADerivedAttributes
    gate(
        NOT_YET,
        &[
            ("DeviceSubRequest", &["derivedAttributes"]),
            ("ExactDeviceRequest", &["derivedAttributes"]),
        ],
    ),
    // DRADeviceCompatibilityGroups
    gate(NOT_YET, &[("DeviceCounterConsumption", &["compatibilityGroups"])]),
    // DRAListTypeAttributes
    gate(
        NOT_YET,
        &[
            ("DeviceAttribute", &["bools"]),
            ("DeviceAttribute", &["ints"]),
            ("DeviceAttribute", &["strings"]),
            ("DeviceAttribute", &["versions"]),
        ],
    ),
    // DRANodeAllocatableResources
    gate(NOT_YET, &[("Device", &["nodeAllocatableResources"])]),
    // DRAOptionalNodeOperations
    gate(NOT_YET, &[("ResourceSliceSpec", &["skipNodeOperations"])]),
    // DRAPartitionableDevicesType
    gate(NOT_YET, &[("ResourceSliceSpec", &["partitionTypeAttribute"])]),
    // DynamicKubeletConfig, which was withdrawn
    gate(u32::MAX, &[("NodeSpec", &["configSource"])]),
    // EmptyDirVolumeMode
    gate(NOT_YET, &[("EmptyDirVolumeSource", &["mode"])]),
    // EvictionRequestAPI
    gate(NOT_YET, &[("PodSpec", &["evictionResponders"])]),
    // GenericWorkload
    gate(NOT_YET, &[("PodSpec", &["schedulingGroup"]), ("PodSpec", &["workloadRef"])]),
    // GRPCContainerProbeTLS
    gate(NOT_YET, &[("GRPCAction", &["mode"])]),
    // H2CContainerProbe
    gate(NOT_YET, &[("HTTPGetAction", &["protocol"])]),
    // InPlacePodVerticalScalingSchedulerPreemption
    gate(NOT_YET, &[("NodeSpec", &["podPreemptionPolicy"])]),
    // VolumeBindMountOptions
    gate(NOT_YET, &[("VolumeMount", &["bindMountOptions"])]),
    // WorkloadWithJob
    gate(NOT_YET, &[("JobSpec", &["scheduling"])]),
];

/// `dropContainerRestartRules`: only a sidecar keeps its policy.
fn drop_restart_rules(pod: &mut Map) {
    for list in CONTAINER_LISTS {
        for container in maps_in(pod, list) {
            container.remove("restartPolicyRules");
            if list == "containers" || !is(container, "restartPolicy", "Always") {
                container.remove("restartPolicy");
            }
        }
    }
}

/// `dropImageVolumes`: the whole volume goes, with its mounts.
fn drop_image_volumes(pod: &mut Map) {
    let mut names = Vec::new();
    for volume in items(get(pod, "volumes")) {
        if !volume["image"].is_null() {
            names.push(volume["name"].clone());
        }
    }
    remove_named(pod, "volumes", &names);
    for list in CONTAINER_LISTS {
        for container in maps_in(pod, list) {
            remove_named(container, "volumeMounts", &names);
        }
    }
}

fn remove_named(fields: &mut Map, list_name: &str, names: &[Value]) {
    let Some(Value::Array(list)) = fields.get_mut(list_name) else { return };
    list.retain(|item| !names.contains(&item["name"]));
    if list.is_empty() {
        fields.remove(list_name);
    }
}

fn reset_proc_mount(security_context: &mut Map) {
    if has(security_context, "procMount") {
        security_context.insert("procMount".into(), "Default".into());
    }
}

fn drop_foreign_source(claim: &mut Map) {
    if let Some(spec) = map_in(claim, "spec")
        && get(spec, "dataSourceRef")["namespace"].as_str().is_some_and(|name| !name.is_empty())
    {
        spec.remove("dataSourceRef");
    }
}
