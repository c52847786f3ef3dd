//! Decides the exit code from a finished plan.

use super::Exit;
use crate::cli::{Condition, VerdictArgs};
use crate::report::plan::{Action, Effect, Plan, Report};

pub fn exit_code(plan: &Plan, args: &VerdictArgs, default: Condition) -> Exit {
    if plan.releases.iter().any(|report| report.error.is_some()) {
        Exit::CouldNotTell
    } else if first_that_holds(plan, args, default).is_some() {
        Exit::ConditionHolds
    } else if args.detailed_exitcode && plan.releases.iter().any(|report| report.worth_running) {
        Exit::WorthRunning
    } else {
        Exit::Done
    }
}

pub fn first_that_holds(plan: &Plan, args: &VerdictArgs, default: Condition) -> Option<Condition> {
    let conditions = if args.fail_on.is_empty() { &[default][..] } else { &args.fail_on };
    conditions.iter().copied().find(|condition| plan.releases.iter().any(|report| holds(*condition, report)))
}

fn holds(condition: Condition, report: &Report) -> bool {
    let has_effect = |effect| report.consequences.iter().any(|consequence| consequence.kind == effect);
    let mut objects = report.objects.iter();
    match condition {
        Condition::Blocker => !report.blockers.is_empty(),
        Condition::Drift => objects.any(|object| !object.drift.is_empty()),
        Condition::Change => {
            objects.any(|object| matches!(object.action, Action::Create | Action::Update | Action::Delete))
        }
        Condition::Delete => objects.any(|object| object.action == Action::Delete || object.renamed_from.is_some()),
        Condition::DataLoss => has_effect(Effect::DataLoss),
        Condition::Restart => has_effect(Effect::Restart),
        Condition::None => false,
    }
}
