//! Sets of field paths, which is what a manager owns.

use crate::model::schema::Shape;
use crate::object::{Step, is_empty, members, text_of};
use serde_json::Value;
use std::collections::BTreeMap;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct FieldSet {
    /// Whether the path to here is itself in the set.
    pub is_member: bool,
    /// None of these is empty.
    pub children: BTreeMap<Step, FieldSet>,
}

impl FieldSet {
    /// Reads the `fieldsV1` of a `managedFields` entry.
    pub fn parse(fields: &Value) -> Self {
        let children = members(fields).filter_map(|(key, inner)| {
            let mut child = Self::parse(inner);
            child.is_member |= child.children.is_empty();
            Some((parse_step(key)?, child))
        });
        Self { is_member: fields.get(".").is_some(), children: children.collect() }
    }

    /// The fields that applying this value claims.
    pub fn of_value(value: &Value, shape: Shape<'_>) -> Self {
        let mut set = Self { is_member: shape.is_leaf(value), children: BTreeMap::new() };
        for (step, inner) in shape.children(value) {
            let mut child = Self::of_value(inner, shape.step(&step));
            child.is_member |= match &step {
                Step::Field(name) => !shape.names(name) || (is_empty(inner) && !inner.is_array()),
                _ => true,
            };
            set.add(step, child);
        }
        set
    }

    pub fn is_empty(&self) -> bool {
        !self.is_member && self.children.is_empty()
    }

    fn add(&mut self, step: Step, child: Self) {
        if !child.is_empty() {
            self.children.insert(step, child);
        }
    }

    /// Adds each struct field that has something of the set below it.
    pub fn with_named_fields(mut self, shape: Shape<'_>) -> Self {
        for (step, child) in &mut self.children {
            *child = std::mem::take(child).with_named_fields(shape.step(step));
            child.is_member |= matches!(step, Step::Field(name) if shape.names(name));
        }
        self
    }

    pub fn union(mut self, other: &Self) -> Self {
        self.is_member |= other.is_member;
        for (step, theirs) in &other.children {
            let ours = self.children.entry(step.clone()).or_default();
            *ours = std::mem::take(ours).union(theirs);
        }
        self
    }

    pub fn minus(&self, other: &Self) -> Self {
        let mut rest = Self { is_member: self.is_member && !other.is_member, children: BTreeMap::new() };
        for (step, ours) in &self.children {
            rest.add(step.clone(), other.children.get(step).map_or_else(|| ours.clone(), |theirs| ours.minus(theirs)));
        }
        rest
    }

    pub fn intersection(&self, other: &Self) -> Self {
        self.minus(&self.minus(other))
    }

    /// A copy of the value without the set's fields. As on the server, a map or list that this empties becomes null.
    pub fn removed_from(&self, value: &Value, shape: Shape<'_>) -> Value {
        let kept = shape.children(value).into_iter().filter_map(|(step, inner)| match self.children.get(&step) {
            None => Some((step, inner.clone())),
            Some(child) if child.is_member => None,
            Some(child) => Some((step.clone(), child.removed_from(inner, shape.step(&step)))),
        });
        let rest = match value {
            Value::Array(_) => kept.map(|(_, item)| item).collect(),
            Value::Object(_) => kept
                .filter_map(|(step, member)| if let Step::Field(name) = step { Some((name, member)) } else { None })
                .collect(),
            scalar => return scalar.clone(),
        };
        if is_empty(&rest) { Value::Null } else { rest }
    }
}

fn parse_step(key: &str) -> Option<Step> {
    let (kind, text) = key.split_once(':')?;
    let json = || serde_json::from_str::<Value>(text).ok();
    match kind {
        "f" => Some(Step::field(text)),
        "k" => Some(Step::Key(
            members(&json()?).map(|(name, value)| (name.clone(), text_of(value).into_owned())).collect(),
        )),
        "v" => Some(Step::Member(text_of(&json()?).into_owned())),
        "i" => text.parse().ok().map(Step::Index),
        _ => None,
    }
}
