//! Splits a report with a base into what this change does, and what was pending before it.

use super::plan::{FindingKind, HookReport, ObjectReport, Plan, Report};
use crate::model::operation::Action;
use std::borrow::Cow;

impl Plan {
    /// Without what was pending, which is all that counts for an exit code.
    pub fn own_part(&self) -> Cow<'_, Self> {
        if self.releases.iter().all(|report| report.base.is_none()) {
            return Cow::Borrowed(self);
        }
        Cow::Owned(Self::of(
            self.releases.iter().map(|report| report.own_part().into_owned()).collect(),
        ))
    }
}

impl Report {
    pub fn own_part(&self) -> Cow<'_, Self> {
        if self.base.is_none() { Cow::Borrowed(self) } else { Cow::Owned(self.part(false)) }
    }

    pub fn pending_part(&self) -> Option<Self> {
        self.base.as_ref()?;
        Some(Self {
            error: None,
            worth_running: false,
            departures: Vec::new(),
            warnings: self.pending_warnings.clone(),
            unchecked: None,
            ignored: 0,
            ..self.part(true)
        })
    }

    fn part(&self, pending: bool) -> Self {
        let mut part = Self { base: None, ..self.clone() };
        part.blockers.retain(|blocker| blocker.pending == pending);
        part.findings.retain(|finding| finding.pending == pending);
        part.values.retain(|value| value.change.pending == pending);
        part.skipped_crds.retain(|crd| crd.pending == pending);
        for entry in &mut part.objects {
            keep_part(entry, pending);
            let restarts = part.findings.iter().any(|finding| {
                finding.kind == FindingKind::Restart
                    && finding.object.as_ref() == Some(&entry.object)
            });
            entry.note.take_if(|_| !restarts);
        }
        part.objects.retain(|entry| entry.action != Action::None || !entry.drift.is_empty());
        for HookReport { manifest, runs, .. } in &mut part.hooks {
            keep_part(manifest, pending);
            *runs &= manifest.action != Action::None;
        }
        part.hooks.retain(|hook| hook.manifest.action != Action::None);
        part
    }
}

/// The changes of the other part read as if they were made already.
fn keep_part(entry: &mut ObjectReport, pending: bool) {
    entry.drift.retain(|drift| drift.pending == pending);
    let others = entry.changes.extract_if(.., |change| change.pending != pending);
    entry.ignored_changes.extend(others);
    let is_in_part = if entry.action == Action::Update {
        !entry.changes.is_empty()
    } else {
        entry.pending == pending
    };
    if !is_in_part {
        entry.action = Action::None;
    }
}
