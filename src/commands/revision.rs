//! `revision`: how do two revisions of a release differ?

use super::context::{Context, Exit};
use super::reporter::Reporter;
use crate::cli::RevisionArgs;
use crate::pipeline::{Comparison, ReleaseSpec, Task};
use anyhow::Result;

pub async fn run(args: &RevisionArgs, context: &Context) -> Result<Exit> {
    let task = Task::Compare(Comparison::Revisions(args.revision, args.other));
    Reporter::new(&args.reporting, context)?
        .one(&ReleaseSpec::new(context.env.release(&args.release), task))
        .await
}
