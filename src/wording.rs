//! Counts and lists as sentences have them, and text that stays text in a terminal or a shell.

use crate::yaml::print::is_unprintable;
use std::borrow::Cow;

/// A number with its noun: `1 field`, `1,200 fields`.
pub fn count(number: usize, noun: &str) -> String {
    let mut digits = number.to_string();
    for at in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(at, ',');
    }
    format!("{digits} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The form of a verb that goes with a number of things.
pub fn verb(number: usize, one: &'static str, many: &'static str) -> &'static str {
    if number == 1 { one } else { many }
}

/// As many of the names as fit in `room` characters, and the number of the others.
pub fn some_of(names: impl IntoIterator<Item = impl ToString>, room: usize) -> String {
    let names: Vec<String> = names.into_iter().map(|name| name.to_string()).collect();
    let mut used = 0;
    let fits = |name: &&String| {
        used += name.len() + 2;
        used <= room
    };
    let shown = names.iter().take_while(fits).count().max(1);
    first_of(&names, shown)
}

/// The first `shown` names, and the number of the others.
pub fn first_of(names: &[String], shown: usize) -> String {
    match names.len().saturating_sub(shown) {
        0 => names.join(", "),
        more => format!("{} and {more} more", names[..shown].join(", ")),
    }
}

/// Spells out every character that a terminal would act on, or that would start a new line.
pub fn visible(text: &str) -> Cow<'_, str> {
    let is_hostile = |c| c != '\t' && is_unprintable(c);
    if !text.contains(is_hostile) {
        return Cow::Borrowed(text);
    }
    let mut out = String::with_capacity(text.len());
    for c in text.chars() {
        if is_hostile(c) { out.extend(c.escape_default()) } else { out.push(c) }
    }
    Cow::Owned(out)
}

/// The same for a message of several lines. Errors quote charts, servers and Helm.
pub fn visible_lines(text: &str) -> String {
    text.split('\n').map(visible).collect::<Vec<_>>().join("\n")
}

/// One word of a shell command, quoted where it has to be.
pub fn shell_word(text: &str) -> String {
    let text = visible(text);
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_./=:".contains(c);
    if !text.is_empty() && text.chars().all(is_plain) {
        return text.into_owned();
    }
    // Only a NUL cannot be quoted, and `visible` has spelt that out.
    shlex::try_quote(&text).map(Cow::into_owned).unwrap_or_default()
}
