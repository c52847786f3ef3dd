//! Gets the chart that source-controller and helm-controller would hand to Helm.

use super::build_inputs::within;
use super::chart_edits::Draft;
use super::cluster::Cluster;
use super::inputs::{ChartInputs, digest_of_chart};
use super::repositories::Repositories;
use crate::flux::{HelmChart, Key, Object, Origin};
use crate::io::cache::Cache;
use crate::io::helm::{ChartSource, Helm};
use crate::io::memo::Memo;
use crate::object::sha256;
use crate::values::{Part, merge_defaults};
use anyhow::{Context, Result, bail, ensure};
use semver::Version;
use std::path::Path;
use std::sync::Arc;
use tokio::sync::Semaphore;

const PULLS_IN_FLIGHT: usize = 8;
/// How much of a digest or a commit goes into a version.
const SHORT: usize = 12;

struct Archive {
    bytes: Vec<u8>,
    /// Of its manifest in a registry, and otherwise of its bytes.
    digest: String,
}

pub struct Charts {
    helm: Helm,
    cache: Cache,
    archives: Memo<Result<Arc<Archive>, String>>,
    drafts: Memo<Result<Arc<Draft>, String>>,
    turns: Semaphore,
}

/// One release's search for its chart.
pub struct Search<'a> {
    pub inputs: &'a ChartInputs,
    /// The top folder of the checkout's source.
    pub root: Option<&'a Path>,
    pub cluster: &'a Cluster,
    pub charts: &'a Charts,
    pub repositories: &'a Repositories,
}

fn short(digest: &str) -> String {
    digest.rsplit(':').next().unwrap_or_default().chars().take(SHORT).collect()
}

impl Charts {
    pub fn new(helm: Helm, cache: Cache) -> Self {
        let turns = Semaphore::new(PULLS_IN_FLIGHT);
        Self { helm, cache, archives: Memo::default(), drafts: Memo::default(), turns }
    }

    /// `digest` is the archive's, if it is known without asking the repository.
    async fn archive(
        &self,
        chart: &str,
        source: ChartSource,
        digest: Option<String>,
    ) -> Result<Arc<Archive>> {
        let fetch = async {
            if let Some(digest) = &digest
                && let Some(bytes) = self.cache.get("charts", digest)
            {
                return Ok(Archive { bytes, digest: digest.clone() });
            }
            let _turn = self.turns.acquire().await;
            let mut pulled = self.helm.pull(chart, &source).await;
            if let (Err(_), Some(url)) = (&pulled, &source.repository)
                && let Some(name) = self.helm.refreshed_repository(url).await
            {
                let by_name = ChartSource { repository: None, ..source.clone() };
                pulled = self.helm.pull(&format!("{name}/{chart}"), &by_name).await;
            }
            let pulled = pulled?;
            let bytes = std::fs::read(&pulled.path)?;
            let pinned = chart.split_once('@').map(|(_, digest)| digest.to_owned());
            let of_manifest = pinned.or(pulled.digest);
            let own = sha256(&bytes);
            for digest in of_manifest.iter().chain([&own]) {
                self.cache.put("charts", digest, &bytes);
            }
            Ok(Archive { bytes, digest: of_manifest.unwrap_or(own) })
        };
        self.archives.once(&format!("{chart} {source:?}"), fetch).await
    }
}

impl Search<'_> {
    pub async fn chart(&self) -> Result<Arc<Draft>> {
        let found = match (&self.inputs.helm_chart, self.root) {
            (None, _) => self.of_registry().await,
            (Some((_, chart)), Some(root)) if self.inputs.files.is_some() => {
                self.of_git(root, chart, self.inputs.commit.as_deref().unwrap_or("000000000000"))
                    .await
            }
            (Some((_, chart)), _) if self.inputs.source.kind == "GitRepository" => {
                let fetch = async {
                    let copy = self.repositories.fetch(&self.inputs.origin).await?;
                    self.of_git(&copy.root, chart, &copy.commit).await
                };
                fetch.await
            }
            (Some((key, chart)), _) => self.of_repository(key, chart).await,
        };
        found.with_context(|| format!("cannot get its chart from {}", self.inputs.source))
    }

    fn access(&self, version: Option<&str>) -> ChartSource {
        let access = self.inputs.origin.insecure.then(|| "--plain-http".to_owned());
        ChartSource {
            version: version.map(str::to_owned),
            access: access.into_iter().collect(),
            ..ChartSource::default()
        }
    }

    /// The live source, if the change leaves it pointing where it does.
    async fn settled_source(&self) -> Option<Object> {
        let live = self.cluster.get(&self.inputs.source).await.ok()??;
        let is_current =
            live.body["status"]["observedGeneration"] == live.body["metadata"]["generation"];
        (is_current && live.spec::<Origin>().ok()? == self.inputs.origin).then_some(live)
    }

    async fn of_registry(&self) -> Result<Arc<Draft>> {
        let Origin { url, revision, .. } = &self.inputs.origin;
        ensure!(url.starts_with("oci://"), "its URL does not start with oci://");
        ensure!(
            revision.semver_filter.is_none() || revision.digest.is_some(),
            "`semverFilter` is not supported"
        );
        let tag = revision.tag.as_deref().unwrap_or("latest");
        let archive = match (&revision.digest, &revision.semver) {
            (Some(digest), _) => {
                self.charts
                    .archive(&format!("{url}@{digest}"), self.access(None), Some(digest.clone()))
                    .await?
            }
            (None, Some(range)) => self.charts.archive(url, self.access(Some(range)), None).await?,
            (None, None) => {
                let live = self.settled_source().await.unwrap_or_default();
                let held = live.body["status"]["artifact"]["revision"]
                    .as_str()
                    .and_then(|own| own.split_once('@'));
                self.charts
                    .archive(
                        &format!("{url}:{tag}"),
                        self.access(None),
                        held.map(|(_, digest)| digest.to_owned()),
                    )
                    .await?
            }
        };
        let is_tracked = !self.cluster.controller.has_gate("DisableChartDigestTracking");
        let build = is_tracked.then(|| short(&archive.digest));
        let draft = self.draft(&archive, build, &HelmChart::default()).await?;

        let number = |text: &str| {
            Version::parse(text.trim_start_matches('v').split(['+', '_']).next()?).ok()
        };
        let version = draft.label()?.1;
        if revision.digest.is_none()
            && revision.semver.is_none()
            && number(tag).is_some_and(|own| Some(own) != number(&version))
        {
            bail!("Flux refuses it, as the tag {tag} is not the chart's version");
        }
        Ok(draft)
    }

    async fn of_repository(&self, key: &Key, chart: &HelmChart) -> Result<Arc<Draft>> {
        let (url, access) = (&self.inputs.origin.url, self.access(Some(chart.range())));
        let digest = self.digest_in_cluster(key, chart).await;
        let archive = if url.starts_with("oci://") {
            self.charts
                .archive(&format!("{}/{}", url.trim_end_matches('/'), chart.chart), access, digest)
                .await?
        } else {
            self.charts
                .archive(
                    &chart.chart,
                    ChartSource { repository: Some(url.clone()), access: Vec::new(), ..access },
                    digest,
                )
                .await?
        };
        self.draft(&archive, self.generation(chart).await?, chart).await
    }

    /// That of the archive which Flux holds for this very version.
    async fn digest_in_cluster(&self, key: &Key, chart: &HelmChart) -> Option<String> {
        let (live, source) =
            tokio::join!(self.cluster.get(key), self.cluster.get(&self.inputs.source));
        let (live, source) = (live.ok()??, source.ok()??);
        let artifact = &live.body["status"]["artifact"];
        let is_same = source.spec::<Origin>().ok()?.url == self.inputs.origin.url
            && live.spec::<HelmChart>().ok()?.source_ref.seen_from(key) == self.inputs.source
            && live.body["status"]["observedChartName"] == chart.chart
            && artifact["revision"] == chart.range();
        Some(artifact["digest"].as_str().filter(|_| is_same)?.to_owned())
    }

    async fn draft(
        &self,
        archive: &Archive,
        build: Option<String>,
        chart: &HelmChart,
    ) -> Result<Arc<Draft>> {
        let name = format!(
            "{} {build:?} {:?} {}",
            archive.digest, chart.values_files, chart.ignore_missing_values_files
        );
        let make = async {
            let draft = Draft::of_archive(&archive.bytes)?;
            finish(&draft, build, chart, &draft.folder.canonicalize()?)?;
            Ok(draft)
        };
        self.charts.drafts.once(&name, make).await
    }

    async fn of_git(&self, root: &Path, chart: &HelmChart, commit: &str) -> Result<Arc<Draft>> {
        let parts =
            [chart.follows_revision().then(|| short(commit)), self.generation(chart).await?];
        let build = parts.into_iter().flatten().reduce(|all, part| format!("{all}.{part}"));
        let files = self.inputs.files.clone().map_or_else(|| digest_of_chart(root, chart), Ok)?;
        let name = format!(
            "{files} {build:?} {:?} {}",
            chart.values_files, chart.ignore_missing_values_files
        );
        let make = async {
            let path = within(root, &root.join(chart.chart.trim_start_matches('/')))?;
            let draft = if path.is_file() {
                Draft::of_archive(&std::fs::read(path)?)?
            } else {
                Draft::of_folder(root, &path, &self.charts.helm).await?
            };
            finish(&draft, build, chart, root)?;
            Ok(draft)
        };
        self.charts.drafts.once(&name, make).await
    }

    /// The generation that the HelmChart will have, where `valuesFiles` put that into the version.
    async fn generation(&self, chart: &HelmChart) -> Result<Option<String>> {
        let Some((key, _)) =
            self.inputs.helm_chart.as_ref().filter(|_| !chart.values_files.is_empty())
        else {
            return Ok(None);
        };
        let Some(live) = self.cluster.get(key).await? else { return Ok(Some("1".to_owned())) };
        let is_same = live.spec().is_ok_and(|live| chart.is_same_as(&live));
        let generation = live.body["metadata"]["generation"].as_u64().unwrap_or_default();
        Ok(Some((generation + u64::from(!is_same)).to_string()))
    }
}

/// The paths of `valuesFiles` start in `home`.
fn finish(draft: &Draft, build: Option<String>, chart: &HelmChart, home: &Path) -> Result<()> {
    let mut files = Vec::new();
    for name in &chart.values_files {
        if !chart.ignore_missing_values_files || home.join(name).exists() {
            let bytes = std::fs::read(within(home, &home.join(name))?)?;
            let text = crate::yaml::decode(&bytes)?.into_owned();
            files.push(Part { label: name.clone(), text, target_path: None, is_literal: false });
        }
    }
    if !files.is_empty() {
        draft.set_defaults(&merge_defaults(&files)?)?;
    }
    build.map_or(Ok(()), |build| draft.set_build(&build))
}
