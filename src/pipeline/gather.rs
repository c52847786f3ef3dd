//! Fills a snapshot: which kinds are served, their schemas, and the live objects.

use super::api_of;
use crate::engine::predict::defines;
use crate::io::cluster::{Client, Error};
use crate::model::live::{Kind, Snapshot};
use crate::model::manifest::Resource;
use crate::model::schema::{Schema, TABLE_MINOR_VERSION};
use crate::object::ObjectRef;
use crate::report::compare::stored::is_known_cluster_scoped;
use futures::future::{join_all, try_join_all};
use std::collections::BTreeMap;
use std::sync::Arc;

fn one_of_each_kind<'a>(resources: &[&'a Resource]) -> Vec<&'a ObjectRef> {
    let kinds: BTreeMap<_, _> = resources
        .iter()
        .map(|resource| ((&resource.object.api_version, &resource.object.kind), &resource.object))
        .collect();
    kinds.into_values().collect()
}

fn key(object: &ObjectRef) -> (String, String) {
    (object.api_version.clone(), object.kind.clone())
}

pub async fn kinds(client: &Client, resources: &[&Resource], cluster: &mut Snapshot) -> Result<(), Error> {
    let objects = one_of_each_kind(resources);
    let found = try_join_all(objects.iter().map(|object| client.resource(object))).await?;
    for (object, api) in objects.into_iter().zip(found).filter_map(|(object, api)| Some((object, api?))) {
        cluster.kinds.entry(key(object)).or_insert(Kind {
            plural: api.plural,
            namespaced: api.namespaced,
            schema: None,
        });
    }
    Ok(())
}

/// Gives each resource the namespace that Helm will use. `definitions` tell the scope of kinds that are not served yet.
pub fn resolve_namespaces<'a>(
    resources: impl Iterator<Item = &'a mut Resource>,
    namespace: &str,
    cluster: &Snapshot,
    definitions: &[Resource],
) {
    for object in resources.map(|resource| &mut resource.object) {
        let defined = || {
            definitions
                .iter()
                .find(|definition| defines(&definition.body, object))
                .map(|definition| definition.body["spec"]["scope"] == "Namespaced")
        };
        let namespaced = cluster
            .kind(object)
            .map(|kind| kind.namespaced)
            .or_else(defined)
            .unwrap_or_else(|| !is_known_cluster_scoped(object));
        if !namespaced {
            object.namespace.clear();
        } else if object.namespace.is_empty() {
            namespace.clone_into(&mut object.namespace);
        }
    }
}

/// Reads the resources' live objects and their kinds' schemas, and returns the reads that failed.
pub async fn objects(client: &Client, resources: &[&Resource], cluster: &mut Snapshot) -> BTreeMap<ObjectRef, Error> {
    let named = resources.iter().filter(|resource| !resource.object.name.is_empty());
    let wanted = named.filter_map(|resource| Some((api_of(cluster, &resource.object)?, *resource))).collect();
    let kinds = one_of_each_kind(resources);
    let (read, schemas) =
        tokio::join!(client.live(wanted), join_all(kinds.iter().map(|object| schema(client, object, cluster))));

    let mut failures = BTreeMap::new();
    for (object, live) in read {
        match live {
            Ok(Some(live)) => drop(cluster.objects.insert(object, live)),
            Ok(None) => drop(cluster.objects.remove(&object)),
            Err(error) => drop(failures.insert(object, error)),
        }
    }
    for (object, schema) in kinds.into_iter().zip(schemas) {
        match (schema, cluster.kinds.get_mut(&key(object))) {
            (Ok(schema), Some(kind)) => kind.schema = schema,
            (Err(error), _) => {
                let alike = resources.iter().filter(|resource| key(&resource.object) == key(object));
                failures.extend(alike.map(|resource| (resource.object.clone(), error.clone())));
            }
            (Ok(_), None) => {}
        }
    }
    failures
}

/// `None` where the built-in table serves: it is exact only for the version that it was made from.
async fn schema(client: &Client, object: &ObjectRef, cluster: &Snapshot) -> Result<Option<Arc<Schema>>, Error> {
    let Some(api) = api_of(cluster, object) else { return Ok(None) };
    if Schema::builtin().shape_of(object).is_none() {
        client.custom_schema(object, &api).await
    } else if client.minor_version().await? != Some(TABLE_MINOR_VERSION) {
        client.published_schema(&object.api_version).await
    } else {
        Ok(None)
    }
}
