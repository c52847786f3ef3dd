//! Looks inside strings: for lines, for documents and for binary data.

use super::Mark;
use crate::render::wording::count;
use crate::yaml::load_first;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;
use similar::{Algorithm, DiffTag, capture_diff_slices};

/// Up to this length, emphasis on the changed words is the best guide through a line.
const READABLE_LINE: usize = 80;
/// Shorter base64 might be a checksum or a name.
const CERTAINLY_BINARY: usize = 200;

pub fn line_diff<'a>(old: &[&'a str], new: &[&'a str]) -> Vec<(Mark, &'a str)> {
    let mut lines = Vec::new();
    for (tag, old_range, new_range) in
        capture_diff_slices(Algorithm::Myers, old, new).iter().map(|op| op.as_tag_tuple())
    {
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

/// The documents that two strings hold, where lines are a poor way to compare them: they are long, or laid out anew.
pub fn embedded(old: &str, new: &str, by_line: &[(Mark, &str)]) -> Option<(Value, Value)> {
    let changed = || by_line.iter().filter(|(mark, _)| mark.is_change());
    let mostly_changed = 2 * changed().count() > by_line.len();
    let is_long = old.len().max(new.len()) > READABLE_LINE;
    if !is_long || !(mostly_changed || changed().any(|(_, text)| text.len() > 4 * READABLE_LINE)) {
        return None;
    }
    Some((document(old)?, document(new)?))
}

/// JSON, or one line of YAML. Other YAML keeps its lines, since a change to a comment or a later document would be lost.
fn document(text: &str) -> Option<Value> {
    let text = text.trim();
    let is_bracketed = text.starts_with(['{', '[']) && text.ends_with(['}', ']']);
    let as_yaml = || (!text.contains(['\n', '#'])).then(|| load_first(text).ok()).flatten();
    is_bracketed.then(|| serde_json::from_str(text).ok().or_else(as_yaml)).flatten()
}

pub fn binary_summary(text: &str, is_binary_field: bool) -> Option<String> {
    let looks_encoded = text.len() >= CERTAINLY_BINARY
        && text.contains(|c: char| c.is_ascii_uppercase())
        && text.contains(|c: char| c.is_ascii_lowercase());
    let bytes = (is_binary_field || looks_encoded).then(|| BASE64_STANDARD.decode(text).ok()).flatten()?;
    Some(format!("(binary data, {})", count(bytes.len(), "byte")))
}
