//! The parts of a chart that decide its values and its CRDs, and the templates that read them.
//!
//! The checks are those of `Metadata.Validate` and `Dependency.Validate` in Helm 3.19.0
//! (`pkg/chart`).

use super::{Error, file, origin::Source};
use crate::object::{FieldPath, PathStep, Value, items, members, text_of};
use crate::yaml;
use arcstr::ArcStr;
use std::collections::HashSet;
use std::sync::Arc;

#[derive(Clone, Debug, Default)]
pub struct Chart {
    pub name: String,
    pub version: String,
    /// Where it lies in the top chart, such as `charts/db/`. Empty for the top chart.
    pub folder: String,
    /// `values.yaml` unparsed, as Helm's versions read it differently.
    pub values: Vec<u8>,
    /// Helm tells a missing list from an empty one.
    pub dependencies: Option<Vec<Dependency>>,
    pub subcharts: Vec<Chart>,
    pub crds: Vec<CrdFile>,
    /// The files of `templates/`, and any other that holds a template for `tpl`.
    pub templates: Arc<[Template]>,
    /// `values.schema.json`.
    pub schema: Option<Vec<u8>>,
}

#[derive(Clone, Debug)]
pub struct Template {
    pub path: String,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct CrdFile {
    pub path: String,
    pub text: ArcStr,
}

#[derive(Clone, Debug)]
pub struct Dependency {
    pub name: String,
    pub range: String,
    pub alias: String,
    pub condition: String,
    pub tags: Vec<String>,
    pub imports: Vec<Import>,
}

/// Dotted paths. The parent `.` is the top level.
#[derive(Clone, Debug)]
pub struct Import {
    pub child: String,
    pub parent: String,
}

impl Chart {
    pub(super) fn source(&self) -> Source {
        Source::Default(format!("{}values.yaml", self.folder))
    }

    /// This chart and every one below it, enabled or not, each with the path of its values. Parents
    /// come first, and a chart comes once for each of its aliases.
    pub(super) fn sections(&self) -> Vec<(FieldPath, &Self)> {
        let mut found = vec![(FieldPath::default(), self)];
        for subchart in &self.subcharts {
            let entries = self.dependencies.iter().flatten();
            let mut keys: Vec<&str> = entries
                .filter(|entry| entry.name == subchart.name)
                .map(Dependency::section)
                .collect();
            if keys.is_empty() {
                keys.push(&subchart.name);
            }
            for key in keys {
                let section = FieldPath(vec![PathStep::field(key)]);
                let inner = subchart.sections().into_iter();
                found.extend(inner.map(|(path, chart)| (path.under(&section), chart)));
            }
        }
        found
    }

    /// Its templates only define helpers, which run with the values of whoever calls them.
    pub(super) fn is_library(&self) -> bool {
        let is_rendered = |template: &Template| {
            let name = template.path.rsplit('/').next().unwrap_or_default();
            template.path.starts_with("templates/") && !name.starts_with('_') && name != "NOTES.txt"
        };
        !self.folder.is_empty() && !self.templates.iter().any(is_rendered)
    }

    /// Takes in `Chart.yaml`, or the `requirements.yaml` that Helm lays over it.
    pub fn describe(&mut self, file_name: &str, bytes: &[u8]) -> Result<(), Error> {
        let file = yaml::print::string(&format!("{}{file_name}", self.folder));
        let fault = |line, problem: &str| Error::File {
            file: file.clone(),
            line,
            problem: problem.to_owned(),
        };
        let loaded = yaml::decode(bytes).and_then(|text| file::load_map(&text));
        let (metadata, lines) = loaded.map_err(|error| fault(error.line, &error.problem))?;
        for (key, slot) in [("name", &mut self.name), ("version", &mut self.version)] {
            if slot.is_empty() {
                *slot = text(&metadata, key);
            }
            if slot.is_empty() {
                return Err(fault(lines.line.max(1), &format!("the chart has no `{key}`")));
            }
        }
        let lines = lines.children.get("dependencies").unwrap_or(&lines);
        let dependencies: Vec<_> = match field(&metadata, "dependencies") {
            Value::Null => return Ok(()),
            Value::Array(entries) if entries.iter().all(Value::is_object) => {
                entries.iter().map(Dependency::read).collect()
            }
            _ => return Err(fault(lines.line, "`dependencies` must be a list of maps")),
        };
        let mut sections = HashSet::new();
        for (nth, dependency) in dependencies.iter().enumerate() {
            let line = lines.children.get(&nth.to_string()).unwrap_or(lines).line;
            if !dependency
                .alias
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_'))
            {
                return Err(fault(
                    line,
                    "an alias may hold only ASCII letters, digits, `-` and `_`",
                ));
            }
            if !sections.insert(dependency.section()) {
                return Err(fault(line, "an earlier dependency has the same name or alias"));
            }
        }
        self.dependencies = Some(dependencies);
        Ok(())
    }
}

impl Dependency {
    /// The key of the subchart's values in its parent's.
    pub fn section(&self) -> &str {
        if self.alias.is_empty() { &self.name } else { &self.alias }
    }

    fn read(entry: &Value) -> Self {
        Self {
            name: text(entry, "name"),
            range: text(entry, "version"),
            alias: text(entry, "alias"),
            condition: text(entry, "condition"),
            tags: items(field(entry, "tags")).iter().map(|tag| text_of(tag).into_owned()).collect(),
            imports: items(field(entry, "import-values")).iter().filter_map(Import::read).collect(),
        }
    }
}

impl Import {
    fn read(entry: &Value) -> Option<Self> {
        match entry {
            Value::String(name) => {
                Some(Self { child: format!("exports.{name}"), parent: ".".into() })
            }
            Value::Object(_) => {
                Some(Self { child: text(entry, "child"), parent: text(entry, "parent") })
            }
            _ => None,
        }
    }
}

/// Go matches a struct's fields in any letter case, and the last match wins.
fn field<'a>(map: &'a Value, name: &str) -> &'a Value {
    let mut found = &Value::Null;
    for (key, value) in members(map) {
        if key.eq_ignore_ascii_case(name) {
            found = value;
        }
    }
    found
}

/// Helm reads any scalar as text here, and turns line breaks into spaces (`sanitizeString`).
fn text(map: &Value, name: &str) -> String {
    match field(map, name) {
        Value::Null => String::new(),
        value => text_of(value).replace(char::is_whitespace, " "),
    }
}
