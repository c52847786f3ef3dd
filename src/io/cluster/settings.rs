//! What the flags and the environment say about the connection.

use std::path::PathBuf;
use std::time::Duration;

#[derive(Clone, Default)]
pub struct Settings {
    pub kubeconfigs: Vec<PathBuf>,
    /// Whether `--kubeconfig` named the file. Only then is its absence an error.
    pub requires_kubeconfig: bool,
    pub context: Option<String>,
    pub namespace: Option<String>,
    pub api_server: Option<String>,
    pub token: Option<String>,
    pub ca_file: Option<String>,
    pub as_user: Option<String>,
    pub as_groups: Vec<String>,
    pub tls_server_name: Option<String>,
    pub insecure: bool,
    /// Requests a second, if limited.
    pub qps: Option<f64>,
    pub burst: usize,
    /// How long the server or a credential plugin may stay silent.
    pub timeout: Duration,
    pub proxies: ProxyVariables,
    pub pod: Option<Pod>,
}

#[derive(Clone, Default)]
pub struct ProxyVariables {
    pub https_proxy: String,
    pub http_proxy: String,
    pub no_proxy: String,
}

/// What the environment of a pod says about its cluster.
#[derive(Clone)]
pub struct Pod {
    pub service_host: String,
    pub service_port: String,
    /// `POD_NAMESPACE`.
    pub namespace: Option<String>,
    /// The folder of the service account's `token`, `ca.crt` and `namespace`.
    pub service_account: PathBuf,
}

impl Pod {
    pub const SERVICE_ACCOUNT: &str = "/var/run/secrets/kubernetes.io/serviceaccount";
}
