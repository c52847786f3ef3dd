//! The images that change.

use super::changes::Changes;
use crate::object::{ObjectRef, PathStep};
use crate::report::plan::{Finding, FindingKind};
use crate::wording::count;
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};

pub fn find(changes: &Changes<'_>) -> Vec<Finding> {
    let mut users: BTreeMap<(&str, &str), BTreeSet<&ObjectRef>> = BTreeMap::new();
    for diff in changes.diffs.iter().filter(|diff| !diff.object().is_secret()) {
        for change in &diff.changes {
            if let (Some(Value::String(before)), Some(Value::String(after))) =
                (&change.before, &change.after)
                && change.path.0.last() == Some(&PathStep::field("image"))
            {
                users.entry((before, after)).or_default().insert(diff.object());
            }
        }
    }
    users.into_iter().map(|((before, after), users)| finding(before, after, &users)).collect()
}

fn finding(before: &str, after: &str, users: &BTreeSet<&ObjectRef>) -> Finding {
    let repository =
        without_digest(before).rsplit_once(':').map(|(repository, _)| format!("{repository}:"));
    let new = repository.and_then(|repository| short_digest(after).strip_prefix(&repository));
    let only_user = if users.len() == 1 { users.first().copied() } else { None };
    let place = only_user.map_or_else(|| count(users.len(), "object"), ToString::to_string);
    let message =
        format!("{} → {} in {place}", short_digest(before), new.unwrap_or(short_digest(after)));
    Finding {
        object: only_user.cloned(),
        subject: without_digest(after).rsplit('/').next().map(str::to_owned),
        ..Finding::of_release(FindingKind::Image, message)
    }
}

fn without_digest(image: &str) -> &str {
    image.split_once('@').map_or(image, |(name, _)| name)
}

fn short_digest(image: &str) -> &str {
    image.find("@sha256:").and_then(|at| image.get(..at + 20)).unwrap_or(image)
}
