//! What one revision of the checkout means for each HelmRelease, in it or in the cluster.

use super::cluster::Cluster;
use super::inputs::{Inputs, Remains};
use super::sealed::Sealed;
use super::tree::{Gap, Tree};
use super::validity::Validator;
use crate::flux::{Key, Object};
use futures::future::join_all;
use std::collections::BTreeMap;

#[derive(PartialEq)]
pub enum Fate {
    Deployed(Box<Inputs>),
    /// Flux deletes the HelmRelease, and so uninstalls its release.
    Pruned,
    /// The checkout no longer has it, and the release stays for this reason.
    Left(String),
    /// With as much as is known of its inputs, so that an edit to those counts as a change.
    Unknown(String, Box<Remains>),
}

impl Fate {
    pub fn sealed(&self) -> &[Sealed] {
        if let Self::Deployed(inputs) = self { &inputs.sealed } else { &[] }
    }
}

/// A Kustomization that fails has a fate of its own, since it may hold releases that nobody knows.
pub async fn fates(
    tree: &Tree,
    cluster: &Cluster,
    is_selected: &dyn Fn(&Object) -> bool,
) -> BTreeMap<Key, Fate> {
    let selected = tree.all("HelmRelease").filter(|(_, applied)| is_selected(&applied.object));
    let validator = &Validator::of(tree, cluster).await;
    let reads = selected.map(async |(key, applied)| {
        let inputs = Inputs::read(key, applied, tree, cluster).await;
        let fate = match inputs.and_then(|inputs| validator.check(&applied.object).map(|()| inputs))
        {
            Ok(inputs) => Fate::Deployed(inputs.into()),
            Err(error) => {
                let remains = Remains::read(key, applied, tree, cluster).await;
                Fate::Unknown(format!("{key}: {error:#}"), remains.into())
            }
        };
        (key.clone(), fate)
    });
    let mut fates: BTreeMap<Key, Fate> = join_all(reads).await.into_iter().collect();
    for (key, live) in cluster.all("HelmRelease") {
        if !tree.objects.contains_key(key) && is_selected(live) {
            fates.extend(of_dropped(live, tree, cluster).map(|fate| (key.clone(), fate)));
        }
    }
    for (key, layer) in &tree.layers {
        if let Some(Gap::Fault(cause)) = &layer.gap {
            fates.insert(key.clone(), Fate::Unknown(format!("{key}: {cause}"), Box::default()));
        }
    }
    fates
}

/// `None` for a HelmRelease that does not come from this checkout.
fn of_dropped(live: &Object, tree: &Tree, cluster: &Cluster) -> Option<Fate> {
    let (key, (owner, layer)) = (live.key(), tree.layer_above(live, cluster)?);
    let sources = [owner.clone(), layer.spec.source_ref.seen_from(owner)];
    Some(match &layer.gap {
        Some(Gap::Fault(_)) => Fate::Unknown(
            format!("{key} comes from {owner}, which could not be built"),
            Box::default(),
        ),
        Some(Gap::Unsupported(cause)) => Fate::Unknown(
            format!("{key} comes from {owner}, which is not supported: {cause}"),
            Remains::of(&sources, tree).into(),
        ),
        None if layer.is_suspended => Fate::Left(format!("{owner} is suspended")),
        None if !tree.prunes(live, cluster) => Fate::Left("it is not pruned".to_owned()),
        None if live.is_suspended() => {
            Fate::Left("it is suspended when Flux deletes it".to_owned())
        }
        None => Fate::Pruned,
    })
}
