//! Turns many long entries of one kind, such as dashboards, into one counted line each.

use super::entry::{Entry, Rank};
use crate::output::hunks::{Line, Mark};
use crate::output::wording::count;
use std::collections::BTreeMap;

const FEWEST_OBJECTS: usize = 5;
/// Up to this length, all of them together are read as they are.
const MOST_LINES: usize = 60;

/// What a finding speaks of, or has drifted, is never folded.
pub fn fold(entries: &mut Vec<Entry>) {
    let mut by_kind: BTreeMap<(String, &'static str, Rank), Vec<usize>> = BTreeMap::new();
    for (at, entry) in entries.iter().enumerate() {
        let is_plain =
            matches!(entry.rank, Rank::Updated | Rank::Created | Rank::Definition | Rank::Hook);
        if let (Some((kind, _)), true) = (entry.title.split_once(' '), is_plain && !entry.has_drift)
        {
            by_kind.entry((kind.to_owned(), entry.sign.word(), entry.rank)).or_default().push(at);
        }
    }
    let mut is_folded = vec![false; entries.len()];
    for ((kind, ..), places) in by_kind {
        let alike = || places.iter().map(|at| &entries[*at]);
        if places.len() < FEWEST_OBJECTS
            || alike().map(|entry| entry.lines.len()).sum::<usize>() <= MOST_LINES
        {
            continue;
        }
        let first = &entries[places[0]];
        let has_one_note = alike().all(|entry| entry.note == first.note);
        let notes =
            [if has_one_note { first.note.as_str() } else { "" }, "--full shows their lines"];
        let folded = Entry {
            sign: first.sign,
            title: format!("{} of the kind {kind}", count(places.len(), "object")),
            note: notes
                .iter()
                .filter(|note| !note.is_empty())
                .copied()
                .collect::<Vec<_>>()
                .join("; "),
            lines: alike().flat_map(|entry| short_lines(entry, has_one_note)).collect(),
            members: Vec::new(),
            has_drift: false,
            rank: first.rank,
        };
        for at in &places[1..] {
            is_folded[*at] = true;
        }
        entries[places[0]] = folded;
    }
    let mut is_folded = is_folded.into_iter();
    entries.retain(|_| is_folded.next() != Some(true));
}

/// A CRD's lines are a summary already, of which the removed fields can break their users.
fn short_lines(entry: &Entry, is_note_said: bool) -> Vec<Line> {
    let with = |mark: Mark| entry.lines.iter().filter(move |line| line.mark == mark);
    let mut text =
        format!("  {}", entry.title.split_once(' ').map_or(&*entry.title, |(_, name)| name));
    let mut removed = Vec::new();
    if entry.rank == Rank::Definition {
        removed.extend(
            with(Mark::Removed).map(|line| Line::new(Mark::Removed, &format!("  {}", line.text))),
        );
    } else {
        let counts = [(Mark::Added, "added"), (Mark::Removed, "removed"), (Mark::Changed, "moved")];
        let counts = counts
            .map(|(mark, done)| (with(mark).count(), done))
            .into_iter()
            .filter(|(lines, _)| *lines > 0);
        let counts: Vec<String> =
            counts.map(|(lines, done)| format!("{} {done}", count(lines, "line"))).collect();
        text += &if counts.is_empty() { String::new() } else { format!(": {}", counts.join(", ")) };
    }
    let note = Some(&*entry.note).filter(|note| !is_note_said && !note.is_empty());
    [Line::new(Mark::Changed, &text).commented(note)].into_iter().chain(removed).collect()
}
