//! One object of a manifest.

use crate::object::{ObjectRef, Value, annotation, items};
use arcstr::Substr;
use std::sync::Arc;

pub const RESOURCE_POLICY: &str = "helm.sh/resource-policy";

#[derive(Clone, Debug, PartialEq)]
pub struct Resource {
    /// The namespace is as written until the kind's scope is known.
    pub object: ObjectRef,
    pub body: Arc<Value>,
    /// The template that it came from.
    pub source: Option<String>,
    /// The whole document that holds it.
    pub text: Substr,
    /// Helm does not look at the annotations of a list's items.
    pub in_list: bool,
}

impl Resource {
    /// An object that comes from no template.
    pub fn made_by_helm(object: ObjectRef, body: Value) -> Self {
        Self { object, body: Arc::new(body), source: None, text: "".into(), in_list: false }
    }
}

/// Whether an upgrade that drops this object leaves it in the cluster.
pub fn is_kept(object: &Value) -> bool {
    annotation(object, RESOURCE_POLICY) == Some("keep")
}

/// Whether `definition` is a CRD that serves the object's kind and version.
pub fn defines(definition: &Value, object: &ObjectRef) -> bool {
    let spec = &definition["spec"];
    let serves = |version: &Value| version["name"] == object.version() && version["served"] == true;
    spec["names"]["kind"] == object.kind
        && spec["group"] == object.group()
        && items(&spec["versions"]).iter().any(serves)
}
