//! Previews a rollback and an uninstall, which both start from the newest revision.

use super::compare::manifests_of;
use super::compute::compute;
use super::forecast::{self, Request};
use super::job::{Job, revision_of};
use super::spec::{Against, How};
use super::stored::manifest_of;
use crate::engine::blocker::{Blocker, Cause};
use crate::engine::predict::Intent;
use crate::io::progress;
use crate::model::manifest::Manifest;
use crate::model::operation::Operation;
use crate::model::release::{History, Record, Status};
use crate::report::Notice;
use crate::report::preview::{Basis, Heading, Preview, UnforecastRun};
use anyhow::{Result, bail};
use std::sync::Arc;

pub async fn rollback(job: &Job<'_>, revision: Option<u32>, how: &How) -> Result<Preview> {
    let read = async {
        let (history, goal) = match revision {
            Some(revision) => {
                // That there is no release says more than that there is no such revision.
                let (history, goal) = tokio::join!(job.existing_history(), job.record(revision));
                (history?, goal?)
            }
            None => {
                let history = job.existing_history().await?;
                let goal = job.record(history.newest.revision.saturating_sub(1)).await?;
                (history, goal)
            }
        };
        preview(job, &history, Some(goal), how).await
    };
    with_helm_checked(job, "rollback", how, read).await
}

/// `None` for a release that is absent, where that is no error.
pub async fn uninstall(
    job: &Job<'_>,
    keep_history: bool,
    ignore_not_found: bool,
    how: &How,
) -> Result<Option<Preview>> {
    let read = async {
        match job.history(None).await? {
            None if ignore_not_found => Ok(None),
            None => bail!(job.absence()),
            Some(history) if history.is_uninstalled() => {
                Ok(Some(purge(job, &history, keep_history, how)))
            }
            Some(history) => preview(job, &history, None, how).await.map(Some),
        }
    };
    with_helm_checked(job, "uninstall", how, read).await
}

/// Asks Helm for its version and about the flags, beside the work.
async fn with_helm_checked<T>(
    job: &Job<'_>,
    subcommand: &'static str,
    how: &How,
    work: impl Future<Output = Result<T>>,
) -> Result<T> {
    progress::stage("reading the release");
    let check = async {
        if how.against.evidence().is_some() {
            job.session.client.start_discovery();
            let flags =
                async { Ok(job.shared.helm().check_flags(subcommand, &how.typed_flags).await?) };
            tokio::try_join!(job.shared.helm_version(), flags)?;
        }
        Ok(())
    };
    Ok(tokio::try_join!(check, work)?.1)
}

/// `goal` is the revision to go back to, and `None` for an uninstall.
async fn preview(
    job: &Job<'_>,
    history: &History,
    goal: Option<Arc<Record>>,
    how: &How,
) -> Result<Preview> {
    let operation = if goal.is_some() { Operation::Rollback } else { Operation::Uninstall };
    let owner = job.owner(Some(history));
    let Some(evidence) = how.against.evidence() else {
        let (old, new) =
            manifests_of(history.newest.clone(), goal.clone(), &owner.namespace).await?;
        let basis = Basis::OldManifest(Some(UnforecastRun {
            operation,
            flags: how.flags.clone(),
            blockers: Vec::new(),
        }));
        let heading = Heading {
            is_due: goal.is_none(),
            ..heading(job, history, goal.as_deref(), Operation::Compare)
        };
        return Ok(Preview::new(heading, old, new, basis));
    };

    let baseline = job.baseline(Some(history), evidence).await?;
    let old = baseline.stored.old_side_of(operation).clone();
    let mut new = match (goal.clone(), baseline.stored.clone()) {
        (Some(goal), stored) => compute(move || manifest_of(&goal, &stored.deployed)).await??,
        (None, _) => Manifest { resources: Vec::new(), hooks: old.hooks.clone() },
    };
    baseline.resolve(&mut new, &mut [], &job.groundwork).await?;
    let helm = how.behaviour(job.shared.helm_version().await?);
    let request = Request {
        intent: Intent::new(
            operation,
            owner,
            helm,
            how.flags.clone(),
            Some(history),
            goal.as_deref(),
        ),
        new: new.clone(),
        definitions: Vec::new(),
        record: if goal.is_some() { job.added_record(history.newest.revision + 1) } else { None },
        blockers: Vec::new(),
        evidence,
    };
    let basis = Basis::Live(forecast::run(baseline, request).await?);
    let notices = if let Against::LiveForGate(_) = how.against {
        vec![Notice::LiveReadForGate]
    } else {
        Vec::new()
    };
    let heading = heading(job, history, goal.as_deref(), operation);
    Ok(Preview { notices, ..Preview::new(heading, old, new, basis) })
}

/// An uninstall of a release that is uninstalled already only purges its records.
fn purge(job: &Job<'_>, history: &History, keep_history: bool, how: &How) -> Preview {
    let blockers = if keep_history {
        vec![Blocker::of_release(Cause::AlreadyUninstalled)]
    } else {
        Vec::new()
    };
    let operation = Operation::Uninstall;
    let heading = heading(job, history, None, operation);
    let run = UnforecastRun { operation, flags: how.flags.clone(), blockers };
    Preview::new(heading, Manifest::default(), Manifest::default(), Basis::OldManifest(Some(run)))
}

fn heading(
    job: &Job<'_>,
    history: &History,
    goal: Option<&Record>,
    operation: Operation,
) -> Heading {
    Heading {
        owner: job.owner(Some(history)),
        records: job.record_place(),
        cluster: None,
        operation,
        from: Some(revision_of(&history.newest)),
        to: goal.map(revision_of),
        is_due: goal.is_none() || history.newest.info.status != Status::Deployed,
    }
}
