//! Everything found out about one release: complete, unmasked, and never changed afterwards.

use super::notice::Notice;
use super::plan::{ClusterId, Revision};
use crate::engine::blocker::Blocker;
use crate::engine::drift::ReleaseDrift;
use crate::engine::predict::Intent;
use crate::engine::tracing::{Attribution, KeptEdit, Unread};
use crate::engine::verdict::{Outcome, Surroundings, Verdict};
use crate::flux::Steering;
use crate::model::diff::ValueChange;
use crate::model::live::{Snapshot, builtin_shape};
use crate::model::manifest::Manifest;
use crate::model::operation::{ApplyFlags, Method, Operation};
use crate::model::ownership::Owner;
use crate::model::schema::Shape;
use crate::object::{FieldPath, ObjectRef};
use std::collections::HashMap;
use std::sync::Arc;

pub struct Preview {
    pub heading: Heading,
    pub old: Manifest,
    pub new: Manifest,
    pub basis: Basis,
    /// `None` unless the new side is a chart that was rendered for a release in a cluster.
    pub chart: Option<ChartFacts>,
    pub traces: Traces,
    pub base: Option<Base>,
    /// Set where Flux runs Helm.
    pub steering: Option<Arc<Steering>>,
    pub notices: Vec<Notice>,
}

/// What more renders have told about the values. Each part is `None` if it was not asked for, or
/// could not be told.
#[derive(Default)]
pub struct Traces {
    pub unread: Option<Vec<Unread>>,
    pub attribution: Option<Attribution>,
    pub kept: Option<Vec<KeptEdit>>,
    /// Another render of the same input, which shows the generated fields.
    pub second_render: Option<Manifest>,
}

/// What a git revision would do to the same release.
pub struct Base {
    pub name: String,
    pub side: BaseSide,
}

pub enum BaseSide {
    /// It does nothing, or it could not be previewed.
    Nothing,
    /// It has the same chart and values.
    Same,
    Previewed(Box<Preview>),
    /// With no cluster, its render is the old manifest.
    IsOldSide {
        unread: Vec<FieldPath>,
    },
}

pub struct Heading {
    pub owner: Owner,
    /// `None` where no record was read, and for a storage driver outside the cluster.
    pub records: Option<RecordPlace>,
    pub cluster: Option<ClusterId>,
    pub operation: Operation,
    pub from: Option<Revision>,
    pub to: Option<Revision>,
    /// The release's state makes the operation worth running, whatever changes.
    pub is_due: bool,
}

#[derive(Clone)]
pub struct RecordPlace {
    pub namespace: String,
    /// `Secret` or `ConfigMap`.
    pub kind: &'static str,
}

/// What the new manifest is held against.
pub enum Basis {
    /// Nothing: there was no cluster to ask for the old side.
    Nothing,
    /// The old manifest, as if the cluster matched it.
    OldManifest(Option<UnforecastRun>),
    Live(LiveState),
}

/// A Helm command that is previewed without its live objects.
pub struct UnforecastRun {
    pub operation: Operation,
    pub flags: ApplyFlags,
    /// Those that the release's history and record show.
    pub blockers: Vec<Blocker>,
}

pub struct LiveState {
    pub cluster: Arc<Snapshot>,
    pub drift: Arc<ReleaseDrift>,
    /// How the deployed revision was written.
    pub deployed_by: Option<Method>,
    /// Objects of the release whose API version the cluster no longer serves.
    pub out_of_reach: Vec<ObjectRef>,
    /// `None` for a drift check, which runs nothing.
    pub forecast: Option<Box<Forecast>>,
}

pub struct Forecast {
    pub intent: Intent,
    pub verdict: Verdict,
    pub surroundings: Surroundings,
    /// How many objects go with each CRD that is deleted, where they could be counted.
    pub instances: HashMap<ObjectRef, usize>,
}

pub struct ChartFacts {
    /// The chart's folder, if the user named one.
    pub folder: Option<String>,
    pub values: Vec<ValueChange>,
    pub skipped_crds: SkippedCrds,
}

/// The CRDs of `crds/` that an upgrade leaves behind.
pub struct SkippedCrds {
    /// Each as the cluster has it and as the chart does.
    pub differing: Vec<Outcome>,
    /// The names of CRDs, and of files, that could not be read.
    pub unreadable: Vec<String>,
    pub source: DefinitionSource,
}

/// Where kubectl can get a chart's CRDs from.
pub enum DefinitionSource {
    Files(Vec<String>),
    /// The arguments for `helm show crds`.
    Chart(Vec<String>),
}

impl Preview {
    pub fn new(heading: Heading, old: Manifest, new: Manifest, basis: Basis) -> Self {
        Self {
            heading,
            old,
            new,
            basis,
            chart: None,
            traces: Traces::default(),
            base: None,
            steering: None,
            notices: Vec::new(),
        }
    }

    pub fn live(&self) -> Option<&LiveState> {
        match &self.basis {
            Basis::Live(live) => Some(live),
            Basis::Nothing | Basis::OldManifest(_) => None,
        }
    }

    pub fn forecast(&self) -> Option<&Forecast> {
        self.live()?.forecast.as_deref()
    }

    /// The Helm command that is previewed, if it is one.
    pub fn command(&self) -> Option<(Operation, &ApplyFlags)> {
        match &self.basis {
            Basis::OldManifest(Some(run)) => Some((run.operation, &run.flags)),
            _ => {
                self.forecast().map(|forecast| (forecast.intent.operation, &forecast.intent.flags))
            }
        }
    }

    pub fn of_base(&self) -> Option<&Self> {
        match &self.base.as_ref()?.side {
            BaseSide::Previewed(preview) => Some(preview),
            _ => None,
        }
    }

    pub fn blockers(&self) -> &[Blocker] {
        match &self.basis {
            Basis::OldManifest(Some(run)) => &run.blockers,
            _ => self.forecast().map_or(&[], |forecast| &forecast.verdict.blockers),
        }
    }

    pub fn shape(&self, object: &ObjectRef) -> Shape<'_> {
        self.live().map_or_else(|| builtin_shape(object), |live| live.cluster.shape(object))
    }
}
