//! Helm's global flags. As a plugin we get most of them as variables instead.

use super::Environment;
use crate::io::cache::Cache;
use crate::io::cluster;
use crate::io::helm::{DecryptedNames, Helm};
use crate::io::process::{DEFAULT_TIMEOUT, TIMEOUT_VARIABLE};
use crate::pipeline::{Access, ReleaseName};
use clap::Args;
use std::num::{NonZeroU32, NonZeroUsize};
use std::path::Path;
use std::time::Duration;

const HELM_DEFAULT_BURST: usize = 100;

#[derive(Clone, Debug, Default, Args)]
#[command(next_help_heading = "Connection (as in Helm)")]
pub struct ConnectionArgs {
    /// Namespace of the release
    #[arg(short, long, global = true)]
    pub namespace: Option<String>,
    /// Namespace that holds the release's records, if it is another one
    #[arg(long, global = true, value_name = "NAMESPACE")]
    pub storage_namespace: Option<String>,
    /// Kubeconfig context
    #[arg(long, global = true, value_name = "NAME")]
    pub kube_context: Option<String>,
    /// Kubeconfig file
    #[arg(long, global = true, value_name = "FILE")]
    pub kubeconfig: Option<String>,
    /// Address of the API server
    #[arg(long, global = true, hide_short_help = true, value_name = "URL")]
    pub kube_apiserver: Option<String>,
    /// Bearer token
    #[arg(long, global = true, hide_short_help = true, value_name = "TOKEN")]
    pub kube_token: Option<String>,
    /// Certificate authority of the API server
    #[arg(long, global = true, hide_short_help = true, value_name = "FILE")]
    pub kube_ca_file: Option<String>,
    /// User to impersonate
    #[arg(long, global = true, hide_short_help = true, value_name = "USER")]
    pub kube_as_user: Option<String>,
    /// Group to impersonate; may be repeated
    #[arg(long, global = true, hide_short_help = true, value_name = "GROUP")]
    pub kube_as_group: Vec<String>,
    /// Name to expect in the API server's certificate
    #[arg(long, global = true, hide_short_help = true, value_name = "NAME")]
    pub kube_tls_server_name: Option<String>,
    /// Do not check the API server's certificate
    #[arg(long, global = true, hide_short_help = true)]
    pub kube_insecure_skip_tls_verify: bool,
    /// Most requests a second
    #[arg(long, global = true, hide_short_help = true)]
    pub qps: Option<f64>,
    /// Most requests in a burst
    #[arg(long, global = true, hide_short_help = true, value_name = "N")]
    pub burst_limit: Option<i64>,
    /// Print each stage with its time, on stderr
    #[arg(long, global = true, hide_short_help = true)]
    pub debug: bool,
    #[arg(long, global = true, hide = true)]
    pub registry_config: Option<String>,
    #[arg(long, global = true, hide = true)]
    pub repository_cache: Option<String>,
    #[arg(long, global = true, hide = true)]
    pub repository_config: Option<String>,
    #[arg(long, global = true, hide = true)]
    pub content_cache: Option<String>,
}

impl ConnectionArgs {
    /// The flags that were given, as the variables that mean the same to Helm.
    pub fn variables(&self) -> Vec<(&'static str, String)> {
        let set = |flag: bool| flag.then(|| "true".to_owned());
        let variables = [
            ("HELM_NAMESPACE", self.namespace.clone()),
            ("HELM_DIFF_STORAGE_NAMESPACE", self.storage_namespace.clone()),
            ("HELM_KUBECONTEXT", self.kube_context.clone()),
            ("KUBECONFIG", self.kubeconfig.clone()),
            ("HELM_KUBEAPISERVER", self.kube_apiserver.clone()),
            ("HELM_KUBETOKEN", self.kube_token.clone()),
            ("HELM_KUBECAFILE", self.kube_ca_file.clone()),
            ("HELM_KUBEASUSER", self.kube_as_user.clone()),
            ("HELM_KUBEASGROUPS", Some(self.kube_as_group.join(","))),
            ("HELM_KUBETLS_SERVER_NAME", self.kube_tls_server_name.clone()),
            ("HELM_KUBEINSECURE_SKIP_TLS_VERIFY", set(self.kube_insecure_skip_tls_verify)),
            ("HELM_QPS", self.qps.map(|qps| qps.to_string())),
            ("HELM_BURST_LIMIT", self.burst_limit.map(|limit| limit.to_string())),
            ("HELM_DEBUG", set(self.debug)),
            ("HELM_REGISTRY_CONFIG", self.registry_config.clone()),
            ("HELM_REPOSITORY_CACHE", self.repository_cache.clone()),
            ("HELM_REPOSITORY_CONFIG", self.repository_config.clone()),
            ("HELM_CONTENT_CACHE", self.content_cache.clone()),
        ];
        let mut given = Vec::new();
        for (name, value) in variables {
            if let Some(value) = value
                && !value.is_empty()
            {
                given.push((name, value));
            }
        }
        given
    }
}

/// Once the flags are laid over it, the environment alone says how to connect.
impl Environment {
    pub fn access(&self) -> Access {
        let driver = match self.get("HELM_DRIVER") {
            None | Some("secret" | "secrets") => Some(cluster::Driver::Secret),
            Some("configmap" | "configmaps") => Some(cluster::Driver::ConfigMap),
            Some(_) => None,
        };
        Access { helm: self.helm(), cluster: self.cluster_settings(), driver }
    }

    pub fn release(&self, name: &str) -> ReleaseName {
        ReleaseName {
            name: name.to_owned(),
            namespace: self.get("HELM_NAMESPACE").map(str::to_owned),
            storage_namespace: self.get("HELM_DIFF_STORAGE_NAMESPACE").map(str::to_owned),
        }
    }

    pub fn helm(&self) -> Helm {
        Helm {
            binary: self.get("HELM_BIN").unwrap_or("helm").to_owned(),
            environment: self.overrides().to_vec(),
            timeout: self.timeout(),
            plugins: self.get("HELM_PLUGINS").map(str::to_owned),
            decrypted: DecryptedNames {
                prefix: self.get("HELM_SECRETS_DEC_PREFIX").map(str::to_owned),
                suffix: self.get("HELM_SECRETS_DEC_SUFFIX").map(str::to_owned),
                folder: self.get("HELM_SECRETS_DEC_DIR").map(Into::into),
            },
        }
    }

    /// Helm names its folder for caches to a plugin.
    pub fn cache(&self) -> Cache {
        let within = |variable: &str, path: &str| Some(Path::new(self.get(variable)?).join(path));
        let folder = within("HELM_CACHE_HOME", "rdiff")
            .or(within("XDG_CACHE_HOME", "helm/rdiff"))
            .or(within("HOME", ".cache/helm/rdiff"));
        Cache { folder }
    }

    fn timeout(&self) -> Duration {
        let seconds = self.get(TIMEOUT_VARIABLE).and_then(|text| text.parse::<NonZeroU32>().ok());
        seconds.map_or(DEFAULT_TIMEOUT, |seconds| Duration::from_secs(seconds.get().into()))
    }

    pub fn cluster_settings(&self) -> cluster::Settings {
        let text = |name: &str| self.get(name).map(str::to_owned);
        let proxy =
            |name: &str| text(name).or_else(|| text(&name.to_lowercase())).unwrap_or_default();
        let kubeconfig_flag = self.overrides().iter().rfind(|(name, _)| *name == "KUBECONFIG");
        let kubeconfigs: Vec<_> = match self.get("KUBECONFIG") {
            Some(list) => std::env::split_paths(list).collect(),
            None => vec![Path::new(self.get("HOME").unwrap_or_default()).join(".kube/config")],
        };
        let qps = self.get("HELM_QPS").and_then(|text| text.parse().ok());
        let burst = self.get("HELM_BURST_LIMIT").and_then(|text| text.parse().ok());
        cluster::Settings {
            requires_kubeconfig: kubeconfig_flag.is_some() && kubeconfigs.len() == 1,
            kubeconfigs,
            context: text("HELM_KUBECONTEXT"),
            namespace: text("HELM_NAMESPACE"),
            api_server: text("HELM_KUBEAPISERVER"),
            token: text("HELM_KUBETOKEN"),
            ca_file: text("HELM_KUBECAFILE"),
            as_user: text("HELM_KUBEASUSER"),
            as_groups: self.impersonated_groups(),
            tls_server_name: text("HELM_KUBETLS_SERVER_NAME"),
            insecure: self.flag("HELM_KUBEINSECURE_SKIP_TLS_VERIFY").unwrap_or(false),
            qps: qps.filter(|qps| *qps > 0.0),
            burst: burst.map_or(HELM_DEFAULT_BURST, NonZeroUsize::get),
            timeout: self.timeout(),
            proxies: cluster::ProxyVariables {
                https_proxy: proxy("HTTPS_PROXY"),
                http_proxy: proxy("HTTP_PROXY"),
                no_proxy: proxy("NO_PROXY"),
            },
            pod: self.pod(),
        }
    }

    fn impersonated_groups(&self) -> Vec<String> {
        let mut groups = Vec::new();
        for group in self.get("HELM_KUBEASGROUPS").unwrap_or_default().split(',') {
            // Helm may hand a plugin the same group twice.
            if !group.is_empty() && !groups.contains(&group.to_owned()) {
                groups.push(group.to_owned());
            }
        }
        groups
    }

    fn pod(&self) -> Option<cluster::Pod> {
        Some(cluster::Pod {
            service_host: self.get("KUBERNETES_SERVICE_HOST")?.to_owned(),
            service_port: self.get("KUBERNETES_SERVICE_PORT")?.to_owned(),
            namespace: self.get("POD_NAMESPACE").map(str::to_owned),
            service_account: cluster::Pod::SERVICE_ACCOUNT.into(),
        })
    }
}
