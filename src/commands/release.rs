//! `release`: how do two releases of one chart differ?

use super::context::{Context, Exit};
use super::reporter::Reporter;
use crate::cli::{Environment, ReleaseArgs};
use crate::pipeline::{Comparison, ReleaseName, ReleaseSpec, Task};
use anyhow::Result;

pub async fn run(args: &ReleaseArgs, context: &Context) -> Result<Exit> {
    let task = Task::Compare(Comparison::WithRelease(named(&args.first, &context.env)));
    Reporter::new(&args.reporting, context)?
        .one(&ReleaseSpec::new(named(&args.second, &context.env), task))
        .await
}

/// The argument is `NAME` or `NAMESPACE/NAME`.
fn named(argument: &str, env: &Environment) -> ReleaseName {
    match argument.split_once('/') {
        Some((namespace, name)) => ReleaseName {
            name: name.into(),
            namespace: Some(namespace.into()),
            storage_namespace: None,
        },
        None => env.release(argument),
    }
}
