//! The one place that sends requests. It can GET, and it can write with `dryRun=All`; it can do nothing else.

use super::discovery::Knowledge;
use super::throttle::Throttle;
use super::transport::{self, Transport};
use super::{Error, Settings, Target};
use http::{Method, Request, header};
use http_body_util::{BodyExt, Full};
use hyper::body::Bytes;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::io::Read;
use std::sync::{Arc, OnceLock};
use std::time::Duration;
use tokio::time::timeout;
use tower::{BoxError, ServiceExt};

pub const JSON: &str = "application/json";
pub const METADATA_LIST: &str = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json";

/// Longer than the 30 s that an admission webhook may take.
const SILENCE_LIMIT: Duration = Duration::from_secs(40);
const ATTEMPTS: u32 = 5;
const LONGEST_PAUSE: Duration = Duration::from_secs(10);
const MAX_BODY: usize = 512 << 20;

#[derive(Clone)]
pub struct Client(Arc<Shared>);

struct Shared {
    transport: Transport,
    server: String,
    compression: bool,
    throttle: Throttle,
    /// Once the server is lost, queued requests fail at once instead of each waiting in turn.
    lost: OnceLock<Error>,
    knowledge: Knowledge,
}

pub struct Response {
    pub status: u16,
    pub body: Vec<u8>,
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
    pub fn new(target: &Target, settings: &Settings) -> Result<Self, Error> {
        let address = &target.config.cluster_url;
        let host = address.authority().and_then(|authority| authority.as_str().rsplit('@').next()).unwrap_or_default();
        Ok(Self(Arc::new(Shared {
            transport: transport::build(target)?,
            server: format!("{}://{host}", address.scheme_str().unwrap_or("https")),
            compression: !target.config.disable_compression,
            throttle: Throttle::new(settings.qps, settings.burst),
            lost: OnceLock::new(),
            knowledge: Knowledge::default(),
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
        let request = Request::get(path).header(header::ACCEPT, accept);
        let response = self.send(request, Vec::new()).await?;
        match response.status {
            200 => response.json(what).map(Some),
            404 => Ok(None),
            403 => Err(Error::Forbidden { what: what.to_owned(), message: response.message() }),
            status => Err(Error::Failed { what: what.to_owned(), status, message: response.message() }),
        }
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
        let mut attempt = 0;
        loop {
            attempt += 1;
            let turn = self.0.throttle.turn().await;
            if let Some(error) = self.0.lost.get() {
                return Err(error.clone());
            }
            let backoff = Duration::from_millis(50 << attempt);
            let pause = match self.exchange(request.clone()).await {
                Ok(response) if response.status == 401 => {
                    return Err(Error::Unauthorized { server: self.0.server.clone() });
                }
                Ok(response) if attempt < ATTEMPTS && response.is_transient(request.method()) => {
                    response.retry_after.unwrap_or(backoff)
                }
                Ok(response) => return Ok(response),
                Err(error) if error.is::<tokio::time::error::Elapsed>() => {
                    return Err(self.lose("it sent nothing for 40 s".into()));
                }
                Err(error) => match describe(&*error) {
                    problem if problem.contains("certificate") => {
                        return Err(self.lose(format!("{problem}. Check the kubeconfig's certificate authority")));
                    }
                    problem if attempt == ATTEMPTS => return Err(self.lose(problem)),
                    _ => backoff,
                },
            };
            drop(turn);
            tokio::time::sleep(pause.min(LONGEST_PAUSE)).await;
        }
    }

    async fn exchange(&self, request: Request<Full<Bytes>>) -> Result<Response, BoxError> {
        let (head, mut incoming) =
            timeout(SILENCE_LIMIT, self.0.transport.clone().oneshot(request)).await??.into_parts();
        let mut body = Vec::new();
        while let Some(frame) = timeout(SILENCE_LIMIT, incoming.frame()).await? {
            body.extend_from_slice(frame?.data_ref().map_or(&[], |data| data));
            if body.len() > MAX_BODY {
                break;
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
        Ok(Response { status: head.status.as_u16(), body, retry_after })
    }

    fn unreachable(&self, problem: String) -> Error {
        Error::Unreachable { server: self.0.server.clone(), problem }
    }

    fn lose(&self, problem: String) -> Error {
        self.0.lost.get_or_init(|| self.unreachable(problem)).clone()
    }
}

/// The innermost cause says the most.
fn describe(error: &(dyn std::error::Error + 'static)) -> String {
    error.source().map_or_else(|| error.to_string(), describe)
}

impl Response {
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
