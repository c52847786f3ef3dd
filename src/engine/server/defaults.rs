//! The defaults of built-in types that their OpenAPI does not state.

use crate::object::{Map, is_zero, items, map_at, members, text_of};
use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};
use std::{collections::HashMap, sync::LazyLock};

/// Defaults that depend on nothing else, by type.
static CONSTANT: LazyLock<HashMap<&str, Value>> = LazyLock::new(|| {
    let table: Vec<(&str, Value)> = vec![
        (
            "core.v1.PodSpec",
            json!({"dnsPolicy": "ClusterFirst", "restartPolicy": "Always", "securityContext": {},
            "terminationGracePeriodSeconds": 30, "schedulerName": "default-scheduler"}),
        ),
        (
            "core.v1.Container core.v1.EphemeralContainer",
            json!({"terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File"}),
        ),
        (
            "core.v1.Probe",
            json!({"timeoutSeconds": 1, "periodSeconds": 10, "successThreshold": 1, "failureThreshold": 3}),
        ),
        ("core.v1.HTTPGetAction", json!({"path": "/", "scheme": "HTTP"})),
        ("core.v1.GRPCAction", json!({"service": ""})),
        ("core.v1.ObjectFieldSelector", json!({"apiVersion": "v1"})),
        ("core.v1.ResourceFieldSelector", json!({"divisor": "0"})),
        (
            "core.v1.SecretVolumeSource core.v1.ConfigMapVolumeSource core.v1.DownwardAPIVolumeSource core.v1.ProjectedVolumeSource",
            json!({"defaultMode": 420}),
        ),
        ("core.v1.ServiceAccountTokenProjection", json!({"expirationSeconds": 3600})),
        ("core.v1.HostPathVolumeSource", json!({"type": ""})),
        ("core.v1.Secret", json!({"type": "Opaque"})),
        ("core.v1.ServiceSpec", json!({"type": "ClusterIP", "sessionAffinity": "None"})),
        ("core.v1.ClientIPConfig", json!({"timeoutSeconds": 10800})),
        ("core.v1.SessionAffinityConfig", json!({"clientIP": {}})),
        ("core.v1.PersistentVolumeClaimSpec", json!({"volumeMode": "Filesystem"})),
        (
            "core.v1.PersistentVolumeSpec",
            json!({"volumeMode": "Filesystem", "persistentVolumeReclaimPolicy": "Retain"}),
        ),
        ("core.v1.EndpointPort networking.v1.NetworkPolicyPort", json!({"protocol": "TCP"})),
        ("discovery.v1.EndpointPort", json!({"name": "", "protocol": "TCP"})),
        ("apps.v1.DeploymentSpec", json!({"replicas": 1, "revisionHistoryLimit": 10, "progressDeadlineSeconds": 600})),
        ("apps.v1.DeploymentStrategy apps.v1.DaemonSetUpdateStrategy", json!({"type": "RollingUpdate"})),
        ("apps.v1.RollingUpdateDeployment", json!({"maxUnavailable": "25%", "maxSurge": "25%"})),
        ("apps.v1.DaemonSetSpec", json!({"revisionHistoryLimit": 10})),
        ("apps.v1.RollingUpdateDaemonSet", json!({"maxUnavailable": 1, "maxSurge": 0})),
        (
            "apps.v1.StatefulSetSpec",
            json!({"replicas": 1, "revisionHistoryLimit": 10, "podManagementPolicy": "OrderedReady",
            "persistentVolumeClaimRetentionPolicy": {}}),
        ),
        (
            "apps.v1.StatefulSetPersistentVolumeClaimRetentionPolicy",
            json!({"whenDeleted": "Retain", "whenScaled": "Retain"}),
        ),
        ("apps.v1.RollingUpdateStatefulSetStrategy", json!({"partition": 0})),
        ("apps.v1.ReplicaSetSpec", json!({"replicas": 1})),
        (
            "batch.v1.CronJobSpec",
            json!({"concurrencyPolicy": "Allow", "suspend": false, "successfulJobsHistoryLimit": 3, "failedJobsHistoryLimit": 1}),
        ),
        ("autoscaling.v1.HorizontalPodAutoscalerSpec", json!({"minReplicas": 1, "targetCPUUtilizationPercentage": 80})),
        (
            "autoscaling.v2.HorizontalPodAutoscalerSpec",
            json!({"minReplicas": 1,
            "metrics": [{"type": "Resource", "resource": {"name": "cpu", "target": {"type": "Utilization", "averageUtilization": 80}}}]}),
        ),
        ("networking.v1.IngressClassParametersReference", json!({"scope": "Cluster"})),
        ("admissionregistration.v1.MutatingWebhook", json!({"reinvocationPolicy": "Never"})),
        (
            "admissionregistration.v1.MutatingWebhook admissionregistration.v1.ValidatingWebhook",
            json!({"timeoutSeconds": 10}),
        ),
        (
            "admissionregistration.v1.MutatingWebhook admissionregistration.v1.ValidatingWebhook admissionregistration.v1.ValidatingAdmissionPolicySpec",
            json!({"failurePolicy": "Fail"}),
        ),
        (
            "admissionregistration.v1.MutatingWebhook admissionregistration.v1.ValidatingWebhook admissionregistration.v1.MatchResources",
            json!({"matchPolicy": "Equivalent", "namespaceSelector": {}, "objectSelector": {}}),
        ),
        (
            "admissionregistration.v1.RuleWithOperations admissionregistration.v1.NamedRuleWithOperations",
            json!({"scope": "*"}),
        ),
        (
            "admissionregistration.v1.ServiceReference apiextensions.v1.ServiceReference apiregistration.v1.ServiceReference",
            json!({"port": 443}),
        ),
        ("apiextensions.v1.CustomResourceDefinitionSpec", json!({"conversion": {"strategy": "None"}})),
        ("storage.v1.StorageClass", json!({"reclaimPolicy": "Delete", "volumeBindingMode": "Immediate"})),
        (
            "storage.v1.CSIDriverSpec",
            json!({"attachRequired": true, "podInfoOnMount": false, "storageCapacity": false, "requiresRepublish": false,
            "seLinuxMount": false, "fsGroupPolicy": "ReadWriteOnceWithFSType", "volumeLifecycleModes": ["Persistent"]}),
        ),
        ("scheduling.v1.PriorityClass", json!({"preemptionPolicy": "PreemptLowerPriority"})),
        ("flowcontrol.v1.FlowSchemaSpec", json!({"matchingPrecedence": 1000})),
        (
            "flowcontrol.v1.LimitedPriorityLevelConfiguration",
            json!({"nominalConcurrencyShares": 30, "lendablePercent": 0}),
        ),
        ("flowcontrol.v1.QueuingConfiguration", json!({"queues": 64, "handSize": 8, "queueLengthLimit": 50})),
    ];
    let mut by_type: HashMap<&str, Value> = HashMap::new();
    for (types, defaults) in table {
        types.split(' ').for_each(|name| json_patch::merge(by_type.entry(name).or_default(), &defaults));
    }
    by_type
});

/// Fills one struct's own fields. Its children get their turn afterwards.
pub fn apply(type_name: &str, fields: &mut Map) {
    if let Some(defaults) = CONSTANT.get(type_name) {
        fill(fields, defaults);
    }
    match type_name {
        "core.v1.Container" | "core.v1.EphemeralContainer" => pull_policy(fields),
        "core.v1.PodSpec" => service_account_alias(fields),
        "core.v1.Pod" => pod(map_at(fields, "spec")),
        "core.v1.Volume" if fields.keys().all(|key| key == "name") => fill(fields, &json!({"emptyDir": {}})),
        "core.v1.Secret" => fold_string_data(fields),
        "core.v1.Namespace" => namespace(map_at(fields, "metadata")),
        "core.v1.ServiceSpec" => service(fields),
        "core.v1.ServicePort" => target_port(fields),
        "core.v1.LimitRangeItem" if is(fields, "type", "Container") => container_limits(fields),
        "apps.v1.DeploymentStrategy" | "apps.v1.DaemonSetUpdateStrategy" if is(fields, "type", "RollingUpdate") => {
            fill(fields, &json!({"rollingUpdate": {}}))
        }
        "apps.v1.StatefulSetUpdateStrategy" if !fields.contains_key("type") => {
            fill(fields, &json!({"type": "RollingUpdate", "rollingUpdate": {}}))
        }
        "apps.v1.StatefulSetSpec" => claim_templates(fields),
        "batch.v1.Job" => job(map_at(fields, "spec")),
        "autoscaling.v2.HorizontalPodAutoscalerBehavior" => scaling_behavior(fields),
        "networking.v1.NetworkPolicySpec" => {
            let types = if fields.contains_key("egress") { json!(["Ingress", "Egress"]) } else { json!(["Ingress"]) };
            fill(fields, &json!({"policyTypes": types}));
        }
        "rbac.v1.RoleRef" => rbac_group(fields),
        "rbac.v1.Subject" if !is(fields, "kind", "ServiceAccount") => rbac_group(fields),
        "apiextensions.v1.CustomResourceDefinitionNames" => {
            let kind = text(fields, "kind").to_owned();
            fill(fields, &json!({"singular": kind.to_lowercase(), "listKind": format!("{kind}List")}));
        }
        _ => {}
    }
}

fn fill(fields: &mut Map, defaults: &Value) {
    for (name, default) in members(defaults) {
        if fields.get(name).is_none_or(|value| value.is_null() || (value.is_array() && items(value).is_empty())) {
            fields.insert(name.clone(), default.clone());
        }
    }
}

pub(super) fn text<'a>(fields: &'a Map, name: &str) -> &'a str {
    fields.get(name).and_then(Value::as_str).unwrap_or_default()
}

pub(super) fn is(fields: &Map, name: &str, value: &str) -> bool {
    text(fields, name) == value
}

fn maps_in<'a>(fields: &'a mut Map, name: &str) -> impl Iterator<Item = &'a mut Map> {
    fields.get_mut(name).and_then(Value::as_array_mut).into_iter().flatten().filter_map(Value::as_object_mut)
}

fn pull_policy(container: &mut Map) {
    let image = text(container, "image");
    let (name, digest) = image.split_once('@').map_or((image, None), |(name, digest)| (name, Some(digest)));
    let tag = name.rsplit('/').next().and_then(|last| Some(last.split_once(':')?.1));
    let is_latest = tag == Some("latest") || (tag.is_none() && digest.is_none() && !image.is_empty());
    fill(container, &json!({"imagePullPolicy": if is_latest { "Always" } else { "IfNotPresent" }}));
}

/// Each of the two names refills the other, so dropping one from a chart removes nothing.
fn service_account_alias(spec: &mut Map) {
    if let Some(name) = spec.get("serviceAccountName").or(spec.get("serviceAccount")).cloned() {
        spec.extend([("serviceAccountName".into(), name.clone()), ("serviceAccount".into(), name)]);
    }
}

fn pod(spec: &mut Map) {
    fill(spec, &json!({"enableServiceLinks": true}));
    for list in ["containers", "initContainers"] {
        for resources in maps_in(spec, list).filter_map(|container| container.get_mut("resources")?.as_object_mut()) {
            let limits = resources.get("limits").cloned().unwrap_or_default();
            fill(map_at(resources, "requests"), &limits);
        }
    }
}

/// A Secret's `stringData` is never stored: it goes into `data`, and wins there.
pub fn fold_string_data(secret: &mut Map) {
    let Some(Value::Object(plain)) = secret.remove("stringData") else { return };
    for (key, value) in plain {
        let encoded = if value.is_string() { BASE64_STANDARD.encode(&*text_of(&value)).into() } else { value };
        map_at(secret, "data").insert(key, encoded);
    }
}

fn namespace(metadata: &mut Map) {
    let name = text(metadata, "name").to_owned();
    map_at(metadata, "labels").insert("kubernetes.io/metadata.name".into(), name.into());
}

pub(super) fn is_external(service: &Map) -> bool {
    matches!(text(service, "type"), "NodePort" | "LoadBalancer")
        || (is(service, "type", "ClusterIP") && service.contains_key("externalIPs"))
}

fn service(spec: &mut Map) {
    if is(spec, "sessionAffinity", "ClientIP") {
        fill(spec, &json!({"sessionAffinityConfig": {}}));
    } else {
        spec.remove("sessionAffinityConfig");
    }
    if is_external(spec) {
        fill(spec, &json!({"externalTrafficPolicy": "Cluster"}));
    }
    if !is(spec, "type", "ExternalName") {
        fill(spec, &json!({"internalTrafficPolicy": "Cluster"}));
    }
    if is(spec, "type", "LoadBalancer") {
        fill(spec, &json!({"allocateLoadBalancerNodePorts": true}));
    }
}

fn target_port(port: &mut Map) {
    if let (true, Some(number)) = (port.get("targetPort").is_none_or(is_zero), port.get("port").cloned()) {
        port.insert("targetPort".into(), number);
    }
}

fn container_limits(item: &mut Map) {
    for (target, source) in [("default", "max"), ("defaultRequest", "default"), ("defaultRequest", "min")] {
        if let Some(limits) = item.get(source).cloned() {
            fill(map_at(item, target), &limits);
        }
    }
}

fn claim_templates(spec: &mut Map) {
    for claim in maps_in(spec, "volumeClaimTemplates") {
        claim.extend([("apiVersion".into(), "v1".into()), ("kind".into(), "PersistentVolumeClaim".into())]);
        fill(map_at(claim, "status"), &json!({"phase": "Pending"}));
    }
}

fn job(spec: &mut Map) {
    let has = |spec: &Map, name: &str| spec.get(name).is_some_and(|value| !value.is_null());
    if !has(spec, "parallelism") {
        fill(spec, &json!({"completions": 1, "parallelism": 1}));
    }
    let backoff_limit = if has(spec, "backoffLimitPerIndex") { i32::MAX } else { 6 };
    let replacement = if has(spec, "podFailurePolicy") { "Failed" } else { "TerminatingOrFailed" };
    fill(
        spec,
        &json!({"backoffLimit": backoff_limit, "podReplacementPolicy": replacement, "completionMode": "NonIndexed", "suspend": false, "manualSelector": false}),
    );
}

fn scaling_behavior(behavior: &mut Map) {
    let policy = |kind: &str, value: u32| json!({"type": kind, "value": value, "periodSeconds": 15});
    let up = json!({"stabilizationWindowSeconds": 0, "selectPolicy": "Max", "policies": [policy("Pods", 4), policy("Percent", 100)]});
    fill(map_at(behavior, "scaleUp"), &up);
    fill(map_at(behavior, "scaleDown"), &json!({"selectPolicy": "Max", "policies": [policy("Percent", 100)]}));
}

fn rbac_group(fields: &mut Map) {
    if is(fields, "apiGroup", "") {
        fields.insert("apiGroup".into(), "rbac.authorization.k8s.io".into());
    }
}
