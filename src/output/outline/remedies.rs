//! The ways out of a report's blockers and findings, as steps to paste.

use crate::object::{FieldPath, ObjectRef};
use crate::output::wording::{sentence, some_of};
use crate::report::plan::{BlockerReport, Finding, Remedy, Report};
use crate::wording::visible;

const NAMES_IN_HEADING: usize = 100;

/// The remedies that one or more problems share.
pub struct WaysOut {
    pub heading: String,
    /// The safest first.
    pub options: Vec<WayOut>,
}

pub struct WayOut {
    pub summary: String,
    pub commands: Vec<String>,
}

impl WayOut {
    pub fn list(remedies: &[Remedy]) -> Vec<Self> {
        remedies.iter().enumerate().map(|(nth, remedy)| way_out(nth, remedy)).collect()
    }
}

pub fn all(report: &Report) -> Vec<WaysOut> {
    grouped(&report.blockers, &report.findings)
}

pub fn of_blockers(report: &Report) -> Vec<WaysOut> {
    grouped(&report.blockers, &[])
}

fn grouped(blockers: &[BlockerReport], findings: &[Finding]) -> Vec<WaysOut> {
    let blockers = blockers.iter().map(|blocker| {
        (name_of(blocker.object.as_ref(), blocker.path.as_ref()), &blocker.remedies)
    });
    let findings =
        findings.iter().map(|finding| (name_of(finding.object.as_ref(), None), &finding.remedies));
    let mut groups: Vec<(&[Remedy], Vec<String>)> = Vec::new();
    for (name, remedies) in blockers.chain(findings).filter(|(_, remedies)| !remedies.is_empty()) {
        match groups.iter_mut().find(|(known, _)| known == remedies) {
            Some((_, names)) if names.contains(&name) => {}
            Some((_, names)) => names.push(name),
            None => groups.push((remedies, vec![name])),
        }
    }
    let ways_out = |(remedies, names): (&[Remedy], Vec<String>)| WaysOut {
        heading: sentence(&format!("What to do about {}", some_of(&names, NAMES_IN_HEADING))),
        options: WayOut::list(remedies),
    };
    groups.into_iter().map(ways_out).collect()
}

fn name_of(object: Option<&ObjectRef>, path: Option<&FieldPath>) -> String {
    match (object, path) {
        (Some(object), Some(path)) if !path.is_root() => format!("{path} of {object}"),
        (Some(object), _) => object.to_string(),
        (None, _) => "the release".to_owned(),
    }
}

fn way_out(nth: usize, remedy: &Remedy) -> WayOut {
    let mut summary = format!("{}.", remedy.summary);
    if nth > 0 {
        summary.insert_str(0, "Or: ");
    }
    if !remedy.flags.is_empty() {
        summary += &format!(" Add `{}` to the Helm command.", remedy.flags.join(" "));
    }
    let commands = remedy.commands.iter().map(|command| visible(command).into_owned());
    WayOut { summary: sentence(&summary), commands: commands.collect() }
}
