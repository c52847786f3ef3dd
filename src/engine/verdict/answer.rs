//! What came of asking the server about one step.

use crate::engine::blocker::Blocker;
use crate::object::Value;
use std::sync::Arc;

pub struct Answer {
    pub reply: Reply,
    /// Those that a first, unforced dry run met. `reply` is then that to a forced one.
    pub conflicts: Vec<Blocker>,
    pub warnings: Vec<String>,
}

pub enum Reply {
    /// There is nothing to try, or nothing that a dry run could add.
    NotNeeded,
    Unchecked(Unchecked),
    /// With the object that the server would store, where that is of use.
    Accepted(Option<Arc<Value>>),
    Refused(Vec<Blocker>),
}

impl From<Reply> for Answer {
    fn from(reply: Reply) -> Self {
        Self { reply, conflicts: Vec::new(), warnings: Vec::new() }
    }
}

/// Why a step went without the server's confirmation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unchecked {
    NotAsked,
    NoRights,
    MayNotGrant,
    WebhookRefusesDryRuns,
    NeedsEarlierStep,
    /// An earlier step adds or changes a webhook, policy, quota or limit that covers it.
    MeetsNewRule,
    /// It fits a quota only with the room that an earlier step frees.
    NeedsFreedQuota,
    /// A webhook or policy covers this deletion, and we send none, not even a dry one.
    DeletionUnderAdmission,
}

impl std::fmt::Display for Unchecked {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::NotAsked => "--evidence local was given",
            Self::NoRights => "these credentials may not write",
            Self::MayNotGrant => "these credentials may not grant the rights in a role",
            Self::WebhookRefusesDryRuns => "an admission webhook does not support dry runs",
            Self::NeedsEarlierStep => "what they need is made earlier in the same run",
            Self::MeetsNewRule => {
                "a webhook, policy, quota or limit for them changes earlier in the same run"
            }
            Self::NeedsFreedQuota => {
                "a quota may not yet have counted the room that is freed for them"
            }
            Self::DeletionUnderAdmission => "a webhook or policy may refuse them",
        })
    }
}
