//! Sets of field paths, which is what a manager owns.
//!
//! A port of `fieldpath.Set` in sigs.k8s.io/structured-merge-diff v6.3.0.

use crate::model::schema::Shape;
use crate::object::{Map, PathStep, Value, is_empty, members, text_of};
use std::collections::BTreeMap;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct FieldSet {
    /// Whether the path to here is itself in the set.
    pub is_member: bool,
    /// None of these is empty.
    pub children: BTreeMap<PathStep, FieldSet>,
}

impl FieldSet {
    /// Reads the `fieldsV1` of a `managedFields` entry. Upstream: `Set.FromJSON`.
    pub fn parse(fields: &Value) -> Self {
        let mut set = Self { is_member: fields.get(".").is_some(), children: BTreeMap::new() };
        for (key, inner) in members(fields) {
            let Some(step) = parse_step(key) else { continue };
            let mut child = Self::parse(inner);
            child.is_member |= child.children.is_empty();
            set.children.insert(step, child);
        }
        set
    }

    /// The fields that applying this value claims. Upstream: `toFieldSetWalker`.
    pub fn of_value(value: &Value, shape: Shape<'_>) -> Self {
        let mut set = Self { is_member: shape.is_leaf(value), children: BTreeMap::new() };
        for (step, inner) in shape.children(value) {
            let mut child = Self::of_value(inner, shape.step(&step));
            // A map's key and a list's item are claimed themselves. A struct's field is claimed
            // only through what it holds, unless that is null or an empty map.
            child.is_member |= match &step {
                PathStep::Field(name) => {
                    !shape.names(name) || (is_empty(inner) && !inner.is_array())
                }
                _ => true,
            };
            set.add(step, child);
        }
        set
    }

    pub fn is_empty(&self) -> bool {
        !self.is_member && self.children.is_empty()
    }

    fn add(&mut self, step: PathStep, child: Self) {
        if !child.is_empty() {
            self.children.insert(step, child);
        }
    }

    /// Adds each struct field that has something of the set below it.
    ///
    /// Upstream: `EnsureNamedFieldsAreMembers`.
    pub fn with_named_fields(mut self, shape: Shape<'_>) -> Self {
        for (step, child) in &mut self.children {
            *child = std::mem::take(child).with_named_fields(shape.step(step));
            child.is_member |= matches!(step, PathStep::Field(name) if shape.names(name));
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

    /// Upstream: `Difference`.
    pub fn minus(&self, other: &Self) -> Self {
        let mut rest =
            Self { is_member: self.is_member && !other.is_member, children: BTreeMap::new() };
        for (step, ours) in &self.children {
            let child = match other.children.get(step) {
                Some(theirs) => ours.minus(theirs),
                None => ours.clone(),
            };
            rest.add(step.clone(), child);
        }
        rest
    }

    pub fn intersection(&self, other: &Self) -> Self {
        self.minus(&self.minus(other))
    }

    /// A copy of the value without the set's fields. A map or list that this empties becomes null.
    ///
    /// Upstream: `removeItemsWithSchema` (`typed/remove.go`).
    pub fn removed_from(&self, value: &Value, shape: Shape<'_>) -> Value {
        if !value.is_array() && !value.is_object() {
            return value.clone();
        }
        let (mut kept_members, mut kept_items) = (Map::new(), Vec::new());
        for (step, inner) in shape.children(value) {
            let kept = match self.children.get(&step) {
                None => inner.clone(),
                Some(child) if child.is_member => continue,
                Some(child) => child.removed_from(inner, shape.step(&step)),
            };
            if let PathStep::Field(name) = step {
                kept_members.insert(name, kept);
            } else {
                kept_items.push(kept);
            }
        }
        let rest =
            if value.is_array() { Value::Array(kept_items) } else { Value::Object(kept_members) };
        if is_empty(&rest) { Value::Null } else { rest }
    }
}

/// Upstream: `DeserializePathElement`.
fn parse_step(key: &str) -> Option<PathStep> {
    let (kind, text) = key.split_once(':')?;
    let json = || serde_json::from_str::<Value>(text).ok();
    match kind {
        "f" => Some(PathStep::field(text)),
        "k" => {
            let key = json()?;
            let parts =
                members(&key).map(|(name, value)| (name.clone(), text_of(value).into_owned()));
            Some(PathStep::Key(parts.collect()))
        }
        "v" => Some(PathStep::Member(text_of(&json()?).into_owned())),
        "i" => text.parse().ok().map(PathStep::Index),
        _ => None,
    }
}
