//! The fixed fields of the groups `apps` and `batch`.

use super::pod::erase_choice_of_nodes;
use super::rule::{Rule, Update, erase, erase_in};
use crate::object::{Value, items};

pub const SELECTOR: &[Rule] = &[Rule::fixed(&["spec", "selector"])];

pub const STATEFUL_SET: &[Rule] = &[
    Rule::fixed(&["spec", "selector"]),
    Rule::fixed(&["spec", "serviceName"]),
    Rule::fixed(&["spec", "podManagementPolicy"]),
    Rule::fixed(&["spec", "volumeClaimTemplates"]),
    Rule::fixed(&["spec", "revisionHistoryLimit"]).when(|update| update.minor_version < 33),
];

/// `ValidateJobSpecUpdate`
pub const JOB: &[Rule] = &[
    Rule::fixed(&["spec", "selector"]),
    Rule::fixed(&["spec", "template"]).except(erase_what_a_waiting_job_may_change),
    Rule::fixed(&["spec", "completions"]).when(|update| !scales_in_step(&update.after["spec"])),
    Rule::fixed(&["spec", "completionMode"]),
    Rule::fixed(&["spec", "podFailurePolicy"]),
    Rule::fixed(&["spec", "backoffLimitPerIndex"]),
    Rule::fixed(&["spec", "managedBy"]),
    Rule::fixed(&["spec", "successPolicy"]),
];

/// `validateCompletions`
fn scales_in_step(spec: &Value) -> bool {
    spec["completionMode"] == "Indexed" && spec["completions"] == spec["parallelism"]
}

/// `validationOptionsForJob`: from 1.36, a Job that has run and is suspended again counts too.
fn is_waiting(update: &Update<'_>) -> bool {
    let status = update.status;
    if update.before["spec"]["suspend"] != true {
        return false;
    }
    if update.minor_version < 36 {
        return status["startTime"].is_null();
    }
    let says_suspended =
        |condition: &Value| condition["type"] == "Suspended" && condition["status"] == "True";
    let is_at_rest =
        status["startTime"].is_null() || items(&status["conditions"]).iter().any(says_suspended);
    is_at_rest && status["active"].as_i64().unwrap_or(0) == 0
}

/// `validatePodTemplateUpdate`
fn erase_what_a_waiting_job_may_change(update: &Update<'_>, template: &mut Value) {
    if !is_waiting(update) {
        return;
    }
    erase_in(template, "/metadata", &["labels", "annotations"]);
    let Some(spec) = template.get_mut("spec") else { return };
    erase(spec, &["tolerations", "schedulingGates"]);
    erase_choice_of_nodes(spec);
    if update.minor_version >= 36 {
        erase_in(spec, "/containers", &["resources"]);
        erase_in(spec, "/initContainers", &["resources"]);
        erase(template, &["metadata"]);
    }
}
