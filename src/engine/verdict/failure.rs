//! How far an operation that fails still gets.

use crate::engine::blocker::{Blocker, Cause};
use crate::engine::predict::{Phase, Step};
use crate::model::operation::Action;
use crate::object::ObjectRef;

/// A change that Helm makes although the operation fails.
#[derive(Clone, Debug)]
pub struct HalfApplied {
    pub object: ObjectRef,
    pub action: Action,
    pub is_hook: bool,
}

/// One step with what is known of it.
pub struct Ruled<'a> {
    pub step: &'a Step,
    pub action: Action,
    pub blockers: &'a [Blocker],
}

/// `fails_at` is the first phase with a blocker that belongs to no step. `only_creates` says that
/// Helm sends every creation whatever came of the others, as in a plain install.
pub fn half_applied(
    steps: &[Ruled<'_>],
    mut fails_at: Option<Phase>,
    only_creates: bool,
) -> Vec<HalfApplied> {
    let mut blockers = steps.iter().flat_map(|ruled| ruled.blockers).peekable();
    if fails_at.is_none() && blockers.peek().is_none() {
        return Vec::new();
    }
    if blockers.any(|blocker| blocker.cause.is_found_in_checks()) {
        fails_at = Some(fails_at.map_or(Phase::Checks, |phase| phase.min(Phase::Checks)));
    }
    let (mut applied, mut last_phase) = (Vec::new(), Phase::PostHooks);
    for Ruled { step, action, blockers } in steps {
        if step.phase > last_phase || fails_at.is_some_and(|phase| step.phase >= phase) {
            break;
        }
        if blockers.is_empty() {
            let is_hook = step.phase.runs_hooks();
            let is_worth_naming = *action != Action::None
                && step.phase != Phase::Record
                && !(is_hook && step.after.is_none());
            if is_worth_naming {
                applied.push(HalfApplied {
                    object: step.object().clone(),
                    action: *action,
                    is_hook,
                });
            }
        } else if goes_on_after(step, blockers, only_creates) {
            last_phase = step.phase;
        } else {
            break;
        }
    }
    applied
}

/// After a failed update Helm still writes the other objects, but deletes nothing.
fn goes_on_after(step: &Step, blockers: &[Blocker], only_creates: bool) -> bool {
    let finds_no_old_form = |blocker: &Blocker| {
        matches!(blocker.cause, Cause::CreatedEarlier | Cause::NotInOldManifest)
    };
    step.phase == Phase::Writes
        && (only_creates || (step.before.is_some() && !blockers.iter().any(finds_no_old_form)))
}
