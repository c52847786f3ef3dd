//! The fields that the server does not let an update change.

use crate::model::diff;
use crate::model::live::Live;
use crate::model::schema::Shape;
use crate::object::quantity::Quantity;
use crate::object::{FieldPath, ObjectRef, PathPattern, Step, items, text_of};
use serde_json::Value;

/// By kind: the fixed fields, then the exceptions inside them.
fn rules(object: &ObjectRef, live: &Live, after: &Value) -> (&'static str, &'static str) {
    let before = &*live.body;
    let is_sealed = before["immutable"] == true;
    match (object.group(), object.kind.as_str()) {
        ("apps", "Deployment" | "DaemonSet" | "ReplicaSet") => ("spec.selector", ""),
        ("apps", "StatefulSet") => {
            ("spec.selector spec.serviceName spec.podManagementPolicy spec.volumeClaimTemplates", "")
        }
        ("batch", "Job") => (
            "spec.selector spec.template spec.completions spec.completionMode spec.podFailurePolicy spec.backoffLimitPerIndex spec.managedBy spec.successPolicy",
            match (
                before["spec"]["suspend"] == true && live.status["startTime"].is_null(),
                before["spec"]["completionMode"] == "Indexed",
            ) {
                (true, _) => "spec.template.metadata **.nodeAffinity **.nodeSelector **.tolerations **.schedulingGates",
                (_, true) => "spec.completions",
                _ => "",
            },
        ),
        ("", "Pod") => (
            "spec",
            "spec.*[*].image spec.activeDeadlineSeconds spec.tolerations spec.terminationGracePeriodSeconds spec.schedulingGates",
        ),
        ("", "Service") if before["spec"]["clusterIP"].is_string() && after["spec"]["clusterIP"].is_string() => {
            ("spec.clusterIP", "")
        }
        ("", "PersistentVolumeClaim") if may_grow(live, after) => {
            ("spec", "spec.resources.requests.storage spec.volumeAttributesClassName")
        }
        ("", "PersistentVolumeClaim") => ("spec", ""),
        ("", "PersistentVolume") => {
            ("spec.volumeMode spec.csi spec.hostPath spec.local spec.nfs", "spec.csi.*ExpandSecretRef")
        }
        ("", "Secret") => (if is_sealed { "type data immutable" } else { "type" }, ""),
        ("", "ConfigMap") if is_sealed => ("data binaryData immutable", ""),
        ("", "ResourceQuota") => ("spec.scopes", ""),
        ("rbac.authorization.k8s.io", "RoleBinding" | "ClusterRoleBinding") => ("roleRef", ""),
        ("storage.k8s.io", "StorageClass") => ("parameters provisioner reclaimPolicy volumeBindingMode", ""),
        ("storage.k8s.io", "CSIDriver") => ("spec.attachRequired spec.volumeLifecycleModes", ""),
        ("scheduling.k8s.io", "PriorityClass") => ("value preemptionPolicy", ""),
        ("networking.k8s.io", "IngressClass") => ("spec.controller", ""),
        ("node.k8s.io", "RuntimeClass") => ("handler", ""),
        ("discovery.k8s.io", "EndpointSlice") => ("addressType", ""),
        ("apiextensions.k8s.io", "CustomResourceDefinition") => {
            ("spec.scope spec.group spec.names.kind spec.names.plural", "")
        }
        _ => ("", ""),
    }
}

/// A bound claim may be resized, but not below what it already has.
fn may_grow(live: &Live, after: &Value) -> bool {
    let size = |value: &Value| Quantity::parse(&text_of(value)).map(|quantity| quantity.nanos);
    let [old, new] = [&*live.body, after].map(|claim| size(&claim["spec"]["resources"]["requests"]["storage"]));
    live.status["phase"] == "Bound" && (new >= old || new > size(&live.status["capacity"]["storage"]))
}

/// The paths at which `after` changes something that is fixed.
pub fn immutable_changes(object: &ObjectRef, live: &Live, after: &Value, shape: Shape<'_>) -> Vec<FieldPath> {
    let (fixed, exceptions) = rules(object, live, after);
    let exceptions: Vec<PathPattern> = exceptions.split_whitespace().filter_map(|text| text.parse().ok()).collect();
    let mut found = Vec::new();
    for root in fixed.split_whitespace().filter_map(|text| text.parse::<FieldPath>().ok()) {
        let [old, new] = [&*live.body, after].map(|side| root.get(side).unwrap_or(&Value::Null));
        let mut changes = diff::changes(old, new).into_iter().filter_map(|change| {
            let path = FieldPath([root.0.clone(), change.path.0].concat());
            let is_first_set = change.before.is_none()
                && matches!(path.last_field(), Some("volumeName" | "storageClassName"))
                && path.0.len() == 2;
            (!is_first_set && !exceptions.iter().any(|exception| exception.covers(&path))).then_some(path)
        });
        // A whole `spec` is too vague to name.
        found.extend(
            changes.next().map(|path| if root.is_under(&["spec"]) && root.0.len() == 1 { path } else { root.clone() }),
        );
    }
    if object.is_crd() {
        let versions = items(&after["spec"]["versions"]);
        let dropped = items(&live.status["storedVersions"])
            .iter()
            .filter(|stored| !versions.iter().any(|version| version["name"] == **stored));
        found.extend(dropped.map(|name| {
            FieldPath::of(&["spec", "versions"]).child(Step::Key(vec![("name".into(), text_of(name).into())]))
        }));
    }
    if !shape.is_go {
        sealed_by_schema(&live.body, after, shape, &FieldPath::default(), &mut found);
    }
    found
}

fn sealed_by_schema(before: &Value, after: &Value, shape: Shape<'_>, path: &FieldPath, found: &mut Vec<FieldPath>) {
    if before == after {
        return;
    }
    if shape.node.immutable {
        return found.push(path.clone());
    }
    for (step, new) in shape.children(after) {
        if let Some(old) = step.get(before) {
            sealed_by_schema(old, new, shape.step(&step), &path.child(step), found);
        }
    }
}
