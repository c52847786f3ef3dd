//! Helm's hooks: when they run, in which order, and when they are deleted.

use super::operation::Operation;
use super::resource::Resource;
use crate::object::annotation;
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HookEvent {
    Pre(Operation),
    Post(Operation),
    Test,
}

const VERBS: [(Operation, &str); 4] = [
    (Operation::Install, "install"),
    (Operation::Upgrade, "upgrade"),
    (Operation::Rollback, "rollback"),
    (Operation::Uninstall, "delete"),
];

impl HookEvent {
    fn named(name: &str) -> Option<Self> {
        let name = name.trim().to_lowercase();
        if name == "test" || name == "test-success" {
            return Some(Self::Test);
        }
        let mut events = VERBS.iter().flat_map(|(operation, _)| Self::around(*operation));
        events.find(|event| event.to_string() == name)
    }

    pub fn around(operation: Operation) -> [Self; 2] {
        [Self::Pre(operation), Self::Post(operation)]
    }
}

impl fmt::Display for HookEvent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (when, operation) = match self {
            Self::Pre(operation) => ("pre", operation),
            Self::Post(operation) => ("post", operation),
            Self::Test => return f.write_str("test"),
        };
        let verb = VERBS.iter().find(|(known, _)| known == operation).map_or("", |(_, verb)| verb);
        write!(f, "{when}-{verb}")
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Hook {
    pub resource: Resource,
    pub events: Vec<HookEvent>,
}

impl Hook {
    /// `None` for a document that names an event that Helm does not know, as Helm discards it.
    pub fn of(resource: Resource) -> Option<Self> {
        let names = annotation(&resource.body, "helm.sh/hook")?.split(',');
        let events = names.map(HookEvent::named).collect::<Option<_>>()?;
        Some(Self { resource, events })
    }

    pub fn is_test(&self) -> bool {
        self.events.iter().all(|event| *event == HookEvent::Test)
    }

    fn weight(&self) -> i64 {
        let text = annotation(&self.resource.body, "helm.sh/hook-weight");
        text.and_then(|text| text.parse().ok()).unwrap_or(0)
    }

    /// Whether Helm deletes an earlier copy before it creates this one.
    pub fn is_deleted_before(&self) -> bool {
        self.has_delete_policy("before-hook-creation")
    }

    /// Whether Helm deletes it once all hooks of the event have succeeded.
    pub fn is_deleted_after(&self) -> bool {
        self.has_delete_policy("hook-succeeded")
    }

    /// Helm never deletes a CRD that is a hook, whatever its policy.
    fn has_delete_policy(&self, wanted: &str) -> bool {
        let policies = annotation(&self.resource.body, "helm.sh/hook-delete-policy");
        let mut policies = policies.unwrap_or("before-hook-creation").split(',');
        !self.resource.object.is_crd()
            && policies.any(|policy| policy.trim().eq_ignore_ascii_case(wanted))
    }
}

/// The hooks of one event, in the order in which Helm runs them.
pub fn hooks_of(event: HookEvent, hooks: &[Hook]) -> Vec<&Hook> {
    let mut due: Vec<&Hook> = hooks.iter().filter(|hook| hook.events.contains(&event)).collect();
    due.sort_by_key(|hook| (hook.weight(), &hook.resource.object.name));
    due
}

/// The hooks that run before the operation, and then those that run after it.
pub fn running_hooks(operation: Operation, hooks: &[Hook]) -> Vec<&Hook> {
    HookEvent::around(operation).into_iter().flat_map(|event| hooks_of(event, hooks)).collect()
}
