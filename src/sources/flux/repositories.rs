//! Copies of the git repositories, other than the checkout, that Flux's objects name.

use crate::flux::Origin;
use crate::io::memo::Memo;
use crate::io::{folders, git};
use anyhow::{Context, Result, ensure};
use std::path::PathBuf;
use std::sync::Arc;
use tempfile::TempDir;

pub struct Copy {
    pub root: PathBuf,
    pub commit: String,
    _folder: TempDir,
}

#[derive(Default)]
pub struct Repositories(Memo<Result<Arc<Copy>, String>>);

impl Repositories {
    pub async fn fetch(&self, origin: &Origin) -> Result<Arc<Copy>> {
        ensure!(origin.include.is_empty(), "a GitRepository's `include` is not supported");
        let name = format!("{} {:?}", origin.url, origin.revision);
        self.0.once(&name, fetch(origin)).await
    }
}

async fn fetch(origin: &Origin) -> Result<Copy> {
    let references = git::references(&origin.url).await?;
    let commit =
        origin.revision.commit_among(&references).context("nothing in it matches its `ref`")?;
    let folder = folders::scratch()?;
    let root = folder.path().canonicalize()?;
    git::export_remote(&origin.url, commit, &root).await?;
    Ok(Copy { root, commit: commit.to_owned(), _folder: folder })
}
