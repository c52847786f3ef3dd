//! Walks a kind's schema beside a stored object, and sets, changes, zeroes and removes each field.

use std::collections::HashSet;

use helm_rdiff::object::{FieldPath, PathStep, Value, members};

use super::samples;
use super::served::Definition;
use super::trial::{Trials, Variation};
use crate::support::items;

/// The slice takes one in so many of the fields that lie directly in an object or in its `spec`.
const SLICE_STRIDE: usize = 2;

/// Down to this depth, as of `spec.template.spec.priority`, an added field is also taken away
/// again.
const UNDO_DEPTH: usize = 4;

/// The rest of the metadata is identity and bookkeeping.
const METADATA: [&str; 3] = ["annotations", "finalizers", "labels"];

#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    Slice,
    Whole,
}

pub fn vary_fields(trials: &mut Trials<'_>, extent: Extent) {
    let definition = trials.served.definition(&trials.base.object);
    let stored = trials.stored_base();
    let mut walk = Walk { trials, extent, entered: HashSet::new(), fields_met: 0 };
    walk.enter(&Variation::default(), &FieldPath::default(), &stored, definition);
}

struct Walk<'t, 'a> {
    trials: &'t mut Trials<'a>,
    extent: Extent,
    /// The struct types whose absent fields have been tried. Once for each base is enough.
    entered: HashSet<&'a str>,
    fields_met: usize,
}

impl<'a> Walk<'_, 'a> {
    /// Varies what is inside `value`, which `context` puts at `path`.
    fn enter(
        &mut self,
        context: &Variation,
        path: &FieldPath,
        value: &Value,
        definition: Definition<'a>,
    ) {
        if definition.is_struct() {
            self.enter_struct(context, path, value, definition);
        } else if let Some(inner) = definition.inner() {
            for (at, item) in items(value).iter().enumerate() {
                self.enter(context, &path.child(PathStep::Index(at)), item, inner);
            }
            for (key, member) in members(value) {
                let path = path.child(PathStep::field(key));
                if inner.is_struct() {
                    self.enter(context, &path, member, inner);
                    continue;
                }
                self.trials.create_and_update(&context.with(&path, None));
                let mut values = samples::near(member, inner, std::slice::from_ref(member));
                values.push(samples::zero(inner));
                for value in values {
                    self.trials.create_and_update(&context.with(&path, Some(value)));
                }
            }
        }
    }

    fn enter_struct(
        &mut self,
        context: &Variation,
        path: &FieldPath,
        value: &Value,
        definition: Definition<'a>,
    ) {
        let is_new_type =
            self.entered.insert(definition.name()) || definition.name() == "ObjectMeta";
        if !is_new_type && !context.is_empty() {
            return;
        }
        for name in definition.field_names() {
            if path.is_root() && matches!(name, "apiVersion" | "kind" | "status") {
                continue;
            }
            if definition.name() == "ObjectMeta" && !METADATA.contains(&name) {
                continue;
            }
            let path = path.child(PathStep::field(name));
            if self.extent == Extent::Slice && path != FieldPath::of(&["spec"]) {
                self.fields_met += 1;
                if path.0.len() > 2 || !self.fields_met.is_multiple_of(SLICE_STRIDE) {
                    continue;
                }
            }
            match value.get(name) {
                Some(present) => self.vary_present(context, &path, present, definition, name),
                None if is_new_type => self.vary_absent(context, &path, definition, name),
                None => {}
            }
        }
    }

    fn vary_present(
        &mut self,
        context: &Variation,
        path: &FieldPath,
        present: &Value,
        parent: Definition<'a>,
        name: &str,
    ) {
        let definition = parent.field(name);
        let mut values = samples::of_field(parent, name);
        values.extend(samples::near(present, definition, &values));
        values.push(samples::zero(definition));
        values.dedup();
        values.retain(|value| value != present);
        self.trials.tally.meet(parent.name(), name, true);
        self.trials.create_and_update(&context.with(path, None));
        for value in values {
            self.trials.create_and_update(&context.with(path, Some(value)));
        }
        // A StatefulSet's claim templates have a status, which no chart fills.
        if definition.name() != "PersistentVolumeClaimStatus" {
            self.enter(context, path, present, definition);
        }
    }

    fn vary_absent(
        &mut self,
        context: &Variation,
        path: &FieldPath,
        parent: Definition<'a>,
        name: &str,
    ) {
        let definition = parent.field(name);
        let zeroed = context.with(path, Some(samples::zero(definition)));
        self.trials.create_and_update(&zeroed);
        let mut first_valid: Option<(Variation, Value)> = None;
        for value in samples::of_field(parent, name) {
            let Some(variation) = self.set(context, path, &value, parent) else { continue };
            first_valid.get_or_insert((variation, value));
        }
        self.trials.tally.meet(parent.name(), name, first_valid.is_some());
        let Some((variation, value)) = first_valid else { return };
        if self.extent == Extent::Slice {
            return;
        }
        if path.0.len() <= UNDO_DEPTH {
            let mut changes = vec![variation.with(path, None), zeroed];
            let mut others = samples::near(&value, definition, std::slice::from_ref(&value));
            others
                .extend(samples::of_field(parent, name).into_iter().find(|other| *other != value));
            for other in others {
                changes.push(variation.with(path, Some(other)));
            }
            self.trials.update_from(&variation, &changes);
        }
        if !self.trials.base.shallow {
            self.enter(&variation, path, &value, definition);
        }
    }

    /// Sets a field, in place of its rivals if need be. Returns the variation that the server took.
    fn set(
        &mut self,
        context: &Variation,
        path: &FieldPath,
        value: &Value,
        parent: Definition<'a>,
    ) -> Option<Variation> {
        let beside = context.with(path, Some(value.clone()));
        if self.trials.create_and_update(&beside) {
            return Some(beside);
        }
        let rivals = samples::rivals(parent);
        if rivals.is_empty() {
            return None;
        }
        let parent_path = FieldPath(path.0[..path.0.len() - 1].to_vec());
        let mut instead = context.clone();
        for rival in rivals {
            instead = instead.with(&parent_path.child(PathStep::field(rival)), None);
        }
        let instead = instead.with(path, Some(value.clone()));
        self.trials.create_and_update(&instead).then_some(instead)
    }
}
