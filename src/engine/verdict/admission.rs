//! What can be told of the cluster's webhooks and admission policies without trying them.

use crate::model::live::Snapshot;
use crate::model::operation::Action;
use crate::model::ownership::Owner;
use crate::model::release::Record;
use crate::object::{ObjectRef, Value, items};
use jiff::Timestamp;

pub const ADMISSION_GROUP: &str = "admissionregistration.k8s.io";

/// A webhook configuration, an admission policy or a policy's binding.
#[derive(Clone)]
pub struct Configuration {
    pub mutates: bool,
    pub body: Value,
}

#[derive(Clone, Default)]
pub struct Admission {
    configurations: Vec<Configuration>,
    /// Some could not be listed. Those count as new, and as covering every update.
    has_gaps: bool,
    /// The rules that the deployed revision may not have been through.
    untried_rules: Vec<Value>,
}

impl Admission {
    pub fn new(
        configurations: Vec<Configuration>,
        has_gaps: bool,
        owner: &Owner,
        deployed: Option<&Record>,
    ) -> Self {
        // A first revision has only been through admission as creations.
        let upgraded = deployed.filter(|record| record.revision > 1);
        let tried_at = upgraded.and_then(|record| seconds(&record.info.last_deployed));
        let mut admission = Self { configurations, has_gaps, untried_rules: Vec::new() };
        let is_new = |body: &&Value| {
            !owner.owns(body) && last_written(body).is_none_or(|time| Some(time) >= tried_at)
        };
        let new = admission.bodies().filter(is_new);
        admission.untried_rules = new
            .flat_map(|body| rules_of(admission.policy_of(body).unwrap_or(body)))
            .cloned()
            .collect();
        admission
    }

    pub(super) fn bodies(&self) -> impl Iterator<Item = &Value> {
        self.configurations.iter().map(|configuration| &configuration.body)
    }

    pub(super) fn policy_named(&self, name: &str) -> Option<&Value> {
        self.bodies().find(|body| {
            body["metadata"]["name"] == name && body["spec"]["matchConstraints"].is_object()
        })
    }

    fn policy_of(&self, binding: &Value) -> Option<&Value> {
        self.policy_named(binding["spec"]["policyName"].as_str()?)
    }

    /// Whether it may refuse or rewrite a write that the deployed revision got through unchanged.
    pub fn is_untried(&self, object: &ObjectRef, cluster: &Snapshot) -> bool {
        self.has_gaps || covers(&self.untried_rules, Action::Update, object, cluster)
    }

    /// Whether any webhook or policy may be called for an update of it.
    pub fn watches(&self, object: &ObjectRef, cluster: &Snapshot) -> bool {
        self.has_gaps || covers(self.bodies().flat_map(rules_of), Action::Update, object, cluster)
    }

    pub(super) fn may_rewrite(&self, object: &ObjectRef, cluster: &Snapshot) -> bool {
        let mutating = self.configurations.iter().filter(|configuration| configuration.mutates);
        let rules = mutating.flat_map(|configuration| rules_of(&configuration.body));
        self.has_gaps || covers(rules, Action::Update, object, cluster)
    }
}

/// The rules that say which requests a webhook configuration or a policy is called for.
pub(super) fn rules_of(configuration: &Value) -> impl Iterator<Item = &Value> {
    let of_webhooks =
        items(&configuration["webhooks"]).iter().flat_map(|webhook| items(&webhook["rules"]));
    of_webhooks.chain(items(&configuration["spec"]["matchConstraints"]["resourceRules"]))
}

pub(super) fn covers<'a>(
    rules: impl IntoIterator<Item = &'a Value>,
    action: Action,
    object: &ObjectRef,
    cluster: &Snapshot,
) -> bool {
    let operation = match action {
        Action::Create => "CREATE",
        Action::Delete => "DELETE",
        Action::Update | Action::Keep | Action::None => "UPDATE",
    };
    let has = |list: &Value, word: &str| {
        items(list).iter().any(|item| item == word || item == "*" || item == "*/*")
    };
    let Some(kind) = cluster.kind(object) else { return false };
    rules.into_iter().any(|rule| {
        has(&rule["operations"], operation)
            && has(&rule["apiGroups"], object.group())
            && has(&rule["resources"], &kind.plural)
    })
}

fn seconds(time: &str) -> Option<i64> {
    time.parse().ok().map(Timestamp::as_second)
}

fn last_written(object: &Value) -> Option<i64> {
    let metadata = &object["metadata"];
    let writes = items(&metadata["managedFields"]).iter().map(|entry| &entry["time"]);
    writes.chain([&metadata["creationTimestamp"]]).filter_map(|time| seconds(time.as_str()?)).max()
}
