//! Holds a plan's objects against what a command really did to them.

use std::collections::{BTreeMap, BTreeSet};

use helm_rdiff::object::Value;

use super::snapshot::{Id, Leaves, Snapshot, leaves};
use crate::support::items;

/// One object before and after the real command.
pub struct Effect<'a> {
    before: Option<&'a Value>,
    after: Option<&'a Value>,
}

impl<'a> Effect<'a> {
    pub fn on(id: &Id, api_version: &Value, before: &'a Snapshot, after: &'a Snapshot) -> Self {
        let terminating = |object: &Value| !object["metadata"]["deletionTimestamp"].is_null();
        let before = before.get(id, api_version);
        // With no controllers, a deleted object that has a finalizer never goes.
        let after = after
            .get(id, api_version)
            .filter(|after| !terminating(after) || before.is_some_and(terminating));
        Self { before, after }
    }

    pub fn action(&self) -> &'static str {
        match (self.before, self.after) {
            (None, Some(_)) => "create",
            (Some(_), None) => "delete",
            (Some(before), Some(after)) if leaves(before) != leaves(after) => "update",
            _ => "none",
        }
    }

    /// The items of a List may carry the annotation and yet belong to the release.
    pub fn is_hook(&self) -> bool {
        let mut annotations =
            self.before.iter().chain(&self.after).map(|object| &object["metadata"]["annotations"]);
        annotations.all(|marks| {
            marks["helm.sh/hook"].is_string() && marks["meta.helm.sh/release-name"].is_null()
        })
    }

    /// The paths at which an update made a difference.
    pub fn changed_paths(&self) -> Vec<String> {
        self.before
            .zip(self.after)
            .map(|(before, after)| differing(&leaves(before), &leaves(after)))
            .unwrap_or_default()
    }

    /// How a plan's entry for this object is wrong, if it is.
    /// An object that the plan leaves out is `null`.
    pub fn fault_in(&self, entry: &Value) -> Option<String> {
        let (predicted, real) = (entry["action"].as_str().unwrap_or("none"), self.action());
        if predicted.replace("keep", "none") != real {
            let said = differing(&leaves(&entry["before"]), &leaves(&entry["after"]));
            let paths = if predicted == "update" { said } else { self.changed_paths() };
            return Some(format!(
                "predicted {predicted}, real {real} {}",
                paths[..paths.len().min(4)].join(" ")
            ));
        }
        if real == "update" && items(&entry["changes"]).is_empty() {
            return Some("an update that lists no change".into());
        }
        let was = self.before.map(leaves).unwrap_or_default();
        let wrong_before = || mismatch("before", &leaves(&entry["before"]), &was, |_| false);
        let (said, now) = (leaves(&entry["after"]), self.after.map(leaves).unwrap_or_default());
        let may_lack_defaults = real == "create" && entry["evidence"] != "server";
        let excused = |path: &str| {
            let is_fresh = |side: &Leaves| {
                side.get(path).is_some_and(|value| {
                    !was.iter().any(|(place, old)| is_allocated(place) && old == value)
                })
            };
            let unknowable = is_allocated(path) && is_fresh(&said) && is_fresh(&now);
            let gained_defaults =
                || said[path].is_object() && now.keys().any(|p| p.starts_with(path));
            unknowable || may_lack_defaults && (!said.contains_key(path) || gained_defaults())
        };
        let wrong_after = || mismatch("after", &said, &now, excused);
        match real {
            "create" => wrong_after(),
            "update" => wrong_before().or_else(wrong_after),
            "delete" => wrong_before(),
            _ => None,
        }
    }
}

/// Whether the server picks this value afresh, so that not even its own dry run can tell it.
fn is_allocated(path: &str) -> bool {
    path.ends_with("odePort")
        || path.starts_with("/spec/clusterIP")
        || path.ends_with("controller-uid")
}

fn differing(left: &Leaves, right: &Leaves) -> Vec<String> {
    let paths: BTreeSet<_> = left.keys().chain(right.keys()).collect();
    paths.into_iter().filter(|path| left.get(*path) != right.get(*path)).cloned().collect()
}

fn mismatch(
    side: &str,
    predicted: &Leaves,
    real: &Leaves,
    excused: impl Fn(&str) -> bool,
) -> Option<String> {
    let show = |value: Option<&&Value>| {
        value.map_or("nothing".into(), |value| format!("{:.60}", value.to_string()))
    };
    let wrong: Vec<_> = differing(predicted, real)
        .into_iter()
        .filter(|path| !excused(path))
        .map(|path| {
            format!(
                "{path} predicted {}, real {}",
                show(predicted.get(&path)),
                show(real.get(&path))
            )
        })
        .collect();
    (!wrong.is_empty()).then(|| {
        format!("{side}: {} ({} wrong)", wrong[..wrong.len().min(3)].join("; "), wrong.len())
    })
}

pub fn entries_by_id(release: &Value) -> BTreeMap<Id, &Value> {
    items(&release["objects"]).iter().map(|entry| (Id::of_entry(entry), entry)).collect()
}

/// Every way in which a release's plan differs from a real command that succeeded.
pub fn object_faults(release: &Value, before: &Snapshot, after: &Snapshot) -> Vec<String> {
    let entries = entries_by_id(release);
    let ids: BTreeSet<_> = before.0.keys().chain(after.0.keys()).chain(entries.keys()).collect();
    let fault = |id: &Id| {
        let entry = entries.get(id).copied().unwrap_or(&Value::Null);
        let effect = Effect::on(id, &entry["apiVersion"], before, after);
        if entry.is_null() && effect.is_hook() {
            let uid =
                |object: Option<&Value>| object.map(|object| object["metadata"]["uid"].clone());
            let listed = items(&release["hooks"])
                .iter()
                .any(|hook| hook["name"] == *id.name && hook["runs"] == true);
            return (uid(effect.before) != uid(effect.after) && !listed)
                .then(|| "a hook ran that is not listed".into());
        }
        effect.fault_in(entry)
    };
    ids.into_iter().filter_map(|id| Some(format!("{id}: {}", fault(id)?))).collect()
}

/// Every way in which a plan's hooks differ from the change between Helm's own records of them.
pub fn hook_faults(release: &Value, old: &[Value], new: &[Value]) -> Vec<String> {
    let mut faults = Vec::new();
    let (mut befores, mut afters) = (BTreeSet::new(), BTreeSet::new());
    for hook in items(&release["hooks"]) {
        let (before, after) = (&hook["before"], &hook["after"]);
        let action = match (before.is_null(), after.is_null()) {
            (true, false) => "create",
            (false, true) => "delete",
            _ if leaves(before) != leaves(after) => "update",
            _ => "none",
        };
        if hook["action"] != action || (action == "update" && items(&hook["changes"]).is_empty()) {
            faults
                .push(format!("hook {}: its action or changes belie its manifests", hook["name"]));
        }
        if matches!(action, "update" | "delete") {
            befores.insert(hook_content(before));
        }
        if matches!(action, "update" | "create") {
            afters.insert(hook_content(after));
        }
    }
    let [old, new] =
        [old, new].map(|hooks| hooks.iter().map(hook_content).collect::<BTreeSet<_>>());
    for (side, predicted, real) in
        [("before", befores, &old - &new), ("after", afters, &new - &old)]
    {
        if predicted != real {
            faults
                .push(format!("the changed hooks, {side}: predicted {predicted:?}, real {real:?}"));
        }
    }
    faults
}

/// A hook as comparable text. A plan fills in the namespace that a manifest leaves out.
fn hook_content(hook: &Value) -> String {
    let mut leaves = leaves(hook);
    leaves.remove("/metadata/namespace");
    leaves.iter().map(|(path, value)| format!("{path}={value} ")).collect()
}
