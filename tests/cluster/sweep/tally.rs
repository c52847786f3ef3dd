//! What a sweep tried, and where we and the server disagreed.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Write};

use super::bases::Base;
use crate::support::text;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    CreatedObject,
    UpdatedObject,
    MissedBlocker,
    FalseBlocker,
}

pub struct Disagreement {
    gap: Gap,
    base: String,
    trial: String,
    detail: String,
}

#[derive(Default)]
pub struct Tally {
    kinds: BTreeSet<String>,
    bases: usize,
    /// Each field that was met, as `Type.field`, and whether it ever had a valid value.
    fields: BTreeMap<String, bool>,
    pub accepted: usize,
    /// Updates that the server refused for changing something fixed.
    pub fixed: usize,
    /// Writes that it refused for their values, which we do not try to foresee.
    pub invalid: usize,
    pub disagreements: Vec<Disagreement>,
}

impl Tally {
    pub fn of_base(base: &Base) -> Self {
        let kind = format!("{} {}", base.api_version(), text(&base.object["kind"]));
        Self { kinds: [kind].into(), bases: 1, ..Self::default() }
    }

    pub fn meet(&mut self, type_name: &str, field: &str, is_valid: bool) {
        *self.fields.entry(format!("{type_name}.{field}")).or_default() |= is_valid;
    }

    pub fn disagree(&mut self, gap: Gap, base: &Base, trial: &str, detail: &str) {
        let (base, trial, detail) = (base.name.clone(), trial.to_owned(), detail.to_owned());
        self.disagreements.push(Disagreement { gap, base, trial, detail });
    }

    pub fn add(&mut self, other: Self) {
        self.kinds.extend(other.kinds);
        self.bases += other.bases;
        for (field, is_valid) in other.fields {
            *self.fields.entry(field).or_default() |= is_valid;
        }
        self.accepted += other.accepted;
        self.fixed += other.fixed;
        self.invalid += other.invalid;
        self.disagreements.extend(other.disagreements);
    }

    /// The fields that need a sample before the sweep can say anything of them.
    pub fn unreached(&self) -> Vec<&str> {
        self.fields
            .iter()
            .filter(|(_, is_valid)| !**is_valid)
            .map(|(field, _)| field.as_str())
            .collect()
    }

    /// One line for each distinct disagreement, as one missing default shows in hundreds of trials.
    pub fn listing(&self) -> String {
        let mut seen = BTreeSet::new();
        let mut listing = String::new();
        for Disagreement { gap, base, trial, detail } in &self.disagreements {
            let subject = detail.split_once(": ours").map_or(detail.as_str(), |(path, _)| path);
            if seen.insert((gap, subject, detail.matches(": ours").count())) {
                writeln!(listing, "{gap:?} {base}: {trial:.200} => {detail:.400}").unwrap();
            }
        }
        listing
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { bases, accepted, fixed, invalid, .. } = self;
        let (kinds, fields, unreached) =
            (self.kinds.len(), self.fields.len(), self.unreached().len());
        writeln!(
            f,
            "{kinds} kinds, {bases} bases, {fields} fields ({unreached} with no valid value)"
        )?;
        let writes = accepted + fixed + invalid;
        writeln!(
            f,
            "{writes} writes: {accepted} accepted, {fixed} refused as fixed, {invalid} as invalid"
        )?;
        let mut counts: BTreeMap<Gap, usize> = BTreeMap::new();
        for disagreement in &self.disagreements {
            *counts.entry(disagreement.gap).or_default() += 1;
        }
        write!(f, "{} disagreements {counts:?}", self.disagreements.len())
    }
}
