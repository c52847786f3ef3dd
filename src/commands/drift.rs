//! `drift`: what was changed outside Helm?

use super::reporting::Reporting;
use super::session::{Session, absent};
use super::target::{learn_from, owner_of, revision_of};
use super::{Exit, progress};
use crate::cli::{Condition, DriftArgs, Environment};
use crate::engine::drift::Findings;
use crate::io::cluster::{self, Client, Revisions};
use crate::model::live::Snapshot;
use crate::model::ownership::Owner;
use crate::model::release::{History, Status};
use crate::pipeline::{Stored, gather};
use crate::report::compare::{self, Facts, Options};
use crate::report::plan::{Operation, Report};
use anyhow::{Context, Result, anyhow, ensure};
use futures::future::join_all;
use rayon::prelude::*;

/// Releases share their lists in batches of about this many bytes of manifest, which bounds memory.
const BATCH_WEIGHT: usize = 8 << 20;
const RECORDS_IN_FLIGHT: usize = 50;

struct Release {
    owner: Owner,
    stored: Stored,
    /// So far: the heading, and the secrets in the release's values.
    facts: Facts,
}

impl Release {
    /// Each object counts 1 KiB more, for what the server adds to it.
    fn weight(&self) -> usize {
        self.stored
            .resources()
            .iter()
            .map(|resource| 1024 + if resource.in_list { 0 } else { resource.text.len() })
            .sum()
    }
}

pub async fn run(args: DriftArgs, env: &Environment) -> Result<Exit> {
    let reporting = Reporting::new(&args.reporting, env)?.failing_on(Condition::Drift);
    let session = Session::open(env).await?;
    progress::stage("finding the releases");
    session.client.start_discovery();
    let wanted = select(&session, &args).await?;

    let mut reports = Vec::new();
    let mut batch = Vec::new();
    for group in wanted.chunks(RECORDS_IN_FLIGHT) {
        let read =
            async |name: &Revisions| open(&history(&session, name).await?, &name.namespace, args.releases.is_empty());
        for (name, release) in group.iter().zip(join_all(group.iter().map(read)).await) {
            match release {
                Ok(release) => batch.extend(release),
                Err(error) => reports.push(failure(
                    Report { name: name.name.clone(), namespace: name.namespace.clone(), ..Report::default() },
                    &error,
                )?),
            }
        }
        progress::stage(format!("checking {} of {} releases", reports.len() + batch.len(), wanted.len()));
        if batch.iter().map(Release::weight).sum::<usize>() > BATCH_WEIGHT {
            reports.extend(check(&session.client, std::mem::take(&mut batch), &reporting.options).await?);
        }
    }
    reports.extend(check(&session.client, batch, &reporting.options).await?);
    reports.sort_by(|left, right| (&left.namespace, &left.name).cmp(&(&right.namespace, &right.name)));
    reporting.deliver(reports)
}

/// A named release comes without its revisions, which are then read with its records.
async fn select(session: &Session, args: &DriftArgs) -> Result<Vec<Revisions>> {
    if !args.releases.is_empty() && !args.all_namespaces && args.selector.is_none() {
        let named = |name: &String| Revisions {
            namespace: session.storage_namespace.clone(),
            name: name.clone(),
            ..Revisions::default()
        };
        return Ok(args.releases.iter().map(named).collect());
    }
    let storage = session
        .storage
        .as_ref()
        .context("releases can be listed only from Secrets or ConfigMaps; with this HELM_DRIVER, name them")?;
    let namespace = (!args.all_namespaces).then_some(session.storage_namespace.as_str());
    let mut found = storage.releases(namespace, args.selector.as_deref().unwrap_or_default()).await?;
    found.retain(|release| args.releases.is_empty() || args.releases.contains(&release.name));
    for name in &args.releases {
        ensure!(found.iter().any(|release| release.name == *name), "no release {name} was found");
    }
    Ok(found)
}

async fn history(session: &Session, release: &Revisions) -> Result<History> {
    match session.storage.as_ref().filter(|_| release.newest > 0) {
        Some(storage) => Ok(storage.history_of(release).await?),
        None => session
            .history_in(&release.namespace, &release.name)
            .await?
            .with_context(|| absent(&release.name, &release.namespace)),
    }
}

/// An uninstalled release is passed over, unless it was asked for by name.
fn open(history: &History, namespace: &str, was_listed: bool) -> Result<Option<Release>> {
    let (base, newest) = (history.base(), &history.newest);
    if history.is_uninstalled() {
        return if was_listed { Ok(None) } else { Err(anyhow!("it is uninstalled")) };
    }
    let owner = owner_of(base, namespace);
    let report = Report {
        name: owner.name.clone(),
        namespace: owner.namespace.clone(),
        operation: Operation::Drift,
        from: Some(revision_of(base)),
        ..Report::default()
    };
    let mut facts = Facts { report, ..Facts::default() };
    if newest.info.status != Status::Deployed {
        facts.report.warnings.push(format!("Revision {} is {}.", newest.revision, newest.info.status));
    }
    learn_from(base, &mut facts);
    Ok(Some(Release { owner, stored: Stored::parse(history)?, facts }))
}

/// One release's trouble goes into its report. Trouble with the whole cluster ends the run.
fn failure(heading: Report, error: &anyhow::Error) -> Result<Report> {
    if let Some(lost @ (cluster::Error::Unreachable { .. } | cluster::Error::Unauthorized { .. })) =
        error.downcast_ref()
    {
        return Err(lost.clone().into());
    }
    Ok(Report { operation: Operation::Drift, error: Some(format!("{error:#}")), ..heading })
}

async fn check(client: &Client, batch: Vec<Release>, options: &Options) -> Result<Vec<Report>> {
    let (mut reports, mut releases, mut cluster) = (Vec::new(), Vec::new(), Snapshot::default());
    let learn = async |release: &Release| {
        let mut own = Snapshot::default();
        gather::kinds(client, &release.stored.resources(), &mut own).await.map(|()| own.kinds)
    };
    let learnt = join_all(batch.iter().map(learn)).await;
    for (mut release, kinds) in batch.into_iter().zip(learnt) {
        match kinds {
            Ok(kinds) => {
                cluster.kinds.extend(kinds);
                release.stored.resolve_namespaces(&release.owner.namespace, &cluster);
                releases.push(release);
            }
            Err(error) => reports.push(failure(release.facts.report, &error.into())?),
        }
    }
    let resources: Vec<_> = releases.iter().flat_map(|release| release.stored.resources()).collect();
    let failures = gather::objects(client, &resources, &mut cluster).await;

    let mut readable = Vec::new();
    for mut release in releases {
        let failed =
            release.stored.resources().into_iter().find_map(|resource| failures.get(&resource.object)).cloned();
        match failed.map_or(note_unserved(client, &mut release, &cluster).await, Err) {
            Ok(()) => readable.push(release),
            Err(error) => reports.push(failure(release.facts.report, &error.into())?),
        }
    }
    reports.par_extend(readable.into_par_iter().map(|release| report(release, &cluster, options)));
    Ok(reports)
}

/// When a CRD is deleted its objects go with it. When only a version is withdrawn they live on, out of our reach.
async fn note_unserved(client: &Client, release: &mut Release, cluster: &Snapshot) -> Result<(), cluster::Error> {
    for object in release
        .stored
        .deployed
        .resources
        .iter()
        .map(|resource| &resource.object)
        .filter(|object| cluster.kind(object).is_none())
    {
        if object.group().contains('.') && !client.serves_in_any_version(object).await? {
            release.facts.findings.insert(object.clone(), Findings::missing());
        } else {
            release.facts.report.error =
                Some(format!("{object} was not checked: the cluster no longer serves {}", object.api_version));
        }
    }
    Ok(())
}

fn report(Release { owner, stored, mut facts }: Release, cluster: &Snapshot, options: &Options) -> Report {
    for (object, findings) in stored.drift(&owner, cluster) {
        facts.findings.entry(object).or_insert(findings);
    }
    let live = stored.resources().into_iter().filter_map(|resource| cluster.objects.get_key_value(&resource.object));
    facts.cluster = Snapshot {
        kinds: cluster.kinds.clone(),
        objects: live.map(|(object, live)| (object.clone(), live.clone())).collect(),
    };
    facts.old = stored.deployed.resources;
    compare::report(facts, options)
}
