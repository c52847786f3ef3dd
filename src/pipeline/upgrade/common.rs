//! What an upgrade is, wherever its new manifest comes from.

use crate::engine::blocker::Blocker;
use crate::engine::predict::{Intent, Phase, Standing, history_blocker};
use crate::model::helm_behaviour::HelmBehaviour;
use crate::model::manifest::Manifest;
use crate::model::operation::{ApplyFlags, Operation};
use crate::model::release::Status;
use crate::model::resource::Resource;
use crate::pipeline::baseline::Baseline;
use crate::pipeline::chart_files::ValuesContext;
use crate::pipeline::forecast::{self, Request};
use crate::pipeline::job::{Job, revision_of};
use crate::pipeline::spec::{Against, ChartSpec, How, IfAbsent};
use crate::report::Notice;
use crate::report::plan::{ClusterId, Revision};
use crate::report::preview::{Basis, Heading, UnforecastRun};
use anyhow::{Result, bail};

#[derive(Clone, Copy)]
pub struct Upgrade<'a> {
    pub job: &'a Job<'a>,
    pub if_absent: IfAbsent,
    pub how: &'a How,
}

/// An upgrade whose release and Helm are known.
pub struct Settled<'a> {
    pub upgrade: Upgrade<'a>,
    pub standing: &'a Standing,
    pub helm: HelmBehaviour,
    /// `None` if no live object is read.
    pub baseline: Option<&'a Baseline>,
}

/// The new side, with its namespaces resolved.
pub struct Goal {
    pub manifest: Manifest,
    /// What an install creates from `crds/`.
    pub definitions: Vec<Resource>,
    /// Those that the chart or its record shows.
    pub blockers: Vec<(Phase, Blocker)>,
}

impl<'a> Upgrade<'a> {
    pub async fn standing(self) -> Result<&'a Standing> {
        let standing = self.job.standing().await?;
        if standing.history().is_none() && self.if_absent == IfAbsent::Fail {
            bail!("{}; add --install (or --allow-unreleased) to install it", self.job.absence());
        }
        Ok(standing)
    }

    pub async fn values_context(self, spec: &ChartSpec) -> Result<ValuesContext> {
        Ok(ValuesContext {
            helm: self.job.shared.helm_version().await?.clone(),
            reuse: spec.values.reuse,
            deployed: self.standing().await?.history().map(|history| history.base().clone()),
        })
    }

    pub async fn baseline(self) -> Result<Option<&'a Baseline>> {
        let Some(evidence) = self.how.against.evidence() else { return Ok(None) };
        Ok(Some(self.job.baseline(self.standing().await?.history(), evidence).await?))
    }
}

impl Settled<'_> {
    pub fn operation(&self) -> Operation {
        if self.standing.history().is_some() { Operation::Upgrade } else { Operation::Install }
    }

    pub fn flags(&self) -> &ApplyFlags {
        match (&self.upgrade.how.steering, self.standing.history()) {
            (Some(steering), None) => &steering.install_flags,
            _ => &self.upgrade.how.flags,
        }
    }

    /// Whether the files of `crds/` are written. Flux does that on an upgrade too.
    pub fn writes_crds(&self) -> bool {
        let is_their_turn =
            self.standing.history().is_none() || self.upgrade.how.steering.is_some();
        is_their_turn && !self.flags().skip_crds
    }

    /// Holds the goal against the live objects, or else against the stored manifest.
    pub async fn basis(&self, goal: Goal) -> Result<Basis> {
        let Upgrade { job, if_absent, how } = self.upgrade;
        let (operation, history) = (self.operation(), self.standing.history());
        let of_history = history_blocker(self.standing, if_absent == IfAbsent::Install, &self.helm);
        let blockers: Vec<_> = of_history
            // Flux unlocks a pending release, and installs over any history.
            .filter(|_| how.steering.is_none())
            .map(|blocker| (Phase::History, blocker))
            .into_iter()
            .chain(goal.blockers)
            .collect();
        let (Some(baseline), Some(evidence)) = (self.baseline, how.against.evidence()) else {
            let blockers = blockers.into_iter().map(|(_, blocker)| blocker).collect();
            return Ok(Basis::OldManifest(Some(UnforecastRun {
                operation,
                flags: self.flags().clone(),
                blockers,
            })));
        };
        let intent = Intent::new(
            operation,
            job.owner(history),
            self.helm,
            self.flags().clone(),
            history,
            None,
        );
        let request = Request {
            intent: Intent { groundwork: job.groundwork.clone(), ..intent },
            new: goal.manifest,
            definitions: goal.definitions,
            record: job.added_record(self.standing.next_revision()),
            blockers,
            evidence,
        };
        Ok(Basis::Live(forecast::run(baseline, request).await?))
    }

    /// `chart` is the new chart's name and version.
    pub fn heading(&self, chart: Option<String>) -> Heading {
        let (job, history) = (self.upgrade.job, self.standing.history());
        Heading {
            owner: job.owner(history),
            records: job.record_place(),
            cluster: self.baseline.map(|_| ClusterId {
                server: job.session.address.clone(),
                record: history.and_then(|history| history.newest.uid.clone()),
            }),
            operation: if self.baseline.is_some() { self.operation() } else { Operation::Compare },
            from: history.map(|history| revision_of(history.base())),
            to: Some(Revision {
                release: None,
                revision: Some(self.standing.next_revision()),
                chart,
            }),
            is_due: self.upgrade.how.steering.is_some()
                || history.is_none_or(|history| history.newest.info.status != Status::Deployed),
        }
    }

    pub fn notices(&self) -> Vec<Notice> {
        let mut notices = Vec::new();
        if let Some(history) = self.standing.history()
            && history.newest.info.status == Status::Failed
        {
            let start = history.deployed.as_ref().map(|record| record.revision);
            notices.push(Notice::NewestFailed { revision: history.newest.revision, start });
        }
        if let Against::LiveForGate(_) = self.upgrade.how.against {
            notices.push(Notice::LiveReadForGate);
        }
        notices
    }
}
