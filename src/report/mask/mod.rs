//! Hides every secret in a report. What differed still differs afterwards.
//!
//! Each struct is taken apart without `..`, so a new member does not compile until it is masked.

mod decode;
mod object;
mod pass;
mod values;

pub(super) use decode::decode;

use super::plan::{BlockerReport, Finding, HookReport, Remedy, Report};
use super::preview::Preview;
use crate::object::{ResourceId, Value};
use crate::secret::{KnownSecrets, Scrubber};
use object::{ObjectMasker, mask_path};
use rayon::prelude::*;
use std::collections::HashMap;

pub(super) struct Masker<'a> {
    preview: &'a Preview,
    scrubber: Scrubber,
    forms: HashMap<ResourceId, Vec<&'a Value>>,
}

/// Every form of every object in a preview, from the old manifest's to the live one.
fn forms(preview: &Preview) -> HashMap<ResourceId, Vec<&Value>> {
    let mut all = Vec::new();
    for side in [preview].into_iter().chain(preview.of_base()) {
        let rendered = side.old.all().chain(side.new.all());
        all.extend(rendered.map(|resource| (&resource.object, &resource.body)));
        for outcome in side.forecast().iter().flat_map(|forecast| &forecast.verdict.outcomes) {
            all.extend(outcome.after.iter().map(|after| (&outcome.object, after)));
        }
    }
    for state in preview.of_base().and_then(Preview::live).into_iter().chain(preview.live()) {
        all.extend(state.cluster.objects.iter().map(|(object, live)| (object, &live.body)));
    }
    let mut forms: HashMap<ResourceId, Vec<&Value>> = HashMap::new();
    for (object, body) in all {
        let forms = forms.entry(object.id()).or_default();
        if forms.last().is_none_or(|last| !std::ptr::eq(*last, &**body)) {
            forms.push(body);
        }
    }
    forms
}

fn secrets_of(forms: &[&Value]) -> KnownSecrets {
    let mut known = KnownSecrets::default();
    for form in forms {
        known.add_object(form);
    }
    known
}

impl<'a> Masker<'a> {
    /// `None` if there are too many secrets to follow.
    pub fn new(preview: &'a Preview, mut known: KnownSecrets) -> Option<Self> {
        let forms = forms(preview);
        let of_objects: Vec<KnownSecrets> =
            forms.par_iter().map(|(_, forms)| secrets_of(forms)).collect();
        for of_object in of_objects {
            known.extend(of_object);
        }
        (!known.are_too_many()).then(|| Self { preview, scrubber: known.scrubber(), forms })
    }

    pub fn report(&self, mut report: Report) -> Report {
        let Report {
            name: _,
            namespace: _,
            storage_namespace: _,
            kube_context: _,
            helm_release: _,
            cluster: _,
            base: _,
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
            departures,
            values,
            warnings,
            pending_warnings,
            unchecked,
            ignored: _,
            cannot_tell: _,
        } = &mut report;
        let hooks =
            hooks.par_iter_mut().map(|HookReport { manifest, events: _, runs: _ }| manifest);
        objects.par_iter_mut().chain(hooks).chain(skipped_crds).chain(departures).for_each(
            |entry| {
                let forms = self.forms.get(&entry.object.id()).map_or(&[][..], Vec::as_slice);
                ObjectMasker { scrubber: &self.scrubber, forms }.mask(entry);
            },
        );
        for BlockerReport { reason: _, message, object: _, path, remedies, pending: _ } in blockers
        {
            *message = self.scrubber.scrub_message(message);
            self.remedies(remedies);
            if let Some(path) = path {
                mask_path(path, &self.scrubber);
            }
        }
        for Finding {
            kind: _,
            message,
            object: _,
            subject,
            value,
            origin,
            likely_name,
            remedies,
            pending: _,
        } in findings
        {
            self.sentence(message);
            self.remedies(remedies);
            for text in subject.iter_mut().chain(origin) {
                self.sentence(text);
            }
            for path in value.iter_mut().chain(likely_name) {
                mask_path(path, &self.scrubber);
            }
        }
        for sentence in warnings.iter_mut().chain(pending_warnings).chain(unchecked).chain(error) {
            self.sentence(sentence);
        }
        let rendered = self.preview.old.all().chain(self.preview.new.all());
        values::mask_values(values, &self.scrubber, rendered.map(|resource| &*resource.body));
        report
    }

    fn sentence(&self, sentence: &mut String) {
        *sentence = self.scrubber.scrub_sentence(sentence);
    }

    fn remedies(&self, remedies: &mut [Remedy]) {
        for Remedy { summary, commands, flags } in remedies {
            for text in commands.iter_mut().chain(flags).chain([summary]) {
                self.sentence(text);
            }
        }
    }
}
