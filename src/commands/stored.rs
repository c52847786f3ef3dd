//! `revision`, `release` and `local`, and the other commands' modes that compare manifests without live objects.

use super::reporting::Reporting;
use super::session::{Session, absent};
use super::target::{Target, owner_of, revision_of};
use super::{Exit, rendering};
use crate::cli::{Environment, LocalArgs, ReleaseArgs, RevisionArgs, UpgradeArgs};
use crate::io::cluster;
use crate::io::helm::{Helm, RenderRequest};
use crate::model::live::Snapshot;
use crate::model::manifest::{Manifest, Resource};
use crate::model::ownership::Owner;
use crate::model::release::Record;
use crate::pipeline::gather::resolve_namespaces;
use crate::report::compare::{Facts, collect_secrets, stored};
use crate::report::plan::{Operation, Report};
use anyhow::{Context, Result, ensure};
use std::path::Path;

pub async fn revision(args: RevisionArgs, env: &Environment) -> Result<Exit> {
    let reporting = Reporting::new(&args.reporting, env)?;
    let session = Session::open(env).await?;
    let other = async {
        match args.other {
            Some(revision) => session.record(&args.release, revision).await,
            None => Ok(session.existing(&args.release).await?.newest),
        }
    };
    let (mut old, mut new) = tokio::try_join!(session.record(&args.release, args.revision), other)?;
    if old.revision > new.revision {
        std::mem::swap(&mut old, &mut new);
    }
    reporting.conclude(between_records(&owner_of(&new, &session.namespace), Some(&old), Some(&new))?)
}

pub async fn release(args: ReleaseArgs, env: &Environment) -> Result<Exit> {
    let reporting = Reporting::new(&args.reporting, env)?;
    let session = Session::open(env).await?;
    let read = async |argument: &str| {
        let (namespace, name) = argument.split_once('/').unwrap_or((&session.storage_namespace, argument));
        let record = session.history_in(namespace, name).await?.with_context(|| absent(name, namespace))?.newest;
        let owner = owner_of(&record, namespace);
        let manifest = placed(manifest_of(&record, &Manifest::default())?, &owner);
        anyhow::Ok((record, owner, manifest))
    };
    let ((first, _, mut old), (second, owner, new)) = tokio::try_join!(read(&args.first), read(&args.second))?;
    let charts = [&first, &second].map(|record| record.chart.metadata["name"].as_str().unwrap_or_default());
    ensure!(
        charts[0] == charts[1],
        "{} and {} are releases of different charts, {} and {}",
        args.first,
        args.second,
        charts[0],
        charts[1]
    );
    stored::pair_by_template(old.all_mut(), new.all());
    reporting.conclude(with_records(between(&owner, old, new), Some(&first), Some(&second)))
}

pub async fn local(args: LocalArgs, env: &Environment) -> Result<Exit> {
    let reporting = Reporting::new(&args.reporting, env)?;
    let owner = offline_owner(&args.release, env);
    let mut first = rendering::request(&args.release, Path::new(&args.chart), &args.values, &args.render)?;
    first.flags.extend(args.render.offline_flags());
    ensure!(
        args.values.can_be_read_again(),
        "both charts need the values, and a pipe can be read only once; use a file or `-f -`"
    );
    let second = RenderRequest { chart: args.other_chart.clone().into(), ..first.clone() };
    let helm = rendering::quiet_hook(env.helm());
    let secrets = rendering::given_secrets(&args.values);
    match tokio::try_join!(template(&helm, &first), template(&helm, &second)) {
        Ok((old, new)) => {
            reporting.conclude(Facts { secrets, ..between(&owner, placed(old, &owner), placed(new, &owner)) })
        }
        Err(error) => Err(rendering::masked(error, &reporting.options, secrets, None)),
    }
}

pub async fn offline_upgrade(args: &UpgradeArgs, env: &Environment) -> Result<Facts> {
    let mut request = rendering::request(&args.release, Path::new(&args.chart), &args.values, &args.render)?;
    request.flags.extend([args.source.flags(), args.render.offline_flags()].concat());
    let owner = offline_owner(&args.release, env);
    let new = template(&rendering::quiet_hook(env.helm()), &request).await?;
    let mut facts = Facts {
        secrets: rendering::given_secrets(&args.values),
        ..between(&owner, Manifest::default(), placed(new, &owner))
    };
    facts.report.warnings.push("Rendered with no cluster: everything shows as new, `lookup` finds nothing, and the release's values are not reused.".into());
    Ok(facts)
}

/// The stored manifest against the rendered one, as helm-diff compares by default.
pub fn upgrade_facts(target: &Target, rendered: &Record, crds: Vec<Resource>) -> Result<Facts> {
    let old = target
        .history
        .as_ref()
        .map(|history| manifest_of(history.base(), &Manifest::default()))
        .transpose()?
        .unwrap_or_default();
    let mut new = manifest_of(rendered, &old)?;
    new.resources.extend(crds);
    Ok(between(&target.owner, placed(old, &target.owner), placed(new, &target.owner)))
}

pub fn between_records(owner: &Owner, from: Option<&Record>, to: Option<&Record>) -> Result<Facts> {
    let old = from.map(|record| manifest_of(record, &Manifest::default())).transpose()?.unwrap_or_default();
    let new = to.map(|record| manifest_of(record, &old)).transpose()?.unwrap_or_default();
    Ok(with_records(between(owner, placed(old, owner), placed(new, owner)), from, to))
}

fn with_records(mut facts: Facts, from: Option<&Record>, to: Option<&Record>) -> Facts {
    (facts.report.from, facts.report.to) = (from.map(revision_of), to.map(revision_of));
    from.into_iter().chain(to).for_each(|record| collect_secrets(&record.config, &mut facts.secrets));
    facts
}

fn between(owner: &Owner, old: Manifest, new: Manifest) -> Facts {
    Facts {
        report: Report {
            name: owner.name.clone(),
            namespace: owner.namespace.clone(),
            operation: Operation::Compare,
            ..Report::default()
        },
        outcomes: stored::outcomes(&old.resources, &new.resources),
        old: old.resources,
        new: new.resources,
        old_hooks: old.hooks,
        new_hooks: new.hooks,
        ..Facts::default()
    }
}

fn manifest_of(record: &Record, earlier: &Manifest) -> Result<Manifest> {
    Manifest::of_record(record, earlier)
        .with_context(|| format!("cannot read the manifest of revision {}", record.revision))
}

async fn template(helm: &Helm, request: &RenderRequest) -> Result<Manifest> {
    Manifest::of_text(&helm.template(request).await?, &Manifest::default()).context("cannot read the rendered manifest")
}

fn placed(mut manifest: Manifest, owner: &Owner) -> Manifest {
    let definitions: Vec<_> = manifest.resources.iter().filter(|resource| resource.object.is_crd()).cloned().collect();
    resolve_namespaces(manifest.all_mut(), &owner.namespace, &Snapshot::default(), &definitions);
    manifest
}

/// A kubeconfig is not needed here, but Helm takes the namespace from it if there is one.
fn offline_owner(release: &str, env: &Environment) -> Owner {
    let configured = || Some(cluster::Connection::resolve(&env.cluster_settings()).ok()?.namespace().to_owned());
    Owner {
        name: release.to_owned(),
        namespace: env.get("HELM_NAMESPACE").map(str::to_owned).or_else(configured).unwrap_or("default".into()),
    }
}
