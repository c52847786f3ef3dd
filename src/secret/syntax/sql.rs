//! The statements of SQL in which other words stand between a password and its name.

use super::extent;
use crate::secret::Place;
use crate::secret::names::place_under;
use crate::secret::search::Search;
use crate::secret::vocabulary::Vocabulary;

static OPENINGS: Vocabulary = Vocabulary::new("identified password insert");
/// How far after its opening a clause is read.
const REACH: usize = 400;

pub fn search(search: &mut Search) {
    let text = search.text;
    let mut done = 0;
    for opening in OPENINGS.finder().find_iter(text) {
        let rest = &text[opening.end()..];
        if opening.start() < done || !rest.starts_with(char::is_whitespace) {
            continue;
        }
        let clause = rest[..rest.floor_char_boundary(REACH)]
            .split(';')
            .next()
            .unwrap_or(rest)
            .to_ascii_uppercase();
        let after =
            |marker: &str| clause.find(marker).map(|at| rest[at + marker.len()..].trim_start());
        match text[opening.range()].to_ascii_uppercase().as_str() {
            "IDENTIFIED" => {
                if let Some(value) = after(" BY ").or_else(|| after(" AS ")) {
                    search_value(
                        search,
                        value,
                        clause.starts_with(" BY ") && text[opening.range()] == *"IDENTIFIED",
                    );
                }
            }
            "PASSWORD" if clause.starts_with(" FOR ") => {
                if let Some(value) = after("=") {
                    search_value(search, value, false);
                }
            }
            "INSERT" if clause.starts_with(" INTO ") => {
                if let (Some(columns), Some(rows)) = (after("("), after("VALUES")) {
                    let columns = columns[..columns.floor_char_boundary(REACH)]
                        .split(')')
                        .next()
                        .unwrap_or(columns);
                    let unread = search_rows(search, columns, rows);
                    done = search.span_of(unread).start;
                }
            }
            _ => {}
        }
    }
}

/// Oracle takes a password without quotes. In a sentence, such a word is no password.
fn search_value(search: &mut Search, rest: &str, is_statement: bool) {
    let rest = &rest[..rest.floor_char_boundary(REACH)];
    let word = extent::word(rest, None, None);
    let (value, place) = match extent::quoted(rest) {
        Some(value) => (value, Place::Credential),
        None if is_statement && !matches!(word, "RANDOM" | "PASSWORD") => (word, Place::Credential),
        None => (word, Place::Doubtful),
    };
    search.judge(search.span_of(value), place);
}

/// Judges each string in the rows of an `INSERT` by its column. Returns what follows the statement.
fn search_rows<'a>(search: &mut Search, columns: &str, mut rest: &'a str) -> &'a str {
    let places: Vec<Place> = columns.split(',').map(place_under).collect();
    let (mut depth, mut column) = (0, 0);
    while let Some(next) = rest.chars().next() {
        match next {
            ';' => break,
            '(' => depth += 1,
            ')' if depth == 1 => (depth, column) = (0, 0),
            ')' => depth -= 1,
            ',' if depth == 1 => column += 1,
            '\'' => {
                let Some(value) = extent::quoted(rest) else { break };
                search.judge(
                    search.span_of(value),
                    places.get(column).copied().unwrap_or(Place::Ordinary),
                );
                rest = &rest[search.span_of(value).end - search.span_of(rest).start..];
            }
            _ => {}
        }
        rest = &rest[rest.ceil_char_boundary(1)..];
    }
    rest
}
