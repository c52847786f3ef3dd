//! A chart as Helm holds it while it works out the values.

use super::chart::{Chart, CrdFile, Dependency};
use super::tree::Table;
use super::{Error, file};
use crate::model::helm_behaviour::HelmBehaviour;
use crate::object::{FieldPath, PathStep};
use std::cell::{Cell, RefCell};
use std::rc::Rc;

/// A chart under the name that it has in its parent.
///
/// Helm edits charts in place, and the aliases of one chart share parts of it. What the first alias
/// does to those parts decides what the second one gets, so they are shared here too.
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
    /// `None` where Helm's list is nil, which it treats otherwise than an empty one.
    pub dependencies: Rc<RefCell<Option<Vec<Rc<DependencyState<'a>>>>>>,
}

/// An entry of `dependencies`, and what Helm has done to it.
#[derive(Clone)]
pub struct DependencyState<'a> {
    pub declared: &'a Dependency,
    /// Helm has replaced its name by its alias.
    pub is_renamed: Cell<bool>,
    /// Helm has used up its `import-values`.
    pub is_imported: Cell<bool>,
}

impl<'a> DependencyState<'a> {
    fn new(declared: &'a Dependency) -> Rc<Self> {
        Rc::new(Self { declared, is_renamed: Cell::new(false), is_imported: Cell::new(false) })
    }

    pub fn name(&self) -> &str {
        if self.is_renamed.get() { self.declared.section() } else { &self.declared.name }
    }
}

impl<'a> Instance<'a> {
    pub fn new(chart: &'a Chart, helm: &HelmBehaviour) -> Result<Self, Error> {
        let own = file::read(&chart.values, chart.source(), helm)?;
        let mut subcharts = Vec::new();
        for subchart in &chart.subcharts {
            subcharts.push(Rc::new(Self::new(subchart, helm)?));
        }
        let dependencies =
            chart.dependencies.as_ref().map(|list| list.iter().map(DependencyState::new).collect());
        Ok(Self {
            chart,
            name: chart.name.clone(),
            defaults: RefCell::new(own.clone()),
            own,
            offered: RefCell::default(),
            subcharts: RefCell::new(subcharts),
            disabled: RefCell::default(),
            dependencies: Rc::new(RefCell::new(dependencies)),
        })
    }

    /// This chart and every one below it, parents first, each with the path of its section.
    pub fn sections(self: &Rc<Self>) -> Vec<(FieldPath, Rc<Self>)> {
        let mut found = vec![(FieldPath::default(), self.clone())];
        for subchart in self.subcharts.borrow().iter() {
            for (mut path, instance) in subchart.sections() {
                path.0.insert(0, PathStep::field(&subchart.name));
                found.push((path, instance));
            }
        }
        found
    }

    /// The files under `crds/` here and below, each under the path by which Helm names it.
    ///
    /// Upstream: `Chart.CRDObjects` in Helm 3.19.0 (`pkg/chart/chart.go`).
    pub fn crds(&self, parent: &str) -> Vec<CrdFile> {
        let folder = format!("{parent}{}/", self.name);
        let mut files = Vec::new();
        for file in &self.chart.crds {
            files.push(CrdFile { path: format!("{folder}{}", file.path), text: file.text.clone() });
        }
        for subchart in self.subcharts.borrow().iter() {
            files.extend(subchart.crds(&format!("{folder}charts/")));
        }
        files
    }
}
