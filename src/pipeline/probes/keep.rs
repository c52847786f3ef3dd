//! Searches for the values under which a chart renders what was edited by hand.

use super::prober::Prober;
use crate::engine::tracing::{Edit, Footprint, Keeping, KeptEdit, Proposer, Trial};
use crate::model::manifest::Manifest;
use crate::object::{FieldPath, Value};
use anyhow::Result;
use futures::future::join_all;

/// How many values one edit may take, as an image takes a repository and a tag.
const MOST_VALUES: usize = 6;
/// Proposals come the likeliest first, so few are tried at a time.
const TRIED_AT_ONCE: usize = 2;

/// Each edit builds on the values that were found for the earlier ones.
pub async fn keep(
    prober: &Prober<'_>,
    keeping: &Keeping,
    deployed: &Manifest,
) -> Result<Vec<KeptEdit>> {
    let mut kept: Vec<KeptEdit> = Vec::new();
    if keeping.edits.is_empty() {
        return Ok(kept);
    }
    let search = Search { prober, keeping, deployed };
    let mut found = Trial { settings: Vec::new(), manifest: prober.reference().await?.clone() };
    for edit in &keeping.edits {
        let (object, field) = (edit.object.clone(), edit.field.clone());
        let mut result = KeptEdit { object, field, values: None, side_effects: Vec::new() };
        if let Some((trial, side_effects)) = search.reach(edit, &found).await? {
            result.values = Some(trial.settings[found.settings.len()..].to_vec());
            (result.side_effects, found) = (side_effects, trial);
        }
        kept.push(result);
    }
    Ok(kept)
}

struct Search<'a> {
    prober: &'a Prober<'a>,
    keeping: &'a Keeping,
    deployed: &'a Manifest,
}

impl Search<'_> {
    /// Also gives the side effects. Values that get only part of the way are given up.
    async fn reach(&self, edit: &Edit, start: &Trial) -> Result<Option<(Trial, Vec<String>)>> {
        let (mut trial, mut side_effects) = (start.clone(), Vec::new());
        for _ in 0..=MOST_VALUES {
            if self.keeping.distance(edit, &trial.manifest) == 0 {
                return Ok(Some((trial, side_effects)));
            }
            let Some((nearer, more)) = self.step(edit, &trial).await? else { break };
            trial = nearer;
            side_effects.extend(more);
        }
        Ok(None)
    }

    async fn step(&self, edit: &Edit, from: &Trial) -> Result<Option<(Trial, Vec<String>)>> {
        let usage = self.prober.chart.files.usage().await?;
        let mut resources = from.manifest.resources.iter().chain(&self.deployed.resources);
        let resource = resources.find(|resource| resource.object.id() == edit.object.id());
        let source = resource.and_then(|resource| resource.source.as_deref()).unwrap_or_default();
        let given = Trial::values(&self.prober.given.config, &from.settings);
        let rendered = self.keeping.rendered(edit, &from.manifest);
        let proposals = Proposer::new(edit, rendered, source, usage, &given).proposals();
        for some in proposals.chunks(TRIED_AT_ONCE) {
            let tried =
                join_all(some.iter().map(|proposal| self.try_one(edit, from, proposal))).await;
            let best = tried.into_iter().flatten().min_by_key(|(trial, side_effects)| {
                (self.keeping.distance(edit, &trial.manifest), side_effects.len())
            });
            if best.is_some() {
                return Ok(best);
            }
        }
        Ok(None)
    }

    async fn try_one(
        &self,
        edit: &Edit,
        from: &Trial,
        proposal: &(FieldPath, Value),
    ) -> Option<(Trial, Vec<String>)> {
        let settings = [from.settings.as_slice(), std::slice::from_ref(proposal)].concat();
        let values = Trial::values(&self.prober.given.config, &settings);
        let manifest = self.prober.render(&values).await.ok()?;
        let mut step = Footprint::as_stored(&from.manifest, &manifest);
        step.remove_noise(&self.prober.noise(Footprint::as_stored).await.ok()?);
        let side_effects = self.keeping.judge(edit, [&from.manifest, &manifest], &step)?;
        Some((Trial { settings, manifest }, side_effects))
    }
}
