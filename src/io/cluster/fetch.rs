//! Reads live objects, by one list where that is cheaper than a request for each.

use super::client::{JSON, METADATA_LIST, escape};
use super::{ApiResource, Client, Error};
use crate::model::live::Live;
use crate::model::manifest::Resource;
use crate::object::{Map, ObjectRef, members};
use futures::future::try_join_all;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, value::RawValue};
use std::collections::{BTreeMap, HashSet};

const PAGE_SIZE: usize = 500;
/// Below this many objects of a kind, a list is not worth the chance of fetching strangers.
const WORTH_LISTING: usize = 6;

#[derive(Deserialize)]
struct Page<T> {
    /// It may be null, but an answer without it is no list.
    #[serde(deserialize_with = "Option::deserialize", bound = "T: Deserialize<'de>")]
    items: Option<Vec<T>>,
    #[serde(default)]
    metadata: PageMetadata,
}

#[derive(Default, Deserialize)]
struct PageMetadata {
    #[serde(default, rename = "continue")]
    next: String,
}

impl Client {
    async fn page<T: DeserializeOwned>(
        &self,
        query: &str,
        from: &str,
        accept: &str,
        what: &str,
    ) -> Result<Page<T>, Error> {
        let path = format!(
            "{query}&limit={PAGE_SIZE}{}",
            if from.is_empty() { String::new() } else { format!("&continue={}", escape(from)) }
        );
        self.get(&path, accept, what).await?.ok_or_else(|| Error::Failed {
            what: what.to_owned(),
            status: 404,
            message: "Not Found".into(),
        })
    }

    /// Every page of a list. If its continuation expires, the list starts again, once.
    pub(super) async fn list_all<T: DeserializeOwned>(
        &self,
        query: &str,
        accept: &str,
        what: &str,
    ) -> Result<Vec<T>, Error> {
        let (mut all, mut from, mut restarted) = (Vec::new(), String::new(), false);
        loop {
            match self.page(query, &from, accept, what).await {
                Err(Error::Failed { status: 410, .. }) if !restarted => {
                    (all, from, restarted) = (Vec::new(), String::new(), true)
                }
                page => {
                    let page = page?;
                    all.extend(page.items.unwrap_or_default());
                    from = page.metadata.next;
                    if from.is_empty() {
                        return Ok(all);
                    }
                }
            }
        }
    }

    /// Every object of a kind in the cluster.
    pub async fn all(&self, resource: &ApiResource) -> Result<Vec<Value>, Error> {
        self.list_all(&format!("{}?", resource.collection("")), JSON, &resource.plural).await
    }

    /// The metadata of every object of a kind in the cluster.
    pub async fn metadata_of_all(&self, resource: &ApiResource) -> Result<Vec<Value>, Error> {
        self.list_all(&format!("{}?", resource.collection("")), METADATA_LIST, &resource.plural).await
    }

    pub async fn object(&self, resource: &ApiResource, object: &ObjectRef) -> Result<Option<Live>, Error> {
        let what = object.to_string();
        match self.get::<Value>(&resource.path(object), JSON, &what).await? {
            Some(found) if found["metadata"]["name"] != object.name => Err(Error::Malformed { what }),
            found => Ok(found.map(|body| Live::new(object, body))),
        }
    }

    /// The live form of each resource, which is `None` if it is absent. The resources' namespaces must be resolved.
    pub async fn live(&self, wanted: Vec<(ApiResource, &Resource)>) -> Vec<(ObjectRef, Result<Option<Live>, Error>)> {
        let mut kinds: BTreeMap<ApiResource, BTreeMap<&ObjectRef, &Resource>> = BTreeMap::new();
        for (api, resource) in wanted {
            kinds.entry(api).or_default().insert(&resource.object, resource);
        }
        let read_kind = async |(api, resources): (ApiResource, BTreeMap<&ObjectRef, &Resource>)| {
            let mut listed = self.listed(&api, &resources).await;
            let reads = resources.into_keys().map(|object| {
                let (found, api) = (listed.remove(object), &api);
                async move { (object.clone(), if found.is_some() { Ok(found) } else { self.object(api, object).await }) }
            });
            futures::future::join_all(reads).await
        };
        futures::future::join_all(kinds.into_iter().map(read_kind)).await.into_iter().flatten().collect()
    }

    /// Those of the resources that lists turn up. A list is only a short cut: what it misses or fails on is read singly.
    async fn listed(
        &self,
        api: &ApiResource,
        resources: &BTreeMap<&ObjectRef, &Resource>,
    ) -> BTreeMap<ObjectRef, Live> {
        let mut by_namespace: BTreeMap<&str, Vec<&Resource>> = BTreeMap::new();
        for resource in resources.values() {
            by_namespace.entry(&resource.object.namespace).or_default().push(resource);
        }
        if by_namespace.len() >= WORTH_LISTING {
            let everywhere: Vec<_> = resources.values().copied().collect();
            if let Ok(found) = self.list_among(api, "", &everywhere).await {
                return found;
            }
        }
        // CRDs are few and large: separate requests let the server encode them in parallel.
        by_namespace.retain(|_, group| group.len() >= WORTH_LISTING && !group[0].object.is_crd());
        let lists = by_namespace.iter().map(|(namespace, group)| self.list_among(api, namespace, group));
        try_join_all(lists).await.into_iter().flatten().flatten().collect()
    }

    async fn list_among(
        &self,
        api: &ApiResource,
        namespace: &str,
        group: &[&Resource],
    ) -> Result<BTreeMap<ObjectRef, Live>, Error> {
        let wanted: HashSet<&ObjectRef> = group.iter().map(|resource| &resource.object).collect();
        let query = format!("{}?labelSelector={}", api.collection(namespace), escape(&common_labels(group)));
        let (mut found, mut from, mut seen) = (BTreeMap::new(), String::new(), 0);
        loop {
            let page = self.page::<Box<RawValue>>(&query, &from, JSON, &api.plural).await?;
            // One item at a time, as a page of parsed objects is many times its size on the wire.
            for item in page.items.unwrap_or_default() {
                let mut item: Map =
                    serde_json::from_str(item.get()).map_err(|_| Error::Malformed { what: api.plural.clone() })?;
                seen += 1;
                let word = |name: &str| {
                    item.get("metadata").and_then(|metadata| metadata[name].as_str()).unwrap_or_default().to_owned()
                };
                let object = ObjectRef { namespace: word("namespace"), name: word("name"), ..group[0].object.clone() };
                if wanted.contains(&object) {
                    item.insert("apiVersion".into(), object.api_version.clone().into());
                    item.insert("kind".into(), object.kind.clone().into());
                    found.insert(object.clone(), Live::new(&object, Value::Object(item)));
                }
            }
            from = page.metadata.next;
            let mostly_strangers = seen > 5 * found.len();
            if from.is_empty() || mostly_strangers || found.len() == wanted.len() {
                return Ok(found);
            }
        }
    }
}

/// A selector of the labels that all these resources have, and the one that Helm adds.
fn common_labels(group: &[&Resource]) -> String {
    const MANAGED_BY: &str = "app.kubernetes.io/managed-by";
    let shared = members(&group[0].body["metadata"]["labels"])
        .filter(|(key, value)| {
            *key != MANAGED_BY && group.iter().all(|other| other.body["metadata"]["labels"].get(key) == Some(value))
        })
        .filter_map(|(key, value)| Some(format!("{key}={}", value.as_str()?)));
    shared.chain([format!("{MANAGED_BY}=Helm")]).collect::<Vec<_>>().join(",")
}
