//! Runs the user's own Helm. Templating is Helm's job, and nothing here imitates it.

mod decrypted;
mod fetch;
mod history;
mod memory;
mod plugins;
mod pull;
mod render;
mod request;

pub use decrypted::DecryptedNames;
pub use plugins::{HELM_DIFF_VERSION, plugins_named};
pub use pull::LocalChart;
pub use render::{Rendered, Rendering, Waiting};
pub use request::{ChartSource, HeldFile, RenderOptions, RenderRequest, ValuesInput};

use crate::io::process::{DEFAULT_TIMEOUT, Process, TIMEOUT_VARIABLE, spare_collections};
use semver::Version;
use std::io::PipeReader;
use std::process::{Output, Stdio};
use std::time::Duration;
use tokio::process::Command;

const OLDEST_SUPPORTED: Version = Version::new(3, 14, 0);

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot run {binary}: {cause}. Install Helm 3.14 or later, or set HELM_BIN")]
    Missing { binary: String, cause: std::io::Error },
    #[error("Helm {0} is too old; 3.14 or later is needed")]
    TooOld(Version),
    /// Helm's own words, which may quote secrets.
    #[error("helm {command} failed: {stderr}")]
    Failed { command: &'static str, stderr: String },
    #[error(
        "helm {command} did not finish in {seconds} s; a server that it asks may have stalled. \
         If it is only slow, raise {TIMEOUT_VARIABLE}"
    )]
    Stalled { command: &'static str, seconds: u64 },
    #[error("cannot understand what `helm {0}` printed")]
    Unexpected(&'static str),
    #[error("cannot talk to Helm: {0}")]
    Io(#[from] std::io::Error),
}

impl Error {
    /// Helm quotes a URL that it could not fetch, and the query may hold a token under any name.
    pub fn without_query_of(&self, url: &str) -> String {
        match url.find('?') {
            Some(at) => self.to_string().replace(&url[at..], ""),
            None => self.to_string(),
        }
    }
}

#[derive(Clone)]
pub struct Helm {
    pub binary: String,
    /// The connection settings, as the variables that Helm reads.
    pub environment: Vec<(&'static str, String)>,
    /// Helm sets no limit of its own on most requests.
    pub timeout: Duration,
    pub decrypted: DecryptedNames,
    /// `HELM_PLUGINS`, if that is set.
    pub plugins: Option<String>,
}

impl Helm {
    pub fn new(binary: impl Into<String>) -> Self {
        Self {
            binary: binary.into(),
            environment: Vec::new(),
            timeout: DEFAULT_TIMEOUT,
            decrypted: DecryptedNames::default(),
            plugins: None,
        }
    }

    /// A Helm that takes the relay at this address for its cluster, and knows nothing of the real
    /// one.
    pub fn through(mut self, address: &str, namespace: &str) -> Self {
        let unset = [
            "HELM_KUBECONTEXT",
            "HELM_KUBETOKEN",
            "HELM_KUBECAFILE",
            "HELM_KUBEASUSER",
            "HELM_KUBEASGROUPS",
            "HELM_KUBETLS_SERVER_NAME",
            "HELM_KUBEINSECURE_SKIP_TLS_VERIFY",
            "KUBERNETES_SERVICE_HOST",
        ];
        self.environment.extend(unset.map(|name| (name, String::new())));
        // The cache has a folder for each address, so it would grow with every run. The relay does
        // the throttling.
        let set = [
            ("HELM_KUBEAPISERVER", address),
            ("HELM_NAMESPACE", namespace),
            ("KUBECONFIG", "/nonexistent"),
            ("KUBECACHEDIR", "/dev/null"),
            ("HELM_QPS", "1000"),
            ("HELM_BURST_LIMIT", "1000"),
        ];
        self.environment.extend(set.map(|(name, value)| (name, value.to_owned())));
        self
    }

    fn command(&self, subcommand: &str) -> Command {
        let mut command = Command::new(&self.binary);
        command.arg(subcommand).envs(self.environment.iter().cloned());
        spare_collections(&mut command);
        // In debug mode Helm prints manifests and values, secrets included.
        command.env("HELM_DEBUG", "false");
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn start(&self, command: &mut Command, pipes: Vec<PipeReader>) -> Result<Process, Error> {
        Process::start_with(command, pipes)
            .map_err(|cause| Error::Missing { binary: self.binary.clone(), cause })
    }

    async fn run(&self, subcommand: &'static str, arguments: &[String]) -> Result<Vec<u8>, Error> {
        let process = self.start(self.command(subcommand).args(arguments), Vec::new())?;
        Ok(self.finish(process, subcommand, &[]).await?.stdout)
    }

    async fn finish(
        &self,
        process: Process,
        command: &'static str,
        input: &[u8],
    ) -> Result<Output, Error> {
        // These ask no cluster, but may download a chart over a slow link.
        let limit = self.timeout
            * if matches!(command, "pull" | "template" | "dependency") { 10 } else { 1 };
        let output = tokio::time::timeout(limit, process.output(input))
            .await
            .map_err(|_| Error::Stalled { command, seconds: limit.as_secs() })??;
        if output.status.success() {
            return Ok(output);
        }
        let stderr = String::from_utf8_lossy(&output.stderr);
        let is_fault = |line: &&str| !(line.starts_with("Flag --") && line.contains(" deprecated"));
        let stderr = stderr.lines().filter(is_fault).collect::<Vec<_>>().join("\n");
        let stderr = stderr.replace("Use --debug flag to render out invalid YAML", "");
        let stderr = stderr.trim().trim_start_matches("Error: ").to_owned();
        Err(Error::Failed {
            command,
            stderr: if stderr.is_empty() { output.status.to_string() } else { stderr },
        })
    }

    pub async fn version(&self) -> Result<Version, Error> {
        let printed = self.run("version", &["--short".into()]).await?;
        let version = parse_version(&String::from_utf8_lossy(&printed))
            .ok_or(Error::Unexpected("version"))?;
        if version < OLDEST_SUPPORTED { Err(Error::TooOld(version)) } else { Ok(version) }
    }

    /// Fails as the real command would on a flag that this Helm lacks, or on its value.
    pub async fn check_flags(
        &self,
        subcommand: &'static str,
        flags: &[String],
    ) -> Result<(), Error> {
        if !flags.is_empty() {
            self.run(subcommand, &[flags, &["--help".into()]].concat()).await?;
        }
        Ok(())
    }

    /// The list of folders that Helm loads plugins from.
    pub async fn plugins_path(&self) -> Result<String, Error> {
        if let Some(known) = &self.plugins {
            return Ok(known.clone());
        }
        let printed = self.run("env", &["HELM_PLUGINS".into()]).await?;
        Ok(String::from_utf8_lossy(&printed).trim().to_owned())
    }
}

/// Vendors' builds print forms such as `v3.14+gabc` and `v3.15.0-rc.1`.
fn parse_version(text: &str) -> Option<Version> {
    let from_digits = text.trim_start_matches(|c: char| !c.is_ascii_digit());
    let mut numbers = from_digits
        .split(|c: char| !c.is_ascii_digit() && c != '.')
        .next()?
        .split('.')
        .map(str::parse);
    Some(Version::new(
        numbers.next()?.ok()?,
        numbers.next()?.ok()?,
        numbers.next().and_then(Result::ok).unwrap_or(0),
    ))
}
