//! Tells, for one path, every layer that set it, which one won, and by what rule.

use super::coalesce::GLOBAL;
use super::origin::{Origin, Source};
use super::tree::{Node, Table};
use super::{Mask, Resolution};
use crate::object::{FieldPath, PathStep, Value, items};
use crate::yaml::print;
use serde::Serialize;
use std::{cell::OnceCell, collections::BTreeSet, fmt};

#[derive(Debug, Serialize)]
pub struct Explanation {
    pub path: FieldPath,
    /// Left out if templates do not get the key.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<Value>,
    /// Strongest first.
    pub layers: Vec<Contribution>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Contribution {
    pub origin: String,
    /// What the layer sets: the path itself, its global, or something above it.
    pub path: FieldPath,
    pub value: Value,
    pub wins: bool,
    pub rule: String,
}

/// One source's values, at their place in the top chart's.
struct Layer {
    values: Table,
    masked: OnceCell<Value>,
}

/// What a layer says about a path.
struct Claim<'a> {
    layer: &'a Layer,
    path: FieldPath,
    node: Node,
    /// It is something other than a map, above the path.
    is_above: bool,
    /// How many charts up it was set, as a global.
    pushed: usize,
}

impl Resolution<'_> {
    /// One explanation for a scalar or list, and one for each of those within a map.
    pub fn explain(&self, path: &FieldPath, mask: &Mask, unread: &[FieldPath]) -> Vec<Explanation> {
        let (layers, result) = (self.layers(), Layer::new(self.values.clone()));
        let mut paths = BTreeSet::new();
        for layer in layers.iter().chain([&result]) {
            let within = if path.is_root() {
                Some(layer.values.clone())
            } else {
                layer.values.at(&path.0).and_then(|node| node.table().cloned())
            };
            for (inner, _) in within.iter().flat_map(Table::leaves) {
                paths.insert(FieldPath([path.0.clone(), inner.0].concat()));
            }
        }
        if paths.is_empty() || self.values.at(&path.0).is_some_and(|node| node.table().is_none()) {
            paths = [path.clone()].into();
        }
        let explain = |path: FieldPath| {
            let is_unread = unread.iter().any(|unread| path.starts_with(unread));
            let mut explanation = self.explain_one(path, &layers, &result, mask);
            if is_unread {
                explanation.note =
                    Some("the chart does not read this value, so it has no effect".into());
            }
            explanation
        };
        paths.into_iter().map(explain).collect()
    }

    /// Strongest first.
    fn layers(&self) -> Vec<Layer> {
        let sections = self.root.sections();
        let placed = |section: &FieldPath, values: &Table| {
            let top = Table::default();
            top.put(&section.0, Node::map(values.clone(), &Source::Helm.into()));
            if section.is_root() { values.clone() } else { top }
        };
        let mut layers: Vec<_> = self
            .given
            .layers
            .iter()
            .rev()
            .chain(&self.stored)
            .chain(&self.kept_defaults)
            .cloned()
            .collect();
        layers.extend(sections.iter().map(|(section, instance)| placed(section, &instance.own)));
        for (section, instance) in sections.iter().rev() {
            layers.extend(instance.offered.borrow().iter().map(|offered| placed(section, offered)));
        }
        layers.into_iter().map(Layer::new).collect()
    }

    /// Strongest first: a global of the top chart, those of the charts between, and the path
    /// itself.
    fn claims<'a>(&self, path: &FieldPath, layers: &'a [Layer]) -> Vec<Claim<'a>> {
        let sections = self.root.sections();
        let depth = match path.0.iter().position(|step| *step == PathStep::field(GLOBAL)) {
            Some(depth) if sections.iter().any(|(section, _)| section.0 == path.0[..depth]) => {
                depth
            }
            _ => 0,
        };
        let mut claims = Vec::new();
        for pushed in (0..=depth).rev() {
            let path = FieldPath([&path.0[..depth - pushed], &path.0[depth..]].concat());
            claims.extend(layers.iter().filter_map(|layer| layer.claim(&path, pushed)));
        }
        claims
    }

    fn explain_one(
        &self,
        path: FieldPath,
        layers: &[Layer],
        result: &Layer,
        mask: &Mask,
    ) -> Explanation {
        let mut claims = self.claims(&path, layers);
        let outcome = result.claim(&path, 0);
        let is_live =
            |claim: &Claim| *claim.node.origin.source != Source::Stored || self.reused.is_some();
        let mut winner = match &outcome {
            Some(outcome) => claims
                .iter()
                .position(|claim| claim.node.origin.is_same_place(&outcome.node.origin)),
            None => claims.iter().position(|claim| claim.node.is_null() && is_live(claim)),
        };
        // No layer has what Helm itself made, such as a subchart's section.
        if winner.is_none()
            && let Some(made) = result.claim(&path, 0)
        {
            claims.insert(0, made);
            winner = Some(0);
        }
        let outcome = outcome.filter(|outcome| !outcome.is_above);
        let contributors = match &outcome {
            Some(outcome) if outcome.node.as_scalar().is_none() => outcome.node.origins(),
            _ => Vec::new(),
        };

        let mut verdicts = Vec::new();
        for (rank, claim) in claims.iter().enumerate() {
            let contributes =
                contributors.iter().any(|origin| origin.source == claim.node.origin.source);
            let rule = match winner {
                _ if !is_live(claim) => "the release's values are not reused".into(),
                Some(winner) if winner == rank => {
                    self.how_it_acts(claim, &path, outcome.is_some()).into()
                }
                _ if contributes => "merged".into(),
                Some(winner) if winner < rank || claims[winner].node.origin.imported => {
                    why_it_loses(claim, &claims[winner])
                }
                _ => self.why_it_is_ignored(claim).into(),
            };
            verdicts.push(Contribution {
                origin: format!(
                    "{}{}",
                    if claim.pushed > 0 { "global, " } else { "" },
                    claim.node.origin
                ),
                path: claim.path.clone(),
                value: claim.value(mask),
                wins: winner == Some(rank) || contributes,
                rule,
            });
        }
        Explanation {
            value: outcome.map(|outcome| outcome.value(mask)),
            layers: verdicts,
            note: self.disabled_subchart(&path),
            path,
        }
    }

    fn how_it_acts(&self, claim: &Claim, path: &FieldPath, is_present: bool) -> &'static str {
        let is_default = matches!(*claim.node.origin.source, Source::Default(_));
        match claim.node.is_null() {
            true if is_present && !is_default => "this null deletes nothing, so templates get it",
            true if !is_present && is_default => "a null among the defaults leaves the key out",
            true if !is_present => "null deletes the key",
            _ if claim.is_above => "it replaces everything below it",
            _ if claim.pushed > 0 => "globals are copied into every subchart",
            _ if is_default
                && !claim.node.origin.imported
                && !self.owns(&claim.node.origin, path) =>
            {
                "Helm shares this map with another chart, whose defaults show through"
            }
            _ => "the strongest layer that sets it",
        }
    }

    /// Whether `origin` is the `values.yaml` of a chart whose section holds `path`.
    fn owns(&self, origin: &Origin, path: &FieldPath) -> bool {
        self.root.sections().iter().any(|(section, instance)| {
            path.starts_with(section) && *origin.source == instance.chart.source()
        })
    }

    fn why_it_is_ignored(&self, claim: &Claim) -> &'static str {
        let source = &claim.node.origin.source;
        if self.kept_defaults.is_some() && **source == self.root.chart.source() {
            "--reuse-values ignores the new chart's defaults"
        } else if claim.node.is_null() {
            "this null is used up or replaced before it meets the default"
        } else if source.is_users() && self.config.at(&claim.path.0).is_none() {
            "a later argument replaced a map above it"
        } else if claim.pushed > 0 {
            "a global is not copied where only one side is a map"
        } else {
            "a stronger layer removed a map above it"
        }
    }

    fn disabled_subchart(&self, path: &FieldPath) -> Option<String> {
        for (section, instance) in self.root.sections() {
            for name in instance.disabled.borrow().iter() {
                if path.starts_with(&section.child(PathStep::field(name))) {
                    let name = print::string(name);
                    return Some(format!(
                        "the subchart {name} is disabled, so its defaults do not count"
                    ));
                }
            }
        }
        None
    }
}

fn why_it_loses(loser: &Claim, winner: &Claim) -> String {
    let (lost, won) = (&loser.node.origin, &winner.node.origin);
    let rule = match (&*won.source, &*lost.source) {
        _ if winner.pushed > loser.pushed => "a parent's global overrides the subchart's".into(),
        _ if won.imported && lost.imported => "the earlier import wins".into(),
        _ if won.imported => "--imports-win puts imports above defaults".into(),
        _ if lost.imported => "imports only fill gaps".into(),
        (Source::File(_), Source::File(_)) => "a later file overrides an earlier one".into(),
        (Source::Flag { .. }, Source::File(_)) => "flags override files".into(),
        (Source::Flag { kind, .. }, Source::Flag { kind: other, .. }) if kind != other => {
            format!("{} overrides {} wherever it stands", kind.flag(), other.flag())
        }
        (Source::Flag { .. }, Source::Flag { .. }) => {
            "a later flag overrides an earlier one".into()
        }
        (Source::File(_) | Source::Flag { .. }, Source::Stored) => {
            "given values override reused ones".into()
        }
        (Source::StoredDefault, _) => "--reuse-values keeps the deployed chart's defaults".into(),
        (Source::Default(_), _) => "a parent chart overrides its subchart".into(),
        _ => String::from("the user's values override defaults"),
    };
    let both_lists = winner.node.items().is_some() && loser.node.items().is_some();
    if both_lists { rule + ", and a list is replaced whole" } else { rule }
}

impl Layer {
    fn new(values: Table) -> Self {
        Self { values, masked: OnceCell::new() }
    }

    fn claim(&self, path: &FieldPath, pushed: usize) -> Option<Claim<'_>> {
        let exact = self.values.at(&path.0).map(|node| (path.0.len(), node));
        let (length, node) = exact.or_else(|| self.values.obstacle(&path.0))?;
        // Masking may change an item's name, so the masked copy is searched by position.
        let mut path_here = FieldPath(path.0[..length].to_vec());
        if path_here.0.iter().any(|step| matches!(step, PathStep::Key(_) | PathStep::Member(_))) {
            path_here = by_position(&path_here, &self.values.value());
        }
        Some(Claim { layer: self, path: path_here, node, is_above: length < path.0.len(), pushed })
    }
}

impl Claim<'_> {
    fn value(&self, mask: &Mask) -> Value {
        let masked = self.layer.masked.get_or_init(|| mask.apply(self.layer.values.value()));
        self.path.get(masked).cloned().unwrap_or_default()
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = |path: &FieldPath| path.to_string().replace(print::is_unprintable, "\u{fffd}");
        match &self.value {
            Some(value) => writeln!(f, "{}: {}", shown(&self.path), print::inline(value))?,
            None => writeln!(f, "{} is not set", shown(&self.path))?,
        }
        let width = self.layers.iter().map(|layer| layer.origin.chars().count()).max().unwrap_or(0);
        for Contribution { origin, path, value, wins, rule } in &self.layers {
            let place =
                if *path == self.path { String::new() } else { format!("{}: ", shown(path)) };
            let verb = if *wins { "wins " } else { "loses" };
            writeln!(f, "  {verb}  {origin:width$}  {place}{}  ({rule})", print::inline(value))?;
        }
        if let Some(note) = &self.note {
            writeln!(f, "  {note}")?;
        }
        Ok(())
    }
}

/// Names list items by their position, as an item's name is a value too.
fn by_position(path: &FieldPath, values: &Value) -> FieldPath {
    let mut steps = Vec::new();
    for (at, step) in path.0.iter().enumerate() {
        let position = path.prefix(at).get(values).and_then(|list| step.position(items(list)));
        steps.push(position.map_or_else(|| step.clone(), PathStep::Index));
    }
    FieldPath(steps)
}
