//! Works out which cluster to talk to, and as whom, by the rules that Helm follows.
//!
//! They are those of `DeferredLoadingClientConfig`, `DirectClientConfig` and
//! `inClusterClientConfig` in client-go v0.34 (`tools/clientcmd`).

use super::credentials::Credentials;
use super::error::Error;
use super::kubeconfig_types::{Cluster, Kubeconfig, User, find};
use super::settings::{Pod, Settings};
use super::transport::{Destination, Transport};
use super::{impersonation, kubeconfig, proxy, tls};
use http::{HeaderMap, Uri};
use hyper_util::client::proxy::matcher::Intercept;
use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

/// A cluster, a user and a namespace.
pub struct Connection {
    server: Uri,
    cluster: Cluster,
    proxy: Option<Intercept>,
    impersonation: HeaderMap,
    pub(super) credentials: Arc<Credentials>,
    namespace: String,
    /// How many contexts there were to choose from.
    pub contexts: usize,
}

/// A kubeconfig's context, with its cluster and user looked up.
#[derive(Default)]
struct KubeContext {
    cluster: Cluster,
    user: User,
    namespace: Option<String>,
}

impl Connection {
    /// Reads the kubeconfig, and none of the credentials that it names.
    pub fn resolve(settings: &Settings) -> Result<Self, Error> {
        let file = kubeconfig::read_all(&settings.kubeconfigs, settings.requires_kubeconfig)?;
        let contexts = file.contexts.iter().map(|entry| &entry.name).collect::<HashSet<_>>().len();
        let mut context = match settings.context.clone().or(file.current_context.clone()) {
            Some(name) => KubeContext::named(&name, &file)?,
            None => KubeContext::default(),
        };
        context.override_with(settings);
        let pod = settings.pod.as_ref().filter(|pod| pod.service_account.join("token").is_file());
        if let (None, Some(pod)) = (&context.cluster.server, pod) {
            context.use_service_account(pod, settings);
        }

        let KubeContext { cluster, mut user, namespace } = context;
        let server = match &cluster.server {
            Some(address) => parse_server(address)?,
            None => return Err(no_cluster(&settings.kubeconfigs)),
        };
        let impersonation = impersonation::headers(&user)?;
        if server.scheme_str() != Some("https") {
            // No credentials travel in the clear.
            user = User::default();
        }
        Ok(Self {
            proxy: proxy::choose(&server, cluster.proxy_url.as_deref(), &settings.proxies)?,
            credentials: Arc::new(Credentials::new(user, &cluster, settings.timeout)),
            namespace: namespace.or_else(|| namespace_of(pod?)).unwrap_or_else(|| "default".into()),
            server,
            cluster,
            impersonation,
            contexts,
        })
    }

    pub fn has_server_of(&self, other: &Self) -> bool {
        self.server == other.server && self.cluster.proxy_url == other.cluster.proxy_url
    }

    /// The server's address, without any user or password in it.
    pub fn address(&self) -> String {
        let host = self
            .server
            .authority()
            .map_or("", |own| own.as_str().rsplit('@').next().unwrap_or_default());
        let path = self.server.path().trim_end_matches('/');
        format!("{}://{host}{path}", self.server.scheme_str().unwrap_or("http"))
    }

    pub fn namespace(&self) -> &str {
        &self.namespace
    }

    /// The server's scheme, host and port: its address without any password or path.
    pub(super) fn origin(&self) -> String {
        let authority = self.server.authority().map_or("", |authority| authority.as_str());
        let host = authority.rsplit_once('@').map_or(authority, |(_, host)| host);
        format!("{}://{host}", self.server.scheme_str().unwrap_or_default())
    }

    pub(super) fn transport(&self) -> Result<Transport, Error> {
        let authority = kubeconfig::certificate_authority(&self.cluster)?;
        Transport::new(Destination {
            server: self.server.clone(),
            server_name: self.cluster.tls_server_name.clone(),
            tls: tls::trusting(authority.as_deref(), self.cluster.insecure_skip_tls_verify)?,
            proxy: self.proxy.clone(),
            impersonation: self.impersonation.clone(),
            compresses: !self.cluster.disable_compression,
        })
    }
}

impl KubeContext {
    fn named(name: &str, file: &Kubeconfig) -> Result<Self, Error> {
        let Some(context) = find(&file.contexts, name) else {
            return Err(Error::Kubeconfig(format!(
                "the kubeconfig has no context {name:?}; see `kubectl config get-contexts`"
            )));
        };
        let cluster = match find(&file.clusters, &context.cluster) {
            Some(cluster) => cluster.clone(),
            // In a pod, `kubectl config set-context` makes contexts that hold only a namespace.
            None if context.cluster.is_empty() => Cluster::default(),
            None => {
                return Err(Error::Kubeconfig(format!(
                    "the context {name:?} names the cluster {:?}, which the kubeconfig lacks",
                    context.cluster
                )));
            }
        };
        let user = find(&file.users, &context.user).cloned().unwrap_or_default();
        Ok(Self { cluster, user, namespace: context.namespace.clone() })
    }

    fn override_with(&mut self, settings: &Settings) {
        let Self { cluster, user, namespace } = self;
        if settings.namespace.is_some() {
            *namespace = settings.namespace.clone();
        }
        if settings.api_server.is_some() {
            cluster.server = settings.api_server.clone();
        }
        // The kubeconfig's name for the certificate belongs to the kubeconfig's server.
        if settings.api_server.is_some() || settings.tls_server_name.is_some() {
            cluster.tls_server_name = settings.tls_server_name.clone();
        }
        // Either way to trust the server replaces all of the kubeconfig's.
        if settings.insecure || settings.ca_file.is_some() {
            cluster.insecure_skip_tls_verify = settings.insecure;
            cluster.certificate_authority = settings.ca_file.clone();
            cluster.certificate_authority_data = None;
        }
        if let Some(token) = &settings.token {
            user.token = Some(token.clone());
        }
        if settings.as_user.is_some() {
            user.as_user = settings.as_user.clone();
        }
        if !settings.as_groups.is_empty() {
            user.as_groups = settings.as_groups.clone();
        }
    }

    fn use_service_account(&mut self, pod: &Pod, settings: &Settings) {
        let file = |name: &str| pod.service_account.join(name).display().to_string();
        let (host, port) = (&pod.service_host, &pod.service_port);
        let server = if host.contains(':') {
            format!("https://[{host}]:{port}")
        } else {
            format!("https://{host}:{port}")
        };
        self.cluster = Cluster {
            server: Some(server),
            certificate_authority: Some(settings.ca_file.clone().unwrap_or_else(|| file("ca.crt"))),
            ..Cluster::default()
        };
        if settings.token.is_none() {
            self.user.token_file = Some(file("token"));
        }
    }
}

fn namespace_of(pod: &Pod) -> Option<String> {
    if pod.namespace.is_some() {
        return pod.namespace.clone();
    }
    let text = std::fs::read_to_string(pod.service_account.join("namespace")).ok()?;
    if text.trim().is_empty() { None } else { Some(text.trim().to_owned()) }
}

/// An address without a scheme is plain HTTP, as that of `kubectl proxy` is.
fn parse_server(address: &str) -> Result<Uri, Error> {
    let url =
        if address.contains("://") { address.to_owned() } else { format!("http://{address}") };
    url.parse().map_err(|_| Error::Kubeconfig(format!("{address:?} is not a server address")))
}

fn no_cluster(files: &[PathBuf]) -> Error {
    let files: Vec<_> = files.iter().map(|file| file.display().to_string()).collect();
    Error::Kubeconfig(format!(
        "no cluster is configured: found no current context in {}. \
         Set KUBECONFIG or pass --kube-context",
        files.join(", ")
    ))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::object::json;
    use std::fs;
    use tempfile::TempDir;

    /// The settings in a pod of the namespace `account`. Nothing here connects.
    fn in_pod(context: Option<crate::object::Value>) -> (Settings, TempDir) {
        let folder = TempDir::new().unwrap();
        fs::write(folder.path().join("token"), "first\n").unwrap();
        fs::write(folder.path().join("namespace"), "account\n").unwrap();
        let file = folder.path().join("kubeconfig");
        if let Some(context) = context {
            let kubeconfig = json!({
                "clusters": [{"name": "named", "cluster": {"server": "https://named.test"}}],
                "contexts": [{"name": "only", "context": context}],
                "current-context": "only",
            });
            fs::write(&file, kubeconfig.to_string()).unwrap();
        }
        let pod = Pod {
            service_host: "::1".into(),
            service_port: "6443".into(),
            namespace: None,
            service_account: folder.path().into(),
        };
        (Settings { kubeconfigs: vec![file], pod: Some(pod), ..Settings::default() }, folder)
    }

    fn place(settings: &Settings) -> String {
        let connection = Connection::resolve(settings).unwrap();
        format!("{} {}", connection.origin(), connection.namespace())
    }

    #[test]
    fn a_pod_supplies_what_the_kubeconfig_leaves_out() {
        for (context, expected) in [
            (None, "https://[::1]:6443 account"),
            (Some(json!({"cluster": "named"})), "https://named.test account"),
            (
                Some(json!({"cluster": "named", "namespace": "default"})),
                "https://named.test default",
            ),
            (
                Some(json!({"cluster": "", "user": "", "namespace": "own"})),
                "https://[::1]:6443 own",
            ),
        ] {
            let (settings, _folder) = in_pod(context);
            assert_eq!(place(&settings), expected);
        }
    }

    #[test]
    fn the_flag_outranks_pod_namespace_and_that_the_service_account() {
        let (mut settings, folder) = in_pod(Some(json!({"cluster": "named"})));
        settings.pod.as_mut().unwrap().namespace = Some("variable".into());
        assert_eq!(place(&settings), "https://named.test variable");
        assert_eq!(
            place(&Settings { namespace: Some("flag".into()), ..settings.clone() }),
            "https://named.test flag"
        );
        // Without a token, client-go does not take it for a pod.
        fs::remove_file(folder.path().join("token")).unwrap();
        assert_eq!(place(&settings), "https://named.test default");
    }

    #[test]
    fn a_mistyped_kubeconfig_flag_does_not_lead_to_the_pods_cluster() {
        let (settings, _folder) = in_pod(None);
        assert!(Connection::resolve(&Settings { requires_kubeconfig: true, ..settings }).is_err());
    }

    #[tokio::test]
    async fn a_pods_token_is_read_again_unless_a_flag_replaces_it() {
        let (settings, folder) = in_pod(None);
        let credentials = Connection::resolve(&settings).unwrap().credentials;
        let first = credentials.current().await.unwrap();
        fs::write(folder.path().join("token"), "second").unwrap();
        assert!(credentials.renew(&first).await);
        assert_eq!(
            credentials.current().await.unwrap().authorization.as_ref().unwrap(),
            "Bearer second"
        );

        let flagged =
            Connection::resolve(&Settings { token: Some("flag".into()), ..settings }).unwrap();
        assert_eq!(
            flagged.credentials.current().await.unwrap().authorization.as_ref().unwrap(),
            "Bearer flag"
        );
    }

    #[tokio::test]
    async fn an_address_without_a_scheme_is_plain_and_gets_no_credentials() {
        let settings = Settings {
            api_server: Some("localhost:8001".into()),
            token: Some("t".into()),
            ..Settings::default()
        };
        assert_eq!(place(&settings), "http://localhost:8001 default");
        let login = Connection::resolve(&settings).unwrap().credentials.current().await.unwrap();
        assert!(login.authorization.is_none());
    }
}
