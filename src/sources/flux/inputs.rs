//! All that decides what Flux does with one HelmRelease. If it is the same at the base, the change
//! does not touch the release.

use super::build_inputs::within;
use super::cluster::Cluster;
use super::sealed::Sealed;
use super::tree::{Applied, Config, Tree};
use crate::flux::{HelmChart, HelmRelease, Key, Object, Origin, ValuesReference};
use crate::io::folders;
use crate::object::{Fingerprint, Value, items, json, leaves, text_of};
use crate::values::Part;
use crate::yaml;
use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::de::DeserializeOwned;
use std::path::Path;

#[derive(PartialEq)]
pub struct Inputs {
    pub release: HelmRelease,
    /// Why no change reaches the release, as in `HelmRelease a/b is suspended`.
    pub suspension: Option<String>,
    pub is_suspended_itself: bool,
    pub chart: ChartInputs,
    pub parts: Vec<Part>,
    pub sealed: Vec<Sealed>,
    /// The values that came from Secrets.
    pub secrets: Vec<Value>,
}

#[derive(PartialEq)]
pub struct ChartInputs {
    pub source: Key,
    pub origin: Origin,
    /// `None` for a chart that is an OCIRepository.
    pub helm_chart: Option<(Key, HelmChart)>,
    /// Set for a chart in the checkout: a digest of its files.
    pub files: Option<String>,
    /// The checkout's, where it goes into the chart's version.
    pub commit: Option<String>,
}

/// What the checkout has of inputs that could not all be read.
#[derive(Default, PartialEq)]
pub struct Remains {
    objects: Vec<Object>,
    chart: Option<ChartInputs>,
}

impl Remains {
    pub fn of(keys: &[Key], tree: &Tree) -> Self {
        let found = keys.iter().filter_map(|key| tree.objects.get(key));
        Self { objects: found.map(|applied| applied.object.clone()).collect(), chart: None }
    }

    pub async fn read(key: &Key, applied: &Applied, tree: &Tree, cluster: &Cluster) -> Self {
        let release: HelmRelease = applied.object.spec().unwrap_or_default();
        let values =
            release.values_from.iter().map(|own| Key::new(&own.kind, &key.namespace, &own.name));
        let source = release.own_chart(key).map(|(key, chart)| chart.source_ref.seen_from(&key));
        let source = source.or(release.chart_ref.as_ref().map(|own| own.seen_from(key)));
        let keys: Vec<Key> = values.chain(source).chain([key.clone()]).collect();
        let chart = Reader { key, applied, tree, cluster }.chart(&release).await.ok();
        Self { chart, ..Self::of(&keys, tree) }
    }
}

fn spec_of<T: DeserializeOwned>(object: &Object) -> Result<T> {
    object.spec().map_err(|error| anyhow!(error))
}

struct Reader<'a> {
    key: &'a Key,
    applied: &'a Applied,
    tree: &'a Tree,
    cluster: &'a Cluster,
}

impl Inputs {
    pub async fn read(
        key: &Key,
        applied: &Applied,
        tree: &Tree,
        cluster: &Cluster,
    ) -> Result<Self> {
        let (object, reader) = (&applied.object, Reader { key, applied, tree, cluster });
        ensure!(
            !key.namespace.is_empty(),
            "it has no namespace, and its Kustomization gives it none"
        );
        ensure!(!object.is_encrypted(), "it is encrypted, which is not supported");
        let release: HelmRelease = spec_of(object)?;
        ensure!(
            release.kube_config.is_none(),
            "it deploys to another cluster, which is not supported"
        );
        ensure!(release.values.is_null() || release.values.is_object(), "its values are no map");
        let is_suspended_itself =
            object.is_suspended() || cluster.listed.get(key).is_some_and(Object::stays_suspended);
        let mut inputs = Self {
            suspension: reader.suspension(is_suspended_itself),
            is_suspended_itself,
            chart: reader.chart(&release).await?,
            parts: Vec::new(),
            sealed: applied.sealed.clone(),
            secrets: vec![holding(&release.values, &applied.secrets)],
            release,
        };
        let live = cluster.listed.get(key).and_then(|live| live.spec::<HelmRelease>().ok());
        let live_references = live.map(|live| live.values_from).unwrap_or_default();
        for reference in inputs.release.values_from.clone() {
            reader.add_part(&mut inputs, &reference, &live_references).await?;
        }
        Ok(inputs)
    }
}

/// The values that a Secret's variable went into.
fn holding(values: &Value, secrets: &[String]) -> Value {
    let mut found = json!({});
    for (path, value) in leaves(values) {
        if secrets.iter().any(|secret| !secret.is_empty() && text_of(value).contains(secret)) {
            path.put(&mut found, Some(value.clone()));
        }
    }
    found
}

pub fn part_of(reference: &ValuesReference, holder: &Key, text: String) -> Part {
    let entry = reference.values_key.as_ref().map_or(String::new(), |key| format!(" ({key})"));
    Part {
        label: format!("{} {}{entry}", holder.kind, holder.name),
        text,
        target_path: reference.target_path.clone().filter(|path| !path.is_empty()),
        is_literal: reference.literal,
    }
}

impl Reader<'_> {
    fn suspension(&self, is_suspended_itself: bool) -> Option<String> {
        let (key, own, live) = (self.key, &self.applied.object, self.cluster.listed.get(self.key));
        let is_left_alone = live.into_iter().chain([own]).any(|object| {
            object.is_marked("reconcile", "disabled") || object.is_marked("ssa", "Ignore")
        }) || (live.is_some() && own.is_marked("ssa", "IfNotPresent"));
        if is_suspended_itself {
            Some(format!("{key} is suspended"))
        } else if self.tree.is_suspended(&self.applied.owner) {
            Some(format!("{} is suspended", self.applied.owner))
        } else {
            is_left_alone
                .then(|| format!("{key} is marked so that its Kustomization leaves it alone"))
        }
    }

    async fn find(&self, key: &Key) -> Result<Option<Object>> {
        self.tree.find(key, &self.applied.owner, self.cluster).await
    }

    async fn needed<T: DeserializeOwned>(&self, key: &Key) -> Result<T> {
        let found = self.find(key).await?;
        spec_of(&found.with_context(|| {
            format!("its chart comes from {key}, which {}", self.cluster.absence())
        })?)
    }

    async fn chart(&self, release: &HelmRelease) -> Result<ChartInputs> {
        let reference = release.chart_ref.as_ref().map(|own| own.seen_from(self.key));
        let helm_chart = match &reference {
            Some(key) if key.kind == "HelmChart" => Some((key.clone(), self.needed(key).await?)),
            Some(_) => None,
            None => {
                Some(release.own_chart(self.key).context("it has neither `chart` nor `chartRef`")?)
            }
        };
        let of_chart = helm_chart.as_ref().map(|(key, chart)| chart.source_ref.seen_from(key));
        let source = of_chart.or(reference).unwrap_or_default();
        let is_here = self.tree.is_checkout(&source, &self.applied.owner, self.cluster).await?;
        if let (Some(checkout), Some((_, chart)), true) =
            (&self.tree.checkout, &helm_chart, is_here)
        {
            let files = Some(digest_of_chart(&checkout.source.root, chart)?);
            let commit = checkout.commit.clone().filter(|_| chart.follows_revision());
            return Ok(ChartInputs {
                source,
                origin: Origin::default(),
                helm_chart,
                files,
                commit,
            });
        }
        let kinds: &[&str] = if helm_chart.is_some() {
            &["HelmRepository", "GitRepository"]
        } else {
            &["OCIRepository"]
        };
        ensure!(
            kinds.contains(&&*source.kind),
            "its chart comes from {source}, a kind that is not supported"
        );
        Ok(ChartInputs {
            origin: self.needed(&source).await?,
            source,
            helm_chart,
            files: None,
            commit: None,
        })
    }

    async fn add_part(
        &self,
        inputs: &mut Inputs,
        reference: &ValuesReference,
        live: &[ValuesReference],
    ) -> Result<()> {
        let key = Key::new(&reference.kind, &self.key.namespace, &reference.name);
        ensure!(matches!(&*key.kind, "ConfigMap" | "Secret"), "values cannot come from {key}");
        let entry = reference.entry();
        let live_names: Vec<String> = live.iter().map(|own| own.name.clone()).collect();
        let Config { mut data, sealed } = match self.find(&key).await? {
            Some(found) => Tree::config(found, &live_names, self.cluster).await?,
            None if reference.optional => return Ok(()),
            None => bail!("its values come from {key}, which {}", self.cluster.absence()),
        };
        let sealed = sealed.into_iter().find(|own| own.name == entry);
        let part = match data.remove(entry) {
            Some(text) => part_of(reference, &key, text),
            None if sealed.is_some() => bail!(
                "its values come from {entry} of {key}, which is encrypted and cannot be read from a cluster yet"
            ),
            None if reference.optional => return Ok(()),
            None => bail!("its values come from {entry} of {key}, which has no such key"),
        };
        let applied = self.tree.applied(&key, &self.applied.owner).cloned().unwrap_or_default();
        let is_secret = key.kind == "Secret" || sealed.is_some();
        inputs.secrets.push(if is_secret {
            part.alone()
        } else {
            holding(&part.alone(), &applied.secrets)
        });
        inputs.sealed.extend(sealed.into_iter().chain(applied.sealed));
        inputs.parts.push(part);
        Ok(())
    }
}

/// Of the chart's folder, the folders of its local dependencies, and its `valuesFiles`.
pub fn digest_of_chart(root: &Path, chart: &HelmChart) -> Result<String> {
    let (mut print, mut seen) = (Fingerprint::default(), Vec::new());
    let values_files =
        chart.values_files.iter().map(|name| root.join(name)).filter(|path| path.exists());
    let mut pending: Vec<_> =
        values_files.chain([root.join(chart.chart.trim_start_matches('/'))]).collect();
    while let Some(path) = pending.pop() {
        let path = within(root, &path)?;
        if seen.contains(&path) {
            continue;
        }
        for file in folders::files(&path)? {
            print.add(file.strip_prefix(root)?.as_os_str().as_encoded_bytes());
            print.add(std::fs::read(within(root, &file)?)?);
        }
        let text = std::fs::read_to_string(path.join("Chart.yaml")).unwrap_or_default();
        for dependency in items(&yaml::load_first(&text).unwrap_or_default()["dependencies"]) {
            let local =
                dependency["repository"].as_str().and_then(|url| url.strip_prefix("file://"));
            pending.extend(local.map(|local| path.join(local)).filter(|local| local.exists()));
        }
        seen.push(path);
    }
    Ok(print.finish())
}
