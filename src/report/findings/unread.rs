//! Given values that the chart does not read.

use super::changes::{Changes, NAMES};
use crate::engine::tracing::{Effect, Unread};
use crate::report::ignore::ignores_value;
use crate::report::plan::{Finding, FindingKind};
use crate::wording::some_of;

pub fn find(changes: &Changes<'_>) -> Vec<Finding> {
    let (release, rules) = (&changes.preview.heading.owner, &changes.options.rules);
    let unread = changes.preview.traces.unread.iter().flatten();
    unread.filter(|value| !ignores_value(rules, release, &value.path)).map(finding).collect()
}

fn finding(unread: &Unread) -> Finding {
    Finding {
        object: unread.effects.first().map(|effect| effect.object.clone()),
        subject: Some(unread.path.to_string()),
        value: Some(unread.path.clone()),
        origin: unread.origin.clone(),
        likely_name: unread.rename.as_ref().map(|rename| rename.path.clone()),
        ..Finding::of_release(FindingKind::UnreadValue, unread_message(unread))
    }
}

/// It names paths, files and objects, and quotes no value.
pub fn unread_message(unread: &Unread) -> String {
    let origin = unread.origin.as_ref().map(|origin| format!(" ({origin})")).unwrap_or_default();
    let mut message = format!("{}{origin} is not read by the chart", unread.path);
    message += match unread.was_read {
        Some(true) => ", though the deployed chart read it",
        Some(false) => ", nor was it by the deployed one",
        None => "",
    };
    if !unread.effects.is_empty() {
        message += &format!(". So this changes {}", listed(&unread.effects));
    }
    if let Some(rename) = &unread.rename {
        message += &format!(". Did you mean {}", rename.path);
        if unread.effects.is_empty() && !rename.would_set.is_empty() {
            message += &format!(", which sets {}", listed(&rename.would_set));
        }
        message.push('?');
    }
    message
}

fn listed(effects: &[Effect]) -> String {
    let name = |Effect { object, field }: &Effect| {
        if field.is_root() {
            format!("whether {object} exists")
        } else {
            format!("{field} of {object}")
        }
    };
    let mut names: Vec<String> = effects.iter().map(name).collect();
    names.dedup();
    some_of(names, NAMES)
}
