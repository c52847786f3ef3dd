//! The formats, and the choices that shape them.

use jiff::Timestamp;
use regex::Regex;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Text,
    Plan,
    Markdown,
    Html,
    Junit,
    Patch,
    Diff,
    Simple,
    Json,
    Structured,
    Template,
    Dyff,
}

impl Format {
    pub const ALL: [Self; 12] = [
        Self::Text,
        Self::Plan,
        Self::Markdown,
        Self::Html,
        Self::Junit,
        Self::Patch,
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
            Self::Plan => "plan",
            Self::Markdown => "markdown",
            Self::Html => "html",
            Self::Junit => "junit",
            Self::Patch => "patch",
            Self::Diff => "diff",
            Self::Simple => "simple",
            Self::Json => "json",
            Self::Structured => "structured",
            Self::Template => "template",
            Self::Dyff => "dyff",
        }
    }

    /// `table` and `yaml` are the formats of `helm upgrade`, whose command lines must work unchanged.
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "table" | "yaml" => Some(Self::Text),
            _ => Self::ALL.into_iter().find(|format| format.name() == name),
        }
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
