//! Which hooks Helm runs, and why one would fail before it starts.

use super::{Intent, defines};
use crate::model::live::Snapshot;
use crate::model::manifest::{Hook, Resource};
use crate::object::annotation;
use crate::report::plan::{Blocker, Operation, Reason};

pub fn hook_events(operation: Operation) -> Vec<String> {
    let verb = match operation {
        Operation::Install => "install",
        Operation::Upgrade => "upgrade",
        Operation::Rollback => "rollback",
        Operation::Uninstall => "delete",
        Operation::Drift | Operation::Compare => return Vec::new(),
    };
    vec![format!("pre-{verb}"), format!("post-{verb}")]
}

/// In the order in which they run: by event, weight and name.
pub fn running_hooks(operation: Operation, hooks: &[Hook]) -> Vec<&Hook> {
    let mut sorted: Vec<&Hook> = hooks.iter().collect();
    sorted.sort_by_key(|hook| (hook.weight(), &hook.resource.object.name));
    hook_events(operation)
        .iter()
        .flat_map(|event| sorted.iter().copied().filter(|hook| hook.events.contains(event)))
        .collect()
}

/// `written` is everything else that the operation writes, which may define a hook's kind in time.
pub fn hook_blockers(intent: &Intent, running: &[&Hook], written: &[&Resource], cluster: &Snapshot) -> Vec<Blocker> {
    let applies = intent.server_side || (intent.operation == Operation::Uninstall && intent.helm.major > 3);
    let mut blockers: Vec<Blocker> = Vec::new();
    for (nth, hook) in running.iter().enumerate() {
        let object = &hook.resource.object;
        let policy = annotation(&hook.resource.body, "helm.sh/hook-delete-policy").unwrap_or_default();
        let cleans_up = policy.contains("hook-succeeded") && !object.is_crd();
        let earlier = || running[..nth].iter().map(|hook| &hook.resource);
        let is_there =
            cluster.objects.contains_key(object) || (!cleans_up && earlier().any(|other| other.object == *object));

        let (reason, problem) = if cluster.kind(object).is_none() {
            if written.iter().copied().chain(earlier()).any(|other| defines(&other.body, object)) {
                continue;
            }
            (
                Reason::ApiNotServed,
                format!("is a hook, and the cluster does not serve its kind in {}", object.api_version),
            )
        } else if object.name.is_empty() {
            if !applies && !hook.replaces_its_predecessor() && !cleans_up {
                continue;
            }
            (Reason::Hook, "is a hook without a name, which Helm cannot apply or delete".to_owned())
        } else if !applies && !hook.replaces_its_predecessor() && is_there {
            (
                Reason::Hook,
                "is a hook that is still there from an earlier run, and its delete policy lacks before-hook-creation"
                    .to_owned(),
            )
        } else {
            continue;
        };
        blockers.push(Blocker::of_object(reason, object, None, &problem));
    }
    blockers
}
