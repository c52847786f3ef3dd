//! Picks the given values that a chart seems not to read.
//!
//! A render cannot tell an unread value from a setting of a feature that is off, as neither has an
//! effect. So whatever the templates may reach is no suspect.

use super::chart::ChartUsage;
use super::mentions::{Mentions, Reach};
use super::renames::{is_slip_of, moves_within, respellings};
use super::scan::scan;
use crate::object::{FieldPath, PathStep, Value, leaves};
use crate::values::traced::GivenValues;
use std::collections::BTreeMap;

const SWITCHES: [&str; 4] = ["enabled", "enable", "create", "install"];

/// A key that no template seems to know, with everything that is given under it.
#[derive(Clone, Debug, PartialEq)]
pub struct Suspect {
    pub key: FieldPath,
    /// The longest path that all those values share.
    pub path: FieldPath,
}

/// `old_defaults` are those of the deployed chart, or null.
pub fn suspects(usage: &ChartUsage, given: &GivenValues, old_defaults: &Value) -> Vec<Suspect> {
    let leaves = leaves(&given.config);
    let mut own_templates = Mentions::default();
    for text in leaves.iter().filter_map(|(_, value)| value.as_str()) {
        scan(text, &mut own_templates);
    }
    let search = Search { usage, config: &given.config, old_defaults };
    let mut shared_paths: BTreeMap<FieldPath, FieldPath> = BTreeMap::new();
    for (path, value) in leaves {
        let known = match usage.reach(&path.0, &own_templates) {
            (Reach::Read, _) => None,
            _ if path.get(usage.defaults()) == Some(value) => None,
            (Reach::None, named) => Some(named),
            (Reach::HandedOn, named) => search.known_steps_if_doubted(&path, named),
        };
        // Whether a list has items may be all that the chart wants to know.
        let Some(known) = known.filter(|at| matches!(path.0.get(*at), Some(PathStep::Field(_))))
        else {
            continue;
        };
        let within = path.0[known..].iter().take_while(|step| matches!(step, PathStep::Field(_)));
        let path = path.prefix(known + within.count());
        let shared = shared_paths.entry(path.prefix(known + 1)).or_insert_with(|| path.clone());
        *shared = path.prefix(shared.0.iter().zip(&path.0).take_while(|(a, b)| a == b).count());
    }
    // People keep YAML's anchors under keys of their own, which no chart is meant to read.
    let unanchored = shared_paths.into_iter().filter(|(key, _)| !given.holds_anchor(key));
    unanchored.map(|(key, path)| Suspect { key, path }).collect()
}

struct Search<'a> {
    usage: &'a ChartUsage,
    config: &'a Value,
    old_defaults: &'a Value,
}

impl Search<'_> {
    /// A map that is handed on may be free-form, so it takes some sign that a key is wrong there.
    fn known_steps_if_doubted(&self, path: &FieldPath, named: usize) -> Option<usize> {
        let defaults = self.usage.defaults();
        let known = (0..path.0.len()).rfind(|steps| path.prefix(*steps).get(defaults).is_some())?;
        let (parent, key) = (path.prefix(known), path.prefix(known + 1));
        let has_fixed_keys = parent.get(defaults)?.as_object().is_some_and(|map| !map.is_empty());
        if path.get(defaults).is_some() || named > known || !has_fixed_keys {
            return None;
        }
        let name = key.last_field()?;
        let is_unheard_of = !self.usage.is_loose(&key.0, name);
        // The misspelt key may be the very switch that leaves the feature off.
        let is_not_given = |meant: &FieldPath| meant.get(self.config).is_none();
        if is_unheard_of && respellings(self.usage, &key).iter().any(is_not_given) {
            return Some(known);
        }
        let is_like_a_name = || self.usage.loose_names(&key.0).any(|other| is_slip_of(name, other));
        let is_wrong = !self.is_off(&parent)
            && (key.get(self.old_defaults).is_some()
                || moves_within(self.usage, &key, self.config)
                || (is_unheard_of && (self.usage.is_section(&parent.0) || is_like_a_name())));
        is_wrong.then_some(known)
    }

    fn is_off(&self, map: &FieldPath) -> bool {
        let is_off = |around: FieldPath| {
            SWITCHES.iter().any(|name| {
                let switch = around.child(PathStep::field(name));
                switch.get(self.config).or(switch.get(self.usage.defaults())) == Some(&false.into())
            })
        };
        (1..=map.0.len()).map(|steps| map.prefix(steps)).any(is_off)
    }
}

/// Whether the deployed chart read a value, if that can be told. Its record has the defaults of its
/// subcharts, but not their templates.
pub fn was_read(deployed: &ChartUsage, new: &ChartUsage, suspect: &Suspect) -> Option<bool> {
    let had_default = suspect.key.get(deployed.defaults()).is_some();
    let has_default = suspect.key.get(new.defaults()).is_some();
    let is_whole = new.chart().subcharts.is_empty();
    let (old_chart, new_chart) = (deployed.chart(), new.chart());
    match deployed.reach(&suspect.path.0, &Mentions::default()).0 {
        Reach::Read => Some(true),
        Reach::None if is_whole && !old_chart.templates.is_empty() => Some(false),
        _ if had_default && !has_default => Some(true),
        _ if old_chart.version == new_chart.version => Some(false),
        _ => None,
    }
}
