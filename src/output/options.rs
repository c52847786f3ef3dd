//! The formats, and the choices that shape them.

use crate::model::diff::apply_some;
use crate::object::{ObjectRef, PathStep, Value};
use crate::report::plan::ObjectReport;
use jiff::Timestamp;
use regex::Regex;
use std::borrow::Cow;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Text,
    Summary,
    Plan,
    Markdown,
    Html,
    Junit,
    Patch,
    Values,
    Diff,
    Simple,
    Json,
    Structured,
    Template,
    Dyff,
}

impl Format {
    pub const ALL: [Self; 14] = [
        Self::Text,
        Self::Summary,
        Self::Plan,
        Self::Markdown,
        Self::Html,
        Self::Junit,
        Self::Patch,
        Self::Values,
        Self::Diff,
        Self::Simple,
        Self::Json,
        Self::Structured,
        Self::Template,
        Self::Dyff,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Summary => "summary",
            Self::Plan => "plan",
            Self::Markdown => "markdown",
            Self::Html => "html",
            Self::Junit => "junit",
            Self::Patch => "patch",
            Self::Values => "values",
            Self::Diff => "diff",
            Self::Simple => "simple",
            Self::Json => "json",
            Self::Structured => "structured",
            Self::Template => "template",
            Self::Dyff => "dyff",
        }
    }

    /// `table` and `yaml` are the formats of `helm upgrade`, whose command lines must work
    /// unchanged.
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "table" | "yaml" => Some(Self::Text),
            _ => Self::ALL.into_iter().find(|format| format.name() == name),
        }
    }

    pub fn shows_errors(self) -> bool {
        !matches!(self, Self::Json | Self::Structured | Self::Template)
    }

    pub fn for_extension(extension: &str) -> Option<Self> {
        match extension.to_ascii_lowercase().as_str() {
            "md" | "markdown" => Some(Self::Markdown),
            "html" | "htm" => Some(Self::Html),
            "xml" => Some(Self::Junit),
            "json" => Some(Self::Plan),
            "sh" => Some(Self::Patch),
            "diff" => Some(Self::Diff),
            _ => None,
        }
    }
}

/// How much of what does not change is shown around a change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Context {
    Lines(usize),
    Whole,
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Absent for the format's own default.
    pub context: Option<Context>,
    /// Fold nothing.
    pub full: bool,
    /// Markdown goes on in further comments, and is not cut.
    pub split: bool,
    pub color: bool,
    /// The terminal's columns, if the output goes to one.
    pub width: Option<usize>,
    pub now: Timestamp,
    /// Kinds whose content is left out.
    pub suppressed_kinds: Vec<String>,
    /// Lines that are left out.
    pub suppressed_lines: Vec<Regex>,
    pub strip_trailing_cr: bool,
    /// The Go template of the format `template`.
    pub template: Option<String>,
    /// The context that printed commands name.
    pub kube_context: Option<String>,
}

impl Options {
    pub(super) fn suppresses(&self, object: &ObjectRef) -> bool {
        self.suppressed_kinds.iter().any(|kind| kind.eq_ignore_ascii_case(&object.kind))
    }

    pub(super) fn suppresses_line(&self, line: &str) -> bool {
        self.suppressed_lines.iter().any(|pattern| pattern.is_match(line))
    }

    /// Patterns are written for lines of YAML, so a value that is shown otherwise is tried as its
    /// line would read.
    pub(super) fn suppresses_value(&self, path: &[PathStep], value: &str) -> bool {
        let key = match path.last() {
            Some(PathStep::Field(name)) => format!("{name}:"),
            _ => "-".to_owned(),
        };
        let indent =
            2 * path.iter().skip(1).filter(|step| matches!(step, PathStep::Field(_))).count();
        self.suppresses_line(&format!("{:indent$}{key} {value}", ""))
    }

    /// Whether a long object may be cut short.
    pub(super) fn shortens(&self) -> bool {
        !self.full && self.context != Some(Context::Whole)
    }

    /// An object before and after, as it is to be compared: what is ignored reads as if it were so
    /// already.
    pub(super) fn sides<'a>(&self, object: &'a ObjectReport) -> [Option<Cow<'a, Value>>; 2] {
        let mut sides =
            [&object.before, &object.after].map(|side| side.as_deref().map(Cow::Borrowed));
        if let ([Some(before), Some(after)], false) =
            (&mut sides, object.ignored_changes.is_empty())
        {
            *before =
                Cow::Owned(apply_some(before, after, &object.ignored_changes, &object.list_keys));
        }
        if self.strip_trailing_cr {
            for side in sides.iter_mut().flatten() {
                strip_carriage_returns(side.to_mut());
            }
        }
        sides
    }
}

fn strip_carriage_returns(value: &mut Value) {
    match value {
        Value::String(text) => *text = text.replace("\r\n", "\n").trim_end_matches('\r').to_owned(),
        Value::Array(list) => list.iter_mut().for_each(strip_carriage_returns),
        Value::Object(map) => map.values_mut().for_each(strip_carriage_returns),
        _ => {}
    }
}
