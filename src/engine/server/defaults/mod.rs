//! The defaults of built-in types that their OpenAPI does not state. Each arm ports the
//! `SetDefaults_` function of its type, from its group's `defaults.go` in Kubernetes 1.37.

mod control_plane;
mod core;
mod infrastructure;
mod pod;
mod workloads;

pub use core::fold_string_data;

use crate::model::schema::Shape;
use crate::object::Map;

/// Fills one struct's own fields. Its children get their turn afterwards.
pub fn apply(shape: Shape<'_>, fields: &mut Map) {
    let (group, name) = shape.group_and_name();
    match group {
        "core" => {
            core::apply(name, fields);
            pod::apply(name, fields);
        }
        "apps" => workloads::apps(name, fields, shape.minor_version),
        "batch" => workloads::batch(name, fields),
        "autoscaling" => workloads::autoscaling(shape.type_name(), fields),
        "discovery" => infrastructure::discovery(name, fields),
        "networking" => infrastructure::networking(name, fields),
        "resource" => infrastructure::resource(name, fields),
        "scheduling" => infrastructure::scheduling(name, fields),
        "storage" => infrastructure::storage(name, fields, shape.minor_version),
        "admissionregistration" => control_plane::admission(name, fields),
        "apiextensions" | "apiregistration" => control_plane::extensions(name, fields),
        "flowcontrol" => control_plane::flow_control(shape, fields),
        "rbac" => control_plane::rbac(name, fields),
        _ => {}
    }
}
