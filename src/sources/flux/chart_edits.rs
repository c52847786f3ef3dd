//! Makes a copy of a chart as Flux packs it: with its dependencies, a longer version, and other
//! defaults.

use crate::io::folders::{self, Mirror};
use crate::io::helm::Helm;
use crate::object::{Value, items};
use crate::yaml::located::{self, Node};
use crate::{io, yaml};
use anyhow::{Context, Result};
use std::fs;
use std::path::{Path, PathBuf};
use tempfile::TempDir;

/// A chart in a folder of our own, which is deleted with this.
pub struct Draft {
    pub folder: PathBuf,
    _home: TempDir,
}

impl Draft {
    pub fn of_archive(packed: &[u8]) -> Result<Self> {
        let home = folders::scratch()?;
        io::chart::unpack(packed, home.path())?;
        // Helm heeds it in a folder, and did so already when it made the archive.
        let _ = fs::remove_file(home.path().join(".helmignore"));
        Ok(Self { folder: home.path().to_owned(), _home: home })
    }

    /// The copy lies in a mirror of its repository, where its `file://` dependencies are.
    pub async fn of_folder(root: &Path, folder: &Path, helm: &Helm) -> Result<Self> {
        let mirror = Mirror::around(root, folder)?;
        folders::copy(folder, &mirror.folder)?;
        let draft = Self { folder: mirror.folder, _home: mirror.home };
        draft.add_dependencies(helm).await.context("cannot fetch the chart's dependencies")?;
        Ok(draft)
    }

    async fn add_dependencies(&self, helm: &Helm) -> Result<()> {
        let chart = io::chart::load_without_crds(&self.folder)?;
        let is_present = |name: &str, range: &str| {
            let rules = crate::model::helm_behaviour::HelmBehaviour::most_lenient();
            let fits =
                |version: &str| range.is_empty() || crate::values::covers(range, version, &rules);
            chart.subcharts.iter().any(|own| own.name == name && fits(&own.version))
        };
        if chart.dependencies.iter().flatten().all(|own| is_present(&own.name, &own.range)) {
            return Ok(());
        }
        // Helm builds from a lock only with repositories that the user has added. So it is asked to
        // update instead, with each dependency pinned.
        let (file, lock) = (self.folder.join("Chart.yaml"), self.folder.join("Chart.lock"));
        let (text, locked) =
            (fs::read_to_string(&file)?, fs::read_to_string(&lock).unwrap_or_default());
        let locked = yaml::load_first(&locked)?;
        if !items(&locked["dependencies"]).is_empty() {
            let pinned = crate::object::json!({
                "apiVersion": "v2", "name": chart.name, "version": chart.version,
                "dependencies": with_aliases(&locked["dependencies"]),
            });
            fs::write(&file, pinned.to_string())?;
            fs::remove_file(&lock)?;
        }
        helm.build_dependencies(&self.folder).await?;
        Ok(fs::write(&file, text)?)
    }

    /// Its name and version.
    pub fn label(&self) -> Result<(String, String)> {
        let text =
            fs::read(self.folder.join("Chart.yaml")).context("the chart has no Chart.yaml")?;
        let metadata = yaml::load_first(&yaml::decode(&text)?).context("cannot read Chart.yaml")?;
        let [name, version] =
            ["name", "version"].map(|key| crate::object::text_of(&metadata[key]).into_owned());
        Ok((name, version))
    }

    /// Replaces what follows the `+` of its version. The rest of the file stays as it is.
    pub fn set_build(&self, build: &str) -> Result<()> {
        let file = self.folder.join("Chart.yaml");
        let mut text = yaml::decode(&fs::read(&file)?)?.into_owned();
        let span = match located::read(&text).into_iter().next() {
            Some(Node::Map(members)) => members.into_iter().find_map(|member| match member {
                (key, Node::Scalar { span, .. }) if key == "version" => Some(span),
                _ => None,
            }),
            _ => None,
        };
        let span = span.context("Chart.yaml has no version")?;
        // Flux parses the version and prints it again, which drops a `v`.
        let plain =
            text[span.clone()].trim_start_matches('v').split('+').next().unwrap_or_default();
        let version = format!("{plain}+{build}");
        text.replace_range(span, &version);
        Ok(fs::write(file, text)?)
    }

    pub fn set_defaults(&self, values: &Value) -> Result<()> {
        Ok(fs::write(self.folder.join("values.yaml"), yaml::print::document(values))?)
    }
}

/// A lock lists a chart once for each of its aliases, and Helm refuses a name that comes twice.
fn with_aliases(locked: &Value) -> Vec<Value> {
    let mut all = items(locked).to_vec();
    for (number, entry) in all.iter_mut().filter(|entry| entry.is_object()).enumerate() {
        entry["alias"] = format!("alias-{number}").into();
    }
    all
}
