//! Masks the two sides of an object together, so that a change stays a change and nothing else becomes one.

use crate::model::diff::ListKeys;
use crate::object::{FieldPath, Map, Step, members, text_of};
use crate::secret::Place;
use crate::secret::{HIDDEN, HIDDEN_NEW, HIDDEN_OLD, Scrubber, replace_spans};
use serde_json::Value;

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

    pub fn pair(&mut self, before: Option<&mut Value>, after: Option<&mut Value>, place: Place) {
        self.placed_pair((before, place), (after, place));
    }

    fn placed_pair(
        &mut self,
        (before, old_place): (Option<&mut Value>, Place),
        (after, new_place): (Option<&mut Value>, Place),
    ) {
        // A value that is secret on either side is hidden on both.
        let place = if matches!(old_place, Place::Ordinary) { new_place } else { old_place };
        let is_scalar = |value: &Value| !value.is_object() && !value.is_array();
        match (before, after) {
            (Some(before), Some(after)) if is_scalar(before) && is_scalar(after) => {
                self.scalar_pair(before, after, place)
            }
            (Some(before @ Value::Object(_)), Some(after @ Value::Object(_))) => self.maps(before, after, place),
            (Some(Value::Array(before)), Some(Value::Array(after))) => self.lists(before, after, place),
            (before, after) => [before, after].into_iter().flatten().for_each(|side| self.alone(side, place)),
        }
    }

    fn alone(&mut self, value: &mut Value, place: Place) {
        match value {
            Value::Object(_) => self.maps(value, &mut Value::Object(Map::new()), place),
            Value::Array(list) => self.lists(list, &mut [], place),
            scalar => self.scalar(scalar, place, |_| HIDDEN),
        }
    }

    fn maps(&mut self, before: &mut Value, after: &mut Value, place: Place) {
        let places = |side: &Value| members(side).map(|(key, _)| place.of_member(side, key)).collect::<Vec<_>>();
        let (old_places, new_places) = (places(before), places(after));
        let (Value::Object(before), Value::Object(after)) = (before, after) else { return };
        let (mut old, mut new) =
            (before.iter_mut().zip(old_places).peekable(), after.iter_mut().zip(new_places).peekable());
        while let Some(key) = [old.peek(), new.peek()].into_iter().flatten().map(|((key, _), _)| *key).min() {
            let [old_side, new_side] = [&mut old, &mut new].map(|side| {
                side.next_if(|((other, _), _)| *other == key)
                    .map_or((None, Place::Ordinary), |((_, value), place)| (Some(value), place))
            });
            self.path.0.push(Step::field(key));
            self.placed_pair(old_side, new_side);
            self.path.0.pop();
        }
    }

    fn lists(&mut self, before: &mut [Value], after: &mut [Value], place: Place) {
        let places = |list: &[Value]| (0..list.len()).map(|at| place.of_item(list, at)).collect::<Vec<_>>();
        let (old_places, new_places) = (places(before), places(after));
        for pair in self.list_keys.align(&self.path, before, after) {
            let old = pair.before.map_or((None, Place::Ordinary), |at| (Some(&mut before[at]), old_places[at]));
            let new = pair.after.map_or((None, Place::Ordinary), |at| (Some(&mut after[at]), new_places[at]));
            self.path.0.push(pair.step);
            self.placed_pair(old, new);
            self.path.0.pop();
        }
    }

    fn scalar_pair(&mut self, before: &mut Value, after: &mut Value, place: Place) {
        if before == after {
            self.scalar(before, place, |_| HIDDEN);
            if before != after {
                *after = before.clone();
            }
            return;
        }
        let (old_text, new_text) = (text_of(before).into_owned(), text_of(after).into_owned());
        let whole = place.hides(before) || place.hides(after);
        self.scalar(before, place, |secret| if !whole && new_text.contains(secret) { HIDDEN } else { HIDDEN_OLD });
        self.scalar(after, place, |secret| if !whole && old_text.contains(secret) { HIDDEN } else { HIDDEN_NEW });
        // Two secrets that swap places, or one that is part of the other.
        if before == after {
            *before = text_of(before).replace(HIDDEN, HIDDEN_OLD).into();
            *after = text_of(after).replace(HIDDEN, HIDDEN_NEW).into();
        }
    }

    fn scalar(&mut self, value: &mut Value, place: Place, mark: impl Fn(&str) -> &'static str) {
        let text = text_of(value);
        let spans = match place {
            Place::SecretOrItsName if self.scrubber.is_name_of_secret(&text) => Vec::new(),
            _ if place.hides(value) => vec![std::ops::Range { start: 0, end: text.len() }],
            Place::Schema => self.scrubber.known_spans(&text),
            _ => self.scrubber.spans(&text),
        };
        if !spans.is_empty() {
            *value = replace_spans(&text, spans, mark).into();
            self.touched = true;
        }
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
    let secret_keys: Vec<String> = map.keys().filter(|key| !scrubber.known_spans(key).is_empty()).cloned().collect();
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
