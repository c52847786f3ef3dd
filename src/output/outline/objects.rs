//! Makes the entry of each object and hook.

use super::entry::{Entry, Rank, Sign};
use super::fold::Folds;
use super::{causes, crd, drift};
use crate::engine::drift::Drift;
use crate::model::diff::Change;
use crate::model::operation::{Action, Operation};
use crate::object::ObjectRef;
use crate::output::Options;
use crate::output::hunks::{self, Annotations, Line, Mark};
use crate::output::wording::{self, count, sentence, some_of};
use crate::report::plan::{FindingKind, HookReport, ObjectReport, Report};
use std::collections::{HashMap, HashSet};

/// How an object that is shown whole is cut short.
struct Cut {
    above: usize,
    to: usize,
}

const CREATED_LINES: Cut = Cut { above: 200, to: 60 };
/// For a deleted object, and a new hook that does not run.
const OTHER_LINES: Cut = Cut { above: 40, to: 15 };

pub fn all(report: &Report, folds: &Folds, options: &Options) -> Vec<Entry> {
    let blocked: HashSet<&ObjectRef> =
        report.blockers.iter().filter_map(|blocker| blocker.object.as_ref()).collect();
    let mut worst = HashMap::new();
    for (object, kind) in
        report.findings.iter().filter_map(|item| Some((item.object.as_ref()?, item.kind)))
    {
        worst
            .entry(object)
            .and_modify(|known: &mut FindingKind| *known = kind.min(*known))
            .or_insert(kind);
    }
    let rank = |object: &ObjectReport| match (object.action, worst.get(&object.object)) {
        _ if blocked.contains(&object.object) => Rank::Blocked,
        (_, Some(kind)) => Rank::Finding(*kind),
        (Action::Delete | Action::Keep, _) => Rank::Deleted,
        _ if !object.drift.is_empty() => Rank::Drifted,
        _ if object.object.is_crd() => Rank::Definition,
        (Action::Create, _) => Rank::Created,
        _ => Rank::Updated,
    };
    let objects = report.objects.iter().filter(|object| !folds.covers(object));
    let objects = objects.map(|object| Entry {
        rank: rank(object),
        ..of_object(report, object, true, folds, options)
    });
    let hooks = report.hooks.iter().map(|hook| of_hook(report, hook, folds, options));
    let skipped = report.skipped_crds.iter().map(|crd| of_skipped_crd(report, crd, folds, options));
    let departures = report.departures.iter().map(|object| {
        let is_approval =
            report.findings.iter().any(|finding| finding.kind == FindingKind::Unapproved);
        let note = if is_approval { "- is what was approved" } else { "- is what was pending" };
        Entry {
            note: format!("{note}, + is what this does"),
            rank: Rank::Finding(if is_approval {
                FindingKind::Unapproved
            } else {
                FindingKind::AltersPending
            }),
            ..of_object(report, object, true, folds, options)
        }
    });
    objects.chain(departures).chain(hooks).chain(skipped).collect()
}

fn of_skipped_crd(report: &Report, crd: &ObjectReport, folds: &Folds, options: &Options) -> Entry {
    let note = "not applied, as Helm skips crds/: - is the cluster, + is the chart".to_owned();
    let entry = of_object(report, crd, false, folds, options);
    if crd.before.is_none() && !options.full {
        let note = "not created, as Helm skips crds/".to_owned();
        return Entry {
            sign: Sign::Keep,
            note,
            lines: Vec::new(),
            rank: Rank::Definition,
            ..entry
        };
    }
    Entry { sign: Sign::Keep, note, rank: Rank::Definition, ..entry }
}

fn of_object(
    report: &Report,
    object: &ObjectReport,
    is_applied: bool,
    folds: &Folds,
    options: &Options,
) -> Entry {
    let mut annotations = Annotations {
        folded: folds.paths_of(object),
        keep_base64: object.object.is_secret(),
        list_keys: object.list_keys.clone(),
        ..Annotations::default()
    };
    let stamps = if options.shortens() { pod_stamps(object) } else { Vec::new() };
    annotations.folded.extend(stamps.iter().map(|change| &change.path));
    for change in &object.changes {
        if change.regenerated {
            let comment =
                format!("regenerated on every {}", wording::operation(Operation::Upgrade));
            annotations.comments.insert(&change.path, comment);
        } else if let Some(cause) = &change.cause {
            annotations.comments.insert(&change.path, causes::phrase(cause));
        }
        if change.before == change.after && !change.reordered {
            annotations.masked.push(&change.path);
        }
    }
    let is_suppressed = options.suppresses(&object.object);
    let (on_lines, mut apart): (Vec<_>, Vec<_>) = object
        .drift
        .iter()
        .partition(|drift| !is_suppressed && drift::fits_on_a_changed_line(drift, object));
    let with_cause = |drift: &&Drift| {
        let change = object.changes.iter().find(|change| change.path == drift.path);
        let cause = change.and_then(|change| change.cause.as_ref()).filter(|cause| !cause.drift);
        let parts =
            cause.map(causes::phrase).into_iter().chain([drift::comment(report, drift, options)]);
        parts.collect::<Vec<_>>().join("; ")
    };
    let comments: Vec<String> = on_lines.iter().map(with_cause).collect();
    annotations
        .comments
        .extend(on_lines.iter().map(|drift| &drift.path).zip(comments.iter().cloned()));

    let mut lines = if is_suppressed {
        Vec::new()
    } else {
        body(report, object, is_applied, &annotations, options)
    };
    // A summary or a suppression may have taken the line that was to carry a comment.
    let written: HashSet<&String> = lines.iter().filter_map(|line| line.comment.as_ref()).collect();
    apart.extend(
        on_lines
            .iter()
            .zip(&comments)
            .filter(|(_, text)| !written.contains(text))
            .map(|(drift, _)| *drift),
    );

    let is_all_folded =
        !object.changes.is_empty() && annotations.folded.len() == object.changes.len();
    let lost_its_lines = object.action == Action::Update
        && lines.is_empty()
        && !is_all_folded
        && !object.changes.is_empty();
    let has_causes =
        object.cause.is_some() || object.changes.iter().any(|change| change.cause.is_some());
    let notes = [
        object.note.as_ref().map(|note| with_stamps(note, &stamps)),
        object.renamed_from.as_ref().map(|name| format!("replaces {name}")),
        object.adopted_from.as_ref().map(|owner| match owner.as_str() {
            "" => "adopted into the release".to_owned(),
            owner => format!("taken over from the release {owner}"),
        }),
        (object.action == Action::Keep && object.note.is_none())
            .then(|| "leaves the release, stays in the cluster".to_owned()),
        object.cause.as_ref().map(|cause| format!("why: {}", causes::phrase(cause))),
        object.source.clone().filter(|_| has_causes),
        drift::note(report, object, &apart),
        (is_suppressed || lost_its_lines).then(|| "content suppressed".to_owned()),
    ];
    lines.extend(drift::lines(report, object, &apart, options));
    Entry {
        sign: match object.action {
            Action::Create => Sign::Create,
            Action::Update => Sign::Update,
            Action::Delete => Sign::Delete,
            Action::None if !object.drift.is_empty() => Sign::Drift,
            Action::Keep | Action::None => Sign::Keep,
        },
        title: sentence(&object.object.to_string()),
        note: sentence(&notes.into_iter().flatten().collect::<Vec<_>>().join("; ")),
        lines,
        members: Vec::new(),
        has_drift: !object.drift.is_empty(),
        rank: Rank::Updated,
    }
}

/// The version labels and checksums of a pod template, which only say that the pods restart.
fn pod_stamps(object: &ObjectReport) -> Vec<&Change> {
    let is_stamp = |change: &&Change| {
        let name = change.path.last_field().unwrap_or_default();
        let is_derived =
            matches!(name, "helm.sh/chart" | "chart" | "app.kubernetes.io/version" | "version")
                || name.contains("checksum");
        is_derived
            && change.path.is_under(&["spec", "template", "metadata"])
            && change.before.is_some()
            && change.after.is_some()
            && change.cause.is_none()
            && !object.drift.iter().any(|drift| drift.path.overlaps(&change.path))
    };
    object.changes.iter().filter(|_| object.note.is_some()).filter(is_stamp).collect()
}

fn with_stamps(restart: &str, stamps: &[&Change]) -> String {
    if stamps.is_empty() {
        return restart.to_owned();
    }
    let name = |change: &&Change| {
        let name = change.path.last_field().unwrap_or_default();
        if change.regenerated {
            format!("{name} (regenerated on every upgrade)")
        } else {
            name.to_owned()
        }
    };
    format!("{restart}; new {}", some_of(stamps.iter().map(name), 100))
}

fn of_hook(report: &Report, hook: &HookReport, folds: &Folds, options: &Options) -> Entry {
    let entry = of_object(report, &hook.manifest, hook.runs, folds, options);
    let is_due =
        |event: &&String| !hook.runs || event.ends_with(wording::operation(report.operation));
    let due: Vec<_> = hook.events.iter().filter(is_due).cloned().collect();
    let events = sentence(&if due.is_empty() { &hook.events } else { &due }.join(", "));

    let when = if hook.runs {
        format!("runs as a {events} hook")
    } else {
        format!("{events} hook, does not run now")
    };
    let what = match hook.manifest.action {
        Action::Create if report.operation != Operation::Install => "new",
        Action::Delete => "removed from the chart",
        _ => "",
    };
    let note = [when.as_str(), what, &entry.note]
        .into_iter()
        .filter(|part| !part.is_empty())
        .collect::<Vec<_>>()
        .join("; ");
    Entry { sign: Sign::Hook, note, rank: Rank::Hook, ..entry }
}

fn body(
    report: &Report,
    object: &ObjectReport,
    is_applied: bool,
    annotations: &Annotations,
    options: &Options,
) -> Vec<Line> {
    let is_listed_only = report.operation == Operation::Uninstall && !options.full;
    if matches!(object.action, Action::Keep | Action::None) || is_listed_only {
        return Vec::new();
    }
    let [mut before, mut after] = options.sides(object);
    let mut lines = Vec::new();
    if object.object.is_crd() && !options.full {
        lines = crd::take_schemas(&mut before, &mut after);
        lines.retain(|line| !options.suppresses_line(&line.text));
    }
    let mut rest = hunks::between(before.as_deref(), after.as_deref(), annotations, options);
    match (&before, &after) {
        (None, _) if is_applied => cut_short(&mut rest, CREATED_LINES, options),
        (None, _) | (_, None) => cut_short(&mut rest, OTHER_LINES, options),
        _ => {}
    }
    lines.append(&mut rest);
    lines
}

fn cut_short(lines: &mut Vec<Line>, cut: Cut, options: &Options) {
    if lines.len() > cut.above && options.shortens() {
        let omitted = count(lines.len() - cut.to, "more line");
        lines.truncate(cut.to);
        lines.push(Line::new(Mark::Gap, &format!("... {omitted}; --full shows them")));
    }
}

/// An object's drift, without its changes.
pub fn of_drift(report: &Report, object: &ObjectReport, options: &Options) -> Entry {
    let drifts: Vec<_> = object.drift.iter().collect();
    Entry {
        sign: Sign::Drift,
        title: sentence(&object.object.to_string()),
        note: drift::note(report, object, &drifts).unwrap_or_default(),
        lines: drift::lines(report, object, &drifts, options),
        members: Vec::new(),
        has_drift: true,
        rank: Rank::Drifted,
    }
}
