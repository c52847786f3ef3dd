//! Lists the cluster's webhooks and admission policies.

use crate::engine::verdict::{ADMISSION_GROUP, Configuration};
use crate::io::cluster::{ApiResource, Client, Error};
use futures::future::join_all;

/// From this version of Kubernetes on, mutating policies are served as `v1` by default.
const FIRST_WITH_MUTATING_POLICIES: u32 = 36;

/// Each list's plural, and whether its objects mutate.
const ALWAYS_SERVED: [(&str, bool); 4] = [
    ("mutatingwebhookconfigurations", true),
    ("validatingwebhookconfigurations", false),
    ("validatingadmissionpolicies", false),
    ("validatingadmissionpolicybindings", false),
];
const MUTATING_POLICIES: [(&str, bool); 2] =
    [("mutatingadmissionpolicies", true), ("mutatingadmissionpolicybindings", true)];

#[derive(Clone, Default)]
pub struct Listed {
    pub configurations: Vec<Configuration>,
    /// Some could not be listed.
    pub has_gaps: bool,
}

pub async fn list(client: &Client) -> Listed {
    let newer = async {
        let is_served =
            client.minor_version().await.ok().flatten() >= Some(FIRST_WITH_MUTATING_POLICIES);
        list_each(client, if is_served { &MUTATING_POLICIES } else { &[] }).await
    };
    let (older, newer) = tokio::join!(list_each(client, &ALWAYS_SERVED), newer);
    let mut listed = Listed::default();
    for result in older.into_iter().chain(newer) {
        match result {
            Ok(configurations) => listed.configurations.extend(configurations),
            Err(Error::Failed { status: 404, .. }) => {}
            Err(_) => listed.has_gaps = true,
        }
    }
    listed
}

async fn list_each(
    client: &Client,
    lists: &[(&str, bool)],
) -> Vec<Result<Vec<Configuration>, Error>> {
    let list = async |&(plural, mutates): &(&str, bool)| {
        let api = ApiResource {
            api_version: format!("{ADMISSION_GROUP}/v1"),
            plural: plural.into(),
            namespaced: false,
        };
        Ok(client
            .all(&api, "")
            .await?
            .into_iter()
            .map(|body| Configuration { mutates, body })
            .collect())
    };
    join_all(lists.iter().map(list)).await
}
