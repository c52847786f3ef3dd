//! `--why`: gives each change of a report its cause.

use super::plan::{ObjectReport, Report};
use crate::engine::tracing::{Attribution, Subject};
use crate::model::diff::{Change, ChangeCause};
use crate::model::operation::Action;
use rayon::prelude::*;

pub fn add(report: &mut Report, attribution: &Attribution) {
    let objects = report.objects.par_iter_mut().map(|object| (object, false));
    let hooks = report.hooks.par_iter_mut().map(|hook| (&mut hook.manifest, true));
    objects.chain(hooks).for_each(|(object, is_hook)| add_to(object, is_hook, attribution));
}

fn add_to(object: &mut ObjectReport, is_hook: bool, attribution: &Attribution) {
    let subject = Subject { is_hook, id: object.object.id() };
    let possible = std::cell::LazyCell::new(|| attribution.possible_causes(&subject));
    let cause_of = |change: &Change| {
        let is_drift = object.drift.iter().any(|drift| drift.path.overlaps(&change.path));
        match attribution.cause_of(&subject, change) {
            _ if change.regenerated => ChangeCause { chart: true, ..ChangeCause::default() },
            Some(cause) => cause,
            None if is_drift => ChangeCause { drift: true, ..ChangeCause::default() },
            // The server or a webhook makes it, in answer to the write as a whole.
            None => possible.clone(),
        }
    };
    if matches!(object.action, Action::Create | Action::Delete | Action::Keep) {
        object.cause = Some(cause_of(&Change::default()));
    }
    for change in &mut object.changes {
        change.cause = Some(cause_of(change));
    }
}
