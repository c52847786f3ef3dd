//! What the cluster serves. Only the API groups in use need answer, so a broken one elsewhere does not matter.

use super::client::{JSON, escape};
use super::memo::Memo;
use super::{Client, Error, Response};
use crate::model::schema::Schema;
use crate::object::{ObjectRef, items};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{APIGroup, APIResourceList};
use serde_json::Value;
use std::{collections::HashMap, sync::Arc};

/// The media type of the index of all groups, versions and resources.
pub const AGGREGATED: &str = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList";

type Served = HashMap<(String, String), ApiResource>;

#[derive(Default)]
pub struct Knowledge {
    indexes: Memo<Arc<Served>>,
    resources: Memo<Result<Arc<APIResourceList>, Error>>,
    schemas: Memo<Result<Option<Arc<Schema>>, Error>>,
}

/// Where the objects of one kind and version live.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ApiResource {
    pub api_version: String,
    pub plural: String,
    pub namespaced: bool,
}

impl ApiResource {
    /// An empty namespace stands for the whole cluster.
    pub fn collection(&self, namespace: &str) -> String {
        let scope = if namespace.is_empty() { String::new() } else { format!("/namespaces/{}", escape(namespace)) };
        format!("{}{scope}/{}", group_path(&self.api_version), escape(&self.plural))
    }

    pub fn path(&self, object: &ObjectRef) -> String {
        format!("{}/{}", self.collection(&object.namespace), escape(&object.name))
    }
}

fn group_path(api_version: &str) -> String {
    match api_version.split_once('/') {
        Some((group, version)) => format!("/apis/{}/{}", escape(group), escape(version)),
        None => format!("/api/{}", escape(api_version)),
    }
}

/// The kinds that an index shows to be served now, by `apiVersion` and `kind`.
fn served_in(index: &Value) -> Served {
    let mut served = Served::new();
    for group in items(&index["items"]) {
        let prefix = group["metadata"]["name"]
            .as_str()
            .filter(|name| !name.is_empty())
            .map(|name| format!("{name}/"))
            .unwrap_or_default();
        for version in items(&group["versions"]).iter().filter(|version| version["freshness"] == "Current") {
            let api_version = format!("{prefix}{}", version["version"].as_str().unwrap_or_default());
            for resource in items(&version["resources"]) {
                if let (Some(kind), Some(plural)) =
                    (resource["responseKind"]["kind"].as_str(), resource["resource"].as_str())
                {
                    let api = ApiResource {
                        api_version: api_version.clone(),
                        plural: plural.to_owned(),
                        namespaced: resource["scope"] == "Namespaced",
                    };
                    served.entry((api_version.clone(), kind.to_owned())).or_insert(api);
                }
            }
        }
    }
    served
}

impl Client {
    /// Asks in the background for what every look at live objects begins with.
    pub fn start_discovery(&self) {
        let client = self.clone();
        tokio::spawn(async move { tokio::join!(client.minor_version(), client.index("/api"), client.index("/apis")) });
    }

    pub(super) async fn group_index(&self, root: &str) -> Result<Arc<Response>, Error> {
        self.read_once(root, &format!("{AGGREGATED},{JSON}")).await
    }

    /// Only a short cut: an old server has no index, and whatever it lacks is asked of the group itself.
    async fn index(&self, root: &str) -> Arc<Served> {
        let ask = async {
            let index = self.group_index(root).await.ok().and_then(|response| response.json(root).ok());
            Arc::new(served_in(&index.unwrap_or_default()))
        };
        self.knowledge().indexes.get(root, ask).await
    }

    async fn resources(&self, api_version: &str) -> Result<Arc<APIResourceList>, Error> {
        let ask = async {
            let list = self.get(&group_path(api_version), JSON, &format!("the API {api_version}")).await?;
            Ok(Arc::new(list.unwrap_or_default()))
        };
        self.knowledge().resources.get(api_version, ask).await
    }

    /// `None` if the cluster does not serve this object's kind in its version.
    pub async fn resource(&self, object: &ObjectRef) -> Result<Option<ApiResource>, Error> {
        let index = self.index(if object.group().is_empty() { "/api" } else { "/apis" }).await;
        if let Some(api) = index.get(&(object.api_version.clone(), object.kind.clone())) {
            return Ok(Some(api.clone()));
        }
        let list = self.resources(&object.api_version).await?;
        let found = list.resources.iter().find(|resource| resource.kind == object.kind && !resource.name.contains('/'));
        Ok(found.map(|found| ApiResource {
            api_version: object.api_version.clone(),
            plural: found.name.clone(),
            namespaced: found.namespaced,
        }))
    }

    /// An empty kind stands for any.
    pub async fn serves(&self, api_version: &str, kind: &str) -> Result<bool, Error> {
        Ok(self.resources(api_version).await?.resources.iter().any(|resource| kind.is_empty() || resource.kind == kind))
    }

    pub async fn serves_in_any_version(&self, object: &ObjectRef) -> Result<bool, Error> {
        let group: Option<APIGroup> = self
            .get(&format!("/apis/{}", escape(object.group())), JSON, &format!("the API {}", object.group()))
            .await?;
        for version in group.unwrap_or_default().versions {
            if self.serves(&version.group_version, &object.kind).await? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The minor version of Kubernetes, if the server tells.
    pub async fn minor_version(&self) -> Result<Option<u32>, Error> {
        match self.read_once("/version", JSON).await?.found::<Value>("/version", "the server's version") {
            Err(Error::Forbidden { .. }) => Ok(None),
            version => Ok(version?.and_then(|version| version["minor"].as_str()?.trim_end_matches('+').parse().ok())),
        }
    }

    /// The schema of a kind that is not built in: from its CRD, or else from the published OpenAPI, which anyone may read.
    pub async fn custom_schema(
        &self,
        object: &ObjectRef,
        resource: &ApiResource,
    ) -> Result<Option<Arc<Schema>>, Error> {
        let name = format!("{}.{}", resource.plural, object.group());
        let ask = async {
            let path = format!("/apis/apiextensions.k8s.io/v1/customresourcedefinitions/{}", escape(&name));
            match self.get::<Value>(&path, JSON, &format!("CustomResourceDefinition {name}")).await {
                Ok(Some(definition)) => Ok(Some(Arc::new(Schema::of_crd(&definition)))),
                Ok(None) | Err(Error::Forbidden { .. }) => self.published_schema(&object.api_version).await,
                Err(error) => Err(error),
            }
        };
        self.knowledge().schemas.get(&format!("{name} {}", object.version()), ask).await
    }

    pub async fn published_schema(&self, api_version: &str) -> Result<Option<Arc<Schema>>, Error> {
        let ask = async {
            match self
                .get::<Value>(
                    &format!("/openapi/v3{}", group_path(api_version)),
                    JSON,
                    &format!("the schema of {api_version}"),
                )
                .await
            {
                Err(Error::Forbidden { .. }) => Ok(None),
                document => Ok(document?.map(|document| Arc::new(Schema::of_openapi(&document)))),
            }
        };
        self.knowledge().schemas.get(api_version, ask).await
    }
}
