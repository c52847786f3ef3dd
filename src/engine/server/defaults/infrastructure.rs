//! The defaults of the groups for networks, devices, scheduling and storage.

use crate::engine::server::fields::{fill, has, is};
use crate::object::Map;

pub fn discovery(type_name: &str, fields: &mut Map) {
    if type_name == "EndpointPort" {
        fill(fields, "name", "");
        fill(fields, "protocol", "TCP");
    }
}

pub fn networking(type_name: &str, fields: &mut Map) {
    match type_name {
        "NetworkPolicyPort" => fill(fields, "protocol", "TCP"),
        "NetworkPolicySpec" if has(fields, "egress") => {
            fill(fields, "policyTypes", ["Ingress", "Egress"])
        }
        "NetworkPolicySpec" => fill(fields, "policyTypes", ["Ingress"]),
        "IngressClassParametersReference" => fill(fields, "scope", "Cluster"),
        _ => {}
    }
}

pub fn resource(type_name: &str, fields: &mut Map) {
    match type_name {
        "ExactDeviceRequest" | "DeviceSubRequest" => device_count(fields),
        // In v1beta1 a request names its class itself.
        "DeviceRequest" if has(fields, "deviceClassName") => device_count(fields),
        "Counter" | "DeviceCapacity" => fill(fields, "value", "0"),
        _ => {}
    }
}

fn device_count(request: &mut Map) {
    fill(request, "allocationMode", "ExactCount");
    if is(request, "allocationMode", "ExactCount") {
        fill(request, "count", 1);
    }
}

pub fn scheduling(type_name: &str, fields: &mut Map) {
    if type_name == "PriorityClass" {
        fill(fields, "preemptionPolicy", "PreemptLowerPriority");
    }
}

pub fn storage(type_name: &str, fields: &mut Map, minor_version: u32) {
    match type_name {
        "StorageClass" => {
            fill(fields, "reclaimPolicy", "Delete");
            fill(fields, "volumeBindingMode", "Immediate");
        }
        "CSIDriverSpec" => {
            fill(fields, "attachRequired", true);
            fill(fields, "fsGroupPolicy", "ReadWriteOnceWithFSType");
            fill(fields, "volumeLifecycleModes", ["Persistent"]);
            for switch in ["podInfoOnMount", "requiresRepublish", "seLinuxMount", "storageCapacity"]
            {
                fill(fields, switch, false);
            }
            // The gate VolumeLimitScaling.
            if minor_version >= 37 {
                fill(fields, "preventPodSchedulingIfMissing", false);
            }
        }
        _ => {}
    }
}
