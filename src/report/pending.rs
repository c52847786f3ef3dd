//! `--base`: marks what the base revision would do too, and finds what this change undoes of that.

use super::contrast::{Twins, twins};
use super::findings::NAMES;
use super::plan::{Finding, FindingKind, ObjectReport, Report};
use crate::model::operation::Action;
use crate::object::FieldPath;
use crate::wording::some_of;

/// `base` is the report that the base revision gives against the same cluster.
pub fn mark(report: &mut Report, base: &Report) {
    let own = report.clone();
    let mut entries: Vec<&mut ObjectReport> = report.entries_mut().collect();
    let (mut findings, mut departures) = (Vec::new(), Vec::new());
    for twins in twins(base, &own) {
        let contrast = twins.contrast();
        if let Some(entry) = twins.position.and_then(|at| entries.get_mut(at)) {
            for (change, is_shared) in entry.changes.iter_mut().zip(&contrast.shared) {
                change.pending = *is_shared;
            }
            for drift in &mut entry.drift {
                drift.pending = twins.other.is_some_and(|base| base.drift.contains(drift));
            }
            entry.pending = contrast.is_same_action && !contrast.shared.contains(&false);
        }
        let is_undone = !contrast.is_same_action && twins.actions()[0] != Action::None;
        if is_undone || !contrast.missed.is_empty() {
            findings.extend(altered(&twins, &contrast.missed));
            departures.extend(twins.departure(&contrast.missed));
        }
    }
    for value in &mut report.values {
        value.change.pending = base.values.iter().any(|other| {
            let [other, own] =
                [&other.change, &value.change].map(|side| (&side.path, &side.before, &side.after));
            other == own
        });
    }
    for crd in &mut report.skipped_crds {
        crd.pending = base.skipped_crds.iter().any(|other| other.after == crd.after);
    }
    for blocker in &mut report.blockers {
        blocker.pending = base.blockers.iter().any(|other| other.message == blocker.message);
    }
    report.departures = departures;
    let was_found: Vec<bool> =
        own.findings.iter().map(|finding| was_found(finding, base, report)).collect();
    for (finding, was_found) in report.findings.iter_mut().zip(was_found) {
        finding.pending = was_found;
    }
    report.add_findings(findings);
    report.pending_warnings =
        report.warnings.extract_if(.., |warning| base.warnings.contains(warning)).collect();
    settle(report);
}

/// Between two renders, only the generated fields and the values that were unread before are not
/// this change's doing.
pub fn mark_offline(report: &mut Report, unread_before: &[FieldPath]) {
    for entry in report.entries_mut() {
        for change in &mut entry.changes {
            change.pending = change.regenerated;
        }
        entry.pending =
            !entry.changes.is_empty() && entry.changes.iter().all(|change| change.pending);
    }
    let is_pending = |finding: &Finding| match (&finding.value, finding.kind) {
        (Some(value), _) => unread_before.contains(value),
        (None, FindingKind::Restart | FindingKind::Rotation | FindingKind::Undelivered) => {
            finding.object.is_some() && !is_changed_again(finding, report)
        }
        _ => false,
    };
    let marks: Vec<bool> = report.findings.iter().map(is_pending).collect();
    for (finding, is_pending) in report.findings.iter_mut().zip(marks) {
        finding.pending = is_pending;
    }
    settle(report);
}

/// Only this change makes the operation worth running, and only then is it why the hooks run.
fn settle(report: &mut Report) {
    let changes = report.entries().any(|(entry, _)| entry.action != Action::None && !entry.pending)
        || report.findings.iter().any(Finding::stands_for_a_change)
        || report.blockers.iter().any(|blocker| !blocker.pending);
    report.worth_running = changes;
    for finding in report.findings.iter_mut().filter(|finding| finding.kind == FindingKind::Hook) {
        finding.pending = !changes;
    }
}

fn was_found(finding: &Finding, base: &Report, marked: &Report) -> bool {
    // The line of an unread value moves with any edit above it.
    let is_same = |other: &Finding| {
        other.kind == finding.kind
            && if finding.value.is_some() {
                other.value == finding.value
            } else {
                other.message == finding.message
            }
    };
    let names_no_value = matches!(finding.kind, FindingKind::Restart | FindingKind::Rotation);
    base.findings.iter().any(is_same) && !(names_no_value && is_changed_again(finding, marked))
}

/// Whether this change has a part of its own in a restart or in a Secret's new data.
fn is_changed_again(finding: &Finding, marked: &Report) -> bool {
    let entries =
        marked.objects.iter().filter(|entry| Some(&entry.object) == finding.object.as_ref());
    entries.flat_map(|entry| &entry.changes).any(|change| {
        !change.pending
            && (finding.kind != FindingKind::Restart || change.path.is_under(&["spec", "template"]))
    })
}

fn altered(twins: &Twins<'_>, missed: &[FieldPath]) -> Option<Finding> {
    let fields = some_of(missed, NAMES);
    let what = match twins.actions() {
        [Action::Create, Action::Create] => {
            format!("was to be created, and now differs in {fields}")
        }
        [Action::Create, _] => "was to be created, and no longer is".to_owned(),
        [Action::Delete | Action::Keep, Action::Delete | Action::Keep] => {
            "was to leave the release in another way".to_owned()
        }
        [Action::Delete | Action::Keep, _] => "was to leave the release, and now stays".to_owned(),
        _ => format!("no longer gets the pending change to {fields}"),
    };
    Some(Finding::about(FindingKind::AltersPending, &twins.own.or(twins.other)?.object, what))
}
