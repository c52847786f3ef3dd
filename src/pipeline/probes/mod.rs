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
use super::compute::compute;
use super::open_chart::OpenChart;
use super::shared::Shared;
use crate::io::helm::Rendering;
use crate::model::manifest::Manifest;
use crate::object::Value;
use crate::report::preview::Traces;
use crate::report::regenerated;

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

/// What to find out beside the unread values.
pub struct Questions<'a> {
    /// The values of the old side, if the cause of each change is wanted.
    pub old_values: Option<&'a Value>,
    pub generated: Generated,
    /// A second render that is under way already.
    pub begun: Option<Rendering>,
}

/// When to render a second time, to find the generated fields.
#[derive(Clone, Copy)]
pub enum Generated {
    Never,
    IfSuspected,
    /// Whenever anything changes.
    Always,
}

pub async fn trace(shared: &Shared, render: Render<'_>, questions: Questions<'_>) -> Traces {
    let Render { chart, means, context, config, old, new } = render;
    let Ok(given) = context.given(chart.arguments.clone(), config.cloned()).await else {
        return Traces::default();
    };
    let prober = Prober::new(shared, chart, means, context, given).against(new.clone());
    let causes = async { why::attribute(&prober, questions.old_values?, old).await.ok() };
    let second_render = async {
        let (old, new) = (old.clone(), new.clone());
        let is_wanted = compute(move || match questions.generated {
            Generated::Never => false,
            Generated::IfSuspected => regenerated::is_suspected(&old.resources, &new.resources),
            Generated::Always => !old.all().map(|own| &own.text).eq(new.all().map(|own| &own.text)),
        });
        if is_wanted.await.ok()? { prober.control_from(questions.begun).await.ok() } else { None }
    };
    let (unread, attribution, second_render) =
        tokio::join!(unread(&prober, old), causes, second_render);
    Traces { unread: unread.ok(), attribution, kept: None, second_render }
}
