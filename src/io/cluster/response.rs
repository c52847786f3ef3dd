//! One answer, read to its end.

use super::error::Error;
use super::warnings;
use crate::object::Value;
use http::{HeaderMap, HeaderName, StatusCode, header};
use hyper::body::Bytes;
use jiff::{Timestamp, fmt::rfc2822::DateTimeParser};
use serde::de::DeserializeOwned;
use std::time::Duration;

pub const JSON: &str = "application/json";

#[derive(Clone)]
pub struct Response {
    pub status: u16,
    pub body: Bytes,
    pub content_type: String,
    /// The texts of the server's `Warning` headers.
    pub warnings: Vec<String>,
    pub(super) retry_after: Option<Duration>,
    /// The API server gives every answer an `Audit-Id`, though a proxy may drop it.
    pub(super) has_audit_id: bool,
}

impl Response {
    pub(super) fn new(status: StatusCode, headers: &HeaderMap, body: Bytes) -> Self {
        let text = |name: HeaderName| headers.get(name).and_then(|value| value.to_str().ok());
        Self {
            status: status.as_u16(),
            body,
            content_type: text(header::CONTENT_TYPE).unwrap_or(JSON).to_owned(),
            warnings: warnings::in_headers(headers),
            retry_after: text(header::RETRY_AFTER).and_then(parse_retry_after),
            has_audit_id: headers.contains_key("audit-id"),
        }
    }

    pub fn json<T: DeserializeOwned>(&self, what: &str) -> Result<T, Error> {
        serde_json::from_slice(&self.body).map_err(|_| Error::Malformed { what: what.to_owned() })
    }

    /// The `Status` that comes with a refusal, or null.
    pub fn refusal(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap_or_default()
    }

    pub fn message(&self) -> String {
        if let Some(message) = self.refusal()["message"].as_str() {
            return message.to_owned();
        }
        let reason =
            StatusCode::from_u16(self.status).ok().and_then(|code| code.canonical_reason());
        reason.unwrap_or("no reason given").to_owned()
    }

    /// The server's refusal as an error.
    pub(super) fn error(&self, what: &str) -> Error {
        let (what, message) = (what.to_owned(), self.message());
        match self.status {
            403 => Error::Forbidden { what, message },
            status => Error::Failed { what, status, message },
        }
    }
}

/// The API server gives seconds. A gateway may give a date.
fn parse_retry_after(text: &str) -> Option<Duration> {
    if let Ok(seconds) = text.parse() {
        return Some(Duration::from_secs(seconds));
    }
    let date = DateTimeParser::new().parse_timestamp(text).ok()?;
    Some(date.duration_since(Timestamp::now()).try_into().unwrap_or(Duration::ZERO))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retry_after_is_seconds_or_a_date() {
        assert_eq!(parse_retry_after("3"), Some(Duration::from_secs(3)));
        assert_eq!(parse_retry_after("Sun, 06 Nov 1994 08:49:37 GMT"), Some(Duration::ZERO));
        assert!(parse_retry_after("Tue, 31 Dec 2999 23:59:59 GMT") > Some(Duration::from_secs(60)));
        assert_eq!(parse_retry_after("-1"), None);
    }
}
