//! Proves which suspect values the chart does not read, and what that does.

use super::prober::Prober;
use crate::engine::tracing::{
    Effect, Footprint, Rename, Unread, moved, with_scalars_changed, without,
};
use crate::model::manifest::Manifest;
use crate::model::release::Record;
use crate::object::{Value, is_empty, leaves};
use crate::pipeline::compute::compute;
use crate::values::usage::{ChartUsage, LikelyName, Suspect, likely_names, suspects, was_read};
use crate::values::{Chart, Template};
use anyhow::Result;
use futures::future::{join_all, try_join_all};

/// How often a group of suspects that has an effect is halved, to find those in it that have none.
const MOST_HALVINGS: usize = 5;
/// For how many unread values a new name is looked for, each among all of the chart's.
const MOST_NAMED: usize = 50;
/// For how many a new name is tried by a render.
const MOST_RENAMES: usize = 8;

/// Renders nothing unless some value is suspect. Fails if the chart does not render.
pub async fn unread(prober: &Prober<'_>, old: &Manifest) -> Result<Vec<Unread>> {
    if is_empty(&prober.given.config) {
        return Ok(Vec::new());
    }
    let usage = prober.chart.files.usage().await?.clone();
    let (its_usage, given, deployed) =
        (usage.clone(), prober.given.clone(), prober.context.deployed.clone());
    let search = move || {
        suspects(
            &its_usage,
            &given,
            deployed.as_ref().map_or(&Value::Null, |old| &old.chart.values),
        )
    };
    let proved = proved(prober, &compute(search).await?).await?;
    if proved.is_empty() {
        return Ok(Vec::new());
    }

    let (old, new) = (old.clone(), prober.reference().await?.clone());
    let (given, deployed) = (prober.given.clone(), prober.context.deployed.clone());
    let (guesses, upgrade) = compute(move || {
        let deployed = deployed.map(|record| deployed_usage(&record));
        let guess = |(nth, suspect): (usize, Suspect)| {
            let unread = Unread {
                origin: given.origin(&suspect.path).map(str::to_owned),
                was_read: deployed.as_ref().and_then(|old| was_read(old, &usage, &suspect)),
                path: suspect.path.clone(),
                rename: None,
                effects: Vec::new(),
            };
            let names =
                (nth < MOST_NAMED).then(|| likely_names(&usage, &suspect.key, &suspect.path));
            (unread, names.unwrap_or_default())
        };
        let guesses: Vec<_> = proved.into_iter().enumerate().map(guess).collect();
        let was_any_read = guesses.iter().any(|(unread, _)| unread.was_read == Some(true));
        (
            guesses,
            if was_any_read { Footprint::as_written(&old, &new) } else { Footprint::default() },
        )
    })
    .await?;
    let described = guesses.into_iter().enumerate().map(|(nth, (unread, names))| {
        describe(prober, unread, names, nth < MOST_RENAMES, &upgrade)
    });
    Ok(join_all(described).await)
}

/// Tries all suspects at once, and then the halves of any group that has an effect.
async fn proved(prober: &Prober<'_>, suspects: &[Suspect]) -> Result<Vec<Suspect>> {
    let (mut proved, mut groups) = (Vec::new(), vec![suspects]);
    for _ in 0..=MOST_HALVINGS {
        groups.retain(|group| !group.is_empty());
        let effects = try_join_all(groups.iter().map(|group| has_effect(prober, group))).await?;
        let mut halves = Vec::new();
        for (group, has_effect) in groups.into_iter().zip(effects) {
            if !has_effect {
                proved.extend_from_slice(group);
            } else if group.len() > 1 {
                halves.extend(group.chunks(group.len().div_ceil(2)));
            }
        }
        groups = halves;
    }
    proved.sort_by(|left, right| left.path.cmp(&right.path));
    Ok(proved)
}

/// A variant that fails to render has an effect, provided that the given values do render.
async fn has_effect(prober: &Prober<'_>, group: &[Suspect]) -> Result<bool> {
    let (config, keys) = (&prober.given.config, || group.iter().map(|suspect| &suspect.key));
    let variants = [without(config, keys()), with_scalars_changed(config, keys())];
    let effects = variants.iter().map(|variant| prober.effect(variant, Footprint::as_written));
    match try_join_all(effects).await {
        Ok(effects) => Ok(effects.iter().any(|effect| !effect.is_empty())),
        Err(_) => prober.noise(Footprint::as_written).await.map(|_| true),
    }
}

fn deployed_usage(record: &Record) -> ChartUsage {
    let templates = record.templates().into_iter().map(|(path, text)| Template { path, text });
    ChartUsage::of(Chart {
        version: record.chart.metadata["version"].as_str().unwrap_or_default().to_owned(),
        values: record.chart.values.to_string().into_bytes(),
        templates: templates.collect(),
        ..Chart::default()
    })
}

/// Adds the value's likely name, and what the `upgrade` changes for want of the value.
async fn describe(
    prober: &Prober<'_>,
    mut unread: Unread,
    names: Vec<LikelyName>,
    may_render: bool,
    upgrade: &Footprint,
) -> Unread {
    let config = &prober.given.config;
    for LikelyName { path, is_spelling } in names {
        let mut effect = Footprint::default();
        if may_render {
            let variant = moved(config, &unread.path, &path);
            effect = prober.effect(&variant, Footprint::as_written).await.unwrap_or_default();
        }
        if effect.is_empty() && !is_spelling {
            continue;
        }
        // Under the new name, these fields would stay as they are deployed.
        let kept = effect.marks().filter(|mark| {
            upgrade.state(mark.subject, mark.spot) == effect.state(mark.subject, mark.spot)
        });
        unread.effects = kept.map(Effect::from).collect();
        unread.rename =
            Some(Rename { path, would_set: effect.marks().map(Effect::from).collect() });
        break;
    }
    if unread.effects.is_empty() && unread.was_read == Some(true) {
        let whole = Value::Array(unread.path.get(config).into_iter().cloned().collect());
        let own: Vec<&Value> = leaves(&whole).into_iter().map(|(_, scalar)| scalar).collect();
        // A switch, or a small number, may stand in a field by chance.
        let is_telling = |old: &Value| old.to_string().len() > 2 && !old.is_boolean();
        let held_it = upgrade.marks().filter(|mark| {
            mark.change.before.as_ref().is_some_and(|old| is_telling(old) && own.contains(&old))
        });
        unread.effects = held_it.map(Effect::from).collect();
    }
    unread
}
