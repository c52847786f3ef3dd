//! A fresh cluster with both plugins, and the way a command is measured against it.

use std::fs::{self, File};
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::Options;
use crate::delay;
use crate::support::{BINARY, Cluster, Helm, Home, Run, Sandbox};

pub struct Lab {
    pub sandbox: Sandbox,
    pub helm: Helm,
    pub helm_diff: Option<PathBuf>,
    runs: u16,
    server: SocketAddr,
    /// Where the kubeconfigs point at present.
    address: SocketAddr,
}

#[derive(Clone, Copy)]
pub enum Program {
    Rdiff,
    HelmDiff,
    Helm,
    Shell,
}

/// A command to measure.
pub struct Job {
    program: Program,
    args: Vec<String>,
    env: Vec<(&'static str, String)>,
    input: Option<String>,
    once: bool,
}

#[derive(Clone, Copy)]
pub struct Figures {
    pub seconds: f64,
    /// Of the plugin's own process, apart from Helm's. Only Linux tells.
    pub megabytes: Option<f64>,
    pub requests: usize,
}

impl Job {
    pub fn new(program: Program, line: &str) -> Self {
        Self { program, args: shlex::split(line).unwrap(), env: vec![], input: None, once: false }
    }

    pub fn shell(script: &str) -> Self {
        Self { args: vec!["-ec".into(), script.into()], ..Self::new(Program::Shell, "") }
    }

    pub fn env(mut self, name: &'static str, value: impl AsRef<Path>) -> Self {
        self.env.push((name, value.as_ref().display().to_string()));
        self
    }

    pub fn input(self, file: &str) -> Self {
        Self { input: Some(file.into()), ..self }
    }

    /// For a job so long that one run says enough.
    pub fn once(self) -> Self {
        Self { once: true, ..self }
    }
}

impl Lab {
    pub fn new(options: &Options) -> Self {
        // The webhooks of public charts have no pods behind them here.
        let cluster = Cluster::start(&[
            "--disable-admission-plugins=MutatingAdmissionWebhook,ValidatingAdmissionWebhook",
        ]);
        let sandbox = Sandbox::with(cluster, Home::new());
        let helm_diff = options.helm_diff.as_ref().map(|folder| options.from.join(folder));
        if let Some(folder) = &helm_diff {
            std::os::unix::fs::symlink(folder, sandbox.path("plugins/helm-diff")).unwrap();
        }
        let kubeconfig = fs::read_to_string(&sandbox.admin.kubeconfig).unwrap();
        let server = kubeconfig
            .lines()
            .find_map(|line| line.split_once("https://"))
            .unwrap()
            .1
            .parse()
            .unwrap();
        Self {
            sandbox,
            helm: options.helm(),
            helm_diff,
            runs: options.runs,
            server,
            address: server,
        }
    }

    /// Runs Helm to set the scene, and returns what it printed.
    pub fn prepare(&self, line: &str) -> String {
        self.sandbox.helm(self.helm).line(line).timeout(Duration::from_secs(1800)).ok()
    }

    pub fn set_delay(&mut self, milliseconds: u64) {
        let round_trip = Duration::from_millis(milliseconds);
        let address =
            if milliseconds == 0 { self.server } else { delay::start(self.server, round_trip) };
        for user in [&self.sandbox.admin, &self.sandbox.reader] {
            let config = fs::read_to_string(&user.kubeconfig).unwrap();
            fs::write(
                &user.kubeconfig,
                config.replace(&self.address.to_string(), &address.to_string()),
            )
            .unwrap();
        }
        self.address = address;
    }

    /// A job that fails, or that needs an absent helm-diff, has no figures.
    pub fn measure(&self, job: &Job) -> Option<Figures> {
        if matches!(job.program, Program::HelmDiff) && self.helm_diff.is_none() {
            return None;
        }
        if !job.once {
            self.time(job)?;
        }
        let runs = if job.once { 1 } else { self.runs.into() };
        let audit = self.sandbox.audit();
        let mut times = (0..runs).map(|_| self.time(job)).collect::<Option<Vec<_>>>()?;
        times.sort();
        let requests = audit.requests().len() / runs;
        Some(Figures {
            seconds: times[runs / 2].as_secs_f64(),
            megabytes: self.peak_memory(job),
            requests,
        })
    }

    fn command(&self, run: Run, job: &Job) -> Command {
        let mut command = run.args(&job.args).envs(job.env.clone()).into_command();
        let input =
            job.input.as_ref().map_or(Stdio::null(), |file| File::open(file).unwrap().into());
        // Go's default, as users have it.
        command.env_remove("GOGC").stdin(input).stdout(Stdio::null());
        command
    }

    fn time(&self, job: &Job) -> Option<Duration> {
        let run = match job.program {
            Program::Rdiff => self.sandbox.rdiff(self.helm),
            Program::HelmDiff => self.sandbox.helm(self.helm).arg("diff"),
            Program::Helm => self.sandbox.helm(self.helm),
            Program::Shell => self.sandbox.program("sh").env("HELM", self.helm.path()),
        };
        let mut command = self.command(run, job);
        let start = Instant::now();
        let output = command.output().unwrap();
        let elapsed = start.elapsed();
        // 3 is a whole report that found drift or a blocker.
        let finished = matches!(output.status.code(), Some(0 | 3));
        if !finished {
            eprintln!("{:?} failed: {:.500}", job.args, String::from_utf8_lossy(&output.stderr));
        }
        finished.then_some(elapsed)
    }

    /// Watches the high-water mark in a run of its own, because the usage that `wait` reports
    /// includes Helm's.
    fn peak_memory(&self, job: &Job) -> Option<f64> {
        let binary = match job.program {
            Program::Rdiff => BINARY.into(),
            Program::HelmDiff => self.helm_diff.as_ref()?.join("bin/diff").display().to_string(),
            Program::Helm | Program::Shell => return None,
        };
        let run = self.sandbox.program(&binary).env("HELM_BIN", self.helm.path());
        let mut command = self.command(run.env("HELM_NAMESPACE", &self.sandbox.namespace), job);
        let mut child = command.stderr(Stdio::null()).spawn().unwrap();
        let mut peak = None;
        while child.try_wait().unwrap().is_none() {
            let status =
                fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
            let field =
                status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
            peak = field.and_then(|kibibytes| kibibytes.trim().parse::<f64>().ok()).or(peak);
            std::thread::sleep(Duration::from_micros(500));
        }
        peak.map(|kibibytes| kibibytes * 1024.0 / 1e6)
    }
}
