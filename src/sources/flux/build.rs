//! Has kustomize build one Kustomization's folder, in a mirror of the source that it may write to.

use super::build_inputs::{self, kustomization_in, within};
use crate::flux::{Kustomization, Object};
use crate::io::cache::Cache;
use crate::io::folders;
use crate::io::kustomize::{FILE_NAMES, Kustomize};
use crate::io::memo::Memo;
use crate::io::threads::cores;
use crate::object::{Value, items, json, sha256};
use crate::yaml;
use anyhow::{Context, Result, anyhow, ensure};
use ignore::WalkBuilder;
use ignore::gitignore::GitignoreBuilder;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use tokio::sync::Semaphore;

const IGNORE_FILE: &str = ".sourceignore";
/// What source-controller leaves out of a source with no patterns of its own, as far as it may end
/// in `.yaml`.
const LEFT_OUT: &str = ".github/\n.circleci/\n.travis.yml\n.gitlab-ci.yml\nappveyor.yml\n.drone.yml\n\
    cloudbuild.yaml\ncodeship-services.yml\ncodeship-steps.yml\n.goreleaser.yml\n.sops.yaml\n.flux.yaml";

/// A copy of a git repository, or the checkout itself.
#[derive(Clone)]
pub struct Source {
    pub root: PathBuf,
    /// The patterns of its `spec.ignore`.
    pub ignore: Option<String>,
}

/// An object before any substitution.
pub struct Document {
    pub text: String,
    pub object: Object,
}

pub struct Builder {
    cache: Cache,
    built: Memo<Result<Arc<[Document]>, String>>,
    turns: Semaphore,
}

impl Builder {
    pub fn new(cache: Cache) -> Self {
        Self { cache, built: Memo::default(), turns: Semaphore::new(cores()) }
    }

    /// `holds_secrets` says that a Secret's variables were put into the spec.
    pub async fn build(
        &self,
        source: &Source,
        spec: &Kustomization,
        holds_secrets: bool,
    ) -> Result<Arc<[Document]>> {
        let root = &source.root;
        let build = async {
            let folder = within(root, &root.join(spec.path.trim_start_matches('/')))?;
            let file = kustomization(source, &folder, spec)?;
            let version = &Kustomize::find().await?.version;
            let digest = build_inputs::digest(root, &folder, &file)?;
            let Some(digest) = digest.map(|own| sha256(format!("{version}{own}").as_bytes()))
            else {
                return documents(&self.run(root, &folder, &file).await?);
            };
            let once = async {
                let text = match self.cache.get("builds", &digest) {
                    Some(bytes) => String::from_utf8(bytes)?,
                    None => {
                        let text = self.run(root, &folder, &file).await?;
                        if !holds_secrets && !text.contains("\nkind: Secret\n") {
                            self.cache.put("builds", &digest, text.as_bytes());
                        }
                        text
                    }
                };
                documents(&text)
            };
            let once = async { once.await.map_err(|error| relative(&error, root)) };
            self.built.get(&digest, once).await.map_err(|error| anyhow!(error))
        };
        build.await.map_err(|error| anyhow!(relative(&error, root)))
    }

    async fn run(&self, root: &Path, folder: &Path, file: &Value) -> Result<String> {
        let _turn = self.turns.acquire().await;
        let mirror = folders::Mirror::of(root, folder, &FILE_NAMES)?;
        let built = Kustomize::find().await?.build(&mirror.folder, file, &[]).await;
        built.map_err(|error| anyhow!(relative(&error.into(), &mirror.root)))
    }
}

fn relative(error: &anyhow::Error, root: &Path) -> String {
    format!("{error:#}").replace(&format!("{}/", root.display()), "")
}

/// The folder's own file or a generated one, with the Kustomization's settings.
fn kustomization(source: &Source, folder: &Path, spec: &Kustomization) -> Result<Value> {
    let mut file = match kustomization_in(folder)? {
        Some(Value::Object(own)) => own,
        Some(Value::Null) => Default::default(),
        Some(_) => return Err(anyhow!("the kustomization in {} is no map", folder.display())),
        None => {
            [("resources".to_owned(), json!(manifests_in(source, folder)?))].into_iter().collect()
        }
    };
    let mut spec = spec.clone();
    if spec.ignore_missing_components {
        spec.components.retain(|path| folder.join(path).exists());
    }
    spec.edit(&mut file);
    if file.get("resources").is_none_or(|listed| items(listed).is_empty()) {
        // kustomize refuses a file that asks for nothing.
        file.get_or_insert("sortOptions", json!({"order": "legacy"}));
    }
    Ok(file.into())
}

/// Every YAML file below a folder. A folder with a kustomization of its own is one entry.
fn manifests_in(source: &Source, folder: &Path) -> Result<Vec<String>> {
    let mut patterns = GitignoreBuilder::new(&source.root);
    let mut above = folder.ancestors().take_while(|own| own.starts_with(&source.root));
    let defaults = if above.any(|own| own.join(IGNORE_FILE).exists()) { "" } else { LEFT_OUT };
    for line in source.ignore.as_deref().unwrap_or(defaults).lines().chain([".git/"]) {
        patterns.add_line(None, line)?;
    }
    let (patterns, start) = (patterns.build()?, folder.to_owned());
    let has_own = |path: &Path| FILE_NAMES.iter().any(|name| path.join(name).is_file());
    let is_wanted = move |entry: &ignore::DirEntry| {
        let is_within_another =
            entry.path().parent().is_some_and(|own| own != start && has_own(own));
        !is_within_another && !patterns.matched(entry.path(), entry.path().is_dir()).is_ignore()
    };
    let mut walk = WalkBuilder::new(folder);
    walk.hidden(false).ignore(false).add_custom_ignore_filename(IGNORE_FILE);
    let mut names = Vec::new();
    for entry in walk.filter_entry(is_wanted).sort_by_file_name(Ord::cmp).build() {
        let path = entry?.into_path();
        let is_yaml =
            path.is_file() && path.extension().is_some_and(|own| own == "yaml" || own == "yml");
        if is_yaml || has_own(&path) {
            names.push(format!("./{}", path.strip_prefix(folder)?.display()));
        }
    }
    Ok(names)
}

/// kustomize writes each separator on a line of its own, and indents any text that has one.
fn documents(text: &str) -> Result<Arc<[Document]>> {
    let document = |text: &str| {
        let text = format!("{}\n", text.strip_suffix('\n').unwrap_or(text));
        let body = yaml::load_first(&text).context("cannot read what kustomize built")?;
        ensure!(body.is_object(), "kustomize built something that is no object");
        Ok(Document { object: Object::new(body), text })
    };
    let pieces =
        text.split_inclusive("\n---\n").map(|piece| piece.strip_suffix("---\n").unwrap_or(piece));
    pieces.filter(|piece| !piece.trim().is_empty()).map(document).collect()
}
