//! A release as the target of a command: what Helm would do to it, and the report's heading for that.

use super::progress;
use super::session::{Session, absent};
use crate::cli::{ApplyArgs, ServerSide};
use crate::engine::predict::Intent;
use crate::model::manifest::{Manifest, Resource};
use crate::model::ownership::Owner;
use crate::model::release::{History, Record, Status};
use crate::pipeline::{self as preview, Baseline, EvidenceMode, Request};
use crate::report::compare::{Facts, collect_secrets};
use crate::report::plan::{Blocker, Method, Operation, Reason, Report, Revision};
use anyhow::Result;
use semver::Version;
use tokio::task::JoinHandle;

pub struct Target {
    pub owner: Owner,
    /// `None` if an upgrade would be an install.
    pub history: Option<History>,
    /// The number of the newest record, which an uninstalled release may have left.
    newest: u32,
    storage_namespace: String,
}

/// What the user asked for, beside the manifests.
pub struct Manner<'a> {
    pub apply: &'a ApplyArgs,
    pub helm: &'a Version,
    pub evidence: EvidenceMode,
    pub runs_hooks: bool,
}

pub fn revision_of(record: &Record) -> Revision {
    Revision { revision: Some(record.revision), chart: record.chart_label() }
}

/// Flux and others keep a release's records apart from its objects. The record knows where those are.
pub fn owner_of(record: &Record, otherwise: &str) -> Owner {
    Owner {
        name: record.name.clone(),
        namespace: if record.namespace.is_empty() { otherwise } else { &record.namespace }.to_owned(),
    }
}

/// Takes from the deployed record what its manifest does not tell.
pub fn learn_from(deployed: &Record, facts: &mut Facts) {
    facts.deployed_by = Some(if deployed.is_server_side() { Method::ServerSide } else { Method::ClientSide });
    collect_secrets(&deployed.config, &mut facts.secrets);
}

impl Target {
    pub async fn of_upgrade(session: &Session, name: &str) -> Result<Self> {
        let history = session.history(name).await?;
        let newest = history.as_ref().map_or(0, |history| history.newest.revision);
        Ok(Self { newest, ..Self::new(session, name, history.filter(|history| !history.is_uninstalled())) })
    }

    pub fn new(session: &Session, name: &str, history: Option<History>) -> Self {
        let unrecorded = || Owner { name: name.to_owned(), namespace: session.namespace.clone() };
        Self {
            owner: history.as_ref().map_or_else(unrecorded, |history| owner_of(history.base(), &session.namespace)),
            newest: history.as_ref().map_or(0, |history| history.newest.revision),
            storage_namespace: session.storage_namespace.clone(),
            history,
        }
    }

    /// Reads the release's live objects in the background.
    pub fn read_baseline(
        &self,
        session: &Session,
        evidence: EvidenceMode,
    ) -> JoinHandle<Result<Baseline, preview::Error>> {
        let (baseline, history) = (Baseline::empty(session.client.clone(), self.owner.clone()), self.history.clone());
        let storage = session.storage.clone().map(|storage| (storage, self.storage_namespace.clone()));
        tokio::spawn(async move {
            let baseline = match history {
                Some(history) => baseline.read(history, storage, evidence).await,
                None => Ok(baseline),
            };
            progress::stage("read the live objects");
            baseline
        })
    }

    pub fn upgrade_or_install(&self) -> Operation {
        if self.history.is_some() { Operation::Upgrade } else { Operation::Install }
    }

    /// `model` is the record whose apply method Helm 4 follows unless it is told otherwise.
    pub fn request(&self, operation: Operation, model: Option<&Record>, manner: &Manner<'_>, new: Manifest) -> Request {
        let Manner { apply, helm, .. } = *manner;
        let server_side = helm.major > 3
            && match apply.server_side {
                Some(ServerSide::Fixed(choice)) => choice,
                Some(ServerSide::Auto) | None => model.is_none_or(Record::is_server_side),
            };
        let was_client_side = self.history.as_ref().is_none_or(|history| !history.base().is_server_side());
        let intent = Intent {
            operation,
            owner: self.owner.clone(),
            helm: helm.clone(),
            server_side,
            migrates: server_side && (was_client_side || operation == Operation::Rollback),
            replace: apply.force || apply.force_replace,
            force_conflicts: apply.force_conflicts,
            take_ownership: apply.take_ownership,
        };
        Request {
            intent,
            new,
            crds: Vec::new(),
            create_namespace: apply.create_namespace,
            runs_hooks: manner.runs_hooks,
            evidence: manner.evidence,
        }
    }

    /// Predicts the upgrade, or install, to a manifest whose namespaces the baseline has resolved.
    pub async fn predict_upgrade(
        &self,
        baseline: Baseline,
        manner: &Manner<'_>,
        new: Manifest,
        crds: Vec<Resource>,
    ) -> Result<Facts> {
        let newest = self.history.as_ref().map(|history| &*history.newest);
        let request = Request { crds, ..self.request(self.upgrade_or_install(), newest, manner, new) };
        Ok(preview::run(baseline, request).await?)
    }

    /// Adds what the release's state means for an upgrade.
    pub fn describe_upgrade(&self, facts: &mut Facts, may_install: bool, chart: Option<String>) {
        let Report { from, to, blockers, warnings, worth_running, .. } = &mut facts.report;
        *to = Some(Revision { revision: Some(self.newest + 1), chart });
        let Some(history) = &self.history else {
            *worth_running = true;
            return blockers.extend((!may_install).then(|| Blocker::of_release(Reason::ReleaseState, self.absence())));
        };
        let (base, newest) = (history.base(), &history.newest);
        *from = Some(revision_of(base));
        *worth_running |= newest.info.status != Status::Deployed;
        blockers.extend(history.refusal().map(|message| Blocker::of_release(Reason::ReleaseState, message)));
        if newest.info.status == Status::Failed {
            let start = if base.revision == newest.revision {
                "no revision is deployed".to_owned()
            } else {
                format!("the upgrade starts from revision {}", base.revision)
            };
            warnings.push(format!("Revision {} failed, and {start}.", newest.revision));
        }
        learn_from(base, facts);
    }

    pub fn absence(&self) -> String {
        format!(
            "{}; add --install (or --allow-unreleased) to install it",
            absent(&self.owner.name, &self.storage_namespace)
        )
    }
}
