//! Secrets that show by their form, under any name.

mod encoded;
mod hashes;
mod pem;
mod tokens;
mod urls;

use super::names::place_under;
use super::search::Search;
use super::{Place, random};

/// No token, hash or random string is shorter.
const SHORTEST: usize = 12;
/// How far before a random string its name is looked for.
const NAME_REACH: usize = 48;

pub fn search(search: &mut Search, place: Place) {
    let text = search.text;
    urls::search(search);
    let mut public = pem::search(search).into_iter().peekable();
    for word in text.split_ascii_whitespace().filter(|word| word.len() >= SHORTEST) {
        let start = search.span_of(word).start;
        while public.next_if(|block| block.end <= start).is_some() {}
        hashes::search(search, word);
        tokens::search(search, word);
        if word.len() == text.len()
            && place != Place::Identifier
            && random::is_generated_password(word)
        {
            search.hide(0..text.len());
        }
        for run in runs(word) {
            let span = search.span_of(run);
            let is_public = public.peek().is_some_and(|block| block.contains(&span.start));
            if is_public || encoded::search(search, run) || place == Place::Identifier {
                continue;
            }
            let parts = random::parts(run);
            if !parts.is_empty() && !is_identifier(&text[..span.start], run, &text[span.end..]) {
                for part in parts {
                    search.hide(search.span_of(part));
                }
            }
        }
    }
}

/// The stretches of a word that could be base64, in either alphabet, with their padding.
fn runs(word: &str) -> Vec<&str> {
    let bytes = word.as_bytes();
    let mut runs = Vec::new();
    let mut start = 0;
    while start < bytes.len() {
        let is_part =
            |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'-' | b'_');
        let mut end = start + bytes[start..].iter().take_while(is_part).count();
        if end - start >= SHORTEST {
            let padding = bytes[end..].iter().take(2).take_while(|byte| **byte == b'=').count();
            if !bytes.get(end + padding).is_some_and(u8::is_ascii_alphanumeric) {
                end += padding;
            }
            runs.push(&word[start..end]);
            start = end;
        } else {
            start = end + 1;
        }
    }
    runs
}

/// Whether the text around a random string marks it as a digest, an identifier or a public key.
fn is_identifier(before: &str, run: &str, after: &str) -> bool {
    let before = &before[before.ceil_char_boundary(before.len().saturating_sub(NAME_REACH))..];
    let before = before.rsplit('\n').next().unwrap_or(before);
    let is_in_host = after.starts_with('.')
        && after[1..].starts_with(char::is_lowercase)
        && !run.contains(char::is_uppercase);
    let is_digest =
        ["sha1-", "sha256-", "sha384-", "sha512-"].iter().any(|name| run.starts_with(name));
    let is_ssh_key =
        ["AAAAB3Nza", "AAAAC3Nza", "AAAAE2VjZH"].iter().any(|opening| run.starts_with(opening));
    let before = before.trim_end_matches(|c: char| !c.is_ascii_alphanumeric());
    let name = before
        .rsplit(|c: char| !c.is_ascii_alphanumeric() && !"-_.".contains(c))
        .next()
        .unwrap_or(before);
    is_in_host || is_digest || is_ssh_key || place_under(name) == Place::Identifier
}
