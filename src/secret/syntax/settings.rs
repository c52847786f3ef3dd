//! Finds a credential's name in a text, and the value that is given to it.
//!
//! Most languages write a setting in one of a few shapes: `name = value` with some operator,
//! `name value`, `call("name", "value")`, or a name and then a `value` beside it.

use super::extent;
use crate::secret::Place;
use crate::secret::names::{STEMS, is_english, place_under};
use crate::secret::shape::{is_measure, is_reference, is_scheme, is_switch, is_wordy, substitution_length};
use crate::secret::text::Search;
use std::ops::Range;

const OPERATORS: [&str; 10] = ["===", "==", "!=", "=>", ":=", "?=", "+=", "||=", "=", ":"];
/// In code, a string after one of these is the value, or the one to fall back on.
const BEFORE_A_STRING: [&str; 6] = ["||", "??", "?:", "or ", "<-", "->"];
/// A value that proves to be no secret is read again for the names in it. Reading no further than
/// this for a value that is likely none keeps the search linear.
const REACH: usize = 600;

/// Returns whether the text names a credential at all.
pub fn search(search: &mut Search) -> bool {
    let text = search.text;
    let mut reader =
        Reader { search, text, line: 0..0, opening_end: 0, read: 0, open_quote: None, group_end: 0, at: 0 };
    let mut names_a_credential = false;
    while let Some(name) = reader.next_name() {
        let place = reader.place_of(&name);
        if !matches!(place, Place::Ordinary | Place::Identifier | Place::KeyOwner) {
            names_a_credential |= place != Place::Doubtful || text[name.clone()].eq_ignore_ascii_case("key");
            reader.setting(name, place);
        }
    }
    names_a_credential
}

fn is_name_part(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.')
}

struct Reader<'s, 'a> {
    search: &'s mut Search<'a>,
    text: &'a str,
    /// The line of the latest name, without its newline.
    line: Range<usize>,
    /// The end of that line's indentation, comment mark or dash.
    opening_end: usize,
    /// How far that line has been read for quotes, and the one that is open there.
    read: usize,
    open_quote: Option<u8>,
    /// Up to here, the text is within a block or a section such as `credentials`.
    group_end: usize,
    /// Where the search for the next name starts.
    at: usize,
}

impl<'a> Reader<'_, 'a> {
    fn next_name(&mut self) -> Option<Range<usize>> {
        let bytes = self.text.as_bytes();
        let in_group = bytes.get(self.at..self.group_end).and_then(|rest| rest.iter().position(is_name_part));
        let hit = self.at + in_group.or_else(|| Some(STEMS.finder().find(&bytes[self.at..])?.start()))?;
        let start = hit - bytes[self.at..hit].iter().rev().take_while(|byte| is_name_part(byte)).count();
        self.at = hit + bytes[hit..].iter().take_while(|byte| is_name_part(byte)).count();
        Some(start..self.at)
    }

    fn place_of(&self, name: &Range<usize>) -> Place {
        let after = self.text[name.end..].trim_start_matches(['"', '\'', ' ']);
        let is_member = name.start < self.group_end && after.starts_with(['=', ':']) && !after.starts_with("://");
        match &self.text[name.clone()] {
            // Only the members beside it tell what this one is, and `document` sees those.
            "key" => Place::Doubtful,
            name if is_member => Place::Group.of_key(name, &|_| None),
            name => place_under(name),
        }
    }

    /// Brings the line and its open quote up to an offset.
    fn advance(&mut self, to: usize) {
        let bytes = self.text.as_bytes();
        if to >= self.line.end {
            let start = self.text[..to].rfind(['\n', '\r']).map_or(0, |newline| newline + 1);
            self.line = start..self.text[to..].find(['\n', '\r']).map_or(self.text.len(), |length| to + length);
            self.opening_end = start + bytes[start..].iter().take_while(|byte| b" \t-#;/".contains(byte)).count();
            (self.read, self.open_quote) = (start, None);
        }
        for at in self.read..to {
            let previous = if at > 0 { bytes[at - 1] } else { b' ' };
            match (self.open_quote, bytes[at]) {
                _ if previous == b'\\' => {}
                (Some(open), byte) if open == byte => self.open_quote = None,
                (None, quote @ (b'"' | b'\'')) if !previous.is_ascii_alphanumeric() => self.open_quote = Some(quote),
                _ => {}
            }
        }
        self.read = self.read.max(to);
    }

    fn setting(&mut self, name: Range<usize>, place: Place) {
        self.advance(name.start);
        let before = &self.text[self.line.start..name.start];
        let mut rest = &self.text[name.end..self.line.end];
        if before.ends_with("${") {
            return self.variable(name, place);
        }
        if before.ends_with('[') && rest.trim_end() == "]" && before.trim() == "[" {
            let section = self.text[name.end..].split("\n[").next().unwrap_or(rest);
            return self.open_group(section, place);
        }
        let mut is_quoted = false;
        if let Some(after) =
            ["\\\"", "\"", "'"].iter().find_map(|quote| rest.strip_prefix(quote).filter(|_| before.ends_with(quote)))
        {
            (rest, is_quoted) = (after, true);
            self.advance(self.search.span_of(rest).start);
        }
        rest = rest.strip_prefix(']').unwrap_or(rest);
        let spaced = rest.trim_start();
        if let Some(operator) = OPERATORS.iter().find(|operator| spaced.starts_with(**operator)) {
            self.assignment(name, operator, &spaced[operator.len()..], place, is_quoted);
            return;
        }
        if self.labels_a_value(&name, place) || self.fallback(spaced, place) || self.login(&name, spaced) {
            return;
        }
        if let Some(second) = spaced.strip_prefix(',').filter(|_| before.ends_with('{')) {
            // Erlang: `{password, <<"value">>}`.
            self.quoted_value(second.trim_start().trim_start_matches('<'), place);
        } else if let Some(argument) = spaced.strip_prefix(if is_quoted { ',' } else { '(' }) {
            // `define("NAME", "value")` and `setPassword("value")`, but no list of names.
            let is_call = !is_quoted || before.trim_end_matches(['"', '\'', '\\', ' ']).ends_with('(');
            self.quoted_value(argument.trim_start(), if is_call { place } else { Place::Doubtful });
        } else if spaced.len() < rest.len() && !before.ends_with(['/', '<']) {
            self.spaced(name, spaced, place);
        }
    }

    /// `env.PASSWORD || "fallback"`.
    fn fallback(&mut self, rest: &'a str, place: Place) -> bool {
        let after = BEFORE_A_STRING.iter().find_map(|operator| rest.strip_prefix(operator));
        after.is_some_and(|after| self.quoted_value(after.trim_start(), place))
    }

    /// `auth("user", "password")`.
    fn login(&mut self, name: &Range<usize>, rest: &'a str) -> bool {
        let name = self.text[name.clone()].to_ascii_lowercase();
        if !["auth", "credentials", "credential", "authenticate"].iter().any(|ending| name.ends_with(ending)) {
            return false;
        }
        let Some(arguments) = self.within_reach(rest).strip_prefix('(') else { return false };
        let Some((_, second)) = arguments.split(')').next().and_then(|pair| pair.split_once(',')) else { return false };
        let start = self.search.span_of(second.trim_start()).start;
        self.quoted_value(&self.text[start..self.line.end], Place::Credential)
    }

    /// `${PASSWORD:-fallback}`.
    fn variable(&mut self, name: Range<usize>, place: Place) {
        let start = name.start - "${".len();
        if let Some(length) = substitution_length(&self.text[start..])
            && is_reference(&self.text[start..start + length])
        {
            self.search.judge(start..start + length, place);
        }
    }

    /// `name: PASSWORD` with a `value` after it, where no parser reads the text.
    fn labels_a_value(&mut self, name: &Range<usize>, place: Place) -> bool {
        let is_filler = |c: char| c.is_whitespace() || "\"'\\,;:=".contains(c);
        let label = self.text[..name.start].trim_end_matches(is_filler);
        if !["name", "Name", "key"].iter().any(|word| label.ends_with(word)) {
            return false;
        }
        let Some(rest) = self.text[name.end..].trim_start_matches(is_filler).strip_prefix("value") else {
            return false;
        };
        let Some(rest) = rest.trim_start_matches(['"', '\'', '\\', ' ']).strip_prefix([':', '=']) else { return false };
        let start = self.search.span_of(rest).start;
        self.advance(start - 1);
        let value = self.text[start..self.line.end].trim_start();
        if !self.quoted_value(value, place) {
            let is_alone = self.line.start > name.start;
            self.judge(if is_alone { value.trim_end() } else { extent::word(value, None, None) }, place);
        }
        true
    }

    fn assignment(&mut self, name: Range<usize>, operator: &str, rest: &'a str, mut place: Place, is_quoted: bool) {
        let before = &self.text[self.line.start..name.start];
        let value = rest.trim_start();
        let is_tight = value.len() == rest.len();
        let opens_line = name.start <= self.opening_end + usize::from(is_quoted);
        let is_flag = self.text[name.clone()].starts_with('-');
        if self.quoted_value(value, place) || self.login(&name, value) || self.structure(&name, value, place) {
            return;
        }
        if operator.len() > 1 && operator.ends_with('=') && operator.starts_with(['=', '!']) {
            place = Place::Doubtful;
        } else if operator == ":" && is_tight && !is_quoted {
            // `vault-token:1.2` is an image, `token:8200` a host, and `secret:read` a scope.
            if rest.starts_with(['/', ':']) || before.ends_with('/') {
                return;
            }
            // OpenSSL takes `pass:value`.
            let is_setting = opens_line || &self.text[name.clone()] == "pass";
            if !is_setting || is_measure(extent::word(self.within_reach(value), None, None)) {
                place = Place::Doubtful;
            }
        } else if operator == ":" && !opens_line && before.ends_with(' ') && is_prose(before, &self.text[name.clone()])
        {
            place = Place::Doubtful;
        } else if operator == "=" && !is_tight && self.text.as_bytes()[name.end] == b'=' && !opens_line {
            // In `run PASSWORD= command`, the value is empty.
            place = Place::Doubtful;
        }

        let separator = before.bytes().next_back().filter(|byte| b"&?;,".contains(byte));
        let separator = separator.map(|byte| if byte == b'?' { b'&' } else { byte });
        let is_sure = matches!(place, Place::Credential | Place::SecretOrItsName | Place::Group | Place::Likely);
        let first = extent::word(self.within_reach(value), self.open_quote, separator);
        if is_switch(first) || (is_reference(first) && !first.is_empty()) || !is_sure {
            // A scheme may stand before a doubtful value, and a fallback within a reference.
            self.judge(first.trim_end_matches(|c| !is_sure && ")]}".contains(c)), place);
            self.fallback(value[first.len()..].trim_start(), place);
            return;
        }
        // In code, `self.password = password` and `login(password=password)` pass a variable on.
        let (owner, field) = self.text[name.clone()].rsplit_once('.').unwrap_or(("", &self.text[name.clone()]));
        if first.trim_end_matches(')') == field
            && (matches!(owner, "self" | "this") || before.trim_end().ends_with(['(', ',']))
        {
            return;
        }
        let is_command = operator == "=" && is_tight && self.within_reach(value).contains(" -");
        let value = if opens_line && self.open_quote.is_none() && !is_command && !(is_flag && value.ends_with('\\')) {
            let whole = extent::continued(&self.text[self.search.span_of(value).start..]);
            if operator == "=" && is_tight && value.ends_with(" \\") { first } else { whole }
        } else if let Some(quote) = self.open_quote.filter(|_| operator == ":" || before.ends_with(['"', '\''])) {
            // A header or a whole argument in quotes.
            value.split(char::from(quote)).next().unwrap_or(value)
        } else if is_scheme(first) {
            extent::word(value[first.len()..].trim_start(), self.open_quote, separator)
        } else {
            extent::word(value, self.open_quote, separator)
        };
        self.judge(value, place);
    }

    /// Reads a value that is a block, a list or a map. Returns whether it is one.
    fn structure(&mut self, name: &Range<usize>, value: &'a str, place: Place) -> bool {
        let onward = &self.text[self.search.span_of(value).start..];
        let indent = name.start - self.line.start;
        let is_comment = value.starts_with("# ");
        if value.is_empty() || is_comment {
            if name.start <= self.opening_end && name.start >= self.group_end && place.holds_credentials() {
                let block = extent::block(onward, indent);
                self.open_group(block, place);
            }
        } else if value.starts_with(['|', '>']) && value.trim_end().len() <= 3 {
            if place != Place::Doubtful {
                self.judge(extent::block(onward, indent), place);
            }
        } else if value.starts_with("<<") && place.holds_credentials() {
            let Some(body) = extent::here_document(onward) else { return false };
            self.judge(body, place);
        } else if opens_collection(value) {
            if name.start >= self.group_end && place.holds_credentials() {
                self.collection(onward, place);
            }
        } else {
            return false;
        }
        true
    }

    fn collection(&mut self, text: &'a str, place: Place) {
        let mut inner = extent::bracketed(text);
        self.open_group(inner, place);
        // A list of strings has no names to go by.
        while text.starts_with('[')
            && let Some(item) = extent::quoted(inner.trim_start())
        {
            self.judge(item, place);
            let after = self.search.span_of(item).end - self.search.span_of(inner).start;
            let Some((_, rest)) = inner[after..].split_once(',') else { break };
            inner = rest;
        }
    }

    fn open_group(&mut self, members: &str, place: Place) {
        if place.holds_credentials() {
            self.group_end = self.group_end.max(self.search.span_of(members).end);
        }
    }

    /// `name value`, which must be told from a sentence about passwords.
    fn spaced(&mut self, name: Range<usize>, rest: &'a str, place: Place) {
        let before = self.text[self.line.start..name.start].trim_end();
        let name_text = &self.text[name.clone()];
        let is_variable = name_text.starts_with('.') || (before.ends_with('$') && !before.ends_with("set $"));
        if rest.starts_with('{') && opens_collection(rest) {
            self.structure(&name, rest, place);
            return;
        }
        let is_comment = self.text[self.line.start..self.opening_end.min(name.start)].contains(['#', '/']);
        let is_flag = name_text.starts_with('-');
        let is_english = is_english(name_text);
        // `kubectl get secret "web"` names a Secret.
        let names_object = is_english && place != Place::Credential && before.ends_with(char::is_alphabetic);
        if !name_text.starts_with('.') && self.quoted_value(rest, if names_object { Place::Doubtful } else { place }) {
            return;
        }
        if is_variable || rest.starts_with(['-', '<', '>', '|', '&', '}', ')', ']']) || name_text.ends_with('.') {
            return;
        }

        let near = self.within_reach(rest);
        let words: Vec<&str> = near.split_ascii_whitespace().take_while(|word| *word != "#").take(4).collect();
        let mut earlier = before.rsplit(' ');
        let follows_user = earlier.nth(1).is_some_and(|word| matches!(word, "login" | "user" | "username"));
        let opens_line = name.start <= self.opening_end;
        let is_setting = !is_comment && self.open_quote.is_none() && (opens_line || !is_english);
        // `export A_TOKEN B_TOKEN` lists names.
        let is_name = |word: &str| word.contains('_') && !word.contains(char::is_lowercase) && is_wordy(word);
        let first = extent::word(near, self.open_quote, None);
        if is_name(first) || ["by", "as"].iter().any(|word| first.eq_ignore_ascii_case(word)) {
            return;
        }
        if place == Place::Credential && !is_comment && !name_text.eq_ignore_ascii_case("password") {
            // `Authorization Bearer value`, where the space may be escaped.
            if let Some((scheme, _)) = near.split_once(' ')
                && is_scheme(scheme.trim_end_matches('\\'))
                && words.len() == 2
            {
                return self.judge(extent::word(rest[scheme.len()..].trim_start(), self.open_quote, None), place);
            }
        }
        let sure = if place == Place::Credential && !is_flag { Place::Likely } else { place };
        if name_text.to_ascii_lowercase().ends_with("auth") && first.contains(':') && words.len() == 1 {
            // `auth user:password`.
            self.judge(first, Place::Likely);
        } else if is_flag || (follows_user && place == Place::Credential) || (is_setting && words.len() == 1) {
            let value = if place == Place::Doubtful { first } else { extent::word(rest, self.open_quote, None) };
            self.judge(value, if opens_line && !is_english { place } else { sure });
        } else if is_setting && !is_english && (words.len() == 2 || opens_line) && place == Place::Credential {
            // `auth-pass GROUP password`, or a password with spaces.
            if !is_switch(first) && !is_reference(first) {
                self.judge(rest.trim_end().trim_end_matches(';'), sure);
            }
        } else if place != Place::Doubtful || opens_line {
            self.judge(first.trim_end_matches(['.', ')', '!', '?']), Place::Doubtful);
        }
    }

    /// Reads a value in quotes. Returns whether `rest` starts with a quote.
    fn quoted_value(&mut self, rest: &'a str, place: Place) -> bool {
        // Prefixes of strings in Python and SQL.
        let rest =
            rest.strip_prefix(['b', 'r', 'u', 'N', 'E']).filter(|rest| rest.starts_with(['"', '\''])).unwrap_or(rest);
        // In `echo "Password: "` and `"token=" + token`, the quote ends a string.
        let is_closing = rest.as_bytes().first().is_some_and(|first| self.open_quote == Some(*first));
        if is_closing && !rest[1..].starts_with(char::is_alphanumeric) {
            return true;
        }
        let onward = &self.text[self.search.span_of(rest).start..];
        let Some(value) = extent::quoted(if place.holds_credentials() { onward } else { self.within_reach(rest) })
        else {
            return false;
        };
        self.judge(value, place);
        true
    }

    fn within_reach(&self, text: &'a str) -> &'a str {
        &text[..text.floor_char_boundary(REACH)]
    }

    fn judge(&mut self, value: &str, place: Place) {
        let span = self.search.span_of(value);
        if self.search.judge(span.clone(), place) || span.len() > REACH {
            self.at = self.at.max(span.end);
        }
    }
}

/// `cannot read the token: no such file`.
fn is_prose(before: &str, name: &str) -> bool {
    before.trim_end().ends_with(char::is_alphabetic) && is_english(name) && !name.eq_ignore_ascii_case("authorization")
}

/// Whether a bracket opens a list or a map, and is not the first character of a password.
fn opens_collection(value: &str) -> bool {
    let Some(inner) = value.strip_prefix(['[', '{']) else { return false };
    let name = inner.bytes().take_while(is_name_part).count();
    inner.is_empty()
        || inner.starts_with([' ', '\t', '"', '\'', '\\', ']', '}'])
        || (value.starts_with('[') && inner.starts_with('{'))
        || inner[name..].starts_with(": ")
        || inner[name..].starts_with(", ")
}
