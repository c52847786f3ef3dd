//! Hides every secret in a report, once, before anything renders it. What differed still differs afterwards.

use super::Facts;
use crate::diff::{self, align};
use crate::object::{FieldPath, Map, ObjectRef, Step, items, map_at, members, text_of};
use crate::report::{ObjectReport, Report, Restore};
use crate::secret::{
    HIDDEN, HIDDEN_NEW, HIDDEN_OLD, KnownSecrets, Scrubber, credential_spans, holds_credential, names_credential,
    replace_spans,
};
use base64::{Engine, prelude::BASE64_STANDARD};
use rayon::prelude::*;
use serde_json::Value;
use std::collections::{HashMap, HashSet};

/// What a value's place says about it.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    Ordinary,
    /// A CRD's schema, where `password` is a field being described.
    Schema,
    /// Under a key that names a credential. A map there is more often a reference to one.
    Credential,
    /// A Secret's `data`.
    Encoded,
    /// Secret through and through.
    Sealed,
}

impl Place {
    fn of_member(self, parent: &Value, key: &str) -> Self {
        const COPIES_OF_THE_OBJECT: [&str; 4] =
            ["last-applied-configuration", "/last-applied", "kapp.k14s.io/original", "cattle.io/applied"];
        match (self, key) {
            (Self::Schema | Self::Encoded | Self::Sealed, _) => self,
            (_, "openAPIV3Schema") => Self::Schema,
            (_, "data") if parent["kind"] == "Secret" => Self::Encoded,
            (_, "stringData") => Self::Sealed,
            _ if COPIES_OF_THE_OBJECT.iter().any(|ending| key.ends_with(ending)) => Self::Sealed,
            (Self::Credential, "value" | "values" | "key" | "data") if parent["name"].is_null() => Self::Credential,
            (_, "value")
                if ["name", "key"].iter().any(|label| parent[label].as_str().is_some_and(names_credential)) =>
            {
                Self::Credential
            }
            _ if names_credential(key) => Self::Credential,
            _ => Self::Ordinary,
        }
    }

    /// `["--password", "x"]`.
    fn of_item(self, list: &[Value], index: usize) -> Self {
        let is_flag = |item: &Value| {
            item.as_str()
                .is_some_and(|text| text.starts_with('-') && !text.contains(['=', ' ']) && names_credential(text))
        };
        let follows_flag = self == Self::Ordinary
            && index > 0
            && is_flag(&list[index - 1])
            && !text_of(&list[index]).starts_with(['-', '$']);
        if follows_flag { Self::Credential } else { self }
    }

    fn hides(self, scalar: &Value) -> bool {
        match self {
            Self::Credential => holds_credential(scalar),
            Self::Encoded | Self::Sealed => !scalar.is_null(),
            Self::Ordinary | Self::Schema => false,
        }
    }
}

/// Calls `found` with each scalar of a value, its place, and the key above it.
fn scalars<'v>(value: &'v Value, place: Place, key: &'v str, found: &mut impl FnMut(&'v Value, Place, &'v str)) {
    match value {
        _ if place == Place::Schema => {}
        Value::Object(map) => {
            map.iter().for_each(|(key, member)| scalars(member, place.of_member(value, key), key, found))
        }
        Value::Array(list) => {
            list.iter().enumerate().for_each(|(at, item)| scalars(item, place.of_item(list, at), key, found))
        }
        scalar => found(scalar, place, key),
    }
}

/// Adds the secrets in an object or in a chart's values, and the names that are no secret.
pub fn collect_secrets(value: &Value, known: &mut KnownSecrets) {
    scalars(value, Place::Ordinary, "", &mut |scalar, place, key| {
        let text = text_of(scalar);
        match place {
            Place::Encoded => known.add(
                &BASE64_STANDARD.decode(text.replace(['\r', '\n'], "")).unwrap_or_else(|_| text.as_bytes().to_vec()),
            ),
            Place::Sealed if key.contains('/') => {
                collect_secrets(&serde_json::from_str(&text).unwrap_or_default(), known)
            }
            _ if place.hides(scalar) => known.add(text.as_bytes()),
            _ => credential_spans(&text).into_iter().for_each(|span| known.add(text[span].as_bytes())),
        }
    });
    // Elsewhere than in these places, an ordinary-looking field may well hold a secret's value.
    if value["apiVersion"].is_string() {
        let metadata = &value["metadata"];
        let labels = members(&metadata["labels"])
            .filter(|(key, _)| key.starts_with("app.kubernetes.io/") || *key == "helm.sh/chart")
            .map(|(_, label)| label);
        [&metadata["name"], &metadata["namespace"]]
            .into_iter()
            .chain(labels)
            .filter_map(Value::as_str)
            .for_each(|name| known.add_public(name));
        references(value, &mut |name| known.add_public(name));
    }
}

/// The names by which an object refers to Secrets.
fn references<'v>(value: &'v Value, found: &mut impl FnMut(&'v str)) {
    items(value).iter().for_each(|item| references(item, found));
    for (key, member) in members(value).filter(|(key, _)| *key != "openAPIV3Schema") {
        match key.as_str() {
            "secretName" => member.as_str().into_iter().for_each(&mut *found),
            "secretKeyRef" | "secretRef" => member["name"].as_str().into_iter().for_each(&mut *found),
            _ => references(member, found),
        }
    }
}

pub(super) struct Masker {
    scrubber: Scrubber,
    /// What stood in a secret's place in each drifted object, for values that are reported without their surroundings.
    placed: HashMap<ObjectRef, HashSet<String>>,
}

impl Masker {
    pub fn new(facts: &Facts) -> Self {
        let hooks = facts.old_hooks.iter().chain(&facts.new_hooks).map(|hook| &hook.resource);
        let rendered =
            facts.old.iter().chain(&facts.new).chain(hooks).map(|resource| (&resource.object, &resource.body));
        let live = facts.cluster.objects.iter().map(|(object, live)| (object, &live.body));
        let predicted = facts.outcomes.iter().filter_map(|outcome| Some((&outcome.object, outcome.after.as_ref()?)));
        let (mut known, mut placed, mut seen) =
            (facts.secrets.clone(), HashMap::<_, HashSet<_>>::new(), HashSet::new());
        for (object, body) in
            rendered.chain(live).chain(predicted).filter(|(_, body)| seen.insert(std::sync::Arc::as_ptr(body)))
        {
            collect_secrets(body, &mut known);
            if facts.findings.get(object).is_some_and(|findings| !findings.drifted.is_empty()) {
                let hidden = placed.entry(object.clone()).or_default();
                scalars(body, Place::Ordinary, "", &mut |scalar, place, _| {
                    hidden.extend(place.hides(scalar).then(|| text_of(scalar).into_owned()))
                });
            }
        }
        Self { scrubber: known.scrubber(), placed }
    }

    pub fn mask(&self, report: &mut Report) {
        let hooks = report.hooks.par_iter_mut().map(|hook| &mut hook.manifest);
        report.objects.par_iter_mut().chain(hooks).for_each(|entry| self.mask_object(entry));
        let sentences = report
            .blockers
            .iter_mut()
            .map(|blocker| &mut blocker.message)
            .chain(report.consequences.iter_mut().map(|effect| &mut effect.message));
        for sentence in sentences.chain(&mut report.warnings).chain(&mut report.unchecked).chain(&mut report.error) {
            *sentence = replace_spans(sentence, self.scrubber.known_spans(sentence), |_| HIDDEN);
        }
        report.blockers.iter_mut().filter_map(|blocker| blocker.path.as_mut()).for_each(|path| self.mask_path(path));
        // A value can reach a Secret transformed, or inside a larger file, so no string of them is shown.
        for value in &mut report.values {
            let change = &mut value.change;
            let place =
                change.path.last_field().map_or(Place::Ordinary, |key| Place::Ordinary.of_member(&Value::Null, key));
            [&mut change.before, &mut change.after]
                .into_iter()
                .flatten()
                .for_each(|side| self.hide_strings(side, place));
            self.mask_path(&mut change.path);
        }
    }

    fn hide_strings(&self, value: &mut Value, place: Place) {
        match value {
            Value::Object(map) => {
                map.iter_mut().for_each(|(key, member)| self.hide_strings(member, place.of_member(&Value::Null, key)))
            }
            Value::Array(list) => list.iter_mut().for_each(|item| self.hide_strings(item, place)),
            // Six digits may be a PIN as well as a size.
            _ if value.is_string() || place.hides(value) || (value.is_number() && value.to_string().len() >= 6) => {
                *value = HIDDEN.into()
            }
            _ => {}
        }
    }

    fn mask_path(&self, path: &mut FieldPath) {
        let scrub = |text: &mut String| *text = self.scrubber.scrub(text);
        for step in &mut path.0 {
            match step {
                Step::Field(text) | Step::Member(text) => scrub(text),
                Step::Key(keys) => keys.iter_mut().for_each(|(_, text)| scrub(text)),
                Step::Index(_) => {}
            }
        }
    }

    fn mask_object(&self, entry: &mut ObjectReport) {
        let mut pass = Pass { scrubber: &self.scrubber, touched: false };
        pass.pair(entry.before.as_mut(), entry.after.as_mut(), Place::Ordinary);
        if let (true, false, Some(before), Some(after)) =
            (pass.touched, entry.changes.is_empty(), &entry.before, &entry.after)
        {
            let regenerated: HashSet<_> =
                entry.changes.iter().filter(|change| change.regenerated).map(|change| change.path.clone()).collect();
            entry.changes = diff::changes(before, after);
            entry.changes.iter_mut().for_each(|change| change.regenerated = regenerated.contains(&change.path));
        }

        let mut pass = Pass { scrubber: &self.scrubber, touched: false };
        let placed = self.placed.get(&entry.object);
        for drift in &mut entry.drift {
            let root = serde_json::json!({"kind": entry.object.kind});
            let fields =
                drift.path.0.iter().filter_map(|step| if let Step::Field(name) = step { Some(name) } else { None });
            let place = fields.enumerate().fold(Place::Ordinary, |place, (depth, key)| {
                place.of_member(if depth == 0 { &root } else { &Value::Null }, key)
            });
            for side in [&mut drift.chart, &mut drift.live].into_iter().flatten() {
                let was_placed = placed.is_some_and(|placed| placed.contains(&*text_of(side)));
                pass.pair(Some(side), None, if was_placed { Place::Sealed } else { place });
            }
            self.mask_path(&mut drift.path);
        }
        let holds_secret = |value: &Value| {
            let (mut pass, mut is_placed) = (Pass { scrubber: &self.scrubber, touched: false }, false);
            pass.pair(Some(&mut value.clone()), None, Place::Ordinary);
            scalars(value, Place::Ordinary, "", &mut |scalar, _, _| {
                is_placed |= placed.is_some_and(|placed| placed.contains(&*text_of(scalar)))
            });
            pass.touched || is_placed
        };
        let withheld = match &entry.restore {
            Some(Restore::Patch(value) | Restore::Create(value)) => {
                entry.object.is_secret() || pass.touched || holds_secret(value)
            }
            Some(Restore::Reapply { patch, object }) => {
                entry.object.is_secret() || pass.touched || holds_secret(patch) || holds_secret(object)
            }
            _ => false,
        };
        if withheld {
            entry.restore = Some(Restore::Withheld);
        }
    }
}

/// One walk over the two sides of an object.
struct Pass<'a> {
    scrubber: &'a Scrubber,
    touched: bool,
}

impl Pass<'_> {
    fn pair(&mut self, before: Option<&mut Value>, after: Option<&mut Value>, place: Place) {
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
            self.placed_pair(old_side, new_side);
        }
        if place != Place::Schema {
            [before, after].into_iter().for_each(|map| self.keys(map));
        }
    }

    fn keys(&mut self, map: &mut Map) {
        let secret_keys: Vec<String> =
            map.keys().filter(|key| !self.scrubber.known_spans(key).is_empty()).cloned().collect();
        for key in secret_keys {
            let masked = std::iter::successors(Some(self.scrubber.scrub(&key)), |taken| Some(format!("{taken}'")))
                .find(|masked| !map.contains_key(masked));
            let value = map.remove(&key);
            map.extend(masked.zip(value));
            self.touched = true;
        }
    }

    fn lists(&mut self, before: &mut [Value], after: &mut [Value], place: Place) {
        let places = |list: &[Value]| (0..list.len()).map(|at| place.of_item(list, at)).collect::<Vec<_>>();
        let (old_places, new_places) = (places(before), places(after));
        for pair in align(before, after) {
            let old = pair.before.map_or((None, Place::Ordinary), |at| (Some(&mut before[at]), old_places[at]));
            self.placed_pair(
                old,
                pair.after.map_or((None, Place::Ordinary), |at| (Some(&mut after[at]), new_places[at])),
            );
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

/// Shows each Secret's values as text, under `stringData`.
pub(super) fn decode(report: &mut Report) {
    let hooks = report.hooks.iter_mut().map(|hook| &mut hook.manifest);
    for entry in report.objects.iter_mut().chain(hooks).filter(|entry| entry.object.is_secret()) {
        for secret in [&mut entry.before, &mut entry.after].into_iter().flatten().filter_map(Value::as_object_mut) {
            for (key, encoded) in
                secret.remove("data").and_then(|mut data| data.as_object_mut().map(std::mem::take)).unwrap_or_default()
            {
                match BASE64_STANDARD.decode(&*text_of(&encoded)).ok().and_then(|bytes| String::from_utf8(bytes).ok()) {
                    Some(text) => map_at(secret, "stringData").insert(key, text.into()),
                    None => map_at(secret, "data").insert(key, encoded),
                };
            }
        }
        if let (Some(before), Some(after)) = (&entry.before, &entry.after) {
            entry.changes = diff::changes(before, after);
        }
    }
}
