//! A logged-in connection to one cluster. It belongs to no release and no namespace.

use crate::io::cluster::{self, Client, Connection, Driver, Revisions, Storage};
use crate::io::helm::Helm;
use crate::model::release::{History, Record};
use anyhow::{Result, ensure};
use std::sync::Arc;

/// How to reach Helm and the cluster.
#[derive(Clone)]
pub struct Access {
    pub helm: Helm,
    pub cluster: cluster::Settings,
    /// `None` for a storage driver that only Helm can read.
    pub driver: Option<Driver>,
}

pub struct Session {
    pub client: Client,
    pub address: String,
    /// That of the kubeconfig's context.
    pub default_namespace: String,
    pub storage: Option<Storage>,
    helm: Helm,
}

impl Session {
    /// Sends no request yet.
    pub async fn open(access: &Access) -> Result<Self, cluster::Error> {
        let connection = Connection::resolve(&access.cluster)?;
        let client = Client::new(&connection, &access.cluster)?;
        // A login may prompt, so it comes before anything else is started.
        client.log_in().await?;
        Ok(Self {
            storage: access.driver.map(|driver| Storage { client: client.clone(), driver }),
            default_namespace: connection.namespace().to_owned(),
            client,
            address: connection.address(),
            helm: access.helm.clone(),
        })
    }

    /// A Helm that need not run the credential plugin again. Its token is fresh now, so keep it no
    /// longer than one release takes.
    pub async fn logged_in_helm(&self) -> Result<Helm, cluster::Error> {
        let mut helm = self.helm.clone();
        if let Some(token) = self.client.log_in().await? {
            helm.environment.push(("HELM_KUBETOKEN", token));
        }
        Ok(helm)
    }

    /// `None` if there is no such release. `listed` saves a request where a list has named its
    /// revisions.
    pub async fn history(
        &self,
        namespace: &str,
        name: &str,
        listed: Option<&Revisions>,
    ) -> Result<Option<History>> {
        check_name(name)?;
        Ok(match (&self.storage, listed) {
            (Some(storage), Some(revisions)) => Some(storage.history_of(revisions).await?),
            (Some(storage), None) => storage.history(namespace, name).await?,
            (None, _) => self.logged_in_helm().await?.history(namespace, name).await?,
        })
    }

    pub async fn record(
        &self,
        namespace: &str,
        name: &str,
        revision: u32,
    ) -> Result<Option<Arc<Record>>> {
        check_name(name)?;
        Ok(match &self.storage {
            Some(storage) => storage.record(namespace, name, revision).await?,
            None => self.logged_in_helm().await?.record(namespace, name, revision).await?,
        })
    }

    /// Whether the release still stands as `history` has it. Helm stores its record before it
    /// writes, so a look after our reads shows whether one was at work during them.
    pub async fn is_current(&self, namespace: &str, history: &History) -> Result<bool> {
        let numbers = |history: &History| {
            (history.newest.revision, history.deployed.as_ref().map(|record| record.revision))
        };
        let name = &history.newest.name;
        let now = match &self.storage {
            Some(storage) => {
                storage.revisions(namespace, name).await?.map(|now| (now.newest, now.deployed))
            }
            None => self.history(namespace, name, None).await?.as_ref().map(numbers),
        };
        Ok(now == Some(numbers(history)))
    }
}

/// The name goes into a label selector, where a comma would change its meaning.
fn check_name(name: &str) -> Result<()> {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"-._".contains(&byte);
    ensure!(
        (1..=53).contains(&name.len()) && name.bytes().all(is_allowed),
        "{name:?} is not a release name: that has up to 53 letters, digits, dashes and dots"
    );
    Ok(())
}
