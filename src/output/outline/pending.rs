//! `--base`: what was pending or had drifted before this change, folded into one entry.

use super::entry::{Entry, Rank, Sign};
use super::findings::{FindingGroup, Tone};
use crate::output::Options;
use crate::output::hunks::{Line, Mark};
use crate::output::wording::{Totals, count, sentence};

const MOST_LINES: usize = 20;

/// What the pending part of a report says by itself.
pub struct Pending<'a> {
    pub base: &'a str,
    pub totals: &'a Totals,
    pub values: Vec<Line>,
    pub entries: Vec<Entry>,
    pub findings: Vec<FindingGroup>,
}

impl Pending<'_> {
    pub fn is_empty(&self) -> bool {
        self.totals.is_quiet() && self.findings.iter().all(|finding| finding.is_hook)
    }

    pub fn sentence(&self) -> String {
        let counts = if self.totals.is_quiet() {
            "findings only.".to_owned()
        } else {
            self.totals.closing_line()
        };
        sentence(&format!(
            "Already so at {}, and not counted: {}",
            self.base,
            counts.trim_start_matches("Plan: ")
        ))
    }

    /// The merge will still run into these, whoever brought them about.
    pub fn gravest(&self) -> Option<FindingGroup> {
        let grave = self.findings.iter().filter(|finding| finding.tone <= Tone::Danger);
        let messages: Vec<String> = grave
            .flat_map(|finding| {
                finding.headlines().iter().map(|message| format!("{}: {message}", finding.label))
            })
            .collect();
        let digest = messages.first().filter(|_| messages.len() > 2).map(|first| {
            format!("{}, of which the first is {first}", count(messages.len(), "grave finding"))
        });
        let group = FindingGroup {
            tone: Tone::Caution,
            label: "Pending",
            messages,
            digest,
            is_consequence: true,
            is_hook: false,
        };
        (!group.messages.is_empty()).then_some(group)
    }

    pub fn into_entry(self, options: &Options) -> Entry {
        let mut lines = if options.full { self.values } else { Vec::new() };
        for entry in self.entries {
            let heading =
                Line::new(Mark::Same, &format!("{} {}", entry.sign.symbol(), entry.title));
            lines.push(heading.commented(Some(&*entry.note).filter(|note| !note.is_empty())));
            lines.extend(entry.lines.into_iter().filter(|_| options.full));
        }
        if !options.full && lines.len() > MOST_LINES {
            let more = lines.len() - MOST_LINES;
            lines.truncate(MOST_LINES);
            lines.push(Line::new(Mark::Gap, &format!("... and {more} more")));
        }
        for finding in self.findings.iter().filter(|finding| !finding.is_hook) {
            let messages = if options.full { &finding.messages } else { finding.headlines() };
            lines.extend(
                messages
                    .iter()
                    .map(|message| Line::new(Mark::Same, &format!("{}: {message}", finding.label))),
            );
        }
        Entry {
            sign: Sign::Pending,
            title: sentence(&format!("Already so at {}", self.base)),
            note: if options.full { String::new() } else { "--full shows the lines".to_owned() },
            lines,
            members: Vec::new(),
            has_drift: false,
            rank: Rank::Pending,
        }
    }
}
