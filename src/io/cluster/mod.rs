//! Everything that talks to the API server.

mod client;
mod credentials;
mod discovery;
mod fetch;
mod kubeconfig;
mod kubeconfig_file;
mod memo;
mod relay;
mod storage;
mod throttle;
mod transport;
mod warnings;

pub use client::{Client, DryRun, Response, Verb};
pub use discovery::ApiResource;
pub use kubeconfig::{Connection, Settings};
pub use relay::Relay;
pub use storage::{Driver, Revisions, Storage};

use crate::model::release::RecordError;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Kubeconfig(String),
    #[error("the credential plugin {command} failed: {problem}")]
    CredentialPlugin { command: String, problem: String },
    #[error("cannot reach the cluster at {server}: {problem}")]
    Unreachable { server: String, problem: String },
    #[error("the cluster at {server} refused the credentials (401 Unauthorized). They may have expired: log in again")]
    Unauthorized { server: String },
    #[error("cannot read {what}: {message}. Ask for that right, or use other credentials")]
    Forbidden { what: String, message: String },
    #[error("the server answered {status} for {what}: {message}. Try again, and check the server if it persists")]
    Failed { what: String, status: u16, message: String },
    #[error(
        "the server's answer for {what} is not the JSON that was asked for; check the server address and any proxy"
    )]
    Malformed { what: String },
    #[error("the server's answer for {what} is larger than 128 MiB")]
    TooLarge { what: String },
    #[error("cannot read the release record {name}: {cause}")]
    Record { name: String, cause: RecordError },
    #[error("{0} changed while it was being read; run the command again")]
    Changed(String),
}
