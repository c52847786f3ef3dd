//! Reads what a prediction needs from the cluster, and has the server confirm it. Every command on live objects goes this way.

mod admission;
mod baseline;
mod confirm;
pub mod gather;
pub mod skipped_crds;

pub use baseline::{Baseline, Stored};
pub use confirm::EvidenceMode;

use crate::cluster::{self, ApiResource};
use crate::compare::Facts;
use crate::live::Snapshot;
use crate::manifest::{Manifest, ManifestError, Resource};
use crate::object::{ObjectRef, items};
use crate::predict::refusal::missing_namespace;
use crate::predict::{self, Intent, Outcome, Sides};
use crate::report::{Action, Blocker, Evidence, Operation, Reason, Report};
use futures::future::{join_all, try_join_all};
use serde_json::json;
use std::collections::{BTreeSet, HashMap};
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
    let namespaces = read_namespaces(baseline.client.clone(), unseen_namespaces(&baseline, &intent, &new.resources));
    let (namespaces, ()) = tokio::try_join!(namespaces, baseline.read_more(&wanted, request.evidence))?;

    let absent: BTreeSet<_> =
        namespaces.iter().filter(|(_, live)| live.is_none()).map(|(object, _)| object.name.clone()).collect();
    let home = namespaces.into_iter().find(|(object, _)| object.name == intent.owner.namespace);
    if let Some((object, live)) = home.filter(|_| request.create_namespace && intent.operation == Operation::Install) {
        let body = json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": object.name, "labels": {"name": object.name}}});
        baseline.cluster.objects.extend(live.map(|live| (object.clone(), live)));
        prerequisites.push(Resource { object, body: Arc::new(body), source: None, text: "".into(), in_list: false });
        gather::kinds(&baseline.client, &[&prerequisites[prerequisites.len() - 1]], &mut baseline.cluster).await?;
    }

    let old = baseline.old(intent.operation).clone();
    let sides = Sides { old: &old.resources, new: &new.resources, prerequisites: &prerequisites };
    let mut attempt = 0;
    let (mut prediction, confirmation) = loop {
        attempt += 1;
        let mut prediction = predict::predict(&intent, &sides, &baseline.cluster);
        hold_back_homeless(&mut prediction.outcomes, &absent);
        let confirmer = confirm::Confirmer::new(&baseline, &intent, request.evidence, &absent);
        let confirmation = confirmer.run(&mut prediction.outcomes, &hooks, &old.hooks).await?;
        match confirmation.changed.first() {
            None => break (prediction, confirmation),
            Some(object) if attempt == ATTEMPTS => return Err(cluster::Error::Changed(object.to_string()).into()),
            Some(_) => baseline.read_again(&confirmation.changed).await?,
        }
    };
    if baseline.admission.may_mutate {
        prediction.outcomes.iter_mut().for_each(|outcome| keep_rewrites(outcome, &baseline));
    }

    let mut blockers = [prediction.blockers, confirmation.hook_blockers].concat();
    blockers.extend(predict::hook_blockers(&intent, &hooks, &wanted_by(&sides), &baseline.cluster));
    if intent.operation == Operation::Install && !request.create_namespace && absent.contains(&intent.owner.namespace) {
        let message = format!("the namespace {} does not exist; add --create-namespace", intent.owner.namespace);
        prediction.outcomes.iter_mut().filter(|outcome| outcome.object.namespace == intent.owner.namespace).for_each(
            |outcome| {
                outcome.blockers.retain(|blocker| blocker.reason != Reason::MissingNamespace);
            },
        );
        blockers.push(Blocker::of_release(Reason::MissingNamespace, message));
    }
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

fn wanted_by<'a>(sides: &Sides<'a>) -> Vec<&'a Resource> {
    sides.new.iter().chain(sides.prerequisites).collect()
}

/// The namespaces to be written to that nothing read so far shows to exist.
fn unseen_namespaces(baseline: &Baseline, intent: &Intent, new: &[Resource]) -> BTreeSet<String> {
    let mut names: BTreeSet<_> = new.iter().map(|resource| resource.object.namespace.clone()).collect();
    names.extend((intent.operation == Operation::Install).then(|| intent.owner.namespace.clone()));
    let seen: BTreeSet<_> = baseline.cluster.objects.keys().map(|object| &object.namespace).collect();
    names.retain(|name| !name.is_empty() && !seen.contains(name));
    names
}

/// A namespace that may not be read is left out, and taken to exist.
async fn read_namespaces(
    client: cluster::Client,
    names: BTreeSet<String>,
) -> Result<Vec<(ObjectRef, Option<crate::live::Live>)>, Error> {
    let api = ApiResource { api_version: "v1".into(), plural: "namespaces".into(), namespaced: false };
    let read = async |name| {
        let object = ObjectRef { api_version: "v1".into(), kind: "Namespace".into(), namespace: String::new(), name };
        match client.object(&api, &object).await {
            Err(cluster::Error::Forbidden { .. }) => Ok(None),
            live => live.map(|live| Some((object, live))),
        }
    };
    Ok(try_join_all(names.into_iter().map(read)).await?.into_iter().flatten().collect())
}

/// Blocks the objects whose namespace neither exists nor is created first.
fn hold_back_homeless(outcomes: &mut [Outcome], absent: &BTreeSet<String>) {
    let mut absent = absent.clone();
    for created in outcomes.iter().filter(|outcome| outcome.object.is("", "Namespace") && outcome.after.is_some()) {
        absent.remove(&created.object.name);
    }
    for outcome in outcomes.iter_mut().filter(|outcome| absent.contains(&outcome.object.namespace)) {
        outcome.blockers.push(missing_namespace(&outcome.object));
        outcome.write = None;
    }
}

/// What admission made of a value last time, it will make of the same value again.
fn keep_rewrites(outcome: &mut Outcome, baseline: &Baseline) {
    let (Some(before), Some(after), Evidence::Local) = (&outcome.before, &mut outcome.after, outcome.evidence) else {
        return;
    };
    for rewrite in baseline.findings.get(&outcome.object).into_iter().flat_map(|findings| &findings.rewrites) {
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
