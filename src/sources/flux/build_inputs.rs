//! Finds the files that a kustomize build reads, to tell when it must give the same again.

use crate::io::kustomize::FILE_NAMES;
use crate::object::{Fingerprint, Value, leaves};
use crate::yaml;
use anyhow::{Context, Result, ensure};
use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

/// The keys of a kustomization that name files or folders, in lower case.
const NAMING: [&str; 10] = [
    "resources",
    "bases",
    "components",
    "crds",
    "configurations",
    "patchesstrategicmerge",
    "path",
    "files",
    "envs",
    "env",
];
/// What these name may name more files, in forms of its own.
const OPEN_ENDED: [&str; 4] = ["transformers", "generators", "validators", "helmcharts"];

/// The kustomization file of a folder, if it has one.
pub fn kustomization_in(folder: &Path) -> Result<Option<Value>> {
    let Some(name) = FILE_NAMES.iter().find(|name| folder.join(name).is_file()) else {
        return Ok(None);
    };
    let bytes = fs::read(folder.join(name))?;
    let file = yaml::decode(&bytes).and_then(|text| yaml::load_first(&text));
    Ok(Some(file.with_context(|| format!("cannot read {}", folder.join(name).display()))?))
}

/// A path of a source, as long as it stays within it. Flux reads nothing outside.
pub fn within(root: &Path, path: &Path) -> Result<PathBuf> {
    let shown = path.strip_prefix(root).unwrap_or(path).display();
    let settled = path.canonicalize().with_context(|| format!("cannot find {shown}"))?;
    ensure!(settled.starts_with(root), "{shown} leads out of the repository");
    Ok(settled)
}

/// A digest of a kustomization and of all that it reads. `None` if some of that is remote or
/// unknown.
pub fn digest(root: &Path, folder: &Path, file: &Value) -> Result<Option<String>> {
    let mut search =
        Search { root, seen: HashSet::new(), print: Fingerprint::default(), is_whole: true };
    search.add_kustomization(folder, file)?;
    Ok(search.is_whole.then(|| search.print.finish()))
}

struct Search<'a> {
    root: &'a Path,
    seen: HashSet<PathBuf>,
    print: Fingerprint,
    is_whole: bool,
}

impl Search<'_> {
    fn add_kustomization(&mut self, folder: &Path, file: &Value) -> Result<()> {
        self.print.add(file.to_string());
        for (place, value) in leaves(file) {
            let keys: Vec<String> = place.fields().map(str::to_lowercase).collect();
            let (Some(first), Some(last), Some(text)) = (keys.first(), keys.last(), value.as_str())
            else {
                continue;
            };
            self.is_whole &= !OPEN_ENDED.contains(&first.as_str());
            let is_metadata =
                first.contains("label") || keys.iter().any(|key| key.ends_with("annotations"));
            if NAMING.contains(&last.as_str()) && !is_metadata && !text.contains('\n') {
                let path =
                    text.split_once('=').filter(|_| last == "files").map_or(text, |pair| pair.1);
                self.add_path(&folder.join(path))?;
            }
        }
        Ok(())
    }

    fn add_path(&mut self, path: &Path) -> Result<()> {
        if !path.exists() {
            self.is_whole = false;
            return Ok(());
        }
        let path = within(self.root, path)?;
        self.print.add(path.strip_prefix(self.root)?.as_os_str().as_encoded_bytes());
        if !self.seen.insert(path.clone()) {
            return Ok(());
        }
        if path.is_file() {
            self.print.add(fs::read(&path)?);
        } else if let Some(file) = kustomization_in(&path)? {
            self.add_kustomization(&path, &file)?;
        }
        Ok(())
    }
}
