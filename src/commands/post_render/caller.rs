//! The Helm that runs us as its post-renderer.
//!
//! It passes nothing on, but Linux shows its command line and environment.

use crate::cli::{Environment, HelmCommandLine};
use std::fs;
use std::path::{Path, PathBuf};

pub struct Caller {
    pub pid: u32,
    /// Whether it reads our standard output, directly or through a wrapper script.
    pub takes_our_output: bool,
    /// `None` if we cannot make sense of it.
    pub line: Option<HelmCommandLine>,
}

impl Caller {
    /// The nearest ancestor that is rendering a chart with a post-renderer.
    pub fn find() -> Option<Self> {
        let mut pid = std::os::unix::process::parent_id();
        loop {
            if let Some(caller) = Self::of_process(pid) {
                return Some(caller);
            }
            pid = parent_of(pid)?;
        }
    }

    fn of_process(pid: u32) -> Option<Self> {
        let words = entries(pid, "cmdline")?;
        if !words.iter().any(|word| word.split('=').next() == Some("--post-renderer")) {
            return None;
        }
        let caller = Self {
            pid,
            takes_our_output: reads_our_output(pid),
            line: HelmCommandLine::read(words),
        };
        // `helm rdiff upgrade` and `timeout 60 helm-rdiff upgrade` only hand the flag on.
        let renders = match caller.line {
            Some(_) => matches!(caller.verb(), Some("upgrade" | "install" | "template")),
            None => caller.takes_our_output,
        };
        renders.then_some(caller)
    }

    fn verb(&self) -> Option<&str> {
        self.line.as_ref()?.words.first().map(String::as_str)
    }

    pub fn only_renders(&self) -> bool {
        self.verb() == Some("template")
    }

    pub fn program(&self) -> Option<String> {
        let path = format!("/proc/{}/exe", self.pid);
        Path::new(&path).exists().then_some(path)
    }

    pub fn folder(&self) -> PathBuf {
        fs::read_link(format!("/proc/{}/cwd", self.pid)).unwrap_or_default()
    }

    /// Where we find a file that Helm was given. Its standard input and descriptors are its own.
    pub fn locate(&self, name: &str) -> PathBuf {
        let descriptor = match name.trim() {
            "-" | "/dev/stdin" => Some("0"),
            name => name.strip_prefix("/dev/fd/").or_else(|| name.strip_prefix("/proc/self/fd/")),
        };
        match descriptor {
            Some(number) => format!("/proc/{}/fd/{number}", self.pid).into(),
            None => self.folder().join(name),
        }
    }

    /// These variables as Helm has them, since a wrapper script may have changed ours.
    /// One that is unset is empty.
    pub fn variables(&self, names: &[&'static str]) -> Option<Vec<(&'static str, String)>> {
        let all = entries(self.pid, "environ")?;
        let value =
            |name: &str| all.iter().find_map(|entry| entry.strip_prefix(name)?.strip_prefix('='));
        Some(names.iter().map(|name| (*name, value(name).unwrap_or_default().to_owned())).collect())
    }
}

fn parent_of(pid: u32) -> Option<u32> {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    status.lines().find_map(|line| line.strip_prefix("PPid:")?.trim().parse().ok())
}

/// The strings of a file in `/proc` that ends each with a NUL.
fn entries(pid: u32, file: &str) -> Option<Vec<String>> {
    let bytes = fs::read(format!("/proc/{pid}/{file}")).ok()?;
    Some(String::from_utf8_lossy(&bytes).split_terminator('\0').map(str::to_owned).collect())
}

/// Whether our standard output is a pipe that the process made, and not one that we merely share.
fn reads_our_output(pid: u32) -> bool {
    let Ok(descriptors) = fs::read_dir(format!("/proc/{pid}/fd")) else {
        return pid == std::os::unix::process::parent_id();
    };
    let Ok(our_output) = fs::read_link("/proc/self/fd/1") else { return false };
    if !our_output.to_string_lossy().starts_with("pipe:") {
        return false;
    }
    for descriptor in descriptors.flatten() {
        let is_its_output = descriptor.file_name() == "1" || descriptor.file_name() == "2";
        if !is_its_output
            && fs::read_link(descriptor.path()).is_ok_and(|target| target == our_output)
        {
            return true;
        }
    }
    false
}

pub fn shows_processes() -> bool {
    Path::new("/proc/self/cmdline").exists()
}

/// With no caller in sight: whether this is `helm rdiff post-render` in a shell pipeline, for which
/// Helm has chosen the cluster and namespace.
pub fn is_typed_by_hand(env: &Environment) -> bool {
    shows_processes() && is_helm_command(env)
}

pub fn is_helm_command(env: &Environment) -> bool {
    matches!(env.get("HELM_PLUGIN_NAME"), Some("rdiff" | "diff"))
}
