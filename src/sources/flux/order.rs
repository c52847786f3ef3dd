//! What is in place by the time that Flux comes to a release.

use super::cluster::Cluster;
use super::tree::Tree;
use super::work::release_name;
use crate::engine::predict::Groundwork;
use crate::flux::{HelmRelease, Key};
use crate::pipeline::ReleaseName;
use futures::future::join_all;
use std::collections::BTreeSet;
use std::sync::Arc;

/// The namespaces and CRDs that Kustomizations bring. Flux retries a release until they are there.
pub async fn groundwork(tree: &Tree, cluster: &Cluster) -> Arc<Groundwork> {
    let objects =
        tree.objects.values().map(|applied| (&applied.object, applied.object.reference()));
    let basic = objects.filter(|(_, own)| own.is_crd() || own.is("", "Namespace"));
    let lacking =
        basic.map(async |(object, own)| cluster.lacks(object).await.then_some((object, own)));
    let mut groundwork = Groundwork::default();
    for (object, own) in join_all(lacking).await.into_iter().flatten() {
        groundwork.add(&own, None, Some(&object.body));
    }
    Arc::new(groundwork)
}

/// The releases that `dependsOn` puts before this one: its own, and that of its Kustomizations.
pub fn needs(key: &Key, tree: &Tree) -> Vec<ReleaseName> {
    let spec_of = |key: &Key| tree.objects.get(key)?.object.spec::<HelmRelease>().ok();
    let dependencies = |key: &Key| {
        let listed = tree.layers.get(key).map(|layer| &layer.spec.depends_on).into_iter().flatten();
        listed.map(|reference| reference.seen_from(key)).collect::<Vec<_>>()
    };
    let mut pending: Vec<Key> = owners(key, tree).flat_map(dependencies).collect();
    let mut earlier = BTreeSet::new();
    while let Some(layer) = pending.pop() {
        if earlier.insert(layer.clone()) {
            pending.extend(dependencies(&layer));
        }
    }
    let named =
        spec_of(key).unwrap_or_default().depends_on.into_iter().map(|own| own.seen_from(key));
    let all = tree.all("HelmRelease").map(|(other, _)| other);
    let below = all.filter(|other| {
        !earlier.is_empty() && owners(other, tree).any(|own| earlier.contains(own))
    });
    named
        .chain(below.cloned())
        .filter_map(|key| Some(release_name(spec_of(&key)?.identity(&key))))
        .collect()
}

/// The Kustomizations above an object. The entry's may be its own.
fn owners<'a>(key: &Key, tree: &'a Tree) -> impl Iterator<Item = &'a Key> + use<'a> {
    let owner = move |key: &Key| {
        tree.objects.get(key).map(|applied| &applied.owner).filter(|own| *own != key)
    };
    std::iter::successors(owner(key), move |key| owner(key)).take(tree.layers.len())
}
