//! Says what the changes mean for the running system, whether they come from a cluster or from two
//! manifests.
//!
//! Losses, restarts, exposure and widened rights are found among all changes, so that no ignore
//! rule hides one. The other findings only explain changes, and go with them.

mod changes;
mod hooks;
mod images;
mod loss;
mod method;
mod network;
mod overwrites;
mod rights;
mod server;
mod undelivered;
mod unread;
mod workloads;

pub use changes::{Changes, NAMES};
pub use unread::unread_message;

use super::notice::Notice;
use super::plan::{Finding, FindingKind};
use crate::object::ResourceId;
use std::collections::HashMap;

pub struct Findings {
    /// Worst first.
    pub findings: Vec<Finding>,
    /// A few words for the heading of each workload that restarts.
    pub notes: HashMap<ResourceId, String>,
}

pub fn find(changes: &Changes<'_>) -> Findings {
    let rules: [fn(&Changes<'_>) -> Vec<Finding>; _] = [
        server::half_applied,
        loss::find,
        loss::deletions,
        network::find,
        method::find,
        overwrites::manual_edits,
        overwrites::adoptions,
        workloads::scale_downs,
        overwrites::rotations,
        unread::find,
        undelivered::skipped_crds,
        undelivered::missed_by_patch,
        undelivered::stale_users,
        server::warnings,
        images::find,
        rights::find,
        hooks::find,
    ];
    let mut findings: Vec<Finding> = rules.iter().flat_map(|rule| rule(changes)).collect();
    findings.extend(changes.preview.notices.iter().filter_map(Notice::finding));
    let mut notes = HashMap::new();
    for diff in changes.diffs {
        match workloads::restart(diff, changes) {
            Some(workloads::Restart::Happens { note, causes }) => {
                findings.push(Finding::about(
                    FindingKind::Restart,
                    diff.object(),
                    format!("{note}: {causes}"),
                ));
                notes.insert(diff.object().id(), note);
            }
            Some(workloads::Restart::HeldBack(why)) => {
                let what = format!("changes, but its pods are not replaced: {why}");
                findings.push(Finding::about(FindingKind::Undelivered, diff.object(), what));
            }
            None => {}
        }
    }
    findings.sort_by_key(|finding| finding.kind);
    Findings { findings, notes }
}
