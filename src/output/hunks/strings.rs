//! Looks inside strings: for lines, for documents and for binary data.

use super::{Line, Mark};
use crate::object::Value;
use crate::output::wording::count;
use crate::sequence::{self, DiffTag};
use crate::yaml::load_first;
use base64::prelude::{BASE64_STANDARD, Engine};
use std::collections::HashMap;

/// Up to this length, emphasis on the changed words is the best guide through a line.
const READABLE_LINE: usize = 80;
/// Shorter base64 might be a checksum or a name.
const CERTAINLY_BINARY: usize = 200;
const FEWEST_REPEATS: usize = 4;

pub fn line_diff<'a>(old: &[&'a str], new: &[&'a str]) -> Vec<(Mark, &'a str)> {
    let mut lines = Vec::new();
    for (tag, old_range, new_range) in sequence::runs(old, new).iter().map(|op| op.as_tag_tuple()) {
        if tag == DiffTag::Equal {
            lines.extend(new[new_range].iter().map(|text| (Mark::Same, *text)));
        } else {
            lines.extend(old[old_range].iter().map(|text| (Mark::Removed, *text)));
            lines.extend(new[new_range].iter().map(|text| (Mark::Added, *text)));
        }
    }
    lines
}

pub fn header(text: &str) -> &'static str {
    if text.ends_with('\n') { "|" } else { "|-" }
}

/// How deep a line lies, going by its indentation. A blank line or a comment is nobody's parent.
pub fn nesting(line: &str) -> usize {
    const DEEPEST: usize = 1 << 20;
    match line.trim_start() {
        rest if rest.is_empty() || rest.starts_with('#') => DEEPEST,
        rest => 2 * (line.len() - rest.len()) + usize::from(rest.starts_with("- ")),
    }
}

/// The documents that two strings hold, where lines are a poor way to compare them: they are long,
/// or laid out anew.
pub fn embedded(old: &str, new: &str, by_line: &[(Mark, &str)]) -> Option<(Value, Value)> {
    let changed = || by_line.iter().filter(|(mark, _)| mark.is_change());
    let mostly_changed = 2 * changed().count() > by_line.len();
    let is_long = old.len().max(new.len()) > READABLE_LINE;
    if !is_long || !(mostly_changed || changed().any(|(_, text)| text.len() > 4 * READABLE_LINE)) {
        return None;
    }
    Some((document(old)?, document(new)?))
}

/// JSON, or one line of YAML. Other YAML keeps its lines, since a change to a comment or a later
/// document would be lost.
fn document(text: &str) -> Option<Value> {
    let text = text.trim();
    let is_bracketed = text.starts_with(['{', '[']) && text.ends_with(['}', ']']);
    let as_yaml = || (!text.contains(['\n', '#'])).then(|| load_first(text).ok()).flatten();
    is_bracketed.then(|| serde_json::from_str(text).ok().or_else(as_yaml)).flatten()
}

/// Shows an edit that a document repeats, such as a version in each panel of a dashboard, once and
/// with a count.
pub fn fold_repeats(lines: &mut [Line]) {
    let mut places: HashMap<_, Vec<usize>> = HashMap::new();
    for (at, pair) in lines.windows(2).enumerate() {
        let is_block = lines
            .get(at + 2)
            .is_some_and(|next| next.mark == Mark::Added && next.depth > pair[1].depth);
        if (pair[0].mark, pair[1].mark) == (Mark::Removed, Mark::Added)
            && pair[0].depth == pair[1].depth
            && !is_block
        {
            places.entry((&pair[0].text, &pair[1].text)).or_default().push(at);
        }
    }
    for places in
        places.into_values().filter(|places| places.len() >= FEWEST_REPEATS).collect::<Vec<_>>()
    {
        lines[places[0] + 1].comment =
            Some(format!("and in {}", count(places.len() - 1, "more place")));
        for at in places[1..].iter().flat_map(|at| [*at, at + 1]) {
            lines[at].mark = Mark::Gap;
        }
    }
}

pub fn binary_summary(text: &str, is_binary_field: bool) -> Option<String> {
    let looks_encoded = text.len() >= CERTAINLY_BINARY
        && text.contains(|c: char| c.is_ascii_uppercase())
        && text.contains(|c: char| c.is_ascii_lowercase());
    let bytes =
        (is_binary_field || looks_encoded).then(|| BASE64_STANDARD.decode(text).ok()).flatten()?;
    Some(format!("(binary data, {})", count(bytes.len(), "byte")))
}
