//! Has Helm prove guesses about values, by rendering the chart again with other values.
//!
//! A probe that fails only leaves its guess unproved. It never costs the report.

mod keep;
mod prober;
mod unread;
mod why;

pub use keep::keep;
pub use prober::{Means, Prober};
pub use unread::unread;

use super::chart_files::ValuesContext;
use super::open_chart::OpenChart;
use super::shared::Shared;
use crate::model::manifest::Manifest;
use crate::report::preview::Traces;
use serde_json::Value;

/// One render, and what it is compared with.
pub struct Render<'a> {
    pub chart: &'a OpenChart,
    pub means: Means<'a>,
    pub context: ValuesContext,
    /// The values as Helm combined them, if it told.
    pub config: Option<&'a Value>,
    pub old: &'a Manifest,
    pub new: &'a Manifest,
}

/// Finds the unread values. Given the values of the old side, it also finds the cause of each
/// change.
pub async fn trace(shared: &Shared, render: Render<'_>, old_values: Option<&Value>) -> Traces {
    let Render { chart, means, context, config, old, new } = render;
    let Ok(given) = context.given(chart.arguments.clone(), config.cloned()).await else {
        return Traces::default();
    };
    let prober = Prober::new(shared, chart, means, context, given).against(new.clone());
    let causes = async { why::attribute(&prober, old_values?, old).await.ok() };
    let (unread, attribution) = tokio::join!(unread(&prober, old), causes);
    Traces { unread: unread.ok(), attribution, kept: None }
}
