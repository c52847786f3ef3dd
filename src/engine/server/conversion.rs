//! Conflicts with a manager that wrote through another API version, which the server judges in that
//! version.

use crate::model::live::Live;
use crate::object::{FieldPath, Value, items};

/// Whether an apply that changes this manager's field at `path` really conflicts with it.
///
/// A manager of `autoscaling/v1`'s CPU target is taken to own all of `v2`'s list of metrics, but
/// the server objects only if that target changes.
pub fn is_conflict(manager: &str, path: &FieldPath, live: &Live, applied: &Value) -> bool {
    let entries: Vec<_> = live.managers.iter().filter(|entry| entry.name == manager).collect();
    let is_v1_only =
        !entries.is_empty() && entries.iter().all(|entry| entry.api_version == "autoscaling/v1");
    if is_v1_only && path.is_under(&["spec", "metrics"]) {
        return cpu_target(&live.body) != cpu_target(applied);
    }
    true
}

/// `Convert_autoscaling_HorizontalPodAutoscalerSpec_To_v1_HorizontalPodAutoscalerSpec` (1.37)
fn cpu_target(autoscaler: &Value) -> Option<&Value> {
    for metric in items(&autoscaler["spec"]["metrics"]) {
        let resource = &metric["resource"];
        if metric["type"] == "Resource"
            && resource["name"] == "cpu"
            && let Some(target) = resource["target"].get("averageUtilization")
        {
            return Some(target);
        }
    }
    None
}
