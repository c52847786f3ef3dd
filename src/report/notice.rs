//! The warnings of a report.

use super::blockers::record_size;
use super::plan::{Finding, FindingKind};
use crate::engine::blocker::RecordSize;
use crate::model::release::Status;
use crate::object::ObjectRef;
use std::fmt;

#[derive(Clone, Debug)]
pub enum Notice {
    /// The newest revision of a release whose drift is checked is not the deployed one.
    NewestIs {
        revision: u32,
        status: Status,
    },
    /// `start` is the revision that the upgrade starts from, if one is deployed.
    NewestFailed {
        revision: u32,
        start: Option<u32>,
    },
    NoCluster,
    /// With no cluster, against the git revision of this name.
    ComparedWithBase(String),
    LiveReadForGate,
    KubeVersionOverruled {
        given: String,
        actual_minor: u32,
    },
    ApiVersionOverruled(String),
    KindExpected(ObjectRef),
    RenderedBeforeDefinitions,
    LargeRecord(RecordSize),
    CausesUnknown,
    /// The base revision, by its name, could not be previewed for this reason.
    BaseFailed {
        name: String,
        error: String,
    },
    /// A sentence of the values engine's.
    Sentence(String),
    Remark(Remark),
}

/// What the source of a release has to say of it.
#[derive(Clone, Debug, PartialEq)]
pub struct Remark {
    /// `None` for a warning.
    pub kind: Option<FindingKind>,
    pub text: String,
}

impl Remark {
    pub fn warning(text: String) -> Self {
        Self { kind: None, text }
    }

    pub fn finding(kind: FindingKind, text: String) -> Self {
        Self { kind: Some(kind), text }
    }

    pub fn nothing_deployed(reason: &str) -> Self {
        Self::finding(FindingKind::Undelivered, format!("Flux deploys nothing: {reason}"))
    }
}

impl Notice {
    /// `None` if it is a warning.
    pub(super) fn finding(&self) -> Option<Finding> {
        let Self::Remark(remark) = self else { return None };
        Some(Finding::of_release(remark.kind?, remark.text.clone()))
    }
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NewestIs { revision, status } => write!(f, "Revision {revision} is {status}."),
            Self::NewestFailed { revision, start: None } => {
                write!(f, "Revision {revision} failed, and no revision is deployed.")
            }
            Self::NewestFailed { revision, start: Some(start) } => {
                write!(f, "Revision {revision} failed, and the upgrade starts from revision {start}.")
            }
            Self::NoCluster => f.write_str(
                "Rendered with no cluster: everything shows as new, `lookup` finds nothing, and the \
                 release's values are not reused.",
            ),
            Self::ComparedWithBase(name) => write!(f, "Rendered with no cluster, as if {name} were deployed: `lookup` finds nothing, and drift and most failures do not show."),
            Self::LiveReadForGate => f.write_str(
                "--three-way-merge=false has no effect: --fail-on blocker and --fail-on drift need \
                 the live objects.",
            ),
            Self::KubeVersionOverruled { given, actual_minor } => write!(
                f,
                "--kube-version {given} has no effect: the upgrade renders for the cluster's own \
                 version, 1.{actual_minor}."
            ),
            Self::ApiVersionOverruled(given) => write!(
                f,
                "--api-versions {given} has no effect: the cluster does not serve it, and the \
                 upgrade renders for the cluster."
            ),
            Self::KindExpected(object) => {
                write!(f, "{object}: the cluster does not serve this kind in {}.", object.api_version)
            }
            Self::RenderedBeforeDefinitions => f.write_str(
                "The real install renders after it has created crds/, so a template that tests for \
                 those APIs will render more than is shown here.",
            ),
            Self::LargeRecord(size) => write!(f, "The release's record is close to its limit: {}.", record_size(size)),
            Self::BaseFailed { name, error } => write!(f, "Every change counts as this one's, as {name} could not be previewed: {error}"),
            Self::CausesUnknown => f.write_str("--why found no causes, since the chart did not render a second time."),
            Self::Sentence(text) | Self::Remark(Remark { text, .. }) => f.write_str(text),
        }
    }
}
