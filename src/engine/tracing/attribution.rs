//! Tells why each field of a manifest changes, from renders with some values put back.
//!
//! A value causes a change if the field renders otherwise with that value as it was. The chart
//! causes it if the field differs from the old manifest even with every value as it was.

use super::footprint::{Footprint, State, Subject};
use super::groups::{Group, group_of, telling_groups};
use super::variants::{changed_paths, revert};
use crate::model::diff::{Change, ChangeCause};
use crate::object::{FieldPath, Value};
use crate::values::GivenValues;
use std::collections::{BTreeMap, BTreeSet};

/// What is still open after this many renders is reported as uncertain.
const MOST_TRIALS: usize = 64;

pub struct Attribution {
    old_values: Value,
    new_values: Value,
    /// Each value that changes, with its origin.
    changed: Vec<(FieldPath, String)>,
    /// The old manifest, against the new one as every footprint here is.
    old: Footprint,
    /// The renders, by the values that were put back. `None` for one that failed.
    trials: BTreeMap<Group, Option<Footprint>>,
    noise: Footprint,
}

/// What the trials so far say about one field.
#[derive(Default)]
struct Culprits {
    proved: Group,
    possible: Group,
    /// The trials that would tell more.
    wanted: Vec<Group>,
}

impl Attribution {
    /// `old` is the footprint of the old manifest against the new.
    pub fn new(old_values: &Value, given: &GivenValues, old: Footprint) -> Self {
        let with_origin = |path: FieldPath| {
            let origin = given.origin(&path).unwrap_or("no longer given").to_owned();
            (path, origin)
        };
        let paths = if old.is_empty() { vec![] } else { changed_paths(old_values, &given.config) };
        Self {
            old_values: old_values.clone(),
            new_values: given.config.clone(),
            changed: paths.into_iter().map(with_origin).collect(),
            old,
            trials: BTreeMap::new(),
            noise: Footprint::default(),
        }
    }

    /// The groups to render next, side by side. Empty once there is nothing more to learn.
    pub fn next_trials(&self) -> Vec<Group> {
        let mut wanted = BTreeSet::new();
        if self.trials.is_empty() {
            wanted
                .extend(telling_groups(self.changed.len()).into_iter().chain([self.everything()]));
        } else {
            for mark in self.old.marks().filter(|mark| !self.noise.covers(mark.subject, mark.spot))
            {
                wanted.extend(self.culprits(mark.subject, mark.spot).wanted);
            }
        }
        let mut untried: Vec<Group> = wanted
            .into_iter()
            .filter(|group| !group.is_clear() && !self.has_tried(group))
            .collect();
        untried.sort_by(|left, right| left.ones().cmp(right.ones()));
        untried.into_iter().take(MOST_TRIALS.saturating_sub(self.trials.len())).collect()
    }

    /// The new values, with those of the group as they were.
    pub fn values_for(&self, group: &Group) -> Value {
        let mut values = self.new_values.clone();
        for number in group.ones() {
            revert(&mut values, &self.changed[number].0, &self.old_values);
        }
        values
    }

    pub fn record(&mut self, group: Group, footprint: Option<Footprint>) {
        self.trials.insert(group, footprint);
    }

    /// A generated field differs in every render, and so does nothing else but by rare chance.
    pub fn may_have_noise(&self) -> bool {
        let mut footprints = self.trials.values().flatten();
        let Some(first) = footprints.next() else { return false };
        first.marks().any(|mark| {
            mark.spot.is_root()
                || footprints.clone().all(|other| other.covers(mark.subject, mark.spot))
        })
    }

    pub fn set_noise(&mut self, noise: Footprint) {
        self.noise = noise;
    }

    /// `None` if the manifest does not change there. The change of a whole object has the empty
    /// path.
    pub fn cause_of(&self, subject: &Subject, change: &Change) -> Option<ChangeCause> {
        let spots = self.old.spots(subject, change);
        spots.iter().filter_map(|spot| self.cause_at(subject, spot)).reduce(|mut all, cause| {
            all.add(&cause);
            all
        })
    }

    /// Everything that changes the object's manifest, as a guess at a change that is not in it.
    pub fn possible_causes(&self, subject: &Subject) -> ChangeCause {
        let mut all = ChangeCause { uncertain: true, ..ChangeCause::default() };
        for cause in self.old.marks_of(subject).filter_map(|mark| self.cause_at(subject, mark.spot))
        {
            all.add(&cause);
        }
        all
    }

    fn cause_at(&self, subject: &Subject, spot: &FieldPath) -> Option<ChangeCause> {
        let old = self.old.state(subject, spot);
        if old.is_empty() {
            return None;
        }
        if self.noise.covers(subject, spot) {
            return Some(ChangeCause { chart: true, ..ChangeCause::default() });
        }
        let Culprits { proved, possible, .. } = self.culprits(subject, spot);
        let values: Group = &proved | &possible;
        let restores_old = |group: &Group| self.state(group, subject, spot).as_ref() == Some(&old);
        let (chart, is_chart_certain) = match self.state(&self.everything(), subject, spot) {
            Some(with_old_values) => (with_old_values != old, true),
            // The chart refuses the old values.
            None if self.trials.keys().any(restores_old) => (false, true),
            None => (true, values.is_clear()),
        };
        let (values, origins) = values.ones().map(|number| self.changed[number].clone()).unzip();
        let uncertain = !possible.is_clear() || !is_chart_certain;
        Some(ChangeCause { values, origins, chart, drift: false, uncertain })
    }

    fn everything(&self) -> Group {
        let mut everything = self.group_of([]);
        everything.insert_range(..);
        everything
    }

    fn group_of(&self, members: impl IntoIterator<Item = usize>) -> Group {
        group_of(self.changed.len(), members)
    }

    fn has_tried(&self, group: &Group) -> bool {
        self.trials.contains_key(group)
    }

    /// `None` if that render failed or was not made.
    fn state<'a>(
        &'a self,
        group: &Group,
        subject: &Subject,
        spot: &'a FieldPath,
    ) -> Option<State<'a>> {
        if group.is_clear() {
            return Some(State::new());
        }
        let mut state = self.trials.get(group)?.as_ref()?.state(subject, spot);
        state.retain(|(inner, _)| !self.noise.covers(subject, inner));
        Some(state)
    }

    fn culprits(&self, subject: &Subject, spot: &FieldPath) -> Culprits {
        let everything = self.everything();
        let state = |group: &Group| self.state(group, subject, spot);
        let alters = |group: &Group| state(group).map(|state| !state.is_empty());
        let is_altered = self.trials.keys().any(|group| alters(group) == Some(true));
        let mut open = everything.clone();
        for group in self.trials.keys().filter(|group| alters(group) == Some(false)) {
            // Two values may cancel out, which a group that holds both does not show.
            if !(is_altered && *group == everything) {
                open.difference_with(group);
            }
        }
        let alone = |number: usize| self.group_of([number]);
        let tried_alone = || self.trials.keys().filter(|group| group.count_ones(..) == 1);
        let altering = tried_alone().filter(|group| alters(group) == Some(true));
        let proved = self.group_of(altering.flat_map(Group::ones));
        open.difference_with(&proved);

        let is_whole_story =
            |group: &Group| state(group).is_some() && state(group) == state(&everything);
        if is_altered && proved.is_clear() {
            let mut with_it = self.trials.keys().filter(|group| open.is_subset(group));
            if open.count_ones(..) == 1 && with_it.all(is_whole_story) {
                return Culprits { proved: open, ..Culprits::default() };
            }
            if open.ones().all(|number| self.has_tried(&alone(number))) {
                return self.each_sufficient(subject, spot);
            }
        }
        // A value without which the chart does not render is not needed to explain the field.
        if proved.ones().any(|number| is_whole_story(&alone(number))) {
            open.difference_with(&self.group_of(tried_alone().flat_map(Group::ones)));
        }
        Culprits { proved, wanted: open.ones().map(alone).collect(), possible: open }
    }

    /// For a field that no single value seems to change back, as when either of two would do.
    fn each_sufficient(&self, subject: &Subject, spot: &FieldPath) -> Culprits {
        let everything = self.everything();
        let singles: Vec<Group> = everything.ones().map(|number| self.group_of([number])).collect();
        if !singles.iter().all(|single| self.has_tried(single)) {
            return Culprits { possible: everything, wanted: singles, ..Culprits::default() };
        }
        let all_but: Vec<Group> = singles.iter().map(|single| &everything ^ single).collect();
        let with_old_values = self.state(&everything, subject, spot);
        let suffices = |number: &usize| {
            let state = self.state(&all_but[*number], subject, spot);
            state.is_some() && state != with_old_values
        };
        let sufficient = self.group_of(everything.ones().filter(suffices));
        let possible = if sufficient.is_clear() { everything } else { sufficient };
        Culprits { possible, wanted: all_but, ..Culprits::default() }
    }
}
