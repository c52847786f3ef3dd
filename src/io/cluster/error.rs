//! What can go wrong between us and the API server.

use crate::model::release::RecordError;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Kubeconfig(String),
    #[error("the credential plugin {command} failed: {problem}")]
    CredentialPlugin { command: String, problem: String },
    /// The server answers nothing any more.
    #[error("cannot reach the cluster at {server}: {problem}")]
    Unreachable { server: String, problem: String },
    /// One request got no answer, although the server answers others.
    #[error("got no answer for {what} from the cluster at {server}: {problem}")]
    Unanswered { what: String, server: String, problem: String },
    #[error("the cluster at {server} refused the credentials (401 Unauthorized). {advice}")]
    Unauthorized { server: String, advice: &'static str },
    #[error("cannot read {what}: {message}. Ask for that right, or use other credentials")]
    Forbidden { what: String, message: String },
    #[error(
        "the server answered {status} for {what}: {message}. \
         Try again, and check the server if it persists"
    )]
    Failed { what: String, status: u16, message: String },
    /// The answer is neither a `Status` nor the document that was asked for.
    #[error(
        "the answer for {what} has the status {status} but is not the API server's own. \
         Check the server address, and any gateway or proxy on the way"
    )]
    Foreign { what: String, status: u16 },
    #[error(
        "the server's answer for {what} (status 200) is not the JSON that was asked for; \
         check the server address and any proxy"
    )]
    Malformed { what: String },
    #[error("the server's answer for {what} is larger than 128 MiB")]
    TooLarge { what: String },
    #[error("cannot read the release record {name}: {cause}")]
    Record { name: String, cause: RecordError },
    #[error("{0} changed while it was being read; run the command again")]
    Changed(String),
}

impl Error {
    /// Whether every other release on this connection would fail in the same way.
    pub fn concerns_the_connection(&self) -> bool {
        matches!(
            self,
            Self::Kubeconfig(_)
                | Self::CredentialPlugin { .. }
                | Self::Unreachable { .. }
                | Self::Unauthorized { .. }
        )
    }
}
