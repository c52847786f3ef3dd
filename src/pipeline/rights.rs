//! One probe for whether these credentials may send dry runs at all.

use super::gather::api_of;
use crate::io::cluster::{Client, DryRun, Error, Verb};
use crate::model::live::Snapshot;
use crate::model::ownership::Owner;
use crate::model::resource::Resource;

/// The collection to probe. Whoever may upgrade may at least write the release's workloads.
pub fn typical(resources: &[&Resource], owner: &Owner, cluster: &Snapshot) -> Option<String> {
    let served = resources
        .iter()
        .map(|resource| &resource.object)
        .filter(|object| cluster.kind(object).is_some());
    let object = served.min_by_key(|object| {
        (object.namespace != owner.namespace, object.group() != "apps", object.namespace.is_empty())
    })?;
    Some(api_of(cluster, object)?.collection(&object.namespace))
}

/// Rights are checked before existence, so a patch to an object that is not there tests only them.
pub async fn may_write(client: &Client, collection: Option<String>) -> Result<Option<bool>, Error> {
    let Some(collection) = collection else { return Ok(None) };
    let probe = DryRun {
        driver: Default::default(),
        verb: Verb::Patch("application/merge-patch+json"),
        path: format!("{collection}/helm-rdiff-rights-probe"),
        body: b"{}".into(),
        strict: false,
        force: false,
    };
    Ok(Some(!matches!(client.dry_run(probe).await?.status, 403 | 405)))
}
