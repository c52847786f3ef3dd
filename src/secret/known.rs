//! Follows secret values into other text, in every form that they are commonly written in.

use super::{HIDDEN, credential_spans, replace_spans};
use aho_corasick::{AhoCorasick, AhoCorasickKind};
use base64::{Engine, prelude::BASE64_STANDARD, prelude::BASE64_STANDARD_NO_PAD};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde_json::Value;
use std::{collections::BTreeSet, ops::Range};

const URL_ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

/// The secret values in play, and the public names that must not be mistaken for them.
#[derive(Clone, Default)]
pub struct KnownSecrets {
    values: BTreeSet<Vec<u8>>,
    public: BTreeSet<String>,
    names_of_secrets: BTreeSet<String>,
}

impl KnownSecrets {
    /// Adds a value, and the credentials inside it if it is a file.
    pub fn add(&mut self, value: &[u8]) {
        self.values.insert(value.trim_ascii().to_vec());
        let Ok(text) = str::from_utf8(value) else { return };
        for span in credential_spans(text) {
            self.values.extend(text[span].lines().map(|line| line.trim().into()));
        }
        // A key or certificate is often indented anew where it is pasted.
        let is_encoded = |line: &&str| line.len() >= 40 && !line.contains(' ');
        self.values.extend(text.lines().map(str::trim).filter(is_encoded).map(Vec::from));
    }

    /// A Secret that holds an object's name or an image does not make that text secret.
    pub fn add_public(&mut self, name: &str) {
        self.public.insert(name.to_owned());
    }

    pub fn add_name_of_secret(&mut self, name: &str) {
        self.add_public(name);
        self.names_of_secrets.insert(name.to_owned());
    }

    pub fn scrubber(&self) -> Scrubber {
        let mut forms = BTreeSet::new();
        for value in self.values.iter().filter(|value| value.len() >= 6) {
            forms.insert(BASE64_STANDARD.encode(value));
            let text = str::from_utf8(value).ok();
            if text.is_some_and(|text| !is_distinctive(text) || self.public.contains(text)) {
                continue;
            }
            forms.extend((0..3).map(|offset| within_base64(value, offset)).filter(|form| form.len() >= 8));
            if let Some(text) = text {
                let json = Value::from(text).to_string();
                let escaped = &json[1..json.len() - 1];
                let as_go_writes_it = escaped.replace('&', "\\u0026").replace('<', "\\u003c").replace('>', "\\u003e");
                let in_url = percent_encode(value, URL_ESCAPED).to_string();
                forms.extend([text.to_owned(), escaped.to_owned(), as_go_writes_it, in_url]);
            }
        }
        // An automaton takes many times the memory of its patterns, so whole files are searched for one by one.
        let (short, long): (Vec<_>, Vec<_>) = forms.into_iter().partition(|form| form.len() <= 256);
        let finder = AhoCorasick::builder()
            .kind(Some(AhoCorasickKind::ContiguousNFA))
            .build(&short)
            .ok()
            .filter(|_| !short.is_empty());
        Scrubber {
            one_by_one: if finder.is_some() { long } else { [short, long].concat() },
            finder,
            names_of_secrets: self.names_of_secrets.clone(),
        }
    }
}

/// Whether finding this text elsewhere is more than chance: `postgres` and `default` turn up everywhere.
fn is_distinctive(text: &str) -> bool {
    let is_word = text.chars().enumerate().all(|(at, c)| c.is_ascii_lowercase() || (at == 0 && c.is_ascii_uppercase()));
    let is_number = text.chars().all(|c| c.is_ascii_digit() || c == '.');
    let has_digit = text.contains(|c: char| c.is_ascii_digit());
    text.len()
        >= if is_word {
            12
        } else if is_number {
            10
        } else if has_digit {
            6
        } else {
            8
        }
}

/// The characters that `value` alone decides when it stands `offset` bytes into a longer base64 text.
fn within_base64(value: &[u8], offset: usize) -> String {
    let encoded = BASE64_STANDARD_NO_PAD.encode([&[0; 2][..offset], value].concat());
    encoded[(offset * 8).div_ceil(6)..(offset + value.len()) * 8 / 6].to_owned()
}

/// Finds known secrets and credentials in text.
pub struct Scrubber {
    finder: Option<AhoCorasick>,
    one_by_one: Vec<String>,
    names_of_secrets: BTreeSet<String>,
}

impl Scrubber {
    pub fn is_name_of_secret(&self, text: &str) -> bool {
        self.names_of_secrets.contains(text)
    }

    pub fn known_spans(&self, text: &str) -> Vec<Range<usize>> {
        let together =
            self.finder.iter().flat_map(|finder| finder.find_overlapping_iter(text)).map(|found| found.range());
        let apart = self
            .one_by_one
            .iter()
            .filter(|form| form.len() <= text.len())
            .flat_map(|form| text.match_indices(form.as_str()));
        together.chain(apart.map(|(at, form)| at..at + form.len())).collect()
    }

    pub fn spans(&self, text: &str) -> Vec<Range<usize>> {
        [self.known_spans(text), credential_spans(text)].concat()
    }

    pub fn scrub(&self, text: &str) -> String {
        replace_spans(text, self.spans(text), |_| HIDDEN)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_found_plain_and_encoded() {
        let mut known = KnownSecrets::default();
        known.add(b"s3cr&t \"marker\"\n");
        let scrubber = known.scrubber();
        for prefix in ["", "a", "ab"] {
            let blob = BASE64_STANDARD.encode(format!("{prefix}s3cr&t \"marker\" and more"));
            assert!(scrubber.scrub(&blob).contains(HIDDEN), "{prefix}");
        }
        assert_eq!(scrubber.scrub(r#"x s3cr\u0026t \"marker\" y"#), "x (hidden) y");
        assert_eq!(scrubber.scrub("s3cr%26t%20%22marker%22"), HIDDEN);
    }

    #[test]
    fn words_and_names_are_left_alone() {
        let mut known = KnownSecrets::default();
        known.add(b"postgres");
        known.add(b"web-database");
        known.add_public("web-database");
        assert_eq!(known.scrubber().scrub("postgres at web-database"), "postgres at web-database");
    }
}
