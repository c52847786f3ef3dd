//! Reads the bytes of a values file as a given Helm does.

use super::{Error, origin::Source, rules::Rules, tree::Table};
use crate::yaml;
use serde_json::Value;
use std::borrow::Cow;

/// The size of the buffer through which Helm 4 reads lines.
const LINE_BUFFER: usize = 4096;

/// UTF-8, or UTF-16 if a byte order mark says so.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, yaml::Error> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    match text.find(|c| c == '\0' || (malformed && c == char::REPLACEMENT_CHARACTER)) {
        Some(at) => Err(fault(text[..at].matches('\n').count() + 1, "the text is not UTF-8; save the file as UTF-8")),
        None => Ok(text),
    }
}

pub fn read(bytes: &[u8], source: Source, rules: &Rules) -> Result<Table, Error> {
    let file = source.to_string();
    parse(bytes, source, rules).map_err(|fault| Error::File { file, line: fault.line, problem: fault.problem })
}

fn fault(line: usize, problem: &str) -> yaml::Error {
    yaml::Error { line, problem: problem.to_owned() }
}

fn parse(bytes: &[u8], source: Source, rules: &Rules) -> Result<Table, yaml::Error> {
    if rules.merges_documents && bytes.starts_with(b"\xff\xfe") {
        return Err(fault(1, "Helm 4 cannot read UTF-16; save the file as UTF-8"));
    }
    let text = decode(bytes)?;
    let (origin, merged) = (source.into(), Table::default());
    for document in if rules.merges_documents { cut(&text, rules)? } else { vec![text.as_ref().into()] } {
        match yaml::load_first_with_lines(&document)? {
            (value @ (Value::Object(_) | Value::Null), lines) => {
                merged.overlay(&Table::decoded(&value, &origin, Some(&lines)))
            }
            (_, lines) => return Err(fault(lines.line, "values must be a map, as in `key: value`")),
        }
    }
    Ok(merged)
}

/// Cuts the text at its `---` lines without parsing it. Blank lines before each part keep its line numbers.
fn cut<'a>(text: &'a str, rules: &Rules) -> Result<Vec<Cow<'a, str>>, yaml::Error> {
    let mut parts = Vec::new();
    let (mut part, mut is_empty) = (String::new(), true);
    for (at, line) in text.split_inclusive('\n').enumerate() {
        if rules.loses_full_last_line && !line.ends_with('\n') && line.len() % LINE_BUFFER == 0 {
            break;
        }
        match line.strip_prefix("---").map(str::trim) {
            Some(rest) if !rest.is_empty() && !rest.starts_with('#') => {
                return Err(fault(at + 1, "Helm 4 allows only a comment after `---`"));
            }
            Some(_) if !is_empty => {
                parts.push(std::mem::replace(&mut part, "\n".repeat(at + 1)).into());
                is_empty = true;
            }
            _ => {
                part.extend([line.strip_suffix('\n').unwrap_or(line), "\n"]);
                is_empty = false;
            }
        }
    }
    parts.push(part.into());
    Ok(parts)
}
