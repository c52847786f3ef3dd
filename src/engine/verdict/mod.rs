//! Walks Helm's steps with the server's answers, and says whether the operation succeeds.
//!
//! Every dry run meets today's cluster, while Helm's steps each meet what the earlier ones left. So
//! a refusal counts only if no earlier step could lift it, and an acceptance only if none could
//! undo it.

mod admission;
mod answer;
mod earlier;
mod endpoints;
mod failure;
mod hook_needs;
mod obstacles;
mod outcome;
mod refusal;
mod ruling;
mod surroundings;
mod usage;
mod world;

pub use admission::{ADMISSION_GROUP, Admission, Configuration};
pub use answer::{Answer, Reply, Unchecked};
pub use endpoints::Endpoint;
pub use failure::HalfApplied;
pub use outcome::Outcome;
pub use refusal::{Refusal, classify};
pub use surroundings::{Question, Surroundings, questions, storage_class_of};
pub use usage::amount;
pub use world::Reads;

use super::blocker::{Blocker, Cause, Obstacle};
use super::drift::ReleaseDrift;
use super::predict::{Intent, Membership, Phase, Prediction, Step};
use crate::model::diff;
use crate::model::operation::{Action, Operation};
use crate::object::{ObjectRef, ResourceId};
use failure::Ruled;
use ruling::{Ruling, Worlds, rule_on};
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use world::World;

pub struct Verdict {
    /// One for each object that the release writes or lets go.
    pub outcomes: Vec<Outcome>,
    /// The objects that exist now, and that a hook's delete policy deletes.
    pub deleted_as_hooks: Vec<Outcome>,
    /// In the order in which Helm would meet them.
    pub blockers: Vec<Blocker>,
    pub half_applied: Vec<HalfApplied>,
    /// How many steps went unconfirmed, for each reason.
    pub unchecked: BTreeMap<Unchecked, usize>,
    /// The server's warnings, each with the objects that it was given for.
    pub warnings: BTreeMap<String, BTreeSet<ObjectRef>>,
}

/// `answers` has one for each of the prediction's steps.
pub fn judge(
    intent: &Intent,
    prediction: &Prediction,
    answers: &[Answer],
    reads: Reads<'_>,
    drift: &ReleaseDrift,
) -> Verdict {
    let steps = &prediction.steps;
    let mut worlds = Worlds { now: World::new(reads), at_start: World::new(reads) };
    for step in intent.groundwork.steps() {
        worlds.now.take(step);
    }
    let (mut rulings, mut unchecked, mut warnings) =
        (Vec::new(), BTreeMap::new(), BTreeMap::<_, BTreeSet<_>>::new());
    for (at, (step, answer)) in steps.iter().zip(answers).enumerate() {
        let mut ruling = rule_on(step, answer, &worlds, drift.get(step.object()));
        if ruling.blockers.is_empty() {
            ruling.blockers.extend(hook_needs::blocker(step, &steps[at + 1..]));
        }
        if let Some(reason) = ruling.unchecked {
            *unchecked.entry(reason).or_default() += 1;
        }
        for warning in &answer.warnings {
            warnings.entry(warning.clone()).or_default().insert(step.object().clone());
        }
        rulings.push(ruling);
        // The report shows the operation as it will be once its blockers are gone.
        worlds.now.take(step);
    }
    let (outcomes, deleted_as_hooks) = outcomes(steps, &rulings, reads);
    Verdict {
        outcomes,
        deleted_as_hooks,
        blockers: blockers(prediction, &rulings, reads),
        half_applied: half_applied(intent, prediction, &rulings, reads),
        unchecked,
        warnings,
    }
}

/// Joins the steps of each object. Also gives those that only hooks touch, if that deletes them.
fn outcomes(steps: &[Step], rulings: &[Ruling], reads: Reads<'_>) -> (Vec<Outcome>, Vec<Outcome>) {
    let is_releases = |step: &Step| !step.phase.runs_hooks() && step.phase != Phase::Record;
    let of_release: HashSet<ResourceId> =
        steps.iter().filter(|step| is_releases(step)).map(|step| step.object().id()).collect();
    let (mut outcomes, mut deleted_as_hooks) = (Vec::<Outcome>::new(), Vec::<Outcome>::new());
    let mut places: HashMap<ResourceId, usize> = HashMap::new();
    for (step, ruling) in steps.iter().zip(rulings) {
        let (object, id) = (step.object(), step.object().id());
        let mut outcome = Outcome {
            object: object.clone(),
            source: step.resource.source.clone(),
            membership: step.membership.clone(),
            before: reads.cluster.live(object).map(|live| live.body.clone()),
            after: ruling.after.clone(),
            evidence: ruling.evidence,
            undelivered: if step.blockers.is_empty() {
                step.undelivered.clone()
            } else {
                Vec::new()
            },
        };
        let is_first_deletion =
            || !deleted_as_hooks.iter().any(|deleted| deleted.object == *object);
        if step.phase.runs_hooks() && outcome.action() == Action::Delete && is_first_deletion() {
            deleted_as_hooks.push(outcome.clone());
        }
        if !of_release.contains(&id) {
            continue;
        }
        let Some(&place) = places.get(&id).filter(|_| !object.name.is_empty()) else {
            places.insert(id, outcomes.len());
            outcomes.push(outcome);
            continue;
        };
        if outcome.membership == Membership::Outside {
            outcome.membership = outcomes[place].membership.clone();
        }
        outcomes[place] = outcome;
    }
    (outcomes, deleted_as_hooks)
}

fn blockers(prediction: &Prediction, rulings: &[Ruling], reads: Reads<'_>) -> Vec<Blocker> {
    let mut all = prediction.blockers.clone();
    for (step, ruling) in prediction.steps.iter().zip(rulings) {
        for mut blocker in ruling.blockers.iter().cloned() {
            if let (Some(path), Some(after)) = (&mut blocker.path, &ruling.after) {
                *path = diff::respell(
                    path,
                    step.before.as_deref(),
                    after,
                    reads.cluster.shape(step.object()),
                );
            }
            if step.phase == Phase::Record && missing_namespace(&blocker).is_some() {
                blocker.object = None;
            }
            all.push((
                if blocker.cause.is_found_in_checks() { Phase::Checks } else { step.phase },
                blocker,
            ));
        }
    }
    all.sort_by_key(|(phase, _)| *phase);
    let mut blockers: Vec<Blocker> = all.into_iter().map(|(_, blocker)| blocker).collect();
    let mut namespaces = HashSet::new();
    blockers.retain(|blocker| {
        missing_namespace(blocker).is_none_or(|name| namespaces.insert(name.to_owned()))
    });
    blockers
}

fn missing_namespace(blocker: &Blocker) -> Option<&str> {
    match &blocker.cause {
        Cause::Obstructed(Obstacle::MissingNamespace(name), _) => Some(name),
        _ => None,
    }
}

fn half_applied(
    intent: &Intent,
    prediction: &Prediction,
    rulings: &[Ruling],
    reads: Reads<'_>,
) -> Vec<HalfApplied> {
    let ruled = prediction.steps.iter().zip(rulings).map(|(step, ruling)| Ruled {
        step,
        action: Action::between(step.before.as_deref(), ruling.after.as_deref()),
        blockers: &ruling.blockers,
    });
    let adopts =
        |step: &Step| step.phase == Phase::Writes && reads.cluster.live(step.object()).is_some();
    let only_creates =
        intent.operation == Operation::Install && !prediction.steps.iter().any(adopts);
    let fails_at = prediction.blockers.iter().map(|(phase, _)| *phase).min();
    failure::half_applied(&ruled.collect::<Vec<_>>(), fails_at, only_creates)
}
