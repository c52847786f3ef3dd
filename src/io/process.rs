//! Waits for a child process, and sees to it that nothing of it outlives our interest.

use rustix::io::{FdFlags, fcntl_setfd};
use rustix::process::{Pid, Signal, kill_process_group};
use std::io::{self, PipeReader};
use std::process::Output;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;
use tokio::io::AsyncWriteExt;
use tokio::process::{Child, Command};

/// How long Helm, a credential plugin or the server may keep us waiting. An admission webhook alone
/// may take 30 s.
pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(45);
pub const TIMEOUT_VARIABLE: &str = "HELM_RDIFF_TIMEOUT_SECONDS";

/// A Go program spends a fifth of a short run on collecting garbage. This has it collect less
/// often, until its memory nears the limit. The user's own settings are kept.
pub fn spare_collections(command: &mut Command) {
    let settings = [("GOGC", "400"), ("GOMEMLIMIT", "384MiB")];
    if settings.iter().all(|(name, _)| std::env::var_os(name).is_none()) {
        command.envs(settings);
    }
}

/// Dropping this before the child has ended kills it.
pub struct Process {
    child: Child,
    group: Group,
}

/// The child with whatever it started: a post-renderer, a getter, or the real Helm behind a
/// wrapper.
struct Group(Option<Pid>);

impl Drop for Group {
    fn drop(&mut self) {
        // It may have ended by itself.
        let _ = self.0.map(|leader| kill_process_group(leader, Signal::KILL));
    }
}

impl Process {
    pub fn start(command: &mut Command) -> io::Result<Self> {
        Self::start_with(command, Vec::new())
    }

    /// The child inherits these pipes under the numbers that they have here, and no other child
    /// does.
    pub fn start_with(command: &mut Command, pipes: Vec<PipeReader>) -> io::Result<Self> {
        // Only the terminal's own group may prompt on it, and Ctrl-C reaches all of that group
        // anyway.
        let has_own_group = std::fs::File::open("/dev/tty").is_err();
        if has_own_group {
            command.process_group(0);
        }
        let child = spawn_alone(command.kill_on_drop(true), pipes)?;
        let leader =
            child.id().filter(|_| has_own_group).and_then(|id| Pid::from_raw(id.try_into().ok()?));
        Ok(Self { child, group: Group(leader) })
    }

    /// Feeds the child its standard input, and collects what it prints.
    pub async fn output(self, input: &[u8]) -> io::Result<Output> {
        let Self { mut child, mut group } = self;
        let stdin = child.stdin.take();
        // A child that stops reading has failed, and says why itself.
        let feed = async move { stdin?.write_all(input).await.ok() };
        let output = tokio::join!(feed, child.wait_with_output()).1;
        group.0.take();
        output
    }
}

/// Any child that started while a pipe is inheritable would get it too, and could read another
/// release's values or keep their reader from seeing the end. So children start one at a time.
fn spawn_alone(command: &mut Command, pipes: Vec<PipeReader>) -> io::Result<Child> {
    static SPAWNING: Mutex<()> = Mutex::new(());
    let turn = SPAWNING.lock().unwrap_or_else(PoisonError::into_inner);
    let inheritable = pipes.iter().try_for_each(|pipe| fcntl_setfd(pipe, FdFlags::empty()));
    let child = inheritable.map_err(io::Error::from).and_then(|()| command.spawn());
    drop(pipes);
    drop(turn);
    child
}
