//! The one place that sends requests. It can GET, and it can write with `dryRun=All`; it can do nothing else.

use super::discovery::Knowledge;
use super::memo::Memo;
use super::throttle::Throttle;
use super::transport::{self, Transport};
use super::{Connection, Error, Settings};
use crate::io::process::PATIENCE_VARIABLE;
use http::{Method, Request, header};
use http_body_util::{BodyExt, Full};
use hyper::body::Bytes;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::io::Read;
use std::sync::Arc;
use std::time::Duration;
use tokio::sync::SetOnce;
use tokio::time::{Instant, timeout_at};
use tower::{BoxError, ServiceExt};

pub const JSON: &str = "application/json";
pub const METADATA_LIST: &str = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json";

const ATTEMPTS: u32 = 8;
/// A server that cannot be reached at all is seldom back in a moment, and a person is waiting to hear of it.
const ATTEMPTS_TO_CONNECT: u32 = 4;
/// No retry starts later than this, so that even one that stalls is reported within a minute.
const RETRY_WINDOW: Duration = Duration::from_secs(12);
const LONGEST_PAUSE: Duration = Duration::from_secs(10);
/// Each byte of an answer earns it this much more time: a link of 20 kB/s is slow, and anything less has stalled.
const TIME_PER_BYTE: Duration = Duration::from_micros(50);
const MAX_BODY: usize = 128 << 20;

#[derive(Clone)]
pub struct Client(Arc<Shared>);

struct Shared {
    transport: Transport,
    server: String,
    compression: bool,
    throttle: Throttle,
    patience: Duration,
    /// Once the server is lost, all other requests fail at once instead of each waiting in turn.
    lost: SetOnce<Error>,
    knowledge: Knowledge,
    answers: Memo<Result<Arc<Response>, Error>>,
}

pub struct Response {
    pub status: u16,
    pub body: Vec<u8>,
    pub content_type: String,
    /// The texts of the server's `Warning` headers.
    pub warnings: Vec<String>,
    retry_after: Option<Duration>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verb {
    Create,
    Replace,
    /// With its content type.
    Patch(&'static str),
}

pub struct DryRun {
    pub verb: Verb,
    pub path: String,
    pub body: Vec<u8>,
    /// Refuse unknown fields.
    pub strict: bool,
    /// Take over conflicting fields in a server-side apply.
    pub force: bool,
}

/// Text as one path segment or query value.
pub fn escape(text: &str) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');
    utf8_percent_encode(text, RESERVED).to_string()
}

impl Client {
    pub fn new(target: &Connection, settings: &Settings) -> Result<Self, Error> {
        let address = &target.config.cluster_url;
        let host = address.authority().and_then(|authority| authority.as_str().rsplit('@').next()).unwrap_or_default();
        Ok(Self(Arc::new(Shared {
            transport: transport::build(target)?,
            server: format!("{}://{host}", address.scheme_str().unwrap_or("https")),
            compression: !target.config.disable_compression,
            throttle: Throttle::new(settings.qps, settings.burst),
            patience: settings.patience,
            lost: SetOnce::new(),
            knowledge: Knowledge::default(),
            answers: Memo::default(),
        })))
    }

    pub(super) fn knowledge(&self) -> &Knowledge {
        &self.0.knowledge
    }

    /// Reads something, or `None` if the server says that there is no such thing. `what` names it in errors.
    pub(super) async fn get<T: DeserializeOwned>(
        &self,
        path: &str,
        accept: &str,
        what: &str,
    ) -> Result<Option<T>, Error> {
        self.send(Request::get(path).header(header::ACCEPT, accept), Vec::new()).await?.found(path, what)
    }

    /// For what does not change within a run, and what several parts of it ask for.
    pub(super) async fn read_once(&self, path: &str, accept: &str) -> Result<Arc<Response>, Error> {
        let read =
            async { self.send(Request::get(path).header(header::ACCEPT, accept), Vec::new()).await.map(Arc::new) };
        self.0.answers.get(&format!("{path} {accept}"), read).await
    }

    pub async fn dry_run(&self, write: DryRun) -> Result<Response, Error> {
        let (method, content_type) = match write.verb {
            Verb::Create => (Method::POST, JSON),
            Verb::Replace => (Method::PUT, JSON),
            Verb::Patch(content_type) => (Method::PATCH, content_type),
        };
        let validation = if write.strict { "Strict" } else { "Ignore" };
        let force = if write.force { "&force=true" } else { "" };
        // Every segment of the path is escaped, so nothing in it can end it early and displace this query.
        let uri = format!("{}?dryRun=All&fieldManager=helm&fieldValidation={validation}{force}", write.path);
        let request = Request::builder()
            .method(method)
            .uri(uri)
            .header(header::ACCEPT, JSON)
            .header(header::CONTENT_TYPE, content_type);
        if write.path.contains(['?', '#']) {
            return Err(Error::Malformed { what: write.path });
        }
        self.send(request, write.body).await
    }

    async fn send(&self, mut request: http::request::Builder, body: Vec<u8>) -> Result<Response, Error> {
        if self.0.compression {
            request = request.header(header::ACCEPT_ENCODING, "gzip");
        }
        let request = request
            .header(header::USER_AGENT, concat!("helm-rdiff/", env!("CARGO_PKG_VERSION")))
            .body(Full::from(body));
        let request = request.map_err(|error| self.unreachable(error.to_string()))?;
        tokio::select! {
            biased;
            error = self.0.lost.wait() => Err(error.clone()),
            response = self.persist(request) => response,
        }
    }

    /// Tries a request until it is answered for good. Waiting for a turn does not count as time spent.
    async fn persist(&self, request: Request<Full<Bytes>>) -> Result<Response, Error> {
        let (mut attempt, mut spent) = (0, Duration::ZERO);
        loop {
            attempt += 1;
            let turn = self.0.throttle.turn().await;
            let start = Instant::now();
            let outcome = self.exchange(request.clone()).await;
            drop(turn);
            let asked_pause = outcome.as_ref().ok().and_then(|response| response.retry_after);
            let pause = asked_pause.unwrap_or(Duration::from_millis(25 << attempt)).min(LONGEST_PAUSE);
            spent += start.elapsed() + pause;
            let is_last = attempt == ATTEMPTS || spent > RETRY_WINDOW;
            match outcome {
                Ok(response) if response.status == 401 => {
                    return Err(Error::Unauthorized { server: self.0.server.clone() });
                }
                Ok(response) if is_last || !response.is_transient(request.method()) => return Ok(response),
                Ok(_) => {}
                Err(error) => {
                    if let Some(problem) = self.final_problem(&error, attempt, is_last) {
                        // Another request may have been the first to notice.
                        let _ = self.0.lost.set(self.unreachable(problem));
                        return Err(self.0.lost.wait().await.clone());
                    }
                }
            }
            tokio::time::sleep(pause).await;
        }
    }

    /// What to tell the user, unless another attempt is worth making.
    fn final_problem(&self, error: &BoxError, attempt: u32, is_last: bool) -> Option<String> {
        let problem = describe(&**error);
        if error.is::<tokio::time::error::Elapsed>() {
            let seconds = self.0.patience.as_secs();
            Some(format!("a request stalled for {seconds} s. If the server is only slow, raise {PATIENCE_VARIABLE}"))
        } else if problem.contains("certificate") {
            Some(format!("{problem}. Check the kubeconfig's certificate authority and server name"))
        } else {
            let never_connected = error.downcast_ref().is_some_and(hyper_util::client::legacy::Error::is_connect);
            (is_last || (never_connected && attempt >= ATTEMPTS_TO_CONNECT))
                .then(|| format!("{problem}. Check the context, the network and any proxy"))
        }
    }

    async fn exchange(&self, request: Request<Full<Bytes>>) -> Result<Response, BoxError> {
        let mut deadline = Instant::now() + self.0.patience;
        let (head, mut incoming) = timeout_at(deadline, self.0.transport.clone().oneshot(request)).await??.into_parts();
        let content_type =
            head.headers.get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok()).unwrap_or(JSON).to_owned();
        let warnings = super::warnings::in_headers(&head.headers);
        let mut body = Vec::new();
        while let Some(frame) = timeout_at(deadline, incoming.frame()).await? {
            let data = frame?.into_data().unwrap_or_default();
            deadline = (deadline + TIME_PER_BYTE * u32::try_from(data.len())?).min(Instant::now() + self.0.patience);
            body.extend_from_slice(&data);
            if body.len() >= MAX_BODY {
                return Ok(Response { status: head.status.as_u16(), body, content_type, warnings, retry_after: None });
            }
        }
        if head.headers.get(header::CONTENT_ENCODING).is_some_and(|encoding| encoding == "gzip") {
            let packed = std::mem::take(&mut body);
            flate2::bufread::GzDecoder::new(&packed[..]).take(MAX_BODY as u64).read_to_end(&mut body)?;
        }
        let retry_after = head
            .headers
            .get(header::RETRY_AFTER)
            .and_then(|value| value.to_str().ok()?.parse().ok())
            .map(Duration::from_secs);
        Ok(Response { status: head.status.as_u16(), body, content_type, warnings, retry_after })
    }

    fn unreachable(&self, problem: String) -> Error {
        Error::Unreachable { server: self.0.server.clone(), problem }
    }
}

/// The server itself answers for an API that it does not serve in plain text.
fn is_about_an_api(path: &str) -> bool {
    path == "/version" || path.starts_with("/openapi/") || (path != "/api/v1" && path.matches('/').count() <= 3)
}

/// The innermost cause says the most.
fn describe(error: &(dyn std::error::Error + 'static)) -> String {
    error.source().map_or_else(|| error.to_string(), describe)
}

impl Response {
    pub(super) fn found<T: DeserializeOwned>(&self, path: &str, what: &str) -> Result<Option<T>, Error> {
        match self.status {
            200 if self.body.len() >= MAX_BODY => Err(Error::TooLarge { what: what.to_owned() }),
            200 => self.json(what).map(Some),
            // A gateway that has lost the server says 404 too, and the object would pass for absent.
            404 if is_about_an_api(path) || self.refusal()["kind"] == "Status" => Ok(None),
            403 => Err(Error::Forbidden { what: what.to_owned(), message: self.message() }),
            status => Err(Error::Failed { what: what.to_owned(), status, message: self.message() }),
        }
    }

    pub fn json<T: DeserializeOwned>(&self, what: &str) -> Result<T, Error> {
        serde_json::from_slice(&self.body).map_err(|_| Error::Malformed { what: what.to_owned() })
    }

    /// The Status that comes with a refusal, or null.
    pub fn refusal(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap_or_default()
    }

    pub fn message(&self) -> String {
        let reason = || http::StatusCode::from_u16(self.status).ok().and_then(|code| code.canonical_reason());
        self.refusal()["message"].as_str().or_else(reason).unwrap_or("no reason given").to_owned()
    }

    /// The server answers 500 to some invalid writes, so only a read is tried again after one.
    fn is_transient(&self, method: &Method) -> bool {
        matches!(self.status, 429 | 502..=504) || (self.status == 500 && method == Method::GET)
    }
}
