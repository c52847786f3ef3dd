//! Turns a kubeconfig's user into a login, and renews that when it expires or is refused.
//!
//! Which of a user's settings wins follows `HTTPWrappersForConfig` and the exec plugin's
//! `UpdateTransportConfig` in client-go v0.34.

use super::error::Error;
use super::exec_plugin::ExecPlugin;
use super::kubeconfig_types::{AuthProvider, Cluster, User};
use super::{kubeconfig, tls};
use base64::{Engine, prelude::BASE64_STANDARD};
use http::HeaderValue;
use jiff::{SignedDuration, Timestamp};
use rustls::sign::CertifiedKey;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use tokio::sync::Mutex;

/// The kubelet replaces a pod's token well before it expires, and client-go rereads it this often.
const TOKEN_FILE_LIFETIME: SignedDuration = SignedDuration::from_mins(1);

const LOG_IN_AGAIN: &str = "They may have expired: log in again";
/// An issuer may accept each refresh token only once, so its successor must be saved.
const RENEW_OIDC: &str = "The OIDC id-token needs renewing, and helm rdiff does not write to the \
    kubeconfig. Run `helm list` or any kubectl command to renew it, or log in again";

pub struct Credentials {
    user: User,
    plugin: Option<ExecPlugin>,
    /// Locked while logging in, so that concurrent requests share one run of the plugin. A
    /// failure stays: each further run might ask the user for a password again.
    latest: Mutex<Option<Result<Arc<Login>, Error>>>,
}

/// What one request presents.
#[derive(Default)]
pub struct Login {
    pub authorization: Option<HeaderValue>,
    pub certificate: Option<Arc<CertifiedKey>>,
    /// The plugin's token, if it is the whole login.
    pub plugin_token: Option<String>,
    expiry: Option<Timestamp>,
    /// Set from when this login replaces a refused one until the server accepts it.
    is_on_trial: AtomicBool,
}

impl Login {
    pub fn mark_accepted(&self) {
        self.is_on_trial.store(false, Ordering::Relaxed);
    }

    fn has_expired(&self) -> bool {
        self.expiry.is_some_and(|expiry| expiry <= Timestamp::now())
    }
}

impl Credentials {
    /// Reads no file and runs no plugin yet.
    pub fn new(mut user: User, cluster: &Cluster, timeout: Duration) -> Self {
        let has_other_credentials = user.token.is_some()
            || user.token_file.is_some()
            || user.username.is_some()
            || user.client_certificate.is_some()
            || user.client_certificate_data.is_some();
        let plugin = match user.exec.take() {
            Some(config) if !has_other_credentials => {
                Some(ExecPlugin { config, cluster: cluster.clone(), timeout })
            }
            _ => None,
        };
        Self { user, plugin, latest: Mutex::default() }
    }

    /// A login that has not expired.
    pub async fn current(&self) -> Result<Arc<Login>, Error> {
        let mut latest = self.latest.lock().await;
        match &*latest {
            Some(Ok(login)) if !login.has_expired() => Ok(login.clone()),
            Some(Err(error)) => Err(error.clone()),
            Some(Ok(expired)) => {
                let renewed = self.log_in_again(expired).await;
                latest.insert(renewed.map(Arc::new)).clone()
            }
            None => latest.insert(self.log_in().await.map(Arc::new)).clone(),
        }
    }

    /// Replaces a login that the server has refused, and says whether another try is worthwhile.
    pub async fn renew(&self, refused: &Arc<Login>) -> bool {
        let mut latest = self.latest.lock().await;
        if !matches!(&*latest, Some(Ok(login)) if Arc::ptr_eq(login, refused)) {
            // Another request was refused first.
            return true;
        }
        let can_change = self.plugin.is_some()
            || self.user.token_file.is_some()
            || self.user.client_certificate.is_some();
        if !can_change || refused.is_on_trial.load(Ordering::Relaxed) {
            return false;
        }
        let renewed = self.log_in_again(refused).await;
        *latest = Some(renewed.map(|login| Arc::new(Login { is_on_trial: true.into(), ..login })));
        true
    }

    /// What the user can do once the server has refused these credentials for good.
    pub fn advice(&self) -> &'static str {
        if self.user.auth_provider.is_some() && self.user.token.is_none() {
            RENEW_OIDC
        } else {
            LOG_IN_AGAIN
        }
    }

    /// If a file can no longer be read, what it last held stands: some programs delete their token.
    async fn log_in_again(&self, earlier: &Login) -> Result<Login, Error> {
        match self.log_in().await {
            Err(_) if self.plugin.is_none() => Ok(Login {
                authorization: earlier.authorization.clone(),
                certificate: earlier.certificate.clone(),
                expiry: Some(Timestamp::now() + TOKEN_FILE_LIFETIME),
                ..Login::default()
            }),
            login => login,
        }
    }

    async fn log_in(&self) -> Result<Login, Error> {
        if let Some(plugin) = &self.plugin {
            return plugin_login(plugin).await;
        }
        let mut login = Login {
            authorization: authorization(&self.user)?,
            certificate: client_certificate(&self.user)?,
            ..Login::default()
        };
        if self.user.token_file.is_some() {
            login.expiry = Some(Timestamp::now() + TOKEN_FILE_LIFETIME);
        }
        Ok(login)
    }
}

async fn plugin_login(plugin: &ExecPlugin) -> Result<Login, Error> {
    let status = plugin.run().await?;
    let mut login = Login::default();
    if let Some(token) = &status.token {
        login.authorization = Some(header_value("Bearer", token)?);
    }
    match status.client_key_data {
        Some(key) => {
            let chain = status.client_certificate_data.unwrap_or_default();
            login.certificate = Some(tls::client_certificate(chain.as_bytes(), key.as_bytes())?);
        }
        None => login.plugin_token = status.token,
    }
    login.expiry = status.expiration_timestamp.and_then(|text| text.parse().ok());
    // With a wrong clock the plugin would run for every request. The server's 401 will tell.
    if login.has_expired() {
        login.expiry = None;
    }
    Ok(login)
}

fn authorization(user: &User) -> Result<Option<HeaderValue>, Error> {
    let (scheme, value) = if let Some(token) = bearer_token(user)? {
        ("Bearer", token)
    } else if let Some(name) = &user.username {
        let password = user.password.as_deref().unwrap_or_default();
        ("Basic", BASE64_STANDARD.encode(format!("{name}:{password}")))
    } else if let Some(provider) = &user.auth_provider {
        ("Bearer", id_token(provider)?)
    } else {
        return Ok(None);
    };
    header_value(scheme, &value).map(Some)
}

/// A token file outranks a token, even that of `--kube-token`, unless it cannot be read.
fn bearer_token(user: &User) -> Result<Option<String>, Error> {
    let inline = user.token.clone();
    let Some(file) = &user.token_file else { return Ok(inline) };
    let problem = match std::fs::read_to_string(file) {
        Ok(text) if !text.trim().is_empty() => return Ok(Some(text.trim().to_owned())),
        Ok(_) => "it is empty".to_owned(),
        Err(error) => error.to_string(),
    };
    match inline {
        Some(token) => Ok(Some(token)),
        None => Err(Error::Kubeconfig(format!("cannot read the token file {file}: {problem}"))),
    }
}

/// The refresh token is never used: see `RENEW_OIDC`.
fn id_token(provider: &AuthProvider) -> Result<String, Error> {
    if provider.name != "oidc" {
        let name = &provider.name;
        return Err(Error::Kubeconfig(format!(
            "Kubernetes no longer has the auth-provider {name:?}; use a credential plugin (`exec`)"
        )));
    }
    match provider.config["id-token"].as_str() {
        Some(token) if !token.is_empty() => Ok(token.to_owned()),
        _ => Err(Error::Kubeconfig(format!("the kubeconfig's user has no id-token. {RENEW_OIDC}"))),
    }
}

fn client_certificate(user: &User) -> Result<Option<Arc<CertifiedKey>>, Error> {
    let (data, file) =
        (user.client_certificate_data.as_deref(), user.client_certificate.as_deref());
    let Some(chain) = kubeconfig::pem("client-certificate", data, file)? else { return Ok(None) };
    let data = user.client_key_data.as_deref();
    let Some(key) = kubeconfig::pem("client-key", data, user.client_key.as_deref())? else {
        return Err(Error::Kubeconfig(
            "the kubeconfig's user has a client certificate but no key".into(),
        ));
    };
    tls::client_certificate(&chain, &key).map(Some)
}

fn header_value(scheme: &str, value: &str) -> Result<HeaderValue, Error> {
    let Ok(mut header) = HeaderValue::try_from(format!("{scheme} {value}")) else {
        return Err(Error::Kubeconfig(
            "the token holds a line break or another control character".into(),
        ));
    };
    header.set_sensitive(true);
    Ok(header)
}
