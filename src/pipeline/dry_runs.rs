//! Has the server try each write with `dryRun=All`, which brings in its defaults, validation and
//! admission.

use super::baseline::View;
use super::compute::compute;
use super::gather::api_of;
use super::spec::EvidenceMode;
use crate::engine::predict::{Step, Write, WriteKind};
use crate::engine::server::mark_allocated;
use crate::engine::verdict::{Admission, Answer, Refusal, Reply, Unchecked, classify};
use crate::io::cluster::{self, ApiResource, Client, DryRun, Response, Verb};
use crate::model::live::Live;
use crate::model::operation::Driver;
use crate::object::{ObjectRef, Value};
use anyhow::{Result, bail};
use futures::future::try_join_all;
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::sync::Arc;
use tokio::sync::Semaphore;

pub struct DryRuns<'a> {
    pub client: &'a Client,
    pub view: &'a View,
    pub admission: &'a Admission,
    pub mode: EvidenceMode,
    pub driver: Driver,
}

/// Someone wrote to this object since it was read, so the prediction for it is stale.
pub struct Stale(pub ObjectRef);

impl DryRuns<'_> {
    /// An answer for each step. Once a kind is refused in a namespace for lack of rights, the
    /// writes of it that still wait are not sent.
    pub async fn try_all(&self, steps: &[Step]) -> Result<Vec<Result<Answer, Stale>>> {
        let (turns, forbidden) =
            (Semaphore::new(cluster::MAX_IN_FLIGHT), RefCell::new(BTreeSet::new()));
        let attempt = async |at: usize| {
            let _turn = turns.acquire().await;
            let (step, object) = (&steps[at], steps[at].object());
            let scope = (&object.kind, &object.namespace, step.before.is_some());
            let is_forbidden = forbidden.borrow().contains(&scope);
            let answer = self.try_step(step, is_forbidden).await?;
            if let Ok(Answer { reply: Reply::Unchecked(reason), .. }) = &answer {
                self.require_evidence(object, *reason)?;
                if *reason == Unchecked::NoRights {
                    forbidden.borrow_mut().insert(scope);
                }
            }
            anyhow::Ok((at, answer))
        };
        // CRDs take the server longest, so they go first.
        let mut queue: Vec<usize> = (0..steps.len()).collect();
        queue.sort_by_key(|&at| !steps[at].object().is_crd());
        let mut answers = try_join_all(queue.into_iter().map(attempt)).await?;
        answers.sort_by_key(|(at, _)| *at);
        Ok(answers.into_iter().map(|(_, answer)| answer).collect())
    }

    fn require_evidence(&self, object: &ObjectRef, reason: Unchecked) -> Result<()> {
        if self.mode == EvidenceMode::Server && reason != Unchecked::NeedsEarlierStep {
            bail!(
                "--evidence server needs a dry run of {object}, but {reason}. Leave the flag out to predict from reads"
            );
        }
        Ok(())
    }

    async fn try_step(&self, step: &Step, is_forbidden: bool) -> Result<Result<Answer, Stale>> {
        let cluster = &self.view.cluster;
        let is_known = (step.is_idle && !self.admission.is_untried(step.object(), cluster))
            || (step.is_cosmetic && !self.admission.watches(step.object(), cluster));
        let tells_nothing = is_known && self.mode != EvidenceMode::Server;
        let reply = match (&step.write, api_of(cluster, step.object())) {
            (None, _) => Reply::NotNeeded,
            _ if tells_nothing => Reply::NotNeeded,
            _ if self.mode == EvidenceMode::Local => Reply::Unchecked(Unchecked::NotAsked),
            _ if is_forbidden || self.view.may_write == Some(false) => {
                Reply::Unchecked(Unchecked::NoRights)
            }
            (Some(write), Some(api)) if !step.needs_earlier_step => {
                if !self.accepts_excerpt(step, &api).await? {
                    return self.try_write(step, write, &api).await;
                }
                Reply::NotNeeded
            }
            _ => Reply::Unchecked(Unchecked::NeedsEarlierStep),
        };
        Ok(Ok(reply.into()))
    }

    async fn accepts_excerpt(&self, step: &Step, api: &ApiResource) -> Result<bool> {
        let Some(excerpt) = &step.excerpt else { return Ok(false) };
        if self.mode == EvidenceMode::Server
            || self.admission.watches(step.object(), &self.view.cluster)
        {
            return Ok(false);
        }
        let response = self.send(step.object(), excerpt, api, false).await?;
        // The server looks for the name only once it has no other objection.
        Ok(response.refusal()["reason"] == "AlreadyExists" && response.warnings.is_empty())
    }

    async fn try_write(
        &self,
        step: &Step,
        write: &Write,
        api: &ApiResource,
    ) -> Result<Result<Answer, Stale>> {
        let object = step.object();
        let refusal_in = |response: &Response| {
            (response.status >= 300).then(|| classify(response.status, &response.refusal(), step))
        };
        let mut response = self.send(object, write, api, write.is_forced).await?;
        let mut conflicts = Vec::new();
        // The rest of the diff, and any other fault, show only once the conflicts are overridden.
        if let Some(Refusal::Conflicts(found)) = refusal_in(&response) {
            conflicts = found;
            response = self.send(object, write, api, true).await?;
        }
        let warnings = std::mem::take(&mut response.warnings);
        let reply = match refusal_in(&response) {
            // A hook is reported by its manifest, so only the verdict on it matters.
            None | Some(Refusal::AlreadyExists) if step.phase.runs_hooks() => Reply::Accepted(None),
            Some(Refusal::AlreadyExists) if write.kind == WriteKind::StandInCreate => {
                Reply::Accepted(None)
            }
            None if step.after.is_none() => Reply::Accepted(None),
            None => match self.stored_object(step, api, response).await? {
                Some(after) => Reply::Accepted(Some(after)),
                None => return Ok(Err(Stale(object.clone()))),
            },
            Some(Refusal::Untestable(reason)) => Reply::Unchecked(reason),
            Some(Refusal::Blocked(blockers)) => Reply::Refused(blockers),
            Some(Refusal::Changed | Refusal::AlreadyExists | Refusal::Conflicts(_)) => {
                return Ok(Err(Stale(object.clone())));
            }
            Some(Refusal::Failure) => {
                let message = if object.is_secret() {
                    "its message may quote the Secret".to_owned()
                } else {
                    response.message()
                };
                let what = format!("the dry run of {object}");
                return Err(
                    cluster::Error::Failed { what, status: response.status, message }.into()
                );
            }
        };
        Ok(Ok(Answer { reply, conflicts, warnings }))
    }

    async fn send(
        &self,
        object: &ObjectRef,
        write: &Write,
        api: &ApiResource,
        force: bool,
    ) -> Result<Response, cluster::Error> {
        let verb = match write.kind {
            WriteKind::Create | WriteKind::StandInCreate => Verb::Create,
            WriteKind::Replace => Verb::Replace,
            WriteKind::StrategicPatch => Verb::Patch("application/strategic-merge-patch+json"),
            WriteKind::MergePatch | WriteKind::StandInPatch => {
                Verb::Patch("application/merge-patch+json")
            }
            WriteKind::Apply => Verb::Patch("application/apply-patch+yaml"),
        };
        let path =
            if verb == Verb::Create { api.collection(&object.namespace) } else { api.path(object) };
        self.client
            .dry_run(DryRun {
                verb,
                path,
                body: write.body.to_bytes(),
                strict: write.is_strict,
                force,
                driver: self.driver,
            })
            .await
    }

    /// The object that the server would store, or `None` if it started from another one than we
    /// did.
    async fn stored_object(
        &self,
        step: &Step,
        api: &ApiResource,
        response: Response,
    ) -> Result<Option<Arc<Value>>> {
        let Some(predicted) = step.after.clone() else { return Ok(None) };
        let (object, ours) = (step.object().clone(), predicted.clone());
        let (after, version) = compute(move || {
            let result = Live::new(&object, response.json(&object.to_string())?);
            let mut after = Arc::unwrap_or_clone(result.body);
            mark_allocated(&object, &mut after, &ours);
            anyhow::Ok((
                if after.share_with(&ours) { ours } else { Arc::new(after) },
                result.resource_version,
            ))
        })
        .await??;
        // Status moves the version too, so only a result that we did not expect calls for another
        // look.
        if let Some(read) = self.view.cluster.live(step.object())
            && !Arc::ptr_eq(&after, &predicted)
            && read.resource_version != version
            && self.client.object(api, step.object()).await?.is_none_or(|now| now.body != read.body)
        {
            return Ok(None);
        }
        Ok(Some(after))
    }
}
