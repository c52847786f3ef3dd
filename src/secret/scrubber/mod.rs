//! Finds the secrets in a text: those that it shows by itself, and the known ones in any spelling.

mod finder;
mod quotes;

use super::names::is_english;
use super::shape::{is_object_name, is_wordy};
use super::text::{forms_in, secrets_in};
use super::vocabulary::Vocabulary;
use super::{HIDDEN, KnownSecrets, Place, merge_spans, replace_spans, scalars};
use crate::object::{Value, text_of};
use base64::{Engine, prelude::BASE64_STANDARD, prelude::BASE64_STANDARD_NO_PAD};
use finder::Finder;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

const URL_ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
/// Passwords that are also everyday words in manifests. Hiding each would spell the password out.
static EVERYDAY: Vocabulary = Vocabulary::new(
    "admin administrator root user guest test testing default example demo local localhost postgres
     postgresql mysql mariadb redis mongo mongodb rabbitmq elastic minio public private production
     staging development info debug warn warning error http https name value data config server client",
);

pub struct Scrubber {
    /// The spellings that are found anywhere, even within a longer word.
    distinctive: Finder,
    /// The same in base64.
    encoded: Finder,
    /// Short or plain credentials, which are found only as whole words.
    words: Finder,
    /// Every known value, for what a message puts in quotes.
    values: HashSet<String>,
    credentials: BTreeSet<String>,
    settings: BTreeSet<String>,
    public: BTreeSet<String>,
    names_of_secrets: BTreeSet<String>,
}

impl KnownSecrets {
    pub fn scrubber(&self) -> Scrubber {
        Scrubber::new(self)
    }
}

impl Scrubber {
    fn new(known: &KnownSecrets) -> Self {
        let mut spellings = BTreeSet::new();
        let mut encoded = BTreeSet::new();
        let mut values = HashSet::new();
        for value in &known.values {
            let text = str::from_utf8(value).ok();
            if value.len() >= 6 {
                encoded.insert(BASE64_STANDARD.encode(value));
            }
            if let Some(text) = text {
                if is_name_in_release(text, &known.public) {
                    continue;
                }
                values.extend([text.to_owned(), BASE64_STANDARD.encode(value)]);
                if !is_distinctive(text) {
                    continue;
                }
                spellings.extend(escaped_spellings(text));
            }
            if value.len() >= 6 {
                let shifted = (0..3).map(|offset| within_base64(value, offset));
                encoded.extend(shifted.filter(|spelling| spelling.len() >= 8));
            }
        }

        let public_words: HashSet<&str> =
            known.public.iter().flat_map(|name| name.split(['-', '.'])).collect();
        let mut words = BTreeSet::new();
        for credential in &known.credentials {
            let is_number = credential.bytes().all(|byte| byte.is_ascii_digit());
            let is_everyday = EVERYDAY.has(&credential.to_lowercase())
                || public_words.contains(credential.as_str())
                || known.public.contains(credential)
                || is_english(credential);
            if credential.len() >= if is_number { 6 } else { 4 }
                && !is_everyday
                && !is_distinctive(credential)
            {
                words.insert(credential.clone());
            }
        }
        Self {
            distinctive: Finder::new(spellings),
            encoded: Finder::new(encoded),
            words: Finder::new(words),
            values,
            credentials: known.credentials.clone(),
            settings: known.settings.clone(),
            public: known.public.clone(),
            names_of_secrets: known.names_of_secrets.clone(),
        }
    }

    fn is_name_of_secret(&self, text: &str) -> bool {
        self.names_of_secrets.contains(text)
            || (!self.public.contains(text) && is_name_in_release(text, &self.public))
    }

    /// Where a text holds a known secret that cannot be there by chance.
    pub fn known_spans(&self, text: &str) -> Vec<Range<usize>> {
        let mut spans = self.distinctive.find(text);
        // The characters next to an encoded secret hold some of its bits, so the whole run goes.
        let is_base64 = |c: char| c.is_ascii_alphanumeric() || c == '+' || c == '/';
        let mut done = 0;
        for span in merge_spans(self.encoded.find(text)) {
            if span.end > done {
                let start = text[..span.start].trim_end_matches(is_base64).len();
                done = text.len()
                    - text[span.end..].trim_start_matches(is_base64).trim_start_matches('=').len();
                spans.push(start..done);
            }
        }
        spans
    }

    pub fn spans(&self, text: &str) -> Vec<Range<usize>> {
        self.spans_at(text, Place::Ordinary)
    }

    /// Every secret of a text that stands in this place, in order and apart.
    pub fn spans_at(&self, text: &str, place: Place) -> Vec<Range<usize>> {
        if place == Place::Schema {
            return merge_spans(self.known_spans(text));
        }
        let mut spans = self.followed_spans(text);
        for found in secrets_in(text, place) {
            let may_be_a_name =
                matches!(found.place, Place::SecretOrItsName | Place::Secrets | Place::Group);
            if !(may_be_a_name && self.is_name_of_secret(&text[found.span.clone()])) {
                spans.push(found.span);
            }
        }
        merge_spans(spans)
    }

    pub fn scrub(&self, text: &str) -> String {
        replace_spans(text, self.spans(text), |_| HIDDEN)
    }

    /// Masks a message of Helm, the server or a parser. What it quotes is hidden however short.
    pub fn scrub_message(&self, message: &str) -> String {
        let mut spans = self.followed_spans(message);
        spans.extend(quotes::quoted_secrets(self, message));
        spans.extend(quotes::bare_credentials(self, message));
        for found in secrets_in(message, Place::Ordinary) {
            let text = &message[found.span.clone()];
            if !quotes::is_explanation(&message[..found.span.start], text)
                && !self.public.contains(text)
            {
                spans.push(found.span);
            }
        }
        replace_spans(message, spans, |_| HIDDEN)
    }

    /// Masks a sentence of our own. It speaks of passwords, so names mean nothing in it.
    pub fn scrub_sentence(&self, sentence: &str) -> String {
        let mut spans = self.followed_spans(sentence);
        spans.extend(quotes::quoted_secrets(self, sentence));
        spans.extend(forms_in(sentence).into_iter().map(|found| found.span));
        replace_spans(sentence, spans, |_| HIDDEN)
    }

    fn followed_spans(&self, text: &str) -> Vec<Range<usize>> {
        let mut spans = self.known_spans(text);
        spans.extend(self.words.find(text).into_iter().filter(|span| is_whole_word(text, span)));
        spans
    }

    /// Whether a text is a known secret, even one that is too plain to follow.
    pub fn is_known(&self, text: &str) -> bool {
        self.values.contains(text.trim())
    }

    /// Those of `texts` that can be read in some object once it is masked.
    pub fn readable_in<'a>(
        &self,
        texts: BTreeSet<String>,
        objects: impl Iterator<Item = &'a Value>,
    ) -> HashSet<String> {
        let mut readable = HashSet::new();
        if texts.is_empty() {
            return readable;
        }
        let finder = Finder::new(texts);
        for object in objects {
            scalars(object, Place::Ordinary, "", &mut |scalar, place, _| {
                let text = text_of(scalar);
                let mut hidden = None;
                for span in finder.find(&text) {
                    let is_within_word = text[..span.start].ends_with(char::is_alphanumeric)
                        || text[span.end..].starts_with(char::is_alphanumeric);
                    if is_within_word || readable.contains(&text[span.clone()]) {
                        continue;
                    }
                    let hidden: &Vec<_> = hidden.get_or_insert_with(|| self.spans_at(&text, place));
                    let next =
                        hidden.get(hidden.partition_point(|secret| secret.end <= span.start));
                    if next.is_none_or(|secret| secret.start >= span.end) {
                        readable.insert(text[span].to_owned());
                    }
                }
            });
        }
        readable
    }

    /// Masks a tree that stands alone in this place, and says whether it hid anything.
    pub fn mask(&self, value: &mut Value, place: Place) -> bool {
        let Some(masked) = self.masked(value, place) else { return false };
        *value = masked;
        true
    }

    /// `None` if there is nothing to hide. What holds no secret stays shared with `value`.
    fn masked(&self, value: &Value, place: Place) -> Option<Value> {
        let mut copy = None;
        match value {
            Value::Object(map) => {
                for (key, member) in map {
                    if let Some(masked) = self.masked(member, place.of_member(value, key)) {
                        copy.get_or_insert_with(|| value.clone())[key] = masked;
                    }
                }
            }
            Value::Array(list) => {
                for (at, item) in list.iter().enumerate() {
                    if let Some(masked) = self.masked(item, place.of_item(list, at)) {
                        copy.get_or_insert_with(|| value.clone())[at] = masked;
                    }
                }
            }
            Value::Null => {}
            scalar => {
                let text = text_of(scalar);
                let spans = self.spans_at(&text, place);
                if !spans.is_empty() {
                    copy = Some(replace_spans(&text, spans, |_| HIDDEN).into());
                }
            }
        }
        copy
    }
}

/// Whether finding this text elsewhere is more than chance: `postgres` turns up everywhere.
fn is_distinctive(text: &str) -> bool {
    let is_word = text
        .strip_prefix(char::is_uppercase)
        .unwrap_or(text)
        .chars()
        .all(|c| c.is_ascii_lowercase());
    let shortest = if is_word {
        12
    } else if text.chars().all(|c| c.is_ascii_digit() || c == '.') {
        10
    } else if text.contains(|c: char| c.is_ascii_digit()) {
        6
    } else {
        8
    };
    text.len() >= shortest && !is_english(text)
}

/// An object's name, or one that continues it: `web-api-signer` beside `web-api`.
fn is_name_in_release(text: &str, public: &BTreeSet<String>) -> bool {
    let is_name = text.len() <= 253 && is_object_name(text) && is_wordy(text);
    public.contains(text)
        || (is_name && text.match_indices('-').skip(1).any(|(at, _)| public.contains(&text[..at])))
}

/// Whether a span is neither part of a word, nor of a name, a path or a host.
fn is_whole_word(text: &str, span: &Range<usize>) -> bool {
    let (before, after) = (&text[..span.start], &text[span.end..]);
    let is_part = |c: char| c.is_alphanumeric() || "-_/".contains(c);
    !before.strip_suffix('.').unwrap_or(before).ends_with(is_part)
        && !after.strip_prefix('.').unwrap_or(after).starts_with(is_part)
}

/// A text as it is, and as JSON, Go, URLs, XML and single quotes write it.
fn escaped_spellings(text: &str) -> Vec<String> {
    let mut spellings = vec![text.to_owned()];
    if text.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        return spellings;
    }
    let json = Value::from(text).to_string();
    let json = &json[1..json.len() - 1];
    let in_url = percent_encode(text.as_bytes(), URL_ESCAPED).to_string();
    let in_xml = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    spellings.extend([
        json.replace('&', "\\u0026").replace('<', "\\u003c").replace('>', "\\u003e"),
        json.to_owned(),
        in_url.replace("%20", "+"),
        in_url,
        in_xml.replace('"', "&#34;").replace('\'', "&#39;"),
        in_xml,
        text.replace('\'', "''"),
    ]);
    spellings
}

/// The characters that `value` alone decides when it stands `offset` bytes into longer base64.
fn within_base64(value: &[u8], offset: usize) -> String {
    let encoded = BASE64_STANDARD_NO_PAD.encode([&[0; 2][..offset], value].concat());
    encoded[(offset * 8).div_ceil(6)..(offset + value.len()) * 8 / 6].to_owned()
}
