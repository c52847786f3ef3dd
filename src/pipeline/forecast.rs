//! Predicts one Helm command against the live objects, and has the server confirm what it can.

use super::baseline::{Baseline, View, Wanted};
use super::compute::compute;
use super::dry_runs::{DryRuns, Stale};
use super::spec::EvidenceMode;
use crate::engine::blocker::Blocker;
use crate::engine::predict::{self, Intent, Manifests, Phase, Prediction, namespace_to_create};
use crate::engine::verdict::{self, Answer, Outcome, Question, Reads, Surroundings};
use crate::io::cluster::{self, ApiResource, Client, Likely};
use crate::io::progress;
use crate::model::hook::running_hooks;
use crate::model::manifest::Manifest;
use crate::model::operation::Action;
use crate::model::resource::Resource;
use crate::object::{ObjectRef, items};
use crate::report::preview::{Forecast, LiveState};
use anyhow::Result;
use futures::future::join_all;
use std::collections::HashMap;
use std::sync::Arc;

/// How often a prediction is made, when an object keeps changing under it.
const ATTEMPTS: usize = 3;

pub struct Request {
    pub intent: Intent,
    /// With its namespaces resolved by the baseline.
    pub new: Manifest,
    /// What an install creates from `crds/`.
    pub definitions: Vec<Resource>,
    /// The Secret or ConfigMap that the new revision adds.
    pub record: Option<ObjectRef>,
    /// Those that are known without a look at the objects.
    pub blockers: Vec<(Phase, Blocker)>,
    pub evidence: EvidenceMode,
}

/// A prediction with all that it is judged by.
struct Confirmed {
    view: View,
    prediction: Prediction,
    answers: Vec<Answer>,
    surroundings: Surroundings,
}

/// The error has the objects that someone wrote to meanwhile.
type Attempt = Result<Confirmed, Vec<ObjectRef>>;

pub async fn run(baseline: &Baseline, request: Request) -> Result<LiveState> {
    progress::stage("asking the server");
    let request = Arc::new(without_unreadable_namespace(baseline, request).await?);
    let Confirmed { view, prediction, answers, surroundings } = confirm(baseline, &request).await?;
    baseline.check_no_other_helm().await?;

    let (intent, admission, seen) =
        (request.intent.clone(), baseline.admission.clone(), view.clone());
    let (verdict, surroundings) = compute(move || {
        let reads =
            Reads { cluster: &seen.cluster, surroundings: &surroundings, admission: &admission };
        (verdict::judge(&intent, &prediction, &answers, reads, &seen.drift), surroundings)
    })
    .await?;
    let instances = count_instances(&baseline.client, &verdict.outcomes).await;
    Ok(LiveState {
        cluster: view.cluster,
        drift: view.drift,
        deployed_by: baseline.stored.deployed_by,
        out_of_reach: Vec::new(),
        forecast: Some(Box::new(Forecast {
            intent: request.intent.clone(),
            verdict,
            surroundings,
            instances,
        })),
    })
}

/// A namespace that may not be read is taken to exist, so `--create-namespace` has nothing to do.
async fn without_unreadable_namespace(
    baseline: &Baseline,
    mut request: Request,
) -> Result<Request> {
    if let Some(Resource { object, .. }) = namespace_to_create(&request.intent) {
        let known = baseline.surroundings.read(Question::about_namespace(&object.name)).await?;
        request.intent.flags.create_namespace =
            known.found.contains_key(&object) || known.absent.contains(&object);
    }
    Ok(request)
}

async fn confirm(baseline: &Baseline, request: &Arc<Request>) -> Result<Confirmed> {
    let Request { intent, new, definitions, .. } = &**request;
    let namespace = namespace_to_create(intent);
    let wanted = Wanted {
        resources: new.resources.iter().chain(definitions).chain(&namespace).collect(),
        hooks: if intent.flags.no_hooks {
            Vec::new()
        } else {
            running_hooks(intent.operation, &new.hooks)
        },
        likely: Likely::Absent,
    };
    let mut result = first_attempt(baseline, request, &wanted).await?;
    for _ in 1..ATTEMPTS {
        let Err(stale) = &result else { break };
        let view = baseline.view_after_reading_again(stale).await?;
        result = attempt(baseline, request, view).await?;
    }
    result.map_err(|stale| cluster::Error::Changed(stale[0].to_string()).into())
}

/// Goes ahead while the new objects are looked for, and starts again if one of them exists.
async fn first_attempt(
    baseline: &Baseline,
    request: &Arc<Request>,
    wanted: &Wanted<'_>,
) -> Result<Attempt> {
    let read = async || baseline.view_with(wanted, request.evidence).await;
    let Some(guess) = baseline.guessed_view(wanted).await else {
        return attempt(baseline, request, read().await?).await;
    };
    let check_guess = async {
        let is_right = |view: &View| {
            let exists = |view: &View, object| view.cluster.live(object).is_some();
            wanted.all().all(|own| exists(view, &own.object) == exists(&guess, &own.object))
        };
        match read().await {
            Ok(view) if is_right(&view) => Ok(()),
            other => Err(other),
        }
    };
    let on_guess = async { Ok(attempt(baseline, request, guess.clone()).await) };
    match tokio::try_join!(check_guess, on_guess) {
        Ok(((), result)) => result,
        Err(view) => attempt(baseline, request, view?).await,
    }
}

async fn attempt(baseline: &Baseline, request: &Arc<Request>, view: View) -> Result<Attempt> {
    let prediction = predict_from(baseline, request, &view).await?;
    let dry_runs = DryRuns {
        client: &baseline.client,
        view: &view,
        admission: &baseline.admission,
        mode: request.evidence,
        driver: request.intent.flags.driver,
    };
    let surroundings =
        async { Ok(baseline.surroundings.read(verdict::questions(&prediction.steps)).await?) };
    let (results, surroundings) =
        tokio::try_join!(dry_runs.try_all(&prediction.steps), surroundings)?;
    let (mut answers, mut stale) = (Vec::new(), Vec::new());
    for result in results {
        match result {
            Ok(answer) => answers.push(answer),
            Err(Stale(object)) => stale.push(object),
        }
    }
    Ok(if stale.is_empty() {
        Ok(Confirmed { view, prediction, answers, surroundings })
    } else {
        Err(stale)
    })
}

async fn predict_from(
    baseline: &Baseline,
    request: &Arc<Request>,
    view: &View,
) -> Result<Prediction> {
    let (request, stored, cluster) =
        (request.clone(), baseline.stored.clone(), view.cluster.clone());
    compute(move || {
        let Request { intent, new, definitions, record, blockers, .. } = &*request;
        let manifests = Manifests {
            old: stored.old_side_of(intent.operation),
            new,
            definitions,
            record: record.clone(),
        };
        let mut prediction = predict::predict(intent, &manifests, &cluster);
        prediction.blockers.splice(..0, blockers.iter().cloned());
        prediction
    })
    .await
}

/// How many objects each deleted CRD has, where they can be listed.
async fn count_instances(client: &Client, outcomes: &[Outcome]) -> HashMap<ObjectRef, usize> {
    let count = async |outcome: &Outcome| {
        let spec = &outcome.before.as_ref()?["spec"];
        let version = items(&spec["versions"]).iter().find(|version| version["served"] == true)?;
        let api = ApiResource {
            api_version: format!("{}/{}", spec["group"].as_str()?, version["name"].as_str()?),
            plural: spec["names"]["plural"].as_str()?.into(),
            namespaced: false,
        };
        Some((outcome.object.clone(), client.metadata_of_all(&api).await.ok()?.len()))
    };
    let deleted = outcomes
        .iter()
        .filter(|outcome| outcome.object.is_crd() && outcome.action() == Action::Delete);
    join_all(deleted.map(count)).await.into_iter().flatten().collect()
}
