//! The format `html`: one page that needs nothing but itself.

use super::hunks::{Line, Mark};
use super::outline::{Entry, Outline, Sign, Tone};
use super::wording::count;
use super::{Error, Options};
use crate::report::plan::Plan;
use askama::Template;

#[derive(Template)]
#[template(path = "page.html", whitespace = "suppress")]
struct Page {
    title: String,
    outline: Outline,
    /// The kinds of entry that the page holds, with their numbers.
    filters: Vec<(&'static str, usize)>,
}

pub fn render(plan: &Plan, options: &Options) -> Result<String, Error> {
    let outline = Outline::of(plan, options);
    let title = match outline.sections.as_slice() {
        [only] if outline.quiet.is_empty() => only.name.clone(),
        _ => count(outline.releases(), "release"),
    };
    let entries = || outline.sections.iter().flat_map(|section| &section.entries);
    let number = |sign: Sign| match sign {
        // One entry may stand for many updates.
        Sign::Update => outline.totals.updated,
        _ => entries().filter(|entry| entry.tags().contains(&sign.word())).count(),
    };
    let signs = [Sign::Create, Sign::Update, Sign::Delete, Sign::Keep, Sign::Drift, Sign::Hook];
    let filters = signs
        .into_iter()
        .map(|sign| (sign.word(), number(sign)))
        .filter(|(_, number)| *number > 0)
        .collect();
    Ok(Page { title, outline, filters }.render()? + "\n")
}

impl Entry {
    fn tags(&self) -> Vec<&'static str> {
        let drift = (self.has_drift && self.sign != Sign::Drift).then_some(Sign::Drift);
        [self.sign].into_iter().chain(drift).map(Sign::word).collect()
    }

    /// Whether it has an old and a new side to set next to each other.
    fn has_sides(&self) -> bool {
        [Mark::Removed, Mark::Added]
            .iter()
            .all(|mark| self.lines.iter().any(|line| line.mark == *mark))
    }

    /// Runs of lines that share their rows: removed lines with the added ones that follow, or one
    /// other line.
    fn blocks(&self) -> impl Iterator<Item = &[Line]> {
        self.lines.chunk_by(|a, b| {
            matches!(
                (a.mark, b.mark),
                (Mark::Removed, Mark::Removed | Mark::Added) | (Mark::Added, Mark::Added)
            )
        })
    }
}

impl Mark {
    fn class(self) -> &'static str {
        match self {
            Self::Same => "same",
            Self::Removed => "removed",
            Self::Added => "added",
            Self::Changed => "changed",
            Self::Drift => "drifted",
            Self::Gap => "gap",
        }
    }
}

impl Tone {
    fn class(self) -> &'static str {
        match self {
            Self::Failure => "failure",
            Self::Danger => "danger",
            Self::Caution => "caution",
            Self::Notice => "notice",
            Self::Fine => "fine",
        }
    }
}
