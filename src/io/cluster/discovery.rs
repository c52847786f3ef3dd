//! What the cluster serves. Only the APIs in use need answer, so a broken one is harmless.

use super::client::{Client, decode};
use super::error::Error;
use super::resource::{ApiResource, api_path, escape};
use super::response::JSON;
use crate::model::schema::Schema;
use crate::object::{ObjectRef, Value, items, text_of};
use serde::Deserialize;
use std::sync::Arc;

const CRDS: &str = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";

/// An entry of an `APIResourceList`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Served {
    name: String,
    kind: String,
    namespaced: bool,
}

#[derive(Deserialize)]
struct ServedList {
    resources: Option<Vec<Served>>,
}

impl Client {
    /// Asks in the background for what every look at live objects begins with.
    pub fn start_discovery(&self) {
        let client = self.clone();
        tokio::task::spawn_blocking(Schema::builtin);
        tokio::spawn(async move {
            tokio::join!(client.minor_version(), client.index("/api"), client.index("/apis"))
        });
    }

    /// `None` if the cluster does not serve this object's kind in its version.
    pub async fn resource(&self, object: &ObjectRef) -> Result<Option<ApiResource>, Error> {
        let index = self.index(if object.group().is_empty() { "/api" } else { "/apis" }).await?;
        if let Some(resource) = index.resource(&object.api_version, &object.kind) {
            return Ok(Some(resource.clone()));
        }
        // The index may lag behind a new CRD, and an old server's has no resources.
        for resource in self.resources(&object.api_version).await? {
            let is_subresource = resource.name.contains('/');
            if resource.kind == object.kind && !is_subresource {
                return Ok(Some(ApiResource {
                    api_version: object.api_version.clone(),
                    plural: resource.name,
                    namespaced: resource.namespaced,
                }));
            }
        }
        Ok(None)
    }

    /// An empty kind stands for any.
    pub async fn serves(&self, api_version: &str, kind: &str) -> Result<bool, Error> {
        let resources = self.resources(api_version).await?;
        Ok(resources.iter().any(|resource| kind.is_empty() || resource.kind == kind))
    }

    pub async fn serves_in_any_version(&self, object: &ObjectRef) -> Result<bool, Error> {
        let (path, what) =
            (format!("/apis/{}", escape(object.group())), format!("the API {}", object.group()));
        let response = self.discover(&path, JSON, &what).await?;
        let group = decode(response, &what, |group: Value| group).await?.unwrap_or_default();
        for version in items(&group["versions"]) {
            if self.serves(&text_of(&version["groupVersion"]), &object.kind).await? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The minor version of Kubernetes, if the server tells.
    pub async fn minor_version(&self) -> Result<Option<u32>, Error> {
        let what = "the server's version";
        // Some providers add a plus sign.
        let minor = |version: Value| version["minor"].as_str()?.trim_end_matches('+').parse().ok();
        match decode(self.discover("/version", JSON, what).await?, what, minor).await {
            Err(Error::Forbidden { .. }) => Ok(None),
            found => Ok(found?.flatten()),
        }
    }

    /// The schema of a kind that is not built in: from its CRD, or else from the published OpenAPI.
    pub async fn custom_schema(
        &self,
        object: &ObjectRef,
        resource: &ApiResource,
    ) -> Result<Option<Arc<Schema>>, Error> {
        let name = format!("{}.{}", resource.plural, object.group());
        let ask = async {
            let what = format!("CustomResourceDefinition {name}");
            let response = self.read(&format!("{CRDS}/{}", escape(&name)), JSON, &what).await?;
            match decode(response, &what, |crd: Value| Arc::new(Schema::of_crd(&crd))).await {
                Ok(None) | Err(Error::Forbidden { .. }) => {
                    self.published_schema(&object.api_version).await
                }
                found => found,
            }
        };
        self.schemas().try_get(&format!("{name} {}", object.version()), ask).await
    }

    /// The schemas in the server's OpenAPI, which by default anyone may read.
    pub async fn published_schema(&self, api_version: &str) -> Result<Option<Arc<Schema>>, Error> {
        let ask = async {
            let what = format!("the schema of {api_version}");
            let response =
                self.read(&format!("/openapi/v3{}", api_path(api_version)), JSON, &what).await?;
            match decode(response, &what, |document: Value| Arc::new(Schema::of_openapi(&document)))
                .await
            {
                Err(Error::Forbidden { .. }) => Ok(None),
                found => found,
            }
        };
        self.schemas().try_get(api_version, ask).await
    }

    async fn resources(&self, api_version: &str) -> Result<Vec<Served>, Error> {
        let what = format!("the API {api_version}");
        let response = self.discover(&api_path(api_version), JSON, &what).await?;
        Ok(decode(response, &what, |list: ServedList| list.resources.unwrap_or_default())
            .await?
            .unwrap_or_default())
    }
}
