//! Builds the HTTP stack. kube's own speaks only HTTP/1.1, where each concurrent request costs a TLS handshake.

use super::{Connection, Error};
use http::{Request, Response, Uri};
use http_body_util::Full;
use hyper::body::{Bytes, Incoming};
use hyper_rustls::{FixedServerNameResolver, HttpsConnectorBuilder};
use hyper_util::client::legacy::connect::proxy::{SocksV5, Tunnel};
use hyper_util::client::legacy::connect::{Connection as Connected, HttpConnector};
use hyper_util::rt::TokioExecutor;
use kube::{Config, client::ConfigExt};
use tower::{BoxError, Service, ServiceBuilder, util::BoxCloneSyncService};

pub type Transport = BoxCloneSyncService<Request<Full<Bytes>>, Response<Incoming>, BoxError>;

pub fn build(target: &Connection) -> Result<Transport, Error> {
    let mut tcp = HttpConnector::new();
    tcp.enforce_http(false);
    tcp.set_nodelay(true);
    let built = match &target.proxy {
        None => stack(tcp, &target.config),
        Some(proxy) if proxy.uri().scheme_str().is_some_and(|scheme| scheme.starts_with("socks")) => {
            let socks = SocksV5::new(proxy.uri().clone(), tcp);
            let socks = match proxy.raw_auth() {
                Some((user, password)) => socks.with_auth(user.to_owned(), password.to_owned()),
                None => socks,
            };
            stack(socks, &target.config)
        }
        Some(proxy) => {
            let authorization = proxy.basic_auth().map(|value| (http::header::PROXY_AUTHORIZATION, value.clone()));
            // Go checks an https proxy against the cluster's certificate authority too.
            target.config.rustls_https_connector_with_connector(tcp).map_err(BoxError::from).and_then(|to_proxy| {
                stack(
                    Tunnel::new(proxy.uri().clone(), to_proxy).with_headers(authorization.into_iter().collect()),
                    &target.config,
                )
            })
        }
    };
    built.map_err(|error| Error::Kubeconfig(format!("cannot use the kubeconfig's credentials: {error}")))
}

fn stack<C>(connector: C, config: &Config) -> Result<Transport, BoxError>
where
    C: Service<Uri> + Clone + Send + Sync + 'static,
    C::Response: Connected + hyper::rt::Read + hyper::rt::Write + Send + Unpin + 'static,
    C::Future: Send + 'static,
    C::Error: Into<BoxError>,
{
    let mut tls = HttpsConnectorBuilder::new().with_tls_config(config.rustls_client_config()?).https_or_http();
    if let Some(name) = &config.tls_server_name {
        tls = tls.with_server_name_resolver(FixedServerNameResolver::new(name.clone().try_into()?));
    }
    let client = hyper_util::client::legacy::Client::builder(TokioExecutor::new())
        .http2_initial_stream_window_size(8 << 20)
        .http2_initial_connection_window_size(32 << 20)
        .build(tls.enable_all_versions().wrap_connector(connector));
    // Like client-go, send no credentials over plain HTTP.
    let credentials = if config.cluster_url.scheme_str() == Some("https") { config.auth_layer()? } else { None };
    let layers = ServiceBuilder::new()
        .layer(config.base_uri_layer())
        .option_layer(credentials)
        .layer(config.extra_headers_layer()?);
    Ok(BoxCloneSyncService::new(layers.map_err(BoxError::from).service(client)))
}
