//! Says what drifted, who did it, and what becomes of it.

use crate::engine::drift::{Drift, Fate, is_controller};
use crate::model::operation::{Action, Operation};
use crate::output::Options;
use crate::output::hunks::{self, Annotations, Line, Mark};
use crate::output::wording::{self, age, brief};
use crate::report::plan::{ObjectReport, Report};

/// Whether the diff has a line that shows this very field being overwritten.
pub fn fits_on_a_changed_line(drift: &Drift, object: &ObjectReport) -> bool {
    object.action == Action::Update
        && drift.fate == Some(Fate::Reverted)
        && object.changes.iter().any(|change| change.path == drift.path)
}

pub fn comment(report: &Report, drift: &Drift, options: &Options) -> String {
    let deed = match (&drift.chart, &drift.live) {
        (_, None) => "removed",
        (None, _) => "added",
        _ => "set",
    };
    let who = match &drift.manager {
        _ if drift.half_applied => "by a failed revision".to_owned(),
        Some(manager) => format!("by {manager}"),
        None => "outside Helm".to_owned(),
    };
    let when = when(drift, options).map(|age| format!(" {age}")).unwrap_or_default();
    format!("{deed} {who}{when}; {}", fate(report, drift).unwrap_or_default())
}

fn when(drift: &Drift, options: &Options) -> Option<String> {
    age(drift.time.as_ref()?, options.now)
}

fn fate(report: &Report, drift: &Drift) -> Option<String> {
    let outcome = match drift.fate? {
        Fate::Reverted if drift.path.is_root() && !drift.half_applied => "creates it again",
        Fate::Reverted if drift.live.is_none() && !drift.path.is_root() => "puts it back",
        Fate::Reverted => "overwrites it",
        Fate::Kept => "leaves it so",
        Fate::Conflict => "conflicts with it",
        Fate::Adopted => "adopts it",
    };
    Some(format!("this {} {outcome}", wording::operation(report.operation)))
}

/// The fate that all of an object's drift shares, which the heading then gives once.
fn common_fate(report: &Report, object: &ObjectReport) -> Option<String> {
    let first = fate(report, object.drift.first()?);
    object.drift.iter().all(|drift| fate(report, drift) == first).then_some(first)?
}

pub fn note(report: &Report, object: &ObjectReport, drifts: &[&Drift]) -> Option<String> {
    let first = drifts.first()?;
    let state = match (first.path.is_root(), drifts.iter().all(|drift| drift.half_applied)) {
        (true, true) => "created by a failed revision",
        (true, false) => "missing from the cluster",
        (false, true) => "half applied by a failed revision",
        (false, false) => "drifted",
    };
    Some(
        common_fate(report, object)
            .map_or_else(|| state.to_owned(), |fate| format!("{state}; {fate}")),
    )
}

/// A sentence for each field, followed by a diff where the values are too long for it.
pub fn lines(
    report: &Report,
    object: &ObjectReport,
    drifts: &[&Drift],
    options: &Options,
) -> Vec<Line> {
    let has_common_fate = common_fate(report, object).is_some();
    let mut lines = Vec::new();
    for drift in drifts.iter().filter(|drift| !drift.path.is_root()) {
        let inline = state(drift);
        let mut values = drift.chart.iter().chain(&drift.live).filter_map(brief);
        let is_suppressed = options.suppresses(&object.object)
            || values.any(|value| options.suppresses_value(&drift.path.0, &value));
        let state = match &inline {
            _ if is_suppressed => "differs from the chart",
            Some(state) => state,
            None => "differs: - is the chart, + is the cluster",
        };
        let who = if drift.half_applied {
            Some("a failed revision".to_owned())
        } else {
            drift.manager.clone()
        };
        let origin = who.into_iter().chain(when(drift, options)).collect::<Vec<_>>().join(", ");
        let origin = if origin.is_empty() { origin } else { format!(" ({origin})") };
        let fate = fate(report, drift)
            .filter(|_| !has_common_fate)
            .map(|fate| format!("; {fate}"))
            .unwrap_or_default();
        lines.push(Line::new(Mark::Drift, &format!("{} {state}{origin}{fate}", drift.path)));
        if inline.is_none() && !is_suppressed {
            let annotations =
                Annotations { keep_base64: object.object.is_secret(), ..Annotations::default() };
            lines.extend(hunks::beneath(
                drift.chart.as_ref(),
                drift.live.as_ref(),
                &annotations,
                options,
            ));
        }
    }
    lines
}

fn state(drift: &Drift) -> Option<String> {
    Some(match (&drift.live, &drift.chart) {
        (Some(live), Some(chart)) => {
            format!("is {}, the chart says {}", brief(live)?, brief(chart)?)
        }
        (Some(live), None) => format!("is {}, the chart does not set it", brief(live)?),
        (None, Some(chart)) => format!("is gone, the chart says {}", brief(chart)?),
        (None, None) => "differs from the chart".to_owned(),
    })
}

pub fn restore_hint(report: &Report) -> Option<String> {
    let drifts = report.objects.iter().flat_map(|object| &object.drift);
    // A controller would only write its value again.
    let mut drifts = drifts.filter(|drift| !drift.manager.as_deref().is_some_and(is_controller));
    let stays =
        drifts.any(|drift| drift.fate == Some(Fate::Kept) || report.operation == Operation::Drift);
    let name = &report.name;
    let namespace = report.storage_namespace.as_ref().unwrap_or(&report.namespace);
    stays.then(|| hint_for(name, namespace))
}

pub fn general_restore_hint() -> String {
    hint_for("RELEASE", "NAMESPACE")
}

fn hint_for(name: &str, namespace: &str) -> String {
    format!(
        "To restore the chart's values: `helm rdiff drift {name} --output patch --namespace {namespace}`. \
         To keep the edits, use `--chart CHART --output values` there."
    )
}
