//! Finds the changes that many objects share, so that each is shown once.

use super::causes;
use super::entry::{Entry, Rank, Sign};
use crate::model::diff::{Change, ChangeCause};
use crate::model::operation::Action;
use crate::object::{FieldPath, ObjectRef, PathStep, Value};
use crate::output::Options;
use crate::output::hunks::{self, Annotations};
use crate::output::wording::{brief, count, scalar, sentence, verb};
use crate::report::is_masked;
use crate::report::plan::{ObjectReport, Report};
use std::collections::{HashMap, HashSet};
use std::ptr::from_ref;

const FEWEST_OBJECTS: usize = 3;

type Key<'a> = (&'a FieldPath, &'a Option<Value>, &'a Option<Value>, &'a Option<ChangeCause>);

struct Shared<'a> {
    change: &'a Change,
    objects: Vec<&'a ObjectReport>,
    hooks: Vec<&'a ObjectReport>,
}

#[derive(Default)]
pub struct Folds<'a> {
    shared: Vec<Shared<'a>>,
    /// By address, as two hooks may have one name.
    paths: HashMap<*const ObjectReport, HashSet<&'a FieldPath>>,
    /// Objects that need a heading of their own, whatever is folded.
    singled_out: HashSet<&'a ObjectRef>,
}

impl<'a> Folds<'a> {
    pub fn of(report: &'a Report, options: &Options) -> Self {
        if options.full {
            return Self::default();
        }
        let blocked = report.blockers.iter().filter_map(|blocker| blocker.object.as_ref());
        let singled_out: HashSet<_> =
            report.findings.iter().filter_map(|item| item.object.as_ref()).chain(blocked).collect();
        let objects = report.objects.iter().map(|object| (object, false));
        let hooks = report.hooks.iter().map(|hook| (&hook.manifest, true));

        let mut by_change: HashMap<Key, Shared> = HashMap::new();
        for (object, is_hook) in objects.chain(hooks) {
            if object.action != Action::Update || options.suppresses(&object.object) {
                continue;
            }
            // The cause of a restart, a rotation or a failure stays with its object.
            let matters =
                !is_hook && (object.note.is_some() || singled_out.contains(&object.object));
            let may_fold = |change: &&Change| {
                (change.path.is_under(&["metadata"]) || !(matters || object.object.is_crd()))
                    && is_plain(change, object)
            };
            for change in object.changes.iter().filter(may_fold) {
                let new = || Shared { change, objects: Vec::new(), hooks: Vec::new() };
                let shared = by_change
                    .entry((&change.path, &change.before, &change.after, &change.cause))
                    .or_insert_with(new);
                if is_hook { &mut shared.hooks } else { &mut shared.objects }.push(object);
            }
        }
        let mut shared: Vec<_> = by_change
            .into_values()
            .filter(|shared| shared.members().count() >= FEWEST_OBJECTS)
            .collect();
        shared.sort_by_cached_key(|shared| {
            let first = shared.members().next().map(|object| &object.object);
            (std::cmp::Reverse(shared.members().count()), first, &shared.change.path)
        });
        let mut paths: HashMap<_, HashSet<_>> = HashMap::new();
        for shared in &shared {
            for object in shared.members() {
                paths.entry(from_ref(object)).or_default().insert(&shared.change.path);
            }
        }
        Self { shared, paths, singled_out }
    }

    pub fn paths_of(&self, object: &ObjectReport) -> HashSet<&'a FieldPath> {
        self.paths.get(&from_ref(object)).cloned().unwrap_or_default()
    }

    /// Whether the shared changes say all that there is to say about an object.
    pub fn covers(&self, object: &ObjectReport) -> bool {
        let remarks = [&object.note, &object.adopted_from, &object.renamed_from];
        self.paths.get(&from_ref(object)).is_some_and(|paths| paths.len() == object.changes.len())
            && object.drift.is_empty()
            && remarks.iter().all(|remark| remark.is_none())
            && !self.singled_out.contains(&object.object)
    }

    pub fn entries(&self, options: &Options) -> impl Iterator<Item = Entry> {
        self.shared.iter().map(|shared| shared.entry(options))
    }
}

/// Whether nothing sets this change apart from one that reads the same on another object.
fn is_plain(change: &Change, object: &ObjectReport) -> bool {
    !change.regenerated
        && !change.reordered
        && !change.path.0.iter().any(|step| matches!(step, PathStep::Index(_)))
        && !object.drift.iter().any(|drift| drift.path.overlaps(&change.path))
        && !change.before.iter().chain(&change.after).any(|value| is_masked(&scalar(value)))
}

impl<'a> Shared<'a> {
    fn members(&self) -> impl Iterator<Item = &'a ObjectReport> {
        self.objects.iter().chain(&self.hooks).copied()
    }

    fn entry(&self, options: &Options) -> Entry {
        let Change { path, before, after, .. } = self.change;
        let number = self.members().count();
        let who = [(self.objects.len(), "object"), (self.hooks.len(), "hook")];
        let who: Vec<_> = who
            .into_iter()
            .filter(|(number, _)| *number > 0)
            .map(|(number, noun)| count(number, noun))
            .collect();
        let does = match (before, after) {
            (None, _) => verb(number, "gains", "gain"),
            (_, None) => verb(number, "loses", "lose"),
            _ => verb(number, "changes", "change"),
        };
        let only =
            if self.members().all(|object| object.changes.len() == 1) { " only" } else { "" };
        let what = match (path.last_field(), path.0.len()) {
            (Some(name), 3) if path.is_under(&["metadata", "labels"]) => {
                format!("the label {name}")
            }
            (Some(name), 3) if path.is_under(&["metadata", "annotations"]) => {
                format!("the annotation {name}")
            }
            _ => path.to_string(),
        };
        let mut title = format!("{} {does}{only} {what}", who.join(" and "));

        let sides: Option<Vec<String>> = before.iter().chain(after).map(brief).collect();
        let mut lines = Vec::new();
        match sides {
            Some(sides) if sides.iter().any(|side| options.suppresses_value(&path.0, side)) => {
                title =
                    format!("{} {does}{only} a field whose line is suppressed", who.join(" and "));
            }
            Some(sides) => title = format!("{title}: {}", sides.join(" → ")),
            None => {
                lines = hunks::beneath(
                    before.as_ref(),
                    after.as_ref(),
                    &Annotations::default(),
                    options,
                )
            }
        }
        Entry {
            sign: Sign::Update,
            title: sentence(&title),
            note: sentence(&self.change.cause.as_ref().map(causes::phrase).unwrap_or_default()),
            lines,
            members: self.members().map(|object| sentence(&object.object.to_string())).collect(),
            has_drift: false,
            rank: Rank::Shared,
        }
    }
}
