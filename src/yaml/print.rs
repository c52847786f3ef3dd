//! Prints values as YAML that reads back the same, with no raw control character in it.

use super::resolve::{self, Plain};
use crate::object::{FieldPath, Map, PathStep, Value};

/// A character that YAML forbids or reads as a line break, or that a terminal would act on.
pub fn is_unprintable(c: char) -> bool {
    let is_separator = matches!(c, '\u{2028}' | '\u{2029}');
    let is_no_character = matches!(c, '\u{feff}' | '\u{fffe}' | '\u{ffff}');
    let changes_direction = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    c.is_control() || is_separator || is_no_character || changes_direction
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
            c if is_unprintable(c) => out.push_str(&format!("\\u{:04x}", u32::from(c))),
            c => out.push(c),
        }
    }
    out.push('"');
    out
}

/// A string or key on one line, quoted only where it must be.
pub fn string(text: &str) -> String {
    let opens_syntax =
        text.starts_with(|c| "[]{},#&*!|>'\"%@`?: ".contains(c)) || text.starts_with("- ");
    let is_syntax =
        matches!(text, "-" | "<<") || text.starts_with("---") || text.starts_with("...");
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
    match value {
        Value::String(text) => string(text),
        _ => flow(value),
    }
}

fn flow(value: &Value) -> String {
    match value {
        Value::String(text) => flow_string(text),
        Value::Array(list) => format!("[{}]", list.iter().map(flow).collect::<Vec<_>>().join(", ")),
        Value::Object(map) => {
            let members: Vec<_> = ordered(map)
                .map(|(key, value)| format!("{}: {}", flow_string(key), flow(value)))
                .collect();
            format!("{{{}}}", members.join(", "))
        }
        other => other.to_string(),
    }
}

/// Inside brackets or braces, more characters are syntax.
fn flow_string(text: &str) -> String {
    if text.contains(|c| ",[]{}:?".contains(c)) { quoted(text) } else { string(text) }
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
    let first = FIRST.iter().filter_map(|key| map.get_key_value(key));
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
    let mut writer = BlockWriter { out: String::new(), path: FieldPath::default(), note };
    writer.value(value, 0);
    writer.out
}

const COMMENT_COLUMN: usize = 48;
/// YAML allows a key without `?` only up to 1,024 characters.
const LONGEST_SIMPLE_KEY: usize = 1000;

/// Each method starts at the cursor, which already stands in column `indent`, and ends its line.
struct BlockWriter<'a> {
    out: String,
    /// Leads to the value being written.
    path: FieldPath,
    note: Note<'a>,
}

impl BlockWriter<'_> {
    fn value(&mut self, value: &Value, indent: usize) {
        match value {
            Value::Object(map) if !map.is_empty() => self.map(map, indent),
            Value::Array(list) if !list.is_empty() => self.list(list, indent),
            Value::String(text) if let Some(header) = block_header(text) => {
                self.block(header, text, indent)
            }
            _ => {
                self.out.push_str(&inline(value));
                self.end_line();
            }
        }
    }

    fn map(&mut self, map: &Map, indent: usize) {
        for (nth, (key, member)) in ordered(map).enumerate() {
            if nth > 0 {
                self.pad(indent);
            }
            self.key(key, indent);
            // A list's dashes stand under its key, as kubectl prints them.
            let (is_nested, inner) = match member {
                Value::Object(map) if !map.is_empty() => (true, indent + 2),
                Value::Array(list) if !list.is_empty() => (true, indent),
                _ => (false, indent + 2),
            };
            if is_nested {
                self.out.push('\n');
                self.pad(inner);
            } else {
                self.out.push(' ');
            }
            self.path.0.push(PathStep::field(key));
            self.value(member, inner);
            self.path.0.pop();
        }
    }

    /// Leaves the cursor after the colon.
    fn key(&mut self, key: &str, indent: usize) {
        let key = string(key);
        if key.len() > LONGEST_SIMPLE_KEY {
            self.out.push_str(&format!("? {key}\n"));
            self.pad(indent);
        } else {
            self.out.push_str(&key);
        }
        self.out.push(':');
    }

    fn list(&mut self, list: &[Value], indent: usize) {
        for (nth, item) in list.iter().enumerate() {
            if nth > 0 {
                self.pad(indent);
            }
            self.out.push_str("- ");
            self.path.0.push(PathStep::Index(nth));
            self.value(item, indent + 2);
            self.path.0.pop();
        }
    }

    fn block(&mut self, header: &str, text: &str, indent: usize) {
        self.out.push_str(header);
        self.end_line();
        for line in text.split_terminator('\n') {
            if !line.is_empty() {
                self.pad(indent.max(2));
            }
            self.out.push_str(line);
            self.out.push('\n');
        }
    }

    fn end_line(&mut self) {
        if let Some(comment) = (self.note)(&self.path) {
            let used = self.out.chars().rev().take_while(|c| *c != '\n').count();
            self.pad(COMMENT_COLUMN.saturating_sub(used));
            self.out.push_str("  # ");
            self.out.push_str(&comment);
        }
        self.out.push('\n');
    }

    fn pad(&mut self, width: usize) {
        self.out.extend(std::iter::repeat_n(' ', width));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::yaml::load_first;
    use fastrand::Rng;

    fn any_text(rng: &mut Rng) -> String {
        const PARTS: [&str; 24] = [
            "a", "yes", "0644", "1e3", " ", "\n", "\t", ":", "#", "-", "'", "\"", "\\", "é",
            "\u{85}", "\u{1b}", "[", "}", ",", "~", "<<", "---", "?", "\r",
        ];
        (0..rng.usize(..5)).map(|_| PARTS[rng.usize(..PARTS.len())]).collect()
    }

    fn any_value(rng: &mut Rng, depth: u8) -> Value {
        match rng.u8(..if depth == 0 { 5 } else { 8 }) {
            0 => {
                [Value::Null, true.into(), rng.i64(..).into(), 0.25.into()][rng.usize(..4)].clone()
            }
            1..5 => any_text(rng).into(),
            5 => (0..rng.u8(..4)).map(|_| any_value(rng, depth - 1)).collect(),
            _ => Value::Object(
                (0..rng.u8(..4)).map(|_| (any_text(rng), any_value(rng, depth - 1))).collect(),
            ),
        }
    }

    #[test]
    fn what_is_printed_reads_back_the_same() {
        for seed in 0..5000 {
            let value = any_value(&mut Rng::with_seed(seed), 3);
            for text in
                [document(&value), annotated(&value, &|_| Some("note".into())), inline(&value)]
            {
                assert_eq!(load_first(&text).as_ref(), Ok(&value), "seed {seed}:\n{text}");
            }
        }
    }
}
