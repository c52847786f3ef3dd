//! Values that are blocks, lists, maps or sections, in a text that no parser reads.

use super::reader::{Name, Reader, is_name_part};
use crate::secret::syntax::extent;

/// `[credentials]`. Returns whether the name heads a section.
pub fn read_section<'a>(reader: &mut Reader<'_, 'a>, name: &Name<'a>) -> bool {
    let is_heading = name.before.trim_start() == "[" && name.after.trim_start().is_empty();
    if is_heading && name.place.holds_credentials() && !reader.is_in_group(name.text) {
        let onward = reader.onward(name.after);
        reader.open_group(onward.split("\n[").next().unwrap_or(onward));
    }
    is_heading
}

/// Returns whether the rest of the line opens a structure.
pub fn read<'a>(reader: &mut Reader<'_, 'a>, name: &Name<'a>, rest: &'a str) -> bool {
    let onward = reader.onward(rest);
    let is_credential = name.place.holds_credentials();
    let opens_group = is_credential && !reader.is_in_group(name.text);
    if rest.is_empty() || rest.starts_with("# ") {
        if opens_group && name.opens_line {
            reader.open_group(extent::block(onward, name.before.len()));
        }
    } else if rest.starts_with(['|', '>']) && rest.trim_end().len() <= 3 {
        if is_credential {
            reader.judge(extent::block(onward, name.before.len()), name.place);
        }
    } else if is_credential && let Some(body) = extent::here_document(onward) {
        reader.judge(body, name.place);
    } else if !opens_collection(rest) {
        return false;
    } else if opens_group {
        let members = extent::bracketed(onward);
        reader.open_group(members);
        if rest.starts_with('[') {
            read_strings(reader, name, members);
        }
    }
    true
}

/// The strings of a list have no names of their own to go by.
fn read_strings<'a>(reader: &mut Reader<'_, 'a>, name: &Name<'a>, mut list: &'a str) {
    while let Some(item) = extent::quoted(list.trim_start()) {
        reader.judge(item, name.place);
        let read = reader.onward(list).len() - reader.onward(item).len() + item.len();
        let Some((_, rest)) = list[read..].split_once(',') else { break };
        list = rest;
    }
}

/// Whether a bracket opens a list or a map, and is not the first character of a password.
pub fn opens_collection(rest: &str) -> bool {
    let Some(inner) = rest.strip_prefix(['[', '{']) else { return false };
    let after_word = &inner[inner.bytes().take_while(is_name_part).count()..];
    inner.is_empty()
        || inner.starts_with([' ', '\t', '"', '\'', '\\', ']', '}'])
        || rest.starts_with("[{")
        || after_word.starts_with(": ")
        || after_word.starts_with(", ")
}
