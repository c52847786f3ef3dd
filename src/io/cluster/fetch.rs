//! Reads live objects, by one list where that is cheaper than a request for each.

use super::blocking;
use super::client::{Client, decode};
use super::error::Error;
use super::resource::{ApiResource, escape};
use super::response::JSON;
use super::throttle::MAX_IN_FLIGHT;
use crate::model::live::Live;
use crate::model::resource::Resource;
use crate::object::{Map, ObjectRef, Value, members};
use futures::future::join_all;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::value::RawValue;
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

pub const METADATA_LIST: &str =
    "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json";

const PAGE_SIZE: usize = 500;
/// Below this many objects of a kind, a list is not worth the chance of fetching unrelated ones.
const WORTH_LISTING: usize = 6;
/// A list is dropped once it has brought this many objects for each one that was wanted.
const MAX_LISTED_PER_WANTED: usize = 5;

/// Whether the objects to be read are expected to exist.
#[derive(Clone, Copy, PartialEq)]
pub enum Likely {
    Present,
    Absent,
}

type LiveObjects = BTreeMap<ObjectRef, Live>;

#[derive(Deserialize)]
struct ListPage<T> {
    items: Option<Vec<T>>,
    #[serde(default)]
    metadata: PageMetadata,
}

#[derive(Default, Deserialize)]
struct PageMetadata {
    /// Empty on the last page.
    #[serde(default, rename = "continue")]
    continuation: String,
}

impl Client {
    /// Every object of a kind in a namespace, or with the empty name in the cluster.
    pub async fn all(&self, resource: &ApiResource, namespace: &str) -> Result<Vec<Value>, Error> {
        self.list_all(&format!("{}?", resource.collection(namespace)), JSON, &resource.plural).await
    }

    /// The metadata of every object of a kind in the cluster.
    pub async fn metadata_of_all(&self, resource: &ApiResource) -> Result<Vec<Value>, Error> {
        self.list_all(&format!("{}?", resource.collection("")), METADATA_LIST, &resource.plural)
            .await
    }

    /// The objects of one name, in all namespaces.
    pub async fn all_named(&self, resource: &ApiResource, name: &str) -> Result<Vec<Value>, Error> {
        let selector = escape(&format!("metadata.name={name}"));
        self.list_all(
            &format!("{}?fieldSelector={selector}&", resource.collection("")),
            JSON,
            &resource.plural,
        )
        .await
    }

    pub async fn object(
        &self,
        resource: &ApiResource,
        object: &ObjectRef,
    ) -> Result<Option<Live>, Error> {
        self.object_as(resource, object, Live::new).await
    }

    /// With its status and its bookkeeping.
    pub async fn whole_object(
        &self,
        resource: &ApiResource,
        object: &ObjectRef,
    ) -> Result<Option<Value>, Error> {
        self.object_as(resource, object, |_, body| body).await
    }

    async fn object_as<T: Send + 'static>(
        &self,
        resource: &ApiResource,
        object: &ObjectRef,
        convert: impl FnOnce(&ObjectRef, Value) -> T + Send + 'static,
    ) -> Result<Option<T>, Error> {
        let (what, wanted) = (object.to_string(), object.clone());
        let response = self.read(&resource.path(object), JSON, &what).await?;
        let as_wanted = move |body: Value| {
            (body["metadata"]["name"] == wanted.name).then(|| convert(&wanted, body))
        };
        match decode(response, &what, as_wanted).await? {
            Some(None) => Err(Error::Malformed { what }),
            found => Ok(found.flatten()),
        }
    }

    /// The live form of each resource, or `None` if it is absent. Namespaces must be resolved.
    pub async fn live(
        &self,
        wanted: Vec<(ApiResource, &Resource)>,
        likely: Likely,
    ) -> Vec<(ObjectRef, Result<Option<Live>, Error>)> {
        // A list does not prove an object absent, so it would only delay the single reads.
        let tries_lists = likely == Likely::Present || wanted.len() > MAX_IN_FLIGHT;
        let mut kinds: BTreeMap<ApiResource, BTreeMap<&ObjectRef, &Resource>> = BTreeMap::new();
        for (api, resource) in wanted {
            kinds.entry(api).or_default().insert(&resource.object, resource);
        }
        let mut reads = Vec::new();
        for (api, resources) in &kinds {
            reads.push(self.live_of_kind(api, resources.values().copied().collect(), tries_lists));
        }
        join_all(reads).await.into_iter().flatten().collect()
    }

    async fn live_of_kind(
        &self,
        api: &ApiResource,
        resources: Vec<&Resource>,
        tries_lists: bool,
    ) -> Vec<(ObjectRef, Result<Option<Live>, Error>)> {
        let mut listed =
            if tries_lists { self.listed(api, &resources).await } else { LiveObjects::new() };
        let mut reads = Vec::new();
        for resource @ Resource { object, .. } in resources {
            let found = listed.remove(object);
            reads.push(async move {
                match found {
                    Some(live) => (object.clone(), Ok(Some(live))),
                    None => (object.clone(), self.live_form(api, resource).await),
                }
            });
        }
        join_all(reads).await
    }

    async fn live_form(
        &self,
        api: &ApiResource,
        resource: &Resource,
    ) -> Result<Option<Live>, Error> {
        let manifest = resource.body.clone();
        let convert =
            move |object: &ObjectRef, body| Live::new(object, body).shared_with(&manifest);
        self.object_as(api, &resource.object, convert).await
    }

    /// Those of the resources that lists turn up. What a list misses or fails on is read singly.
    async fn listed(&self, api: &ApiResource, resources: &[&Resource]) -> LiveObjects {
        let mut by_namespace: BTreeMap<&str, Vec<&Resource>> = BTreeMap::new();
        for resource in resources {
            by_namespace.entry(&resource.object.namespace).or_default().push(resource);
        }
        if by_namespace.len() >= WORTH_LISTING
            && let Ok(found) = self.list_among(api, "", resources).await
        {
            return found;
        }
        let mut lists = Vec::new();
        for (namespace, group) in &by_namespace {
            // CRDs are few and large: separate requests let the server encode them in parallel.
            if group.len() >= WORTH_LISTING && !group[0].object.is_crd() {
                lists.push(self.list_among(api, namespace, group));
            }
        }
        let mut found = LiveObjects::new();
        for list in join_all(lists).await {
            found.extend(list.unwrap_or_default());
        }
        found
    }

    async fn list_among(
        &self,
        api: &ApiResource,
        namespace: &str,
        group: &[&Resource],
    ) -> Result<LiveObjects, Error> {
        let wanted = group.iter().map(|resource| (resource.object.clone(), resource.body.clone()));
        let wanted: Arc<HashMap<_, _>> = Arc::new(wanted.collect());
        let query = format!(
            "{}?labelSelector={}",
            api.collection(namespace),
            escape(&common_labels(group))
        );
        let (mut found, mut continuation, mut listed) = (LiveObjects::new(), String::new(), 0);
        loop {
            // Items stay text at first, as a page of parsed objects is many times its size.
            let page = self.page::<Box<RawValue>>(&query, &continuation, JSON, &api.plural).await?;
            let items = page.items.unwrap_or_default();
            listed += items.len();
            let size = items.iter().map(|item| item.get().len()).sum();
            let (sibling, among) = (group[0].object.clone(), wanted.clone());
            let picked = blocking::decode(size, move || pick(items, &sibling, &among)).await;
            found.extend(picked.map_err(|_| Error::Malformed { what: api.plural.clone() })?);

            continuation = page.metadata.continuation;
            let is_wasteful = listed > MAX_LISTED_PER_WANTED * found.len();
            if continuation.is_empty() || is_wasteful || found.len() == wanted.len() {
                return Ok(found);
            }
        }
    }

    /// Every page of a list. If its continuation expires, the list starts again, once.
    pub(super) async fn list_all<T>(
        &self,
        query: &str,
        accept: &str,
        what: &str,
    ) -> Result<Vec<T>, Error>
    where
        T: DeserializeOwned + Send + 'static,
    {
        match self.list_pages(query, accept, what).await {
            Err(Error::Failed { status: 410, .. }) => self.list_pages(query, accept, what).await,
            listed => listed,
        }
    }

    async fn list_pages<T>(&self, query: &str, accept: &str, what: &str) -> Result<Vec<T>, Error>
    where
        T: DeserializeOwned + Send + 'static,
    {
        let (mut all, mut continuation) = (Vec::new(), String::new());
        loop {
            let page = self.page(query, &continuation, accept, what).await?;
            all.extend(page.items.unwrap_or_default());
            continuation = page.metadata.continuation;
            if continuation.is_empty() {
                return Ok(all);
            }
        }
    }

    async fn page<T>(
        &self,
        query: &str,
        continuation: &str,
        accept: &str,
        what: &str,
    ) -> Result<ListPage<T>, Error>
    where
        T: DeserializeOwned + Send + 'static,
    {
        let mut target = format!("{query}&limit={PAGE_SIZE}");
        if !continuation.is_empty() {
            target += &format!("&continue={}", escape(continuation));
        }
        match self.get(&target, accept, what).await? {
            Some(page) => Ok(page),
            None => Err(Error::Failed {
                what: what.to_owned(),
                status: 404,
                message: "Not Found".into(),
            }),
        }
    }
}

/// The wanted objects among a page's items, which are all of the kind of `sibling`.
fn pick(
    items: Vec<Box<RawValue>>,
    sibling: &ObjectRef,
    wanted: &HashMap<ObjectRef, Arc<Value>>,
) -> serde_json::Result<LiveObjects> {
    let mut found = LiveObjects::new();
    for item in items {
        let mut body: Map = serde_json::from_str(item.get())?;
        let metadata = body.get("metadata").unwrap_or(&Value::Null);
        let text = |name: &str| metadata[name].as_str().unwrap_or_default().to_owned();
        let object =
            ObjectRef { namespace: text("namespace"), name: text("name"), ..sibling.clone() };
        if let Some(manifest) = wanted.get(&object) {
            // The items of a built-in list do not say what they are.
            body.insert("apiVersion".into(), object.api_version.clone().into());
            body.insert("kind".into(), object.kind.clone().into());
            let live = Live::new(&object, Value::Object(body)).shared_with(manifest);
            found.insert(object, live);
        }
    }
    Ok(found)
}

/// A selector of the labels that all these resources have, and the one that Helm adds.
fn common_labels(group: &[&Resource]) -> String {
    const MANAGED_BY: &str = "app.kubernetes.io/managed-by";
    let mut terms = Vec::new();
    for (key, value) in members(&group[0].body["metadata"]["labels"]) {
        let is_shared =
            group.iter().all(|other| other.body["metadata"]["labels"].get(key) == Some(value));
        if let Some(text) = value.as_str()
            && is_shared
            && key != MANAGED_BY
        {
            terms.push(format!("{key}={text}"));
        }
    }
    terms.push(format!("{MANAGED_BY}=Helm"));
    terms.join(",")
}
