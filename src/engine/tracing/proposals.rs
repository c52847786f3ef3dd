//! Guesses which value could make a chart render an edit. Each guess is then tried by a render.

use super::keeping::{Edit, Trial};
use crate::engine::merge::json_merge;
use crate::object::{FieldPath, PathStep, Value, items, leaves, text_of};
use crate::values::usage::ChartUsage;
use std::cmp::Reverse;
use std::collections::BTreeSet;

const MOST_PROPOSALS: usize = 12;

pub struct Proposer<'a> {
    edit: &'a Edit,
    rendered: Option<Value>,
    live: Option<Value>,
    /// The defaults with the given values over them.
    values: Value,
    usage: &'a ChartUsage,
    /// The section of the chart that renders the object, and what its template names.
    section: FieldPath,
    in_template: BTreeSet<FieldPath>,
}

/// A value to give, with how well it fits by itself.
type Proposal = (usize, FieldPath, Value);

impl<'a> Proposer<'a> {
    /// `rendered` is the field as it renders with `given`, and `source` is the object's template.
    pub fn new(
        edit: &'a Edit,
        rendered: Option<Value>,
        source: &str,
        usage: &'a ChartUsage,
        given: &Value,
    ) -> Self {
        let mut values = usage.defaults().clone();
        json_merge::merge(&mut values, given.clone());
        let (section, in_template) = usage.named_by(source);
        Self { edit, rendered, live: edit.live(), values, usage, section, in_template }
    }

    /// The likeliest first. A path is one of maps only, since a list is given whole.
    pub fn proposals(&self) -> Vec<(FieldPath, Value)> {
        let mut paths = BTreeSet::new();
        for path in leaves(&self.values).into_iter().map(|(path, _)| path).chain(self.usage.named())
        {
            paths.extend((1..=path.0.len()).map(|steps| path.prefix(steps)));
        }
        let mut ranked: Vec<Proposal> = Vec::new();
        for path in paths.iter().filter(|path| self.may_reach_object(path)) {
            let current = path.get(&self.values).unwrap_or(&Value::Null);
            let found = [self.by_text(path, current), self.by_name(path, current)];
            for (fit, target, value) in found.into_iter().flatten() {
                if target.get(&self.values) != Some(&value) {
                    ranked.push((fit + self.nearness(path), target, value));
                }
            }
        }
        ranked.sort_by_key(|(fit, path, _)| (Reverse(*fit), path.0.len()));
        let mut proposals = Vec::new();
        for (_, path, value) in ranked {
            let proposal = self.with_list_whole(path, value);
            if !proposals.contains(&proposal) && proposals.len() < MOST_PROPOSALS {
                proposals.push(proposal);
            }
        }
        proposals
    }

    fn may_reach_object(&self, path: &FieldPath) -> bool {
        path.starts_with(&self.section) || path.is_under(&["global"])
    }

    /// How much speaks for a value being this object's, and not a like one of another.
    fn nearness(&self, path: &FieldPath) -> usize {
        let context = format!("{} {}", self.edit.object, self.edit.field).to_lowercase();
        let inner = path.fields().skip(self.section.0.len());
        let (shared, foreign): (Vec<_>, Vec<_>) =
            inner.partition(|name| context.contains(&name.to_lowercase()));
        let is_named = self.in_template.iter().any(|named| named.overlaps(path));
        6 * usize::from(is_named) + shared.len() + 4_usize.saturating_sub(foreign.len())
    }

    /// The value's text stands in the field, and something else stands there now.
    fn by_text(&self, path: &FieldPath, current: &Value) -> Vec<Proposal> {
        let old = text_of(current);
        if current.is_null() || current.is_object() || current.is_array() || old.is_empty() {
            return Vec::new();
        }
        let mut found = Vec::new();
        for (rendered, live) in self.differing_texts() {
            // A template may change the case, and ASCII's cases have the same length.
            let lower = rendered.to_ascii_lowercase();
            for (start, _) in lower.match_indices(&old.to_ascii_lowercase()) {
                let (head, tail) = (&rendered[..start], &rendered[start + old.len()..]);
                let has_unit = current.is_number() && tail.starts_with(char::is_alphabetic);
                let is_word = !head.ends_with(char::is_alphanumeric)
                    && (has_unit || !tail.starts_with(char::is_alphanumeric));
                let new = live.strip_prefix(head).and_then(|rest| rest.strip_suffix(tail));
                if let (Some(new), true) = (new, is_word) {
                    let fit = if old.len() > 4 { 6 } else { 3 };
                    found.push((fit, path.clone(), typed_like(current, new)));
                }
            }
        }
        found
    }

    /// The lines that were edited, each as it renders and as it is live.
    fn differing_texts(&self) -> Vec<(String, String)> {
        let lines = |side: &Option<Value>| -> Vec<String> {
            let list = Value::Array(side.iter().cloned().collect());
            let texts = leaves(&list).into_iter().map(|(_, scalar)| text_of(scalar).into_owned());
            texts.flat_map(|text| text.lines().map(str::to_owned).collect::<Vec<_>>()).collect()
        };
        let (rendered, live) = (lines(&self.rendered), lines(&self.live));
        let only_in = |own: &[String], other: &[String]| -> Vec<String> {
            let other: BTreeSet<&String> = other.iter().collect();
            own.iter().filter(|line| !other.contains(line)).take(MOST_PROPOSALS).cloned().collect()
        };
        let mut pairs: Vec<_> =
            only_in(&rendered, &live).into_iter().zip(only_in(&live, &rendered)).collect();
        if let (Some(Value::String(rendered)), Some(Value::String(live))) =
            (&self.rendered, &self.live)
        {
            pairs.push((rendered.clone(), live.clone()));
        }
        pairs
    }

    /// The value is called like the field, or like a map or list around it.
    fn by_name(&self, path: &FieldPath, current: &Value) -> Vec<Proposal> {
        let Some(PathStep::Field(key)) = path.0.last() else { return Vec::new() };
        let (field, live) = (&self.edit.field, self.live.clone().unwrap_or_default());
        if field.is_root() {
            let is_switch = current.is_boolean() && (key == "enabled" || key == "create");
            return is_switch
                .then(|| (0, path.clone(), live.is_boolean().into()))
                .into_iter()
                .collect();
        }
        let mut found = Vec::new();
        if let (Some("image"), Some(image)) = (field.last_field(), live.as_str()) {
            found.extend(image_parts(key, image).map(|part| (5, path.clone(), part.into())));
        }
        for (at, step) in field.0.iter().enumerate() {
            let PathStep::Field(name) = step else { continue };
            let (key, name) = (key.to_lowercase(), name.to_lowercase());
            if !key.contains(name.trim_end_matches('s')) {
                continue;
            }
            let fit = if key == name { 5 } else { 4 };
            match &field.0[at + 1..] {
                [] if current.is_object() && !live.is_object() => {}
                [] => found.extend(self.as_whole(current).map(|value| (fit, path.clone(), value))),
                rest if rest.iter().all(|step| matches!(step, PathStep::Field(_))) => {
                    if current.is_object() || current.is_null() {
                        found.push((fit, FieldPath(rest.to_vec()).under(path), live.clone()));
                    }
                }
                [PathStep::Field(_), ..] => {}
                _ => found.extend(
                    self.with_item(path, current, at + 2).map(|(path, value)| (fit, path, value)),
                ),
            }
        }
        // A map that the template writes out may have any name.
        if let (true, Some(last @ PathStep::Field(_))) = (current.is_object(), field.0.last())
            && self.in_template.contains(path)
        {
            found.push((0, path.child(last.clone()), live));
        }
        found
    }

    /// The live value, and for a list also the items that were added, for a value like `extraArgs`.
    fn as_whole(&self, current: &Value) -> impl Iterator<Item = Value> {
        let live = self.live.clone().unwrap_or_default();
        let rendered = items(self.rendered.as_ref().unwrap_or(&Value::Null));
        let added = items(&live).iter().filter(|item| !rendered.contains(item));
        let extended =
            live.is_array().then(|| items(current).iter().chain(added).cloned().collect());
        extended.into_iter().chain([live])
    }

    /// The list with the edited item as it is live. `steps` of the field lead to that item.
    fn with_item(
        &self,
        path: &FieldPath,
        current: &Value,
        steps: usize,
    ) -> Option<(FieldPath, Value)> {
        let place = self.edit.field.prefix(steps);
        let item = place.get(self.edit.live_object.as_ref()?);
        if current.is_object() {
            let item = item?;
            return Some((
                path.child(PathStep::field(item["name"].as_str()?)),
                item["value"].clone(),
            ));
        }
        let mut list = Value::from(items(current).to_vec());
        FieldPath(vec![place.0.last()?.clone()]).put(&mut list, item.cloned());
        (current.is_array() || current.is_null()).then(|| (path.clone(), list))
    }

    fn with_list_whole(&self, path: FieldPath, value: Value) -> (FieldPath, Value) {
        let in_maps = path.within_maps().0.len();
        if in_maps == path.0.len() {
            return (path, value);
        }
        let list = path.prefix(in_maps);
        let values = Trial::values(&self.values, &[(path, value)]);
        let whole = list.get(&values).cloned().unwrap_or_default();
        (list, whole)
    }
}

/// From a file, a large number would be printed with an exponent.
fn typed_like(current: &Value, text: &str) -> Value {
    match serde_json::from_str(text) {
        Ok(Value::Number(number)) if current.is_number() && text.len() < 7 => number.into(),
        Ok(Value::Bool(switch)) if current.is_boolean() => switch.into(),
        _ => text.into(),
    }
}

/// What a value of this name would hold of `registry/repository:tag@digest`.
fn image_parts<'a>(key: &str, image: &'a str) -> impl Iterator<Item = &'a str> {
    let (named, digest) = image.split_once('@').unzip();
    let named = named.unwrap_or(image);
    let (name, tag) = named.rsplit_once(':').filter(|(_, tag)| !tag.contains('/')).unzip();
    let name = name.unwrap_or(named);
    let (registry, repository) = name.split_once('/').unzip();
    let key = key.to_lowercase();
    let parts = match key.as_str() {
        _ if key.ends_with("tag") || key == "version" => [tag, None],
        "digest" | "sha" => [digest, digest.and_then(|digest| digest.strip_prefix("sha256:"))],
        "registry" => [registry, None],
        "repository" | "image" => [Some(name), repository],
        _ => [None, None],
    };
    parts.into_iter().flatten()
}
