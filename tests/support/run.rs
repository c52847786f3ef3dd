//! Builds and runs one command.

use std::ffi::OsStr;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use helm_rdiff::object::Value;
use rustix::process::{Pid, Signal, kill_process};

use super::User;

#[must_use]
pub struct Run {
    command: Command,
    input: Vec<u8>,
    timeout: Duration,
}

#[derive(Debug)]
pub struct Outcome {
    /// -1 if a signal ended it.
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub(super) fn new(program: &str, folder: &Path) -> Self {
        let mut command = Command::new(program);
        command.env_clear().current_dir(folder);
        Self { command, input: Vec::new(), timeout: Duration::from_secs(300) }
    }

    pub fn arg(self, arg: impl AsRef<OsStr>) -> Self {
        self.args([arg])
    }

    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.command.args(args);
        self
    }

    /// Adds arguments, split as a shell would.
    pub fn line(self, words: &str) -> Self {
        self.args(shlex::split(words).expect("balanced quotes"))
    }

    pub fn env(self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.envs([(name, value)])
    }

    pub fn envs(
        mut self,
        variables: impl IntoIterator<Item = (impl AsRef<OsStr>, impl AsRef<OsStr>)>,
    ) -> Self {
        self.command.envs(variables);
        self
    }

    /// Runs it in this folder of its home.
    pub fn within(mut self, folder: &str) -> Self {
        let folder = self.command.get_current_dir().unwrap().join(folder);
        self.command.current_dir(folder);
        self
    }

    pub fn user(self, user: &User) -> Self {
        self.env("KUBECONFIG", &user.kubeconfig)
    }

    pub fn stdin(self, input: impl Into<Vec<u8>>) -> Self {
        Self { input: input.into(), ..self }
    }

    /// How long it may take before it counts as hung and is killed.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// For tests that manage the process themselves.
    pub fn into_command(self) -> Command {
        self.command
    }

    pub fn run(mut self) -> Outcome {
        let mut child = self
            .command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let (mut stdin, pid) = (child.stdin.take().unwrap(), Pid::from_child(&child));
        let (running, finished) = mpsc::channel::<()>();
        std::thread::spawn(move || stdin.write_all(&self.input));
        std::thread::spawn(move || {
            if finished.recv_timeout(self.timeout) == Err(RecvTimeoutError::Timeout) {
                kill_process(pid, Signal::KILL).ok();
            }
        });
        let output = child.wait_with_output().unwrap();
        drop(running);
        let decode = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Outcome {
            code: output.status.code().unwrap_or(-1),
            stdout: decode(&output.stdout),
            stderr: decode(&output.stderr),
        }
    }

    /// Runs it, requires success, and returns its standard output.
    #[track_caller]
    pub fn ok(self) -> String {
        let args = format!("{:?}", self.command.get_args().collect::<Vec<_>>());
        let outcome = self.run();
        assert!(
            outcome.code == 0,
            "{args} exited with {}: {}{}",
            outcome.code,
            outcome.stderr,
            outcome.stdout
        );
        outcome.stdout
    }
}

impl Outcome {
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("the output is not JSON ({error}): {self:?}"))
    }
}
