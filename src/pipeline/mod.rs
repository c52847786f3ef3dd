//! Reads what a prediction needs from the cluster, and has the server confirm it. Every command on live objects goes this way.

mod admission;
mod baseline;
mod confirm;
pub mod gather;
mod namespaces;
pub mod skipped_crds;

pub use baseline::{Baseline, Stored};
pub use confirm::EvidenceMode;

use crate::engine::predict::{self, Intent, Outcome, Sides};
use crate::io::cluster::{self, ApiResource};
use crate::model::live::Snapshot;
use crate::model::manifest::{Manifest, ManifestError, Resource};
use crate::object::{ObjectRef, items};
use crate::report::compare::Facts;
use crate::report::plan::{Action, Evidence, Operation, Reason, Report};
use futures::future::join_all;
use namespaces::Namespaces;
use std::collections::HashMap;
use std::sync::Arc;

/// How often a prediction is made again because an object changed under it.
const ATTEMPTS: usize = 3;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Cluster(#[from] cluster::Error),
    #[error("cannot read the manifest of revision {revision}: {cause}")]
    StoredManifest { revision: u32, cause: ManifestError },
    #[error("--evidence server needs a dry run of {object}, but {reason}. Leave the flag out to predict from reads")]
    NoDryRun { object: ObjectRef, reason: &'static str },
}

pub struct Request {
    pub intent: Intent,
    /// With its namespaces resolved by the baseline.
    pub new: Manifest,
    /// The CRDs that an install creates first.
    pub crds: Vec<Resource>,
    pub create_namespace: bool,
    pub runs_hooks: bool,
    pub evidence: EvidenceMode,
}

pub async fn run(mut baseline: Baseline, request: Request) -> Result<Facts, Error> {
    let Request { intent, new, crds: mut prerequisites, .. } = request;
    let hooks = if request.runs_hooks { predict::running_hooks(intent.operation, &new.hooks) } else { Vec::new() };
    let lingering = hooks.iter().filter(|hook| !hook.replaces_its_predecessor()).map(|hook| &hook.resource);
    let wanted: Vec<_> = new.resources.iter().chain(&prerequisites).chain(lingering).collect();
    let namespaces = Namespaces::read(baseline.client.clone(), namespaces::unseen(&baseline, &intent, &new.resources));
    let (namespaces, ()) = tokio::try_join!(namespaces, baseline.read_more(&wanted, request.evidence))?;
    if request.create_namespace
        && intent.operation == Operation::Install
        && let Some((resource, live)) = namespaces.to_create(&intent.owner.namespace)
    {
        baseline.cluster.objects.extend(live.map(|live| (resource.object.clone(), live)));
        gather::kinds(&baseline.client, &[&resource], &mut baseline.cluster).await?;
        prerequisites.push(resource);
    }

    let old = baseline.old(intent.operation).clone();
    let sides = Sides { old: &old.resources, new: &new.resources, prerequisites: &prerequisites };
    let mut attempt = 0;
    let (mut prediction, confirmation) = loop {
        attempt += 1;
        let mut prediction = predict::predict(&intent, &sides, &baseline.cluster);
        let confirmer = confirm::Confirmer::new(&baseline, &intent, request.evidence, &namespaces);
        let confirmation = confirmer.run(&mut prediction.outcomes, &hooks, &old.hooks).await?;
        match confirmation.changed.first() {
            None => break (prediction, confirmation),
            Some(object) if attempt == ATTEMPTS => return Err(cluster::Error::Changed(object.to_string()).into()),
            Some(_) => baseline.read_again(&confirmation.changed).await?,
        }
    };
    baseline.check_no_other_helm().await?;
    prediction.outcomes.iter_mut().for_each(|outcome| keep_rewrites(outcome, &baseline));

    let mut blockers = [prediction.blockers, confirmation.hook_blockers].concat();
    let written: Vec<_> = sides.new.iter().chain(sides.prerequisites).collect();
    blockers.extend(predict::hook_blockers(&intent, &hooks, &written, &baseline.cluster));
    blockers.extend(namespaces.blockers(&intent, &prediction.outcomes, &hooks));
    let report = Report {
        name: intent.owner.name.clone(),
        namespace: intent.owner.namespace.clone(),
        operation: intent.operation,
        method: intent.method(),
        blockers,
        unchecked: confirmation.unchecked,
        ..Report::default()
    };
    Ok(Facts {
        report,
        instances: count_instances(&baseline.client, &prediction.outcomes).await,
        outcomes: prediction.outcomes,
        findings: if intent.operation == Operation::Uninstall { Default::default() } else { baseline.findings },
        cluster: baseline.cluster,
        old: old.resources,
        new: new.resources,
        old_hooks: old.hooks,
        new_hooks: new.hooks,
        ..Facts::default()
    })
}

/// What admission made of a value last time, it will make of the same value again.
fn keep_rewrites(outcome: &mut Outcome, baseline: &Baseline) {
    let (Some(before), Some(after), Evidence::Local) = (&outcome.before, &mut outcome.after, outcome.evidence) else {
        return;
    };
    let rewrites = baseline.findings.get(&outcome.object).map_or(&[][..], |findings| &findings.rewrites);
    if rewrites.is_empty() || !baseline.admission.may_rewrite(&outcome.object, &baseline.cluster) {
        return;
    }
    for rewrite in rewrites {
        if rewrite.path.get(after) == rewrite.chart.as_ref() {
            rewrite.path.put(Arc::make_mut(after), rewrite.path.get(before).cloned());
        }
    }
    outcome.objections.retain(|objection| {
        objection.reason != Reason::Immutable
            || objection.path.as_ref().is_none_or(|path| path.get(before) != path.get(after))
    });
}

async fn count_instances(client: &cluster::Client, outcomes: &[Outcome]) -> HashMap<ObjectRef, usize> {
    let count = async |outcome: &Outcome| {
        let spec = &outcome.before.as_ref()?["spec"];
        let version = items(&spec["versions"]).iter().find(|version| version["served"] == true)?["name"].as_str()?;
        let api = ApiResource {
            api_version: format!("{}/{version}", spec["group"].as_str()?),
            plural: spec["names"]["plural"].as_str()?.into(),
            namespaced: false,
        };
        Some((outcome.object.clone(), client.metadata_of_all(&api).await.ok()?.len()))
    };
    let deleted = outcomes.iter().filter(|outcome| outcome.object.is_crd() && outcome.action() == Action::Delete);
    join_all(deleted.map(count)).await.into_iter().flatten().collect()
}

fn api_of(cluster: &Snapshot, object: &ObjectRef) -> Option<ApiResource> {
    let kind = cluster.kind(object)?;
    Some(ApiResource {
        api_version: object.api_version.clone(),
        plural: kind.plural.clone(),
        namespaced: kind.namespaced,
    })
}
