//! Hides every secret in a report. What differed still differs afterwards.
//!
//! Each struct is taken apart without `..`, so a new member does not compile until it is dealt with here.

mod decode;
mod object;
mod pass;

pub(super) use decode::decode;

use super::plan::{Blocker, Finding, HookReport, Remedy, Report};
use super::preview::Preview;
use crate::model::diff::ValueChange;
use crate::object::{ObjectRef, text_of};
use crate::secret::{HIDDEN, KnownSecrets, Place, Scrubber, collect_secrets, replace_spans, scalars};
use object::{ObjectMasker, mask_path};
use rayon::prelude::*;
use serde_json::Value;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

pub(super) struct Masker {
    scrubber: Scrubber,
    /// What stood in a secret's place in each drifted object, for values that are reported without
    /// their surroundings.
    placed: HashMap<ObjectRef, HashSet<String>>,
}

/// Every form of every object in a preview.
fn objects(preview: &Preview) -> Vec<(&ObjectRef, &Arc<Value>)> {
    let rendered = preview.old.all().chain(preview.new.all());
    let mut all: Vec<_> = rendered.map(|resource| (&resource.object, &resource.body)).collect();
    if let Some(state) = preview.live() {
        all.extend(state.cluster.objects.iter().map(|(object, live)| (object, &live.body)));
    }
    if let Some(forecast) = preview.forecast() {
        all.extend(
            forecast.verdict.outcomes.iter().filter_map(|outcome| Some((&outcome.object, outcome.after.as_ref()?))),
        );
    }
    let mut seen = HashSet::new();
    all.retain(|(_, body)| seen.insert(Arc::as_ptr(body)));
    all
}

impl Masker {
    pub fn new(preview: &Preview, mut known: KnownSecrets) -> Self {
        let mut placed: HashMap<ObjectRef, HashSet<String>> = HashMap::new();
        for (object, body) in objects(preview) {
            collect_secrets(body, &mut known);
            let drift = preview.live().and_then(|live| live.drift.get(object));
            if drift.is_some_and(|drift| !drift.drifted.is_empty()) {
                let hidden = placed.entry(object.clone()).or_default();
                scalars(body, Place::Ordinary, "", &mut |scalar, place, _| {
                    if place.hides(scalar) {
                        hidden.insert(text_of(scalar).into_owned());
                    }
                });
            }
        }
        Self { scrubber: known.scrubber(), placed }
    }

    pub fn report(&self, mut report: Report) -> Report {
        let Report {
            name: _,
            namespace: _,
            storage_namespace: _,
            operation: _,
            method: _,
            from: _,
            to: _,
            error,
            worth_running: _,
            blockers,
            findings,
            objects,
            hooks,
            skipped_crds,
            values,
            warnings,
            unchecked,
            ignored: _,
            cannot_tell: _,
        } = &mut report;
        let hooks = hooks.par_iter_mut().map(|HookReport { manifest, events: _, runs: _ }| manifest);
        objects.par_iter_mut().chain(hooks).chain(skipped_crds).for_each(|entry| {
            ObjectMasker { scrubber: &self.scrubber, placed: self.placed.get(&entry.object) }.mask(entry);
        });
        for Blocker { reason: _, message, object: _, path, remedies } in blockers {
            self.sentence(message);
            self.remedies(remedies);
            if let Some(path) = path {
                mask_path(path, &self.scrubber);
            }
        }
        for Finding { kind: _, message, object: _, subject, remedies } in findings {
            self.sentence(message);
            self.remedies(remedies);
            if let Some(subject) = subject {
                self.sentence(subject);
            }
        }
        for sentence in warnings.iter_mut().chain(unchecked).chain(error) {
            self.sentence(sentence);
        }
        for value in values {
            self.value(value);
        }
        report
    }

    fn sentence(&self, sentence: &mut String) {
        *sentence = replace_spans(sentence, self.scrubber.known_spans(sentence), |_| HIDDEN);
    }

    fn remedies(&self, remedies: &mut [Remedy]) {
        for Remedy { summary, commands, flags } in remedies {
            for text in commands.iter_mut().chain(flags).chain([summary]) {
                self.sentence(text);
            }
        }
    }

    /// A value can reach a Secret transformed, or inside a larger file, so no string of them is shown.
    fn value(&self, ValueChange { change, origin: _ }: &mut ValueChange) {
        let place =
            change.path.last_field().map_or(Place::Ordinary, |key| Place::Ordinary.of_member(&Value::Null, key));
        for side in change.before.iter_mut().chain(&mut change.after) {
            hide_strings(side, place);
        }
        mask_path(&mut change.path, &self.scrubber);
    }
}

fn hide_strings(value: &mut Value, place: Place) {
    match value {
        Value::Object(map) => {
            for (key, member) in map {
                hide_strings(member, place.of_member(&Value::Null, key));
            }
        }
        Value::Array(list) => {
            for item in list {
                hide_strings(item, place);
            }
        }
        // Six digits may be a PIN as well as a size.
        _ if value.is_string() || place.hides(value) || (value.is_number() && value.to_string().len() >= 6) => {
            *value = HIDDEN.into();
        }
        _ => {}
    }
}
