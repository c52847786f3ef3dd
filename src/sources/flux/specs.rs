//! Holds the fates of the HelmReleases against those at the base, and asks for the previews that
//! differ.

use super::deployment::Deployment;
use super::fate::{Fate, fates};
use super::order;
use super::sealed;
use super::tree::Tree;
use super::work::Work;
use super::workshop::Workshop;
use crate::flux::{Key, Object, Selector};
use crate::pipeline::{BaseSpec, ReleaseSpec, Task};
use crate::report::Remark;
use crate::report::plan::FindingKind;
use anyhow::Result;
use futures::future::join_all;
use std::collections::{BTreeMap, BTreeSet};

/// The tree at a git revision.
pub struct BaseTree {
    pub name: String,
    pub tree: Result<Tree>,
}

fn is_selected(release: &Object, selectors: &[Selector]) -> bool {
    let (key, mut labels) = (release.key(), release.body["metadata"]["labels"].clone());
    if labels.is_object() || labels.is_null() {
        (labels["name"], labels["namespace"]) = (key.name.into(), key.namespace.into());
    }
    selectors.is_empty() || selectors.iter().any(|selector| selector.matches(&labels))
}

pub async fn specs(
    workshop: &Workshop<'_>,
    tree: &Tree,
    base: Option<&BaseTree>,
    selectors: &[Selector],
) -> Vec<ReleaseSpec> {
    let (cluster, selects) = (workshop.cluster, |release: &Object| is_selected(release, selectors));
    let base_tree = base.and_then(|base| base.tree.as_ref().ok());
    let of_base = async {
        match base_tree {
            Some(tree) => fates(tree, cluster, &selects).await,
            None => BTreeMap::new(),
        }
    };
    let (own, of_base, groundwork) =
        tokio::join!(fates(tree, cluster, &selects), of_base, order::groundwork(tree, cluster));
    let keys: BTreeSet<&Key> = own.keys().chain(of_base.keys()).collect();
    let specs_of = async |key: &Key| {
        let sides = Sides { key, own: (own.get(key), tree), base: of_base.get(key).zip(base_tree) };
        let (works, of_base) = sides.works(workshop).await;
        let spec = |work: &Work| ReleaseSpec {
            base: base.map(|base| base_spec(base, work, &works, &of_base)),
            needs: order::needs(key, tree),
            groundwork: groundwork.clone(),
            remarks: work.remarks.clone(),
            ..ReleaseSpec::new(work.release.clone(), work.task.clone())
        };
        works.iter().map(spec).collect::<Vec<_>>()
    };
    join_all(keys.into_iter().map(specs_of)).await.into_iter().flatten().collect()
}

/// One HelmRelease, now and at the base.
struct Sides<'a> {
    key: &'a Key,
    own: (Option<&'a Fate>, &'a Tree),
    base: Option<(&'a Fate, &'a Tree)>,
}

impl Sides<'_> {
    async fn works(&self, workshop: &Workshop<'_>) -> (Vec<Work>, Vec<Work>) {
        let (key, (own, tree)) = (self.key, self.own);
        let own = match (own, self.base) {
            (Some(own), Some((base, _))) if own == base && key.kind == "HelmRelease" => {
                return (vec![workshop.untouched(key, tree, None)], Vec::new());
            }
            (Some(own), _) => own,
            (None, Some((Fate::Deployed(_), base_tree))) => {
                let what = format!("{key} was to be installed, and no longer is");
                let remark = Remark::finding(FindingKind::AltersPending, what);
                return (vec![workshop.untouched(key, base_tree, Some(remark))], Vec::new());
            }
            (None, _) => return Default::default(),
        };
        let of_base = async {
            match self.base {
                Some((fate, tree)) => works_of(workshop, key, fate, tree).await,
                None => Vec::new(),
            }
        };
        let (mut works, mut of_base) = tokio::join!(works_of(workshop, key, own, tree), of_base);
        let base_sealed = self.base.map(|(fate, _)| fate.sealed());
        if let Some(last) = works.last_mut() {
            last.remarks.extend(sealed::unseen(own.sealed(), base_sealed));
        }
        if let Some(last) = of_base.last_mut() {
            last.remarks.extend(sealed::unseen(base_sealed.unwrap_or_default(), None));
        }
        if let ([work], [base], false) =
            (&mut works[..], &of_base[..], workshop.cluster.is_connected())
        {
            work.follow(base);
        }
        (works, of_base)
    }
}

fn base_spec(base: &BaseTree, work: &Work, own: &[Work], of_base: &[Work]) -> BaseSpec {
    // A new chart name has the same release uninstalled and installed.
    let is_alone = own.iter().filter(|other| other.release == work.release).count() == 1;
    let is_twin = |other: &&Work| {
        other.release == work.release
            && (is_alone || other.task.is_removal() == work.task.is_removal())
    };
    let twin = of_base.iter().rfind(is_twin).filter(|_| work.task != Task::Untouched);
    BaseSpec {
        name: base.name.clone(),
        task: match &base.tree {
            Ok(_) => twin.map(|twin| twin.task.clone()).filter(|task| *task != Task::Untouched),
            Err(error) => Some(Task::Unknown(format!("{error:#}"))),
        },
        remarks: twin.map(|twin| twin.remarks.clone()).unwrap_or_default(),
    }
}

/// An uninstall comes before the install that replaces it.
async fn works_of(workshop: &Workshop<'_>, key: &Key, fate: &Fate, tree: &Tree) -> Vec<Work> {
    let unknown =
        |reason: String| vec![Work::new(workshop.identity(key, tree), Task::Unknown(reason))];
    match fate {
        Fate::Deployed(inputs) => match Deployment::prepare(workshop, key, inputs, tree).await {
            Ok(deployment) => deployment.works(),
            Err(error) => unknown(format!("{key}: {error:#}")),
        },
        Fate::Pruned => {
            let spec = workshop.live(key).and_then(|live| live.spec().ok()).unwrap_or_default();
            workshop
                .deployed_identity(key)
                .map(|old| workshop.uninstall(key, &spec, old))
                .into_iter()
                .collect()
        }
        Fate::Left(reason) => {
            let remark = Remark::warning(format!(
                "{key} is not in the checkout, and its release stays installed, as {reason}."
            ));
            vec![workshop.untouched(key, tree, Some(remark))]
        }
        Fate::Unknown(reason, _) => unknown(reason.clone()),
    }
}
