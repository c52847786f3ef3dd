//! Builds the report from what was predicted and found: ignores, pairs, explains and masks, in that order.

mod consequences;
mod hooks;
mod ignoring;
mod renames;
pub mod stored;
pub mod volatile;

use super::mask;
pub use crate::secret::collect_secrets;

use crate::engine::drift::{self, Findings};
use crate::engine::predict::Outcome;
use crate::model::diff;
use crate::model::live::Snapshot;
use crate::model::manifest::{Hook, Resource};
use crate::model::ownership::Owner;
use crate::object::{FieldPath, ObjectRef, ResourceId};
use crate::report::ignore::Rule;
use crate::report::plan::{Action, Blocker, Drift, Fate, Method, ObjectReport, Operation, Reason, Report};
use crate::secret::KnownSecrets;
use rayon::prelude::*;
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Secrets {
    #[default]
    Masked,
    Shown,
    Decoded,
}

/// How the user wants things compared.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub secrets: Secrets,
    pub hooks: bool,
    pub test_hooks: bool,
    /// Comments and layout do not make two manifests differ.
    pub ignore_layout: bool,
    /// The share of lines in which a renamed object may differ; 0 finds no renames.
    pub rename_threshold: f32,
    pub rules: Vec<Rule>,
}

/// Everything known about one release, still unmasked.
#[derive(Default)]
pub struct Facts {
    /// The report so far: its heading, warnings, values and the blockers of the whole release.
    pub report: Report,
    pub outcomes: Vec<Outcome>,
    pub findings: BTreeMap<ObjectRef, Findings>,
    pub cluster: Snapshot,
    /// How the deployed revision was written.
    pub deployed_by: Option<Method>,
    pub old: Vec<Resource>,
    pub new: Vec<Resource>,
    pub old_hooks: Vec<Hook>,
    pub new_hooks: Vec<Hook>,
    /// The fields in which two renders of the same input differ.
    pub volatile: HashMap<ResourceId, Vec<FieldPath>>,
    /// How many objects go with each CRD that is deleted, where they could be counted.
    pub instances: HashMap<ObjectRef, usize>,
    /// Those met outside the manifests and live objects.
    pub secrets: KnownSecrets,
}

pub fn report(mut facts: Facts, options: &Options) -> Report {
    let mut report = std::mem::take(&mut facts.report);
    let masker = (options.secrets == Secrets::Masked).then(|| mask::Masker::new(&facts));
    report.blockers.extend(facts.outcomes.iter().flat_map(blockers));
    report.blockers.sort_by(|left, right| left.object.cmp(&right.object));
    report.blockers.dedup();

    report.ignored += ignoring::drift(&mut facts.findings, &options.rules);
    let mut drifted = drift_reports(&facts, &report);
    let stored_changes = stored::changed_objects(&facts.old, &facts.new, options);
    let undelivered = consequences::undelivered(&facts.outcomes);
    let statuses = facts.cluster.objects.drain().map(|(object, live)| (object, live.status)).collect();
    // With the other holders gone, each object below is moved and not copied.
    (facts.old, facts.new) = (Vec::new(), Vec::new());
    let prepared: Vec<_> =
        facts.outcomes.into_iter().map(|outcome| (drifted.remove(&outcome.object.id()), outcome)).collect();
    let mut objects: Vec<_> = prepared
        .into_par_iter()
        .map(|(drifted, outcome)| object_report(outcome, drifted.unwrap_or_default()))
        .collect();
    objects.extend(drifted.into_values());
    objects.sort_by_cached_key(|entry| entry.object.id());
    for entry in &mut objects {
        report.ignored += ignoring::changes(entry, &options.rules);
        volatile::label(entry, &facts.volatile);
    }

    report.hooks = hooks::reports(report.operation, &facts.old_hooks, &facts.new_hooks, options, &mut report.ignored);
    if !matches!(report.operation, Operation::Drift | Operation::Compare) {
        let scene =
            consequences::Scene { operation: report.operation, statuses: &statuses, instances: &facts.instances };
        report.consequences.extend(undelivered.into_iter().chain(consequences::find(
            &mut objects,
            &report.hooks,
            &scene,
        )));
        report.consequences.sort_by_key(|consequence| consequence.kind);
    }
    objects.retain(|entry| entry.action != Action::None || !entry.drift.is_empty());
    for entry in objects.iter_mut().filter(|entry| entry.action == Action::None) {
        (entry.before, entry.after) = (None, None);
    }
    report.objects = objects;
    if report.operation != Operation::Drift {
        judge(&mut report, stored_changes);
    }
    renames::pair(&mut report.objects, options.rename_threshold);
    match masker {
        Some(masker) => masker.mask(&mut report),
        None if options.secrets == Secrets::Decoded => mask::decode(&mut report),
        None => {}
    }
    report
}

fn blockers(outcome: &Outcome) -> Vec<Blocker> {
    let conflicts = outcome.conflicts.iter().map(|conflict| {
        let problem = format!(
            "is owned by {}, and server-side apply fails on that conflict. --force-conflicts would overwrite it",
            conflict.manager
        );
        Blocker::of_object(Reason::Conflict, &outcome.object, Some(conflict.path.clone()), &problem)
    });
    outcome.blockers.iter().chain(&outcome.objections).cloned().chain(conflicts).collect()
}

/// An entry for each drifted object, as it stands if nothing is run.
fn drift_reports(facts: &Facts, report: &Report) -> HashMap<ResourceId, ObjectReport> {
    let owner = Owner { name: report.name.clone(), namespace: report.namespace.clone() };
    let deployed: HashMap<_, _> = facts.old.iter().map(|resource| (&resource.object, resource)).collect();
    let entry = |(object, findings): (&ObjectRef, &Findings)| {
        let resource = deployed.get(object);
        let restore = || {
            drift::restore(
                resource.map(|resource| owner.stamp(resource)),
                facts.cluster.objects.get(object),
                findings,
                facts.cluster.shape(object),
                facts.deployed_by,
            )
        };
        let fate = (report.operation != Operation::Drift).then_some(Fate::Kept);
        let entry = ObjectReport {
            object: object.clone(),
            source: resource.and_then(|resource| resource.source.clone()),
            drift: findings.drifted.iter().map(|finding| Drift { fate, ..finding.drift.clone() }).collect(),
            restore: matches!(report.operation, Operation::Drift | Operation::Upgrade).then(restore),
            ..ObjectReport::default()
        };
        (object.id(), entry)
    };
    facts.findings.iter().filter(|(_, findings)| !findings.drifted.is_empty()).map(entry).collect()
}

fn object_report(outcome: Outcome, mut entry: ObjectReport) -> ObjectReport {
    let action = outcome.action();
    for drift in &mut entry.drift {
        drift.fate = Some(fate(drift, &outcome));
    }
    // An object that stays as it is matters only as a user of one that changes.
    let is_needed = action != Action::None || consequences::is_bystander(&outcome.object);
    let [before, after] =
        [outcome.before, outcome.after].map(|side| side.filter(|_| is_needed).map(Arc::unwrap_or_clone));
    let changes = before
        .as_ref()
        .zip(after.as_ref())
        .filter(|_| action == Action::Update)
        .map(|(before, after)| diff::changes(before, after));
    ObjectReport {
        object: outcome.object,
        action,
        evidence: outcome.evidence,
        source: outcome.source,
        adopted_from: outcome.adopted_from,
        changes: changes.unwrap_or_default(),
        before,
        after,
        ..entry
    }
}

fn fate(drift: &Drift, outcome: &Outcome) -> Fate {
    let [before, after] =
        [&outcome.before, &outcome.after].map(|side| side.as_deref().and_then(|object| drift.path.get(object)));
    if !drift.path.is_root() && outcome.conflicts.iter().any(|conflict| conflict.path.overlaps(&drift.path)) {
        Fate::Conflict
    } else if before == after && outcome.before.is_some() == outcome.after.is_some() {
        Fate::Kept
    } else {
        Fate::Reverted
    }
}

/// Decides whether the operation is worth running, and says why if no live object shows it.
fn judge(report: &mut Report, stored_changes: Vec<ObjectRef>) {
    let shows = report.objects.iter().any(|entry| !matches!(entry.action, Action::None | Action::Keep))
        || report.hooks.iter().any(|hook| hook.manifest.action != Action::None);
    if let (false, [first, rest @ ..]) = (shows, stored_changes.as_slice()) {
        let others = if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
        report.warnings.push(match report.operation {
            Operation::Compare => format!("No object changes, but the text of the manifest does: {first}{others}."),
            _ => format!("No live object changes, but the stored manifest does: {first}{others}."),
        });
    }
    report.worth_running |= shows || !stored_changes.is_empty() || !report.blockers.is_empty();
}
