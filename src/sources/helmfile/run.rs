//! Runs helmfile, and finds out what it would have Helm do with each release.

use super::call::{Call, FOLDER_VARIABLE, Folder, Note, Setting};
use super::stand_in;
use super::state::{self, Entry, Key};
use crate::io::folders;
use crate::io::helm::{HELM_DIFF_VERSION, Helm, plugins_named};
use crate::io::process::{Process, spare_collections};
use crate::object::Value;
use anyhow::{Context, Result, bail};
use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Stdio;
use tempfile::TempDir;
use tokio::process::Command;

/// How much of the end of helmfile's output an error quotes.
const QUOTED_LINES: usize = 12;

pub struct Helmfile {
    /// The flags that every command of helmfile's takes, without the selectors.
    pub flags: Vec<String>,
    pub selectors: Vec<String>,
    pub diff_flags: Vec<String>,
    pub environment: String,
    pub helm: Helm,
}

/// The temporary charts of the calls are deleted with this.
pub struct Listing {
    pub releases: Vec<Release>,
    pub decrypted: Vec<Value>,
    _folder: TempDir,
}

pub struct Release {
    pub entry: Entry,
    pub fate: Fate,
}

pub enum Fate {
    Upgraded(Call),
    Uninstalled,
    /// In helmfile's words, which may quote secrets.
    Failed(String),
}

struct Run<'a> {
    helmfile: &'a Helmfile,
    place: &'a Path,
    folder: Folder,
    plugins: String,
    calls: BTreeMap<Key, Call>,
    failures: BTreeMap<Key, String>,
    broken_repositories: BTreeMap<String, String>,
    decrypted: Vec<Value>,
}

impl Helmfile {
    /// Runs it in the folder `place`. Fails only if the helmfile itself cannot be read.
    pub async fn list(&self, place: &Path) -> Result<Listing> {
        let temporary = folders::scratch()?;
        let mut run = Run::prepare(self, place, Folder(temporary.path().to_owned())).await?;
        let mut entries = run.entries(&self.selectors).await?;
        if let Err(error) = run.diff(&self.selectors).await? {
            run.isolate_failures(&entries, error).await?;
        }
        // `--include-needs` brings in releases that no selector names.
        if run.calls.keys().any(|key| !entries.iter().any(|entry| entry.key == *key)) {
            let is_added = |entry: &Entry| {
                run.calls.contains_key(&entry.key)
                    && !entries.iter().any(|own| own.key == entry.key)
            };
            let added: Vec<Entry> = run.entries(&[]).await?.into_iter().filter(is_added).collect();
            entries.extend(added);
        }
        let releases =
            entries.into_iter().map(|entry| Release { fate: run.fate_of(&entry), entry }).collect();
        if let Some(key) = run.calls.keys().next() {
            bail!("helmfile diffs the release {}, which `helmfile build` does not list", key.name);
        }
        Ok(Listing { releases, decrypted: run.decrypted, _folder: temporary })
    }
}

impl<'a> Run<'a> {
    async fn prepare(helmfile: &'a Helmfile, place: &'a Path, folder: Folder) -> Result<Self> {
        let (version, mut plugins) =
            tokio::try_join!(helmfile.helm.version(), helmfile.helm.plugins_path())?;
        let helm = Path::new(&helmfile.helm.binary);
        let helm = if helm.components().count() > 1 {
            std::path::absolute(helm)?
        } else {
            helm.to_owned()
        };
        folder.prepare(&Setting {
            helm: helm.display().to_string(),
            plugins: plugins.clone(),
            version: format!("v{version}\n"),
        })?;
        std::os::unix::fs::symlink(std::env::current_exe()?, folder.0.join(stand_in::NAME))?;
        // Before it passes certain flags, helmfile looks for the version of a plugin named `diff`.
        if std::env::split_paths(&plugins)
            .all(|installed| plugins_named(&installed, "diff").is_empty())
        {
            let own = folder.0.join("plugins");
            fs::create_dir_all(own.join("diff"))?;
            fs::write(
                own.join("diff/plugin.yaml"),
                format!("name: diff\nversion: {HELM_DIFF_VERSION}\ncommand: \"false\"\n"),
            )?;
            plugins = format!("{plugins}:{}", own.display());
        }
        let (calls, failures, broken_repositories, decrypted) = Default::default();
        Ok(Self {
            helmfile,
            place,
            folder,
            plugins,
            calls,
            failures,
            broken_repositories,
            decrypted,
        })
    }

    /// The inner error is helmfile's own message.
    async fn helmfile(
        &self,
        selectors: &[String],
        arguments: &[String],
    ) -> Result<Result<String, String>> {
        let mut command = Command::new("helmfile");
        command.current_dir(self.place).envs(self.helmfile.helm.environment.iter().cloned());
        command
            .env(FOLDER_VARIABLE, &self.folder.0)
            .env("TMPDIR", self.folder.temporary())
            .env("HELM_PLUGINS", &self.plugins);
        command.env("HELMFILE_UPGRADE_NOTICE_DISABLED", "1").env_remove("HELMFILE_TEMPDIR");
        spare_collections(&mut command);
        command.env_remove("HELMFILE_USE_HELM_STATUS_TO_CHECK_RELEASE_EXISTENCE");
        command
            .args(&self.helmfile.flags)
            .args(selectors.iter().map(|selector| format!("--selector={selector}")));
        command
            .args(["--no-color", "--log-level=warn", "--helm-binary"])
            .arg(self.folder.0.join(stand_in::NAME));
        command.args(arguments).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let process =
            Process::start(&mut command).context("cannot run helmfile; is it on PATH?")?;
        let output = process.output(&[]).await?;
        if output.status.success() {
            return Ok(Ok(String::from_utf8_lossy(&output.stdout).into_owned()));
        }
        let stand_in = self.folder.0.join(stand_in::NAME).display().to_string();
        Ok(Err(gist(&String::from_utf8_lossy(&output.stderr).replace(&stand_in, "helm"))))
    }

    async fn entries(&self, selectors: &[String]) -> Result<Vec<Entry>> {
        match self.helmfile(selectors, &["build".to_owned()]).await? {
            Ok(printed) => state::entries(&printed, &self.helmfile.environment),
            Err(error) => bail!("helmfile failed: {error}"),
        }
    }

    async fn diff(&mut self, selectors: &[String]) -> Result<Result<(), String>> {
        let arguments = [&["diff".to_owned()], self.helmfile.diff_flags.as_slice()].concat();
        let outcome = self.helmfile(selectors, &arguments).await?;
        for note in self.folder.take_notes()? {
            match note {
                Note::Diff(call) => drop(self.calls.insert(key_of(&call), call)),
                Note::Decrypted(values) => self.decrypted.push(values),
                Note::RepositoryFailed { name, error } => {
                    drop(self.broken_repositories.insert(name, error))
                }
            }
        }
        Ok(outcome.map(drop))
    }

    /// One release that helmfile cannot prepare stops all of its file. So the releases that were
    /// not reached are tried again in ever smaller groups.
    async fn isolate_failures(&mut self, entries: &[Entry], error: String) -> Result<()> {
        let mut failed: Vec<(Vec<&Entry>, String)> =
            vec![(entries.iter().filter(|entry| entry.is_wanted()).collect(), error)];
        while let Some((tried, error)) = failed.pop() {
            let mut unreached = tried.clone();
            unreached.retain(|entry| !self.calls.contains_key(&entry.key));
            if let ([only], [_]) = (unreached.as_slice(), tried.as_slice()) {
                self.failures.insert(only.key.clone(), error);
                continue;
            }
            for half in unreached.chunks(unreached.len().div_ceil(2).max(1)) {
                let selectors: Vec<String> = half.iter().map(|entry| entry.selector()).collect();
                if let Err(error) = self.diff(&selectors).await? {
                    failed.push((half.to_vec(), error));
                }
            }
        }
        Ok(())
    }

    fn fate_of(&mut self, entry: &Entry) -> Fate {
        let call = self.calls.remove(&entry.key);
        let repository = entry.settings["chart"].as_str().and_then(|chart| chart.split_once('/'));
        // An index from an earlier run may still be there, and would give an outdated chart.
        let broken = repository.and_then(|(name, _)| self.broken_repositories.get(name));
        match (call, broken, self.failures.remove(&entry.key)) {
            _ if !entry.is_wanted() => Fate::Uninstalled,
            (_, Some(error), _) => {
                Fate::Failed(format!("cannot reach the chart's repository: {error}"))
            }
            (Some(call), ..) => Fate::Upgraded(call),
            (.., Some(error)) => Fate::Failed(format!("helmfile failed: {error}")),
            _ => {
                Fate::Failed("helmfile lists this release, but did not hand it to Helm".to_owned())
            }
        }
    }
}

fn key_of(call: &Call) -> Key {
    let [context, namespace] = ["--kube-context", "--namespace"]
        .map(|flag| call.flag(flag).unwrap_or_default().to_owned());
    Key { context, namespace, name: call.release().unwrap_or_default().to_owned() }
}

/// Of a program that failed, helmfile prints the arguments and then the output twice.
fn gist(stderr: &str) -> String {
    let (head, output) = match stderr
        .split_once("\nPATH:")
        .or_else(|| stderr.split_once("\nCOMMAND:"))
    {
        Some((head, rest)) => (head, rest.rsplit_once("OUTPUT:").map_or("", |(_, output)| output)),
        None => (stderr, ""),
    };
    let lines: Vec<&str> =
        head.lines().chain(output.lines()).map(str::trim).filter(|line| !line.is_empty()).collect();
    lines[lines.len().saturating_sub(QUOTED_LINES)..].join("\n")
}
