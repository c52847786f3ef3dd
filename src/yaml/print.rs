//! Prints values as YAML that reads back the same, with no raw control character in it.

use super::resolve::{self, Plain};
use crate::object::{FieldPath, Map, Step};
use serde_json::Value;
use std::fmt::Write;

/// A character that YAML forbids or reads as a line break, or that a terminal would act on.
pub fn is_unprintable(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// A string in double quotes, valid as both YAML and JSON.
pub fn quoted(text: &str) -> String {
    let mut out = String::with_capacity(text.len() + 2);
    out.push('"');
    for c in text.chars() {
        match c {
            '"' => out.push_str("\\\""),
            '\\' => out.push_str("\\\\"),
            '\n' => out.push_str("\\n"),
            '\r' => out.push_str("\\r"),
            '\t' => out.push_str("\\t"),
            c if is_unprintable(c) => drop(write!(out, "\\u{:04x}", u32::from(c))),
            c => out.push(c),
        }
    }
    out.push('"');
    out
}

/// A string or key on one line, quoted only where it must be.
pub fn string(text: &str) -> String {
    let opens_syntax = text.starts_with(|c| "[]{},#&*!|>'\"%@`?: ".contains(c)) || text.starts_with("- ");
    let is_syntax = matches!(text, "-" | "<<") || text.starts_with("---") || text.starts_with("...");
    let holds_syntax = text.ends_with([' ', ':']) || text.contains(": ") || text.contains(" #");
    let retyped = !matches!(resolve::plain(text), Plain::Text);
    if opens_syntax || is_syntax || holds_syntax || retyped || text.contains(is_unprintable) {
        quoted(text)
    } else {
        text.to_owned()
    }
}

/// Any value on one line.
pub fn inline(value: &Value) -> String {
    fn flow(value: &Value) -> String {
        match value {
            Value::String(text) => flow_string(text),
            Value::Array(list) => format!("[{}]", list.iter().map(flow).collect::<Vec<_>>().join(", ")),
            Value::Object(map) => {
                let members: Vec<_> =
                    ordered(map).map(|(key, value)| format!("{}: {}", flow_string(key), flow(value))).collect();
                format!("{{{}}}", members.join(", "))
            }
            other => other.to_string(),
        }
    }
    fn flow_string(text: &str) -> String {
        if text.contains(|c| ",[]{}:?".contains(c)) { quoted(text) } else { string(text) }
    }
    value.as_str().map_or_else(|| flow(value), string)
}

/// The header (`|` or `|-`) under which a multi-line string can stand as a block, if there is one.
pub fn block_header(text: &str) -> Option<&'static str> {
    let fits = text.contains('\n')
        && !text.starts_with([' ', '\t', '\n'])
        && !text.ends_with("\n\n")
        && !text.contains(|c| is_unprintable(c) && c != '\n' && c != '\t');
    fits.then_some(if text.ends_with('\n') { "|" } else { "|-" })
}

/// A map's members in reading order: what identifies it, then the rest by name.
pub fn ordered(map: &Map) -> impl Iterator<Item = (&String, &Value)> {
    const FIRST: [&str; 4] = ["apiVersion", "kind", "name", "metadata"];
    let first = FIRST.iter().filter_map(|key| map.get_key_value(*key));
    first.chain(map.iter().filter(|(key, _)| !FIRST.contains(&key.as_str())))
}

/// A whole document in block style.
pub fn document(value: &Value) -> String {
    annotated(value, &|_| None)
}

/// Gives the comment for a scalar or an empty collection. It must fit on one line.
type Note<'a> = &'a dyn Fn(&FieldPath) -> Option<String>;

/// A whole document, with comments at the ends of lines.
pub fn annotated(value: &Value, note: Note) -> String {
    let mut out = String::new();
    write_node(&mut out, value, 0, &mut FieldPath::default(), note);
    out
}

fn end_line(out: &mut String, comment: Option<String>) {
    const COMMENT_COLUMN: usize = 48;
    if let Some(comment) = comment {
        let used = out.chars().rev().take_while(|c| *c != '\n').count();
        let _ = write!(out, "{:gap$}  # {comment}", "", gap = COMMENT_COLUMN.saturating_sub(used));
    }
    out.push('\n');
}

/// Writes from the cursor, which already stands at column `indent`.
fn write_node(out: &mut String, value: &Value, indent: usize, path: &mut FieldPath, note: Note) {
    let pad = |out: &mut String, width: usize| out.extend(std::iter::repeat_n(' ', width));
    match value {
        Value::Object(map) if !map.is_empty() => {
            for (nth, (key, member)) in ordered(map).enumerate() {
                pad(out, if nth == 0 { 0 } else { indent });
                path.0.push(Step::field(key));
                let key = string(key);
                // A plain key may be at most 1,024 characters long.
                if key.len() > 1000 {
                    let _ = writeln!(out, "? {key}");
                    pad(out, indent);
                } else {
                    out.push_str(&key);
                }
                let (gap, inner) = match member {
                    Value::Object(inner) if !inner.is_empty() => (":\n", indent + 2),
                    Value::Array(inner) if !inner.is_empty() => (":\n", indent),
                    _ => (": ", indent + 2),
                };
                out.push_str(gap);
                pad(out, if gap == ": " { 0 } else { inner });
                write_node(out, member, inner, path, note);
                path.0.pop();
            }
        }
        Value::Array(list) if !list.is_empty() => {
            for (nth, item) in list.iter().enumerate() {
                pad(out, if nth == 0 { 0 } else { indent });
                out.push_str("- ");
                path.0.push(Step::Index(nth));
                write_node(out, item, indent + 2, path, note);
                path.0.pop();
            }
        }
        Value::String(text) if let Some(header) = block_header(text) => {
            out.push_str(header);
            end_line(out, note(path));
            for line in text.split_terminator('\n') {
                pad(out, if line.is_empty() { 0 } else { indent.max(2) });
                let _ = writeln!(out, "{line}");
            }
        }
        scalar => {
            out.push_str(&inline(scalar));
            end_line(out, note(path));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::yaml::load_first;
    use fastrand::Rng;

    fn any_text(rng: &mut Rng) -> String {
        const PARTS: [&str; 24] = [
            "a", "yes", "0644", "1e3", " ", "\n", "\t", ":", "#", "-", "'", "\"", "\\", "é", "\u{85}", "\u{1b}", "[",
            "}", ",", "~", "<<", "---", "?", "\r",
        ];
        (0..rng.usize(..5)).map(|_| PARTS[rng.usize(..PARTS.len())]).collect()
    }

    fn any_value(rng: &mut Rng, depth: u8) -> Value {
        match rng.u8(..if depth == 0 { 5 } else { 8 }) {
            0 => [Value::Null, true.into(), rng.i64(..).into(), 0.25.into()][rng.usize(..4)].clone(),
            1..5 => any_text(rng).into(),
            5 => (0..rng.u8(..4)).map(|_| any_value(rng, depth - 1)).collect(),
            _ => Value::Object((0..rng.u8(..4)).map(|_| (any_text(rng), any_value(rng, depth - 1))).collect()),
        }
    }

    #[test]
    fn what_is_printed_reads_back_the_same() {
        for seed in 0..5000 {
            let value = any_value(&mut Rng::with_seed(seed), 3);
            for text in [document(&value), annotated(&value, &|_| Some("note".into())), inline(&value)] {
                assert_eq!(load_first(&text).as_ref(), Ok(&value), "seed {seed}:\n{text}");
            }
        }
    }
}
