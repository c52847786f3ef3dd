//! Where a value came from.

use std::{fmt, rc::Rc};

/// The `--set` flags, weakest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SetKind {
    Json,
    Typed,
    String,
    File,
    Literal,
}

impl SetKind {
    pub fn flag(self) -> &'static str {
        match self {
            Self::Json => "--set-json",
            Self::Typed => "--set",
            Self::String => "--set-string",
            Self::File => "--set-file",
            Self::Literal => "--set-literal",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    /// A file given with `-f`.
    File(String),
    /// `nth` counts flags of one kind from 1, if there are several.
    Flag { kind: SetKind, nth: Option<usize> },
    /// Helm has the value, but no argument accounts for it.
    Untraced,
    /// A `values.yaml`, by its path in the chart.
    Default(String),
    /// What the user gave to the deployed release.
    Stored,
    /// The defaults of the deployed chart, which `--reuse-values` keeps.
    StoredDefault,
    /// A subchart's section or its `global`, which Helm makes if nothing else does.
    Helm,
}

impl Source {
    pub fn is_users(&self) -> bool {
        matches!(self, Self::File(_) | Self::Flag { .. } | Self::Untraced | Self::Stored)
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(name) | Self::Default(name) => {
                f.write_str(&crate::yaml::print::string(name))
            }
            Self::Flag { kind, nth: None } => f.write_str(kind.flag()),
            Self::Flag { kind, nth: Some(nth) } => write!(f, "{} #{nth}", kind.flag()),
            Self::Untraced => f.write_str("an argument read by Helm"),
            Self::Stored => f.write_str("the deployed release"),
            Self::StoredDefault => f.write_str("default of the deployed chart"),
            Self::Helm => f.write_str("added by Helm"),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin {
    pub source: Rc<Source>,
    pub line: Option<usize>,
    /// It reached its place through `import-values`.
    pub imported: bool,
}

impl Origin {
    /// Whether the two were written in the same place, however they travelled.
    pub fn is_same_place(&self, other: &Self) -> bool {
        self.source == other.source && self.line == other.line
    }
}

impl From<Source> for Origin {
    fn from(source: Source) -> Self {
        Self { source: Rc::new(source), line: None, imported: false }
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.imported {
            f.write_str("import, ")?;
        } else if matches!(*self.source, Source::Default(_)) {
            f.write_str("chart default, ")?;
        }
        write!(f, "{}", self.source)?;
        if let Some(line) = self.line {
            write!(f, ":{line}")?;
        }
        Ok(())
    }
}
