//! Fills values from a chart's defaults, and hands sections and globals down to its subcharts.
//!
//! A port of `pkg/chartutil/coalesce.go` in Helm 3.19.0, whose functions the comments name.
//! `HelmBehaviour` has what other versions do otherwise.

use super::origin::{Origin, Source};
use super::tree::{Node, Table};
use super::{Error, instance::Instance};
use crate::model::helm_behaviour::{HelmBehaviour, NestedNull};

pub const GLOBAL: &str = "global";

/// Whether a null deletes now, or is kept to delete in a later pass.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Nulls {
    Delete,
    Keep,
}

/// A copy of `values`, completed by `chart` and its subcharts.
///
/// Upstream: `CoalesceValues`, or `MergeValues` if nulls are kept.
pub fn walk(
    chart: &Instance,
    values: &Table,
    nulls: Nulls,
    helm: &HelmBehaviour,
) -> Result<Table, Error> {
    let values = values.copy();
    complete(chart, &values, nulls, helm)?;
    Ok(values)
}

/// Upstream: `coalesce` and `coalesceDeps`.
fn complete(
    chart: &Instance,
    values: &Table,
    nulls: Nulls,
    helm: &HelmBehaviour,
) -> Result<(), Error> {
    let subcharts = chart.subcharts.borrow();
    let is_section = |key: &str| subcharts.iter().any(|subchart| subchart.name == key);
    add_defaults(values, &chart.defaults.borrow(), is_section, nulls, helm)?;
    for subchart in subcharts.iter() {
        let section = values.get(&subchart.name).unwrap_or_else(made_by_helm);
        let Some(table) = section.table() else {
            return Err(Error::SectionIsNoMap {
                subchart: subchart.name.clone(),
                origin: section.origin.to_string(),
            });
        };
        push_globals(values, table, helm)?;
        complete(subchart, table, nulls, helm)?;
        values.insert(subchart.name.as_str(), section);
    }
    Ok(())
}

fn made_by_helm() -> Node {
    Node::map(Table::default(), &Origin::from(Source::Helm))
}

/// One chart's own step of the walk. Upstream: `coalesceValues`.
pub fn add_defaults(
    values: &Table,
    defaults: &Table,
    is_section: impl Fn(&str) -> bool,
    nulls: Nulls,
    helm: &HelmBehaviour,
) -> Result<(), Error> {
    for (key, default) in defaults.copy().members() {
        let given = values.get(&key);
        let passes_nulls_on = given.is_some() && helm.nulls_reach_subcharts && is_section(&key);
        let inner_nulls = if passes_nulls_on { Nulls::Keep } else { nulls };
        let strips = helm.strips_default_nulls && inner_nulls == Nulls::Delete;
        if strips && let Some(table) = default.table() {
            strip_nulls(table);
        }
        match given {
            None if strips && default.is_null() => {}
            None => values.insert(key, default),
            Some(given) if given.is_null() && nulls == Nulls::Delete => values.remove(&key),
            Some(given) => {
                if let (Some(given), Some(default)) = (given.table(), default.table()) {
                    fill(given, default, inner_nulls, helm)?;
                }
            }
        }
    }
    Ok(())
}

/// Upstream: `cleanNilValues` in Helm 4.2.0 (`pkg/chart/common/util/coalesce.go`).
fn strip_nulls(table: &Table) {
    for (key, node) in table.members() {
        match node.table() {
            Some(inner) => strip_nulls(inner),
            None if node.is_null() => table.remove(&key),
            None => {}
        }
    }
}

/// Gives `strong` what only `weak` has. The two then share those maps.
///
/// Upstream: `coalesceTablesFullKey`.
pub fn fill(strong: &Table, weak: &Table, nulls: Nulls, helm: &HelmBehaviour) -> Result<(), Error> {
    let mut missing = weak.members();
    missing.retain(|(key, _)| strong.get(key).is_none());
    for (key, ours) in strong.members() {
        let theirs = weak.get(&key);
        if let (Some(ours), Some(theirs)) = (ours.table(), theirs.as_ref().and_then(Node::table)) {
            fill(ours, theirs, nulls, helm)?;
        }
        if !ours.is_null() {
            continue;
        }
        let deletes = match helm.nested_null {
            NestedNull::DeletesAnyDefault => theirs.is_some(),
            NestedNull::AlwaysDeletes => true,
            NestedNull::DeletesSetDefault => theirs.is_some_and(|theirs| !theirs.is_null()),
        };
        // Under the later rules Helm also writes the null into the weaker map, which may be shared.
        if helm.nested_null != NestedNull::DeletesAnyDefault {
            weak.insert(key.clone(), ours);
        }
        if deletes && nulls == Nulls::Delete {
            strong.remove(&key);
        }
    }
    for (key, node) in missing {
        if node.table().is_some_and(|table| table.reaches(strong)) {
            return Err(Error::ImportIntoItself);
        }
        strong.insert(key, node);
    }
    Ok(())
}

/// Upstream: `coalesceGlobals`.
fn push_globals(parent: &Table, section: &Table, helm: &HelmBehaviour) -> Result<(), Error> {
    let from = parent.get(GLOBAL).unwrap_or_else(made_by_helm);
    let into = section.get(GLOBAL).unwrap_or_else(made_by_helm);
    let (Some(pushed), Some(own)) = (from.table(), into.table()) else { return Ok(()) };
    for (key, global) in pushed.members() {
        let present = own.get(&key);
        // A map and a value of another type never replace each other.
        if present
            .as_ref()
            .is_some_and(|present| present.table().is_some() != global.table().is_some())
        {
            continue;
        }
        let Some(table) = global.table() else {
            own.insert(key, global);
            continue;
        };
        // Only one level is copied, so a subchart's defaults reach the parent through deeper maps.
        let shallow = table.map_members(Node::clone);
        if let Some(present) = present.as_ref().and_then(Node::table) {
            fill(&shallow, present, Nulls::Keep, helm)?;
        }
        own.insert(key, Node::map(shallow, &global.origin));
    }
    section.insert(GLOBAL, into);
    Ok(())
}
