//! Makes the renders that tell the cause of each change.

use super::prober::Prober;
use crate::engine::tracing::{Attribution, Footprint};
use crate::model::manifest::Manifest;
use crate::object::Value;
use crate::pipeline::compute::compute;
use anyhow::Result;
use futures::future::join_all;

pub async fn attribute(
    prober: &Prober<'_>,
    old_values: &Value,
    old: &Manifest,
) -> Result<Attribution> {
    let (old, new) = (old.clone(), prober.reference().await?.clone());
    let old = compute(move || Footprint::as_stored(&old, &new)).await?;
    let mut attribution = Attribution::new(old_values, &prober.given, old);
    let mut knows_noise = false;
    loop {
        let groups = attribution.next_trials();
        if groups.is_empty() {
            return Ok(attribution);
        }
        let variants: Vec<Value> =
            groups.iter().map(|group| attribution.values_for(group)).collect();
        let renders = variants.iter().map(|values| prober.footprint(values, Footprint::as_stored));
        for (group, footprint) in groups.into_iter().zip(join_all(renders).await) {
            attribution.record(group, footprint.ok());
        }
        // Rendered last, so that a clock which ticked meanwhile shows in it too.
        if !knows_noise && attribution.may_have_noise() {
            attribution.set_noise(prober.noise(Footprint::as_stored).await?);
            knows_noise = true;
        }
    }
}
