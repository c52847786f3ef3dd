//! Has Helm render a chart. Every command line is built here, and none can be a real upgrade.

use super::{Error, Helm, memory};
use crate::io::process::Process;
use crate::model::release::{History, Record};
use rustix::io::{FdFlags, fcntl_setfd};
use std::io::{PipeWriter, Write};
use std::os::fd::AsRawFd;
use std::path::PathBuf;
use std::process::Stdio;
use tokio::process::Command;

#[derive(Clone)]
pub struct RenderRequest {
    pub release: String,
    pub chart: PathBuf,
    /// Each is one word, `--flag` or `--flag=value`, so none can swallow or override another.
    pub flags: Vec<String>,
    /// What `-f -` reads.
    pub stdin: Vec<u8>,
}

/// A Helm that has started, and waits for the release's history.
pub struct Rendering {
    stdin: Vec<u8>,
    helm: Helm,
    child: Process,
    history_pipe: PipeWriter,
}

impl Helm {
    fn render_command(&self, subcommand: &str, request: &RenderRequest, own_flags: &[&str]) -> Command {
        let mut command = self.command(subcommand);
        command
            .args(&request.flags)
            .args(own_flags)
            .arg("--")
            .arg(&request.release)
            .arg(&request.chart)
            .stdin(Stdio::piped());
        command
    }

    fn dry_run_command(&self, request: &RenderRequest) -> Command {
        self.render_command(
            "upgrade",
            request,
            &["--install", "--disable-openapi-validation", "--output=json", "--dry-run=server"],
        )
    }

    /// Starts a render on the memory driver: exact, and free of Helm's slow checks of each object.
    pub fn start_rendering(&self, request: &RenderRequest) -> Result<Rendering, Error> {
        // A pipe keeps the stored values off the disk, and lets Helm start up before they have arrived.
        let (reader, history_pipe) = std::io::pipe()?;
        fcntl_setfd(&reader, FdFlags::empty()).map_err(std::io::Error::from)?;
        let mut command = self.dry_run_command(request);
        command.env("HELM_DRIVER", "memory").env("HELM_MEMORY_DRIVER_DATA", format!("/dev/fd/{}", reader.as_raw_fd()));
        Ok(Rendering {
            stdin: request.stdin.clone(),
            helm: self.clone(),
            child: self.start(&mut command)?,
            history_pipe,
        })
    }

    /// Renders on the release's own storage, for when a post-renderer or getter must not see the memory driver.
    pub async fn render_plainly(&self, request: &RenderRequest) -> Result<Record, Error> {
        release_in(&self.finish(self.start(&mut self.dry_run_command(request))?, "upgrade", &request.stdin).await?)
    }

    /// Renders with no cluster.
    pub async fn template(&self, request: &RenderRequest) -> Result<String, Error> {
        let child = self.start(&mut self.render_command("template", request, &[]))?;
        Ok(String::from_utf8_lossy(&self.finish(child, "template", &request.stdin).await?).into_owned())
    }
}

impl Rendering {
    pub async fn finish(self, history: Option<&History>) -> Result<Record, Error> {
        let Self { stdin, helm, child, mut history_pipe } = self;
        let text = memory::history_text(history);
        // If Helm has gone, its own error says why.
        std::thread::spawn(move || history_pipe.write_all(text.as_bytes()));
        let record = release_in(&helm.finish(child, "upgrade", &stdin).await?)?;
        // A history that Helm did not take up would pass for a first install.
        if record.revision == history.map_or(0, |history| history.newest.revision) + 1 {
            Ok(record)
        } else {
            Err(Error::Unexpected("upgrade"))
        }
    }
}

/// Progress messages may come before the JSON.
pub(super) fn release_in(stdout: &[u8]) -> Result<Record, Error> {
    let json = stdout.trim_ascii_end().rsplit(|byte| *byte == b'\n').next().unwrap_or_default();
    Record::from_json(json).map_err(|_| Error::Unexpected("upgrade"))
}
