//! Has Helm render a chart. Every command line is built here, and none can be a real upgrade.

use super::request::RenderRequest;
use super::{Error, Helm, memory};
use crate::io::process::Process;
use crate::model::release::{History, Record};
use crate::values::Reuse;
use std::io::{PipeReader, PipeWriter, Write};
use std::os::fd::AsRawFd;
use std::process::Stdio;
use std::sync::Arc;
use tokio::process::Command;

/// The release as Helm would store it.
pub struct Rendered {
    pub record: Record,
    pub json: Vec<u8>,
}

/// A Helm that has started, and waits for the release's history.
pub struct Waiting {
    running: Running,
    history_pipe: PipeWriter,
    reuse: Reuse,
}

/// A Helm that has the history, and renders.
pub struct Rendering {
    running: Running,
    revision: u32,
}

/// A Helm at work on a render.
struct Running {
    helm: Helm,
    subcommand: &'static str,
    child: Process,
    stdin: Arc<[u8]>,
    /// Each stream's name, and the path of the pipe that stands in for it.
    stand_ins: Vec<(String, String)>,
}

fn path_of(pipe: &PipeReader) -> String {
    format!("/dev/fd/{}", pipe.as_raw_fd())
}

/// If Helm goes away before it has read everything, its own error says why.
fn feed(mut pipe: PipeWriter, bytes: impl AsRef<[u8]> + Send + 'static) {
    std::thread::spawn(move || pipe.write_all(bytes.as_ref()));
}

impl Helm {
    /// `own_flags` come last, so that no other overrides them.
    fn start_render(
        &self,
        subcommand: &'static str,
        mut command: Command,
        request: &RenderRequest,
        own_flags: &[String],
        mut pipes: Vec<PipeReader>,
    ) -> Result<Running, Error> {
        let stdin = request
            .streams
            .iter()
            .find(|(name, _)| name.trim() == "-")
            .map(|(_, bytes)| bytes.clone());
        let stdin = stdin.unwrap_or_default();
        let mut stand_ins = Vec::new();
        // A source that is named twice is read twice, so each mention gets a pipe of its own.
        let values = request.values.flags(|name| {
            let Some(bytes) = request.streams.get(name) else { return Ok(name.to_owned()) };
            if name.trim() == "-" {
                return Ok(name.to_owned());
            }
            let (reader, writer) = std::io::pipe()?;
            feed(writer, bytes.clone());
            let path = path_of(&reader);
            pipes.push(reader);
            stand_ins.push((name.to_owned(), path.clone()));
            Ok(path)
        })?;
        command.args(values).args(request.options.flags()).args(&request.other_flags);
        command
            .args(own_flags)
            .arg("--")
            .arg(&request.release)
            .arg(&request.chart)
            .stdin(Stdio::piped());
        Ok(Running {
            helm: self.clone(),
            subcommand,
            child: self.start(&mut command, pipes)?,
            stdin,
            stand_ins,
        })
    }

    fn start_dry_run(
        &self,
        command: Command,
        request: &RenderRequest,
        pipes: Vec<PipeReader>,
    ) -> Result<Running, Error> {
        let own =
            ["--install", "--disable-openapi-validation", "--output=json", "--dry-run=server"];
        let own: Vec<String> =
            request.values.reuse_flag().into_iter().chain(own).map(str::to_owned).collect();
        self.start_render("upgrade", command, request, &own, pipes)
    }

    /// Starts a render on the memory driver: exact, and free of Helm's slow checks of each object.
    pub fn start_rendering(&self, request: &RenderRequest) -> Result<Waiting, Error> {
        // A pipe keeps the stored values off the disk, and lets Helm start up before they have
        // arrived.
        let (reader, history_pipe) = std::io::pipe()?;
        let mut command = self.command("upgrade");
        command.env("HELM_DRIVER", "memory").env("HELM_MEMORY_DRIVER_DATA", path_of(&reader));
        let running = self.start_dry_run(command, request, vec![reader])?;
        Ok(Waiting { running, history_pipe, reuse: request.values.reuse })
    }

    /// Renders on the release's own storage, for when a post-renderer or getter must not see the
    /// memory driver.
    pub async fn render_plainly(&self, request: &RenderRequest) -> Result<Rendered, Error> {
        release_in(
            self.start_dry_run(self.command("upgrade"), request, Vec::new())?.output().await?,
        )
    }

    /// Renders with no cluster.
    pub async fn template(&self, request: &RenderRequest) -> Result<String, Error> {
        let own: Vec<String> = request.options.offline_flags().collect();
        let running =
            self.start_render("template", self.command("template"), request, &own, Vec::new())?;
        Ok(String::from_utf8_lossy(&running.output().await?).into_owned())
    }
}

impl Running {
    async fn output(self) -> Result<Vec<u8>, Error> {
        let mut result = self.helm.finish(self.child, self.subcommand, &self.stdin).await;
        if let Err(Error::Failed { stderr, .. }) = &mut result {
            for (name, path) in &self.stand_ins {
                // A URL's query may hold a token under any name.
                let name = name.split('?').next().unwrap_or(name);
                *stderr = stderr.replace(&format!("{path}:"), &format!("{name}:"));
            }
        }
        Ok(result?.stdout)
    }
}

impl Waiting {
    pub fn given(self, history: Option<&History>) -> Rendering {
        feed(self.history_pipe, memory::history_text(history, self.reuse));
        let revision = history.map_or(0, |history| history.newest.revision) + 1;
        Rendering { running: self.running, revision }
    }
}

impl Rendering {
    pub async fn finish(self) -> Result<Rendered, Error> {
        let rendered = release_in(self.running.output().await?)?;
        // A history that Helm did not take up would pass for a first install.
        if rendered.record.revision == self.revision {
            Ok(rendered)
        } else {
            Err(Error::Unexpected("upgrade"))
        }
    }
}

/// Progress messages may come before the JSON.
pub(super) fn release_in(mut stdout: Vec<u8>) -> Result<Rendered, Error> {
    let start =
        stdout.trim_ascii_end().iter().rposition(|byte| *byte == b'\n').map_or(0, |at| at + 1);
    stdout.drain(..start);
    let record = Record::from_json(&stdout).map_err(|_| Error::Unexpected("upgrade"))?;
    Ok(Rendered { record, json: stdout })
}
