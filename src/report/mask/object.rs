//! Masks one object of a report: its two sides, and then each change as it stands in those.

use super::pass::{Pass, mask_keys};
use crate::engine::drift::{Drift, Restore};
use crate::engine::tracing::Trial;
use crate::model::diff::{Change, ChangeCause, ListKeys, Side};
use crate::object::{FieldPath, PathStep, Value, items, text_of};
use crate::report::plan::{Keep, KeepResult, ObjectReport};
use crate::secret::{Place, Scrubber, scalars};
use std::collections::HashSet;
use std::sync::Arc;

pub struct ObjectMasker<'a> {
    pub scrubber: &'a Scrubber,
    /// Every form of the object, from the deployed manifest's to the live one.
    pub forms: &'a [&'a Value],
}

/// One side of an object, before and after masking.
type Copies<'a> = Option<(&'a Value, &'a Value)>;

impl ObjectMasker<'_> {
    pub fn mask(&self, entry: &mut ObjectReport) {
        let ObjectReport {
            object,
            action: _,
            evidence: _,
            source: _,
            note: _,
            adopted_from: _,
            renamed_from: _,
            before,
            after,
            pending: _,
            cause,
            changes,
            ignored_changes,
            list_keys,
            generated,
            digests: _,
            drift,
            restore,
            keep,
        } = entry;
        for cause in changes.iter_mut().filter_map(|change| change.cause.as_mut()).chain(cause) {
            self.mask_cause(cause);
        }
        self.mask_sides([before, after], changes.iter_mut().chain(ignored_changes), list_keys);
        for path in generated {
            mask_path(path, self.scrubber);
        }
        let mut hidden_fields = Vec::new();
        for drift in drift {
            let field = drift.path.clone();
            hidden_fields.extend(self.mask_drift(drift).then_some(field));
        }
        for keep in keep {
            let is_hidden = hidden_fields.iter().any(|field| field.overlaps(&keep.field));
            self.mask_keep(keep, is_hidden);
        }
        let written = match restore {
            Some(Restore::Patch(value) | Restore::Create(value)) => vec![&*value],
            Some(Restore::Reapply { patch, object }) => vec![&*patch, &*object],
            Some(Restore::Delete | Restore::Withheld) | None => return,
        };
        if object.is_secret()
            || !hidden_fields.is_empty()
            || written.into_iter().any(|value| self.holds_secret(value))
        {
            *restore = Some(Restore::Withheld);
        }
    }

    fn mask_cause(&self, cause: &mut ChangeCause) {
        let ChangeCause { values, origins, chart: _, drift: _, uncertain: _ } = cause;
        for path in values {
            mask_path(path, self.scrubber);
        }
        for origin in origins {
            *origin = self.scrubber.scrub_sentence(origin);
        }
    }

    /// A masked value would be deployed as it reads, so the entry is left out whole.
    fn mask_keep(&self, keep: &mut Keep, is_field_hidden: bool) {
        let Keep { field, result, also_changes } = keep;
        mask_path(field, self.scrubber);
        for name in also_changes {
            *name = self.scrubber.scrub(name);
        }
        let KeepResult::Values(values) = result else { return };
        let settings: Vec<_> =
            values.iter().map(|kept| (kept.path.clone(), kept.value.clone())).collect();
        if !values.is_empty()
            && (is_field_hidden || self.holds_secret(&Trial::values(&Value::Null, &settings)))
        {
            *result = KeepResult::Withheld;
        }
    }

    fn mask_sides<'c>(
        &self,
        sides: [&mut Option<Arc<Value>>; 2],
        changes: impl Iterator<Item = &'c mut Change>,
        list_keys: &mut ListKeys,
    ) {
        let [mut before, mut after] = sides.each_ref().map(|side| side.as_deref().cloned());
        let mut pass = Pass::new(self.scrubber, list_keys);
        pass.pair(before.as_mut(), after.as_mut(), [Place::Ordinary; 2]);
        let mut touched = pass.touched;
        for change in changes {
            if touched {
                self.take_masked(
                    change,
                    [
                        sides[0].as_deref().zip(before.as_ref()),
                        sides[1].as_deref().zip(after.as_ref()),
                    ],
                );
            }
            for side in change.before.iter_mut().chain(&mut change.after) {
                mask_keys(side, self.scrubber);
            }
            mask_path(&mut change.path, self.scrubber);
        }
        for side in before.iter_mut().chain(&mut after) {
            touched |= mask_keys(side, self.scrubber);
        }
        if touched {
            (*sides[0], *sides[1]) = (before.map(Arc::new), after.map(Arc::new));
            for (mut path, keys) in std::mem::take(&mut list_keys.0) {
                mask_path(&mut path, self.scrubber);
                list_keys.0.insert(path, keys);
            }
        }
    }

    /// Gives a change the values, and the names of list items, that the masked sides have.
    fn take_masked(&self, change: &mut Change, sides: [Copies<'_>; 2]) {
        let places = [Side::Before, Side::After].map(|side| change.place(side));
        for ((value, place), copies) in
            [&mut change.before, &mut change.after].into_iter().zip(places).zip(sides)
        {
            let (Some(value), Some(place), Some((plain, masked))) = (value, place, copies) else {
                continue;
            };
            let Some(field) = place.get(masked) else { continue };
            if change.reordered {
                self.mask_item_names(
                    value,
                    items(place.get(plain).unwrap_or(&Value::Null)),
                    items(field),
                );
            } else {
                *value = field.clone();
            }
            rename_items(&mut change.path, &place, masked);
        }
    }

    fn mask_item_names(&self, names: &mut Value, plain: &[Value], masked: &[Value]) {
        let hidden: Vec<_> =
            plain.iter().zip(masked).filter(|(plain, masked)| plain != masked).collect();
        for name in names.as_array_mut().into_iter().flatten() {
            *name = match hidden.iter().find(|(plain, _)| text_of(plain) == text_of(name)) {
                Some((_, masked)) => text_of(masked).into(),
                None => self.scrubber.scrub(&text_of(name)).into(),
            };
        }
    }

    /// Says whether it hid anything.
    fn mask_drift(&self, drift: &mut Drift) -> bool {
        let Drift { path, chart, live, manager: _, time: _, half_applied: _, fate: _, pending: _ } =
            drift;
        // A drifted field is reported alone, so the whole object gives its place.
        let places = [self.forms.first(), self.forms.last()];
        let places = places.map(|form| form.map_or(Place::Sealed, |form| Place::at(form, path)));
        let no_keys = ListKeys::default();
        let mut pass = Pass::new(self.scrubber, &no_keys);
        pass.pair(chart.as_mut(), live.as_mut(), places);
        let mut touched = pass.touched;
        for side in chart.iter_mut().chain(live) {
            touched |= mask_keys(side, self.scrubber);
        }
        mask_path(path, self.scrubber);
        touched
    }

    /// Whether the way back from drift would show a secret.
    fn holds_secret(&self, written: &Value) -> bool {
        // A patch may lack the members that make one of its values a secret.
        let mut placed = HashSet::new();
        for form in self.forms {
            scalars(form, Place::Ordinary, "", &mut |scalar, place, _| {
                if place.hides(scalar) {
                    placed.insert(scalar);
                }
            });
        }
        let mut is_placed = false;
        scalars(written, Place::Ordinary, "", &mut |scalar, _, _| {
            is_placed |= placed.contains(scalar)
        });
        let mut copy = written.clone();
        is_placed
            || self.scrubber.mask(&mut copy, Place::Ordinary)
            || mask_keys(&mut copy, self.scrubber)
    }
}

/// `place` is the same path with its list items by index.
fn rename_items(path: &mut FieldPath, place: &FieldPath, masked: &Value) {
    let mut value = masked;
    for (step, by_index) in path.0.iter_mut().zip(&place.0) {
        let Some(inner) = by_index.get(value) else { return };
        value = inner;
        match step {
            PathStep::Member(text) => *text = text_of(value).into_owned(),
            PathStep::Key(keys) => {
                for (field, text) in keys {
                    *text = text_of(&value[field.as_str()]).into_owned();
                }
            }
            PathStep::Field(_) | PathStep::Index(_) => {}
        }
    }
}

pub fn mask_path(path: &mut FieldPath, scrubber: &Scrubber) {
    for step in &mut path.0 {
        match step {
            PathStep::Field(text) | PathStep::Member(text) => *text = scrubber.scrub(text),
            PathStep::Key(keys) => {
                for (_, text) in keys {
                    *text = scrubber.scrub(text);
                }
            }
            PathStep::Index(_) => {}
        }
    }
}
