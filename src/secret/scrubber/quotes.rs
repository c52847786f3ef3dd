//! What the API server, Helm and their parsers quote in a message.

use super::{Scrubber, is_whole_word};
use crate::secret::Place;
use crate::secret::names::{is_english, place_under};
use crate::secret::shape::is_wordy;
use std::ops::Range;

/// How the server introduces the value of a field that it refuses.
const REFUSALS: [&str; 3] = [": Invalid value: ", ": Unsupported value: ", ": Duplicate value: "];
/// How Go's YAML parser introduces a piece of a value that needed quotes.
const PIECES: [&str; 5] =
    ["unknown anchor ", "anchor ", "!!str ", "invalid map key: ", "cannot decode "];
const LONGEST_QUOTE: usize = 400;

pub fn quoted_secrets(scrubber: &Scrubber, message: &str) -> Vec<Range<usize>> {
    let mut spans = refused_values(message);
    for (at, quote) in message.match_indices(['"', '\'', '`']) {
        let start = at + 1;
        let near = &message[start..message.floor_char_boundary(start + LONGEST_QUOTE)];
        let Some((quoted, _)) = near.split_once(quote) else { continue };
        let quoted = quoted.trim_end_matches('\\');
        if quoted.is_empty() || scrubber.public.contains(quoted) || is_english(quoted) {
            continue;
        }
        let before = &message[message.ceil_char_boundary(at.saturating_sub(80))..at];
        let piece = quoted.trim_end_matches("...");
        let is_piece =
            piece.len() < quoted.len() || PIECES.iter().any(|opening| before.contains(opening));
        if scrubber.values.contains(quoted)
            || scrubber.settings.contains(quoted)
            || (is_piece
                && !piece.trim().is_empty()
                && scrubber.credentials.iter().any(|whole| whole.contains(piece)))
        {
            spans.push(start..start + quoted.len());
        }
    }
    spans
}

/// A template's `fail` and a webhook may name a value without any quotes.
pub fn bare_credentials(scrubber: &Scrubber, message: &str) -> Vec<Range<usize>> {
    let mut spans = Vec::new();
    for word in message.split(|c: char| c.is_whitespace() || "\"'`=()[]{}".contains(c)) {
        let word = word.trim_end_matches(['.', ',', ':', ';']);
        let start = word.as_ptr().addr() - message.as_ptr().addr();
        let span = start..start + word.len();
        let is_public = scrubber.public.contains(word) || is_english(word);
        if !word.is_empty()
            && scrubber.credentials.contains(word)
            && !is_public
            && is_whole_word(message, &span)
        {
            spans.push(span);
        }
    }
    spans
}

/// The value in `spec.password: Invalid value: "value": why`, if the field's name makes it secret.
fn refused_values(message: &str) -> Vec<Range<usize>> {
    let mut spans = Vec::new();
    for refusal in REFUSALS {
        for (at, _) in message.match_indices(refusal) {
            let path = message[..at].rsplit(' ').next().unwrap_or_default();
            let mut place = Place::Ordinary;
            for key in
                path.split(['.', '[', ']']).filter(|key| key.starts_with(char::is_alphabetic))
            {
                place = place.of_key(key, &|_| None);
            }
            let start = at + refusal.len();
            let mut values = serde_json::Deserializer::from_str(&message[start..])
                .into_iter::<crate::object::Value>();
            let length = match values.next() {
                Some(Ok(_)) => values.byte_offset(),
                _ => message[start..].find(": ").unwrap_or(message.len() - start),
            };
            let quotes = usize::from(
                length >= 2
                    && message[start..start + length].ends_with('"')
                    && message[start..].starts_with('"'),
            );
            let span = start + quotes..start + length - quotes;
            // For a value of the wrong type, the server quotes the type.
            let is_type = matches!(
                &message[span.clone()],
                "string" | "integer" | "number" | "object" | "array" | "boolean"
            );
            if !is_type && place.secret_part(&message[span.clone()]).is_some() {
                spans.push(span);
            }
        }
    }
    spans
}

/// Whether what follows a credential's name and a colon is a sentence about it, not its value.
pub fn is_explanation(before: &str, text: &str) -> bool {
    let Some(name) = before.strip_suffix(": ") else { return false };
    let name = name.rsplit(char::is_whitespace).next().unwrap_or(name);
    let first = text.split(' ').next().unwrap_or(text).trim_end_matches([':', ',']);
    let is_word = first.bytes().all(|byte| byte.is_ascii_alphabetic()) && is_wordy(first);
    is_word && place_under(name) != Place::Ordinary
}
