//! What every command starts with, and what it ends with.

use crate::cli::Environment;
use crate::io::files;
use crate::pipeline::{Pipeline, Secrets};
use crate::report::config::Config;
use crate::report::{Masked, SecretPolicy};
use crate::yaml;
use anyhow::{Context as _, Result};
use std::cell::Cell;
use std::path::Path;
use std::rc::Rc;

const MAX_CONFIG: u64 = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Done = 0,
    CouldNotTell = 1,
    WorthRunning = 2,
    ConditionHolds = 3,
}

pub struct Context {
    pub env: Environment,
    /// Those that an error of this run may quote.
    pub secrets: Secrets,
    /// Whether the files of `--report` hold this run's report by now.
    pub is_delivered: Rc<Cell<bool>>,
    policy: SecretPolicy,
}

impl Context {
    pub fn new(env: Environment, policy: SecretPolicy) -> Self {
        Self { env, secrets: Secrets::default(), is_delivered: Rc::default(), policy }
    }

    pub fn pipeline(&self) -> Pipeline {
        Pipeline::new(self.env.access(), self.secrets.clone())
    }

    pub fn masked(&self, error: &anyhow::Error) -> Masked<String> {
        self.masked_text(&format!("{error:#}"))
    }

    pub fn masked_text(&self, text: &str) -> Masked<String> {
        Masked::of_message(text, &self.secrets.all(), self.policy)
    }
}

pub fn print(text: &str) -> Result<()> {
    files::print(text.as_bytes()).context("cannot write to standard output")
}

pub fn say(line: &str) -> Result<Exit> {
    print(&format!("{line}\n")).map(|()| Exit::Done)
}

/// Reads the named file, or `.rdiff.yaml` in the current folder if there is one.
pub fn load_config(named: Option<&Path>) -> Result<Config> {
    let path = named.unwrap_or(Path::new(".rdiff.yaml"));
    if named.is_none() && !path.exists() {
        return Ok(Config::default());
    }
    let bytes =
        files::read(path, MAX_CONFIG).with_context(|| format!("cannot read {}", path.display()))?;
    yaml::decode(&bytes)
        .and_then(|text| Config::parse(&text))
        .with_context(|| path.display().to_string())
}
