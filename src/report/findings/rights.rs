//! Rights that widen: RBAC, and what a pod may do to its node.

use super::changes::Changes;
use crate::model::operation::{Action, Operation};
use crate::object::{Value, items, text_of};
use crate::report::plan::{Finding, FindingKind};
use crate::report::preview::Basis;
use crate::wording::some_of;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

const NAMES: usize = 60;
const GRANTS_NAMED: usize = 3;
const PRIVILEGED: &str = "a privileged container";

struct Widening {
    what: String,
    /// It reaches everything: a wildcard, `cluster-admin`, or a privileged container.
    is_sweeping: bool,
}

pub fn find(changes: &Changes<'_>) -> Vec<Finding> {
    let preview = changes.preview;
    let is_install = matches!(preview.command(), Some((Operation::Install, _)))
        || matches!(preview.basis, Basis::Nothing);
    let mut found = Vec::new();
    for diff in
        changes.diffs.iter().filter(|diff| matches!(diff.action, Action::Create | Action::Update))
    {
        let [before, after] = [&diff.outcome.before, &diff.outcome.after]
            .map(|side| side.as_deref().unwrap_or(&Value::Null));
        let widening = match (diff.object().group(), diff.object().kind.as_str()) {
            ("rbac.authorization.k8s.io", "Role" | "ClusterRole") => new_rules(before, after),
            ("rbac.authorization.k8s.io", "RoleBinding" | "ClusterRoleBinding") => {
                new_subjects(before, after)
            }
            _ => new_host_access(before, after),
        };
        // On an install every right is new, and only the sweeping ones are news.
        if let Some(widening) = widening.filter(|widening| widening.is_sweeping || !is_install) {
            found.push(Finding::about(FindingKind::RightsWiden, diff.object(), widening.what));
        }
    }
    found
}

fn words(list: &Value) -> impl Iterator<Item = &str> {
    items(list).iter().filter_map(Value::as_str)
}

/// One verb on one resource of an API group, or on a URL if there is no group.
struct Permission<'a> {
    verb: &'a str,
    group: Option<&'a str>,
    target: &'a str,
    /// Empty for every object.
    names: &'a [Value],
}

fn permissions(rule: &Value) -> Vec<Permission<'_>> {
    let mut targets: Vec<_> = words(&rule["nonResourceURLs"]).map(|url| (None, url)).collect();
    for resource in words(&rule["resources"]) {
        targets.extend(words(&rule["apiGroups"]).map(|group| (Some(group), resource)));
    }
    let mut all = Vec::new();
    for (group, target) in targets {
        all.extend(words(&rule["verbs"]).map(|verb| Permission {
            verb,
            group,
            target,
            names: items(&rule["resourceNames"]),
        }));
    }
    all
}

fn allows(rule: &Value, wanted: &Permission<'_>) -> bool {
    let has =
        |list: &str, word: &str| words(&rule[list]).any(|other| other == word || other == "*");
    let reaches = match wanted.group {
        Some(group) => has("apiGroups", group) && has("resources", wanted.target),
        None => has("nonResourceURLs", wanted.target),
    };
    let names = items(&rule["resourceNames"]);
    let covers_names = names.is_empty()
        || (!wanted.names.is_empty() && wanted.names.iter().all(|name| names.contains(name)));
    reaches && has("verbs", wanted.verb) && covers_names
}

fn new_rules(before: &Value, after: &Value) -> Option<Widening> {
    let mut old_rules: HashMap<&str, Vec<&Value>> = HashMap::new();
    for rule in items(&before["rules"]) {
        for target in words(&rule["resources"]).chain(words(&rule["nonResourceURLs"])) {
            old_rules.entry(target).or_default().push(rule);
        }
    }
    let mut gained: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    for permission in items(&after["rules"]).iter().flat_map(permissions) {
        let candidates = [permission.target, "*"].map(|target| old_rules.get(target));
        if !candidates.into_iter().flatten().flatten().any(|old| allows(old, &permission)) {
            gained.entry(permission.target).or_default().insert(permission.verb);
        }
    }
    if gained.is_empty() {
        return None;
    }
    let is_sweeping =
        gained.iter().any(|(target, verbs)| target.contains('*') || verbs.contains("*"));
    let mut by_verbs: BTreeMap<Vec<&str>, Vec<&str>> = BTreeMap::new();
    for (target, verbs) in gained {
        by_verbs.entry(verbs.into_iter().collect()).or_default().push(target);
    }
    let is_potent = |word: &&str| {
        matches!(*word, "*" | "secrets" | "escalate" | "bind" | "impersonate" | "pods/exec")
    };
    let mut grants: Vec<_> = by_verbs.into_iter().collect();
    grants.sort_by_key(|(verbs, targets)| !verbs.iter().chain(targets).any(is_potent));
    let mut clauses = Vec::new();
    for (verbs, targets) in grants.iter_mut().take(GRANTS_NAMED) {
        targets.sort_by_key(|target| !is_potent(target));
        clauses.push(format!("{} {}", verbs.join("/"), some_of(targets, NAMES)));
    }
    if grants.len() > GRANTS_NAMED {
        clauses.push(format!("and {} more", grants.len() - GRANTS_NAMED));
    }
    Some(Widening { what: format!("newly allows {}", clauses.join("; ")), is_sweeping })
}

fn new_subjects(before: &Value, after: &Value) -> Option<Widening> {
    let named = |value: &Value| format!("{} {}", text_of(&value["kind"]), text_of(&value["name"]));
    let identity =
        |subject: &Value| ["kind", "namespace", "name"].map(|part| subject[part].clone());
    let had_role = named(&before["roleRef"]) == named(&after["roleRef"]);
    let known: HashSet<_> = items(&before["subjects"]).iter().map(identity).collect();
    let is_new = |subject: &&Value| !had_role || !known.contains(&identity(subject));
    let subjects: Vec<_> = items(&after["subjects"]).iter().filter(is_new).map(named).collect();
    (!subjects.is_empty()).then(|| Widening {
        what: format!("grants {} to {}", named(&after["roleRef"]), some_of(subjects, NAMES)),
        is_sweeping: after["roleRef"]["name"] == "cluster-admin",
    })
}

fn new_host_access(before: &Value, after: &Value) -> Option<Widening> {
    let gained = &host_access(after) - &host_access(before);
    (!gained.is_empty()).then(|| Widening {
        what: format!("gains {}", some_of(&gained, NAMES)),
        is_sweeping: gained.contains(PRIVILEGED),
    })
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
    access.extend(items(&pod["volumes"]).iter().filter_map(|volume| {
        Some(format!("the host path {}", volume["hostPath"]["path"].as_str()?))
    }));
    for context in items(&pod["containers"])
        .iter()
        .chain(items(&pod["initContainers"]))
        .map(|container| &container["securityContext"])
    {
        if context["privileged"] == true {
            access.insert(PRIVILEGED.to_owned());
        }
        access.extend(
            words(&context["capabilities"]["add"])
                .map(|capability| format!("the capability {capability}")),
        );
    }
    access
}
