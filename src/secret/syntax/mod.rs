//! Finds credentials by their names inside a text, whatever its language.
//!
//! Nothing says which language a text is in, so each reader takes what it understands. `settings`
//! knows the shapes that most languages share, and `document` the structure of YAML, JSON and XML.

mod commands;
mod document;
mod extent;
mod records;
mod settings;
mod sql;
mod xml;

use super::search::Search;
use crate::yaml::located;
use serde::de::IgnoredAny;

pub fn search(search: &mut Search) {
    let text = search.text;
    let earlier = search.found.len();
    let names_a_credential = settings::search(search);
    commands::search(search);
    records::search(search);
    sql::search(search);
    // Parsing costs more than all the rest, and most texts need none.
    if !names_a_credential && !text.contains("stringData") && search.found.len() == earlier {
        return;
    }
    let is_bracketed = text.trim_start().starts_with(['{', '[']);
    if is_bracketed && serde_json::from_str::<IgnoredAny>(text).is_ok() {
        // JSON has no comments and no doubtful ends, so its structure alone is exact.
        let guessed = search.found.split_off(earlier);
        if !document::search_json(search) {
            search.found.extend(guessed);
        }
        return;
    }
    if is_bracketed || text.contains(": ") || text.contains(":\n") || text.contains(":\r") {
        document::search(search, &located::read(text));
    }
    if text.contains("</") || text.contains("/>") {
        document::search(search, &[xml::read(text)]);
    }
}
