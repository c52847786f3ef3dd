//! What a chart and its subcharts mention, each at the place where its values lie.

use super::mentions::{Mentions, Reach};
use super::scan::scan;
use crate::model::helm_behaviour::HelmBehaviour;
use crate::object::{FieldPath, PathStep, Value};
use crate::values::chart::{Chart, Template};
use crate::values::coalesce::GLOBAL;
use crate::values::file;
use crate::values::origin::Source;
use crate::values::tree::{Node, Table};
use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

pub struct ChartUsage {
    chart: Chart,
    sections: Vec<Section>,
    /// What may run with any chart's values: libraries, and templates inside values.
    everywhere: Mentions,
    defaults: OnceLock<Value>,
}

struct Section {
    path: FieldPath,
    /// The chart's own name, which an alias hides.
    chart_name: String,
    templates: Arc<[Template]>,
    mentions: Mentions,
}

impl ChartUsage {
    /// `chart` must have been loaded with its templates.
    pub fn of(chart: Chart) -> Self {
        let (mut sections, mut everywhere) = (Vec::new(), Mentions::default());
        for (path, inner) in chart.sections() {
            let mut mentions = Mentions::default();
            let into = if inner.is_library() { &mut everywhere } else { &mut mentions };
            for template in inner.templates.iter() {
                scan(&template.text, into);
            }
            scan(&String::from_utf8_lossy(&inner.values), &mut everywhere);
            add_switches(inner, &mut mentions, &mut everywhere);
            let (chart_name, templates) = (inner.name.clone(), inner.templates.clone());
            sections.push(Section { path, chart_name, templates, mentions });
        }
        Self { chart, sections, everywhere, defaults: OnceLock::new() }
    }

    pub fn chart(&self) -> &Chart {
        &self.chart
    }

    /// Whether this word stands in any template, as a function that may be called.
    pub fn may_call(&self, function: &str) -> bool {
        let mut templates = self.sections.iter().flat_map(|section| section.templates.iter());
        templates.any(|template| template.text.contains(function))
    }

    /// The defaults of the chart and of every subchart, enabled or not.
    pub fn defaults(&self) -> &Value {
        self.defaults.get_or_init(|| {
            let all = Table::default();
            // Parents come later, and win.
            for (path, chart) in self.chart.sections().into_iter().rev() {
                let read =
                    file::read(&chart.values, chart.source(), &HelmBehaviour::most_lenient());
                let own = read.unwrap_or_default();
                let placed = Table::default();
                placed.put(&path.0, Node::map(own.clone(), &Source::Helm.into()));
                all.overlay(if path.is_root() { &own } else { &placed });
            }
            all.value()
        })
    }

    /// Also gives how many of the path's steps are named. `given` are the templates inside the
    /// user's own values.
    pub(super) fn reach(&self, path: &[PathStep], given: &Mentions) -> (Reach, usize) {
        let (mut reach, mut named) = (Reach::None, 0);
        for (section, depth) in self.readers(path) {
            for mentions in [&section.mentions, &self.everywhere, given] {
                let (inner_reach, inner_named) = mentions.reach(&path[depth..]);
                (reach, named) = (reach.max(inner_reach), named.max(depth + inner_named));
            }
        }
        (reach, named)
    }

    /// The charts that get the value at `path`, each with the steps that it does not see.
    fn readers<'a>(&'a self, path: &[PathStep]) -> Vec<(&'a Section, usize)> {
        let mut readers = Vec::new();
        for around in self.sections.iter().filter(|section| path.starts_with(&section.path.0)) {
            let depth = around.path.0.len();
            let is_global = path.get(depth) == Some(&PathStep::field(GLOBAL));
            let below = self.sections.iter().filter(|section| {
                section.path == around.path || (is_global && section.path.starts_with(&around.path))
            });
            readers.extend(below.map(|section| (section, depth)));
        }
        readers
    }

    /// Whether a chart that gets `path` looks up this name in something that was not followed.
    pub(super) fn is_loose(&self, path: &[PathStep], name: &str) -> bool {
        self.everywhere.is_loose(name)
            || self.readers(path).iter().any(|(section, _)| section.mentions.is_loose(name))
    }

    pub(super) fn loose_names(&self, path: &[PathStep]) -> impl Iterator<Item = &str> {
        let own = self.readers(path).into_iter().flat_map(|(section, _)| section.mentions.loose());
        own.chain(self.everywhere.loose())
    }

    pub fn is_section(&self, path: &[PathStep]) -> bool {
        self.sections.iter().any(|section| section.path.0 == path)
    }

    /// The keys under which the chart of this name is a subchart of the one at `parent`.
    pub(super) fn aliases(&self, parent: &[PathStep], name: &str) -> Vec<&FieldPath> {
        let is_child = |path: &FieldPath| path.0.split_last().is_some_and(|(_, up)| up == parent);
        let sections = self.sections.iter().filter(|section| section.chart_name == name);
        sections.map(|section| &section.path).filter(|path| is_child(path)).collect()
    }

    /// The keys of the map at `path` that the templates or the defaults know.
    pub(super) fn names_in(&self, path: &[PathStep]) -> BTreeSet<&str> {
        let mut names = BTreeSet::new();
        for (section, depth) in self.readers(path) {
            names.extend(section.mentions.names_in(&path[depth..]));
            names.extend(self.everywhere.names_in(&path[depth..]));
        }
        let defaults = FieldPath(path.to_vec()).get(self.defaults()).unwrap_or(&Value::Null);
        names.extend(crate::object::members(defaults).map(|(name, _)| name.as_str()));
        names
    }

    /// Every value that a chart's own templates name.
    pub fn named(&self) -> BTreeSet<FieldPath> {
        self.sections.iter().flat_map(|section| section.placed(&section.mentions)).collect()
    }

    /// The section of the chart that holds a template, and the values that the template itself
    /// names. `source` is as in a manifest: `shop/charts/db/templates/set.yaml`.
    pub fn named_by(&self, source: &str) -> (FieldPath, BTreeSet<FieldPath>) {
        let mut inner = source.split_once('/').map_or(source, |(_, inner)| inner);
        let mut path = FieldPath::default();
        while let Some((name, rest)) = inner.strip_prefix("charts/").and_then(|x| x.split_once('/'))
        {
            (path, inner) = (path.child(PathStep::field(name)), rest);
        }
        let Some(section) = self.sections.iter().find(|section| section.path == path) else {
            return (path, BTreeSet::new());
        };
        let mut mentions = Mentions::default();
        for template in section.templates.iter().filter(|template| template.path == inner) {
            scan(&template.text, &mut mentions);
        }
        (path, section.placed(&mentions))
    }
}

impl Section {
    fn placed(&self, mentions: &Mentions) -> BTreeSet<FieldPath> {
        mentions.paths().iter().map(|path| path.under(&self.path)).collect()
    }
}

/// Helm itself reads the conditions and tags of the dependencies.
fn add_switches(chart: &Chart, own: &mut Mentions, everywhere: &mut Mentions) {
    for dependency in chart.dependencies.iter().flatten() {
        for condition in dependency.condition.split(',') {
            condition.trim().split('.').fold(Mentions::ROOT, |map, name| own.member(map, name));
        }
        for tag in &dependency.tags {
            let tags = everywhere.member(Mentions::ROOT, "tags");
            everywhere.member(tags, tag);
        }
    }
}
