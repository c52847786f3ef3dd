//! Reads and dry runs that bring the API server's own answer, or else an error.

use super::blocking;
use super::connection::Connection;
use super::document::{Expected, is_plain_not_found};
use super::error::Error;
use super::index::{AGGREGATED, Index};
use super::resource::{grouped_api_version, segments};
use super::response::{JSON, Response};
use super::sender::{DryRun, Sender, Unavailable};
use super::settings::Settings;
use crate::io::memo::Memo;
use crate::model::schema::Schema;
use crate::object::Value;
use serde::de::DeserializeOwned;
use std::sync::Arc;

/// Clones share one connection, and what is known about the server's APIs.
#[derive(Clone)]
pub struct Client(Arc<ClientState>);

struct ClientState {
    sender: Sender,
    /// The version and discovery documents. No object is kept here.
    discovery: Memo<Result<Response, Error>>,
    indexes: Memo<Result<Arc<Index>, Error>>,
    schemas: SchemaCache,
}

pub(super) type SchemaCache = Memo<Result<Option<Arc<Schema>>, Error>>;

impl Client {
    /// Sends no request yet.
    pub fn new(connection: &Connection, settings: &Settings) -> Result<Self, Error> {
        Ok(Self(Arc::new(ClientState {
            sender: Sender::new(connection, settings)?,
            discovery: Memo::default(),
            indexes: Memo::default(),
            schemas: Memo::default(),
        })))
    }

    /// Logs in, unless the last login still holds.
    ///
    /// Gives the credential plugin's token, if there is one, so that Helm need not run it again.
    pub async fn log_in(&self) -> Result<Option<String>, Error> {
        Ok(self.0.sender.login().await?.plugin_token.clone())
    }

    /// The answer is the object that the server would store, or its `Status`.
    pub async fn dry_run(&self, write: DryRun) -> Result<Response, Error> {
        let what = format!("the dry run of {}", write.path);
        let response = self.0.sender.dry_run(write, &what).await?;
        verify(response, Expected::Object, &what).await
    }

    /// Reads something, or `None` if the server has no such thing. `what` names it in errors.
    pub(super) async fn get<T>(
        &self,
        target: &str,
        accept: &str,
        what: &str,
    ) -> Result<Option<T>, Error>
    where
        T: DeserializeOwned + Send + 'static,
    {
        decode(self.read(target, accept, what).await?, what, |document| document).await
    }

    /// The answer is the document at `target`, or the server's own refusal.
    pub(super) async fn read(
        &self,
        target: &str,
        accept: &str,
        what: &str,
    ) -> Result<Response, Error> {
        self.read_where(Unavailable::MayPass, target, accept, what).await
    }

    /// Reads a version or discovery document, once in a run. The answer is a 200, 403 or 404.
    pub(super) async fn discover(
        &self,
        path: &str,
        accept: &str,
        what: &str,
    ) -> Result<Response, Error> {
        let mut unavailable = Unavailable::MayPass;
        if let Some(api_version) = grouped_api_version(path)
            && self.index("/apis").await?.is_stale(&api_version)
        {
            unavailable = Unavailable::IsExpected;
        }
        let ask = async {
            let response = self.read_where(unavailable, path, accept, what).await?;
            if matches!(response.status, 200 | 403 | 404) {
                Ok(response)
            } else {
                Err(response.error(what))
            }
        };
        self.0.discovery.try_get(&format!("{path} {accept}"), ask).await
    }

    /// The index at `/api` or `/apis`, in its aggregated form if the server has that.
    pub(super) async fn index_document(&self, root: &str) -> Result<Response, Error> {
        let ask = async {
            let (accept, what) =
                (format!("{AGGREGATED},{JSON}"), format!("the index of APIs at {root}"));
            let response = self.0.sender.get(root, &accept, &what, Unavailable::MayPass).await?;
            let response = verify(response, Expected::Index, &what).await?;
            if matches!(response.status, 200 | 403) {
                Ok(response)
            } else {
                Err(response.error(&what))
            }
        };
        self.0.discovery.try_get(root, ask).await
    }

    /// The index is empty for a user who may not read it.
    pub(super) async fn index(&self, root: &str) -> Result<Arc<Index>, Error> {
        let response = self.index_document(root).await?;
        let parse = async {
            match decode(response, root, |document: Value| Index::of(&document)).await {
                Err(Error::Forbidden { .. }) => Ok(Arc::default()),
                index => Ok(Arc::new(index?.unwrap_or_default())),
            }
        };
        self.0.indexes.try_get(root, parse).await
    }

    pub(super) fn schemas(&self) -> &SchemaCache {
        &self.0.schemas
    }

    async fn read_where(
        &self,
        unavailable: Unavailable,
        target: &str,
        accept: &str,
        what: &str,
    ) -> Result<Response, Error> {
        let response = self.0.sender.get(target, accept, what, unavailable).await?;
        if is_plain_not_found(&response) && self.lacks_api(target, &response).await? {
            return Ok(response);
        }
        // The server reports in plain text that an aggregated API is down.
        if response.status == 503
            && (response.has_audit_id || unavailable == Unavailable::IsExpected)
        {
            return Err(response.error(what));
        }
        verify(response, Expected::at(target), what).await
    }

    /// Whether a plain 404 is the server's way of saying that it lacks the API at `target`.
    async fn lacks_api(&self, target: &str, response: &Response) -> Result<bool, Error> {
        let api = match segments(target).as_slice() {
            ["openapi", "v3", _, ..] if response.has_audit_id => return Ok(true),
            ["openapi", "v3", api @ ..] if !api.is_empty() => {
                return self.lacks_schema(&api.join("/")).await;
            }
            ["apis", group] => (*group).to_owned(),
            ["apis", group, version, ..] => format!("{group}/{version}"),
            _ => return Ok(false),
        };
        // The server marks its 404 for a wrong address too, but then there is no index.
        let may_read_index = self.index_document("/apis").await?.status == 200;
        Ok(response.has_audit_id || (may_read_index && !self.index("/apis").await?.lists(&api)))
    }

    /// `api` is a key of the OpenAPI index, such as `apis/apps/v1`.
    async fn lacks_schema(&self, api: &str) -> Result<bool, Error> {
        let what = "the index of schemas";
        let response = self.0.sender.get("/openapi/v3", JSON, what, Unavailable::MayPass).await?;
        let index =
            decode(verify(response, Expected::OpenApi, what).await?, what, |index: Value| index)
                .await?;
        Ok(index.is_none_or(|index| index["paths"].get(api).is_none()))
    }
}

async fn verify(response: Response, asked_for: Expected, what: &str) -> Result<Response, Error> {
    let answer = response.clone();
    if blocking::decode(answer.body.len(), move || asked_for.is_answered_by(&answer)).await {
        return Ok(response);
    }
    match response.status {
        // The server itself sheds load in plain text.
        429 => Err(response.error(what)),
        status => Err(Error::Foreign { what: what.to_owned(), status }),
    }
}

/// Parses a verified answer and passes it to `convert`. `None` means that there is no such thing.
pub(super) async fn decode<D: DeserializeOwned, T: Send + 'static>(
    response: Response,
    what: &str,
    convert: impl FnOnce(D) -> T + Send + 'static,
) -> Result<Option<T>, Error> {
    match response.status {
        200 => {
            let what = what.to_owned();
            blocking::decode(response.body.len(), move || Ok(Some(convert(response.json(&what)?))))
                .await
        }
        404 => Ok(None),
        _ => Err(response.error(what)),
    }
}
