//! One object's outcome as a list of changes, each marked if a rule ignores it.

use super::ignore::{Rule, ignores_change, ignores_object};
use super::plan::ObjectReport;
use crate::engine::predict::Membership;
use crate::engine::verdict::Outcome;
use crate::model::diff::{self, Change, Diff, ListKeys};
use crate::model::operation::Action;
use crate::model::schema::Shape;
use crate::object::{FieldPath, ObjectRef, Value};

pub struct ObjectDiff {
    pub outcome: Outcome,
    /// What really happens, whatever is ignored.
    pub action: Action,
    pub changes: Vec<Change>,
    pub ignored_changes: Vec<Change>,
    list_keys: ListKeys,
    generated: Vec<FieldPath>,
    /// A rule ignores the object's creation, deletion or keeping.
    is_action_ignored: bool,
}

impl ObjectDiff {
    /// `regenerated` are the fields that differ between two renders of the same input.
    pub fn of(
        outcome: &Outcome,
        shape: Shape<'_>,
        rules: &[Rule],
        regenerated: &[FieldPath],
    ) -> Self {
        let (object, action) = (&outcome.object, outcome.action());
        let Diff { mut changes, list_keys } = match (&outcome.before, &outcome.after, action) {
            (Some(before), Some(after), Action::Update) => diff::compare(before, after, shape),
            _ => Diff::default(),
        };
        for change in &mut changes {
            change.regenerated =
                regenerated.iter().any(|path| !path.is_root() && change.path.starts_with(path));
        }
        let forms: Vec<&Value> =
            outcome.after.as_deref().into_iter().chain(outcome.before.as_deref()).collect();
        let ignored_changes = changes
            .extract_if(.., |change| ignores_change(rules, object, change, &forms))
            .collect();
        let is_action_ignored =
            !matches!(action, Action::Update | Action::None) && ignores_object(rules, object);
        Self {
            outcome: outcome.clone(),
            action,
            changes,
            ignored_changes,
            list_keys,
            generated: regenerated.to_vec(),
            is_action_ignored,
        }
    }

    pub fn object(&self) -> &ObjectRef {
        &self.outcome.object
    }

    /// The object before and after, if it exists on both sides.
    pub fn sides(&self) -> Option<(&Value, &Value)> {
        self.outcome.before.as_deref().zip(self.outcome.after.as_deref())
    }

    pub fn all_changes(&self) -> impl Iterator<Item = &Change> {
        self.changes.iter().chain(&self.ignored_changes)
    }

    pub fn ignored_count(&self) -> usize {
        self.ignored_changes.len() + usize::from(self.is_action_ignored)
    }

    /// The action that is left once the ignore rules have had their say.
    pub fn shown_action(&self) -> Action {
        let is_all_ignored =
            self.is_action_ignored || (self.action == Action::Update && self.changes.is_empty());
        if is_all_ignored { Action::None } else { self.action }
    }

    pub fn into_report(self) -> ObjectReport {
        let action = self.shown_action();
        let Outcome { object, source, membership, before, after, evidence, .. } = self.outcome;
        let adopted_from = match membership {
            Membership::Adopted(owner) => {
                Some(owner.map(|owner| owner.to_string()).unwrap_or_default())
            }
            _ => None,
        };
        let heading = ObjectReport {
            object,
            action,
            evidence,
            source,
            adopted_from,
            ..ObjectReport::default()
        };
        if action == Action::None {
            return heading;
        }
        let (changes, ignored_changes, list_keys) =
            (self.changes, self.ignored_changes, self.list_keys);
        ObjectReport {
            before,
            after,
            changes,
            ignored_changes,
            list_keys,
            generated: self.generated,
            ..heading
        }
    }
}
