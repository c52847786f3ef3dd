//! Fixed lists of words, and the splitting of a name into words.

use aho_corasick::{AhoCorasick, MatchKind};
use std::collections::HashSet;
use std::sync::OnceLock;

/// Words separated by spaces. They are indexed on first use, to keep start-up short.
pub struct Vocabulary {
    words: &'static str,
    set: OnceLock<HashSet<&'static str>>,
    finder: OnceLock<AhoCorasick>,
}

impl Vocabulary {
    pub const fn new(words: &'static str) -> Self {
        Self { words, set: OnceLock::new(), finder: OnceLock::new() }
    }

    pub fn has(&self, word: &str) -> bool {
        self.set.get_or_init(|| self.words.split_whitespace().collect()).contains(word)
    }

    /// Finds the words inside other text, in any case, and the longest first.
    pub fn finder(&self) -> &AhoCorasick {
        self.finder.get_or_init(|| {
            AhoCorasick::builder()
                .ascii_case_insensitive(true)
                .match_kind(MatchKind::LeftmostLongest)
                .build(self.words.split_whitespace())
                .unwrap_or_else(|error| unreachable!("a short fixed list fits: {error}"))
        })
    }
}

/// The words of a name in lower case, with a space between them: `JWTSecret_2` is `jwt secret`.
pub fn spaced_words(name: &str) -> String {
    let bytes = name.as_bytes();
    let mut words = String::with_capacity(name.len() + 4);
    for (at, byte) in bytes.iter().enumerate() {
        if !byte.is_ascii_alphabetic() {
            continue;
        }
        if !words.is_empty() {
            let previous = bytes[at - 1];
            let next = &bytes[at + 1..];
            // The `s` of `URLs` starts no word.
            let lower_case_follows =
                next.iter().take(2).filter(|next| next.is_ascii_lowercase()).count() == 2;
            let is_hump =
                byte.is_ascii_uppercase() && (previous.is_ascii_lowercase() || lower_case_follows);
            if is_hump || !previous.is_ascii_alphabetic() {
                words.push(' ');
            }
        }
        words.push(char::from(byte.to_ascii_lowercase()));
    }
    words
}
