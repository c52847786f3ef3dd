//! Hooks whose pod cannot start, as it needs something that only a later step makes. Helm waits
//! for such a hook until it times out.

use crate::engine::blocker::{Blocker, Cause};
use crate::engine::predict::{Phase, Step};
use crate::object::{ObjectRef, Value, items};

pub fn blocker(hook: &Step, later: &[Step]) -> Option<Blocker> {
    let (object, body) = (hook.object(), hook.after.as_ref()?);
    let pod = match (hook.phase, object.group(), object.kind.as_str()) {
        (Phase::PreHooks | Phase::PostHooks, "", "Pod") => &body["spec"],
        (Phase::PreHooks | Phase::PostHooks, "batch", "Job") => &body["spec"]["template"]["spec"],
        _ => return None,
    };
    let is_made_later = |needed: &ObjectRef| {
        later.iter().find(|step| step.object() == needed).is_some_and(|step| step.before.is_none())
    };
    let missing = needs(pod, &object.namespace).into_iter().find(is_made_later)?;
    Some(Blocker::of_object(Cause::HookNeeds(missing), object))
}

/// The objects without which a pod does not start.
fn needs(pod: &Value, namespace: &str) -> Vec<ObjectRef> {
    let mut references = vec![("ServiceAccount", pod, "serviceAccountName")];
    for volume in items(&pod["volumes"]) {
        references.push(("ConfigMap", &volume["configMap"], "name"));
        references.push(("Secret", &volume["secret"], "secretName"));
        references.push(("PersistentVolumeClaim", &volume["persistentVolumeClaim"], "claimName"));
        for source in items(&volume["projected"]["sources"]) {
            references.extend([
                ("ConfigMap", &source["configMap"], "name"),
                ("Secret", &source["secret"], "name"),
            ]);
        }
    }
    for container in items(&pod["containers"]).iter().chain(items(&pod["initContainers"])) {
        for source in items(&container["envFrom"]) {
            references.extend([
                ("ConfigMap", &source["configMapRef"], "name"),
                ("Secret", &source["secretRef"], "name"),
            ]);
        }
        for source in items(&container["env"]).iter().map(|variable| &variable["valueFrom"]) {
            references.push(("ConfigMap", &source["configMapKeyRef"], "name"));
            references.push(("Secret", &source["secretKeyRef"], "name"));
        }
    }
    let mut needed = Vec::new();
    for (kind, reference, name_field) in references {
        if let Some(name) = reference[name_field].as_str()
            && reference["optional"] != true
        {
            needed.push(ObjectRef::new("v1", kind, namespace, name));
        }
    }
    if let Some(class) = pod["priorityClassName"].as_str() {
        needed.push(ObjectRef::new("scheduling.k8s.io/v1", "PriorityClass", "", class));
    }
    needed
}
