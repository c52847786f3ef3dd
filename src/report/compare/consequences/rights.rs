//! Rights that widen: RBAC, and what a pod may do to its node.

use super::about;
use crate::object::{items, text_of};
use crate::report::plan::{Action, Consequence, Effect, ObjectReport, Operation};
use crate::wording::some_of;
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};

pub fn widening(entry: &ObjectReport, operation: Operation) -> Option<Consequence> {
    let after = entry.after.as_ref().filter(|_| matches!(entry.action, Action::Create | Action::Update))?;
    let before = entry.before.as_ref().unwrap_or(&Value::Null);
    // On an install every right is new, and only the sweeping ones are news.
    let is_news = |what: &String| {
        operation != Operation::Install
            || what.contains('*')
            || what.contains("cluster-admin")
            || what.contains("privileged")
    };
    let what = match (entry.object.group(), entry.object.kind.as_str()) {
        ("rbac.authorization.k8s.io", "Role" | "ClusterRole") => new_rules(before, after),
        ("rbac.authorization.k8s.io", "RoleBinding" | "ClusterRoleBinding") => new_subjects(before, after),
        _ => {
            let gained: Vec<_> = host_access(after).difference(&host_access(before)).cloned().collect();
            (!gained.is_empty()).then(|| format!("gains {}", some_of(gained, 60)))
        }
    };
    what.filter(is_news).map(|what| about(Effect::RightsWiden, &entry.object, what))
}

fn words(list: &Value) -> impl Iterator<Item = &str> {
    items(list).iter().filter_map(Value::as_str)
}

fn new_rules(before: &Value, after: &Value) -> Option<String> {
    let allows = |list: &Value, word: &str| words(list).any(|other| other == word || other == "*");
    let mut gained: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    for rule in items(&after["rules"]) {
        let in_groups = words(&rule["resources"])
            .flat_map(|resource| words(&rule["apiGroups"]).map(move |group| (Some(group), resource)));
        for (group, target) in in_groups.chain(words(&rule["nonResourceURLs"]).map(|url| (None, url))) {
            let was_allowed = |verb: &&str| {
                items(&before["rules"]).iter().any(|old| {
                    let reaches = group.map_or(allows(&old["nonResourceURLs"], target), |group| {
                        allows(&old["apiGroups"], group) && allows(&old["resources"], target)
                    });
                    let [old_names, names] = [old, rule].map(|rule| items(&rule["resourceNames"]));
                    reaches
                        && allows(&old["verbs"], verb)
                        && (old_names.is_empty()
                            || (!names.is_empty() && names.iter().all(|name| old_names.contains(name))))
                })
            };
            words(&rule["verbs"])
                .filter(|verb| !was_allowed(verb))
                .for_each(|verb| gained.entry(target).or_default().extend([verb]));
        }
    }
    let mut by_verbs: BTreeMap<Vec<&str>, Vec<&str>> = BTreeMap::new();
    gained
        .into_iter()
        .for_each(|(target, verbs)| by_verbs.entry(verbs.into_iter().collect()).or_default().push(target));
    let is_sweeping =
        |word: &&str| matches!(*word, "*" | "secrets" | "escalate" | "bind" | "impersonate" | "pods/exec");
    let mut grants: Vec<_> = by_verbs.into_iter().collect();
    grants.iter_mut().for_each(|(_, targets)| targets.sort_by_key(|target| !is_sweeping(target)));
    grants.sort_by_key(|(verbs, targets)| !verbs.iter().chain(targets).any(is_sweeping));
    let clauses: Vec<_> =
        grants.into_iter().map(|(verbs, targets)| format!("{} {}", verbs.join("/"), some_of(targets, 60))).collect();
    let more = clauses
        .get(3..)
        .filter(|rest| !rest.is_empty())
        .map(|rest| format!("; and {} more", rest.len()))
        .unwrap_or_default();
    (!clauses.is_empty()).then(|| format!("newly allows {}{more}", clauses[..clauses.len().min(3)].join("; ")))
}

fn new_subjects(before: &Value, after: &Value) -> Option<String> {
    let added = items(&after["subjects"]).iter().filter(|subject| !items(&before["subjects"]).contains(subject));
    let named = |value: &Value| format!("{} {}", text_of(&value["kind"]), text_of(&value["name"]));
    let subjects: Vec<_> = added.map(named).collect();
    (!subjects.is_empty()).then(|| format!("grants {} to {}", named(&after["roleRef"]), some_of(subjects, 60)))
}

fn host_access(object: &Value) -> BTreeSet<String> {
    let spec = &object["spec"];
    let pod = [&spec["jobTemplate"]["spec"]["template"]["spec"], &spec["template"]["spec"]]
        .into_iter()
        .find(|pod| pod.is_object())
        .unwrap_or(spec);
    let mut access: BTreeSet<String> = ["hostNetwork", "hostPID", "hostIPC"]
        .into_iter()
        .filter(|field| pod[field] == true)
        .map(str::to_owned)
        .collect();
    access.extend(
        items(&pod["volumes"])
            .iter()
            .filter_map(|volume| Some(format!("the host path {}", volume["hostPath"]["path"].as_str()?))),
    );
    for context in items(&pod["containers"])
        .iter()
        .chain(items(&pod["initContainers"]))
        .map(|container| &container["securityContext"])
    {
        access.extend((context["privileged"] == true).then(|| "a privileged container".to_owned()));
        access.extend(words(&context["capabilities"]["add"]).map(|capability| format!("the capability {capability}")));
    }
    access
}
