//! What an upgrade does to a release's values. Helm's records say what changes, and the engine
//! only says why.

use super::Error;
use super::changes::{RecordValues, changes, repeats_global};
use super::dependencies::Imports;
use super::given::{Arguments, Given};
use super::origin::Source;
use super::resolve::{Engine, Recorded, Resolution, Reuse};
use super::traced::with_origins;
use super::tree::{Content, Node, Table};
use crate::model::diff::ValueChange;
use crate::object::{FieldPath, PathStep, Value, json};
use crate::wording::{count, first_of};
use std::collections::{BTreeSet, HashSet};

/// How many paths a warning names.
const NAMED: usize = 5;

#[derive(Debug, Default)]
pub struct Review {
    /// Not masked.
    pub changes: Vec<ValueChange>,
    /// These name paths and files, never values.
    pub warnings: Vec<String>,
}

impl<'a> Engine<'a> {
    /// Compares the deployed record with the one that Helm `rendered`. It cannot fail, as Helm has
    /// accepted the values: where the engine cannot follow, changes go without an origin.
    ///
    /// `obsolete` are the keys among the deployed values that the new chart seems not to read.
    pub fn review(
        &self,
        arguments: &Arguments,
        rendered: Recorded,
        obsolete: &[FieldPath],
    ) -> Review {
        let mut review = Review::default();
        let traced = self.trace(arguments, rendered.config);
        if traced.is_err() {
            review.warnings.push(
                "The values could not be traced to their origins; `helm rdiff values` tells why."
                    .into(),
            );
        }
        let traced = traced.ok();
        if let Some(deployed) = self.deployed
            && let (Ok(before), Ok(after)) =
                (deployed.coalesced(&self.helm), rendered.coalesced(&self.helm))
        {
            let old = RecordValues { all: before.value(), given: deployed.config };
            let new = RecordValues { all: after.value(), given: rendered.config };
            review.changes = changes(&old, &new, traced.as_ref());
            let effective = traced.as_ref().map_or(&after, |traced| &traced.values);
            let (stored, config) = (deployed.config(), rendered.config());
            review.warnings.extend(self.dropped(&stored, &config, effective, obsolete));
        }
        if let Some(traced) = &traced {
            review.warnings.extend(self.hidden_defaults(traced));
            review.warnings.extend(discarded_items(traced));
            review.warnings.extend(shadowed_imports(traced));
        }
        review
    }

    /// Resolves Helm's own `config`, with an origin for each value that the arguments account for.
    fn trace(&self, arguments: &Arguments, config: &Value) -> Result<Resolution<'a>, Error> {
        let given = arguments.combine(&self.helm)?;
        let (expected, reused) = self.reuse_stored(&given.values)?;
        self.resolve_config(with_origins(config, &expected), given, reused, Imports::FillGaps)
    }

    fn dropped(
        &self,
        stored: &Table,
        config: &Table,
        effective: &Table,
        obsolete: &[FieldPath],
    ) -> Option<String> {
        // With a reuse flag, only a null that the user typed takes a value out.
        let advice = match self.reuse {
            // Reusing would bring back the obsolete ones too, which the chart's schema may refuse.
            Reuse::IfNoneGiven if !obsolete.is_empty() => " Give them again.",
            Reuse::IfNoneGiven => " Give them again, or add --reset-then-reuse-values.",
            Reuse::Nothing => "",
            Reuse::Values | Reuse::ValuesAndDefaults => return None,
        };
        let mut dropped = Vec::new();
        for (path, node) in stored.leaves() {
            let is_given = config.at(&path.0).is_some() || config.obstacle(&path.0).is_some();
            if !is_given
                && !obsolete.iter().any(|key| path.starts_with(key))
                && effective.at(&path.0).map_or(Value::Null, |now| now.value()) != node.value()
            {
                dropped.push(path.to_string());
            }
        }
        let paths = listed(&dropped)?;
        Some(format!(
            "This upgrade drops values that were set on the deployed release: {paths}.{advice}"
        ))
    }

    fn hidden_defaults(&self, traced: &Resolution) -> Option<String> {
        traced.kept_defaults.as_ref()?;
        let engine = Engine { reuse: Reuse::Values, ..*self };
        let nothing = Given { values: Table::default(), layers: vec![] };
        let fresh =
            engine.resolve_config(traced.config.clone(), nothing, None, Imports::FillGaps).ok()?;
        let mut hidden = BTreeSet::new();
        for (path, default) in fresh.values.leaves() {
            let kept = traced.values.at(&path.0);
            // A stored value that the user now nulls lives on among the old defaults, but hides no
            // new one.
            let was_users = kept.as_ref().is_some_and(|kept| kept.origin.source.is_users());
            if !default.is_null()
                && !was_users
                && kept.is_none_or(|kept| kept.value() != default.value())
            {
                hidden.insert(path);
            }
        }
        let own = hidden.iter().filter(|path| !repeats_global(path, |top| hidden.contains(top)));
        let paths = listed(&own.map(ToString::to_string).collect::<Vec<_>>())?;
        Some(format!(
            "--reuse-values hides new defaults of the chart: {paths}. \
             --reset-then-reuse-values applies them."
        ))
    }
}

fn discarded_items(traced: &Resolution) -> Option<String> {
    let mut lists = Vec::new();
    for (path, earlier) in traced.given.layers.iter().flat_map(Table::leaves) {
        let Some(earlier_items) = earlier.items() else { continue };
        let Some(Node { content: Content::List(kept), origin }) = traced.config.at(&path.0) else {
            continue;
        };
        if !matches!(*earlier.origin.source, Source::File(_))
            || origin.source == earlier.origin.source
        {
            continue;
        }
        let kept: HashSet<Value> = kept.iter().map(identity).collect();
        let lost = earlier_items.iter().filter(|item| !kept.contains(&identity(item))).count();
        if lost > 0 {
            lists.push(format!(
                "{path} ({} of {}, by {origin})",
                count(lost, "item"),
                earlier.origin
            ));
        }
    }
    let lists = listed(&lists)?;
    Some(format!("A later list replaces an earlier file's whole, which discards items: {lists}."))
}

/// What makes a list's item the same one in another file: its name, or else all of it.
fn identity(item: &Node) -> Value {
    let item = item.value();
    if item["name"].is_null() { item } else { json!({"name": item["name"]}) }
}

fn shadowed_imports(traced: &Resolution) -> Option<String> {
    let standing = |values: &Table, path: &[PathStep]| {
        values.at(path).or_else(|| Some(values.obstacle(path)?.1))
    };
    let mut shadowed = Vec::new();
    for (section, instance) in traced.root.sections() {
        for (inner, import) in instance.offered.borrow().iter().flat_map(Table::leaves) {
            let path = FieldPath([section.0.as_slice(), &inner.0].concat());
            if import.is_null() || standing(&traced.config, &path.0).is_some() {
                continue;
            }
            let winner = standing(&traced.values, &path.0)
                .or_else(|| standing(&instance.defaults.borrow(), &inner.0));
            // Old imports that --reuse-values keeps are no `Default`, and have their own warning.
            if let Some(winner) = winner
                && matches!(*winner.origin.source, Source::Default(_))
                && winner.value() != import.value()
            {
                shadowed.push(format!("{path} (by {})", winner.origin));
            }
        }
    }
    shadowed.dedup();
    Some(format!("Imported values are shadowed and have no effect: {}.", listed(&shadowed)?))
}

fn listed(all: &[String]) -> Option<String> {
    (!all.is_empty()).then(|| first_of(all, NAMED))
}
