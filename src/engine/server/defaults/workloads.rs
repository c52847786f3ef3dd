//! The defaults of the groups `apps`, `batch` and `autoscaling`.

use crate::engine::server::fields::{fill, fill_text, has, is, map_in, maps_in};
use crate::object::{Map, json, map_at};

pub fn apps(type_name: &str, fields: &mut Map, minor_version: u32) {
    match type_name {
        "DeploymentSpec" => {
            fill(fields, "replicas", 1);
            fill(fields, "revisionHistoryLimit", 10);
            fill(fields, "progressDeadlineSeconds", 600);
        }
        "DeploymentStrategy" | "DaemonSetUpdateStrategy" => {
            fill(fields, "type", "RollingUpdate");
            if is(fields, "type", "RollingUpdate") {
                fill(fields, "rollingUpdate", Map::new());
            }
        }
        "RollingUpdateDeployment" => {
            fill(fields, "maxUnavailable", "25%");
            fill(fields, "maxSurge", "25%");
        }
        "DaemonSetSpec" => fill(fields, "revisionHistoryLimit", 10),
        "RollingUpdateDaemonSet" => {
            fill(fields, "maxUnavailable", 1);
            fill(fields, "maxSurge", 0);
        }
        "ReplicaSetSpec" => fill(fields, "replicas", 1),
        "StatefulSetSpec" => stateful_set(fields),
        "StatefulSetUpdateStrategy" if !has(fields, "type") => {
            fill(fields, "type", "RollingUpdate");
            fill(fields, "rollingUpdate", Map::new());
        }
        "RollingUpdateStatefulSetStrategy" => {
            fill(fields, "partition", 0);
            // The gate MaxUnavailableStatefulSet.
            if minor_version >= 37 {
                fill(fields, "maxUnavailable", 1);
            }
        }
        "StatefulSetPersistentVolumeClaimRetentionPolicy" => {
            fill(fields, "whenDeleted", "Retain");
            fill(fields, "whenScaled", "Retain");
        }
        _ => {}
    }
}

fn stateful_set(spec: &mut Map) {
    fill(spec, "replicas", 1);
    fill(spec, "revisionHistoryLimit", 10);
    fill(spec, "podManagementPolicy", "OrderedReady");
    fill(spec, "persistentVolumeClaimRetentionPolicy", Map::new());
    for claim in maps_in(spec, "volumeClaimTemplates") {
        claim.insert("apiVersion".into(), "v1".into());
        claim.insert("kind".into(), "PersistentVolumeClaim".into());
        fill_text(map_at(claim, "status"), "phase", "Pending");
    }
}

pub fn batch(type_name: &str, fields: &mut Map) {
    match type_name {
        // A CronJob's template has the same spec, and gets none of these.
        "Job" => job(map_at(fields, "spec")),
        "PodFailurePolicyOnPodConditionsPattern" => fill_text(fields, "status", "True"),
        "CronJobSpec" => {
            fill(fields, "concurrencyPolicy", "Allow");
            fill(fields, "suspend", false);
            fill(fields, "successfulJobsHistoryLimit", 3);
            fill(fields, "failedJobsHistoryLimit", 1);
        }
        _ => {}
    }
}

fn job(spec: &mut Map) {
    if !has(spec, "parallelism") {
        fill(spec, "completions", 1);
        fill(spec, "parallelism", 1);
    }
    let backoff_limit = if has(spec, "backoffLimitPerIndex") { i32::MAX } else { 6 };
    fill(spec, "backoffLimit", backoff_limit);
    let replacement = if has(spec, "podFailurePolicy") { "Failed" } else { "TerminatingOrFailed" };
    fill(spec, "podReplacementPolicy", replacement);
    fill(spec, "completionMode", "NonIndexed");
    fill(spec, "suspend", false);
    fill(spec, "manualSelector", false);
}

/// Takes the type's name with its group and version, as the two versions differ.
pub fn autoscaling(type_name: &str, fields: &mut Map) {
    match type_name {
        "autoscaling.v1.HorizontalPodAutoscalerSpec" => {
            fill(fields, "minReplicas", 1);
            // The object is stored as v2, whose default comes back.
            fill(fields, "targetCPUUtilizationPercentage", 80);
        }
        "autoscaling.v2.HorizontalPodAutoscalerSpec" => {
            fill(fields, "minReplicas", 1);
            let cpu =
                json!({"name": "cpu", "target": {"type": "Utilization", "averageUtilization": 80}});
            fill(fields, "metrics", json!([{"type": "Resource", "resource": cpu}]));
            if let Some(behavior) = map_in(fields, "behavior") {
                scaling_behavior(behavior);
            }
        }
        _ => {}
    }
}

fn scaling_behavior(behavior: &mut Map) {
    let policy =
        |kind: &str, value: u32| json!({"type": kind, "value": value, "periodSeconds": 15});
    let up = map_at(behavior, "scaleUp");
    fill(up, "stabilizationWindowSeconds", 0);
    fill(up, "selectPolicy", "Max");
    fill(up, "policies", [policy("Pods", 4), policy("Percent", 100)]);
    let down = map_at(behavior, "scaleDown");
    fill(down, "selectPolicy", "Max");
    fill(down, "policies", [policy("Percent", 100)]);
}
