//! An upgrade to manifests that are already rendered.

use super::common::{Goal, Settled, Upgrade};
use crate::io::progress;
use crate::model::helm_behaviour::HelmBehaviour;
use crate::model::kind_order::sort_for_install;
use crate::model::manifest::Manifest;
use crate::model::resource::Resource;
use crate::report::preview::Preview;
use anyhow::{Context, Result};

pub async fn preview(upgrade: Upgrade<'_>, mut new: Manifest) -> Result<Preview> {
    progress::stage("reading the release");
    let (version, baseline) =
        tokio::try_join!(upgrade.job.shared.helm_version(), upgrade.baseline())?;
    let settled = Settled {
        upgrade,
        standing: upgrade.standing().await?,
        helm: HelmBehaviour::of(version),
        baseline,
    };
    let baseline =
        baseline.context("rendered manifests are previewed only against live objects")?;

    let mut definitions: Vec<_> =
        new.resources.extract_if(.., |resource| is_from_crds_folder(resource)).collect();
    if settled.standing.history().is_some() {
        definitions.clear();
    }
    if settled.helm.sorts_after_post_rendering {
        sort_for_install(&mut new.resources);
    }
    baseline.resolve(&mut new, &mut definitions, &upgrade.job.groundwork).await?;
    let basis =
        settled.basis(Goal { manifest: new.clone(), definitions, blockers: Vec::new() }).await?;

    let mut old = baseline.stored.deployed.clone();
    // Helm 3 keeps hooks from a post-renderer, and `helm get manifest` has none either.
    if new.hooks.is_empty() {
        old.hooks.clear();
    }
    Ok(Preview {
        notices: settled.notices(),
        ..Preview::new(settled.heading(None), old, new, basis)
    })
}

/// `helm template --include-crds` prints those files too, though they are no part of the release.
fn is_from_crds_folder(resource: &Resource) -> bool {
    let Some(source) = &resource.source else { return false };
    source.split('/').skip(1).step_by(2).find(|folder| *folder != "charts") == Some("crds")
}
