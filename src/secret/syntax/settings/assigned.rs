//! `name = value`, `name: value` and the other operators.

use super::reader::{Name, Reader, within_reach};
use super::{code, structure};
use crate::secret::Place;
use crate::secret::names::is_english;
use crate::secret::shape::{is_measure, is_reference, is_scheme, is_switch};
use crate::secret::syntax::extent;

const OPERATORS: [&str; 10] = ["===", "==", "!=", "=>", ":=", "?=", "+=", "||=", "=", ":"];

struct Assignment<'n, 'a> {
    name: &'n Name<'a>,
    operator: &'static str,
    /// The line after the operator and its spaces.
    rest: &'a str,
    /// No space follows the operator.
    is_tight: bool,
    /// The quote around the whole assignment.
    enclosing: Option<u8>,
}

/// Returns whether an operator follows the name.
pub fn read<'a>(reader: &mut Reader<'_, 'a>, name: &Name<'a>) -> bool {
    let after = name.after.trim_start();
    let Some(operator) = OPERATORS.into_iter().find(|operator| after.starts_with(operator)) else {
        return false;
    };
    let rest = after[operator.len()..].trim_start();
    if reader.judge_quoted(rest, name.place)
        || code::read_login(reader, name, rest)
        || structure::read(reader, name, rest)
    {
        return true;
    }
    let is_tight = operator.len() + rest.len() == after.len();
    let assignment = Assignment { name, operator, rest, is_tight, enclosing: reader.open_quote };
    let first = extent::word(within_reach(rest), assignment.enclosing, assignment.separator());
    let place = assignment.place(first);
    if !place.holds_credentials() {
        reader.judge(first.trim_end_matches([')', ']', '}']), place);
    } else if !first.is_empty() && is_reference(first) {
        // A reference may have a fallback, within it or after it.
        reader.judge(first, place);
        code::read_fallback(reader, rest[first.len()..].trim_start(), place);
    } else if !assignment.is_switched(first) && !assignment.passes_a_variable(first) {
        reader.judge(assignment.value(reader.onward(rest), first), place);
    }
    true
}

impl<'a> Assignment<'_, 'a> {
    /// The name's place, unless the operator may mean something else than an assignment.
    fn place(&self, first: &str) -> Place {
        let name = self.name;
        let is_doubtful = match self.operator {
            "===" | "==" | "!=" => true,
            // `vault-token:1.2` is an image, `token:8200` a host, and `secret:read` a scope.
            ":" if self.is_tight && !name.is_quoted => {
                if self.rest.starts_with(['/', ':']) || name.before.ends_with('/') {
                    return Place::Ordinary;
                }
                // OpenSSL takes `pass:value`.
                is_measure(first) || !(name.opens_line || name.text == "pass")
            }
            // `cannot read the token: no such file`.
            ":" => {
                let follows_word = name
                    .before
                    .strip_suffix(' ')
                    .is_some_and(|before| before.ends_with(char::is_alphabetic));
                follows_word
                    && is_english(name.text)
                    && !name.text.eq_ignore_ascii_case("authorization")
            }
            // In `run PASSWORD= command`, the value is empty.
            "=" => !self.is_tight && name.after.starts_with('=') && !name.opens_line,
            _ => false,
        };
        if is_doubtful { Place::Doubtful } else { name.place }
    }

    /// What parts the settings of a query or a connection string.
    fn separator(&self) -> Option<u8> {
        match self.name.before.bytes().next_back()? {
            b'?' => Some(b'&'),
            separator @ (b'&' | b';' | b',') => Some(separator),
            _ => None,
        }
    }

    /// Whether the value has its line to itself, and so may hold spaces.
    fn takes_the_line(&self) -> bool {
        let is_shell = self.operator == "="
            && self.is_tight
            && (self.name.is_flag() || !self.name.text.contains(char::is_lowercase));
        let is_command =
            is_shell && (within_reach(self.rest).contains(" -") || self.rest.ends_with(" \\"));
        self.name.opens_line && self.enclosing.is_none() && !is_command
    }

    fn is_switched(&self, first: &str) -> bool {
        let others = self.rest[first.len()..].trim_start();
        is_switch(first) && !(self.takes_the_line() && others.starts_with(char::is_alphanumeric))
    }

    /// `self.password = password` and `login(password=password)`.
    fn passes_a_variable(&self, first: &str) -> bool {
        let (owner, field) = self.name.text.rsplit_once('.').unwrap_or(("", self.name.text));
        let is_code =
            matches!(owner, "self" | "this") || self.name.before.trim_end().ends_with(['(', ',']);
        is_code && first.trim_end_matches(')') == field
    }

    /// The whole value, given the text from its start on and its first word.
    fn value(&self, onward: &'a str, first: &str) -> &'a str {
        if self.takes_the_line() {
            return extent::continued(onward);
        }
        // A header, or a whole argument in quotes.
        if let Some(quote) = self.enclosing
            && (self.operator == ":" || self.name.before.ends_with(['"', '\'']))
        {
            return extent::until_closed(self.rest, quote);
        }
        let rest = if is_scheme(first) { self.rest[first.len()..].trim_start() } else { self.rest };
        extent::word(rest, self.enclosing, self.separator())
    }
}
