//! Masks the two sides of an object together, so that a change stays a change and nothing else
//! becomes one.

use crate::model::diff::ListKeys;
use crate::object::{FieldPath, PathStep, Value, items, members, text_of};
use crate::secret::{
    HIDDEN, HIDDEN_NEW, HIDDEN_OLD, Place, Scrubber, mask_sides, merge_spans, replace_spans,
};
use std::collections::BTreeMap;
use std::ops::Range;

/// One walk over the two sides of an object.
pub struct Pass<'a> {
    scrubber: &'a Scrubber,
    list_keys: &'a ListKeys,
    path: FieldPath,
    pub touched: bool,
}

impl<'a> Pass<'a> {
    pub fn new(scrubber: &'a Scrubber, list_keys: &'a ListKeys) -> Self {
        Self { scrubber, list_keys, path: FieldPath::default(), touched: false }
    }

    /// `places` has the place of each side.
    pub fn pair(
        &mut self,
        before: Option<&mut Value>,
        after: Option<&mut Value>,
        places: [Place; 2],
    ) {
        let is_scalar = |value: &Value| !value.is_object() && !value.is_array() && !value.is_null();
        match (before, after) {
            (Some(before), Some(after))
                if before.is_shared_with(after) && places[0] == places[1] =>
            {
                if self.scrubber.mask(before, places[0]) {
                    *after = before.clone();
                    self.touched = true;
                }
            }
            (Some(before), Some(after)) if is_scalar(before) && is_scalar(after) => {
                self.scalars(before, after, places)
            }
            (Some(before), Some(after)) if before.is_object() && after.is_object() => {
                self.maps(before, after, places)
            }
            (Some(before), Some(after)) if before.is_array() && after.is_array() => {
                self.lists(before, after, places)
            }
            (before, after) => {
                for (side, place) in [before, after].into_iter().zip(places) {
                    if let Some(side) = side {
                        self.touched |= self.scrubber.mask(side, place);
                    }
                }
            }
        }
    }

    fn maps(&mut self, before: &mut Value, after: &mut Value, places: [Place; 2]) {
        let mut inner: BTreeMap<String, [Place; 2]> = BTreeMap::new();
        for (at, side) in [&*before, &*after].into_iter().enumerate() {
            for (key, _) in members(side) {
                inner.entry(key.clone()).or_default()[at] = places[at].of_member(side, key);
            }
        }
        for (key, places) in inner {
            let (old, new) = (before.get_mut(&key), after.get_mut(&key));
            self.path.0.push(PathStep::Field(key));
            self.pair(old, new, places);
            self.path.0.pop();
        }
    }

    fn lists(&mut self, before: &mut Value, after: &mut Value, places: [Place; 2]) {
        // An item's place depends on the items before it, which masking may change.
        let of_items = |list: &[Value], place: Place| {
            (0..list.len()).map(|at| place.of_item(list, at)).collect::<Vec<_>>()
        };
        let (old_places, new_places) =
            (of_items(items(before), places[0]), of_items(items(after), places[1]));
        for pair in self.list_keys.align(&self.path, items(before), items(after)) {
            let old_place = pair.before.map_or(Place::Ordinary, |at| old_places[at]);
            let new_place = pair.after.map_or(Place::Ordinary, |at| new_places[at]);
            let old = pair.before.and_then(|at| before.get_mut(at));
            let new = pair.after.and_then(|at| after.get_mut(at));
            self.path.0.push(pair.step);
            self.pair(old, new, [old_place, new_place]);
            self.path.0.pop();
        }
    }

    fn scalars(&mut self, before: &mut Value, after: &mut Value, places: [Place; 2]) {
        let (old, new) = (text_of(before), text_of(after));
        let old_spans = self.spans(&old, places);
        if before == after {
            if !old_spans.is_empty() {
                *before = replace_spans(&old, old_spans, |_| HIDDEN).into();
                *after = before.clone();
                self.touched = true;
            }
            return;
        }
        let new_spans = self.spans(&new, places);
        if old_spans.is_empty() && new_spans.is_empty() {
            return;
        }
        let [mut old_masked, mut new_masked] = mask_sides((&old, old_spans), (&new, new_spans));
        // A number that becomes a string has the same text.
        if old_masked == new_masked {
            (old_masked, new_masked) = (HIDDEN_OLD.to_owned(), HIDDEN_NEW.to_owned());
        }
        // A side with no secret keeps its type.
        let (is_old_masked, is_new_masked) = (old_masked != old, new_masked != new);
        if is_old_masked {
            *before = old_masked.into();
        }
        if is_new_masked {
            *after = new_masked.into();
        }
        self.touched = true;
    }

    /// What the place of either side makes secret is hidden on both.
    fn spans(&self, text: &str, [old, new]: [Place; 2]) -> Vec<Range<usize>> {
        let mut spans = self.scrubber.spans_at(text, old);
        if new != old {
            spans.extend(self.scrubber.spans_at(text, new));
        }
        merge_spans(spans)
    }
}

/// Masks the keys that hold a secret, at any depth, and says whether there were any.
pub fn mask_keys(value: &mut Value, scrubber: &Scrubber) -> bool {
    let mut touched = false;
    for item in value.as_array_mut().into_iter().flatten() {
        touched |= mask_keys(item, scrubber);
    }
    let Some(map) = value.as_object_mut() else { return touched };
    for (_, member) in map.iter_mut().filter(|(key, _)| *key != "openAPIV3Schema") {
        touched |= mask_keys(member, scrubber);
    }
    let secret_keys: Vec<String> =
        map.keys().filter(|key| !scrubber.known_spans(key).is_empty()).cloned().collect();
    for key in secret_keys {
        let mut masked = scrubber.scrub(&key);
        while map.contains_key(&masked) {
            masked.push('\'');
        }
        let member = map.remove(&key).unwrap_or_default();
        map.insert(masked, member);
        touched = true;
    }
    touched
}
