//! The Helm that runs us as its post-renderer. It passes nothing on, but Linux shows its command line.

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
        let parent_of = |pid: &u32| {
            let status = fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
            status.lines().find_map(|line| line.strip_prefix("PPid:")?.trim().parse().ok())
        };
        std::iter::successors(Some(std::os::unix::process::parent_id()), parent_of).find_map(Self::of_process)
    }

    fn of_process(pid: u32) -> Option<Self> {
        let words = entries(pid, "cmdline")?;
        words.iter().find(|word| word.split('=').next() == Some("--post-renderer"))?;
        let line = HelmCommandLine::read(words);
        let takes_our_output = reads_our_output(pid);
        // `helm rdiff upgrade` and `timeout 60 helm-rdiff upgrade` only hand the flag on.
        let renders = |line: &HelmCommandLine| {
            line.words.first().is_some_and(|verb| ["upgrade", "install", "template"].contains(&verb.as_str()))
        };
        line.as_ref().map_or(takes_our_output, renders).then_some(Self { pid, takes_our_output, line })
    }

    pub fn only_renders(&self) -> bool {
        self.line.as_ref().is_some_and(|line| line.words.first().is_some_and(|verb| verb == "template"))
    }

    pub fn program(&self) -> Option<String> {
        Some(format!("/proc/{}/exe", self.pid)).filter(|path| Path::new(path).exists())
    }

    pub fn folder(&self) -> PathBuf {
        fs::read_link(format!("/proc/{}/cwd", self.pid)).unwrap_or_default()
    }

    /// These variables as Helm has them, since a wrapper script may have changed ours. One that is unset is empty.
    pub fn variables(&self, names: &[&'static str]) -> Option<Vec<(&'static str, String)>> {
        let all = entries(self.pid, "environ")?;
        let value = |name: &str| all.iter().find_map(|entry| entry.strip_prefix(name)?.strip_prefix('='));
        Some(names.iter().map(|name| (*name, value(name).unwrap_or_default().to_owned())).collect())
    }
}

fn entries(pid: u32, file: &str) -> Option<Vec<String>> {
    let bytes = fs::read(format!("/proc/{pid}/{file}")).ok()?;
    Some(String::from_utf8_lossy(&bytes).split_terminator('\0').map(str::to_owned).collect())
}

/// Whether our standard output is a pipe of that process's own making, and not one that we merely share with it.
fn reads_our_output(pid: u32) -> bool {
    let Ok(descriptors) = fs::read_dir(format!("/proc/{pid}/fd")) else {
        return pid == std::os::unix::process::parent_id();
    };
    let ours = fs::read_link("/proc/self/fd/1").ok().filter(|output| output.to_string_lossy().starts_with("pipe:"));
    let is_inherited = |name: &std::ffi::OsStr| name == "1" || name == "2";
    let mut own = descriptors.flatten().filter(|descriptor| !is_inherited(&descriptor.file_name()));
    ours.is_some() && own.any(|descriptor| fs::read_link(descriptor.path()).ok() == ours)
}

pub fn shows_processes() -> bool {
    Path::new("/proc/self/cmdline").exists()
}

/// With no caller in sight: whether this is `helm rdiff post-render` in a pipeline, for which Helm has chosen the target.
pub fn is_typed_by_hand(env: &Environment) -> bool {
    shows_processes() && is_helm_command(env)
}

pub fn is_helm_command(env: &Environment) -> bool {
    matches!(env.get("HELM_PLUGIN_NAME"), Some("rdiff" | "diff"))
}
