//! Masks the old and the new side of a text together, so that the same lines differ afterwards.

use super::{HIDDEN, HIDDEN_NEW, HIDDEN_OLD, Place, merge_spans};
use crate::sequence::{self, DiffOp};
use std::collections::{HashMap, HashSet};
use std::ops::Range;

/// How far before a secret its name is looked for.
const NAME_REACH: usize = 80;

/// Replaces the spans of two texts with marks. A secret that changes gets a mark for each side.
pub fn mask_sides(old: (&str, Vec<Range<usize>>), new: (&str, Vec<Range<usize>>)) -> [String; 2] {
    let mut old = Side::new(old.0, old.1, HIDDEN_OLD);
    let mut new = Side::new(new.0, new.1, HIDDEN_NEW);
    for op in sequence::runs(&old.lines, &new.lines) {
        if let DiffOp::Replace { old_index, old_len, new_index, new_len } = op {
            for offset in 0..old_len.min(new_len) {
                let spans = old.spans_within(old_index + offset, 1);
                let parts = successors(
                    old.lines[old_index + offset],
                    &spans,
                    new.lines[new_index + offset],
                );
                new.adopt(new_index + offset, parts.unwrap_or_default());
            }
        }
        let DiffOp::Equal { old_index, new_index, len } = op else { continue };
        old.is_changed[old_index..old_index + len].fill(false);
        new.is_changed[new_index..new_index + len].fill(false);
        // What is secret on one side of an unchanged line is hidden on the other too.
        let (of_old, of_new) = (old.spans_within(old_index, len), new.spans_within(new_index, len));
        old.adopt(old_index, of_new);
        new.adopt(new_index, of_old);
    }
    let (mut old_secrets, mut new_secrets) = (old.secrets(), new.secrets());
    old.mark_changes(&mut old_secrets, &new_secrets);
    new.mark_changes(&mut new_secrets, &old_secrets);

    // A line that only moved, or whose secret did, would now read the same on both sides.
    let (old_lines, new_lines) = (old.changed_lines(&old_secrets), new.changed_lines(&new_secrets));
    old.mark_lookalikes(&mut old_secrets, &old_lines, &new_lines);
    new.mark_lookalikes(&mut new_secrets, &new_lines, &old_lines);
    [old.masked(0..old.text.len(), &old_secrets), new.masked(0..new.text.len(), &new_secrets)]
}

struct Side<'a> {
    text: &'a str,
    lines: Vec<&'a str>,
    /// Where each line starts, and then where the text ends.
    starts: Vec<usize>,
    is_changed: Vec<bool>,
    spans: Vec<Range<usize>>,
    /// Spans that the other side has on the same lines.
    adopted: Vec<Range<usize>>,
    changed_mark: &'static str,
}

struct Secret<'a> {
    span: Range<usize>,
    lines: Range<usize>,
    /// On a changed line: the word before it, how often that came before, and its own text.
    identity: Option<(&'a str, usize, &'a str)>,
    mark: &'static str,
}

impl<'a> Side<'a> {
    fn new(text: &'a str, spans: Vec<Range<usize>>, changed_mark: &'static str) -> Self {
        let lines: Vec<&str> = text.split_inclusive('\n').collect();
        let mut starts = vec![0];
        for (number, line) in lines.iter().enumerate() {
            starts.push(starts[number] + line.len());
        }
        let is_changed = vec![true; lines.len()];
        Self {
            text,
            lines,
            starts,
            is_changed,
            spans: merge_spans(spans),
            adopted: Vec::new(),
            changed_mark,
        }
    }

    /// The parts of spans that lie on these lines, counted from the start of the first.
    fn spans_within(&self, first: usize, count: usize) -> Vec<Range<usize>> {
        let (start, end) = (self.starts[first], self.starts[first + count]);
        let mut parts = Vec::new();
        for span in &self.spans[self.spans.partition_point(|span| span.end <= start)..] {
            if span.start >= end {
                break;
            }
            // A span that runs on past these lines must not take the newline that ends them.
            let part_end = self.text[..span.end.min(end)].trim_end_matches('\n').len();
            let part_start = span.start.max(start);
            if part_start < part_end {
                parts.push(part_start - start..part_end - start);
            }
        }
        parts
    }

    fn adopt(&mut self, first: usize, parts: Vec<Range<usize>>) {
        let start = self.starts[first];
        self.adopted.extend(parts.into_iter().map(|part| start + part.start..start + part.end));
    }

    fn secrets(&self) -> Vec<Secret<'a>> {
        let line_of = |offset: usize| self.starts.partition_point(|start| *start <= offset) - 1;
        let mut counts: HashMap<&str, usize> = HashMap::new();
        let mut secrets = Vec::new();
        for span in merge_spans([self.spans.as_slice(), &self.adopted].concat()) {
            let lines = line_of(span.start)
                ..self.lines.len().min(line_of(span.end.max(span.start + 1) - 1) + 1);
            let mut identity = None;
            if self.text.is_empty() || self.is_changed[lines.clone()].contains(&true) {
                let name = word_before(self.text, span.start);
                let count = counts.entry(name).or_default();
                identity = Some((name, *count, &self.text[span.clone()]));
                *count += 1;
            }
            secrets.push(Secret { span, lines, identity, mark: HIDDEN });
        }
        secrets
    }

    /// A secret on a changed line has changed, unless the other side has it in the same place.
    fn mark_changes(&self, secrets: &mut [Secret], others: &[Secret]) {
        let kept: HashSet<_> = others.iter().filter_map(|other| other.identity).collect();
        for secret in secrets {
            if secret.identity.is_some_and(|identity| !kept.contains(&identity)) {
                secret.mark = self.changed_mark;
            }
        }
    }

    /// The changed lines that hold secrets, as they read when masked, each with its secrets.
    fn changed_lines(&self, secrets: &[Secret]) -> HashMap<String, Vec<usize>> {
        let mut lines: HashMap<String, Vec<usize>> = HashMap::new();
        let mut first = 0;
        for group in secrets.chunk_by(|one, next| one.lines.end > next.lines.start) {
            let last = &group[group.len() - 1];
            if group.iter().any(|secret| secret.identity.is_some()) {
                let masked = self
                    .masked(self.starts[group[0].lines.start]..self.starts[last.lines.end], group);
                lines.entry(masked).or_default().extend(first..first + group.len());
            }
            first += group.len();
        }
        lines
    }

    fn mark_lookalikes(
        &self,
        secrets: &mut [Secret],
        own: &HashMap<String, Vec<usize>>,
        others: &HashMap<String, Vec<usize>>,
    ) {
        for (line, numbers) in own {
            if others.contains_key(line) {
                for number in numbers {
                    secrets[*number].mark = self.changed_mark;
                }
            }
        }
    }

    fn masked(&self, range: Range<usize>, secrets: &[Secret]) -> String {
        let mut masked = String::new();
        let mut done = range.start;
        for secret in secrets {
            masked.push_str(&self.text[done..secret.span.start]);
            masked.push_str(secret.mark);
            done = secret.span.end;
        }
        masked + &self.text[done..range.end]
    }
}

/// What takes the place of a secret is one too, even if nothing else says so: the values of the new
/// side may be unknown, as after an edit by hand. `None` unless the lines differ only there.
fn successors(old: &str, spans: &[Range<usize>], new: &str) -> Option<Vec<Range<usize>>> {
    let mut at = spans.first()?.start;
    let mut rest = new.strip_prefix(&old[..at])?;
    let mut parts = Vec::new();
    for (number, span) in spans.iter().enumerate() {
        let between = &old[span.end..spans.get(number + 1).map_or(old.len(), |next| next.start)];
        let length = if number + 1 < spans.len() {
            rest.find(between)?
        } else {
            rest.strip_suffix(between)?.len()
        };
        let successor = &rest[..length];
        let is_word = !successor.starts_with('-') && !successor.contains(char::is_whitespace);
        if is_word && Place::Credential.secret_part(successor) == Some(0..length) {
            parts.push(at..at + length);
        }
        at += length + between.len();
        rest = &new[at..];
    }
    Some(parts)
}

fn word_before(text: &str, at: usize) -> &str {
    let is_part = |c: char| c.is_alphanumeric() || "_-.".contains(c);
    let before = text[text.ceil_char_boundary(at.saturating_sub(NAME_REACH))..at]
        .trim_end_matches(|c| !is_part(c));
    before.rsplit(|c| !is_part(c)).next().unwrap_or(before)
}
