//! `local`: how do two charts differ, rendered with no cluster?

use super::context::{Context, Exit};
use super::reporter::Reporter;
use crate::cli::LocalArgs;
use crate::io::helm::ChartSource;
use crate::pipeline::{ChartSpec, Comparison, ReleaseSpec, Task};
use anyhow::Result;

pub async fn run(args: &LocalArgs, context: &Context) -> Result<Exit> {
    let new = ChartSpec {
        chart: args.other_chart.clone(),
        source: ChartSource::default(),
        values: args.values.input(),
        render: args.render.options(),
        asks_why: false,
    };
    let task =
        Task::Compare(Comparison::Charts { old: Some(args.chart.clone()), new: Box::new(new) });
    Reporter::new(&args.reporting, context)?
        .one(&ReleaseSpec { release: context.env.release(&args.release), task })
        .await
}
