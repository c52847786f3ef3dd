//! `rollback`: what will going back to a revision do?

use super::context::{Context, Exit};
use super::reporter::Reporter;
use crate::cli::RollbackArgs;
use crate::model::operation::ApplyFlags;
use crate::pipeline::{How, ReleaseSpec, Task};
use anyhow::Result;

pub async fn run(args: &RollbackArgs, context: &Context) -> Result<Exit> {
    let common = &args.common;
    let reporter = Reporter::new(&common.reporting, context)?;
    let how = How {
        steering: None,
        flags: ApplyFlags {
            no_hooks: common.reporting.compare.no_hooks,
            ..common.run.added_to(args.apply.flags())
        },
        typed_flags: [args.apply.as_typed(), common.run.as_typed()].concat(),
        against: reporter.against(common.three_way_merge, common.evidence.mode()),
    };
    // To Helm, revision 0 is the one before the newest.
    let task = Task::Rollback { revision: args.revision.filter(|revision| *revision > 0), how };
    reporter.one(&ReleaseSpec::new(context.env.release(&args.release), task)).await
}
