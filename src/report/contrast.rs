//! Holds a report against another of the same release: that of the git base, or an approved plan.

use super::plan::{ObjectReport, Report};
use crate::model::diff::{self, Change};
use crate::model::live::builtin_shape;
use crate::model::operation::Action;
use crate::object::{FieldPath, KNOWN_LATER, PathStep, ResourceId, Value, text_of};
use crate::secret::{HIDDEN, HIDDEN_NEW, HIDDEN_OLD};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

/// One object or hook as each of the two reports has it. At least one of them does.
#[derive(Default)]
pub struct Twins<'a> {
    pub other: Option<&'a ObjectReport>,
    pub own: Option<&'a ObjectReport>,
    /// The place of `own` in `Report::entries`.
    pub position: Option<usize>,
    pub is_hook: bool,
}

pub struct Contrast {
    /// Both create it, both delete it, both update it, or neither does anything to it.
    pub is_same_action: bool,
    /// For each of the own changes, whether the other report has it too.
    pub shared: Vec<bool>,
    /// The fields of the other report's changes that the own one lacks. For an object that both
    /// create, those in which they differ.
    pub missed: Vec<FieldPath>,
}

pub fn twins<'a>(other: &'a Report, own: &'a Report) -> Vec<Twins<'a>> {
    // An object whose name is generated is known by its template.
    let template = |entry: &'a ObjectReport| (&entry.source, &entry.object.kind);
    let entries = other.entries().chain(own.entries()).map(|(entry, _)| entry);
    let unnamed: BTreeSet<_> = entries
        .filter(|entry| entry.generated.contains(&FieldPath::default()))
        .map(template)
        .collect();
    let mut all: BTreeMap<(bool, ResourceId, usize), Twins<'a>> = BTreeMap::new();
    for (report, is_own) in [(other, false), (own, true)] {
        let mut namesakes: HashMap<_, usize> = HashMap::new();
        for (position, (entry, is_hook)) in report.entries().enumerate() {
            let mut id = entry.object.id();
            if entry.action == Action::Create && unnamed.contains(&template(entry)) {
                id.name = entry.source.clone().unwrap_or_default();
            }
            let nth =
                *namesakes.entry((is_hook, id.clone())).and_modify(|nth| *nth += 1).or_default();
            let twins =
                all.entry((is_hook, id, nth)).or_insert(Twins { is_hook, ..Twins::default() });
            if is_own {
                (twins.own, twins.position) = (Some(entry), Some(position));
            } else {
                twins.other = Some(entry);
            }
        }
    }
    all.into_values().collect()
}

impl Twins<'_> {
    pub fn actions(&self) -> [Action; 2] {
        [self.other, self.own].map(|entry| entry.map_or(Action::None, |entry| entry.action))
    }

    pub fn contrast(&self) -> Contrast {
        let [other_action, own_action] = self.actions();
        let [others, own] =
            [self.other, self.own].map(|entry| entry.map_or(&[][..], |entry| &entry.changes));
        let mut unmatched: HashMap<FieldPath, Vec<&Change>> = HashMap::new();
        for change in others {
            unmatched.entry(without_indexes(&change.path)).or_default().push(change);
        }
        let take_match = |change: &Change| {
            let candidates = unmatched.entry(without_indexes(&change.path)).or_default();
            let found = candidates.iter().position(|other| self.is_same_change(other, change));
            found.map(|at| candidates.swap_remove(at)).is_some()
        };
        let shared = own.iter().map(take_match).collect();
        let mut missed: Vec<_> =
            unmatched.into_values().flatten().map(|change| change.path.clone()).collect();
        if let [Action::Create, Action::Create] = [other_action, own_action]
            && let [Some(other), Some(own)] = self.outcomes()
        {
            let differences = self.compare(&other, &own).changes.into_iter();
            missed.extend(
                differences.filter(|change| self.matters(change)).map(|change| change.path),
            );
        }
        missed.sort();
        Contrast { is_same_action: other_action == own_action, shared, missed }
    }

    /// The object as the other report leaves it and as the own one does, with the changes at these
    /// fields.
    pub fn departure(&self, fields: &[FieldPath]) -> Option<ObjectReport> {
        let (entry, [before, after]) = (self.own.or(self.other)?, self.outcomes());
        let mut departure = ObjectReport {
            object: entry.object.clone(),
            source: entry.source.clone(),
            action: Action::between(before.as_deref(), after.as_deref()),
            ..ObjectReport::default()
        };
        if let (Some(before), Some(after)) = (&before, &after) {
            let fields: Vec<_> = fields.iter().map(without_indexes).collect();
            let is_there = |change: &Change| {
                let path = without_indexes(&change.path);
                self.matters(change) && fields.iter().any(|field| field.overlaps(&path))
            };
            let diff = self.compare(before, after);
            (departure.changes, departure.ignored_changes) =
                diff.changes.into_iter().partition(is_there);
            departure.list_keys = diff.list_keys;
            if departure.changes.is_empty() {
                return None;
            }
        }
        (departure.action != Action::None).then_some(ObjectReport { before, after, ..departure })
    }

    /// A report that does nothing to the object leaves it as the other one finds it.
    fn outcomes(&self) -> [Option<Arc<Value>>; 2] {
        [(self.other, self.own), (self.own, self.other)].map(|(entry, twin)| {
            match entry.filter(|entry| entry.action != Action::None) {
                Some(entry) => entry.after.clone(),
                None => twin?.before.clone(),
            }
        })
    }

    fn compare(&self, other: &Value, own: &Value) -> diff::Diff {
        let entry = self.own.or(self.other);
        entry
            .map(|entry| diff::compare(other, own, builtin_shape(&entry.object)))
            .unwrap_or_default()
    }

    fn is_same_change(&self, other: &Change, own: &Change) -> bool {
        let agree = |other: &Option<Value>, own_side: &Option<Value>| match (other, own_side) {
            (Some(other), Some(own_side)) => diff::changes(other, own_side)
                .into_iter()
                .all(|change| !self.matters(&change.under(&own.path))),
            (other, own_side) => other.is_none() && own_side.is_none(),
        };
        other.reordered == own.reordered
            && agree(&other.before, &own.before)
            && agree(&other.after, &own.after)
    }

    /// A difference between the two reports does not matter if it is only in what is generated,
    /// allocated later, or hidden in the other one.
    fn matters(&self, difference: &Change) -> bool {
        let name = FieldPath::of(&["metadata", "name"]);
        let mut generated =
            self.other.into_iter().chain(self.own).flat_map(|entry| &entry.generated);
        if generated
            .any(|path| difference.path.starts_with(if path.is_root() { &name } else { path }))
        {
            return false;
        }
        match (&difference.before, &difference.after) {
            (Some(Value::String(other)), Some(own)) => {
                other != KNOWN_LATER && own != KNOWN_LATER && !fits_mask(other, &text_of(own))
            }
            (_, own) => own.as_ref().is_none_or(|own| own != KNOWN_LATER),
        }
    }
}

/// An item's index differs with whatever else is added to its list.
fn without_indexes(path: &FieldPath) -> FieldPath {
    let step = |step: &PathStep| {
        if let PathStep::Index(_) = step { PathStep::Index(0) } else { step.clone() }
    };
    FieldPath(path.0.iter().map(step).collect())
}

pub fn is_masked(text: &str) -> bool {
    [HIDDEN, HIDDEN_OLD, HIDDEN_NEW].iter().any(|mark| text.contains(mark))
}

/// Whether masking `plain` could have given `masked`.
fn fits_mask(masked: &str, plain: &str) -> bool {
    let masked = masked.replace(HIDDEN_OLD, HIDDEN).replace(HIDDEN_NEW, HIDDEN);
    let pieces: Vec<&str> = masked.split(HIDDEN).collect();
    let [first, between @ .., last] = pieces.as_slice() else { return false };
    let inner = plain.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    inner
        .and_then(|inner| {
            between.iter().try_fold(inner, |rest, piece| Some(rest.split_once(piece)?.1))
        })
        .is_some()
}
