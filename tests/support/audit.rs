//! Reads the API server's audit log, to see what a program really asked for.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use serde::Deserialize;

/// A place in the log, from which one user's or one sandbox's later requests can be read.
pub struct Audit {
    log: PathBuf,
    offset: u64,
    user_suffix: String,
}

#[derive(Debug, Deserialize)]
pub struct Request {
    pub verb: String,
    #[serde(rename = "requestURI")]
    pub uri: String,
    #[serde(rename = "userAgent", default)]
    pub agent: String,
    #[serde(rename = "objectRef", default)]
    pub object: Target,
    user: Identity,
}

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(default, rename_all = "camelCase")]
pub struct Target {
    pub api_group: String,
    pub resource: String,
    pub namespace: String,
    pub name: String,
}

#[derive(Debug, Deserialize)]
struct Identity {
    #[serde(default)]
    username: String,
}

impl Audit {
    pub(super) fn from_now(log: &Path, user_suffix: &str) -> Self {
        Self {
            log: log.into(),
            offset: log.metadata().unwrap().len(),
            user_suffix: user_suffix.into(),
        }
    }

    pub fn requests(&self) -> Vec<Request> {
        let mut log = File::open(&self.log).unwrap();
        let mut bytes = Vec::new();
        log.seek(SeekFrom::Start(self.offset)).unwrap();
        log.read_to_end(&mut bytes).unwrap();
        let user = format!("{}\"", self.user_suffix);
        // The first and last lines may be others', half written.
        String::from_utf8_lossy(&bytes)
            .lines()
            .filter(|line| line.contains(&user))
            .filter_map(|line| serde_json::from_str::<Request>(line).ok())
            .filter(|request| request.user.username.ends_with(&self.user_suffix))
            .collect()
    }

    /// The requests that would change the cluster, whether or not they were allowed.
    pub fn writes(&self) -> Vec<Request> {
        self.requests().into_iter().filter(Request::is_write).collect()
    }
}

impl Request {
    pub fn is_write(&self) -> bool {
        !matches!(self.verb.as_str(), "get" | "list" | "watch") && !self.uri.contains("dryRun=All")
    }
}
