//! `--base`: a copy of the checkout as it was at a git revision.

use crate::io::git::Checkout;
use crate::io::helm::{HeldFile, Helm};
use crate::io::{files, folders};
use crate::object::{Value, items};
use crate::pipeline::ChartSpec;
use crate::yaml;
use anyhow::{Context, Result};
use std::fs;
use std::path::{Path, PathBuf};
use tempfile::TempDir;

/// The copy is deleted with this.
pub struct Base {
    /// The revision as the user named it.
    pub name: String,
    pub commit: String,
    checkout: PathBuf,
    copy: PathBuf,
    _folder: TempDir,
}

impl Base {
    /// Of the checkout around `folder`.
    pub async fn export(name: &str, folder: &Path) -> Result<Self> {
        let export = async {
            let checkout = Checkout::around(folder).await?;
            let commit = checkout.commit(name).await?;
            let temporary = folders::scratch()?;
            let copy = temporary
                .path()
                .canonicalize()?
                .join(checkout.root.file_name().unwrap_or("base".as_ref()));
            fs::create_dir(&copy)?;
            let ((), ignored) =
                tokio::try_join!(checkout.export(&commit, &copy), checkout.ignored())?;
            let base = Self {
                name: name.to_owned(),
                commit,
                checkout: checkout.root,
                copy,
                _folder: temporary,
            };
            base.link_neighbours()?;
            ignored.iter().try_for_each(|path| base.add_ignored(path))?;
            anyhow::Ok(base)
        };
        export.await.with_context(|| format!("cannot get the files of --base {name}"))
    }

    /// The top folder of the copy.
    pub fn top(&self) -> &Path {
        &self.copy
    }

    /// A relative path may lead out of the checkout, as to `../secrets`.
    fn link_neighbours(&self) -> std::io::Result<()> {
        let neighbours = self.checkout.parent().and_then(|parent| fs::read_dir(parent).ok());
        for neighbour in
            neighbours.into_iter().flatten().flatten().filter(|entry| entry.path() != self.checkout)
        {
            std::os::unix::fs::symlink(
                neighbour.path(),
                self.copy.with_file_name(neighbour.file_name()),
            )?;
        }
        Ok(())
    }

    /// Git does not know what an ignored file was, so it is taken to have been the same.
    fn add_ignored(&self, path: &Path) -> std::io::Result<()> {
        let (own, copied) = (self.checkout.join(path), self.copy.join(path));
        let Some(parent) = copied.parent().filter(|_| copied.symlink_metadata().is_err()) else {
            return Ok(());
        };
        let is_in_chart = path
            .ancestors()
            .skip(1)
            .take(2)
            .any(|folder| self.copy.join(folder).join("Chart.yaml").exists());
        let is_dependency = path.iter().any(|part| part == "charts" || part == "Chart.lock");
        if is_in_chart && is_dependency {
            // Helm may build the dependencies anew, and must not do that through a link.
            folders::copy(&own, &copied)
        } else if parent.exists() {
            std::os::unix::fs::symlink(own, &copied)
        } else {
            Ok(())
        }
    }

    /// Where the copy has a path of the checkout. `None` for a path outside of it.
    pub fn copy_of(&self, path: &Path) -> Option<PathBuf> {
        // The file itself may be a link that led elsewhere at the base.
        let path = std::path::absolute(path).ok()?;
        let settled = match (path.parent(), path.file_name()) {
            (Some(parent), Some(name)) => parent.canonicalize().ok()?.join(name),
            _ => path.canonicalize().ok()?,
        };
        Some(self.copy.join(settled.strip_prefix(&self.checkout).ok()?))
    }

    /// The checkout's path for one of the copy.
    pub fn original_of(&self, copied: &Path) -> Option<PathBuf> {
        Some(self.checkout.join(copied.canonicalize().ok()?.strip_prefix(&self.copy).ok()?))
    }

    /// The spec with its chart and its files as the base has them, and equal to `spec` if they are
    /// the same. `None` if the base lacks the chart.
    pub async fn spec_of(&self, spec: &ChartSpec, helm: &Helm) -> Result<Option<ChartSpec>> {
        let mut base = spec.clone();
        let chart = Path::new(&spec.chart);
        if let Some(copied) =
            self.copy_of(chart).filter(|_| spec.source.repository.is_none() && chart.exists())
        {
            if !copied.exists() {
                return Ok(None);
            }
            if !self.settle_chart(chart, &copied, helm).await? {
                base.chart = copied.display().to_string();
            }
        }
        for name in spec.values.files.iter().cloned().chain(spec.values.set_file_names()) {
            let own = Path::new(&name);
            let Some(copied) =
                self.copy_of(own).filter(|copied| own.is_file() && !folders::are_same(own, copied))
            else {
                continue;
            };
            // A file that the base lacks gave no values there.
            let bytes = if copied.exists() { files::read(&copied, u64::MAX)? } else { Vec::new() };
            base.values.held.insert(name, HeldFile { bytes: bytes.into(), is_generated: false });
        }
        Ok(Some(base))
    }

    /// Gives the copy of a chart the dependencies that it asks for, and says whether it is the same
    /// as the checkout's.
    pub async fn settle_chart(&self, own: &Path, copied: &Path, helm: &Helm) -> Result<bool> {
        if self.has_stale_dependencies(own, copied).await? {
            let built = helm.build_dependencies(copied).await;
            built.with_context(|| {
                format!("cannot fetch the chart's dependencies as {} has them", self.name)
            })?;
            return Ok(false);
        }
        Ok(folders::are_same(own, copied))
    }

    /// The packages in the copy that git ignores are the checkout's, which may be of other
    /// versions.
    async fn has_stale_dependencies(&self, own: &Path, copied: &Path) -> Result<bool> {
        let read = |file: PathBuf| -> Value {
            fs::read_to_string(file)
                .ok()
                .and_then(|text| yaml::load_first(&text).ok())
                .unwrap_or_default()
        };
        let listed = |chart: &Path| {
            ["Chart.yaml", "Chart.lock"].map(|name| read(chart.join(name))["dependencies"].take())
        };
        let ([wanted, locked], own_lists) = (listed(copied), listed(own));
        let mut local = items(&wanted)
            .iter()
            .filter_map(|entry| entry["repository"].as_str()?.strip_prefix("file://"));
        let is_changed = local.any(|path| !folders::are_same(&own.join(path), &copied.join(path)));
        if items(&wanted).is_empty() || (!is_changed && [wanted, locked] == own_lists) {
            return Ok(false);
        }
        let packages = own.canonicalize()?.join("charts");
        let ignored = Checkout { root: self.checkout.clone() }.ignored().await?;
        let has_ignored_packages =
            ignored.iter().any(|path| self.checkout.join(path).starts_with(&packages));
        Ok(has_ignored_packages || !copied.join("charts").exists())
    }
}
