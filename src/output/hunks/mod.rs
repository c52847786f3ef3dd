//! The lines of a difference, as every format for people shows them.

mod select;
mod strings;
mod tree;
mod words;

pub use strings::line_diff;
pub use tree::Annotations;

use super::Options;
use crate::object::Value;
use crate::wording::visible;
use std::ops::Range;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mark {
    #[default]
    Same,
    Removed,
    Added,
    /// Changed in a way that one line describes: a move, or an entry of a summary.
    Changed,
    /// A sentence about drift.
    Drift,
    /// Stands for lines that are left out.
    Gap,
}

impl Mark {
    pub fn sign(self) -> char {
        match self {
            Self::Same | Self::Gap => ' ',
            Self::Removed => '-',
            Self::Added => '+',
            Self::Changed => '~',
            Self::Drift => '!',
        }
    }

    pub fn is_change(self) -> bool {
        matches!(self, Self::Removed | Self::Added | Self::Changed)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Line {
    pub mark: Mark,
    /// With its indentation. The only control character in it is the tab.
    pub text: String,
    /// The words that differ from the line's counterpart.
    pub emphasis: Vec<Range<usize>>,
    pub comment: Option<String>,
    /// A line's parent is the nearest one above it of less depth.
    depth: usize,
    /// Its depth, except that all the lines of a string have the same.
    scope: usize,
}

impl Line {
    pub fn new(mark: Mark, text: &str) -> Self {
        Self { mark, text: visible(text).into_owned(), ..Self::default() }
    }

    pub fn commented(self, comment: Option<&str>) -> Self {
        Self { comment: comment.map(|text| visible(text).into_owned()), ..self }
    }

    /// The text in pieces, each with whether it is emphasised.
    pub fn pieces(&self) -> Vec<(bool, &str)> {
        let (mut pieces, mut done) = (Vec::new(), 0);
        for range in &self.emphasis {
            pieces.extend([
                (false, &self.text[done..range.start]),
                (true, &self.text[range.clone()]),
            ]);
            done = range.end;
        }
        pieces.push((false, &self.text[done..]));
        pieces.retain(|(_, text)| !text.is_empty());
        pieces
    }

    pub fn indent(&self) -> usize {
        self.text.len() - self.text.trim_start_matches(' ').len()
    }
}

/// The line with its sign and comment, and no colour.
impl std::fmt::Display for Line {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {}", self.mark.sign(), self.text)?;
        self.comment.iter().try_for_each(|comment| write!(f, "  # {comment}"))
    }
}

/// The changed lines between two values, with their context and parent keys. An absent side has no
/// lines.
pub fn between(
    before: Option<&Value>,
    after: Option<&Value>,
    notes: &Annotations,
    options: &Options,
) -> Vec<Line> {
    let mut lines = tree::lines(before, after, notes, options);
    for line in lines.iter_mut().filter(|line| options.suppresses_line(&line.text)) {
        line.mark = Mark::Gap;
    }
    let mut lines = select::hunks(lines, options.context);
    words::emphasise(&mut lines);
    if !options.full {
        lines.iter_mut().for_each(words::shorten);
    }
    lines
}

/// The same for one field, to stand indented beneath a sentence that names it.
pub fn beneath(
    before: Option<&Value>,
    after: Option<&Value>,
    notes: &Annotations,
    options: &Options,
) -> Vec<Line> {
    let mut lines = between(before, after, notes, options);
    for line in &mut lines {
        line.text.insert_str(0, "  ");
        for range in &mut line.emphasis {
            *range = range.start + 2..range.end + 2;
        }
    }
    lines
}
