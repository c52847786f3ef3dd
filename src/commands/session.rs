//! A connection to the cluster, and the way to a release's records.

use crate::cli::Environment;
use crate::io::cluster::{Client, Connection, Driver, Storage};
use crate::io::helm::Helm;
use crate::model::release::{History, Record};
use crate::report::config::Config;
use crate::yaml;
use anyhow::{Context, Result, ensure};
use std::{fs::File, io::Read, path::Path, sync::Arc};

const MAX_CONFIG: u64 = 1 << 20;

pub struct Session {
    pub client: Client,
    pub helm: Helm,
    pub namespace: String,
    pub storage_namespace: String,
    /// `None` for a driver that only Helm can read.
    pub storage: Option<Storage>,
    /// What the kubeconfig's credential plugin returned.
    plugin_token: Option<String>,
}

impl Session {
    /// Sends no request yet.
    pub async fn open(env: &Environment) -> Result<Self> {
        let settings = env.cluster_settings();
        let mut target = Connection::resolve(&settings)?;
        let plugin_token = target.run_credential_plugin(settings.patience).await?;
        let client = Client::new(&target, &settings)?;
        let driver = match env.get("HELM_DRIVER") {
            None | Some("secret" | "secrets") => Some(Driver::Secret),
            Some("configmap" | "configmaps") => Some(Driver::ConfigMap),
            Some(_) => None,
        };
        let namespace = target.namespace().to_owned();
        Ok(Self {
            storage: driver.map(|driver| Storage { client: client.clone(), driver }),
            storage_namespace: env.get("HELM_DIFF_STORAGE_NAMESPACE").unwrap_or(&namespace).to_owned(),
            helm: env.helm(),
            client,
            namespace,
            plugin_token,
        })
    }

    /// A Helm that need not run the credential plugin again.
    pub fn logged_in_helm(&self) -> Helm {
        let mut helm = self.helm.clone();
        helm.environment.extend(self.plugin_token.clone().map(|token| ("HELM_KUBETOKEN", token)));
        helm
    }

    /// `None` if there is no such release.
    pub async fn history(&self, name: &str) -> Result<Option<History>> {
        self.history_in(&self.storage_namespace, name).await
    }

    pub async fn history_in(&self, namespace: &str, name: &str) -> Result<Option<History>> {
        check_name(name)?;
        Ok(match &self.storage {
            Some(storage) => storage.history(namespace, name).await?,
            None => self.logged_in_helm().history(namespace, name).await?,
        })
    }

    pub async fn existing(&self, name: &str) -> Result<History> {
        self.history(name).await?.with_context(|| absent(name, &self.storage_namespace))
    }

    pub async fn record(&self, name: &str, revision: u32) -> Result<Arc<Record>> {
        check_name(name)?;
        let record = match &self.storage {
            Some(storage) => storage.record(&self.storage_namespace, name, revision).await?,
            None => self.logged_in_helm().record(&self.storage_namespace, name, revision).await?,
        };
        record.with_context(|| {
            format!(
                "the release {name} in namespace {} has no revision {revision}; see `helm history`",
                self.storage_namespace
            )
        })
    }
}

pub fn absent(name: &str, namespace: &str) -> String {
    format!("there is no release {name} in namespace {namespace}")
}

/// The name goes into a label selector, where a comma would change its meaning.
fn check_name(name: &str) -> Result<()> {
    let valid =
        (1..=53).contains(&name.len()) && name.bytes().all(|b| b.is_ascii_alphanumeric() || b"-._".contains(&b));
    ensure!(valid, "{name:?} is not a release name: that has up to 53 letters, digits, dashes and dots");
    Ok(())
}

/// Reads the named file, or `.rdiff.yaml` in the current folder if there is one.
pub fn load_config(named: Option<&Path>) -> Result<Config> {
    let Some(path) = named.or(Some(Path::new(".rdiff.yaml")).filter(|path| path.exists())) else {
        return Ok(Config::default());
    };
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(MAX_CONFIG).read_to_end(&mut bytes));
    let size = read.with_context(|| format!("cannot read {}", path.display()))?;
    ensure!((size as u64) < MAX_CONFIG, "{} is larger than 1 MiB", path.display());
    yaml::decode(&bytes).and_then(|text| Config::parse(&text)).with_context(|| path.display().to_string())
}
