//! Walks the chart's object and the live one together, and judges each field in which they differ.

use super::managers::{Role, is_bookkeeping, is_controllers_field, role};
use super::{Finding, Findings, Rewrite, stored_form};
use crate::model::diff::{self, Change};
use crate::model::field_set::FieldSet;
use crate::model::live::{Live, Manager};
use crate::model::ownership::Owner;
use crate::model::schema::Shape;
use crate::object::{FieldPath, Step, is_empty, is_zero};
use crate::report::plan::Drift;
use serde_json::Value;
use std::collections::BTreeMap;

/// One field in each form of the object.
#[derive(Clone, Copy, Default)]
pub struct Sides<'a> {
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
    findings: Findings,
}

pub fn findings(sides: Sides<'_>, live: &Live, shape: Shape<'_>) -> Findings {
    // Every release writes as the same manager, so once another has taken the object, that manager is a stranger.
    let is_taken = Owner::of(&live.body).is_some_and(|owner| Some(owner) != sides.written.and_then(Owner::of));
    let role = |manager, live| {
        Some(role(manager, live)).filter(|role| !is_taken || *role != Role::Helm).unwrap_or(Role::Controller)
    };
    let claims: Vec<_> = live
        .managers
        .iter()
        .map(|manager| Claim { manager, role: role(manager, live), fields: manager.fields() })
        .collect();
    let mut walk =
        Walk { object: &live.body, shape, has_unfinished: sides.unfinished.is_some(), findings: Findings::default() };
    walk.field(&FieldPath::default(), sides, shape, &claims);
    walk.findings
}

impl Walk<'_> {
    fn field(&mut self, path: &FieldPath, sides: Sides<'_>, shape: Shape<'_>, claims: &[Claim<'_>]) {
        if sides.expected == sides.live || is_bookkeeping(path) {
            return;
        }
        let present = || [sides.expected, sides.live].into_iter().flatten();
        let is_lone_item = present().count() == 1 && !matches!(path.0.last(), Some(Step::Field(_)));
        let differ_in_type = present().any(Value::is_array) && present().any(Value::is_object);
        if is_lone_item || differ_in_type || present().any(|value| shape.is_leaf(value)) || present().all(is_empty) {
            return self.judge(path, sides, claims);
        }
        // Of list items that share a key, the last is the one that counts.
        let mut children: BTreeMap<Step, Sides<'_>> = BTreeMap::new();
        let parts = |side: Option<_>| side.map(|value| shape.children(value)).unwrap_or_default();
        parts(sides.written)
            .into_iter()
            .for_each(|(step, value)| children.entry(step).or_default().written = Some(value));
        parts(sides.expected)
            .into_iter()
            .for_each(|(step, value)| children.entry(step).or_default().expected = Some(value));
        parts(sides.unfinished)
            .into_iter()
            .for_each(|(step, value)| children.entry(step).or_default().unfinished = Some(value));
        parts(sides.live).into_iter().for_each(|(step, value)| children.entry(step).or_default().live = Some(value));
        for (step, child) in children.into_iter().filter(|(_, child)| child.expected != child.live) {
            let inner: Vec<_> = claims
                .iter()
                .filter_map(|claim| Some(Claim { fields: claim.fields.children.get(&step)?, ..*claim }))
                .collect();
            self.field(&path.child(step.clone()), child, shape.step(&step), &inner);
        }
    }

    fn judge(&mut self, path: &FieldPath, sides: Sides<'_>, claims: &[Claim<'_>]) {
        let latest = |role| {
            claims
                .iter()
                .filter(|claim| claim.role == role)
                .map(|claim| claim.manager)
                .max_by_key(|manager| &manager.time)
        };
        let (helm, person, controller) = (latest(Role::Helm), latest(Role::Person), latest(Role::Controller));
        let is_set = sides.written.is_some_and(|value| !value.is_null());
        // A blank in the chart leaves room for a controller to fill.
        let is_blank = sides
            .written
            .is_some_and(|value| *value == "" || is_empty(value) || (is_zero(value) && sides.expected != Some(value)));
        let nobody_else = person.is_none() && controller.is_none();

        if self.has_unfinished && sides.unfinished == sides.live && (helm.is_some() || nobody_else) {
            self.report(path, sides, helm, true);
        } else if helm.is_some() {
            if is_set && !self.has_unfinished {
                self.findings.rewrites.push(Rewrite { path: path.clone(), chart: sides.expected.cloned() });
            } else if is_set && !is_blank {
                self.report(path, sides, helm, true);
            }
        } else if person.is_some() {
            if is_set || !self.is_default(path) {
                self.report(path, sides, person, false);
            }
        } else if is_set && (is_blank || controller.is_some_and(|manager| self.is_its_job(path, sides, manager))) {
            self.findings.tolerated.push(path.clone());
        } else if is_set {
            self.report(path, sides, controller, false);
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

    fn is_its_job(&self, path: &FieldPath, sides: Sides<'_>, manager: &Manager) -> bool {
        differences(path, sides).iter().all(|change| is_controllers_field(&change.path, manager, self.object))
    }

    fn report(&mut self, path: &FieldPath, sides: Sides<'_>, manager: Option<&Manager>, half_applied: bool) {
        let sides =
            Sides { expected: sides.expected.filter(|_| sides.written.is_some() || sides.live.is_none()), ..sides };
        for change in differences(path, sides) {
            let (name, time) =
                (manager.map(|manager| manager.name.clone()), manager.and_then(|manager| manager.time.clone()));
            let drift = Drift {
                path: change.path,
                chart: change.before,
                live: change.after,
                manager: name,
                time,
                half_applied,
                fate: None,
            };
            self.findings.drifted.push(Finding { drift, unit: path.clone(), is_written: sides.written.is_some() });
        }
    }
}

/// A list that is owned whole is still reported by the fields that differ inside it.
fn differences(path: &FieldPath, sides: Sides<'_>) -> Vec<Change> {
    let inside = match (sides.expected, sides.live) {
        (Some(expected), Some(live)) => diff::changes(expected, live),
        (expected, live) => vec![Change { before: expected.cloned(), after: live.cloned(), ..Change::default() }],
    };
    inside
        .into_iter()
        .map(|change| Change { path: FieldPath([path.0.clone(), change.path.0].concat()), ..change })
        .collect()
}
