//! What a command or another source of releases asks of the pipeline.

use crate::io::cluster::Revisions;
use crate::io::helm::{ChartSource, RenderOptions, ValuesInput};
use crate::model::manifest::Manifest;
use crate::model::operation::ApplyFlags;

#[derive(Clone)]
pub struct ReleaseSpec {
    pub release: ReleaseName,
    pub task: Task,
}

#[derive(Clone, Debug)]
pub struct ReleaseName {
    pub name: String,
    /// `None` for the namespace of the connection's context.
    pub namespace: Option<String>,
    /// Where the records are, if that is another namespace.
    pub storage_namespace: Option<String>,
}

#[derive(Clone)]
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
}

#[derive(Clone)]
pub enum NewSide {
    Chart(Box<ChartSpec>),
    /// Already rendered. If it has no hooks they are unknown, and not gone.
    Manifest(Manifest),
}

#[derive(Clone)]
pub struct ChartSpec {
    /// A folder, an archive, a name in a repository or a URL.
    pub chart: String,
    pub source: ChartSource,
    pub values: ValuesInput,
    pub render: RenderOptions,
    /// Whether to find the cause of each change.
    pub asks_why: bool,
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
#[derive(Clone)]
pub struct How {
    pub flags: ApplyFlags,
    /// Flags as they were typed, for Helm to accept or refuse as it will for real.
    pub typed_flags: Vec<String>,
    pub against: Against,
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
#[derive(Clone)]
pub enum Comparison {
    /// Two of the release's revisions. `None` is the newest.
    Revisions(u32, Option<u32>),
    /// The release against this other one, which is the old side.
    WithRelease(ReleaseName),
    /// Charts that are rendered with no cluster. The old one, if there is one, gets the new one's
    /// values.
    Charts { old: Option<String>, new: Box<ChartSpec> },
}
