//! Combines a HelmRelease's `valuesFrom` and `values` as helm-controller does, and spells the
//! result as Helm's arguments. Upstream: `ChartValuesFromReferences` in fluxcd/pkg, `chartutil/`.

use super::given::ValuesFile;
use super::origin::{Origin, SetKind, Source};
use super::traced::set_key;
use super::tree::{Content, Node, Table};
use super::{Error, file, set};
use crate::model::helm_behaviour::HelmBehaviour;
use crate::object::{FieldPath, PathStep, Value, json};
use semver::Version;

/// One key of a ConfigMap or Secret.
#[derive(PartialEq)]
pub struct Part {
    pub label: String,
    pub text: String,
    pub target_path: Option<String>,
    pub is_literal: bool,
}

#[derive(Default)]
pub struct Composed {
    pub values: Value,
    /// For each source, the values that it has the last word on. No two overlap.
    pub files: Vec<ValuesFile>,
    /// For `--set`, since templates can tell an integer from a file's numbers.
    pub integers: Vec<String>,
}

/// Flux reads only a text's first document, as Helm 3 does.
fn rules() -> HelmBehaviour {
    HelmBehaviour::of(&Version::new(3, 19, 0))
}

impl Part {
    fn origin(&self) -> Origin {
        Source::File(self.label.clone()).into()
    }

    fn read(&self) -> Result<Table, Error> {
        file::read(self.text.as_bytes(), Source::File(self.label.clone()), &rules())
    }

    /// What it gives by itself, as far as it can be read.
    pub fn alone(&self) -> Value {
        let Some(path) = &self.target_path else {
            return self.read().map_or_else(|_| json!({"": self.text}), |table| table.value());
        };
        let table = Table::default();
        // The fault is told when the parts are combined.
        let _ = self.set(path, &table);
        table.insert("", Node::scalar(self.text.as_str(), &self.origin()));
        table.value()
    }

    fn set(&self, path: &str, values: &Table) -> Result<(), Error> {
        let is_quoted =
            ['\'', '"'].iter().any(|q| self.text.starts_with(*q) && self.text.ends_with(*q));
        let (kind, text) = if self.is_literal {
            let escaped = |c: char| "\\,[]{}".contains(c).then_some('\\').into_iter().chain([c]);
            (SetKind::String, self.text.chars().flat_map(escaped).collect())
        } else if is_quoted {
            (SetKind::String, self.text.trim_matches(['\'', '"']).to_owned())
        } else {
            (SetKind::Typed, self.text.clone())
        };
        set::apply(kind, &format!("{path}={text}"), &self.origin(), values, &rules(), &|_| None)
    }
}

pub fn compose(parts: &[Part], inline_label: &str, inline: &Value) -> Result<Composed, Error> {
    let inline = Table::decoded(inline, &Source::File(inline_label.to_owned()).into(), None);
    let mut values = Table::default();
    for part in parts {
        if let Some(path) = &part.target_path {
            values = merged(&values, &inline);
            part.set(path, &values)?;
        } else {
            values = merged(&values, &part.read()?);
        }
    }
    let mut shares = Shares { parts, files: Vec::new(), integers: Vec::new() };
    let values = merged(&values, &inline);
    for (key, node) in values.members() {
        shares.add(FieldPath::of(&[&key]), &node);
    }
    let files = shares.files.into_iter().map(|(name, values)| ValuesFile {
        name,
        bytes: crate::yaml::print::document(&values).into_bytes(),
    });
    Ok(Composed { values: values.value(), files: files.collect(), integers: shares.integers })
}

/// What `valuesFiles` make a chart's defaults.
pub fn merge_defaults(files: &[Part]) -> Result<Value, Error> {
    let merge = |all: Table, file: &Part| Ok(merged(&all, &file.read()?));
    Ok(files.iter().try_fold(Table::default(), merge)?.value())
}

/// A map that only one side has stays shared with that side. That is how a `targetPath` comes to
/// beat the inline values in some places, and not in others.
fn merged(earlier: &Table, later: &Table) -> Table {
    let all: Table = earlier.members().into_iter().collect();
    for (key, node) in later.members() {
        let both = all.get(&key).and_then(|own| Some(merged(own.table()?, node.table()?)));
        all.insert(key, both.map_or_else(|| node.clone(), |both| Node::map(both, &node.origin)));
    }
    all
}

struct Shares<'a> {
    parts: &'a [Part],
    files: Vec<(String, Value)>,
    integers: Vec<String>,
}

impl Shares<'_> {
    fn add(&mut self, path: FieldPath, node: &Node) {
        if let Some(table) = node.table().filter(|table| !table.is_empty()) {
            for (key, member) in table.members() {
                self.add(path.child(PathStep::field(&key)), &member);
            }
            return;
        }
        let Source::File(label) = &*node.origin.source else { return };
        let at = self.files.iter().position(|(name, _)| name == label).unwrap_or_else(|| {
            self.files.push((label.clone(), json!({})));
            self.files.len() - 1
        });
        path.put(&mut self.files[at].1, Some(node.value()));
        self.note_integers(&path, node);
    }

    fn note_integers(&mut self, path: &FieldPath, node: &Node) {
        match &node.content {
            Content::Scalar(value) => {
                let set_it =
                    |part: &Part| part.target_path.is_some() && part.origin() == node.origin;
                if value.is_i64() && self.parts.iter().any(set_it) {
                    self.integers.push(format!("{}={value}", set_key(path)));
                }
            }
            Content::List(items) => {
                for (at, item) in items.iter().enumerate() {
                    self.note_integers(&path.child(PathStep::Index(at)), item);
                }
            }
            Content::Map(table) => {
                for (key, member) in table.members() {
                    self.note_integers(&path.child(PathStep::field(&key)), &member);
                }
            }
        }
    }
}
