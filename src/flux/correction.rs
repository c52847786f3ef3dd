//! Which drift helm-controller puts right by itself. Upstream: `internal/action/diff.go`.

use super::selector::Target;
use crate::object::{FieldPath, ObjectRef, PathStep, Value, items};
use serde::Deserialize;

const EXEMPTION: &str = "helm.toolkit.fluxcd.io/driftDetection";

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct DriftDetection {
    mode: String,
    ignore: Vec<IgnoreRule>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
struct IgnoreRule {
    /// JSON pointers.
    paths: Vec<String>,
    target: Target,
}

impl DriftDetection {
    /// Whether a field that the manifest sets is put back. `stored` is the manifest's object.
    pub fn corrects(&self, object: &ObjectRef, stored: &Value, field: &FieldPath) -> bool {
        let is_exempt = ["labels", "annotations"]
            .iter()
            .any(|key| stored["metadata"][key][EXEMPTION] == "disabled");
        let pointer = pointer_to(field, stored) + "/";
        let rules = self.ignore.iter().filter(|rule| rule.target.matches(object, stored));
        let is_ignored =
            rules.flat_map(|rule| &rule.paths).any(|path| pointer.starts_with(&format!("{path}/")));
        self.mode == "enabled" && !is_exempt && !is_ignored
    }
}

fn pointer_to(field: &FieldPath, mut value: &Value) -> String {
    let mut pointer = String::new();
    for step in &field.0 {
        pointer += "/";
        pointer += &match step {
            PathStep::Field(name) => name.replace('~', "~0").replace('/', "~1"),
            _ => step.position(items(value)).map_or("-".to_owned(), |at| at.to_string()),
        };
        value = step.get(value).unwrap_or(&Value::Null);
    }
    pointer
}
