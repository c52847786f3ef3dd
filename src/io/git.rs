//! Copies a revision of a local or remote git repository into a folder. It writes nothing to the
//! repository or its checkout.

use super::folders;
use super::process::{DEFAULT_TIMEOUT, Process};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use tokio::process::Command;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot run git: {0}")]
    Io(#[from] std::io::Error),
    #[error("git failed: {0}")]
    Failed(String),
    #[error("git has no revision {0:?} here. In a shallow clone, fetch it first")]
    NoRevision(String),
}

/// A checkout, by its top folder.
pub struct Checkout {
    pub root: PathBuf,
}

async fn git(folder: &Path, index: Option<&Path>, arguments: &[&str]) -> Result<Vec<u8>, Error> {
    let mut command = Command::new("git");
    command
        .current_dir(folder)
        // Inside a git hook, these name the user's own repository.
        .env_remove("GIT_DIR")
        .env_remove("GIT_WORK_TREE")
        .env_remove("GIT_INDEX_FILE")
        .envs([("GIT_OPTIONAL_LOCKS", "0"), ("GIT_TERMINAL_PROMPT", "0")])
        .envs(index.map(|index| ("GIT_INDEX_FILE", index)));
    command.args([
        "-c",
        "core.splitIndex=false",
        "-c",
        "core.sparseCheckout=false",
        "-c",
        "core.hooksPath=/dev/null",
    ]);
    command.args(arguments).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let output = Process::start(&mut command)?.output(&[]).await?;
    if output.status.success() {
        Ok(output.stdout)
    } else {
        Err(Error::Failed(String::from_utf8_lossy(&output.stderr).trim().to_owned()))
    }
}

fn path_of(bytes: &[u8]) -> PathBuf {
    OsStr::from_bytes(bytes).into()
}

/// Runs git against a repository that a file of the user's names, by the protocols that Flux
/// allows.
async fn ask_remote(folder: &Path, arguments: &[&str]) -> Result<Vec<u8>, Error> {
    let allowed = ["allow=never", "https.allow=always", "http.allow=always", "ssh.allow=always"];
    let settings = allowed.map(|setting| format!("protocol.{setting}"));
    let words: Vec<&str> = settings
        .iter()
        .flat_map(|setting| ["-c", setting])
        .chain(arguments.iter().copied())
        .collect();
    let answer = tokio::time::timeout(DEFAULT_TIMEOUT * 10, git(folder, None, &words)).await;
    answer.map_err(|_| Error::Failed("the repository did not answer in time".to_owned()))?
}

/// The hash and the name of each of a remote repository's references.
pub async fn references(url: &str) -> Result<Vec<(String, String)>, Error> {
    let listed = ask_remote(folders::scratch()?.path(), &["ls-remote", "--", url]).await?;
    let pair =
        |line: &str| line.split_once('\t').map(|(hash, name)| (hash.to_owned(), name.to_owned()));
    Ok(String::from_utf8_lossy(&listed).lines().filter_map(pair).collect())
}

pub async fn export_remote(url: &str, commit: &str, into: &Path) -> Result<(), Error> {
    let folder = folders::scratch()?;
    let clone = Checkout { root: folder.path().to_owned() };
    git(&clone.root, None, &["init", "--quiet"]).await?;
    ask_remote(&clone.root, &["fetch", "--quiet", "--depth=1", "--", url, commit]).await?;
    clone.export("FETCH_HEAD", into).await
}

impl Checkout {
    pub async fn around(folder: &Path) -> Result<Self, Error> {
        let root = git(folder, None, &["rev-parse", "--show-toplevel"]).await?;
        Ok(Self { root: path_of(root.trim_ascii_end()).canonicalize()? })
    }

    /// The hash of the commit that a name stands for.
    pub async fn commit(&self, name: &str) -> Result<String, Error> {
        let arguments =
            ["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{name}^{{commit}}")];
        match git(&self.root, None, &arguments).await {
            Ok(hash) => Ok(String::from_utf8_lossy(&hash).trim().to_owned()),
            Err(Error::Failed(_)) => Err(Error::NoRevision(name.to_owned())),
            Err(error) => Err(error),
        }
    }

    /// Writes the files of a commit as a checkout would have them, with those of the submodules
    /// that are checked out here.
    pub async fn export(&self, commit: &str, into: &Path) -> Result<(), Error> {
        let scratch = tempfile::tempdir()?;
        let index = scratch.path().join("index");
        git(&self.root, Some(&index), &["read-tree", commit]).await?;
        let prefix = format!("--prefix={}/", into.display());
        git(&self.root, Some(&index), &["checkout-index", "--all", &prefix]).await?;
        if !into.join(".gitmodules").exists() {
            return Ok(());
        }
        let entries = git(&self.root, Some(&index), &["ls-files", "--stage", "-z"]).await?;
        for entry in String::from_utf8_lossy(&entries)
            .split('\0')
            .filter_map(|line| line.strip_prefix("160000 "))
        {
            let (Some((commit, _)), Some((_, path))) =
                (entry.split_once(' '), entry.split_once('\t'))
            else {
                continue;
            };
            let submodule = Self { root: self.root.join(path) };
            if submodule.root.join(".git").exists() {
                Box::pin(submodule.export(commit, &into.join(path))).await?;
            }
        }
        Ok(())
    }

    /// The files that git is told to ignore, from the top folder. A folder stands for all in it.
    pub async fn ignored(&self) -> Result<Vec<PathBuf>, Error> {
        let arguments =
            ["ls-files", "--others", "--ignored", "--exclude-standard", "--directory", "-z"];
        let listed = git(&self.root, None, &arguments).await?;
        let paths = listed.split(|byte| *byte == 0).filter(|path| !path.is_empty());
        Ok(paths.map(|path| path_of(path).components().collect()).collect())
    }
}
