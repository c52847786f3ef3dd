//! Reaches the person or log behind Helm, which drops a post-renderer's own standard error.

use super::caller::{Caller, shows_processes};
use crate::io::files;
use std::fs::{File, OpenOptions};
use std::io::{self, BufRead, BufReader, IsTerminal, Write};

/// Helm's standard error or the terminal, if either can be had.
pub struct Console(Option<File>);

impl Console {
    pub fn open(caller: Option<&Caller>) -> Self {
        // With no Helm in sight our own standard error is read, unless this system hides other
        // processes.
        let may_be_under_helm = caller.is_some() || !shows_processes();
        let terminal =
            || terminal().ok().filter(|_| may_be_under_helm && !io::stderr().is_terminal());
        Self(caller.and_then(|caller| stderr_of(caller.pid)).or_else(terminal))
    }

    pub fn is_terminal(&self) -> bool {
        self.0.as_ref().map_or_else(|| io::stderr().is_terminal(), File::is_terminal)
    }

    pub fn say(&mut self, text: &str) {
        match &self.0 {
            // There is nowhere left to report that the report could not be shown.
            Some(file) => _ = files::write_patiently(file, text.as_bytes()),
            None => files::tell(text),
        }
    }

    /// For what also goes to our own standard error.
    pub fn echo(&mut self, text: &str) {
        if self.0.is_some() {
            self.say(text);
        }
    }
}

fn terminal() -> io::Result<File> {
    OpenOptions::new().read(true).write(true).open("/dev/tty")
}

/// A true duplicate shares a log file's position, so Helm does not write over the report, and it
/// works for a socket.
#[cfg(target_os = "linux")]
fn stderr_of(pid: u32) -> Option<File> {
    use rustix::process::{Pid, PidfdFlags, PidfdGetfdFlags, pidfd_getfd, pidfd_open};
    let duplicate = || {
        let process = pidfd_open(Pid::from_raw(pid.try_into().ok()?)?, PidfdFlags::empty()).ok()?;
        pidfd_getfd(process, 2, PidfdGetfdFlags::empty()).ok().map(File::from)
    };
    duplicate().or_else(|| OpenOptions::new().append(true).open(format!("/proc/{pid}/fd/2")).ok())
}

#[cfg(not(target_os = "linux"))]
fn stderr_of(_pid: u32) -> Option<File> {
    None
}

/// Shows what the person has not seen yet, and asks.
pub fn confirm(unseen: &str) -> io::Result<bool> {
    let mut terminal = terminal()?;
    terminal.write_all(unseen.as_bytes())?;
    terminal.write_all(b"\nGo on with the upgrade? [y/N] ")?;
    let mut answer = String::new();
    BufReader::new(terminal).read_line(&mut answer)?;
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}
