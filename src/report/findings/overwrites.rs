//! Values in the cluster that the operation replaces: edits made by hand, and a Secret's data.

use super::changes::{Changes, NAMES};
use crate::engine::drift::{Drift, Fate};
use crate::engine::predict::Membership;
use crate::model::operation::{Action, Operation};
use crate::report::plan::{Finding, FindingKind};
use crate::report::remedies;
use crate::wording::some_of;

pub fn manual_edits(changes: &Changes<'_>) -> Vec<Finding> {
    let describe = |drift: &Drift| match &drift.manager {
        Some(manager) => format!("{} ({manager})", drift.path),
        None => drift.path.to_string(),
    };
    let mut found = Vec::new();
    for diff in changes.diffs.iter().filter(|diff| diff.shown_action() == Action::Update) {
        let Some(drifted) = changes.drifted.objects.get(&diff.object().id()) else { continue };
        let lost = drifted
            .fields
            .iter()
            .filter(|drift| drift.fate == Some(Fate::Reverted) && !drift.half_applied);
        let lost: Vec<String> = lost.map(describe).collect();
        if !lost.is_empty() {
            let what = format!("loses what was changed by hand: {}", some_of(lost, NAMES));
            let is_upgrade = changes.preview.heading.operation == Operation::Upgrade;
            let keep = is_upgrade
                .then(|| remedies::for_overwritten_edit(changes.preview, changes.options));
            found.push(Finding {
                remedies: keep.into_iter().collect(),
                ..Finding::about(FindingKind::FixOverwritten, diff.object(), what)
            });
        }
    }
    found
}

pub fn adoptions(changes: &Changes<'_>) -> Vec<Finding> {
    let mut found = Vec::new();
    for diff in changes
        .diffs
        .iter()
        .filter(|diff| matches!(diff.outcome.membership, Membership::Adopted(_)))
    {
        let overwritten = diff
            .all_changes()
            .filter(|change| change.before.is_some() && !change.path.is_under(&["metadata"]));
        let fields: Vec<_> = overwritten.map(|change| &change.path).collect();
        if !fields.is_empty() {
            let what = format!("is adopted, and loses what it holds in {}", some_of(fields, NAMES));
            found.push(Finding::about(FindingKind::AdoptionOverwrite, diff.object(), what));
        }
    }
    found
}

pub fn rotations(changes: &Changes<'_>) -> Vec<Finding> {
    let mut found = Vec::new();
    for diff in changes.diffs.iter().filter(|diff| diff.object().is_secret()) {
        let mut clauses = Vec::new();
        for (is_regenerated, how) in [(false, ""), (true, " (regenerated on every upgrade)")] {
            let replaced = diff.changes.iter().filter(|change| {
                change.path.is_under(&["data"])
                    && change.before.is_some()
                    && change.after.is_some()
                    && change.regenerated == is_regenerated
            });
            let keys: Vec<&str> = replaced.filter_map(|change| change.path.last_field()).collect();
            if !keys.is_empty() {
                clauses.push(format!("{}{how}", some_of(keys, NAMES)));
            }
        }
        if !clauses.is_empty() {
            let what = format!("gets new values for {}", clauses.join("; "));
            found.push(Finding::about(FindingKind::Rotation, diff.object(), what));
        }
    }
    found
}
