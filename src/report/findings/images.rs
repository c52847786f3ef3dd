//! The images that change.

use super::changes::Changes;
use crate::object::{ObjectRef, PathStep, Value};
use crate::report::plan::{Finding, FindingKind};
use crate::wording::count;
use std::cmp::Ordering;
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
    let mut found = Vec::new();
    for ((before, after), users) in users {
        let finding = finding(before, after, &users);
        found.extend(jump(before, after).map(|how| Finding {
            kind: FindingKind::ImageJump,
            message: format!("{} {how}", finding.message),
            ..finding.clone()
        }));
        found.push(finding);
    }
    found
}

fn jump(before: &str, after: &str) -> Option<&'static str> {
    let ((old_name, old), (new_name, new)) = (version_of(before)?, version_of(after)?);
    // A tag like 7.2 follows 7.2.x, and so is not older than 7.2.4.
    let shared = old.len().min(new.len());
    // A year, or a build's number, is no major version.
    let has_major = old[0] < 1000 && new[0] < 1000;
    match old[..shared].cmp(&new[..shared]) {
        _ if old_name != new_name => None,
        Ordering::Greater => Some("is a downgrade"),
        Ordering::Less if has_major && old[0] < new[0] => Some("is a new major version"),
        _ => None,
    }
}

/// The last part of an image's name, and the numbers that its tag opens with, as in
/// `v1.2.3-alpine`.
fn version_of(image: &str) -> Option<(&str, Vec<u64>)> {
    let (name, tag) = without_digest(image).rsplit('/').next()?.split_once(':')?;
    let version = tag.trim_start_matches('v').split(['-', '_', '+']).next()?;
    let numbers = version.split('.').map(|number| number.parse().ok()).collect::<Option<_>>()?;
    // Seven digits and more are a commit's hash that happens to have no letter.
    (version.len() < 7 || version.contains('.')).then_some((name, numbers))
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
