//! Shows a deleted object and a created one that are nearly the same as one renamed object.

use super::plan::ObjectReport;
use super::preview::Preview;
use crate::model::diff::{self, Diff};
use crate::model::operation::Action;
use crate::object::Value;
use crate::sequence::{self, DiffTag};
use crate::yaml;
use std::collections::{BTreeSet, HashMap};

/// How many created objects a deleted one is compared with: those that share its rarest lines.
const CANDIDATES: usize = 16;

pub fn pair(
    mut objects: Vec<ObjectReport>,
    threshold: f32,
    preview: &Preview,
) -> Vec<ObjectReport> {
    if threshold <= 0.0 {
        return objects;
    }
    let deleted: Vec<_> = objects.extract_if(.., |entry| entry.action == Action::Delete).collect();
    let text_if_created = |entry: &ObjectReport| {
        if entry.action == Action::Create { text(entry.after.as_deref()) } else { String::new() }
    };
    let texts: Vec<String> = objects.iter().map(text_if_created).collect();
    let mut created = CreatedByLine::of(&objects, &texts);
    for old in deleted {
        let old_text = text(old.before.as_deref());
        let candidates = created.sharing_lines_with(&old, &old_text);
        let distances = candidates.into_iter().map(|at| (changed_share(&old_text, &texts[at]), at));
        let nearest = distances
            .filter(|(distance, _)| *distance < threshold)
            .min_by(|a, b| a.0.total_cmp(&b.0));
        match nearest {
            Some((_, at)) => {
                created.remove(&objects[at], &texts[at], at);
                join(old, &mut objects[at], preview);
            }
            None => objects.push(old),
        }
    }
    objects.sort_by_cached_key(|entry| entry.object.id());
    objects
}

fn text(object: Option<&Value>) -> String {
    object.map(yaml::print::document).unwrap_or_default()
}

fn join(old: ObjectReport, new: &mut ObjectReport, preview: &Preview) {
    if let (Some(before), Some(after)) = (&old.before, &new.after) {
        Diff { changes: new.changes, list_keys: new.list_keys } =
            diff::compare(before, after, preview.shape(&new.object));
    }
    (new.action, new.before, new.renamed_from) =
        (Action::Update, old.before, Some(old.object.name));
    new.drift.extend(old.drift);
}

/// The created objects that are still unpaired: by their kind, and then by each of their lines.
struct CreatedByLine<'a>(HashMap<String, HashMap<&'a str, BTreeSet<usize>>>);

impl<'a> CreatedByLine<'a> {
    fn kind_of(entry: &ObjectReport) -> String {
        format!("{}.{}", entry.object.kind, entry.object.group())
    }

    fn of(objects: &[ObjectReport], texts: &'a [String]) -> Self {
        let mut index = Self(HashMap::new());
        for (at, (entry, text)) in objects.iter().zip(texts).enumerate() {
            let by_line = index.0.entry(Self::kind_of(entry)).or_default();
            for line in text.lines() {
                by_line.entry(line).or_default().insert(at);
            }
        }
        index
    }

    fn remove(&mut self, entry: &ObjectReport, text: &'a str, at: usize) {
        let by_line = self.0.entry(Self::kind_of(entry)).or_default();
        for line in text.lines() {
            by_line.entry(line).or_default().remove(&at);
        }
    }

    fn sharing_lines_with(&self, entry: &ObjectReport, text: &str) -> BTreeSet<usize> {
        let mut candidates = BTreeSet::new();
        let Some(by_line) = self.0.get(&Self::kind_of(entry)) else { return candidates };
        let mut sharers: Vec<_> = text.lines().filter_map(|line| by_line.get(line)).collect();
        sharers.sort_by_key(|objects| objects.len());
        for &at in sharers.into_iter().flatten() {
            candidates.insert(at);
            if candidates.len() == CANDIDATES {
                break;
            }
        }
        candidates
    }
}

/// The share of a whole diff's lines that are removed or added, which is what helm-diff's threshold
/// means.
fn changed_share(old: &str, new: &str) -> f32 {
    let [old, new] = [old, new].map(|text| text.lines().collect::<Vec<_>>());
    let equal_runs =
        sequence::runs(&old, &new).into_iter().filter(|run| run.tag() == DiffTag::Equal);
    let equal: usize = equal_runs.map(|run| run.old_range().len()).sum();
    let changed = old.len() + new.len() - 2 * equal;
    changed as f32 / (changed + equal) as f32
}
