//! `local`: how do two charts, or two rendered files, differ with no cluster?

use super::context::{Context, Exit};
use super::manifest;
use super::reporter::Reporter;
use crate::cli::LocalArgs;
use crate::io::helm::ChartSource;
use crate::pipeline::{ChartSpec, Comparison, NewSide, ReleaseSpec, Task};
use anyhow::Result;
use std::io::Read;
use std::path::Path;

pub async fn run(args: &LocalArgs, context: &Context) -> Result<Exit> {
    let mut reporter = Reporter::new(&args.reporting, context)?;
    let (old, new) = (side(&args.chart, args).await?, side(&args.other_chart, args).await?);
    // A file has been through other hands than Helm's.
    reporter.options.ignore_layout |=
        [&old, &new].iter().any(|side| matches!(side, NewSide::Manifest(_)));
    let task = Task::Compare(Comparison::Sides(old, new));
    reporter.one(&ReleaseSpec::new(context.env.release(&args.release), task)).await
}

async fn side(name: &str, args: &LocalArgs) -> Result<NewSide> {
    if is_rendered(Path::new(name)) {
        return Ok(NewSide::Manifest(manifest::read(name.into()).await?));
    }
    let chart =
        ChartSpec::new(name, ChartSource::default(), args.values.input(), args.render.options());
    Ok(NewSide::Chart(Box::new(chart)))
}

/// A packaged chart is gzip. A pipe cannot be looked into and then handed to Helm.
fn is_rendered(path: &Path) -> bool {
    if !path.is_file() {
        return path == "-" || (path.exists() && !path.is_dir());
    }
    let mut start = [0; 2];
    !(std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == [0x1f, 0x8b])
}
