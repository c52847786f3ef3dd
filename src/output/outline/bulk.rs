//! Turns many long entries of one kind, such as dashboards, into one counted line each.

use super::entry::{Entry, Rank};
use crate::output::hunks::{Line, Mark};
use crate::output::wording::{count, verb};
use std::collections::BTreeMap;

const FEWEST_OBJECTS: usize = 5;
/// Up to this length, all of them together are read as they are.
const MOST_LINES: usize = 60;

/// Only what no finding speaks of is folded, and never a Secret or a workload.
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
            lines: alike().map(|entry| counted_line(entry, has_one_note)).collect(),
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

fn counted_line(entry: &Entry, is_note_said: bool) -> Line {
    let with = |mark: Mark| entry.lines.iter().filter(|line| line.mark == mark).count();
    let counts = [(Mark::Added, "added"), (Mark::Removed, "removed"), (Mark::Changed, "changed")];
    let counts = counts.iter().filter(|(mark, _)| with(*mark) > 0);
    let counts: Vec<String> = counts
        .map(|(mark, done)| {
            format!("{} {} {done}", with(*mark), verb(with(*mark), "line", "lines"))
        })
        .collect();
    let name = entry.title.split_once(' ').map_or(&*entry.title, |(_, name)| name);
    let text = if counts.is_empty() {
        format!("  {name}")
    } else {
        format!("  {name}: {}", counts.join(", "))
    };
    Line::new(Mark::Changed, &text)
        .commented(Some(&*entry.note).filter(|note| !is_note_said && !note.is_empty()))
}
