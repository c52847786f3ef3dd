//! Decides one step from our own prediction, the earlier steps, and the server's answer.

use super::answer::{Answer, Reply, Unchecked};
use super::world::World;
use super::{earlier, obstacles};
use crate::engine::blocker::{Blocker, Cause, Obstacle};
use crate::engine::drift::ObjectDrift;
use crate::engine::predict::{Step, Write};
use crate::model::operation::{Action, Evidence};
use crate::object::Value;
use std::sync::Arc;

pub struct Ruling {
    pub after: Option<Arc<Value>>,
    pub evidence: Evidence,
    pub blockers: Vec<Blocker>,
    pub unchecked: Option<Unchecked>,
}

/// The cluster at a step, and before the first one, where the dry runs met it.
pub struct Worlds<'a> {
    pub now: World<'a>,
    pub at_start: World<'a>,
}

pub fn rule_on(
    step: &Step,
    answer: &Answer,
    worlds: &Worlds<'_>,
    drift: Option<&ObjectDrift>,
) -> Ruling {
    let world = &worlds.now;
    let mut ruling = match &answer.reply {
        Reply::NotNeeded => without_server(step, world, drift, None),
        Reply::Unchecked(reason) => without_server(step, world, drift, Some(*reason)),
        Reply::Accepted(after) => accepted(step, after.as_ref(), answer, worlds),
        Reply::Refused(refusals) => {
            let may_be_removed = |refusal: &&Blocker| match &refusal.cause {
                Cause::Obstructed(obstacle, message) => {
                    earlier::may_have_removed(world, obstacle, message, step)
                }
                _ => false,
            };
            let mut blockers: Vec<_> =
                refusals.iter().filter(|refusal| !may_be_removed(refusal)).cloned().collect();
            if blockers.is_empty() {
                without_server(step, world, drift, Some(Unchecked::NeedsEarlierStep))
            } else {
                blockers.extend(conflicts(step, answer));
                Ruling {
                    after: step.after.clone(),
                    evidence: Evidence::Local,
                    blockers,
                    unchecked: None,
                }
            }
        }
    };
    if ruling.unchecked.is_none() && ruling.blockers.is_empty() {
        if step.write.is_some() && earlier::adds_rule_for(world, step) {
            (ruling.evidence, ruling.unchecked) = (Evidence::Local, Some(Unchecked::MeetsNewRule));
        } else if step.write.is_some() && obstacles::needs_freed_quota(world, step) {
            (ruling.evidence, ruling.unchecked) =
                (Evidence::Local, Some(Unchecked::NeedsFreedQuota));
        } else if step.action() == Action::Delete && earlier::guards_deletion(world, step) {
            ruling.unchecked = Some(Unchecked::DeletionUnderAdmission);
        }
    }
    ruling.blockers.extend(step.blockers.iter().cloned());
    ruling
}

fn accepted(
    step: &Step,
    after: Option<&Arc<Value>>,
    answer: &Answer,
    worlds: &Worlds<'_>,
) -> Ruling {
    let mut blockers = Vec::new();
    if step.write.as_ref().is_some_and(Write::is_stand_in) {
        blockers.extend(
            step.expected_refusals
                .iter()
                .filter(|refusal| refusal.cause.is_in_the_request())
                .cloned(),
        );
    } else if !answer.conflicts.is_empty() {
        blockers.extend(conflicts(step, answer));
    }
    // The server has the last word on the cluster as it is, and none on what the earlier steps add.
    // But a dry run does not look whether a cluster IP is free.
    let is_untried =
        |blocker: &Blocker| matches!(blocker.cause, Cause::Obstructed(Obstacle::ClusterIp, _));
    let is_overruled = !obstacles::find(&worlds.at_start, step).iter().all(is_untried);
    blockers.extend(
        obstacles::find(&worlds.now, step)
            .into_iter()
            .filter(|found| !is_overruled || is_untried(found)),
    );
    Ruling {
        after: after.or(step.after.as_ref()).cloned(),
        evidence: Evidence::Server,
        blockers,
        unchecked: None,
    }
}

/// Our own conflicts where we found any, as their paths are in the report's form.
fn conflicts(step: &Step, answer: &Answer) -> Vec<Blocker> {
    let ours = step
        .expected_refusals
        .iter()
        .filter(|refusal| matches!(refusal.cause, Cause::Conflict { .. }));
    let ours: Vec<_> = ours.cloned().collect();
    if ours.is_empty() { answer.conflicts.clone() } else { ours }
}

fn without_server(
    step: &Step,
    world: &World<'_>,
    drift: Option<&ObjectDrift>,
    unchecked: Option<Unchecked>,
) -> Ruling {
    let mut blockers = step.expected_refusals.clone();
    let mut after = step.after.clone();
    if let (Some(before), Some(after), Some(drift)) = (&step.before, &mut after, drift)
        && !drift.rewrites.is_empty()
        && world.reads.admission.may_rewrite(step.object(), world.reads.cluster)
    {
        // What admission made of a value last time, it will make of the same value again.
        for rewrite in &drift.rewrites {
            if rewrite.path.get(after) == rewrite.chart.as_ref() {
                rewrite.path.put(Arc::make_mut(after), rewrite.path.get(before).cloned());
            }
        }
        let still_changes = |blocker: &Blocker| {
            blocker.path.as_ref().is_none_or(|path| path.get(before) != path.get(after))
        };
        blockers.retain(|blocker| blocker.cause != Cause::Immutable || still_changes(blocker));
    }
    if step.blockers.is_empty() {
        blockers.extend(obstacles::find(world, step));
    }
    Ruling { after, evidence: Evidence::Local, blockers, unchecked }
}
