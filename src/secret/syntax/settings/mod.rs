//! Finds a credential's name in a text, and the value that is given to it.
//!
//! Most languages write a setting in one of a few shapes: `name = value` with some operator
//! (`assigned`), `name value` (`spaced`), or a call such as `define("name", "value")` (`code`).

mod assigned;
mod code;
mod reader;
mod spaced;
mod structure;

use super::extent;
use crate::secret::Place;
use crate::secret::search::Search;
use crate::secret::shape::{is_reference, substitution_length};
use reader::{Name, Reader};

/// Returns whether the text names a credential at all.
pub fn search(search: &mut Search) -> bool {
    let mut reader = Reader::new(search);
    let mut names_a_credential = false;
    while let Some(name) = reader.next_name() {
        names_a_credential |=
            name.place != Place::Doubtful || name.text.eq_ignore_ascii_case("key");
        read_setting(&mut reader, &name);
    }
    names_a_credential
}

fn read_setting<'a>(reader: &mut Reader<'_, 'a>, name: &Name<'a>) {
    if name.before.ends_with("${") {
        return read_variable(reader, name);
    }
    let is_read = structure::read_section(reader, name)
        || assigned::read(reader, name)
        || read_pair(reader, name)
        || code::read(reader, name);
    if !is_read {
        spaced::read(reader, name);
    }
}

/// `${PASSWORD:-fallback}`.
fn read_variable<'a>(reader: &mut Reader<'_, 'a>, name: &Name<'a>) {
    let onward = reader.onward(&name.before[name.before.len() - "${".len()..]);
    if let Some(length) = substitution_length(onward)
        && is_reference(&onward[..length])
    {
        reader.judge(&onward[..length], name.place);
    }
}

/// `name: PASSWORD` with a `value` after it, for the texts that no parser reads.
fn read_pair<'a>(reader: &mut Reader<'_, 'a>, name: &Name<'a>) -> bool {
    let is_filler = |c: char| c.is_whitespace() || "\"'\\,;:=".contains(c);
    let label = name.before.trim_end_matches(is_filler);
    if !["name", "Name", "key"].iter().any(|word| label.ends_with(word)) {
        return false;
    }
    let next = reader.onward(name.after).trim_start_matches(is_filler);
    let Some(rest) = next.strip_prefix("value") else { return false };
    let Some(rest) = rest.trim_start_matches(['"', '\'', '\\', ' ']).strip_prefix([':', '='])
    else {
        return false;
    };
    let is_on_own_line = next.len() < reader.onward(name.after).len() - name.after.len();
    let value = reader.move_to(rest).trim_start();
    if !reader.judge_quoted(value, name.place) {
        let value = if is_on_own_line { value.trim_end() } else { extent::word(value, None, None) };
        reader.judge(value, name.place);
    }
    true
}
