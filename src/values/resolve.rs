//! From a chart and a command line to the `.Values` that templates get.
//!
//! The steps are those of `Upgrade.prepareUpgrade` in Helm 3.19.0 (`pkg/action/upgrade.go`).

use super::chart::{Chart, CrdFile};
use super::coalesce::{Nulls, add_defaults, fill, walk};
use super::dependencies::Imports;
use super::given::{Arguments, Given};
use super::instance::Instance;
use super::origin::Source;
use super::tree::{Node, Table};
use super::{Error, lists::ListRule};
use crate::model::helm_behaviour::HelmBehaviour;
use crate::object::Value;
use std::rc::Rc;

/// The values in a release's record.
#[derive(Clone, Copy)]
pub struct Recorded<'a> {
    /// `config`: what the user gave.
    pub config: &'a Value,
    /// `chart.values`: the top chart's defaults, folded.
    pub defaults: &'a Value,
}

impl Recorded<'_> {
    pub(super) fn config(&self) -> Table {
        Table::decoded(self.config, &Source::Stored.into(), None)
    }

    /// What `helm get values --all` shows. A record holds no subcharts, so none is walked.
    pub(super) fn coalesced(&self, helm: &HelmBehaviour) -> Result<Table, Error> {
        let (values, defaults) =
            (self.config(), Table::decoded(self.defaults, &Source::StoredDefault.into(), None));
        add_defaults(&values, &defaults, |_| false, Nulls::Delete, helm)?;
        Ok(values)
    }
}

/// What an upgrade takes from the deployed release.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Reuse {
    /// No flag: the stored values, but only if no value is given.
    #[default]
    IfNoneGiven,
    /// `--reset-values`.
    Nothing,
    /// `--reuse-values`.
    ValuesAndDefaults,
    /// `--reset-then-reuse-values`.
    Values,
}

/// Merging that Helm lacks.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Merging {
    pub lists: Vec<ListRule>,
    pub imports: Imports,
}

/// Everything that decides the values, apart from the files and flags.
#[derive(Clone, Copy)]
pub struct Engine<'a> {
    pub chart: &'a Chart,
    pub helm: HelmBehaviour,
    pub deployed: Option<Recorded<'a>>,
    pub reuse: Reuse,
}

/// The effective values, and the layers that they were made of.
pub struct Resolution<'a> {
    pub(super) values: Table,
    /// The user's values with what is reused: the new record's `config`.
    pub(super) config: Table,
    pub(super) given: Given,
    /// The deployed release's `config`.
    pub(super) stored: Option<Table>,
    /// The same, if it is reused.
    pub(super) reused: Option<Table>,
    /// What `--reuse-values` puts in place of the top chart's defaults.
    pub(super) kept_defaults: Option<Table>,
    pub(super) root: Rc<Instance<'a>>,
}

impl Resolution<'_> {
    /// `.Values`.
    pub fn values(&self) -> Value {
        self.values.value()
    }

    /// The one file that leads Helm to the same `.Values` as all the files and flags.
    pub fn overrides(&self) -> Value {
        self.given.values.value()
    }
}

impl<'a> Engine<'a> {
    pub fn new(chart: &'a Chart, version: &semver::Version) -> Self {
        Self { chart, helm: HelmBehaviour::of(version), deployed: None, reuse: Reuse::default() }
    }

    /// The files under `crds/` of the chart and its enabled subcharts, in Helm's order.
    pub fn crds(&self, config: &Value) -> Result<Vec<CrdFile>, Error> {
        let root = Instance::new(self.chart, &self.helm)?;
        root.enable(&Table::decoded(config, &Source::Stored.into(), None), "", &self.helm)?;
        Ok(root.crds(""))
    }

    /// `merging` only rewrites the given values. Helm's own rules then make the result, so it is
    /// one that Helm can reach.
    pub fn resolve(
        &self,
        arguments: &Arguments,
        merging: &Merging,
    ) -> Result<Resolution<'a>, Error> {
        self.require_subcharts()?;
        let mut given = arguments.combine(&self.helm)?;
        if !merging.lists.is_empty() {
            let plain = self.resolve_given(given, merging.imports)?;
            let base =
                walk(&plain.root, &plain.reused.unwrap_or_default(), Nulls::Delete, &self.helm)?;
            given = arguments.combine_merging(&merging.lists, &base, &self.helm)?;
        }
        if merging.imports == Imports::Win {
            let wanted = self.resolve_given(given, Imports::Win)?;
            let plain = self.resolve_given(wanted.given, Imports::FillGaps)?;
            given = plain.given;
            if self.reuse == Reuse::IfNoneGiven {
                // Any value given stops Helm from reusing the stored ones, so they must come along.
                given.values = plain.config;
            }
            add_differences(&given.values, &wanted.values, &plain.values);
        }
        self.resolve_given(given, Imports::FillGaps)
    }

    /// The values of the deployed release, as `helm get values --all` shows them.
    pub fn resolve_deployed(&self) -> Result<Resolution<'a>, Error> {
        let reusing = Self { reuse: Reuse::ValuesAndDefaults, ..*self };
        let mut resolution = reusing.resolve(&Arguments::default(), &Merging::default())?;
        // An upgrade would bring back the stored nulls that have deleted their defaults.
        if let Some(deployed) = &resolution.kept_defaults {
            resolution.values = deployed.copy();
        }
        Ok(resolution)
    }

    /// Upstream: `CheckDependencies`.
    fn require_subcharts(&self) -> Result<(), Error> {
        for dependency in self.chart.dependencies.iter().flatten() {
            if !self.chart.subcharts.iter().any(|subchart| subchart.name == dependency.name) {
                return Err(Error::MissingSubchart(dependency.name.clone()));
            }
        }
        Ok(())
    }

    fn resolve_given(&self, given: Given, imports: Imports) -> Result<Resolution<'a>, Error> {
        let (config, reused) = self.reuse_stored(&given.values)?;
        self.resolve_config(config, given, reused, imports)
    }

    /// The new record's `config`, and the stored values if they went into it.
    ///
    /// Upstream: `Upgrade.reuseValues`.
    pub(super) fn reuse_stored(&self, given: &Table) -> Result<(Table, Option<Table>), Error> {
        let reuses = match self.reuse {
            Reuse::IfNoneGiven => given.is_empty(),
            Reuse::Nothing => false,
            Reuse::ValuesAndDefaults | Reuse::Values => true,
        };
        let config = given.copy();
        let stored = match self.deployed {
            Some(deployed) if reuses => deployed.config(),
            _ => Table::default(),
        };
        if stored.is_empty() {
            return Ok((config, None));
        }
        fill(&config, &stored.copy(), Nulls::Delete, &self.helm)?;
        Ok((config, Some(stored)))
    }

    pub(super) fn resolve_config(
        &self,
        config: Table,
        given: Given,
        reused: Option<Table>,
        imports: Imports,
    ) -> Result<Resolution<'a>, Error> {
        let root = Rc::new(Instance::new(self.chart, &self.helm)?);
        let mut kept_defaults = None;
        if let (Some(deployed), Reuse::ValuesAndDefaults) = (self.deployed, self.reuse) {
            let kept = deployed.coalesced(&self.helm)?;
            root.defaults.replace(kept.clone());
            kept_defaults = Some(kept);
        }
        root.enable(&config, "", &self.helm)?;
        root.fold(imports, &self.helm)?;
        let values = walk(&root, &config, Nulls::Delete, &self.helm)?;
        let stored = self.deployed.map(|deployed| deployed.config());
        Ok(Resolution { values, config, given, stored, reused, kept_defaults, root })
    }
}

/// Adds to `given` whatever turns `plain` into `wanted`.
fn add_differences(given: &Table, wanted: &Table, plain: &Table) {
    for (path, node) in wanted.leaves() {
        if plain.at(&path.0).is_none_or(|found| found.value() != node.value()) {
            given.put(&path.0, node.copy());
        }
    }
    // Where an imported null or empty map won.
    for (path, node) in plain.leaves() {
        match wanted.at(&path.0) {
            None if wanted.obstacle(&path.0).is_none() => {
                given.put(&path.0, Node::scalar(Value::Null, &node.origin))
            }
            Some(found) if found.table().is_some_and(Table::is_empty) => {
                given.put(&path.0, found.copy())
            }
            _ => {}
        }
    }
}
