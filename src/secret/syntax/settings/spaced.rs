//! `name value`, which must be told from a sentence about passwords.

use super::reader::{Name, Reader, within_reach};
use super::structure;
use crate::secret::Place;
use crate::secret::names::{is_english, place_under};
use crate::secret::shape::{is_reference, is_scheme, is_switch};
use crate::secret::syntax::extent;

pub fn read<'a>(reader: &mut Reader<'_, 'a>, name: &Name<'a>) {
    let rest = name.after.trim_start();
    // The end of a path, an XML tag, a template's `.Values.password`, or the end of a sentence.
    let is_no_setting =
        name.before.ends_with(['/', '<']) || name.text.starts_with('.') || name.text.ends_with('.');
    if is_no_setting || rest.len() == name.after.len() {
        return;
    }
    if rest.starts_with('{') && structure::opens_collection(rest) {
        structure::read(reader, name, rest);
        return;
    }
    // `kubectl get secret "web"` names a Secret.
    let follows_word = name.before.trim_end().ends_with(char::is_alphabetic);
    let names_object = follows_word && is_english(name.text) && name.place != Place::Credential;
    if reader.judge_quoted(rest, if names_object { Place::Doubtful } else { name.place }) {
        return;
    }
    let is_variable = name.before.ends_with('$') && !name.before.ends_with("set $");
    if !is_variable
        && !rest.starts_with(['-', '<', '>', '|', '&', '}', ')', ']'])
        && let Some((value, place)) = bare_value(name, rest, reader.open_quote)
    {
        reader.judge(value, place);
    }
}

/// The value without quotes that the rest of the line starts with, and how sure its place is.
fn bare_value<'a>(name: &Name, rest: &'a str, enclosing: Option<u8>) -> Option<(&'a str, Place)> {
    let near = within_reach(rest);
    let words = near.split_ascii_whitespace().take_while(|word| *word != "#").take(3).count();
    let first = extent::word(near, enclosing, None);
    let is_password = name.place == Place::Credential;
    // `export A_TOKEN B_TOKEN` lists names, and SQL has `caching_sha2_password BY`.
    let is_name = !name.opens_line
        && !name.is_flag()
        && first.contains('_')
        && place_under(first) != Place::Ordinary;
    if (is_name && !first.contains(char::is_lowercase))
        || first.eq_ignore_ascii_case("by")
        || first.eq_ignore_ascii_case("as")
    {
        return None;
    }
    // `Authorization Bearer value`, where the space may be escaped.
    if let Some((scheme, _)) = near.split_once(' ')
        && is_scheme(scheme.trim_end_matches('\\'))
        && is_password
        && words == 2
    {
        return Some((
            extent::word(rest[scheme.len()..].trim_start(), enclosing, None),
            name.place,
        ));
    }
    // `auth user:password`.
    if words == 1 && first.contains(':') && name.text.to_ascii_lowercase().ends_with("auth") {
        return Some((first, Place::Likely));
    }
    if !name.place.holds_credentials() {
        return (name.opens_line || name.is_flag()).then_some((first, name.place));
    }

    let is_technical = !is_english(name.text);
    let is_setting =
        !name.is_in_comment && enclosing.is_none() && (name.opens_line || is_technical);
    // `login app password value`, as netrc and HAProxy have it.
    let follows_user = is_password
        && matches!(name.before.trim_end().rsplit(' ').nth(1), Some("login" | "user" | "username"));
    if name.is_flag() || (is_setting && name.opens_line && is_technical && words == 1) {
        Some((extent::word(rest, enclosing, None), name.place))
    } else if follows_user || (is_setting && words == 1) {
        Some((
            extent::word(rest, enclosing, None),
            if is_password { Place::Likely } else { name.place },
        ))
    } else if is_setting && is_technical && is_password && (words == 2 || name.opens_line) {
        // `auth-pass GROUP password`, or a password with spaces.
        let is_literal = !is_switch(first) && !is_reference(first);
        is_literal.then_some((rest.trim_end().trim_end_matches(';'), Place::Likely))
    } else {
        Some((first.trim_end_matches(['.', ')', '!', '?']), Place::Doubtful))
    }
}
