//! Lends Helm our connection, for reading only, while it renders.
//!
//! Left alone, Helm would connect and discover the cluster only once it has the release's history: five round trips
//! in a row. Through the relay those answers are already there, Helm needs no credentials and cannot write, and the
//! Secrets that `lookup` reads become known to the masking.

use super::discovery::AGGREGATED;
use super::{Client, Error, Response};
use http::{Method, Request, StatusCode, header};
use http_body_util::Full;
use hyper::body::{Bytes, Incoming};
use hyper::{server::conn::http1, service::service_fn};
use hyper_util::rt::TokioIo;
use std::net::Ipv4Addr;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use tokio::net::TcpListener;
use tokio::task::JoinSet;

/// It serves until it is dropped.
pub struct Relay {
    /// Holds the key, so it must not appear on a command line.
    pub address: String,
    state: Arc<State>,
    _server: JoinSet<()>,
}

struct State {
    client: Client,
    /// The start of every path. Other users of the machine can reach the port, but cannot guess this.
    key: String,
    secrets: Mutex<Vec<Arc<Response>>>,
    failure: OnceLock<Error>,
}

impl Relay {
    pub async fn start(client: &Client) -> std::io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let random = || getrandom::u64().map_err(|error| std::io::Error::other(error.to_string()));
        let key = format!("/{:016x}{:016x}", random()?, random()?);
        let address = format!("http://{}{key}", listener.local_addr()?);
        let state =
            Arc::new(State { client: client.clone(), key, secrets: Mutex::default(), failure: OnceLock::new() });
        let mut server = JoinSet::new();
        server.spawn(serve(listener, state.clone()));
        Ok(Self { address, state, _server: server })
    }

    /// The JSON of each Secret, or list of them, that passed through.
    pub fn secrets(&self) -> Vec<serde_json::Value> {
        let responses = self.state.secrets.lock().unwrap_or_else(PoisonError::into_inner);
        responses.iter().filter_map(|response| serde_json::from_slice(&response.body).ok()).collect()
    }

    /// Why a request got no answer. Helm would only say that the relay failed it.
    pub fn failure(&self) -> Option<Error> {
        self.state.failure.get().cloned()
    }
}

async fn serve(listener: TcpListener, state: Arc<State>) {
    let mut connections = JoinSet::new();
    while let Ok((stream, _)) = listener.accept().await {
        let _ = stream.set_nodelay(true);
        let state = state.clone();
        let service = service_fn(move |request| answer(state.clone(), request));
        connections.spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), service));
    }
}

async fn answer(state: Arc<State>, request: Request<Incoming>) -> Result<http::Response<Full<Bytes>>, http::Error> {
    let refuse = |status: StatusCode| http::Response::builder().status(status).body(Full::default());
    let target = request.uri().path_and_query().and_then(|target| target.as_str().strip_prefix(&state.key));
    let Some(target) = target.filter(|target| target.starts_with('/') && request.method() == Method::GET) else {
        return refuse(StatusCode::FORBIDDEN);
    };
    let accept = request.headers().get(header::ACCEPT).and_then(|value| value.to_str().ok()).unwrap_or("*/*");
    match state.read(target, accept).await {
        Ok(response) => {
            let head =
                http::Response::builder().status(response.status).header(header::CONTENT_TYPE, &response.content_type);
            head.body(Full::from(response.body.clone()))
        }
        Err(error) => {
            state.failure.get_or_init(|| error);
            refuse(StatusCode::BAD_GATEWAY)
        }
    }
}

impl State {
    async fn read(&self, target: &str, accept: &str) -> Result<Arc<Response>, Error> {
        let path = target.split('?').next().unwrap_or_default();
        match path {
            "/version" => return self.client.read_once(path, super::client::JSON).await,
            "/api" | "/apis" if accept.split(',').next() == Some(AGGREGATED) => {
                let response = self.client.group_index(path).await?;
                if response.content_type == AGGREGATED {
                    return Ok(response);
                }
            }
            _ => {}
        }
        let response = self.client.read_once(target, accept).await?;
        if path.starts_with("/api/v1/") && path.split('/').any(|segment| segment == "secrets") {
            self.secrets.lock().unwrap_or_else(PoisonError::into_inner).push(response.clone());
        }
        Ok(response)
    }
}
