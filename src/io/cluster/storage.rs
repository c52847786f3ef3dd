//! Reads release records from the Secrets or ConfigMaps that Helm keeps them in.

use super::blocking;
use super::client::Client;
use super::error::Error;
use super::fetch::METADATA_LIST;
use super::resource::escape;
use super::response::JSON;
use crate::model::release::{History, Record, RecordError, Status};
use base64::{Engine, prelude::BASE64_STANDARD};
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

/// By namespace and name.
type Releases = BTreeMap<(String, String), Revisions>;

/// The Secret or ConfigMap that holds one record.
#[derive(Deserialize)]
struct RecordObject {
    metadata: RecordMetadata,
    /// Absent from a list of metadata.
    #[serde(default)]
    data: RecordData,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct RecordMetadata {
    namespace: String,
    name: String,
    uid: String,
    labels: BTreeMap<String, String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct RecordData {
    release: String,
}

impl RecordObject {
    fn label(&self, name: &str) -> &str {
        self.metadata.labels.get(name).map_or("", String::as_str)
    }

    fn revision(&self) -> u32 {
        self.label("version").parse().unwrap_or_default()
    }
}

impl Storage {
    /// The releases in a namespace, or in all.
    ///
    /// As in `helm list`, the selector applies to a release's newest record.
    pub async fn releases(
        &self,
        namespace: Option<&str>,
        selector: &str,
    ) -> Result<Vec<Revisions>, Error> {
        if selector.is_empty() {
            return Ok(self.summaries(namespace, "").await?.into_values().collect());
        }
        let (mut all, selected) =
            tokio::try_join!(self.summaries(namespace, ""), self.summaries(namespace, selector))?;
        all.retain(|key, release| {
            selected.get(key).is_some_and(|hit| hit.newest == release.newest)
        });
        Ok(all.into_values().collect())
    }

    pub async fn revisions(&self, namespace: &str, name: &str) -> Result<Option<Revisions>, Error> {
        Ok(self.summaries(Some(namespace), &format!("name={name}")).await?.into_values().next())
    }

    /// One round trip for a release whose newest revision is deployed.
    pub async fn history(&self, namespace: &str, name: &str) -> Result<Option<History>, Error> {
        let selector = format!("name={name},status=deployed");
        let (revisions, listed) = tokio::try_join!(
            self.revisions(namespace, name),
            self.list(Some(namespace), &selector, JSON)
        )?;
        let Some(revisions) = revisions else { return Ok(None) };
        let deployed =
            match listed.into_iter().find(|object| Some(object.revision()) == revisions.deployed) {
                Some(object) => Some(self.decode(object).await?),
                None => None,
            };
        self.complete(&revisions, deployed).await.map(Some)
    }

    pub async fn history_of(&self, revisions: &Revisions) -> Result<History, Error> {
        self.complete(revisions, None).await
    }

    pub async fn record(
        &self,
        namespace: &str,
        name: &str,
        revision: u32,
    ) -> Result<Option<Arc<Record>>, Error> {
        let key = format!("sh.helm.release.v1.{name}.v{revision}");
        let path = format!("{}/{}", self.collection(Some(namespace)), escape(&key));
        match self.client.get(&path, JSON, &format!("the release record {namespace}/{key}")).await?
        {
            Some(object) => self.decode(object).await.map(Some),
            None => Ok(None),
        }
    }

    /// Reads the records of a history, but for `deployed` if that is at hand.
    async fn complete(
        &self,
        revisions: &Revisions,
        mut deployed: Option<Arc<Record>>,
    ) -> Result<History, Error> {
        let Revisions { namespace, name, .. } = revisions;
        let changed = || Error::Changed(format!("the release {name}"));
        if let (None, Some(revision)) = (&deployed, revisions.deployed) {
            deployed = Some(self.record(namespace, name, revision).await?.ok_or_else(changed)?);
        }
        let newest = match &deployed {
            Some(record) if record.info.status != Status::Deployed => return Err(changed()),
            Some(record) if record.revision == revisions.newest => record.clone(),
            _ => self.record(namespace, name, revisions.newest).await?.ok_or_else(changed)?,
        };
        Ok(History { newest, deployed })
    }

    async fn summaries(&self, namespace: Option<&str>, selector: &str) -> Result<Releases, Error> {
        let mut releases = Releases::new();
        for object in self.list(namespace, selector, METADATA_LIST).await? {
            let (namespace, name) =
                (object.metadata.namespace.clone(), object.label("name").to_owned());
            let key = (namespace.clone(), name.clone());
            let release = releases.entry(key).or_insert(Revisions {
                namespace,
                name,
                ..Revisions::default()
            });
            release.newest = release.newest.max(object.revision());
            if object.label("status") == "deployed" {
                release.deployed = release.deployed.max(Some(object.revision()));
            }
        }
        Ok(releases)
    }

    async fn list(
        &self,
        namespace: Option<&str>,
        selector: &str,
        accept: &str,
    ) -> Result<Vec<RecordObject>, Error> {
        let what = match namespace {
            Some(name) => format!("the release records in namespace {name}"),
            None => "the release records in all namespaces".to_owned(),
        };
        let selector = if selector.is_empty() {
            "owner=helm".to_owned()
        } else {
            format!("owner=helm,{selector}")
        };
        let query = format!("{}?labelSelector={}", self.collection(namespace), escape(&selector));
        self.client.list_all(&query, accept, &what).await
    }

    fn collection(&self, namespace: Option<&str>) -> String {
        let plural = match self.driver {
            Driver::Secret => "secrets",
            Driver::ConfigMap => "configmaps",
        };
        match namespace {
            Some(name) => format!("/api/v1/namespaces/{}/{plural}", escape(name)),
            None => format!("/api/v1/{plural}"),
        }
    }

    async fn decode(&self, object: RecordObject) -> Result<Arc<Record>, Error> {
        let (driver, text, metadata) = (self.driver, object.data.release, object.metadata);
        let decoded = blocking::decode(text.len(), move || match driver {
            Driver::Secret => {
                Record::decode(&BASE64_STANDARD.decode(text).map_err(|_| RecordError::Base64)?)
            }
            Driver::ConfigMap => Record::decode(text.as_bytes()),
        });
        match decoded.await {
            Ok(mut record) => {
                record.uid = Some(metadata.uid);
                Ok(Arc::new(record))
            }
            Err(cause) => Err(Error::Record {
                name: format!("{}/{}", metadata.namespace, metadata.name),
                cause,
            }),
        }
    }
}
