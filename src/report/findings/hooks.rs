//! The hooks that run.

use super::changes::{Changes, NAMES};
use crate::model::hook::HookEvent;
use crate::report::plan::{Finding, FindingKind};
use crate::wording::{count, some_of};

pub fn find(changes: &Changes<'_>) -> Vec<Finding> {
    let mut found = Vec::new();
    let Some((operation, _)) = changes.preview.command() else { return found };
    for event in HookEvent::around(operation) {
        let due =
            changes.hooks.iter().filter(|hook| hook.runs && hook.hook.events.contains(&event));
        let (jobs, others): (Vec<_>, Vec<_>) = due
            .map(|hook| hook.diff.object())
            .partition(|object| matches!(object.kind.as_str(), "Job" | "Pod"));
        let message = match (jobs.is_empty(), others.len()) {
            (true, 0) => continue,
            (true, _) => format!("{event} creates {}", some_of(others, NAMES)),
            (false, 0) => format!("{event} runs {}", some_of(jobs, NAMES)),
            (false, others) => format!(
                "{event} runs {}, with {}",
                some_of(jobs, NAMES),
                count(others, "other object")
            ),
        };
        found.push(Finding::of_release(FindingKind::Hook, message));
    }
    found
}
