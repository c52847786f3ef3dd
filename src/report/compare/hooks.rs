//! Hooks are things that run, so their manifests are compared with each other and never with the cluster.

use super::{Options, ignoring, object_report, stored};
use crate::engine::predict::running_hooks;
use crate::model::manifest::Hook;
use crate::report::plan::{Action, HookReport, ObjectReport, Operation};

pub fn reports(
    operation: Operation,
    old: &[Hook],
    new: &[Hook],
    options: &Options,
    ignored: &mut usize,
) -> Vec<HookReport> {
    let [old, new] = [old, new].map(|hooks| {
        hooks
            .iter()
            .filter(|hook| options.hooks && (options.test_hooks || !hook.is_test()))
            .cloned()
            .collect::<Vec<_>>()
    });
    let running = running_hooks(operation, &new);
    let mut reports = Vec::new();
    for (before, after) in
        stored::pairs(old.iter().map(|hook| &hook.resource), new.iter().map(|hook| &hook.resource)).into_values()
    {
        let Some(outcome) = stored::outcome(before, after) else { continue };
        let mut manifest = object_report(outcome, ObjectReport::default());
        *ignored += ignoring::changes(&mut manifest, &options.rules);
        if manifest.action == Action::None {
            (manifest.before, manifest.after) = (None, None);
        }
        let turn = running.iter().position(|hook| hook.resource.object == manifest.object);
        let events =
            new.iter().chain(&old).find(|hook| hook.resource.object == manifest.object).map(|hook| hook.events.clone());
        if turn.is_some() || manifest.action != Action::None {
            reports.push((
                turn.unwrap_or(usize::MAX),
                HookReport { manifest, events: events.unwrap_or_default(), runs: turn.is_some() },
            ));
        }
    }
    reports.sort_by_key(|(turn, _)| *turn);
    reports.into_iter().map(|(_, report)| report).collect()
}
