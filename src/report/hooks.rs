//! Hooks are things that run, so their manifests are compared with each other and never with the
//! cluster.

use super::manifests::{outcome, pair_up};
use super::object_diff::ObjectDiff;
use super::options::ReportOptions;
use super::plan::HookReport;
use super::preview::Preview;
use crate::model::hook::{Hook, running_hooks};
use crate::model::operation::Action;
use crate::object::{FieldPath, ResourceId};
use std::collections::HashMap;

pub struct HookDiff<'a> {
    /// The new one, unless it is dropped.
    pub hook: &'a Hook,
    pub diff: ObjectDiff,
    pub runs: bool,
}

/// In the order in which they run, and then those that do not.
pub fn compare<'a>(
    preview: &'a Preview,
    regenerated: &HashMap<ResourceId, Vec<FieldPath>>,
    options: &ReportOptions,
) -> Vec<HookDiff<'a>> {
    if options.no_hooks {
        return Vec::new();
    }
    let running = match preview.command() {
        Some((operation, _)) => running_hooks(operation, &preview.new.hooks),
        None => Vec::new(),
    };
    let [old, new] = [&preview.old, &preview.new]
        .map(|side| side.hooks.iter().filter(|hook| options.test_hooks || !hook.is_test()));
    let mut diffs = Vec::new();
    for pair in pair_up(old, new, |hook| &hook.resource, |old, new| old.events == new.events) {
        let outcome =
            outcome(pair.old.map(|hook| &hook.resource), pair.new.map(|hook| &hook.resource));
        let (Some(hook), Some(outcome)) = (pair.new.or(pair.old), outcome) else { continue };
        let turn = running.iter().position(|other| std::ptr::eq(*other, hook));
        let fields = regenerated.get(&outcome.object.id()).map_or(&[][..], Vec::as_slice);
        let diff = ObjectDiff::of(&outcome, preview.shape(&outcome.object), &options.rules, fields);
        diffs.push((turn.unwrap_or(usize::MAX), HookDiff { hook, diff, runs: turn.is_some() }));
    }
    diffs.sort_by_key(|(turn, _)| *turn);
    diffs.into_iter().map(|(_, diff)| diff).collect()
}

impl HookDiff<'_> {
    /// `None` for a hook that neither runs nor changes.
    pub fn into_report(self) -> Option<HookReport> {
        let events = self.hook.events.iter().map(ToString::to_string).collect();
        let report = HookReport { manifest: self.diff.into_report(), events, runs: self.runs };
        (report.runs || report.manifest.action != Action::None).then_some(report)
    }
}
