//! Moves through a text from one credential's name to the next, and knows the line around it.

use crate::secret::Place;
use crate::secret::names::{STEMS, place_under};
use crate::secret::search::Search;
use crate::secret::syntax::extent;
use std::ops::Range;

/// A value that proves to be no secret is read again for the names in it. Reading no further than
/// this for a value that is likely none keeps the search linear.
const REACH: usize = 600;

/// A name in a text. Its parts are slices of that text.
pub struct Name<'a> {
    pub text: &'a str,
    pub place: Place,
    /// The line up to the name.
    pub before: &'a str,
    /// The line after the name and its closing quote or bracket.
    pub after: &'a str,
    pub is_quoted: bool,
    /// Only indentation, a dash or a comment's mark stands before it.
    pub opens_line: bool,
    pub is_in_comment: bool,
}

impl Name<'_> {
    pub fn is_flag(&self) -> bool {
        self.text.starts_with('-')
    }
}

pub struct Reader<'s, 'a> {
    search: &'s mut Search<'a>,
    /// Where the search for the next name starts.
    at: usize,
    /// The current line, without its newline.
    line: Range<usize>,
    /// The end of that line's indentation, dashes and comment marks.
    opening_end: usize,
    is_comment: bool,
    /// How far that line has been read for quotes.
    quotes_end: usize,
    /// The quote that is open around the current name.
    pub open_quote: Option<u8>,
    /// Up to here, the text is within a block or a section such as `credentials`.
    group_end: usize,
}

impl<'s, 'a> Reader<'s, 'a> {
    pub fn new(search: &'s mut Search<'a>) -> Self {
        Self {
            search,
            at: 0,
            line: 0..0,
            opening_end: 0,
            is_comment: false,
            quotes_end: 0,
            open_quote: None,
            group_end: 0,
        }
    }

    pub fn next_name(&mut self) -> Option<Name<'a>> {
        loop {
            let word = self.next_word()?;
            let place = self.place_of(word);
            if !matches!(place, Place::Ordinary | Place::Identifier | Place::KeyOwner) {
                return Some(self.name(word, place));
            }
        }
    }

    /// The next word that could name a credential. Within a group, any word could.
    fn next_word(&mut self) -> Option<&'a str> {
        let text = self.search.text;
        let rest = &text.as_bytes()[self.at..];
        let group = &rest[..self.group_end.saturating_sub(self.at)];
        let hit = match group.iter().position(is_name_part) {
            Some(hit) => hit,
            None => STEMS.finder().find(rest)?.start(),
        };
        let start =
            self.at + hit - rest[..hit].iter().rev().take_while(|byte| is_name_part(byte)).count();
        self.at += hit + rest[hit..].iter().take_while(|byte| is_name_part(byte)).count();
        Some(&text[start..self.at])
    }

    fn place_of(&self, word: &'a str) -> Place {
        let after = self.onward(word)[word.len()..].trim_start_matches(['"', '\'', ' ']);
        let is_assigned = after.starts_with(['=', ':']) && !after.starts_with("://");
        // Only the members beside `key` tell what it is, and `document` sees those.
        if word != "key" && is_assigned && self.is_in_group(word) {
            Place::Group.of_key(word, &|_| None)
        } else {
            place_under(word)
        }
    }

    fn name(&mut self, word: &'a str, place: Place) -> Name<'a> {
        let mut after = &self.move_to(word)[word.len()..];
        let start = self.search.span_of(word).start;
        let before = &self.search.text[self.line.start..start];
        let quote = ["\\\"", "\"", "'"]
            .into_iter()
            .find(|quote| before.ends_with(quote) && after.starts_with(quote));
        if let Some(quote) = quote {
            after = &after[quote.len()..];
            self.read_quotes(self.search.span_of(after).start);
        }
        Name {
            text: word,
            place,
            before,
            after: after.strip_prefix(']').unwrap_or(after),
            is_quoted: quote.is_some(),
            opens_line: start <= self.opening_end + usize::from(quote.is_some()),
            is_in_comment: self.is_comment,
        }
    }

    /// Makes the line on which a slice starts the current one. Returns that line from there on.
    pub fn move_to(&mut self, slice: &str) -> &'a str {
        let text = self.search.text;
        let to = self.search.span_of(slice).start;
        if to >= self.line.end {
            let start = text[..to].rfind(['\n', '\r']).map_or(0, |newline| newline + 1);
            self.line =
                start..text[to..].find(['\n', '\r']).map_or(text.len(), |length| to + length);
            self.opening_end = text.len()
                - text[start..].trim_start_matches([' ', '\t', '-', '#', ';', '/']).len();
            self.is_comment = text[start..self.opening_end].contains(['#', '/']);
            (self.quotes_end, self.open_quote) = (start, None);
        }
        self.read_quotes(to);
        &text[to..self.line.end]
    }

    fn read_quotes(&mut self, to: usize) {
        let bytes = self.search.text.as_bytes();
        for at in self.quotes_end..to {
            let previous = if at > 0 { bytes[at - 1] } else { b' ' };
            match (self.open_quote, bytes[at]) {
                _ if previous == b'\\' => {}
                (Some(open), byte) if open == byte => self.open_quote = None,
                (None, quote @ (b'"' | b'\'')) if !previous.is_ascii_alphanumeric() => {
                    self.open_quote = Some(quote)
                }
                _ => {}
            }
        }
        self.quotes_end = self.quotes_end.max(to);
    }

    /// The whole text from the start of a slice on.
    pub fn onward(&self, slice: &str) -> &'a str {
        &self.search.text[self.search.span_of(slice).start..]
    }

    pub fn is_in_group(&self, slice: &str) -> bool {
        self.search.span_of(slice).start < self.group_end
    }

    /// Takes every setting in `members` for a credential, whatever its own name.
    pub fn open_group(&mut self, members: &str) {
        self.group_end = self.group_end.max(self.search.span_of(members).end);
    }

    /// Hides a value if its place makes it secret, and then looks for no names inside it.
    pub fn judge(&mut self, value: &str, place: Place) {
        let span = self.search.span_of(value);
        if self.search.judge(span.clone(), place) || span.len() > REACH {
            self.at = self.at.max(span.end);
        }
    }

    /// Judges the string that the rest of a line starts with. Returns whether there is a quote.
    pub fn judge_quoted(&mut self, mut rest: &'a str, place: Place) -> bool {
        // Prefixes of strings in Python and SQL.
        if rest.starts_with(['b', 'r', 'u', 'N', 'E']) && rest[1..].starts_with(['"', '\'']) {
            rest = &rest[1..];
        }
        // In `echo "Password: "` and `"token=" + token`, the quote ends a string.
        let is_closing = rest.bytes().next().is_some_and(|first| self.open_quote == Some(first));
        if is_closing && !rest[1..].starts_with(char::is_alphanumeric) {
            return true;
        }
        let text = if place.holds_credentials() { self.onward(rest) } else { within_reach(rest) };
        let Some(value) = extent::quoted(text) else { return false };
        self.judge(value, place);
        true
    }
}

pub fn within_reach(text: &str) -> &str {
    &text[..text.floor_char_boundary(REACH)]
}

pub fn is_name_part(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.')
}
