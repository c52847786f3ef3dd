//! Builds a preview's report, still unmasked. Findings come before the ignore rules take anything
//! out.

use super::drifted::{self, Drifted, DriftedObject};
use super::findings::{self, Changes};
use super::hooks::{self, HookDiff};
use super::ignore::ignores_object;
use super::manifests::{self, pair_resources};
use super::object_diff::ObjectDiff;
use super::options::ReportOptions;
use super::plan::{self, Condition, Finding, FindingKind, ObjectReport, Report};
use super::preview::{Base, BaseSide, Basis, Preview};
use super::{approval, blockers, causes, pending, regenerated, remedies, renames};
use crate::engine::verdict::{Outcome, Unchecked};
use crate::model::operation::{Action, Operation};
use crate::model::resource::Resource;
use crate::object::{FieldPath, ObjectRef, ResourceId};
use crate::wording::count;
use rayon::prelude::*;
use std::collections::HashMap;

pub fn report(preview: &Preview, options: &ReportOptions) -> Report {
    let mut report = by_itself(preview, options);
    if let Some(attribution) = &preview.traces.attribution {
        causes::add(&mut report, attribution);
    }
    if let Some(Base { name, side }) = &preview.base {
        report.base = Some(name.clone());
        match side {
            BaseSide::Nothing => {}
            BaseSide::Same => {
                let same = report.clone();
                pending::mark(&mut report, &same);
            }
            BaseSide::Previewed(base) => pending::mark(&mut report, &by_itself(base, options)),
            BaseSide::IsOldSide { unread } => pending::mark_offline(&mut report, unread),
        }
    }
    if let Some(approved) = &options.approved {
        approval::check(&mut report, approved, !preview.new.hooks.is_empty(), options);
    }
    report
}

fn by_itself(preview: &Preview, options: &ReportOptions) -> Report {
    let heading = &preview.heading;
    let regenerated = regenerated::fields(preview);
    let diffs = object_diffs(preview, &regenerated, options);
    let hooks = hooks::compare(preview, &regenerated, options);
    let drifted = drifted::find(preview, &diffs, &options.rules);
    let found = findings::find(&Changes {
        preview,
        options,
        diffs: &diffs,
        hooks: &hooks,
        drifted: &drifted,
    });

    let all_diffs = || diffs.iter().chain(hooks.iter().map(|hook| &hook.diff));
    let ignored = drifted.ignored + all_diffs().map(ObjectDiff::ignored_count).sum::<usize>();
    let shows_change =
        all_diffs().any(|diff| !matches!(diff.shown_action(), Action::None | Action::Keep));
    let is_run = heading.operation != Operation::Drift;
    let restated =
        if is_run && !shows_change { restated_objects(preview, options) } else { Vec::new() };
    let blockers = blocker_reports(preview, options);
    let storage_namespace = heading.records.as_ref().map(|records| records.namespace.clone());
    Report {
        name: heading.owner.name.clone(),
        namespace: heading.owner.namespace.clone(),
        storage_namespace: storage_namespace
            .filter(|namespace| *namespace != heading.owner.namespace),
        kube_context: options.kube_context.clone().filter(|_| options.names_context),
        helm_release: preview.steering.as_ref().map(|steering| {
            format!("{}/{}", steering.helm_release.namespace, steering.helm_release.name)
        }),
        cluster: heading.cluster.clone(),
        base: None,
        operation: heading.operation,
        method: preview.forecast().and_then(|forecast| forecast.intent.method()),
        from: heading.from.clone(),
        to: heading.to.clone(),
        error: out_of_reach(preview),
        worth_running: heading.is_due
            || shows_change
            || !restated.is_empty()
            || !blockers.is_empty()
            || found.findings.iter().any(Finding::stands_for_a_change),
        blockers,
        findings: found.findings,
        objects: renames::pair(
            object_reports(diffs, drifted, found.notes),
            options.rename_threshold,
            preview,
        ),
        hooks: hooks.into_iter().filter_map(HookDiff::into_report).collect(),
        skipped_crds: skipped_crds(preview),
        departures: Vec::new(),
        values: preview.chart.as_ref().map(|chart| chart.values.clone()).unwrap_or_default(),
        warnings: preview
            .notices
            .iter()
            .filter(|notice| notice.finding().is_none())
            .map(ToString::to_string)
            .chain(restatement(preview, &restated))
            .collect(),
        pending_warnings: Vec::new(),
        unchecked: unchecked(preview),
        ignored,
        cannot_tell: cannot_tell(preview),
    }
}

fn object_diffs(
    preview: &Preview,
    regenerated: &HashMap<ResourceId, Vec<FieldPath>>,
    options: &ReportOptions,
) -> Vec<ObjectDiff> {
    let between_manifests;
    let outcomes: &[Outcome] = match &preview.basis {
        Basis::Live(live) => {
            live.forecast.as_ref().map_or(&[], |forecast| &forecast.verdict.outcomes)
        }
        Basis::Nothing | Basis::OldManifest(_) => {
            between_manifests = manifests::outcomes(&preview.old.resources, &preview.new.resources);
            &between_manifests
        }
    };
    let compare = |outcome: &Outcome| {
        let fields = regenerated.get(&outcome.object.id()).map_or(&[][..], Vec::as_slice);
        ObjectDiff::of(outcome, preview.shape(&outcome.object), &options.rules, fields)
    };
    let mut diffs: Vec<ObjectDiff> = outcomes.par_iter().map(compare).collect();
    diffs.sort_by_cached_key(|diff| diff.object().id());
    diffs
}

/// An entry for each object that changes or has drifted.
fn object_reports(
    diffs: Vec<ObjectDiff>,
    mut drifted: Drifted,
    mut notes: HashMap<ResourceId, String>,
) -> Vec<ObjectReport> {
    let mut entries = Vec::new();
    for diff in diffs {
        let id = diff.object().id();
        let (drift, restore, keep) = drifted
            .objects
            .remove(&id)
            .map(|found| (found.fields, found.restore, found.keep))
            .unwrap_or_default();
        entries.push(ObjectReport {
            drift,
            restore,
            keep,
            note: notes.remove(&id),
            ..diff.into_report()
        });
    }
    for DriftedObject { object, source, fields: drift, restore, keep } in
        drifted.objects.into_values()
    {
        entries.push(ObjectReport {
            object,
            source,
            drift,
            restore,
            keep,
            ..ObjectReport::default()
        });
    }
    entries.retain(|entry| entry.action != Action::None || !entry.drift.is_empty());
    entries.sort_by_cached_key(|entry| entry.object.id());
    entries
}

fn blocker_reports(preview: &Preview, options: &ReportOptions) -> Vec<plan::BlockerReport> {
    let heading = &preview.heading;
    let namespace =
        heading.records.as_ref().map_or(&heading.owner.namespace, |records| &records.namespace);
    let release = format!("{} in namespace {namespace}", heading.owner.name);
    let mut reports = Vec::new();
    for blocker in preview.blockers() {
        reports.push(plan::BlockerReport {
            reason: blockers::reason(&blocker.cause),
            message: blockers::message(blocker, &release),
            object: blocker.object.clone(),
            path: blocker.path.clone(),
            remedies: remedies::of_blocker(blocker, preview, options),
            pending: false,
        });
    }
    // Each copy of an object, and each run of a hook, may fail in the same way.
    let mut seen = std::collections::HashSet::new();
    reports.retain(|blocker| seen.insert(blocker.message.clone()));
    reports
}

/// The objects whose stored manifest changes in a way that is not ignored.
fn restated_objects<'a>(preview: &'a Preview, options: &ReportOptions) -> Vec<&'a ObjectRef> {
    let differs = |old: Option<&Resource>, new: Option<&Resource>| match (old, new) {
        (Some(old), Some(new))
            if std::sync::Arc::ptr_eq(&old.body, &new.body) || old.body == new.body =>
        {
            !options.ignore_layout && old.text.trim() != new.text.trim() && !new.in_list
        }
        (Some(_), Some(_)) if !options.rules.is_empty() => manifests::outcome(old, new)
            .is_some_and(|outcome| {
                !ObjectDiff::of(&outcome, preview.shape(&outcome.object), &options.rules, &[])
                    .changes
                    .is_empty()
            }),
        _ => true,
    };
    let mut objects = Vec::new();
    for pair in pair_resources(&preview.old.resources, &preview.new.resources) {
        if let Some(latest) = pair.new.or(pair.old)
            && differs(pair.old, pair.new)
            && !ignores_object(&options.rules, &latest.object)
        {
            objects.push(&latest.object);
        }
    }
    objects
}

/// Says why an operation is worth running although no object shows it.
fn restatement(preview: &Preview, objects: &[&ObjectRef]) -> Option<String> {
    let (first, rest) = objects.split_first()?;
    let others = if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
    Some(match preview.basis {
        Basis::Live(_) => {
            format!("No live object changes, but the stored manifest does: {first}{others}.")
        }
        _ => format!("No object changes, but the text of the manifest does: {first}{others}."),
    })
}

fn skipped_crds(preview: &Preview) -> Vec<ObjectReport> {
    let differing = preview.chart.as_ref().map_or(&[][..], |chart| &chart.skipped_crds.differing);
    let compare = |outcome: &Outcome| {
        ObjectDiff::of(outcome, preview.shape(&outcome.object), &[], &[]).into_report()
    };
    differing.par_iter().map(compare).collect()
}

fn out_of_reach(preview: &Preview) -> Option<String> {
    let object = preview.live()?.out_of_reach.first()?;
    Some(format!("{object} was not checked: the cluster no longer serves {}", object.api_version))
}

fn unchecked(preview: &Preview) -> Option<String> {
    let forecast = preview.forecast()?;
    let (mut clauses, mut of_deletions) = (Vec::new(), None);
    for (reason, steps) in &forecast.verdict.unchecked {
        if *reason != Unchecked::DeletionUnderAdmission {
            clauses.push(format!("{} ({reason})", count(*steps, "write")));
            continue;
        }
        let fails = forecast.intent.helm.refused_deletion_fails
            || forecast.intent.operation == Operation::Uninstall;
        let then =
            if fails { "Helm then fails" } else { "Helm then leaves the object, and succeeds" };
        of_deletions =
            Some(format!("No dry run confirmed {} ({reason}; {then}).", count(*steps, "deletion")));
    }
    let of_writes = (!clauses.is_empty()).then(|| {
        format!(
            "No dry run confirmed {}: the server's own validation and admission checks were not run for them.",
            clauses.join(" and ")
        )
    });
    let sentences: Vec<String> = of_writes.into_iter().chain(of_deletions).collect();
    (!sentences.is_empty()).then(|| sentences.join(" "))
}

fn cannot_tell(preview: &Preview) -> Vec<Condition> {
    let mut beyond = match (&preview.basis, preview.heading.operation) {
        // Everything shows as new, which tells only what the new side holds.
        (Basis::Nothing, _) => {
            let is_told = |condition: &Condition| {
                matches!(
                    condition,
                    Condition::Change
                        | Condition::Finding(
                            FindingKind::RightsWiden
                                | FindingKind::UnreadValue
                                | FindingKind::Unapproved
                                | FindingKind::AltersPending
                        )
                )
            };
            Condition::all().filter(|condition| !is_told(condition)).collect()
        }
        (_, Operation::Compare) => Condition::NEEDING_LIVE_OBJECTS.into(),
        (_, Operation::Uninstall) => vec![Condition::Drift],
        _ => Vec::new(),
    };
    let is_uninstall =
        preview.command().is_some_and(|(operation, _)| operation == Operation::Uninstall);
    if preview.traces.unread.is_none() && !is_uninstall {
        beyond.push(Condition::Finding(FindingKind::UnreadValue));
    }
    beyond
}
