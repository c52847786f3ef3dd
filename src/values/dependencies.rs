//! Settles a chart's subcharts: aliases, conditions and tags, and then `import-values`.
//!
//! A port of `pkg/chartutil/dependencies.go` in Helm 3.19.0, whose functions the comments name.

use super::chart::Import;
use super::coalesce::{Nulls, fill, walk};
use super::instance::{DependencyState, Instance};
use super::origin::Origin;
use super::tree::{Node, Table};
use super::{Error, range};
use crate::model::helm_behaviour::HelmBehaviour;
use crate::object::FieldPath;
use std::cell::RefCell;
use std::rc::Rc;

/// Which side wins where an import meets a default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Imports {
    #[default]
    FillGaps,
    Win,
}

impl DependencyState<'_> {
    fn declares(&self, subchart: &Instance, helm: &HelmBehaviour) -> bool {
        self.name() == subchart.name
            && range::covers(&self.declared.range, &subchart.chart.version, helm)
    }

    /// The first condition that is set decides. Failing that, one tag that is on is enough.
    ///
    /// Upstream: `processDependencyConditions` and `processDependencyTags`.
    fn is_enabled(&self, values: &Table, prefix: &str) -> bool {
        let switch = |node: Option<Node>| node?.as_scalar()?.as_bool();
        for path in self.declared.condition.trim().split(',') {
            if !path.is_empty()
                && let Some(is_on) = switch(values.at_dotted(&format!("{prefix}{path}")))
            {
                return is_on;
            }
        }
        let mut has_tag_off = false;
        for tag in &self.declared.tags {
            match switch(values.at(&FieldPath::of(&["tags", tag]).0)) {
                Some(true) => return true,
                Some(false) => has_tag_off = true,
                None => {}
            }
        }
        !has_tag_off
    }
}

impl Instance<'_> {
    /// Applies aliases, and drops the subcharts that tags and conditions turn off.
    ///
    /// `prefix` is the dotted path to this chart's section. Upstream: `processDependencyEnabled`.
    pub fn enable(&self, values: &Table, prefix: &str, helm: &HelmBehaviour) -> Result<(), Error> {
        let Some(dependencies) = self.dependencies.borrow().clone() else { return Ok(()) };
        let present = self.subcharts.take();
        let mut subcharts = present.clone();
        subcharts.retain(|subchart| {
            !dependencies.iter().any(|dependency| dependency.declares(subchart, helm))
        });
        for dependency in &dependencies {
            if let Some(subchart) =
                present.iter().find(|subchart| dependency.declares(subchart, helm))
            {
                subcharts.push(Rc::new(subchart.aliased(&dependency.declared.alias, helm)));
            }
            dependency.is_renamed.set(true);
        }
        self.subcharts.replace(subcharts.clone());

        // At every depth Helm walks the top chart's values here, not this chart's section.
        let coalesced = walk(self, values, Nulls::Delete, helm)?;
        let (enabled, disabled): (Vec<_>, Vec<_>) = dependencies
            .into_iter()
            .partition(|dependency| dependency.is_enabled(&coalesced, prefix));
        subcharts.retain(|subchart| {
            !disabled.iter().any(|dependency| dependency.name() == subchart.name)
        });
        for subchart in &subcharts {
            subchart.enable(&coalesced, &format!("{prefix}{}.", subchart.name), helm)?;
        }
        self.disabled
            .replace(disabled.iter().map(|dependency| dependency.name().to_owned()).collect());
        self.dependencies.replace(if enabled.is_empty() { None } else { Some(enabled) });
        self.subcharts.replace(subcharts);
        Ok(())
    }

    /// The copy of this chart that one dependency gets. Upstream: `getAliasDependency`.
    fn aliased(&self, alias: &str, helm: &HelmBehaviour) -> Self {
        let mut copy = self.clone();
        let mut dependencies = self.dependencies.borrow().clone();
        if helm.aliases_are_separate {
            for dependency in dependencies.iter_mut().flatten() {
                *dependency = Rc::new(DependencyState::clone(dependency));
            }
            for subchart in copy.subcharts.get_mut() {
                *subchart = Rc::new(Instance::clone(subchart));
            }
        }
        copy.dependencies = Rc::new(RefCell::new(dependencies));
        if !alias.is_empty() {
            alias.clone_into(&mut copy.name);
        }
        copy
    }

    /// From the leaves up, folds subcharts' defaults and imports into each chart's defaults.
    ///
    /// Upstream: `processDependencyImportValues` and `processImportValues`.
    pub fn fold(&self, imports: Imports, helm: &HelmBehaviour) -> Result<(), Error> {
        for subchart in self.subcharts.borrow().iter() {
            subchart.fold(imports, helm)?;
        }
        let Some(dependencies) = self.dependencies.borrow().clone() else { return Ok(()) };
        let folded = walk(self, &Table::default(), Nulls::Keep, helm)?;
        let imported = Table::default();
        for dependency in &dependencies {
            // Another alias of this chart may have come first.
            if dependency.is_imported.replace(true) {
                continue;
            }
            for import in &dependency.declared.imports {
                let Some(offer) = offer_of(import, dependency.name(), &folded) else { continue };
                self.offered.borrow_mut().push(offer.map_members(as_import));
                fill(&imported, &offer, Nulls::Keep, helm)?;
            }
        }
        let defaults = folded.copy();
        match imports {
            _ if imported.is_empty() => {}
            Imports::FillGaps => {
                fill(&defaults, &imported, Nulls::Keep, helm)?;
                mark_imports(&defaults, &folded);
            }
            Imports::Win => defaults.overlay(&imported.map_members(as_import)),
        }
        self.defaults.replace(defaults);
        Ok(())
    }
}

/// The map that an import takes from a subchart's section, at its place in the parent's values.
///
/// Upstream: `pathToMap`.
fn offer_of(import: &Import, section: &str, values: &Table) -> Option<Table> {
    let source = values.at_dotted(&format!("{section}.{}", import.child))?;
    let table = source.table()?;
    let mut offer = if table.is_empty() { Table::default() } else { table.clone() };
    if import.parent != "." {
        for key in import.parent.rsplit('.') {
            let outer = Table::default();
            outer.insert(key, Node::map(offer, &source.origin));
            offer = outer;
        }
    }
    Some(offer)
}

fn as_import(node: &Node) -> Node {
    node.copy_with(&|origin| Origin { imported: true, ..origin.clone() })
}

/// Marks what `after` has gained over `before`.
fn mark_imports(after: &Table, before: &Table) {
    for (key, node) in after.members() {
        let Some(earlier) = before.get(&key) else {
            after.insert(key, as_import(&node));
            continue;
        };
        if let (Some(after), Some(before)) = (node.table(), earlier.table()) {
            mark_imports(after, before);
        }
    }
}
