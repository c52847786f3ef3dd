//! The defaults of pods and pod templates.

use crate::engine::server::fields::{
    CONTAINER_LISTS, fill, fill_all, get, has, map_in, maps_in, text,
};
use crate::object::{Map, is_empty, is_zero, map_at};

pub fn apply(type_name: &str, fields: &mut Map) {
    match type_name {
        "Pod" => bare_pod(map_at(fields, "spec")),
        "PodSpec" => {
            fill(fields, "dnsPolicy", "ClusterFirst");
            fill(fields, "restartPolicy", "Always");
            fill(fields, "schedulerName", "default-scheduler");
            fill(fields, "securityContext", Map::new());
            fill(fields, "terminationGracePeriodSeconds", 30);
            service_account_alias(fields);
        }
        "Container" | "EphemeralContainer" => {
            fill(fields, "imagePullPolicy", pull_policy(text(fields, "image")));
            fill(fields, "terminationMessagePath", "/dev/termination-log");
            fill(fields, "terminationMessagePolicy", "File");
        }
        "Probe" => {
            fill(fields, "timeoutSeconds", 1);
            fill(fields, "periodSeconds", 10);
            fill(fields, "successThreshold", 1);
            fill(fields, "failureThreshold", 3);
        }
        "HTTPGetAction" => {
            fill(fields, "path", "/");
            fill(fields, "scheme", "HTTP");
        }
        "GRPCAction" => fill(fields, "service", ""),
        "ObjectFieldSelector" => fill(fields, "apiVersion", "v1"),
        "ResourceFieldSelector" => fill(fields, "divisor", "0"),
        "Volume" if fields.keys().all(|key| key == "name") => fill(fields, "emptyDir", Map::new()),
        "SecretVolumeSource"
        | "ConfigMapVolumeSource"
        | "DownwardAPIVolumeSource"
        | "ProjectedVolumeSource" => fill(fields, "defaultMode", 0o644),
        "ServiceAccountTokenProjection" => fill(fields, "expirationSeconds", 3600),
        "HostPathVolumeSource" => fill(fields, "type", ""),
        "ImageVolumeSource" => fill(fields, "pullPolicy", pull_policy(text(fields, "reference"))),
        _ => storage_plugin(type_name, fields),
    }
}

/// From 1.31 the OpenAPI states these too.
fn storage_plugin(type_name: &str, fields: &mut Map) {
    match type_name {
        "AzureDiskVolumeSource" => {
            fill(fields, "cachingMode", "ReadWrite");
            fill(fields, "fsType", "ext4");
            fill(fields, "kind", "Shared");
            fill(fields, "readOnly", false);
        }
        "ISCSIVolumeSource" | "ISCSIPersistentVolumeSource" => {
            fill(fields, "iscsiInterface", "default")
        }
        "RBDVolumeSource" | "RBDPersistentVolumeSource" => {
            fill(fields, "keyring", "/etc/ceph/keyring");
            fill(fields, "pool", "rbd");
            fill(fields, "user", "admin");
        }
        "ScaleIOVolumeSource" | "ScaleIOPersistentVolumeSource" => {
            fill(fields, "fsType", "xfs");
            fill(fields, "storageMode", "ThinProvisioned");
        }
        _ => {}
    }
}

/// An image with neither a tag nor a digest means `latest`, unless its name cannot be parsed.
fn pull_policy(image: &str) -> &'static str {
    let (name, digest) = image.split_once('@').unwrap_or((image, ""));
    let last = name.rsplit('/').next().unwrap_or_default();
    let (repository, tag) = last.split_once(':').unwrap_or((last, ""));
    let is_allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || "._-".contains(c);
    let is_valid = !repository.is_empty() && repository.chars().all(is_allowed);
    let is_latest = tag == "latest" || (repository == last && digest.is_empty());
    if is_valid && is_latest { "Always" } else { "IfNotPresent" }
}

/// Each of the two names refills the other, so dropping one from a chart removes nothing.
fn service_account_alias(spec: &mut Map) {
    if let Some(name) = spec.get("serviceAccountName").or(spec.get("serviceAccount")).cloned() {
        spec.insert("serviceAccountName".into(), name.clone());
        spec.insert("serviceAccount".into(), name);
    }
}

/// What a Pod gets and a template does not.
fn bare_pod(spec: &mut Map) {
    fill(spec, "enableServiceLinks", true);
    if get(spec, "terminationGracePeriodSeconds").as_i64().is_some_and(i64::is_negative) {
        spec.insert("terminationGracePeriodSeconds".into(), 1.into());
    }
    let is_on_host = get(spec, "hostNetwork") == true;
    for list in CONTAINER_LISTS {
        for container in maps_in(spec, list) {
            if let Some(resources) = map_in(container, "resources")
                && !is_empty(get(resources, "limits"))
            {
                let limits = get(resources, "limits").clone();
                fill_all(map_at(resources, "requests"), &limits);
            }
            for port in maps_in(container, "ports") {
                if is_on_host && (!has(port, "hostPort") || is_zero(get(port, "hostPort"))) {
                    port.insert("hostPort".into(), get(port, "containerPort").clone());
                }
            }
        }
    }
}
