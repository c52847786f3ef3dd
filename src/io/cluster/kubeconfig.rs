//! Works out which cluster to talk to, and as whom, by the rules that Helm follows.

use super::{Error, kubeconfig_file};
use base64::{Engine, prelude::BASE64_STANDARD};
use http::Uri;
use hyper_util::client::proxy::matcher::{Intercept, Matcher};
use kube::config::{AuthInfo, Cluster, Config, Kubeconfig};
use rustls_pki_types::{CertificateDer, pem::PemObject};
use std::{net::IpAddr, path::PathBuf, time::Duration};

/// What the flags and the environment say about the connection.
#[derive(Clone, Default)]
pub struct Settings {
    pub kubeconfigs: Vec<PathBuf>,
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
    pub patience: Duration,
    pub https_proxy: String,
    pub http_proxy: String,
    pub no_proxy: String,
}

/// A cluster, a user and a namespace.
pub struct Connection {
    pub(super) config: Config,
    pub(super) cluster: Cluster,
    pub(super) proxy: Option<Intercept>,
    /// How many contexts there were to choose from.
    pub contexts: usize,
}

fn fault(message: impl Into<String>) -> Error {
    Error::Kubeconfig(message.into())
}

impl Connection {
    pub fn resolve(settings: &Settings) -> Result<Self, Error> {
        let file = kubeconfig_file::read_all(&settings.kubeconfigs)?;
        let contexts = file.contexts.len();
        let context = settings.context.clone().or(file.current_context.clone());
        let (mut cluster, user, namespace) = select(file, context.as_deref())?;
        cluster.server = settings.api_server.clone().or(cluster.server);
        let mut config = match &cluster.server {
            Some(server) => direct_config(server, &cluster, user)?,
            None => Config::incluster().map_err(|_| fault(no_cluster(&settings.kubeconfigs)))?,
        };
        if let Some(namespace) = settings.namespace.clone().or(namespace) {
            config.default_namespace = namespace;
        }
        override_with(settings, &mut config)?;
        read_token_file(&mut config.auth_info)?;
        let proxy = choose_proxy(settings, &cluster, &config.cluster_url)?;
        Ok(Self { config, cluster, proxy, contexts })
    }

    pub fn has_server_of(&self, other: &Self) -> bool {
        self.config.cluster_url == other.config.cluster_url && self.cluster.proxy_url == other.cluster.proxy_url
    }

    pub fn namespace(&self) -> &str {
        &self.config.default_namespace
    }
}

fn no_cluster(files: &[PathBuf]) -> String {
    let files: Vec<_> = files.iter().map(|file| file.display().to_string()).collect();
    format!(
        "no cluster is configured: found no current context in {}. Set KUBECONFIG or pass --kube-context",
        files.join(", ")
    )
}

fn select(file: Kubeconfig, context: Option<&str>) -> Result<(Cluster, AuthInfo, Option<String>), Error> {
    let Some(name) = context else { return Ok(Default::default()) };
    let context = file.contexts.iter().find(|entry| entry.name == name).and_then(|entry| entry.context.clone());
    let context = context
        .ok_or_else(|| fault(format!("the kubeconfig has no context {name:?}; see `kubectl config get-contexts`")))?;
    let cluster = file.clusters.into_iter().find(|entry| entry.name == context.cluster).and_then(|entry| entry.cluster);
    let cluster = cluster.ok_or_else(|| {
        fault(format!("the context {name:?} names the cluster {:?}, which the kubeconfig lacks", context.cluster))
    })?;
    let user = file
        .auth_infos
        .into_iter()
        .find(|entry| Some(&entry.name) == context.user.as_ref())
        .and_then(|entry| entry.auth_info);
    Ok((cluster, user.unwrap_or_default(), context.namespace))
}

fn direct_config(server: &str, cluster: &Cluster, user: AuthInfo) -> Result<Config, Error> {
    let address = if server.contains("://") { server.to_owned() } else { format!("https://{server}") };
    let mut config = Config::new(address.parse().map_err(|_| fault(format!("{server:?} is not a server address")))?);
    config.root_cert = certificate_authority(cluster)?.map(|pem| certificates(&pem)).transpose()?;
    config.accept_invalid_certs = cluster.insecure_skip_tls_verify.unwrap_or(false);
    config.tls_server_name = cluster.tls_server_name.clone();
    config.disable_compression = cluster.disable_compression.unwrap_or(false);
    config.auth_info = user;
    Ok(config)
}

pub(super) fn certificate_authority(cluster: &Cluster) -> Result<Option<Vec<u8>>, Error> {
    match (&cluster.certificate_authority_data, &cluster.certificate_authority) {
        (Some(data), _) => {
            let data: String = data.split_whitespace().collect();
            BASE64_STANDARD.decode(data).map(Some).map_err(|_| fault("certificate-authority-data is not base64"))
        }
        (None, Some(file)) => read_certificates(file).map(Some),
        (None, None) => Ok(None),
    }
}

fn read_certificates(file: &str) -> Result<Vec<u8>, Error> {
    std::fs::read(file).map_err(|error| fault(format!("cannot read the certificate authority {file}: {error}")))
}

fn certificates(pem: &[u8]) -> Result<Vec<Vec<u8>>, Error> {
    let found: Option<Vec<_>> = CertificateDer::pem_slice_iter(pem).map(|der| Some(der.ok()?.to_vec())).collect();
    found.filter(|found| !found.is_empty()).ok_or_else(|| fault("the certificate authority holds no PEM certificate"))
}

fn override_with(settings: &Settings, config: &mut Config) -> Result<(), Error> {
    if let Some(file) = &settings.ca_file {
        config.root_cert = Some(certificates(&read_certificates(file)?)?);
        config.root_cert_file = None;
        config.accept_invalid_certs = false;
    }
    config.accept_invalid_certs |= settings.insecure;
    config.tls_server_name = settings.tls_server_name.clone().or(config.tls_server_name.take());
    let user = &mut config.auth_info;
    if let Some(token) = &settings.token {
        (user.token, user.token_file, user.auth_provider) = (Some(token.clone().into()), None, None);
    }
    user.impersonate = settings.as_user.clone().or(user.impersonate.take());
    if !settings.as_groups.is_empty() {
        user.impersonate_groups = Some(settings.as_groups.clone());
    }
    Ok(())
}

/// As in client-go, the file outranks a token beside it, and the space around its text is dropped.
fn read_token_file(user: &mut AuthInfo) -> Result<(), Error> {
    let Some(file) = user.token_file.take() else { return Ok(()) };
    match std::fs::read_to_string(&file) {
        Ok(token) => user.token = Some(token.trim().into()),
        Err(error) if user.token.is_none() => return Err(fault(format!("cannot read the token file {file}: {error}"))),
        Err(_) => {}
    }
    Ok(())
}

/// The kubeconfig's proxy always applies. The environment's does not apply to loopback, as in Go.
fn choose_proxy(settings: &Settings, cluster: &Cluster, server: &Uri) -> Result<Option<Intercept>, Error> {
    let host = server.host().unwrap_or_default().trim_matches(['[', ']']);
    let matcher = match cluster.proxy_url.as_deref() {
        Some(url) => Matcher::builder().all(url),
        None if host == "localhost" || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback()) => return Ok(None),
        None => Matcher::builder().https(&settings.https_proxy).http(&settings.http_proxy).no(&settings.no_proxy),
    };
    // A proxy that was asked for must not be passed by in silence.
    Ok(matcher
        .build_strict()
        .map_err(|_| fault("a proxy setting is not an http, https or socks5 URL"))?
        .intercept(server))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn proxies_are_chosen_as_go_chooses_them() {
        let settings = Settings {
            https_proxy: "http://proxy.test:3128".into(),
            no_proxy: ".inner.test,192.0.2.0/24,".into(),
            ..Settings::default()
        };
        let proxied = |cluster: &Cluster, server: &str| {
            choose_proxy(&settings, cluster, &server.parse().unwrap()).unwrap().is_some()
        };
        let plain = Cluster::default();
        assert!(proxied(&plain, "https://api.outer.test"));
        assert!(
            !["https://api.inner.test", "https://192.0.2.1", "https://127.0.0.1:6443", "https://[::1]"]
                .iter()
                .any(|server| proxied(&plain, server))
        );
        assert!(proxied(&Cluster { proxy_url: Some("socks5://proxy.test".into()), ..plain }, "https://api.inner.test"));
    }
}
