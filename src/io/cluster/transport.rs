//! The HTTP stack. Where the server speaks HTTP/2, one connection carries all requests.

use super::credentials::Login;
use super::error::Error;
use super::response::Response;
use super::{blocking, tls};
use http::{HeaderMap, Request, Uri, header};
use http_body_util::{BodyExt, Full};
use hyper::body::{Bytes, Incoming};
use hyper_rustls::{FixedServerNameResolver, HttpsConnector, HttpsConnectorBuilder};
use hyper_util::client::legacy::connect::proxy::{SocksV5, Tunnel};
use hyper_util::client::legacy::connect::{Connection, HttpConnector};
use hyper_util::client::proxy::matcher::Intercept;
use hyper_util::rt::TokioExecutor;
use rustls::{ClientConfig, sign::CertifiedKey};
use std::io::Read;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;
use tokio::time::{Instant, error::Elapsed, timeout_at};
use tower::{BoxError, Service, ServiceExt, util::BoxCloneSyncService};

/// Each byte earns an answer this much more time: 20 kB/s is slow, and anything less has stalled.
const TIME_PER_BYTE: Duration = Duration::from_micros(50);
const MAX_BODY: usize = 128 << 20;
const USER_AGENT: &str = concat!("helm-rdiff/", env!("CARGO_PKG_VERSION"));

type HttpClient = BoxCloneSyncService<Request<Full<Bytes>>, http::Response<Incoming>, BoxError>;

pub struct Transport {
    to: Destination,
    pool: Mutex<Option<Pool>>,
}

/// The server, how to check it, and whom to impersonate. It holds no credentials.
pub struct Destination {
    /// It may have a path, which every request's then starts with.
    pub server: Uri,
    /// The name in its certificate, if that is not its host's.
    pub server_name: Option<String>,
    pub tls: ClientConfig,
    pub proxy: Option<Intercept>,
    pub impersonation: HeaderMap,
    pub compresses: bool,
}

/// Connections that present one client certificate, or none.
struct Pool {
    certificate: Option<Arc<CertifiedKey>>,
    client: HttpClient,
}

/// Why a request got no usable answer.
pub enum Failure {
    Stalled,
    TooLarge,
    /// The server's certificate is not trusted.
    Certificate(String),
    CannotConnect(String),
    Interrupted(String),
}

impl Transport {
    pub fn new(to: Destination) -> Result<Self, Error> {
        let transport = Self { to, pool: Mutex::default() };
        // A bad server name shows now, and not as a failed request.
        transport.client(None).map_err(|error| {
            Error::Kubeconfig(format!("cannot use the kubeconfig's settings: {error}"))
        })?;
        Ok(transport)
    }

    /// Has later requests open new connections. Those under way keep theirs.
    pub fn reconnect(&self) {
        *self.pool.lock().unwrap_or_else(PoisonError::into_inner) = None;
    }

    /// Sends a request once. `timeout` bounds the server's silence, and not the whole answer.
    pub async fn exchange(
        &self,
        mut request: Request<Full<Bytes>>,
        login: &Login,
        timeout: Duration,
    ) -> Result<Response, Failure> {
        *request.uri_mut() = self.address_of(request.uri())?;
        let headers = request.headers_mut();
        headers.extend(self.to.impersonation.clone());
        headers.insert(header::USER_AGENT, header::HeaderValue::from_static(USER_AGENT));
        if self.to.compresses {
            headers.insert(header::ACCEPT_ENCODING, header::HeaderValue::from_static("gzip"));
        }
        if let Some(authorization) = &login.authorization {
            headers.insert(header::AUTHORIZATION, authorization.clone());
        }
        let client = self.client(login.certificate.as_ref())?;
        let deadline = Instant::now() + timeout;
        let (head, incoming) = timeout_at(deadline, client.oneshot(request)).await??.into_parts();
        let mut body = read_body(incoming, deadline, timeout).await?;
        if head.headers.get(header::CONTENT_ENCODING).is_some_and(|encoding| encoding == "gzip") {
            body = blocking::decode(body.len(), move || gunzip(&body)).await?;
        }
        Ok(Response::new(head.status, &head.headers, body.into()))
    }

    fn address_of(&self, target: &Uri) -> Result<Uri, BoxError> {
        let mut parts = self.to.server.clone().into_parts();
        let prefix = self.to.server.path().trim_end_matches('/');
        parts.path_and_query = Some(format!("{prefix}{target}").parse()?);
        Ok(Uri::from_parts(parts)?)
    }

    fn client(&self, certificate: Option<&Arc<CertifiedKey>>) -> Result<HttpClient, BoxError> {
        let mut pool = self.pool.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(pool) = &*pool
            && pool.certificate.as_ref().map(|held| &held.cert)
                == certificate.map(|wanted| &wanted.cert)
        {
            return Ok(pool.client.clone());
        }
        let client = self.build_client(match certificate {
            Some(certificate) => tls::presenting(self.to.tls.clone(), certificate.clone()),
            None => self.to.tls.clone(),
        })?;
        *pool = Some(Pool { certificate: certificate.cloned(), client: client.clone() });
        Ok(client)
    }

    fn build_client(&self, tls: ClientConfig) -> Result<HttpClient, BoxError> {
        let mut tcp = HttpConnector::new();
        tcp.enforce_http(false);
        tcp.set_nodelay(true);
        let Some(proxy) = &self.to.proxy else { return self.client_over(tcp, tls) };
        if proxy.uri().scheme_str().is_some_and(|scheme| scheme.starts_with("socks")) {
            let mut socks = SocksV5::new(proxy.uri().clone(), tcp);
            if let Some((user, password)) = proxy.raw_auth() {
                socks = socks.with_auth(user.to_owned(), password.to_owned());
            }
            return self.client_over(socks, tls);
        }
        // Go meets an https proxy with the cluster's TLS settings too.
        let to_proxy = self.with_tls(tcp, tls.clone(), HttpVersions::OnlyOne)?;
        let mut tunnel = Tunnel::new(proxy.uri().clone(), to_proxy);
        if let Some(authorization) = proxy.basic_auth() {
            tunnel = tunnel.with_auth(authorization.clone());
        }
        self.client_over(tunnel, tls)
    }

    fn client_over<C>(&self, connector: C, tls: ClientConfig) -> Result<HttpClient, BoxError>
    where
        C: Service<Uri> + Clone + Send + Sync + 'static,
        C::Response: Connection + hyper::rt::Read + hyper::rt::Write + Send + Unpin + 'static,
        C::Future: Send + 'static,
        C::Error: Into<BoxError>,
    {
        let client = hyper_util::client::legacy::Client::builder(TokioExecutor::new())
            .http2_initial_stream_window_size(8 << 20)
            .http2_initial_connection_window_size(32 << 20)
            .build(self.with_tls(connector, tls, HttpVersions::OneAndTwo)?);
        Ok(BoxCloneSyncService::new(client.map_err(BoxError::from)))
    }

    fn with_tls<C>(
        &self,
        connector: C,
        tls: ClientConfig,
        versions: HttpVersions,
    ) -> Result<HttpsConnector<C>, BoxError> {
        let mut builder = HttpsConnectorBuilder::new().with_tls_config(tls).https_or_http();
        if let Some(name) = &self.to.server_name {
            builder = builder
                .with_server_name_resolver(FixedServerNameResolver::new(name.clone().try_into()?));
        }
        Ok(match versions {
            HttpVersions::OnlyOne => builder.enable_http1().wrap_connector(connector),
            HttpVersions::OneAndTwo => builder.enable_all_versions().wrap_connector(connector),
        })
    }
}

enum HttpVersions {
    OnlyOne,
    OneAndTwo,
}

async fn read_body(
    mut incoming: Incoming,
    mut deadline: Instant,
    timeout: Duration,
) -> Result<Vec<u8>, Failure> {
    let mut body = Vec::new();
    while let Some(frame) = timeout_at(deadline, incoming.frame()).await? {
        let Ok(data) = frame.map_err(BoxError::from)?.into_data() else { continue };
        body.extend_from_slice(&data);
        if body.len() >= MAX_BODY {
            return Err(Failure::TooLarge);
        }
        let earned = TIME_PER_BYTE * data.len() as u32;
        deadline = (deadline + earned).min(Instant::now() + timeout);
    }
    Ok(body)
}

fn gunzip(packed: &[u8]) -> Result<Vec<u8>, Failure> {
    let mut body = Vec::new();
    let mut decoder = flate2::bufread::GzDecoder::new(packed).take(MAX_BODY as u64);
    if decoder.read_to_end(&mut body).map_err(BoxError::from)? == MAX_BODY {
        return Err(Failure::TooLarge);
    }
    Ok(body)
}

impl From<Elapsed> for Failure {
    fn from(_: Elapsed) -> Self {
        Self::Stalled
    }
}

impl From<BoxError> for Failure {
    fn from(error: BoxError) -> Self {
        // The innermost cause says the most.
        let mut cause: &dyn std::error::Error = &*error;
        while let Some(inner) = cause.source() {
            cause = inner;
        }
        let problem = cause.to_string();
        if problem.contains("certificate") {
            Self::Certificate(problem)
        } else if error.downcast_ref().is_some_and(hyper_util::client::legacy::Error::is_connect) {
            Self::CannotConnect(problem)
        } else {
            Self::Interrupted(problem)
        }
    }
}
