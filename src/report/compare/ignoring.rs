//! Takes what the ignore rules match out of the report, and counts it.

use crate::engine::drift::Findings;
use crate::object::{FieldPath, ObjectRef, Step};
use crate::report::ignore::Rule;
use crate::report::plan::{Action, Change, ObjectReport};
use std::collections::BTreeMap;

pub fn is_ignored(rules: &[Rule], object: &ObjectRef, path: &FieldPath, manager: Option<&str>) -> bool {
    rules.iter().any(|rule| rule.matches(object, path, manager))
}

pub fn drift(findings: &mut BTreeMap<ObjectRef, Findings>, rules: &[Rule]) -> usize {
    let mut count = 0;
    for (object, Findings { drifted, tolerated, .. }) in findings {
        let ignored = drifted
            .extract_if(.., |finding| is_ignored(rules, object, &finding.drift.path, finding.drift.manager.as_deref()));
        tolerated.extend(ignored.inspect(|_| count += 1).map(|finding| finding.unit));
    }
    count
}

/// A rule with a manager is about drift only: what the upgrade does to that field is still a change.
pub fn changes(entry: &mut ObjectReport, rules: &[Rule]) -> usize {
    if matches!(entry.action, Action::Create | Action::Delete | Action::Keep)
        && is_ignored(rules, &entry.object, &FieldPath::default(), None)
    {
        entry.action = Action::None;
        return 1;
    }
    let ignored: Vec<_> =
        entry.changes.extract_if(.., |change| is_change_ignored(rules, &entry.object, change)).collect();
    if let (Some(before), Some(after), false) = (&entry.before, &mut entry.after, ignored.is_empty()) {
        if entry.changes.is_empty() {
            entry.action = Action::None;
        }
        // The diff is drawn from the two objects, so the widest part that holds no other change is put back.
        for change in &ignored {
            let mut prefixes = (1..=change.path.0.len()).map(|length| FieldPath(change.path.0[..length].to_vec()));
            let free = prefixes.find(|prefix| !entry.changes.iter().any(|other| other.path.starts_with(prefix)));
            if let Some(path) = free.filter(|path| !path.0.iter().any(|step| matches!(step, Step::Index(_)))) {
                path.put(after, path.get(before).cloned());
            }
        }
    }
    ignored.len()
}

/// A map that appears or goes as a whole is ignored if everything in it is.
pub fn is_change_ignored(rules: &[Rule], object: &ObjectRef, change: &Change) -> bool {
    fn all_within(rules: &[Rule], object: &ObjectRef, path: &FieldPath, value: &serde_json::Value) -> bool {
        let inside = |map: &crate::object::Map| {
            !map.is_empty()
                && map.iter().all(|(key, member)| all_within(rules, object, &path.child(Step::field(key)), member))
        };
        is_ignored(rules, object, path, None) || value.as_object().is_some_and(inside)
    }
    !rules.is_empty()
        && [&change.before, &change.after]
            .into_iter()
            .flatten()
            .all(|value| all_within(rules, object, &change.path, value))
}
