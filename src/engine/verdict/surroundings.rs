//! The objects outside a release that decide whether its writes are admitted.

use super::endpoints::Endpoint;
use crate::engine::blocker::Blocker;
use crate::engine::predict::Step;
use crate::model::live::Live;
use crate::model::operation::Action;
use crate::object::{ObjectRef, Value};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// What could not be read is neither found nor absent, and stands in nothing's way.
#[derive(Clone, Default)]
pub struct Surroundings {
    pub found: BTreeMap<ObjectRef, Arc<Live>>,
    pub absent: BTreeSet<ObjectRef>,
}

/// One read of the surroundings.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Question {
    /// With no name it stands for all of its kind in its namespace, or with none in the cluster.
    pub object: ObjectRef,
    pub plural: &'static str,
}

impl Question {
    fn all(kind: &str, plural: &'static str, namespace: &str) -> Self {
        Self { object: ObjectRef::new("v1", kind, namespace, ""), plural }
    }

    /// What any write to this namespace must pass.
    pub fn about_namespace(name: &str) -> [Self; 3] {
        [
            Self { object: ObjectRef::namespace(name), plural: "namespaces" },
            Self::all("ResourceQuota", "resourcequotas", name),
            Self::all("LimitRange", "limitranges", name),
        ]
    }
}

/// What must be read to judge these steps.
pub fn questions(steps: &[Step]) -> BTreeSet<Question> {
    let mut questions = BTreeSet::new();
    for step in steps.iter().filter(|step| meets_admission(step)) {
        let object = step.object();
        let is_claim = object.is("", "PersistentVolumeClaim");
        let takes_room = step.before.is_none()
            || is_claim
            || (object.is("", "Service") && step.action() != Action::None);
        if takes_room && !object.namespace.is_empty() {
            questions.extend(Question::about_namespace(&object.namespace));
        }
        if is_claim
            && step.action() == Action::Update
            && let Some(class) = step.before.as_deref().and_then(storage_class_of)
        {
            questions.insert(Question { object: class, plural: "storageclasses" });
        }
        if object.is("", "Pod")
            && step.before.is_none()
            && let Some(class) = step.after.as_deref().and_then(priority_class_of)
        {
            questions.insert(Question { object: class, plural: "priorityclasses" });
        }
        if !Endpoint::wanted_by(step).is_empty() {
            questions.insert(Question::all("Service", "services", ""));
        }
        if object.is("apps", "StatefulSet")
            && step.expected_refusals.iter().any(is_about_claim_templates)
        {
            questions.insert(Question::all(
                "PersistentVolumeClaim",
                "persistentvolumeclaims",
                &object.namespace,
            ));
        }
    }
    questions
}

fn is_about_claim_templates(blocker: &Blocker) -> bool {
    blocker.path.as_ref().is_some_and(|path| path.is_under(&["spec", "volumeClaimTemplates"]))
}

pub fn storage_class_of(claim: &Value) -> Option<ObjectRef> {
    let by_annotation =
        claim["metadata"]["annotations"]["volume.beta.kubernetes.io/storage-class"].as_str();
    let name = by_annotation
        .or(claim["spec"]["storageClassName"].as_str())
        .filter(|name| !name.is_empty())?;
    Some(ObjectRef::new("storage.k8s.io/v1", "StorageClass", "", name))
}

pub(super) fn priority_class_of(pod: &Value) -> Option<ObjectRef> {
    let name = pod["spec"]["priorityClassName"].as_str().filter(|name| !name.is_empty())?;
    Some(ObjectRef::new("scheduling.k8s.io/v1", "PriorityClass", "", name))
}

/// Whether the step goes through admission, as a write does even if it changes nothing.
pub(super) fn meets_admission(step: &Step) -> bool {
    step.write.is_some() || matches!(step.action(), Action::Create | Action::Update)
}
