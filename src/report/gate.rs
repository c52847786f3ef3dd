//! The conditions of `--fail-on`, and whether a plan meets one.

use super::plan::{Condition, Plan, Report};
use crate::engine::drift::Fate;
use crate::model::operation::Action;

/// One word of `--fail-on`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FailOn {
    Condition(Condition),
    /// Clears the command's default, and every condition before it.
    None,
}

#[derive(Clone, Debug)]
pub struct Gate {
    default: Option<Condition>,
    asked: Vec<Condition>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Passage {
    Open,
    Holds(Condition),
    /// No condition holds, but one that was asked for is beyond what this plan can tell.
    CannotTell(Condition),
}

impl Gate {
    pub fn new(default: Option<Condition>, words: &[FailOn]) -> Self {
        let mut gate = Self { default, asked: Vec::new() };
        for word in words {
            match word {
                FailOn::Condition(condition) => gate.asked.push(*condition),
                FailOn::None => gate = Self { default: None, asked: Vec::new() },
            }
        }
        gate
    }

    pub fn is_asked_for(&self) -> bool {
        !self.asked.is_empty()
    }

    /// Whether a condition that was asked for cannot be told from manifests alone.
    pub fn needs_live_objects(&self) -> bool {
        self.asked.iter().any(|condition| Condition::NEEDING_LIVE_OBJECTS.contains(condition))
    }

    pub fn check(&self, plan: &Plan) -> Passage {
        let plan = plan.own_part();
        for &condition in self.asked.iter().chain(&self.default) {
            if plan.releases.iter().any(|report| holds(condition, report)) {
                return Passage::Holds(condition);
            }
        }
        let is_beyond = |condition: &&Condition| {
            plan.releases.iter().any(|report| report.cannot_tell.contains(condition))
        };
        self.asked
            .iter()
            .find(is_beyond)
            .map_or(Passage::Open, |condition| Passage::CannotTell(*condition))
    }
}

fn holds(condition: Condition, report: &Report) -> bool {
    let mut objects = report.objects.iter();
    match condition {
        Condition::Blocker => !report.blockers.is_empty(),
        Condition::Drift => {
            objects.flat_map(|object| &object.drift).any(|drift| drift.fate != Some(Fate::Adopted))
        }
        Condition::Change => {
            report.entries().map(|(entry, _)| entry).chain(&report.departures).any(|object| {
                matches!(object.action, Action::Create | Action::Update | Action::Delete)
            })
        }
        Condition::Delete => {
            objects.any(|object| object.action == Action::Delete || object.renamed_from.is_some())
        }
        Condition::Finding(kind) => report.findings.iter().any(|finding| finding.kind == kind),
    }
}
