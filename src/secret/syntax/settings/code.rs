//! Strings that a program passes along with a credential's name.

use super::reader::{Name, Reader, within_reach};
use crate::secret::Place;

/// A string after one of these is the value, or the one to fall back on.
const BEFORE_A_STRING: [&str; 6] = ["||", "??", "?:", "or ", "<-", "->"];

/// Returns whether the name stands in a call or a tuple.
pub fn read<'a>(reader: &mut Reader<'_, 'a>, name: &Name<'a>) -> bool {
    let rest = name.after.trim_start();
    if read_fallback(reader, rest, name.place) || read_login(reader, name, rest) {
        return true;
    }
    if let Some(argument) = rest.strip_prefix('(') {
        // `setPassword("value")`.
        reader.judge_quoted(argument.trim_start(), name.place);
    } else if let Some(next) = rest.strip_prefix(',') {
        let opening = name.before.trim_end_matches(['"', '\'', '\\', ' ']);
        // `define("NAME", "value")` and Erlang's `{name, <<"value">>}`, but no list of names.
        let is_pair = opening.ends_with(if name.is_quoted { '(' } else { '{' });
        let place = if is_pair { name.place } else { Place::Doubtful };
        reader.judge_quoted(next.trim_start().trim_start_matches('<'), place);
    } else {
        return false;
    }
    true
}

/// `env.PASSWORD || "fallback"`.
pub fn read_fallback<'a>(reader: &mut Reader<'_, 'a>, rest: &'a str, place: Place) -> bool {
    let after = BEFORE_A_STRING.iter().find_map(|operator| rest.strip_prefix(operator));
    after.is_some_and(|after| reader.judge_quoted(after.trim_start(), place))
}

/// `auth("user", "password")`.
pub fn read_login<'a>(reader: &mut Reader<'_, 'a>, name: &Name<'a>, rest: &'a str) -> bool {
    let Some(arguments) = rest.strip_prefix('(') else { return false };
    let function = name.text.to_ascii_lowercase();
    if !["auth", "credentials", "credential", "authenticate"]
        .iter()
        .any(|ending| function.ends_with(ending))
    {
        return false;
    }
    match within_reach(arguments).find([',', ')']) {
        Some(end) => {
            arguments[end..].starts_with(',')
                && reader.judge_quoted(arguments[end + 1..].trim_start(), Place::Credential)
        }
        None => false,
    }
}
