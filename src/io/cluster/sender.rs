//! The one place that sends requests. It can GET, it can write with `dryRun=All`, and nothing else.

use super::connection::Connection;
use super::credentials::{Credentials, Login};
use super::error::Error;
use super::liveness::Liveness;
use super::response::{JSON, Response};
use super::settings::Settings;
use super::throttle::Throttle;
use super::transport::{Failure, Transport};
use crate::io::process::TIMEOUT_VARIABLE;
use crate::model::operation::Driver;
use http::{Method, Request, header};
use http_body_util::Full;
use hyper::body::Bytes;
use std::sync::Arc;
use std::time::Duration;
use tokio::time::Instant;

const MAX_ATTEMPTS: u32 = 8;
/// A server that takes no connection is seldom back in a moment, and a person is waiting.
const MAX_ATTEMPTS_TO_CONNECT: u32 = 4;
/// A short-lived token may expire again while its request is on the way.
const MAX_RENEWALS: u32 = 2;
/// No retry starts later than this, so that even one that stalls is reported in about a minute.
const RETRY_WINDOW: Duration = Duration::from_secs(12);
const LONGEST_PAUSE: Duration = Duration::from_secs(10);
const HEALTH_CHECK_TIMEOUT: Duration = Duration::from_secs(5);

pub struct Sender {
    transport: Transport,
    credentials: Arc<Credentials>,
    throttle: Throttle,
    liveness: Liveness,
    /// Names the server in errors.
    origin: String,
    timeout: Duration,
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
    pub driver: Driver,
}

/// What a 503 means for a read.
#[derive(Clone, Copy, PartialEq)]
pub enum Unavailable {
    MayPass,
    /// The API is known to be down, so waiting for it is of no use.
    IsExpected,
}

impl Sender {
    pub fn new(connection: &Connection, settings: &Settings) -> Result<Self, Error> {
        Ok(Self {
            transport: connection.transport()?,
            credentials: connection.credentials.clone(),
            throttle: Throttle::new(settings.qps, settings.burst),
            liveness: Liveness::default(),
            origin: connection.origin(),
            timeout: settings.timeout,
        })
    }

    pub async fn login(&self) -> Result<Arc<Login>, Error> {
        self.credentials.current().await
    }

    /// `what` names the thing read in errors.
    pub async fn get(
        &self,
        target: &str,
        accept: &str,
        what: &str,
        unavailable: Unavailable,
    ) -> Result<Response, Error> {
        let request = Request::get(target).header(header::ACCEPT, accept).body(Full::default());
        let is_transient = |response: &Response| match response.status {
            503 => unavailable == Unavailable::MayPass,
            status => matches!(status, 429 | 500 | 502 | 504),
        };
        self.send(request, what, is_transient).await
    }

    pub async fn dry_run(&self, write: DryRun, what: &str) -> Result<Response, Error> {
        // A path that ended early would displace the query, and the write would be real.
        if write.path.contains(['?', '#']) {
            return Err(self.unanswered(what, "its path is not escaped, so it was not sent".into()));
        }
        let (method, content_type) = match write.verb {
            Verb::Create => (Method::POST, JSON),
            Verb::Replace => (Method::PUT, JSON),
            Verb::Patch(content_type) => (Method::PATCH, content_type),
        };
        let validation = if write.strict { "Strict" } else { "Warn" };
        let force = if write.force { "&force=true" } else { "" };
        let manager = write.driver.manager();
        let query =
            format!("dryRun=All&fieldManager={manager}&fieldValidation={validation}{force}");
        let request = Request::builder()
            .method(method)
            .uri(format!("{}?{query}", write.path))
            .header(header::ACCEPT, JSON)
            .header(header::CONTENT_TYPE, content_type)
            .body(Full::from(write.body));
        let is_transient = |response: &Response| match response.status {
            // The server answers 500 to some invalid writes.
            500 => response.retry_after.is_some(),
            status => matches!(status, 429 | 502..=504),
        };
        self.send(request, what, is_transient).await
    }

    async fn send(
        &self,
        request: http::Result<Request<Full<Bytes>>>,
        what: &str,
        is_transient: impl Fn(&Response) -> bool,
    ) -> Result<Response, Error> {
        let request = request.map_err(|error| self.unanswered(what, error.to_string()))?;
        // Boxed, as this large future would otherwise be part of every caller's, on the stack.
        let sending = Box::pin(self.send_with_retries(request, what, is_transient));
        tokio::select! {
            biased;
            error = self.liveness.lost() => Err(error),
            response = sending => response,
        }
    }

    /// Waiting for a turn or for a login does not count towards the retry window.
    async fn send_with_retries(
        &self,
        request: Request<Full<Bytes>>,
        what: &str,
        is_transient: impl Fn(&Response) -> bool,
    ) -> Result<Response, Error> {
        let (mut attempts, mut renewals, mut spent) = (0, 0, Duration::ZERO);
        loop {
            let turn = self.throttle.turn().await;
            let login = self.credentials.current().await?;
            let sent = Instant::now();
            let outcome = self.transport.exchange(request.clone(), &login, self.timeout).await;
            drop(turn);

            // A gateway may ask for no pause at all, which would use up the attempts at once.
            let mut pause = Duration::from_millis(50 << attempts);
            if let Ok(response) = &outcome {
                self.liveness.note_answer();
                if response.status == 401 {
                    renewals += 1;
                    if renewals <= MAX_RENEWALS && self.credentials.renew(&login).await {
                        continue;
                    }
                    return Err(Error::Unauthorized {
                        server: self.origin.clone(),
                        advice: self.credentials.advice(),
                    });
                }
                login.mark_accepted();
                pause = response.retry_after.unwrap_or_default().clamp(pause, LONGEST_PAUSE);
            }
            attempts += 1;
            spent += sent.elapsed() + pause;
            let may_retry = attempts < MAX_ATTEMPTS && spent <= RETRY_WINDOW;
            match outcome {
                Ok(response) if may_retry && is_transient(&response) => {}
                Ok(response) => return Ok(response),
                Err(Failure::Interrupted(_)) if may_retry => {}
                Err(Failure::CannotConnect(_))
                    if may_retry && attempts < MAX_ATTEMPTS_TO_CONNECT => {}
                Err(failure) => return Err(self.explain(failure, what, sent, &login).await),
            }
            tokio::time::sleep(pause).await;
        }
    }

    /// The error for a request's last attempt. If the server is gone, all others fail with it.
    async fn explain(&self, failure: Failure, what: &str, sent: Instant, login: &Login) -> Error {
        let problem = match failure {
            Failure::TooLarge => return Error::TooLarge { what: what.to_owned() },
            Failure::Stalled => {
                self.liveness.note_stall(sent);
                format!(
                    "a request stalled for {} s. \
                     If the server is only slow, raise {TIMEOUT_VARIABLE}",
                    self.timeout.as_secs()
                )
            }
            Failure::Certificate(problem) => {
                format!("{problem}. Check the kubeconfig's certificate authority and server name")
            }
            Failure::CannotConnect(problem) | Failure::Interrupted(problem) => {
                format!("{problem}. Check the context, the network and any proxy")
            }
        };
        if self.liveness.is_alive(self.check_health(login)).await {
            return self.unanswered(what, problem);
        }
        self.liveness.give_up(Error::Unreachable { server: self.origin.clone(), problem }).await
    }

    /// Asks `/readyz`, which covers etcd too. It takes no turn, as stalled requests may hold all.
    async fn check_health(&self, login: &Login) -> bool {
        // The fault may lie with the connection alone, which HTTP/2 would go on using.
        self.transport.reconnect();
        let Ok(request) = Request::get("/readyz").body(Full::default()) else { return false };
        let answer =
            self.transport.exchange(request, login, self.timeout.min(HEALTH_CHECK_TIMEOUT)).await;
        // A refusal to say is an answer too.
        answer.is_ok_and(|response| response.status < 500)
    }

    fn unanswered(&self, what: &str, problem: String) -> Error {
        Error::Unanswered { what: what.to_owned(), server: self.origin.clone(), problem }
    }
}
