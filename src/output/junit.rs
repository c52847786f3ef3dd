//! The format `junit`: a suite for each release, and a case for each object.

use super::outline::{Entry, Section, WayOut};
use super::wording::sentence;
use super::{Error, Options};
use crate::model::operation::Operation;
use crate::report::plan::{Plan, Report};
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

pub fn render(plan: &Plan, options: &Options) -> Result<String, Error> {
    let mut document = quick_junit::Report::new("helm rdiff");
    document.add_test_suites(plan.releases.iter().map(|report| suite(report, options)));
    Ok(document.to_string()?)
}

/// What fails here is what `--fail-on` fails on by default: a blocker, or drift in a drift check.
fn suite(report: &Report, options: &Options) -> TestSuite {
    let section = Section::of(report, options);
    let status = report
        .error
        .as_ref()
        .map_or_else(TestCaseStatus::success, |error| fault(NonSuccessKind::Error, "error", error));
    let findings = section.findings.iter().flat_map(|finding| {
        finding.messages.iter().map(|message| format!("{}: {message}", finding.label))
    });
    let summary = [section.title()]
        .into_iter()
        .chain(section.values.iter().map(ToString::to_string))
        .chain(findings);
    let summary: Vec<_> = summary
        .chain(section.notes.iter().cloned())
        .chain([section.totals.closing_line()])
        .collect();
    let mut release = TestCase::new("release", status);
    release.set_system_out(summary.join("\n"));

    let blockers = report.blockers.iter().enumerate().map(|(nth, blocker)| {
        let subject =
            blocker.object.as_ref().map(|object| format!(": {object}")).unwrap_or_default();
        let name = sentence(&format!("blocker {}{subject}", nth + 1));
        let mut status = fault(NonSuccessKind::Failure, "blocker", &blocker.message);
        if !blocker.remedies.is_empty() {
            let steps = WayOut::list(&blocker.remedies).into_iter();
            let lines =
                steps.flat_map(|way_out| [way_out.summary].into_iter().chain(way_out.commands));
            status.set_description(lines.collect::<Vec<_>>().join("\n"));
        }
        TestCase::new(name, status)
    });
    let objects =
        section.entries.iter().map(|entry| case(entry, report.operation == Operation::Drift));

    let name = sentence(&format!("{}/{}", report.namespace, report.name));
    let mut suite = TestSuite::new(name.as_str());
    for mut case in [release].into_iter().chain(blockers).chain(objects) {
        case.set_classname(name.as_str());
        suite.add_test_case(case);
    }
    suite
}

fn case(entry: &Entry, drift_fails: bool) -> TestCase {
    let lines = entry.lines.iter().map(ToString::to_string).chain(entry.members.iter().cloned());
    let heading =
        [entry.sign.word(), &entry.note].join(if entry.note.is_empty() { "" } else { ": " });
    let body = [heading].into_iter().chain(lines).collect::<Vec<_>>().join("\n");
    let mut case = TestCase::new(entry.title.as_str(), TestCaseStatus::success());
    if drift_fails && entry.has_drift {
        case.status = fault(NonSuccessKind::Failure, "drift", &entry.note);
        case.status.set_description(body);
    } else {
        case.set_system_out(body);
    }
    case
}

fn fault(kind: NonSuccessKind, label: &str, message: &str) -> TestCaseStatus {
    let mut status = TestCaseStatus::non_success(kind);
    status.set_type(label).set_message(sentence(message));
    status
}
