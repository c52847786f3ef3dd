//! The values that the user gives, as plain data that still knows where each was written.

use super::Error;
use super::given::Arguments;
use super::origin::{Origin, SetKind, Source};
use super::resolve::Engine;
use super::tree::{Content, Node, Table};
use crate::object::{FieldPath, PathStep, Value};
use regex::bytes::Regex;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::LazyLock;

static ANCHOR: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"(?-u)^[^#]*(:|-)[ \t]+&[^ \t&]").ok());

#[derive(Clone, Debug, Default)]
pub struct GivenValues {
    /// The files and flags combined, with the stored values that are reused.
    pub config: Value,
    origins: BTreeMap<FieldPath, String>,
    /// `--set` makes integers, where a file makes floats, and templates can tell.
    integers: Vec<FieldPath>,
    anchors: BTreeSet<FieldPath>,
}

/// Values as Helm's command line takes them.
pub struct ValuesText {
    pub file: String,
    /// For `--set`.
    pub integers: Vec<String>,
}

impl Engine<'_> {
    /// `config` is what Helm itself made of the arguments, if it was asked.
    pub fn given_values(
        &self,
        arguments: &Arguments,
        config: Option<&Value>,
    ) -> Result<GivenValues, Error> {
        let (mut table, _) = self.reuse_stored(&arguments.combine(&self.helm)?.values)?;
        if let Some(config) = config {
            table = with_origins(config, &table);
        }
        let mut given = GivenValues { config: table.value(), ..GivenValues::default() };
        let anchored = lines_with_anchors(arguments);
        for (key, node) in table.members() {
            given.note(FieldPath::of(&[&key]), &node, &anchored);
        }
        Ok(given)
    }
}

/// Helm's own `config`, with the origins that `expected` has for the same values.
pub(super) fn with_origins(config: &Value, expected: &Table) -> Table {
    let actual = Table::decoded(config, &Origin::from(Source::Untraced), None);
    adopt_origins(&actual, expected);
    actual
}

fn adopt_origins(actual: &Table, expected: &Table) {
    for (key, node) in actual.members() {
        let Some(known) = expected.get(&key) else { continue };
        match (node.table(), known.table()) {
            (Some(inner), Some(known_inner)) => {
                adopt_origins(inner, known_inner);
                actual.insert(key, Node::map(inner.clone(), &known.origin));
            }
            _ if Node::decoded(&known.value(), &known.origin, None).value() == node.value() => {
                actual.insert(key, known)
            }
            _ => {}
        }
    }
}

fn lines_with_anchors(arguments: &Arguments) -> HashSet<(&str, usize)> {
    let has_anchor =
        |line: &[u8]| line.contains(&b'&') && ANCHOR.as_ref().is_some_and(|x| x.is_match(line));
    let mut anchored = HashSet::new();
    for file in &arguments.files {
        let lines = file.bytes.split(|byte| *byte == b'\n').zip(1..);
        anchored
            .extend(lines.filter(|(line, _)| has_anchor(line)).map(|(_, at)| (&*file.name, at)));
    }
    anchored
}

impl GivenValues {
    /// Those of a record, whose origins are lost.
    pub fn stored(config: &Value) -> Self {
        Self { config: config.as_object().cloned().unwrap_or_default().into(), ..Self::default() }
    }

    fn note(&mut self, path: FieldPath, node: &Node, anchored: &HashSet<(&str, usize)>) {
        match (&*node.origin.source, node.origin.line) {
            (Source::File(name), Some(line)) if anchored.contains(&(name, line)) => {
                self.anchors.insert(path.clone());
            }
            (Source::Flag { kind: SetKind::Typed, .. }, _)
                if node.as_scalar().is_some_and(Value::is_i64) =>
            {
                self.integers.push(path.clone())
            }
            _ => {}
        }
        match &node.content {
            Content::Scalar(_) => {}
            Content::List(items) => {
                for (at, item) in items.iter().enumerate() {
                    self.note(path.child(PathStep::Index(at)), item, anchored);
                }
            }
            Content::Map(table) => {
                for (key, member) in table.members() {
                    self.note(path.child(PathStep::field(&key)), &member, anchored);
                }
            }
        }
        self.origins.insert(path, node.origin.to_string());
    }

    /// Where a value was written, such as `prod.yaml:12`.
    pub fn origin(&self, path: &FieldPath) -> Option<&str> {
        self.origins.get(path).map(String::as_str)
    }

    pub(super) fn paths(&self) -> impl Iterator<Item = &FieldPath> {
        self.origins.keys()
    }

    pub(super) fn holds_anchor(&self, key: &FieldPath) -> bool {
        self.anchors.range(key..).next().is_some_and(|anchor| anchor.starts_with(key))
    }

    /// Spells out a variant of these values, so that Helm reads the rest as it did before.
    pub fn text_of(&self, variant: &Value) -> ValuesText {
        let assignment =
            |path: &FieldPath| Some(format!("{}={}", set_key(path), path.get(variant)?.as_i64()?));
        ValuesText {
            file: crate::yaml::print::document(variant),
            integers: self.integers.iter().filter_map(assignment).collect(),
        }
    }
}

/// A path as `--set` takes it.
pub(super) fn set_key(path: &FieldPath) -> String {
    let mut key = String::new();
    for step in &path.0 {
        let PathStep::Field(name) = step else {
            key += &FieldPath(vec![step.clone()]).to_string();
            continue;
        };
        key.extend((!key.is_empty()).then_some('.'));
        for c in name.chars() {
            key.extend("\\.,=[".contains(c).then_some('\\'));
            key.push(c);
        }
    }
    key
}
