//! One heading with its lines: an object, a hook, or a change that many objects share.

use crate::output::hunks::Line;
use crate::report::plan::FindingKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sign {
    Create,
    Update,
    Delete,
    Keep,
    Drift,
    Hook,
    Pending,
}

impl Sign {
    pub fn symbol(self) -> char {
        match self {
            Self::Create => '+',
            Self::Update => '~',
            Self::Delete => '-',
            Self::Keep => '=',
            Self::Drift => '!',
            Self::Hook => '>',
            Self::Pending => '#',
        }
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::Create => "create",
            Self::Update => "update",
            Self::Delete => "delete",
            Self::Keep => "keep",
            Self::Drift => "drift",
            Self::Hook => "hook",
            Self::Pending => "pending",
        }
    }
}

/// The order of entries, and the order in which a format with little room keeps them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Blocked,
    Finding(FindingKind),
    Deleted,
    Drifted,
    Updated,
    Created,
    Definition,
    Hook,
    Shared,
    Pending,
}

pub struct Entry {
    pub sign: Sign,
    pub title: String,
    /// A few words beside the title.
    pub note: String,
    pub lines: Vec<Line>,
    /// The objects that a shared change stands for.
    pub members: Vec<String>,
    pub has_drift: bool,
    pub rank: Rank,
}

impl Entry {
    pub fn is_important(&self) -> bool {
        self.rank <= Rank::Drifted
    }

    /// Whether a page shows it closed at first.
    pub fn is_folded(&self) -> bool {
        self.rank >= Rank::Shared
    }

    pub fn is_shared(&self) -> bool {
        self.rank == Rank::Shared
    }
}
