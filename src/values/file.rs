//! Reads the bytes of a values file as a given Helm does.

use super::{Error, origin::Source, tree::Table};
use crate::model::helm_behaviour::HelmBehaviour;
use crate::object::Value;
use crate::yaml::{self, Lines};

/// The size of the buffer through which Helm 4 reads lines.
const LINE_BUFFER: usize = 4096;

pub fn read(bytes: &[u8], source: Source, helm: &HelmBehaviour) -> Result<Table, Error> {
    let file = source.to_string();
    parse(bytes, source, helm).map_err(|fault| Error::File {
        file,
        line: fault.line,
        problem: fault.problem,
    })
}

fn fault(line: usize, problem: &str) -> yaml::Error {
    yaml::Error { line, problem: problem.to_owned() }
}

fn parse(bytes: &[u8], source: Source, helm: &HelmBehaviour) -> Result<Table, yaml::Error> {
    if helm.merges_documents && bytes.starts_with(b"\xff\xfe") {
        return Err(fault(1, "Helm 4 cannot read UTF-16; save the file as UTF-8"));
    }
    let text = yaml::decode(bytes)?;
    let (origin, merged) = (source.into(), Table::default());
    let parts =
        if helm.merges_documents { cut(&text, helm)? } else { vec![(0, text.into_owned())] };
    for (lines_above, part) in parts {
        let (value, mut lines) =
            load_map(&part).map_err(|error| fault(error.line + lines_above, &error.problem))?;
        move_down(&mut lines, lines_above);
        merged.overlay(&Table::decoded(&value, &origin, Some(&lines)));
    }
    Ok(merged)
}

/// The first document, which must be a map or empty.
pub fn load_map(text: &str) -> Result<(Value, Lines), yaml::Error> {
    let error = match yaml::load_first_with_lines(text) {
        Ok(loaded @ (Value::Object(_) | Value::Null, _)) => return Ok(loaded),
        Ok((_, lines)) => fault(lines.line, "the file must hold a map, as in `key: value`"),
        Err(error) => error,
    };
    Err(unseen_cause(text, error.line).unwrap_or(error))
}

/// The parser's words do not help with what pasting leaves behind, on the line that it names or the
/// one above.
fn unseen_cause(text: &str, faulty: usize) -> Option<yaml::Error> {
    text.lines().zip(1..).take(faulty).skip(faulty.saturating_sub(2)).find_map(|(line, number)| {
        let content = line.trim_start_matches(' ');
        let cause = match content.chars().next()? {
            '\t' if number == faulty => "YAML is indented with spaces, not tabs",
            '`' if line.starts_with("```") => "this is a Markdown fence, not YAML",
            first if first == '\u{a0}' || content.contains(":\u{a0}") => {
                "a no-break space stands where YAML needs a space"
            }
            _ => return None,
        };
        Some(fault(number, cause))
    })
}

fn move_down(lines: &mut Lines, by: usize) {
    lines.line += by;
    for child in lines.children.values_mut() {
        move_down(child, by);
    }
}

/// Cuts the text at its `---` lines without parsing it. Each part comes with the number of lines
/// above it.
fn cut(text: &str, helm: &HelmBehaviour) -> Result<Vec<(usize, String)>, yaml::Error> {
    let (mut parts, mut part) = (Vec::new(), (0, String::new()));
    for (line, number) in text.split_inclusive('\n').zip(1..) {
        if helm.loses_full_last_line && !line.ends_with('\n') && line.len() % LINE_BUFFER == 0 {
            break;
        }
        match line.strip_prefix("---").map(str::trim) {
            Some(rest) if !rest.is_empty() && !rest.starts_with('#') => {
                return Err(fault(number, "Helm 4 allows only a comment after `---`"));
            }
            Some(_) if !part.1.is_empty() => {
                parts.push(std::mem::replace(&mut part, (number, String::new())))
            }
            _ => part.1.extend([line.strip_suffix('\n').unwrap_or(line), "\n"]),
        }
    }
    parts.push(part);
    Ok(parts)
}
