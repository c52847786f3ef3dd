//! Lends Helm our connection, for reading only, while it renders.
//!
//! Left alone, Helm would connect and discover the cluster only once it has the release's
//! history: five round trips in a row. Through the relay those answers are already there, Helm
//! needs no credentials and cannot write, and the Secrets that `lookup` reads can be masked.

use super::client::Client;
use super::document::Expected;
use super::error::Error;
use super::foreseen::Foreseen;
use super::index::AGGREGATED;
use super::resource::{ApiResource, api_path, grouped_api_version, segments};
use super::response::{JSON, Response};
use crate::io::memo::Memo;
use crate::object::{ObjectRef, Value};
use http::{Method, Request, StatusCode, header};
use http_body_util::Full;
use hyper::body::{Bytes, Incoming};
use hyper::{server::conn::http1, service::service_fn};
use hyper_util::rt::TokioIo;
use std::collections::BTreeMap;
use std::net::Ipv4Addr;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use tokio::net::TcpListener;
use tokio::task::JoinSet;

/// Serves any number of renders, side by side or in turn, and gives them all the same answers.
/// Dropping it stops the server and frees those answers.
pub struct Relay {
    /// Holds the key, so it must not appear on a command line.
    pub address: String,
    state: Arc<RelayState>,
    _server: JoinSet<()>,
}

struct RelayState {
    client: Client,
    /// The start of every path. Other users of the machine can reach the port, but not guess this.
    key: String,
    foreseen: Foreseen,
    lookups: Memo<Result<Response, Error>>,
    /// The bodies of the lookups that read Secrets, by what was asked for.
    secrets: Mutex<BTreeMap<String, Bytes>>,
    failure: OnceLock<Error>,
}

impl Relay {
    pub async fn start(client: &Client, foreseen: Foreseen) -> std::io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let random = || getrandom::u64().map_err(|error| std::io::Error::other(error.to_string()));
        let key = format!("/{:016x}{:016x}", random()?, random()?);
        let address = format!("http://{}{key}", listener.local_addr()?);
        let state = Arc::new(RelayState {
            client: client.clone(),
            key,
            foreseen,
            lookups: Memo::default(),
            secrets: Mutex::default(),
            failure: OnceLock::new(),
        });
        let mut server = JoinSet::new();
        server.spawn(serve(listener, state.clone()));
        Ok(Self { address, state, _server: server })
    }

    /// Reads at once what `lookup` will need to find these Secrets. Helm would ask for one after
    /// another.
    pub fn expect_lookups(&self, secrets: &[ObjectRef]) {
        let api =
            ApiResource { api_version: "v1".into(), plural: "secrets".into(), namespaced: true };
        let targets = secrets.iter().map(|secret| api.path(secret));
        for target in targets.chain([api_path(&api.api_version)]) {
            let state = self.state.clone();
            // A failure counts only if Helm does ask.
            tokio::spawn(async move { state.read_as_served(&target, JSON).await });
        }
    }

    /// The JSON of each Secret, or list of them, that passed through.
    pub fn secrets(&self) -> Vec<Value> {
        let bodies = self.state.secrets.lock().unwrap_or_else(PoisonError::into_inner);
        bodies.values().filter_map(|body| serde_json::from_slice(body).ok()).collect()
    }

    /// Why a request got no answer from the server. Helm would only say that the relay failed it.
    pub fn failure(&self) -> Option<Error> {
        self.state.failure.get().cloned()
    }
}

async fn serve(listener: TcpListener, state: Arc<RelayState>) {
    let mut connections = JoinSet::new();
    while let Ok((stream, _)) = listener.accept().await {
        // Without it answers are only slower.
        let _ = stream.set_nodelay(true);
        let state = state.clone();
        let service = service_fn(move |request| answer(state.clone(), request));
        connections.spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), service));
        while connections.try_join_next().is_some() {}
    }
}

async fn answer(
    state: Arc<RelayState>,
    request: Request<Incoming>,
) -> http::Result<http::Response<Full<Bytes>>> {
    let reply = http::Response::builder();
    let target =
        request.uri().path_and_query().and_then(|target| target.as_str().strip_prefix(&state.key));
    let target = match target {
        Some(target) if target.starts_with('/') && request.method() == Method::GET => target,
        _ => return reply.status(StatusCode::FORBIDDEN).body(Full::default()),
    };
    let accept = request.headers().get(header::ACCEPT).and_then(|value| value.to_str().ok());
    match state.read(target, accept.unwrap_or("*/*")).await {
        Ok(Response { status, content_type, body, .. }) => {
            reply.status(status).header(header::CONTENT_TYPE, content_type).body(Full::from(body))
        }
        Err(Error::Failed { status, .. }) if status >= 500 && state.is_broken_api(target).await => {
            reply.status(status).body(Full::default())
        }
        Err(error) => {
            state.failure.get_or_init(|| error);
            reply.status(StatusCode::BAD_GATEWAY).body(Full::default())
        }
    }
}

impl RelayState {
    async fn read(&self, target: &str, accept: &str) -> Result<Response, Error> {
        let response = self.read_as_served(target, accept).await?;
        self.note_secrets(target, &response);
        if self.foreseen.0.is_empty() {
            return Ok(response);
        }
        let path = target.split_once('?').map_or(target, |(path, _)| path);
        let served = || match response.status {
            200 => serde_json::from_slice(&response.body).unwrap_or_default(),
            _ => Value::Null,
        };
        let (document, content_type) = match (Expected::at(path), grouped_api_version(path)) {
            (Expected::Index, _) if path == "/apis" => {
                let mut index = Some(served()).filter(Value::is_object);
                index.iter_mut().for_each(|index| self.foreseen.add_to_index(index));
                (index, response.content_type.clone())
            }
            (Expected::Resources, Some(api)) => {
                (self.foreseen.resources_of(&api, served()), JSON.into())
            }
            _ => return Ok(response),
        };
        let Some(document) = document else { return Ok(response) };
        Ok(Response { status: 200, content_type, body: document.to_string().into(), ..response })
    }

    async fn read_as_served(&self, target: &str, accept: &str) -> Result<Response, Error> {
        // The query of a discovery request is only Helm's time limit.
        let path = target.split_once('?').map_or(target, |(path, _)| path);
        let what = format!("Helm's read of {path}");
        match Expected::at(path) {
            Expected::Version | Expected::Group | Expected::Resources => {
                self.client.discover(path, JSON, &what).await
            }
            Expected::Index => {
                if accept.split(',').next() == Some(AGGREGATED) {
                    let response = self.client.index_document(path).await?;
                    if response.content_type == AGGREGATED {
                        return Ok(response);
                    }
                }
                self.client.discover(path, accept, &what).await
            }
            Expected::OpenApi | Expected::List | Expected::Object => {
                self.lookups
                    .get(&format!("{target} {accept}"), self.client.read(target, accept, &what))
                    .await
            }
        }
    }

    /// Helm passes over an API that fails to list its resources. That is the truth only for one
    /// that the server's index does not show working either.
    async fn is_broken_api(&self, target: &str) -> bool {
        let Some(api_version) = grouped_api_version(target) else { return false };
        self.client.index("/apis").await.is_ok_and(|index| !index.has_resources_of(&api_version))
    }

    fn note_secrets(&self, target: &str, response: &Response) {
        if let ["api", "v1", "secrets", ..] | ["api", "v1", "namespaces", _, "secrets", ..] =
            segments(target)[..]
        {
            let mut secrets = self.secrets.lock().unwrap_or_else(PoisonError::into_inner);
            secrets.insert(target.to_owned(), response.body.clone());
        }
    }
}
