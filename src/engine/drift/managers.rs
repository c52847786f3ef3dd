//! Tells Helm, people and controllers apart by their field manager's name.

use crate::model::live::{Live, Manager};
use crate::model::ownership::Owner;
use crate::object::{FieldPath, Value, glob_matches};

/// Command lines, consoles and bare HTTP clients, in lower case.
const TOOLS_FOR_PEOPLE: [&str; 21] = [
    "kubectl*",
    "oc",
    "k9s",
    "k",
    "kubecolor",
    "k3s-kubectl",
    "*lens*",
    "node-fetch",
    "mozilla",
    "headlamp*",
    "*dashboard*",
    "curl",
    "httpie",
    "postmanruntime",
    "openapi-generator",
    "python-requests",
    "googlecloudconsole",
    "kubenav",
    "aptakube",
    "kubeterm",
    "octant",
];
/// Programs that embed Helm write under their own names.
const HELMS: [&str; 5] = [
    "helm",
    "helm.exe",
    "helm-controller",
    "terraform-provider-helm*",
    "pulumi-resource-kubernetes*",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Helm,
    Person,
    Controller,
}

fn is_among(globs: &[&str], name: &str) -> bool {
    globs.iter().any(|glob| glob_matches(glob, &name.to_lowercase()))
}

/// Whether a manager of this name is a program that keeps its fields as it wants them.
pub fn is_controller(name: &str) -> bool {
    !is_among(&TOOLS_FOR_PEOPLE, name) && !is_among(&HELMS, name) && name != "before-first-apply"
}

pub fn role(manager: &Manager, live: &Live) -> Role {
    let stamped_it = |entry: &Manager| {
        entry.name == manager.name
            && Owner::name_path()
                .0
                .iter()
                .try_fold(entry.fields(), |set, step| set.children.get(step))
                .is_some()
    };
    if is_among(&TOOLS_FOR_PEOPLE, &manager.name) {
        Role::Person
    } else if is_among(&HELMS, &manager.name) || live.managers.iter().any(stamped_it) {
        Role::Helm
    } else {
        Role::Controller
    }
}

/// Whether a controller is meant to overwrite what the chart put here.
pub fn is_controllers_field(path: &FieldPath, manager: &Manager, live: &Value) -> bool {
    let scales = manager.subresource == "scale"
        || ["controller-manager", "autoscaler", "keda", "hpa", "k3s"]
            .iter()
            .any(|name| manager.name.contains(name));
    (scales && path.last_field().is_some_and(|field| field.to_lowercase().ends_with("replicas")))
        || (path.is_under(&["rules"]) && live.get("aggregationRule").is_some())
        || path.last_field() == Some("caBundle")
}

/// Traces that kubectl leaves which are not edits.
pub fn is_bookkeeping(path: &FieldPath) -> bool {
    const TRACES: [&str; 4] = [
        "kubectl.kubernetes.io/restartedAt",
        "kubectl.kubernetes.io/last-applied-configuration",
        "kubernetes.io/change-cause",
        "deployment.kubernetes.io/revision",
    ];
    Owner::is_stamp(path) || path.last_field().is_some_and(|field| TRACES.contains(&field))
}
