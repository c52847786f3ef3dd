//! What can be told of the cluster's admission control without trying it.

use crate::cluster::{ApiResource, Client, Error};
use crate::object::items;
use crate::ownership::Owner;
use crate::release::Record;
use futures::future::join_all;
use jiff::Timestamp;
use serde_json::Value;

const CONFIGURATIONS: [&str; 4] = [
    "mutatingwebhookconfigurations",
    "validatingwebhookconfigurations",
    "validatingadmissionpolicies",
    "validatingadmissionpolicybindings",
];

#[derive(Clone, Copy, Default)]
pub struct Admission {
    /// It may refuse or rewrite a write that the deployed revision got through unchanged.
    pub is_untried: bool,
    pub may_mutate: bool,
}

/// What cannot be listed counts as present and new.
pub async fn survey(client: &Client, owner: &Owner, deployed: &Record) -> Admission {
    let list = async |plural: &str| {
        let api = ApiResource {
            api_version: "admissionregistration.k8s.io/v1".into(),
            plural: plural.into(),
            namespaced: false,
        };
        match client.metadata_of_all(&api).await {
            Err(Error::Failed { status: 404, .. }) => Some(Vec::new()),
            listed => listed.ok(),
        }
    };
    let lists = join_all(CONFIGURATIONS.map(list)).await;
    let seconds = |text: &str| text.parse::<Timestamp>().ok().map(Timestamp::as_second);
    // A first revision has only been through admission as creations.
    let tried_at = seconds(&deployed.info.last_deployed).filter(|_| deployed.revision > 1);
    let is_untried = |configuration: &Value| {
        let writes = items(&configuration["metadata"]["managedFields"]).iter().map(|entry| &entry["time"]);
        let latest = writes
            .chain([&configuration["metadata"]["creationTimestamp"]])
            .filter_map(|time| seconds(time.as_str()?))
            .max();
        !owner.owns(configuration) && latest >= tried_at
    };
    Admission {
        is_untried: lists.iter().any(|list| list.as_ref().is_none_or(|list| list.iter().any(is_untried))),
        may_mutate: lists[0].as_ref().is_none_or(|list| !list.is_empty()),
    }
}
