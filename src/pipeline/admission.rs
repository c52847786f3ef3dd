//! What can be told of the cluster's admission control without trying it.

use super::api_of;
use crate::io::cluster::{ApiResource, Client, Error};
use crate::model::live::Snapshot;
use crate::model::ownership::Owner;
use crate::model::release::Record;
use crate::object::{ObjectRef, items};
use jiff::Timestamp;
use serde_json::{Value, json};

/// The rules, as webhooks and policies write them, that say which resources each is called for.
#[derive(Clone, Default)]
pub struct Admission {
    untried: Vec<Value>,
    mutating: Vec<Value>,
}

impl Admission {
    /// Whether it may refuse or rewrite a write that the deployed revision got through unchanged.
    pub fn is_untried(&self, object: &ObjectRef, cluster: &Snapshot) -> bool {
        covers_updates(&self.untried, object, cluster)
    }

    pub fn may_rewrite(&self, object: &ObjectRef, cluster: &Snapshot) -> bool {
        covers_updates(&self.mutating, object, cluster)
    }
}

fn covers_updates(rules: &[Value], object: &ObjectRef, cluster: &Snapshot) -> bool {
    let Some(api) = api_of(cluster, object) else { return false };
    let has = |list: &Value, word: &str| items(list).iter().any(|item| item == word || item == "*" || item == "*/*");
    rules.iter().any(|rule| {
        has(&rule["operations"], "UPDATE")
            && has(&rule["apiGroups"], object.group())
            && has(&rule["resources"], &api.plural)
    })
}

fn rules_of(configuration: &Value) -> impl Iterator<Item = Value> {
    let of_webhooks = items(&configuration["webhooks"]).iter().flat_map(|webhook| items(&webhook["rules"]));
    of_webhooks.chain(items(&configuration["spec"]["matchConstraints"]["resourceRules"])).cloned()
}

/// What cannot be listed counts as new, and as covering everything.
pub async fn survey(client: &Client, owner: &Owner, deployed: &Record) -> Admission {
    let list = async |plural: &str| {
        let api = ApiResource {
            api_version: "admissionregistration.k8s.io/v1".into(),
            plural: plural.into(),
            namespaced: false,
        };
        match client.all(&api).await {
            Ok(configurations) => configurations,
            Err(Error::Failed { status: 404, .. }) => Vec::new(),
            Err(_) => {
                vec![json!({"webhooks": [{"rules": [{"operations": ["*"], "apiGroups": ["*"], "resources": ["*"]}]}]})]
            }
        }
    };
    let (mutating, validating, policies, bindings) = tokio::join!(
        list("mutatingwebhookconfigurations"),
        list("validatingwebhookconfigurations"),
        list("validatingadmissionpolicies"),
        list("validatingadmissionpolicybindings"),
    );
    let seconds = |text: &str| text.parse::<Timestamp>().ok().map(Timestamp::as_second);
    // A first revision has only been through admission as creations.
    let tried_at = seconds(&deployed.info.last_deployed).filter(|_| deployed.revision > 1);
    let is_new = |configuration: &&Value| {
        let writes = items(&configuration["metadata"]["managedFields"]).iter().map(|entry| &entry["time"]);
        let latest = writes
            .chain([&configuration["metadata"]["creationTimestamp"]])
            .filter_map(|time| seconds(time.as_str()?))
            .max();
        !owner.owns(configuration) && latest.is_none_or(|latest| Some(latest) >= tried_at)
    };
    let newly_bound = policies.iter().filter(|policy| {
        bindings.iter().filter(is_new).any(|binding| binding["spec"]["policyName"] == policy["metadata"]["name"])
    });
    let new = mutating.iter().chain(&validating).chain(&policies).chain(&bindings).filter(is_new).chain(newly_bound);
    Admission { untried: new.flat_map(rules_of).collect(), mutating: mutating.iter().flat_map(rules_of).collect() }
}
