//! Reads release records from the Secrets or ConfigMaps that Helm keeps them in.

use super::client::{JSON, METADATA_LIST, escape};
use super::{Client, Error};
use crate::model::release::{History, Record, RecordError, Status};
use base64::{Engine, prelude::BASE64_STANDARD};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use serde::Deserialize;
use std::{collections::BTreeMap, sync::Arc};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Driver {
    Secret,
    ConfigMap,
}

#[derive(Clone)]
pub struct Storage {
    pub client: Client,
    pub driver: Driver,
}

/// The numbers of a release's revisions that matter, as the records' labels give them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Revisions {
    pub namespace: String,
    pub name: String,
    pub newest: u32,
    pub deployed: Option<u32>,
}

#[derive(Deserialize)]
struct Stored {
    metadata: ObjectMeta,
    #[serde(default)]
    data: Data,
}

#[derive(Default, Deserialize)]
struct Data {
    #[serde(default)]
    release: String,
}

impl Stored {
    fn label(&self, name: &str) -> &str {
        self.metadata.labels.as_ref().and_then(|labels| labels.get(name)).map_or("", String::as_str)
    }

    fn revision(&self) -> u32 {
        self.label("version").parse().unwrap_or_default()
    }
}

impl Storage {
    fn collection(&self, namespace: Option<&str>) -> String {
        let scope = namespace.map(|name| format!("/namespaces/{}", escape(name))).unwrap_or_default();
        format!("/api/v1{scope}/{}", if self.driver == Driver::Secret { "secrets" } else { "configmaps" })
    }

    async fn list(&self, namespace: Option<&str>, selector: &str, accept: &str) -> Result<Vec<Stored>, Error> {
        let what = format!(
            "the release records in {}",
            namespace.map_or("all namespaces".into(), |name| format!("namespace {name}"))
        );
        let selector = format!("owner=helm{}{selector}", if selector.is_empty() { "" } else { "," });
        self.client
            .list_all(&format!("{}?labelSelector={}", self.collection(namespace), escape(&selector)), accept, &what)
            .await
    }

    /// The releases in a namespace, or in all. As in `helm list`, the selector applies to a release's newest record.
    pub async fn releases(&self, namespace: Option<&str>, selector: &str) -> Result<Vec<Revisions>, Error> {
        let all = async { self.list(namespace, "", METADATA_LIST).await.map(summarize) };
        let selected = async {
            if selector.is_empty() {
                Ok(None)
            } else {
                self.list(namespace, selector, METADATA_LIST).await.map(|found| Some(summarize(found)))
            }
        };
        let (mut all, selected) = tokio::try_join!(all, selected)?;
        all.retain(|key, release| {
            selected.as_ref().is_none_or(|selected| selected.get(key).is_some_and(|hit| hit.newest == release.newest))
        });
        Ok(all.into_values().collect())
    }

    pub async fn revisions(&self, namespace: &str, name: &str) -> Result<Option<Revisions>, Error> {
        Ok(summarize(self.list(Some(namespace), &format!("name={name}"), METADATA_LIST).await?).into_values().next())
    }

    /// One round trip for a release whose newest revision is deployed.
    pub async fn history(&self, namespace: &str, name: &str) -> Result<Option<History>, Error> {
        let selector = format!("name={name},status=deployed");
        let (revisions, deployed) =
            tokio::try_join!(self.revisions(namespace, name), self.list(Some(namespace), &selector, JSON))?;
        let Some(revisions) = revisions else { return Ok(None) };
        let at_hand = deployed.iter().find(|stored| Some(stored.revision()) == revisions.deployed);
        self.complete(&revisions, at_hand.map(|stored| self.decode(stored)).transpose()?).await.map(Some)
    }

    pub async fn history_of(&self, revisions: &Revisions) -> Result<History, Error> {
        self.complete(revisions, None).await
    }

    async fn complete(&self, revisions: &Revisions, mut deployed: Option<Arc<Record>>) -> Result<History, Error> {
        let changed = || Error::Changed(format!("the release {}", revisions.name));
        let read =
            async |revision| self.record(&revisions.namespace, &revisions.name, revision).await?.ok_or_else(changed);
        if let (None, Some(revision)) = (&deployed, revisions.deployed) {
            deployed = Some(read(revision).await?);
        }
        let newest = match &deployed {
            Some(record) if record.info.status != Status::Deployed => return Err(changed()),
            Some(record) if record.revision == revisions.newest => record.clone(),
            _ => read(revisions.newest).await?,
        };
        Ok(History { newest, deployed })
    }

    pub async fn record(&self, namespace: &str, name: &str, revision: u32) -> Result<Option<Arc<Record>>, Error> {
        let key = format!("sh.helm.release.v1.{name}.v{revision}");
        let path = format!("{}/{}", self.collection(Some(namespace)), escape(&key));
        let stored = self.client.get(&path, JSON, &format!("the release record {namespace}/{key}")).await?;
        stored.map(|stored| self.decode(&stored)).transpose()
    }

    fn decode(&self, stored: &Stored) -> Result<Arc<Record>, Error> {
        let text = stored.data.release.as_bytes();
        let record = match self.driver {
            Driver::Secret => {
                BASE64_STANDARD.decode(text).map_err(|_| RecordError::Base64).and_then(|text| Record::decode(&text))
            }
            Driver::ConfigMap => Record::decode(text),
        };
        let name = || {
            [&stored.metadata.namespace, &stored.metadata.name]
                .map(|part| part.as_deref().unwrap_or_default())
                .join("/")
        };
        record.map(Arc::new).map_err(|cause| Error::Record { name: name(), cause })
    }
}

fn summarize(records: Vec<Stored>) -> BTreeMap<(String, String), Revisions> {
    let mut releases = BTreeMap::new();
    for stored in records {
        let (namespace, name) =
            (stored.metadata.namespace.clone().unwrap_or_default(), stored.label("name").to_owned());
        let release = releases.entry((namespace.clone(), name.clone())).or_insert(Revisions {
            namespace,
            name,
            ..Revisions::default()
        });
        release.newest = release.newest.max(stored.revision());
        if stored.label("status") == "deployed" {
            release.deployed = release.deployed.max(Some(stored.revision()));
        }
    }
    releases
}
