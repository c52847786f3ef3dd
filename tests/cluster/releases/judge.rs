//! Holds a case's previews against what Helm did.

use helm_rdiff::object::Value;

use super::stage::Played;
use crate::differential::compare::object_faults;
use crate::differential::runner::release_in;
use crate::support::{Outcome, items, text};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Agreement {
    Exact,
    /// Helm failed with no blocker, on a write that the report says no dry run confirmed.
    Unconfirmed,
    /// It disagreed, and agreed when played again.
    Raced,
    Wrong,
}

#[derive(Clone)]
pub struct Judgement {
    pub agreement: Agreement,
    pub helm_fails: bool,
    pub details: String,
}

impl Judgement {
    pub fn unplayable(panic: Option<&String>) -> Self {
        Self {
            agreement: Agreement::Wrong,
            helm_fails: false,
            details: format!("could not be played: {panic:.400?}"),
        }
    }
}

pub fn judge(played: &Played) -> Judgement {
    let (mut agreement, mut details) = compare(&played.by_admin, played);
    // A reader confirms nothing, so only a claim that is false counts against one.
    if let Some((Agreement::Wrong, fault)) =
        played.by_reader.as_ref().map(|preview| compare(preview, played))
        && agreement != Agreement::Wrong
    {
        (agreement, details) = (Agreement::Wrong, format!("as a reader: {fault}"));
    }
    Judgement { agreement, helm_fails: played.after.is_none(), details }
}

fn compare(preview: &Outcome, played: &Played) -> (Agreement, String) {
    let error = played.real.stderr.rsplit("Error: ").next().unwrap().trim().replace('\n', " ");
    let release = match release_in(preview) {
        Ok(release) => release,
        Err(fault) => return (Agreement::Wrong, format!("{fault}; Helm said: {error:.400}")),
    };
    match (&played.after, items(&release["blockers"]).first()) {
        (None, Some(blocker)) => {
            (Agreement::Exact, format!("{}: {error:.200}", text(&blocker["reason"])))
        }
        (None, None) if is_unconfirmed(&release, &error) => {
            (Agreement::Unconfirmed, format!("{error:.400}"))
        }
        (None, None) => (Agreement::Wrong, format!("no blocker, but Helm said: {error:.400}")),
        (Some(_), Some(blocker)) => {
            (Agreement::Wrong, format!("false blocker: {}", text(&blocker["message"])))
        }
        (Some(after), None) => {
            let faults = object_faults(&release, &played.before, after);
            (if faults.is_empty() { Agreement::Exact } else { Agreement::Wrong }, faults.join("; "))
        }
    }
}

/// The report must own up to unconfirmed writes, and must not claim the server's word for the one
/// that failed.
fn is_unconfirmed(release: &Value, error: &str) -> bool {
    let is_named = |entry: &&Value| error.contains(&format!("\"{}\"", text(&entry["name"])));
    let is_hook_error = error.contains("-upgrade") || error.contains("-install");
    let mut named = items(&release["objects"]).iter().filter(is_named).peekable();
    release["unchecked"].is_string()
        && (is_hook_error
            || named.peek().is_none()
            || named.any(|entry| entry["evidence"] != "server"))
}
