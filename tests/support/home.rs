//! A home folder in which Helm has the plugin under test and nothing of the developer's.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use tempfile::TempDir;

use super::{BINARY, ROOT, Run};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Helm {
    V3,
    V4,
}

impl Helm {
    pub const BOTH: [Self; 2] = [Self::V3, Self::V4];

    pub fn path(self) -> String {
        let variable = if self == Self::V3 { "HELM3" } else { "HELM4" };
        env::var(variable).unwrap_or_else(|_| panic!("{variable} is not set; run scripts/test"))
    }

    pub fn version(self) -> &'static semver::Version {
        static VERSIONS: LazyLock<[semver::Version; 2]> = LazyLock::new(|| {
            Helm::BOTH.map(|helm| {
                let printed = Home::empty().helm(helm).line("version --template {{.Version}}").ok();
                // Some builds give no patch number, as in `v3.14+unreleased`.
                let mut numbers = printed
                    .split(['v', '.', '+', '-'])
                    .skip(1)
                    .map(|part| part.parse().unwrap_or(0));
                let mut next = || numbers.next().unwrap_or(0);
                semver::Version::new(next(), next(), next())
            })
        });
        &VERSIONS[self as usize]
    }
}

pub(super) fn require(program: &str) {
    let found = env::split_paths(&env::var_os("PATH").unwrap())
        .any(|folder| folder.join(program).is_file());
    assert!(found || program.contains('/'), "{program} is not on PATH; run scripts/test");
}

pub struct Home {
    folder: TempDir,
    charts: AtomicUsize,
}

impl Home {
    /// A home with the plugin, and with no cluster unless it is a sandbox's.
    pub fn new() -> Self {
        let home = Self::empty();
        let plugin = home.path("plugins/rdiff");
        fs::create_dir_all(plugin.join("bin")).unwrap();
        for name in ["plugin.yaml", "plugin.complete"] {
            std::os::unix::fs::symlink(Path::new(ROOT).join(name), plugin.join(name)).unwrap();
        }
        std::os::unix::fs::symlink(BINARY, plugin.join("bin/helm-rdiff")).unwrap();
        home
    }

    /// A home with no plugin.
    pub fn empty() -> Self {
        Self { folder: TempDir::with_prefix("rdiff-home-").unwrap(), charts: AtomicUsize::new(0) }
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.folder.path().join(relative)
    }

    /// Writes a file, with its folders, and returns its path.
    pub fn write(&self, relative: &str, content: impl AsRef<[u8]>) -> String {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path.display().to_string()
    }

    /// Writes a shell script that may be run, and returns its path.
    pub fn script(&self, relative: &str, body: &str) -> String {
        let path = self.path(relative).display().to_string();
        // Another process writes it: while we held it open, a child of any thread could make it
        // busy.
        let writer = self.program("sh").args(["-c", r#"cat >"$0" && chmod +x "$0""#, &path]);
        writer.stdin(format!("#!/bin/sh\n{body}\n")).ok();
        path
    }

    /// Writes a chart of one template, and returns its path.
    pub fn chart(&self, template: &str) -> String {
        self.chart_of(&[("templates/all.yaml", template)])
    }

    /// Writes a chart of these files, to which it adds a Chart.yaml if they have none.
    pub fn chart_of(&self, files: &[(&str, &str)]) -> String {
        let folder = format!("chart-{}", self.charts.fetch_add(1, Ordering::Relaxed));
        for (name, content) in
            [("Chart.yaml", "apiVersion: v2\nname: example\nversion: 1.0.0\n")].iter().chain(files)
        {
            self.write(&format!("{folder}/{name}"), content);
        }
        self.path(&folder).display().to_string()
    }

    /// Commits all that is in a folder of this home, making it a repository first.
    pub fn commit(&self, folder: &str) {
        let git = || {
            self.program("git").args([
                "-C",
                folder,
                "-c",
                "user.name=test",
                "-c",
                "user.email=test@example.test",
            ])
        };
        git().line("init --quiet").ok();
        git().line("add --all").ok();
        git().line("commit --quiet --message base").ok();
    }

    /// Any program, run in this home with a clean environment.
    pub fn program(&self, program: &str) -> Run {
        require(program);
        Run::new(program, self.folder.path())
            .env("PATH", env::var_os("PATH").unwrap())
            .env("HOME", self.folder.path())
            .env("KUBECONFIG", self.path("kubeconfig"))
            .env("HELM_PLUGINS", self.path("plugins"))
            .env("HELM_CACHE_HOME", self.path("helm/cache"))
            .env("HELM_CONFIG_HOME", self.path("helm/config"))
            // Helm installs an archive under here, whatever HELM_PLUGINS says.
            .env("HELM_DATA_HOME", self.folder.path())
            // Helm and kubectl are short-lived, and collecting their garbage is a good part of the
            // tests' time.
            .env("GOGC", "400")
    }

    pub fn helm(&self, helm: Helm) -> Run {
        self.program(&helm.path())
    }

    /// `helm rdiff`.
    pub fn rdiff(&self, helm: Helm) -> Run {
        self.helm(helm).arg("rdiff")
    }

    /// The bare binary, which renders with `helm`.
    pub fn binary(&self, helm: Helm) -> Run {
        self.program(BINARY).env("HELM_BIN", helm.path())
    }

    pub fn kubectl(&self) -> Run {
        self.program("kubectl")
    }
}
