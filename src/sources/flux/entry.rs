//! Finds the Kustomization that applies the entry folder, and so which source the checkout is.

use super::build::{Builder, Source};
use super::cluster::Cluster;
use crate::flux::{Key, Kustomization, Object};
use anyhow::Result;
use std::path::{Component, Path, PathBuf};

pub struct Entry {
    /// The folder that the source's paths start in.
    pub root: PathBuf,
    /// `None` if no Kustomization is known to apply the folder.
    pub applier: Option<Object>,
    pub source: Option<Key>,
}

fn normal(path: &str) -> PathBuf {
    Path::new(path).components().filter(|part| matches!(part, Component::Normal(_))).collect()
}

/// `top` is the checkout's top folder, and `folder` lies within it.
pub async fn find(
    top: &Path,
    folder: &Path,
    builder: &Builder,
    cluster: &Cluster,
) -> Result<Entry> {
    let relative = folder.strip_prefix(top)?;
    let mut plain = Kustomization::default();
    plain.path = relative.display().to_string();
    let documents =
        builder.build(&Source { root: top.to_owned(), ignore: None }, &plain, false).await?;
    let objects = || documents.iter().map(|document| &document.object);

    // A bootstrapped folder holds its own Kustomization. Otherwise its objects name it in the
    // cluster.
    let is_named_here = |key: &Key| {
        objects().any(|own| {
            own.key().kind == key.kind
                && own.key().name == key.name
                && [&*key.namespace, ""].contains(&&*own.key().namespace)
        })
    };
    let owners = cluster.listed.iter().filter(|(key, _)| is_named_here(key));
    let owners = owners.filter_map(|(_, live)| cluster.listed.get(&live.owner()?));
    let candidates = objects().filter(|own| own.key().kind == "Kustomization").chain(owners);
    let candidates: Vec<(&Object, Kustomization)> =
        candidates.filter_map(|own| Some((own, own.spec().ok()?))).collect();

    let is_exact = |path: &Path| path == relative;
    // An artifact may be made from a subfolder of the repository.
    let is_end = |path: &Path| relative.ends_with(path) && path.components().next().is_some();
    for fits in [&is_exact as &dyn Fn(&Path) -> bool, &is_end] {
        if let Some((own, spec)) = candidates.iter().find(|(_, spec)| fits(&normal(&spec.path))) {
            let root =
                folder.ancestors().nth(normal(&spec.path).components().count()).unwrap_or(top);
            let source = Some(spec.source_ref.seen_from(&own.key()));
            return Ok(Entry { root: root.to_owned(), applier: Some((*own).clone()), source });
        }
    }
    let is_here = |spec: &Kustomization| {
        normal(&spec.path) != Path::new("") && top.join(normal(&spec.path)).is_dir()
    };
    let first = candidates.iter().find(|(_, spec)| is_here(spec));
    let source = first.map(|(own, spec)| spec.source_ref.seen_from(&own.key()));
    Ok(Entry { root: top.to_owned(), applier: None, source })
}
