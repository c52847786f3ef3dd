//! Previews an upgrade, or the install that it turns into.

mod caveats;
mod chart;
mod common;
mod head_starts;
mod idle;
mod manifest;

use super::job::Job;
use super::spec::{How, IfAbsent, NewSide};
use crate::report::preview::Preview;
use anyhow::Result;
use common::Upgrade;

pub async fn preview(
    job: &Job<'_>,
    to: &NewSide,
    if_absent: IfAbsent,
    how: &How,
) -> Result<Preview> {
    job.session.client.start_discovery();
    let upgrade = Upgrade { job, if_absent, how };
    match to {
        NewSide::Chart(spec) => match idle::preview(upgrade, spec).await? {
            Some(idle) => Ok(idle),
            None => chart::preview(upgrade, spec).await,
        },
        NewSide::Manifest(new) => manifest::preview(upgrade, new.clone()).await,
    }
}
