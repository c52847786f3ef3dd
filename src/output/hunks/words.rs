//! Finds the words in which two lines differ, and shortens long lines around them.

use super::{Line, Mark};
use crate::output::wording::count;
use crate::sequence::{self, DiffTag};
use std::ops::Range;

/// How far ahead a removed line looks for its counterpart, which keeps the search linear.
const LOOKAHEAD: usize = 4;
/// No object that a cluster would store has a longer line, and the words take much memory.
const LONGEST_COMPARED: usize = 1 << 20;
const LONG_LINE: usize = 240;
/// What stays of a long unchanged stretch on each side of a change.
const MARGIN: usize = 60;
/// What stays of a stretch that is itself the change.
const LONG_CHANGE: usize = 600;

pub fn emphasise(lines: &mut [Line]) {
    let stays_in_run =
        |a: &Line, b: &Line| a.mark == b.mark || (a.mark, b.mark) == (Mark::Removed, Mark::Added);
    for run in lines.chunk_by_mut(stays_in_run).filter(|run| run[0].mark == Mark::Removed) {
        let (removed, added) =
            run.split_at_mut(run.partition_point(|line| line.mark == Mark::Removed));
        let is_only_pair = removed.len() == 1 && added.len() == 1;
        let mut next = 0;
        for old in removed {
            let mut candidates = added.iter().enumerate().skip(next).take(LOOKAHEAD);
            let found = candidates
                .find_map(|(at, new)| Some((at, differing(&old.text, &new.text, is_only_pair)?)));
            let Some((at, [old_words, new_words])) = found else { continue };
            let new = &mut added[at];
            let is_reshaped = !is_only_pair && old.indent() != new.indent();
            if !is_reshaped
                && old.text != new.text
                && old.text.split_whitespace().eq(new.text.split_whitespace())
            {
                new.comment.get_or_insert("only white space changes".to_owned());
            }
            (old.emphasis, new.emphasis, next) = (old_words, new_words, at + 1);
        }
    }
}

/// The differing stretches of each line; none if the lines have too little in common to be a pair.
fn differing(old: &str, new: &str, is_only_pair: bool) -> Option<[Vec<Range<usize>>; 2]> {
    if old.len().max(new.len()) > LONGEST_COMPARED {
        return None;
    }
    let [old_words, new_words] = [old, new].map(words);
    let (mut ranges, mut ends, mut common) = ([Vec::new(), Vec::new()], [0, 0], 0);
    for op in sequence::runs(&old_words, &new_words) {
        let (tag, old_range, new_range) = op.as_tag_tuple();
        for (side, words) in [&old_words[old_range], &new_words[new_range]].into_iter().enumerate()
        {
            let start = ends[side];
            ends[side] += words.iter().map(|word| word.len()).sum::<usize>();
            match ranges[side].last_mut() {
                _ if tag == DiffTag::Equal => {
                    common += words.iter().map(|word| word.trim().len()).sum::<usize>()
                }
                _ if words.is_empty() => {}
                // One dot or dash between two changes is no reason to break the emphasis.
                Some(Range { end, .. }) if start - *end <= 1 => *end = ends[side],
                _ => ranges[side].push(start..ends[side]),
            }
        }
    }
    let length = old.trim().len() + new.trim().len();
    (2 * common >= length || (is_only_pair && common > 0)).then_some(ranges)
}

/// Runs of letters and digits, and every other character by itself.
fn words(text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let run = rest.find(|c: char| !c.is_alphanumeric()).unwrap_or(rest.len());
        let (word, tail) = rest.split_at(run.max(first.len_utf8()));
        words.push(word);
        rest = tail;
    }
    words
}

pub fn shorten(line: &mut Line) {
    if line.text.len() <= LONG_LINE {
        return;
    }
    let is_all_new = line.mark.is_change() && line.emphasis.is_empty();
    let (mut text, mut emphasis) = (String::new(), Vec::new());
    for (is_emphasised, piece) in line.pieces() {
        let start = text.len();
        let keep = if is_emphasised || is_all_new { LONG_CHANGE / 2 } else { MARGIN };
        let head = piece.floor_char_boundary(keep + if start == 0 { line.indent() } else { 0 });
        let tail = piece.ceil_char_boundary(piece.len().saturating_sub(keep));
        if tail > head + MARGIN {
            let omitted = count(piece[head..tail].chars().count(), "character");
            text.extend([&piece[..head], "[… ", &omitted, " …]", &piece[tail..]]);
        } else {
            text.push_str(piece);
        }
        emphasis.extend(is_emphasised.then_some(start..text.len()));
    }
    (line.text, line.emphasis) = (text, emphasis);
}
