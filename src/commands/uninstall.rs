//! `uninstall`: what will removing these releases do?

use super::context::{Context, Exit};
use super::reporter::Reporter;
use crate::cli::UninstallArgs;
use crate::model::operation::ApplyFlags;
use crate::pipeline::{How, ReleaseSpec, Task};
use anyhow::Result;

pub async fn run(args: &UninstallArgs, context: &Context) -> Result<Exit> {
    let common = &args.common;
    let reporter = Reporter::new(&common.reporting, context)?;
    let how = How {
        steering: None,
        flags: ApplyFlags { no_hooks: common.reporting.compare.no_hooks, ..ApplyFlags::default() },
        typed_flags: common.run.as_typed(),
        against: reporter.against(common.three_way_merge, common.evidence.mode()),
    };
    let task = Task::Uninstall {
        keep_history: args.keep_history,
        ignore_not_found: args.ignore_not_found,
        how,
    };
    let spec = |name: &String| ReleaseSpec::new(context.env.release(name), task.clone());
    match args.releases.as_slice() {
        [only] => reporter.one(&spec(only)).await,
        several => reporter.many(&several.iter().map(spec).collect::<Vec<_>>()).await,
    }
}
