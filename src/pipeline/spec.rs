//! What a command or another source of releases asks of the pipeline.

use crate::engine::predict::Groundwork;
use crate::flux::{PostRendering, Steering};
use crate::io::cluster::Revisions;
use crate::io::helm::{ChartSource, RenderOptions, ValuesInput};
use crate::model::helm_behaviour::HelmBehaviour;
use crate::model::manifest::Manifest;
use crate::model::operation::ApplyFlags;
use crate::report::Remark;
use semver::Version;
use std::sync::Arc;

#[derive(Clone)]
pub struct ReleaseSpec {
    pub release: ReleaseName,
    pub task: Task,
    pub base: Option<BaseSpec>,
    /// The releases of the same run that are applied before this one.
    pub needs: Vec<ReleaseName>,
    /// What is made before it, apart from those.
    pub groundwork: Arc<Groundwork>,
    pub remarks: Vec<Remark>,
}

impl ReleaseSpec {
    pub fn new(release: ReleaseName, task: Task) -> Self {
        Self {
            release,
            task,
            base: None,
            needs: Vec::new(),
            groundwork: Arc::default(),
            remarks: Vec::new(),
        }
    }
}

/// What is to be done with the same release at a git revision.
#[derive(Clone)]
pub struct BaseSpec {
    pub name: String,
    /// `None` if that revision does not have the release.
    pub task: Option<Task>,
    pub remarks: Vec<Remark>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ReleaseName {
    pub name: String,
    /// `None` for the namespace of the connection's context.
    pub namespace: Option<String>,
    /// Where the records are, if that is another namespace.
    pub storage_namespace: Option<String>,
}

#[derive(Clone, PartialEq)]
pub enum Task {
    Upgrade {
        to: NewSide,
        if_absent: IfAbsent,
        how: How,
    },
    /// `revision` is `None` for the one before the newest.
    Rollback {
        revision: Option<u32>,
        how: How,
    },
    Uninstall {
        keep_history: bool,
        ignore_not_found: bool,
        how: How,
    },
    /// `listed` is what a list of releases has already told of this one.
    Drift {
        listed: Option<Revisions>,
    },
    /// A drift check, with the values under which this chart would render the edits.
    KeepDrift(Box<ChartSpec>),
    Compare(Comparison),
    /// A render with no cluster. All of it is new, unless there is a base to compare it with.
    Render(NewSide),
    /// The release's source knows that this change does nothing to it.
    Untouched,
    /// The release's source could not tell what is to be done with it, for this reason.
    Unknown(String),
}

#[derive(Clone, PartialEq)]
pub enum NewSide {
    Chart(Box<ChartSpec>),
    /// Already rendered. If it has no hooks they are unknown, and not gone.
    Manifest(Manifest),
}

#[derive(Clone, PartialEq)]
pub struct ChartSpec {
    /// A folder, an archive, a name in a repository or a URL.
    pub chart: String,
    pub source: ChartSource,
    pub values: ValuesInput,
    pub render: RenderOptions,
    pub post_rendering: Option<Arc<PostRendering>>,
    /// Whether to find the cause of each change.
    pub asks_why: bool,
    /// Whether to find every generated field, so that the report can be held against another.
    pub finds_generated: bool,
}

impl ChartSpec {
    pub fn new(
        chart: &str,
        source: ChartSource,
        values: ValuesInput,
        render: RenderOptions,
    ) -> Self {
        Self {
            chart: chart.to_owned(),
            source,
            values,
            render,
            post_rendering: None,
            asks_why: false,
            finds_generated: false,
        }
    }
}

impl Task {
    pub(super) fn steering(&self) -> Option<&Arc<Steering>> {
        match self {
            Self::Upgrade { how, .. } | Self::Uninstall { how, .. } => how.steering.as_ref(),
            _ => None,
        }
    }

    pub fn is_removal(&self) -> bool {
        matches!(self, Self::Uninstall { .. } | Self::Render(NewSide::Manifest(_)))
    }

    /// The chart that it renders as the new side.
    pub fn chart_mut(&mut self) -> Option<&mut ChartSpec> {
        match self {
            Self::Upgrade { to: NewSide::Chart(chart), .. }
            | Self::Render(NewSide::Chart(chart)) => Some(chart),
            _ => None,
        }
    }
}

/// What an upgrade of a release that does not exist is taken for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum IfAbsent {
    Install,
    /// An install with a blocker.
    Block,
    Fail,
}

/// How a Helm command is run, and how it is previewed.
#[derive(Clone, PartialEq)]
pub struct How {
    pub flags: ApplyFlags,
    /// Flags as they were typed, for Helm to accept or refuse as it will for real.
    pub typed_flags: Vec<String>,
    pub against: Against,
    /// Set where Flux runs Helm.
    pub steering: Option<Arc<Steering>>,
}

impl How {
    /// That of the Helm which writes. `own` is the user's, which renders.
    pub(super) fn behaviour(&self, own: &Version) -> HelmBehaviour {
        HelmBehaviour::of(self.steering.as_ref().map_or(own, |steering| &steering.helm))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Against {
    Live(EvidenceMode),
    /// The stored manifest was asked for, but a gate needs the live objects.
    LiveForGate(EvidenceMode),
    StoredManifest,
}

impl Against {
    /// `None` if no live object is read.
    pub(super) fn evidence(self) -> Option<EvidenceMode> {
        match self {
            Self::Live(mode) | Self::LiveForGate(mode) => Some(mode),
            Self::StoredManifest => None,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum EvidenceMode {
    /// Dry runs where they are allowed and could tell something.
    #[default]
    Auto,
    Local,
    /// A dry run of every write, or an error.
    Server,
}

/// Two manifests, with no live object in play.
#[derive(Clone, PartialEq)]
pub enum Comparison {
    /// Two of the release's revisions. `None` is the newest.
    Revisions(u32, Option<u32>),
    /// The release against this other one, which is the old side.
    WithRelease(ReleaseName),
    /// An old and a new side, with no cluster.
    Sides(NewSide, NewSide),
}
