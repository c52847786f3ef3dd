//! Fills a snapshot: which kinds are served, their schemas, and the live objects.

use crate::io::cluster::{ApiResource, Client, Error, Likely};
use crate::model::live::{ServedKind, Snapshot};
use crate::model::resource::Resource;
use crate::model::schema::{Schema, TABLE_MINOR_VERSION};
use crate::object::ObjectRef;
use futures::future::{join_all, try_join_all};
use std::collections::BTreeMap;
use std::sync::Arc;

/// `None` if the cluster does not serve the object's kind.
pub fn api_of(cluster: &Snapshot, object: &ObjectRef) -> Option<ApiResource> {
    let kind = cluster.kind(object)?;
    Some(ApiResource {
        api_version: object.api_version.clone(),
        plural: kind.plural.clone(),
        namespaced: kind.namespaced,
    })
}

fn kind_key(object: &ObjectRef) -> (String, String) {
    (object.api_version.clone(), object.kind.clone())
}

fn one_of_each_kind<'a>(resources: &[&'a Resource]) -> Vec<&'a ObjectRef> {
    let objects = resources.iter().map(|resource| &resource.object);
    let kinds: BTreeMap<_, _> =
        objects.map(|object| ((&object.api_version, &object.kind), object)).collect();
    kinds.into_values().collect()
}

pub async fn kinds(
    client: &Client,
    resources: &[&Resource],
    cluster: &mut Snapshot,
) -> Result<(), Error> {
    let objects = one_of_each_kind(resources);
    let found = try_join_all(objects.iter().map(|object| client.resource(object)));
    let (found, minor_version) = tokio::try_join!(found, client.minor_version())?;
    cluster.minor_version = minor_version;
    for (object, api) in objects.into_iter().zip(found) {
        if let Some(ApiResource { plural, namespaced, .. }) = api {
            cluster.kinds.entry(kind_key(object)).or_insert(ServedKind {
                plural,
                namespaced,
                schema: None,
            });
        }
    }
    Ok(())
}

/// Reads the resources' live objects and their kinds' schemas, and returns the reads that failed.
pub async fn objects(
    client: &Client,
    resources: &[&Resource],
    likely: Likely,
    cluster: &mut Snapshot,
) -> BTreeMap<ObjectRef, Error> {
    let named = resources.iter().filter(|resource| !resource.object.name.is_empty());
    let wanted = named
        .filter_map(|resource| Some((api_of(cluster, &resource.object)?, *resource)))
        .collect();
    let (read, mut failures) =
        tokio::join!(client.live(wanted, likely), schemas(client, resources, cluster));
    for (object, live) in read {
        match live {
            Ok(Some(live)) => {
                cluster.objects.insert(object, Arc::new(live));
            }
            Ok(None) => {
                cluster.objects.remove(&object);
            }
            Err(error) => {
                failures.entry(object).or_insert(error);
            }
        }
    }
    failures
}

/// Reads the schemas of the resources' kinds, and returns the resources for which that failed.
pub async fn schemas(
    client: &Client,
    resources: &[&Resource],
    cluster: &mut Snapshot,
) -> BTreeMap<ObjectRef, Error> {
    let kinds = one_of_each_kind(resources);
    let schemas = join_all(kinds.iter().map(|object| schema(client, object, cluster))).await;
    let mut failures = BTreeMap::new();
    for (object, schema) in kinds.into_iter().zip(schemas) {
        match (schema, cluster.kinds.get_mut(&kind_key(object))) {
            (Ok(schema), Some(kind)) => kind.schema = schema,
            (Ok(_), None) => {}
            (Err(error), _) => {
                let alike = resources
                    .iter()
                    .filter(|resource| kind_key(&resource.object) == kind_key(object));
                failures.extend(alike.map(|resource| (resource.object.clone(), error.clone())));
            }
        }
    }
    failures
}

/// `None` where the built-in table serves: it is exact only for the version that it was made from.
async fn schema(
    client: &Client,
    object: &ObjectRef,
    cluster: &Snapshot,
) -> Result<Option<Arc<Schema>>, Error> {
    let Some(api) = api_of(cluster, object) else { return Ok(None) };
    if Schema::builtin().shape_of(object).is_none() {
        client.custom_schema(object, &api).await
    } else if client.minor_version().await? != Some(TABLE_MINOR_VERSION) {
        client.published_schema(&object.api_version).await
    } else {
        Ok(None)
    }
}
