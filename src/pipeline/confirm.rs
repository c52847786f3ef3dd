//! Has the server try each write with `dryRun=All`, which brings in its defaults, validation and admission.

use super::{Baseline, Error, Namespaces, api_of};
use crate::engine::predict::refusal::{Refusal, classify, is_settled_earlier};
use crate::engine::predict::{FORBIDDEN_NULL, Intent, Outcome, Write, WriteKind};
use crate::engine::server::mark_allocated;
use crate::io::cluster::{self, ApiResource, Client, DryRun, Response, Verb};
use crate::model::live::Live;
use crate::model::manifest::Hook;
use crate::model::ownership::as_sent;
use crate::object::ObjectRef;
use crate::report::plan::{Blocker, Evidence};
use crate::wording::count;
use futures::future::try_join_all;
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

const MERGE_PATCH: &str = "application/merge-patch+json";
const WRITES_IN_FLIGHT: usize = 64;
const NO_RIGHTS: &str = "these credentials may not write";
const NOT_YET: &str = "what they need is made earlier in the same run";
const NOT_ASKED: &str = "--evidence local was given";

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum EvidenceMode {
    /// Dry runs where they are allowed and could tell something.
    #[default]
    Auto,
    Local,
    /// A dry run of every write, or an error.
    Server,
}

#[derive(Default)]
pub struct Confirmation {
    pub unchecked: Option<String>,
    pub hook_blockers: Vec<Blocker>,
    /// Objects that someone wrote to since they were read, so that the prediction is stale.
    pub changed: Vec<ObjectRef>,
}

/// What came of trying one write.
enum Trial {
    Needless,
    Unchecked(&'static str),
    Accepted { after: Arc<Value>, conflicts: Option<Refusal> },
    Refused { blockers: Vec<Blocker>, conflicts: Option<Refusal> },
    Stale,
}

/// Rights are checked before existence, so a patch to an object that is not there tests only them.
pub async fn may_write(client: &Client, api: &ApiResource, namespace: &str) -> Result<bool, cluster::Error> {
    let path = format!("{}/helm-rdiff-rights-probe", api.collection(namespace));
    let response = client
        .dry_run(DryRun { verb: Verb::Patch(MERGE_PATCH), path, body: b"{}".into(), strict: false, force: false })
        .await?;
    Ok(!matches!(response.status, 403 | 405))
}

pub struct Confirmer<'a> {
    baseline: &'a Baseline,
    intent: &'a Intent,
    mode: EvidenceMode,
    namespaces: &'a Namespaces,
}

impl<'a> Confirmer<'a> {
    pub fn new(baseline: &'a Baseline, intent: &'a Intent, mode: EvidenceMode, namespaces: &'a Namespaces) -> Self {
        Self { baseline, intent, mode, namespaces }
    }

    pub async fn run(
        &self,
        outcomes: &mut [Outcome],
        hooks: &[&Hook],
        old_hooks: &[Hook],
    ) -> Result<Confirmation, Error> {
        let fresh_hooks =
            hooks.iter().filter(|hook| !old_hooks.iter().any(|old| old.resource.body == hook.resource.body));
        let (trials, hook_blockers) =
            tokio::try_join!(self.try_all(outcomes), try_join_all(fresh_hooks.map(|hook| self.try_hook(hook))))?;
        let mut confirmation = Confirmation { hook_blockers: hook_blockers.concat(), ..Confirmation::default() };
        let mut unchecked: BTreeMap<&str, usize> = BTreeMap::new();
        for (at, trial) in trials {
            let is_premature = |blocker: &Blocker| is_settled_earlier(blocker, &outcomes[at], outcomes);
            let trial = match trial {
                Trial::Refused { blockers, .. } if blockers.iter().all(is_premature) => Trial::Unchecked(NOT_YET),
                trial => trial,
            };
            let outcome = &mut outcomes[at];
            let conflicts = match trial {
                Trial::Needless => continue,
                Trial::Unchecked(reason) if self.mode == EvidenceMode::Server && reason != NOT_YET => {
                    return Err(Error::NoDryRun { object: outcome.object.clone(), reason });
                }
                Trial::Unchecked(reason) => {
                    *unchecked.entry(reason).or_default() += 1;
                    continue;
                }
                Trial::Stale => {
                    confirmation.changed.push(outcome.object.clone());
                    continue;
                }
                Trial::Accepted { after, conflicts } => {
                    (outcome.after, outcome.evidence) = (Some(after), Evidence::Server);
                    // A merge patch reads a null as a deletion, so a stand-in cannot test one.
                    let stands_in = outcome.write.as_ref().is_some_and(|write| write.kind == WriteKind::StandIn);
                    outcome.objections.retain(|objection| stands_in && objection.message.ends_with(FORBIDDEN_NULL));
                    conflicts
                }
                Trial::Refused { blockers, conflicts } => {
                    outcome.objections = blockers;
                    conflicts
                }
            };
            // Our own conflicts have paths in the report's form. A stand-in cannot show any.
            match conflicts {
                Some(Refusal::Conflicts(found)) if outcome.conflicts.is_empty() => outcome.conflicts = found,
                None if outcome.evidence == Evidence::Server
                    && outcome.write.as_ref().is_some_and(|write| write.kind == WriteKind::Apply) =>
                {
                    outcome.conflicts.clear()
                }
                _ => {}
            }
        }
        let clauses: Vec<_> =
            unchecked.iter().map(|(reason, writes)| format!("{} ({reason})", count(*writes, "write"))).collect();
        confirmation.unchecked = (!clauses.is_empty()).then(|| {
            format!(
                "No dry run confirmed {}: the server's own validation and admission checks were not run for them.",
                clauses.join(" and ")
            )
        });
        Ok(confirmation)
    }

    /// Once a kind is refused in a namespace, the writes of it that still wait are not sent.
    async fn try_all(&self, outcomes: &[Outcome]) -> Result<Vec<(usize, Trial)>, Error> {
        let refused = std::sync::Mutex::new(BTreeSet::new());
        let gate = tokio::sync::Semaphore::new(WRITES_IN_FLIGHT);
        let attempt = async |(at, outcome): (usize, &Outcome)| {
            let _turn = gate.acquire().await;
            let scope = (outcome.object.kind.clone(), outcome.object.namespace.clone(), outcome.before.is_some());
            let is_refused = refused.lock().is_ok_and(|refused| refused.contains(&scope));
            let trial = self.try_write(outcome, is_refused).await?;
            if let (Trial::Unchecked(NO_RIGHTS), Ok(mut refused)) = (&trial, refused.lock()) {
                refused.insert(scope);
            }
            Ok::<_, Error>((at, trial))
        };
        // CRDs take the server longest, so they go first.
        let mut queue: Vec<_> = outcomes.iter().enumerate().collect();
        queue.sort_by_key(|(_, outcome)| std::cmp::Reverse(outcome.object.is_crd()));
        try_join_all(queue.into_iter().map(attempt)).await
    }

    /// Why no dry run can be sent for this object, if that is so.
    fn hindrance(&self, object: &ObjectRef) -> Option<&'static str> {
        match self.mode {
            EvidenceMode::Local => Some(NOT_ASKED),
            _ if self.baseline.may_write == Some(false) => Some(NO_RIGHTS),
            _ if self.namespaces.is_absent(&object.namespace) || self.baseline.cluster.kind(object).is_none() => {
                Some(NOT_YET)
            }
            _ => None,
        }
    }

    async fn try_write(&self, outcome: &Outcome, is_refused: bool) -> Result<Trial, Error> {
        let is_idle = self.mode != EvidenceMode::Server
            && !self.baseline.admission.is_untried(&outcome.object, &self.baseline.cluster)
            && outcome.is_provably_idle();
        let Some(write) = outcome.write.as_ref().filter(|_| !is_idle) else { return Ok(Trial::Needless) };
        if let Some(reason) = self
            .hindrance(&outcome.object)
            .or(outcome.is_redefined.then_some(NOT_YET))
            .or(is_refused.then_some(NO_RIGHTS))
        {
            return Ok(Trial::Unchecked(reason));
        }
        let (mut force, mut conflicts) = (self.intent.force_conflicts, None);
        loop {
            let response = self.send(&outcome.object, write, force).await?;
            if response.status < 300 {
                return Ok(self
                    .accept(outcome, &response)
                    .await?
                    .map_or(Trial::Stale, |after| Trial::Accepted { after, conflicts }));
            }
            return Ok(match classify(response.status, &response.refusal(), outcome) {
                // The rest of the diff, and any other fault, show only once the conflicts are overridden.
                found @ Refusal::Conflicts(_) if !force => {
                    (force, conflicts) = (true, Some(found));
                    continue;
                }
                Refusal::Rights => Trial::Unchecked(NO_RIGHTS),
                Refusal::Untestable(reason) => Trial::Unchecked(reason),
                Refusal::Blocked(blockers) => Trial::Refused { blockers, conflicts },
                Refusal::Changed | Refusal::Conflicts(_) => Trial::Stale,
                Refusal::Failure => {
                    let message = if outcome.object.is_secret() {
                        "its message may quote the Secret".to_owned()
                    } else {
                        response.message()
                    };
                    return Err(cluster::Error::Failed {
                        what: format!("the dry run of {}", outcome.object),
                        status: response.status,
                        message,
                    }
                    .into());
                }
            });
        }
    }

    async fn send(&self, object: &ObjectRef, write: &Write, force: bool) -> Result<Response, cluster::Error> {
        let api = api_of(&self.baseline.cluster, object).ok_or_else(|| cluster::Error::Changed(object.to_string()))?;
        let (verb, strict) = match write.kind {
            WriteKind::Create => (Verb::Create, self.intent.server_side),
            WriteKind::Replace => (Verb::Replace, self.intent.helm.major > 3),
            WriteKind::StrategicPatch => (Verb::Patch("application/strategic-merge-patch+json"), false),
            WriteKind::MergePatch => (Verb::Patch(MERGE_PATCH), false),
            WriteKind::StandIn => (Verb::Patch(MERGE_PATCH), self.intent.server_side),
            WriteKind::Apply => (Verb::Patch("application/apply-patch+yaml"), true),
        };
        let path = if verb == Verb::Create { api.collection(&object.namespace) } else { api.path(object) };
        self.baseline
            .client
            .dry_run(DryRun {
                verb,
                path,
                body: write.body.clone(),
                strict,
                force: force && write.kind == WriteKind::Apply,
            })
            .await
    }

    /// The object that the server would store, or `None` if it started from another one than we did.
    async fn accept(&self, outcome: &Outcome, response: &Response) -> Result<Option<Arc<Value>>, cluster::Error> {
        let (object, cluster) = (&outcome.object, &self.baseline.cluster);
        let result = Live::new(object, response.json(&object.to_string())?);
        let mut after = Arc::unwrap_or_clone(result.body);
        if !after["metadata"]["name"].is_string() {
            return Err(cluster::Error::Malformed { what: object.to_string() });
        }
        let Some(local) = &outcome.after else { return Ok(None) };
        mark_allocated(object, &mut after, local);
        let read = cluster.objects.get(object);
        // Status moves the version too, so only a result that we did not expect calls for another look.
        if let Some(api) = api_of(cluster, object)
            .filter(|_| after != **local && read.is_some_and(|read| read.resource_version != result.resource_version))
            && self.baseline.client.object(&api, object).await?.map(|now| now.body) != outcome.before
        {
            return Ok(None);
        }
        Ok(Some(if after == **local { local.clone() } else { Arc::new(after) }))
    }

    /// A hook is created anew, so all that a dry run can tell is whether it is valid and admitted.
    async fn try_hook(&self, hook: &Hook) -> Result<Vec<Blocker>, Error> {
        let object = &hook.resource.object;
        if self.hindrance(object).is_some() {
            return Ok(Vec::new());
        }
        let body = as_sent(&hook.resource);
        let response = self.send(object, &Write::new(WriteKind::Create, &body), false).await?;
        let outcome = Outcome { object: object.clone(), after: Some(Arc::new(body)), ..Outcome::default() };
        Ok(match classify(response.status, &response.refusal(), &outcome) {
            Refusal::Blocked(blockers) if matches!(response.status, 400 | 422) => blockers,
            _ => Vec::new(),
        })
    }
}
