//! Has Helm download charts, with the user's own credentials.

use super::{ChartSource, Error, Helm};
use crate::io::folders;
use crate::object::{Value, items};
use std::path::{Path, PathBuf};
use tempfile::TempDir;

/// A chart on this machine. A pulled one is deleted with this value.
pub struct LocalChart {
    pub path: PathBuf,
    /// That of its manifest, if it came from a registry.
    pub digest: Option<String>,
    download: Option<TempDir>,
}

impl LocalChart {
    pub fn is_pulled(&self) -> bool {
        self.download.is_some()
    }
}

impl Helm {
    /// Finds a chart as `helm upgrade` would, having Helm pull it if it is not a local path.
    pub async fn locate(&self, chart: &str, source: &ChartSource) -> Result<LocalChart, Error> {
        if source.repository.is_none()
            && (Path::new(chart).exists() || chart.starts_with(['.', '/']))
        {
            return Ok(LocalChart { path: chart.into(), digest: None, download: None });
        }
        self.pull(chart, source).await
    }

    pub async fn pull(&self, chart: &str, source: &ChartSource) -> Result<LocalChart, Error> {
        let folder = folders::scratch()?;
        let mut command = self.command("pull");
        command.args(source.flags()).arg(format!("--destination={}", folder.path().display()));
        let process = self.start(command.args(["--", chart]), Vec::new())?;
        let output = self.finish(process, "pull", &[]).await?;
        // Helm's versions print it to one stream or the other.
        let said = [output.stdout, output.stderr].join(&b'\n');
        let said = String::from_utf8_lossy(&said);
        let digest = said.lines().find_map(|line| line.strip_prefix("Digest: ")).map(str::to_owned);
        let mut files = std::fs::read_dir(&folder)?.filter_map(|entry| Some(entry.ok()?.path()));
        let path = files
            .find(|path| path.extension().is_none_or(|extension| extension != "prov"))
            .ok_or(Error::Unexpected("pull"))?;
        Ok(LocalChart { path, digest, download: Some(folder) })
    }

    /// The name under which the user has added this repository, with its index brought up to date.
    /// Helm sends a repository's credentials only when it is called by that name.
    pub async fn refreshed_repository(&self, url: &str) -> Option<String> {
        let listed = self.run("repo", &["list".into(), "--output=json".into()]).await.ok()?;
        let listed: Value = serde_json::from_slice(&listed).ok()?;
        let has_url = |entry: &&Value| {
            entry["url"]
                .as_str()
                .is_some_and(|own| own.trim_end_matches('/') == url.trim_end_matches('/'))
        };
        let name = items(&listed).iter().find(has_url)?["name"].as_str()?.to_owned();
        let update = ["update".into(), "--".into(), name.clone()];
        self.run("repo", &update).await.ok().map(|_| name)
    }

    /// Writes into the chart's folder, so it is only for a copy of our own.
    pub async fn build_dependencies(&self, chart: &Path) -> Result<(), Error> {
        let command = if chart.join("Chart.lock").exists() { "build" } else { "update" };
        self.run("dependency", &[command.into(), "--".into(), chart.display().to_string()])
            .await
            .map(drop)
    }
}
