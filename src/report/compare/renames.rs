//! Shows a deleted object and a created one that are nearly the same as one renamed object.

use crate::model::diff;
use crate::report::plan::{Action, ObjectReport};
use crate::yaml;
use similar::{ChangeTag, TextDiff};

pub fn pair(objects: &mut Vec<ObjectReport>, threshold: f32) {
    if threshold <= 0.0 {
        return;
    }
    let text = |side: &Option<serde_json::Value>| side.as_ref().map(yaml::print::document).unwrap_or_default();
    let deleted: Vec<_> = objects.extract_if(.., |entry| entry.action == Action::Delete).collect();
    for old in deleted {
        let old_text = text(&old.before);
        let candidates = objects
            .iter_mut()
            .filter(|new| new.action == Action::Create && new.object.is(old.object.group(), &old.object.kind));
        let distances = candidates.map(|new| (changed_share(&old_text, &text(&new.after)), new));
        match distances
            .filter(|(distance, _)| *distance < threshold)
            .min_by(|(left, _), (right, _)| left.total_cmp(right))
        {
            Some((_, new)) => {
                new.changes = old
                    .before
                    .as_ref()
                    .zip(new.after.as_ref())
                    .map(|(before, after)| diff::changes(before, after))
                    .unwrap_or_default();
                (new.action, new.before, new.renamed_from) = (Action::Update, old.before, Some(old.object.name));
                new.drift.extend(old.drift);
            }
            None => objects.push(old),
        }
    }
    objects.sort_by_cached_key(|entry| entry.object.id());
}

/// The share of a whole diff's lines that are removed or added, which is what helm-diff's threshold means.
fn changed_share(old: &str, new: &str) -> f32 {
    let tags: Vec<_> = TextDiff::from_lines(old, new).iter_all_changes().map(|line| line.tag()).collect();
    tags.iter().filter(|tag| **tag != ChangeTag::Equal).count() as f32 / tags.len() as f32
}
