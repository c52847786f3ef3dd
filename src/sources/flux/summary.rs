//! What is to be said of a run as a whole.

use super::cluster::Cluster;
use super::specs::BaseTree;
use super::tree::{Gap, Tree};
use crate::flux::Key;
use crate::pipeline::{ReleaseSpec, Task};
use crate::report::NAMES;
use crate::wording::{count, some_of, verb};
use semver::Version;
use std::collections::BTreeSet;

/// `helm` is the one that renders, if any release is rendered.
pub fn notes(
    tree: &Tree,
    base: Option<&BaseTree>,
    specs: &[ReleaseSpec],
    cluster: &Cluster,
    helm: Option<&Version>,
) -> Vec<String> {
    let mut notes: Vec<String> = without_helm(tree, base).into_iter().collect();
    let is_skipped = |spec: &&ReleaseSpec| spec.task == Task::Untouched && spec.remarks.is_empty();
    if let (Some(base), skipped @ 1..) = (base, specs.iter().filter(is_skipped).count()) {
        notes.push(format!(
            "{} the same inputs as at {}, and {} not rendered.",
            format_args!("{} {}", count(skipped, "release"), verb(skipped, "has", "have")),
            base.name,
            verb(skipped, "was", "were"),
        ));
    }
    for (key, layer) in &tree.layers {
        if let Some(Gap::Unsupported(cause)) = &layer.gap {
            notes.push(format!("{key} was not followed, as {cause}."));
        }
    }
    let generators: Vec<_> =
        tree.all("ResourceSet.fluxcd.controlplane.io").map(|(key, _)| &key.name).collect();
    if !generators.is_empty() {
        notes.push(format!(
            "Releases that a ResourceSet makes are not previewed: {}.",
            some_of(generators, NAMES)
        ));
    }
    if let (Some(helm), true) = (helm, cluster.is_connected()) {
        notes.extend(cluster.is_controller_guessed.then(|| format!(
            "helm-controller's Deployment could not be read, so version {} with no feature gates is assumed.",
            cluster.controller.version
        )));
        notes.extend(cluster.controller.caveats(helm));
    }
    notes
}

/// Counts the objects that Flux applies by itself.
fn without_helm(tree: &Tree, base: Option<&BaseTree>) -> Option<String> {
    let is_plain = |key: &&Key| key.in_cluster().is_none_or(|own| own.group().is_empty());
    let Some(base) = base.and_then(|base| base.tree.as_ref().ok()) else {
        let number = tree.objects.keys().filter(is_plain).count();
        return (number > 0).then(|| format!(
            "Flux also applies {} without Helm. They are not previewed, and --base counts those that a change touches.",
            count(number, "object")
        ));
    };
    let keys: BTreeSet<&Key> =
        tree.objects.keys().chain(base.objects.keys()).filter(is_plain).collect();
    let differs = |key: &&Key| {
        let [own, old] = [tree, base].map(|side| side.objects.get(key));
        let is_unknown =
            old.is_some_and(|old| tree.layers.get(&old.owner).is_some_and(|own| own.gap.is_some()));
        !is_unknown && own.map(|own| &own.object) != old.map(|old| &old.object)
    };
    let touched: Vec<_> = keys
        .into_iter()
        .filter(differs)
        .filter_map(|key| tree.objects.get(key).or(base.objects.get(key)))
        .map(|own| own.object.reference())
        .collect();
    (!touched.is_empty()).then(|| format!(
        "This change also touches {} that Flux applies without Helm, and that {} not previewed: {}.",
        count(touched.len(), "object"),
        verb(touched.len(), "is", "are"),
        some_of(&touched, NAMES)
    ))
}
