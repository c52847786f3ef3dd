//! `--why`: the cause beside a line, and the changes summed up by their causes.

use super::findings::{FindingGroup, Tone};
use crate::model::diff::ChangeCause;
use crate::model::operation::Action;
use crate::object::ObjectRef;
use crate::output::wording::{count, sentence, some_of};
use crate::report::plan::{FindingKind, ObjectReport, Report};
use std::collections::{BTreeMap, BTreeSet};

const ROOM_FOR_VALUES: usize = 100;
const ROOM_FOR_NAMES: usize = 60;
/// With more causes, the summary only counts them.
const MOST_LINES: usize = 8;
const CHART: &str = "the chart";
const HAND_EDIT: &str = "undoing a hand edit";

/// Such as `image.tag (prod.yaml:12) and the chart`.
pub fn phrase(cause: &ChangeCause) -> String {
    let (values, others) = (named_values(cause), other_factors(cause));
    let values = (!values.is_empty()).then(|| some_of(values, ROOM_FOR_VALUES));
    let all: Vec<String> = values.into_iter().chain(others).collect();
    match (cause.uncertain, all.is_empty()) {
        (_, true) => "cause unknown".to_owned(),
        (true, _) => format!("cannot tell; it may be {}", all.join(" or ")),
        (false, _) => all.join(" and "),
    }
}

fn named_values(cause: &ChangeCause) -> Vec<String> {
    let name = |(nth, path)| match cause.origins.get(nth) {
        Some(origin) => format!("{path} ({origin})"),
        None => format!("{path}"),
    };
    cause.values.iter().enumerate().map(name).collect()
}

fn other_factors(cause: &ChangeCause) -> Vec<String> {
    let factors = [(cause.chart, CHART), (cause.drift, HAND_EDIT)];
    factors.into_iter().filter(|(holds, _)| *holds).map(|(_, name)| name.to_owned()).collect()
}

/// What one cause does.
#[derive(Default)]
struct Deeds<'a> {
    by_verb: BTreeMap<&'static str, BTreeSet<&'a ObjectRef>>,
    restarts: BTreeSet<&'a str>,
}

/// The user's own values come first, and what is uncertain comes last.
pub fn summary(report: &Report) -> Option<FindingGroup> {
    let restarting = report.findings.iter().filter(|finding| finding.kind == FindingKind::Restart);
    let restarting: BTreeSet<_> =
        restarting.filter_map(|finding| finding.object.as_ref()).collect();
    let mut by_cause: BTreeMap<(u8, String), Deeds> = BTreeMap::new();
    for object in report.objects.iter().chain(report.hooks.iter().map(|hook| &hook.manifest)) {
        let of_fields = object.changes.iter().filter_map(|change| {
            Some((change.cause.as_ref()?, change.path.is_under(&["spec", "template"])))
        });
        for (cause, is_of_pods) in object.cause.iter().map(|cause| (cause, false)).chain(of_fields)
        {
            for factor in factors(cause) {
                let deeds = by_cause.entry(factor).or_default();
                deeds.by_verb.entry(verb_for(object)).or_default().insert(&object.object);
                if is_of_pods && restarting.contains(&object.object) {
                    deeds.restarts.insert(&object.object.name);
                }
            }
        }
    }
    let messages: Vec<String> =
        by_cause.iter().map(|((_, cause), deeds)| line(cause, deeds)).collect();
    let digest = (messages.len() > MOST_LINES).then(|| {
        let names = by_cause.keys().map(|(_, cause)| cause.split(" (").next().unwrap_or(cause));
        sentence(&format!(
            "{}: {}",
            count(messages.len(), "cause"),
            some_of(names, ROOM_FOR_VALUES)
        ))
    });
    (!messages.is_empty()).then_some(FindingGroup {
        tone: Tone::Notice,
        label: "Cause",
        messages,
        digest,
        is_consequence: false,
        is_hook: false,
    })
}

fn factors(cause: &ChangeCause) -> Vec<(u8, String)> {
    if cause.uncertain {
        return vec![(2, "what could not be told apart".to_owned())];
    }
    let values = named_values(cause).into_iter().map(|value| (0, value));
    values.chain(other_factors(cause).into_iter().map(|other| (1, other))).collect()
}

fn verb_for(object: &ObjectReport) -> &'static str {
    match object.action {
        Action::Create => "creates",
        Action::Delete | Action::Keep => "removes",
        Action::Update | Action::None => "changes",
    }
}

fn line(cause: &str, deeds: &Deeds) -> String {
    let deed = |(verb, objects): (&&str, &BTreeSet<&ObjectRef>)| match objects.first() {
        Some(only) if objects.len() == 1 => format!("{verb} {} {}", only.kind, only.name),
        _ => format!("{verb} {}", count(objects.len(), "object")),
    };
    let mut parts: Vec<String> = deeds.by_verb.iter().map(deed).collect();
    if !deeds.restarts.is_empty() {
        let names = some_of(&deeds.restarts, ROOM_FOR_NAMES);
        parts.push(format!("restarts {}: {names}", count(deeds.restarts.len(), "workload")));
    }
    sentence(&format!("{cause} {}", parts.join(", ")))
}
