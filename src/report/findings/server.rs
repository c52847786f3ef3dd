//! What the walk through Helm's steps has to say beside its blockers.

use super::changes::{Changes, NAMES};
use crate::engine::verdict::HalfApplied;
use crate::model::operation::{Action, OnFailure, Operation};
use crate::report::plan::{Finding, FindingKind};
use crate::wording::some_of;

/// "Will fail" reads as "nothing happens", which is seldom so.
pub fn half_applied(changes: &Changes<'_>) -> Vec<Finding> {
    let Some(forecast) = changes.preview.forecast() else { return Vec::new() };
    let verb = |done: &HalfApplied| match done.action {
        _ if done.is_hook => "runs the hook",
        Action::Create => "creates",
        Action::Delete => "deletes",
        _ => "updates",
    };
    let mut clauses = Vec::new();
    for wanted in ["runs the hook", "deletes", "updates", "creates"] {
        let objects = forecast.verdict.half_applied.iter().filter(|done| verb(done) == wanted);
        let objects: Vec<_> = objects.map(|done| &done.object).collect();
        if !objects.is_empty() {
            clauses.push(format!("{wanted} {}", some_of(objects, NAMES)));
        }
    }
    if clauses.is_empty() {
        return Vec::new();
    }
    let afterwards = match (forecast.intent.flags.on_failure, forecast.intent.operation) {
        (OnFailure::RollBack, Operation::Install) => "It then uninstalls the release",
        (OnFailure::RollBack, _) => "It then rolls back",
        (OnFailure::DeleteCreated, Operation::Upgrade | Operation::Rollback) => {
            "It then deletes only what it created"
        }
        _ => "None of that is undone",
    };
    let message = format!("Before it fails, Helm still {}. {afterwards}", clauses.join("; "));
    vec![Finding::of_release(FindingKind::HalfApplied, message)]
}

/// The `Warning` headers of the dry runs, each once.
pub fn warnings(changes: &Changes<'_>) -> Vec<Finding> {
    let mut found = Vec::new();
    let Some(forecast) = changes.preview.forecast() else { return found };
    for (warning, objects) in &forecast.verdict.warnings {
        let message = format!("{}: {warning}", some_of(objects, NAMES));
        let object = if objects.len() == 1 { objects.first().cloned() } else { None };
        found.push(Finding { object, ..Finding::of_release(FindingKind::ServerWarning, message) });
    }
    found
}
