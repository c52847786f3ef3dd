//! Hides every secret in a report, once, before anything renders it. What differed still differs afterwards.

mod pass;

use super::compare::Facts;
use crate::model::diff;
use crate::object::{FieldPath, ObjectRef, Step, map_at, text_of};
use crate::report::plan::{ObjectReport, Report, Restore};
use crate::secret::{HIDDEN, Scrubber, replace_spans};
use crate::secret::{Place, collect_secrets, scalars};
use base64::{Engine, prelude::BASE64_STANDARD};
use pass::Pass;
use rayon::prelude::*;
use serde_json::Value;
use std::collections::{HashMap, HashSet};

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
