//! `rollback` and `uninstall`: what will going back, or removing the release, do to the live cluster?

use super::reporting::Reporting;
use super::session::{Session, absent};
use super::target::{Manner, Target, revision_of};
use super::{Exit, progress, stored};
use crate::cli::{ApplyArgs, Environment, HistoryArgs, RollbackArgs, UninstallArgs};
use crate::model::manifest::Manifest;
use crate::model::release::{History, Record, Status};
use crate::pipeline as preview;
use crate::report::compare::{self, Facts};
use crate::report::plan::{Blocker, Operation, Reason, Revision};
use anyhow::{Context, Result, ensure};
use std::sync::Arc;

pub async fn rollback(args: RollbackArgs, env: &Environment) -> Result<Exit> {
    let reporting = Reporting::new(&args.common.reporting, env)?;
    let session = Session::open(env).await?;
    session.client.start_discovery();
    let read = async {
        let named = async {
            match args.revision.filter(|revision| *revision > 0) {
                Some(revision) => Some(session.record(&args.release, revision).await),
                None => None,
            }
        };
        let (history, named) = tokio::join!(session.existing(&args.release), named);
        let history = history?;
        let goal = match named {
            Some(record) => record?,
            None => session.record(&args.release, history.newest.revision.saturating_sub(1)).await?,
        };
        Ok((history, Some(goal)))
    };
    reporting.conclude(predict(&session, &args.common, &args.apply, read).await?)
}

pub async fn uninstall(args: UninstallArgs, env: &Environment) -> Result<Exit> {
    let reporting = Reporting::new(&args.common.reporting, env)?;
    let session = Session::open(env).await?;
    session.client.start_discovery();
    let mut reports = Vec::new();
    for name in &args.releases {
        let Some(history) = session.history(name).await? else {
            ensure!(args.ignore_not_found, absent(name, &session.storage_namespace));
            continue;
        };
        let is_gone = history.is_uninstalled();
        let mut facts = predict(&session, &args.common, &ApplyArgs::default(), async { Ok((history, None)) }).await?;
        // Helm then only purges the records.
        if is_gone {
            let mut report = facts.report;
            let refusal = args
                .keep_history
                .then(|| Blocker::of_release(Reason::ReleaseState, "the release is already uninstalled".into()));
            report.blockers = refusal.into_iter().collect();
            facts = Facts { report, ..Facts::default() };
        }
        facts.report.worth_running = true;
        reports.push(compare::report(facts, &reporting.options));
    }
    reporting.deliver(reports)
}

/// `read` gives the release's history, and the record to go back to, if any.
async fn predict(
    session: &Session,
    args: &HistoryArgs,
    apply: &ApplyArgs,
    read: impl Future<Output = Result<(History, Option<Arc<Record>>)>>,
) -> Result<Facts> {
    progress::stage("reading the release");
    let reads_live = args.three_way_merge != Some(false);
    let gather = async {
        let (history, goal) = read.await?;
        let (newest, target) =
            (history.newest.clone(), Target::new(session, &history.newest.name.clone(), Some(history)));
        let baseline =
            if reads_live { Some(target.read_baseline(session, args.evidence.mode()).await??) } else { None };
        anyhow::Ok((newest, goal, target, baseline))
    };
    let version = async { Ok(if reads_live { Some(session.helm.version().await?) } else { None }) };
    let (helm, (newest, goal, target, baseline)) = tokio::try_join!(version, gather)?;

    let mut facts = match baseline.zip(helm) {
        None => stored::between_records(&target.owner, Some(&newest), goal.as_deref())?,
        Some((mut baseline, helm)) => {
            let operation = if goal.is_some() { Operation::Rollback } else { Operation::Uninstall };
            let mut new = match &goal {
                Some(goal) => Manifest::of_record(goal, &baseline.stored.deployed)
                    .with_context(|| format!("cannot read revision {}", goal.revision))?,
                None => Manifest { resources: Vec::new(), hooks: baseline.old(operation).hooks.clone() },
            };
            baseline.resolve(&mut new, &mut []).await?;
            let manner = Manner {
                apply,
                helm: &helm,
                evidence: args.evidence.mode(),
                runs_hooks: !args.reporting.compare.no_hooks,
            };
            preview::run(baseline, target.request(operation, goal.as_deref(), &manner, new)).await?
        }
    };
    facts.report.from = Some(revision_of(&newest));
    facts.report.to = goal.map(|goal| Revision { revision: Some(goal.revision), chart: goal.chart_label() });
    facts.report.worth_running |= reads_live && newest.info.status != Status::Deployed;
    Ok(facts)
}
