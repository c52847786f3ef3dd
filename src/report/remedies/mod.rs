//! The ways out of each blocker, the safest first. They are printed, and never run.

mod commands;
mod immutable;
mod objects;
mod release;
mod under_flux;

use super::options::ReportOptions;
use super::plan::Remedy;
use super::preview::{DefinitionSource, Preview};
use crate::engine::blocker::Blocker;
use commands::Commands;

pub fn of_blocker(blocker: &Blocker, preview: &Preview, options: &ReportOptions) -> Vec<Remedy> {
    let commands = Commands::new(options);
    let remedies = match &blocker.object {
        Some(object) => objects::remedies(blocker, object, preview, &commands),
        None => release::remedies(&blocker.cause, preview, &commands),
    };
    if preview.steering.is_none() {
        return remedies;
    }
    let translated = |remedy| under_flux::translated(remedy, preview.heading.operation);
    remedies.into_iter().filter_map(translated).collect()
}

pub fn for_skipped_crds(source: &DefinitionSource, options: &ReportOptions) -> Remedy {
    let summary = "Apply the chart's CRDs first. They are shared by the whole cluster, and this overwrites \
                   any edits to them";
    Remedy::saying(summary).running([Commands::new(options).apply_definitions(source)])
}

pub fn for_overwritten_edit(preview: &Preview, options: &ReportOptions) -> Remedy {
    Remedy::saying(Commands::new(options).advice_on_keeping(preview))
}
