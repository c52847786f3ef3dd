//! Words and phrases that the formats share.

use crate::engine::drift::Fate;
use crate::model::operation::{Action, Method, Operation};
use crate::object::{KNOWN_LATER, Value};
use crate::report::plan::{Report, Revision};
use crate::secret::{HIDDEN, HIDDEN_NEW, HIDDEN_OLD};
use crate::wording::visible;
pub use crate::wording::{count, some_of, verb};
use crate::yaml::print;
use jiff::Timestamp;

/// A value on one line. The marks that stand in for values go without quotes.
pub fn scalar(value: &Value) -> String {
    match value.as_str() {
        Some(mark @ (HIDDEN | HIDDEN_OLD | HIDDEN_NEW | KNOWN_LATER)) => mark.to_owned(),
        _ => print::inline(value),
    }
}

/// A value as part of a sentence, if it is short enough for that.
pub fn brief(value: &Value) -> Option<String> {
    const LONGEST: usize = 80;
    let is_block = value.as_str().is_some_and(|text| text.contains('\n'));
    Some(scalar(value)).filter(|text| !is_block && text.chars().count() <= LONGEST)
}

/// A message on one line, whatever it holds.
pub fn sentence(message: &str) -> String {
    visible(&message.lines().map(str::trim).collect::<Vec<_>>().join(" ")).replace('\t', " ")
}

pub fn age(time: &str, now: Timestamp) -> Option<String> {
    let minutes = usize::try_from(now.duration_since(time.parse().ok()?).as_mins()).unwrap_or(0);
    let (number, unit) = match minutes {
        0 => return Some("just now".to_owned()),
        1..120 => (minutes, "minute"),
        120..2880 => (minutes / 60, "hour"),
        _ => (minutes / 1440, "day"),
    };
    Some(format!("{} ago", count(number, unit)))
}

pub fn operation(operation: Operation) -> &'static str {
    match operation {
        Operation::Install => "install",
        Operation::Upgrade => "upgrade",
        Operation::Rollback => "rollback",
        Operation::Uninstall => "uninstall",
        Operation::Drift => "drift check",
        Operation::Compare => "comparison",
    }
}

pub fn release_name(report: &Report) -> String {
    let namespace = Some(&report.namespace).filter(|namespace| !namespace.is_empty());
    let namespace = namespace.map(|namespace| format!(" in {namespace}")).unwrap_or_default();
    let context =
        report.kube_context.as_ref().map(|context| format!(" on {context}")).unwrap_or_default();
    sentence(&format!("{}{namespace}{context}", report.name))
}

/// What is being done to a release: `revision 7 → 8, chart web-1.4.2 → web-1.5.0, client-side
/// apply`.
pub fn headline(report: &Report) -> String {
    let step = |label: &str, part: fn(&Revision) -> Option<String>| {
        let mut sides: Vec<String> =
            [&report.from, &report.to].into_iter().flatten().filter_map(part).collect();
        sides.dedup();
        (!sides.is_empty()).then(|| format!("{label} {}", sides.join(" → ")))
    };
    let name = if report.is_idle() { "no upgrade" } else { operation(report.operation) };
    let is_named = !matches!(report.operation, Operation::Upgrade | Operation::Compare);
    let method = report.method.map(|method| match method {
        Method::ClientSide => "client-side apply",
        Method::ServerSide => "server-side apply",
        Method::Replace => "objects are replaced",
    });
    let parts = [
        is_named.then(|| name.to_owned()),
        step("release", |side| side.release.clone()),
        step("revision", |side| side.revision.map(|number| number.to_string())),
        step("chart", |side| side.chart.clone()),
        method.map(str::to_owned),
    ];
    sentence(&parts.into_iter().flatten().collect::<Vec<_>>().join(", "))
}

/// The numbers behind the closing line, of one release or of several.
#[derive(Default)]
pub struct Totals {
    pub created: usize,
    pub updated: usize,
    pub deleted: usize,
    kept: usize,
    hooks_changed: usize,
    drifted_fields: usize,
    missing: usize,
    left_over: usize,
    ignored: usize,
    pub failing: usize,
    pub unread: usize,
    releases: usize,
    worth_running: bool,
    operation: Operation,
}

impl Totals {
    pub fn of<'a>(reports: impl IntoIterator<Item = &'a Report>) -> Self {
        let mut totals = Self::default();
        for report in reports {
            let with =
                |action| report.objects.iter().filter(|object| object.action == action).count();
            totals.created += with(Action::Create);
            totals.updated += with(Action::Update);
            totals.deleted += with(Action::Delete);
            totals.kept += with(Action::Keep);
            totals.hooks_changed +=
                report.hooks.iter().filter(|hook| hook.manifest.action != Action::None).count();
            totals.ignored += report.ignored;
            let drifts = report.objects.iter().flat_map(|object| &object.drift);
            for drift in drifts.filter(|drift| drift.fate != Some(Fate::Adopted)) {
                *match (drift.path.is_root(), drift.half_applied) {
                    (false, _) => &mut totals.drifted_fields,
                    (true, false) => &mut totals.missing,
                    (true, true) => &mut totals.left_over,
                } += 1;
            }
            totals.failing += usize::from(!report.blockers.is_empty());
            totals.unread += usize::from(report.error.is_some());
            totals.worth_running |= report.worth_running;
            let is_alike =
                !report.is_idle() && (totals.releases == 0 || totals.operation == report.operation);
            totals.operation = if is_alike { report.operation } else { Operation::Upgrade };
            totals.releases += 1;
        }
        totals
    }

    pub fn drifted(&self) -> usize {
        self.drifted_fields + self.missing + self.left_over
    }

    pub fn changes_something(&self) -> bool {
        let changes = self.created + self.updated + self.deleted + self.kept + self.hooks_changed;
        changes > 0 || (self.worth_running && self.operation != Operation::Drift)
    }

    pub fn is_quiet(&self) -> bool {
        !self.changes_something() && self.drifted() + self.failing == 0
    }

    pub fn closing_line(&self) -> String {
        let Self { created, updated, deleted, .. } = self;
        let is_quiet = self.is_quiet();
        let kept =
            if self.kept > 0 { format!(", {} to leave behind", self.kept) } else { String::new() };
        let unless_ignored = if self.ignored > 0 { " beyond what is ignored" } else { "" };
        let changes = match self.operation {
            _ if self.releases == 0 => Some("No releases".to_owned()),
            // "No changes" would be a guess.
            _ if is_quiet && self.unread > 0 => None,
            Operation::Drift => is_quiet.then(|| format!("No drift{unless_ignored}")),
            _ if is_quiet => Some(format!("No changes{unless_ignored}")),
            Operation::Compare => Some(format!(
                "Differences: {created} added, {updated} changed, {} removed",
                deleted + self.kept
            )),
            _ => Some(format!(
                "Plan: {created} to create, {updated} to update, {deleted} to delete{kept}"
            )),
        };
        let counted = |number, noun, one, many| {
            (number > 0).then(|| format!("{} {}", count(number, noun), verb(number, one, many)))
        };
        let is_single = self.releases == 1;
        let parts = [
            changes,
            counted(self.hooks_changed, "hook", "changes", "change"),
            counted(self.drifted_fields, "field", "drifted", "drifted"),
            counted(self.missing, "object", "is missing", "are missing"),
            counted(
                self.left_over,
                "object",
                "is left from a failed revision",
                "are left from a failed revision",
            ),
            counted(self.failing, "release", "will fail", "will fail").map(|many| {
                if is_single {
                    format!("The {} will fail", operation(self.operation))
                } else {
                    many
                }
            }),
            counted(self.unread, "release", "could not be checked", "could not be checked").map(
                |many| if is_single { "The release could not be checked".to_owned() } else { many },
            ),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(". ") + "."
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_grouped_in_thousands() {
        let counts = [1, 999, 1000, 123_456, 1_234_567].map(|number| count(number, "line"));
        assert_eq!(
            counts,
            ["1 line", "999 lines", "1,000 lines", "123,456 lines", "1,234,567 lines"]
        );
    }

    #[test]
    fn a_clock_that_runs_ahead_gives_no_negative_age() {
        let now = "2026-01-03T00:00:00Z".parse().unwrap();
        let ages = ["2026-01-04T00:00:00Z", "2026-01-02T19:00:00Z", "2026-01-01T00:00:00Z"]
            .map(|time| age(time, now));
        assert_eq!(ages.map(Option::unwrap), ["just now", "5 hours ago", "2 days ago"]);
    }
}
