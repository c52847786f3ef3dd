//! Walks the chart's object and the live one together, and judges each field in which they differ.

use super::field::{Drift, DriftedField, ObjectDrift, Rewrite};
use super::managers::{Role, is_bookkeeping, is_controllers_field, role};
use crate::engine::server::normalize;
use crate::model::diff::{self, Change};
use crate::model::field_set::FieldSet;
use crate::model::live::{Live, Manager};
use crate::model::ownership::Owner;
use crate::model::schema::Shape;
use crate::object::{FieldPath, PathStep, Value, is_empty, is_zero};
use std::collections::BTreeMap;

/// One field in each form of the object.
#[derive(Clone, Copy, Default)]
pub struct Forms<'a> {
    /// As the chart spells it.
    pub written: Option<&'a Value>,
    /// As the server would store that.
    pub expected: Option<&'a Value>,
    /// As it would store the unfinished revision's.
    pub unfinished: Option<&'a Value>,
    pub live: Option<&'a Value>,
}

/// A manager that owns the field at hand, or something inside it.
#[derive(Clone, Copy)]
struct Claim<'a> {
    manager: &'a Manager,
    role: Role,
    fields: &'a FieldSet,
}

struct Walk<'a> {
    object: &'a Value,
    shape: Shape<'a>,
    has_unfinished: bool,
    found: ObjectDrift,
}

/// An object as the server would store it.
pub fn stored_form(mut object: Value, shape: Shape<'_>) -> Value {
    normalize(&mut object, shape);
    object
}

pub fn compare(forms: Forms<'_>, live: &Live, shape: Shape<'_>) -> ObjectDrift {
    // Every release writes as the same manager, so once another has taken the object, that manager
    // is a stranger.
    let is_taken =
        Owner::of(&live.body).is_some_and(|owner| Some(owner) != forms.written.and_then(Owner::of));
    let mut claims = Vec::new();
    for manager in &live.managers {
        let role = match role(manager, live) {
            Role::Helm if is_taken => Role::Controller,
            role => role,
        };
        claims.push(Claim { manager, role, fields: manager.fields() });
    }
    let mut walk = Walk {
        object: &live.body,
        shape,
        has_unfinished: forms.unfinished.is_some(),
        found: ObjectDrift::default(),
    };
    walk.field(&FieldPath::default(), forms, shape, &claims);
    walk.found
}

impl Walk<'_> {
    fn field(
        &mut self,
        path: &FieldPath,
        forms: Forms<'_>,
        shape: Shape<'_>,
        claims: &[Claim<'_>],
    ) {
        if forms.expected == forms.live || is_bookkeeping(path) {
            return;
        }
        let present = || [forms.expected, forms.live].into_iter().flatten();
        let is_lone_item =
            present().count() == 1 && !matches!(path.0.last(), Some(PathStep::Field(_)));
        let differ_in_type = present().any(Value::is_array) && present().any(Value::is_object);
        if is_lone_item
            || differ_in_type
            || present().any(|value| shape.is_leaf(value))
            || present().all(is_empty)
        {
            return self.judge(path, forms, claims);
        }
        // Of list items that share a key, the last is the one that counts.
        let mut children: BTreeMap<PathStep, Forms<'_>> = BTreeMap::new();
        let parts = |side: Option<_>| side.map(|value| shape.children(value)).unwrap_or_default();
        for (step, value) in parts(forms.written) {
            children.entry(step).or_default().written = Some(value);
        }
        for (step, value) in parts(forms.expected) {
            children.entry(step).or_default().expected = Some(value);
        }
        for (step, value) in parts(forms.unfinished) {
            children.entry(step).or_default().unfinished = Some(value);
        }
        for (step, value) in parts(forms.live) {
            children.entry(step).or_default().live = Some(value);
        }
        for (step, child) in children.into_iter().filter(|(_, child)| child.expected != child.live)
        {
            let inner: Vec<_> = claims
                .iter()
                .filter_map(|claim| {
                    Some(Claim { fields: claim.fields.children.get(&step)?, ..*claim })
                })
                .collect();
            self.field(&path.child(step.clone()), child, shape.step(&step), &inner);
        }
    }

    fn judge(&mut self, path: &FieldPath, forms: Forms<'_>, claims: &[Claim<'_>]) {
        let latest = |role| {
            claims
                .iter()
                .filter(|claim| claim.role == role)
                .map(|claim| claim.manager)
                .max_by_key(|manager| &manager.time)
        };
        let (helm, person, controller) =
            (latest(Role::Helm), latest(Role::Person), latest(Role::Controller));
        let is_set = forms.written.is_some_and(|value| !value.is_null());
        // A blank in the chart leaves room for a controller to fill.
        let is_blank = forms.written.is_some_and(|value| {
            *value == "" || is_empty(value) || (is_zero(value) && forms.expected != Some(value))
        });
        let nobody_else = person.is_none() && controller.is_none();

        if self.has_unfinished && forms.unfinished == forms.live && (helm.is_some() || nobody_else)
        {
            self.report(path, forms, helm, true);
        } else if helm.is_some() {
            if is_set && !self.has_unfinished {
                self.found
                    .rewrites
                    .push(Rewrite { path: path.clone(), chart: forms.expected.cloned() });
            } else if is_set && !is_blank {
                self.report(path, forms, helm, true);
            }
        } else if person.is_some() {
            if is_set || !self.is_default(path) {
                self.report(path, forms, person, false);
            }
        } else if is_set
            && (is_blank || controller.is_some_and(|manager| self.is_its_job(path, forms, manager)))
        {
            self.found.tolerated.push(path.clone());
        } else if is_set {
            self.report(path, forms, controller, false);
        }
    }

    /// The defaults that an edit brings with it are put down to the editor too.
    fn is_default(&self, path: &FieldPath) -> bool {
        let mut without = self.object.clone();
        path.put(&mut without, None);
        // This name and its deprecated alias refill each other.
        path.last_field() != Some("serviceAccountName")
            && path.get(&stored_form(without, self.shape)) == path.get(self.object)
    }

    fn is_its_job(&self, path: &FieldPath, forms: Forms<'_>, manager: &Manager) -> bool {
        self.differences(path, forms)
            .iter()
            .all(|change| is_controllers_field(&change.path, manager, self.object))
    }

    fn report(
        &mut self,
        path: &FieldPath,
        forms: Forms<'_>,
        manager: Option<&Manager>,
        half_applied: bool,
    ) {
        // A default is not something that the chart says.
        let is_only_a_default = forms.written.is_none() && forms.live.is_some();
        let forms = if is_only_a_default { Forms { expected: None, ..forms } } else { forms };
        for change in self.differences(path, forms) {
            let (name, time) = (
                manager.map(|manager| manager.name.clone()),
                manager.and_then(|manager| manager.time.clone()),
            );
            let drift = Drift {
                path: change.path,
                chart: change.before,
                live: change.after,
                manager: name,
                time,
                half_applied,
                fate: None,
                pending: false,
            };
            self.found.drifted.push(DriftedField {
                drift,
                unit: path.clone(),
                is_written: forms.written.is_some(),
            });
        }
    }

    /// A list that is owned whole is still reported by the fields that differ inside it.
    fn differences(&self, path: &FieldPath, forms: Forms<'_>) -> Vec<Change> {
        let shape = path.0.iter().fold(self.shape, Shape::step);
        let inside = match (forms.expected, forms.live) {
            (Some(expected), Some(live)) => diff::compare(expected, live, shape).changes,
            (expected, live) => vec![Change {
                before: expected.cloned(),
                after: live.cloned(),
                ..Change::default()
            }],
        };
        inside.into_iter().map(|change| change.under(path)).collect()
    }
}
