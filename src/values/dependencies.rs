//! Settles a chart's subcharts: aliases, conditions and tags, and then `import-values`.

use super::chart::{Chart, CrdFile, Dependency};
use super::coalesce::{Nulls, fill, walk};
use super::origin::Origin;
use super::tree::{Node, Table};
use super::{Error, file, range, rules::Rules};
use crate::object::{FieldPath, Step};
use std::cell::{Cell, RefCell};
use std::rc::Rc;

/// Which side wins where an import meets a default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Imports {
    #[default]
    FillGaps,
    Win,
}

/// A chart under the name that it has in its parent.
///
/// Helm edits charts in place, and the aliases of one chart share parts of it. What the first alias does to those
/// parts decides what the second one gets, so they are shared here too.
#[derive(Clone)]
pub struct Instance<'a> {
    pub chart: &'a Chart,
    pub name: String,
    /// The defaults as written.
    pub own: Table,
    /// The defaults that a walk uses. Folding adds the subcharts' and the imports.
    pub defaults: RefCell<Table>,
    /// What each entry of `import-values` offered, at its place in this chart's values.
    pub offered: RefCell<Vec<Table>>,
    pub subcharts: RefCell<Vec<Rc<Instance<'a>>>>,
    /// The names of the subcharts that were dropped.
    pub disabled: RefCell<Vec<String>>,
    entries: Rc<RefCell<Option<Vec<Rc<Entry<'a>>>>>>,
}

/// An entry of `dependencies`, and what Helm has done to it.
#[derive(Clone)]
struct Entry<'a> {
    dependency: &'a Dependency,
    renamed: Cell<bool>,
    imported: Cell<bool>,
}

impl Entry<'_> {
    fn name(&self) -> &str {
        if self.renamed.get() { self.dependency.section() } else { &self.dependency.name }
    }

    fn declares(&self, subchart: &Instance, rules: &Rules) -> bool {
        self.name() == subchart.name && range::covers(&self.dependency.range, &subchart.chart.version, rules)
    }

    fn is_enabled(&self, values: &Table, prefix: &str) -> bool {
        let switch = |node: Option<Node>| node?.as_scalar()?.as_bool();
        let mut conditions = self.dependency.condition.trim().split(',').filter(|path| !path.is_empty());
        conditions.find_map(|path| switch(values.at_dotted(&format!("{prefix}{path}")))).unwrap_or_else(|| {
            let tags =
                self.dependency.tags.iter().filter_map(|tag| switch(values.at(&FieldPath::of(&["tags", tag]).0)));
            tags.max().unwrap_or(true)
        })
    }
}

impl<'a> Instance<'a> {
    pub fn new(chart: &'a Chart, rules: &Rules) -> Result<Self, Error> {
        let own = file::read(&chart.values, chart.source(), rules)?;
        let subcharts = chart.subcharts.iter().map(|subchart| Self::new(subchart, rules).map(Rc::new));
        let entry = |dependency| Rc::new(Entry { dependency, renamed: false.into(), imported: false.into() });
        Ok(Self {
            chart,
            name: chart.name.clone(),
            defaults: own.clone().into(),
            own,
            offered: RefCell::default(),
            disabled: RefCell::default(),
            subcharts: subcharts.collect::<Result<Vec<_>, _>>()?.into(),
            entries: Rc::new(chart.dependencies.as_ref().map(|list| list.iter().map(entry).collect()).into()),
        })
    }

    fn aliased(&self, alias: &str, rules: &Rules) -> Self {
        fn separate<T: Clone>(shared: &mut Rc<T>) {
            *shared = Rc::new(T::clone(shared));
        }
        let mut entries = self.entries.borrow().clone();
        let mut copy = self.clone();
        if rules.aliases_are_separate {
            entries.iter_mut().flatten().for_each(separate);
            copy.subcharts.get_mut().iter_mut().for_each(separate);
        }
        if !alias.is_empty() {
            alias.clone_into(&mut copy.name);
        }
        Self { entries: Rc::new(entries.into()), ..copy }
    }

    /// Applies aliases, and drops the subcharts that tags and conditions turn off. `prefix` leads to this chart's section.
    pub fn enable(&self, values: &Table, prefix: &str, rules: &Rules) -> Result<(), Error> {
        let Some(entries) = self.entries.borrow().clone() else { return Ok(()) };
        let present = self.subcharts.take();
        let mut subcharts = present.clone();
        subcharts.retain(|subchart| !entries.iter().any(|entry| entry.declares(subchart, rules)));
        for entry in &entries {
            let declared = present.iter().find(|subchart| entry.declares(subchart, rules));
            subcharts.extend(declared.map(|subchart| Rc::new(subchart.aliased(&entry.dependency.alias, rules))));
            entry.renamed.set(true);
        }
        self.subcharts.replace(subcharts.clone());

        // At every depth Helm walks the top chart's values here, not this chart's section.
        let trial = walk(self, values, Nulls::Delete, rules)?;
        let (enabled, disabled): (Vec<_>, Vec<_>) =
            entries.into_iter().partition(|entry| entry.is_enabled(&trial, prefix));
        subcharts.retain(|subchart| !disabled.iter().any(|entry| entry.name() == subchart.name));
        for subchart in &subcharts {
            subchart.enable(&trial, &format!("{prefix}{}.", subchart.name), rules)?;
        }
        self.disabled.replace(disabled.iter().map(|entry| entry.name().to_owned()).collect());
        self.entries.replace(Some(enabled).filter(|enabled| !enabled.is_empty()));
        self.subcharts.replace(subcharts);
        Ok(())
    }

    /// From the leaves up, folds the subcharts' defaults and the imports into each declaring chart's defaults.
    pub fn fold(&self, imports: Imports, rules: &Rules) -> Result<(), Error> {
        for subchart in self.subcharts.borrow().iter() {
            subchart.fold(imports, rules)?;
        }
        let Some(entries) = self.entries.borrow().clone() else { return Ok(()) };
        let folded = walk(self, &Table::default(), Nulls::Keep, rules)?;
        let imported = Table::default();
        for entry in entries.iter().filter(|entry| !entry.imported.replace(true)) {
            for import in &entry.dependency.imports {
                let Some(source) = folded.at_dotted(&format!("{}.{}", entry.name(), import.child)) else { continue };
                let Some(table) = source.table() else { continue };
                let mut placed = if table.is_empty() { Table::default() } else { table.clone() };
                for key in import.parent.rsplit('.').filter(|_| import.parent != ".") {
                    placed = [(key.into(), Node::map(placed, &source.origin))].into_iter().collect();
                }
                self.offered.borrow_mut().push(placed.map_members(as_import));
                fill(&imported, &placed, Nulls::Keep, rules)?;
            }
        }
        let defaults = folded.copy();
        match imports {
            _ if imported.is_empty() => {}
            Imports::FillGaps => {
                fill(&defaults, &imported, Nulls::Keep, rules)?;
                mark_imports(&defaults, &folded);
            }
            Imports::Win => defaults.overlay(&imported.map_members(as_import)),
        }
        self.defaults.replace(defaults);
        Ok(())
    }

    /// This chart and every one below it, parents first, each with the path of its section.
    pub fn sections(self: &Rc<Self>) -> Vec<(FieldPath, Rc<Self>)> {
        let mut found = vec![(FieldPath::default(), self.clone())];
        for subchart in self.subcharts.borrow().iter() {
            for (mut path, instance) in subchart.sections() {
                path.0.insert(0, Step::field(&subchart.name));
                found.push((path, instance));
            }
        }
        found
    }

    /// The files under `crds/` here and below, each under the path by which Helm names it.
    pub fn crds(&self, parent: &str) -> Vec<CrdFile> {
        let folder = format!("{parent}{}/", self.name);
        let own = self
            .chart
            .crds
            .iter()
            .map(|file| CrdFile { path: format!("{folder}{}", file.path), text: file.text.clone() });
        own.chain(self.subcharts.borrow().iter().flat_map(|subchart| subchart.crds(&format!("{folder}charts/"))))
            .collect()
    }
}

fn as_import(node: &Node) -> Node {
    node.copy_with(&|origin| Origin { imported: true, ..origin.clone() })
}

/// Marks what `after` has gained over `before`.
fn mark_imports(after: &Table, before: &Table) {
    for (key, node) in after.members() {
        match (node.table(), before.get(&key)) {
            (_, None) => after.insert(key, as_import(&node)),
            (Some(after), Some(before)) => before.table().into_iter().for_each(|before| mark_imports(after, before)),
            (None, Some(_)) => {}
        }
    }
}
