//! The namespaces and CRDs that other releases of the same run make before this one.

use super::step::{Phase, Step};
use crate::model::resource::Resource;
use crate::object::{ObjectRef, Value};
use std::sync::Arc;

#[derive(Clone, Debug, Default)]
pub struct Groundwork {
    steps: Vec<Step>,
}

impl Groundwork {
    /// Takes up what an earlier release does to an object, if later ones can build on that.
    pub fn add(
        &mut self,
        object: &ObjectRef,
        before: Option<&Arc<Value>>,
        after: Option<&Arc<Value>>,
    ) {
        let Some(after) = after else { return };
        let is_news = if object.is_crd() {
            before.is_none_or(|before| before["spec"]["versions"] != after["spec"]["versions"])
        } else {
            object.is("", "Namespace") && before.is_none()
        };
        if is_news && !self.makes(object) {
            let resource = Resource {
                body: after.clone(),
                ..Resource::made_by_helm(object.clone(), Value::Null)
            };
            let step = Step::leaving_alone(Phase::Definitions, &resource, before.cloned());
            self.steps.push(Step { after: Some(after.clone()), ..step });
        }
    }

    pub fn extend(&mut self, other: &Self) {
        for step in &other.steps {
            self.add(step.object(), step.before.as_ref(), step.after.as_ref());
        }
    }

    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    pub fn makes(&self, object: &ObjectRef) -> bool {
        self.steps.iter().any(|step| step.object() == object)
    }

    pub fn definitions(&self) -> impl Iterator<Item = &Resource> {
        self.steps.iter().map(|step| &step.resource).filter(|resource| resource.object.is_crd())
    }
}
