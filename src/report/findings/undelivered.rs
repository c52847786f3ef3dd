//! Changes in the chart that will not reach the running system.

use super::changes::{Changes, NAMES};
use super::workloads::{is_workload, restart};
use crate::object::{ObjectRef, PathStep, Value, items, members};
use crate::report::object_diff::ObjectDiff;
use crate::report::plan::{Finding, FindingKind};
use crate::report::remedies;
use crate::wording::{some_of, verb};
use std::collections::{BTreeSet, HashMap};

pub fn skipped_crds(changes: &Changes<'_>) -> Vec<Finding> {
    let Some(skipped) = changes.preview.chart.as_ref().map(|chart| &chart.skipped_crds) else {
        return Vec::new();
    };
    let differing = |exists: bool| {
        let alike = skipped.differing.iter().filter(|outcome| outcome.before.is_some() == exists);
        alike.map(|outcome| &outcome.object.name).collect::<Vec<_>>()
    };
    let mut found = Vec::new();
    for (state, definitions) in [
        ("not in the cluster", differing(false)),
        ("not as the chart has them", differing(true)),
        ("unreadable, so perhaps outdated", skipped.unreadable.iter().collect()),
    ] {
        if !definitions.is_empty() {
            let names = some_of(definitions, NAMES);
            let message =
                format!("Helm skips crds/ on an upgrade, and these CRDs are {state}: {names}");
            let remedies = vec![remedies::for_skipped_crds(&skipped.source, changes.options)];
            found.push(Finding {
                remedies,
                ..Finding::of_release(FindingKind::Undelivered, message)
            });
        }
    }
    found
}

pub fn missed_by_patch(changes: &Changes<'_>) -> Vec<Finding> {
    let finding = |diff: &ObjectDiff| {
        let fields = some_of(&diff.outcome.undelivered, NAMES);
        let what =
            format!("will not be as the chart says: Helm's write misses the change to {fields}");
        Finding::about(FindingKind::Undelivered, diff.object(), what)
    };
    changes.diffs.iter().filter(|diff| !diff.outcome.undelivered.is_empty()).map(finding).collect()
}

/// A workload's use of a ConfigMap or Secret: of one key, or of all.
struct Use<'a> {
    workload: &'a ObjectRef,
    key: Option<&'a str>,
}

/// A ConfigMap or Secret whose content changes under workloads that do not restart.
pub fn stale_users(changes: &Changes<'_>) -> Vec<Finding> {
    let mut uses: HashMap<ObjectRef, Vec<Use<'_>>> = HashMap::new();
    for diff in changes.diffs.iter().filter(|diff| is_workload(diff.object())) {
        let Some((_, workload)) = diff.sides() else { continue };
        let is_reloaded = members(&workload["metadata"]["annotations"])
            .any(|(key, _)| key.contains("reloader.stakater.com"));
        if !is_reloaded && restart(diff, changes).is_none() && workload["spec"]["replicas"] != 0 {
            collect_uses(&workload["spec"]["template"]["spec"], diff.object(), &mut uses);
        }
    }
    let mut found = Vec::new();
    for diff in changes.diffs {
        let Some(uses) = uses.get(diff.object()) else { continue };
        let of_content = diff.changes.iter().filter(|change| {
            change.path.is_under(&["data"]) || change.path.is_under(&["binaryData"])
        });
        // `None` where the whole map comes or goes.
        let keys: BTreeSet<Option<&PathStep>> =
            of_content.map(|change| change.path.0.get(1)).collect();
        let is_changed = |key: Option<&str>| match key {
            Some(key) => keys.contains(&None) || keys.contains(&Some(&PathStep::field(key))),
            None => !keys.is_empty(),
        };
        let users: BTreeSet<_> =
            uses.iter().filter(|usage| is_changed(usage.key)).map(|usage| usage.workload).collect();
        if !users.is_empty() {
            let verb = verb(users.len(), "uses it and does", "use it and do");
            let what = format!("changes, but {} {verb} not restart", some_of(&users, NAMES));
            found.push(Finding::about(FindingKind::Undelivered, diff.object(), what));
        }
    }
    found
}

/// Looks for `configMap`, `configMapRef` and `configMapKeyRef`, and their like for Secrets,
/// anywhere in a pod's spec.
fn collect_uses<'a>(
    value: &'a Value,
    workload: &'a ObjectRef,
    uses: &mut HashMap<ObjectRef, Vec<Use<'a>>>,
) {
    for item in items(value) {
        collect_uses(item, workload, uses);
    }
    for (field, reference) in members(value) {
        let kind = [("configMap", "ConfigMap"), ("secret", "Secret")]
            .into_iter()
            .find(|(prefix, _)| field.starts_with(prefix));
        if let (Some((_, kind)), Some(name)) =
            (kind, reference["name"].as_str().or(reference["secretName"].as_str()))
        {
            let used = ObjectRef::new("v1", kind, &workload.namespace, name);
            uses.entry(used).or_default().push(Use { workload, key: reference["key"].as_str() });
        }
        collect_uses(reference, workload, uses);
    }
}
