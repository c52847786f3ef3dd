//! Reads release records through Helm, for storage drivers other than Secrets and ConfigMaps.

use super::{Error, Helm, render::release_in};
use crate::model::release::{History, Record, Status};
use serde::Deserialize;
use std::sync::Arc;

#[derive(Deserialize)]
struct Entry {
    revision: u32,
    status: Status,
}

impl Helm {
    async fn ask_about(
        &self,
        subcommand: &'static str,
        namespace: &str,
        name: &str,
        flag: String,
    ) -> Result<Option<Vec<u8>>, Error> {
        let arguments = [
            format!("--namespace={namespace}"),
            flag,
            "--output=json".into(),
            "--".into(),
            name.into(),
        ];
        match self.run(subcommand, &arguments).await {
            Err(Error::Failed { stderr, .. }) if stderr.ends_with("release: not found") => Ok(None),
            printed => printed.map(Some),
        }
    }

    pub async fn record(
        &self,
        namespace: &str,
        name: &str,
        revision: u32,
    ) -> Result<Option<Arc<Record>>, Error> {
        let printed =
            self.ask_about("status", namespace, name, format!("--revision={revision}")).await?;
        printed.map(|json| Ok(Arc::new(release_in(json)?.record))).transpose()
    }

    pub async fn history(&self, namespace: &str, name: &str) -> Result<Option<History>, Error> {
        let Some(printed) =
            self.ask_about("history", namespace, name, format!("--max={}", i32::MAX)).await?
        else {
            return Ok(None);
        };
        let entries: Vec<Entry> =
            serde_json::from_slice(&printed).map_err(|_| Error::Unexpected("history"))?;
        let read = async |revision: Option<u32>| match revision {
            Some(revision) => self.record(namespace, name, revision).await,
            None => Ok(None),
        };
        let newest = entries.iter().map(|entry| entry.revision).max();
        let deployed = entries
            .iter()
            .filter(|entry| entry.status == Status::Deployed)
            .map(|entry| entry.revision)
            .max();
        let (newest, deployed) = tokio::try_join!(read(newest), read(deployed))?;
        Ok(newest.map(|newest| History { newest, deployed }))
    }
}
