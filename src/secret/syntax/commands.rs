//! Passwords in the command lines of a script.

use super::extent;
use crate::secret::Place;
use crate::secret::arguments::argument;
use crate::secret::names::place_under;
use crate::secret::search::Search;
use crate::secret::shape::is_reference;
use crate::secret::vocabulary::Vocabulary;

/// A line without one of these has no argument for `argument` to find.
static HINTS: Vocabulary = Vocabulary::new("-p -a -w -u _user pass alias login");

pub fn search(search: &mut Search) {
    let text = search.text;
    let mut done = 0;
    for hint in HINTS.finder().find_iter(text) {
        let is_within_word = text[hint.range()].starts_with('-')
            && !text[..hint.start()].ends_with([' ', '\t', '-']);
        if hint.start() < done || is_within_word {
            continue;
        }
        let command = command_around(text, hint.start());
        done = search.span_of(command).end;
        let words = split(command);
        for (index, word) in words.iter().enumerate() {
            // `settings` reads the values of long options, and knows better where they end.
            let is_named = index > 0
                && place_under(words[index - 1]) != Place::Ordinary
                && words[index - 1].starts_with('-');
            if !is_named && let Some((place, offset)) = argument(index, &|at| words[at]) {
                search.judge(search.span_of(unquoted(&word[offset..])), place);
            }
        }
        search_piped(search, &words);
    }
}

/// `echo PASSWORD | docker login --password-stdin`, and `echo user:PASSWORD | chpasswd`.
fn search_piped(search: &mut Search, words: &[&str]) {
    let Some(pipe) = words.iter().position(|word| *word == "|") else { return };
    let (before, after) = words.split_at(pipe);
    let reads_password =
        after.iter().any(|word| word.ends_with("password-stdin") || word.ends_with("passwd"));
    if let Some(echoed) = before.last()
        && reads_password
        && before.iter().any(|word| matches!(*word, "echo" | "printf"))
        && !is_reference(echoed)
    {
        search.judge(search.span_of(echoed), Place::Credential);
    }
}

/// The line around an offset, with the lines that backslashes join to it.
fn command_around(text: &str, at: usize) -> &str {
    let is_end = |(newline, _): &(usize, &str)| !text[..*newline].ends_with('\\');
    let start = text[..at].rmatch_indices('\n').find(is_end).map_or(0, |(newline, _)| newline + 1);
    let mut later = text[at..].match_indices('\n').map(|(newline, mark)| (at + newline, mark));
    &text[start..later.find(is_end).map_or(text.len(), |(newline, _)| newline)]
}

/// The words of a command as slices of it, without the quotes around them.
fn split(command: &str) -> Vec<&str> {
    let mut words = Vec::new();
    let mut rest = command.trim_start();
    while !rest.is_empty() {
        let mut length = rest.find(char::is_whitespace).unwrap_or(rest.len());
        // A command within `$(…)` is read as well, unless it is the value of an argument.
        let is_value = words.last().is_some_and(|word: &&str| word.starts_with('-'));
        if is_value && !rest.starts_with(['"', '\'']) {
            length = length.max(extent::word(rest, None, None).len());
        }
        // After `sh -c`, the quoted text is itself the command.
        if let Some(opening) = rest[..length].find(['"', '\''])
            && words.last() != Some(&"-c")
            && let Some(closing) = rest[opening + 1..].find(char::from(rest.as_bytes()[opening]))
        {
            let end = opening + closing + 2;
            length = end + rest[end..].find(char::is_whitespace).unwrap_or(rest.len() - end);
        }
        if &rest[..length] != "\\" {
            words.push(unquoted(&rest[..length]));
        }
        rest = rest[length..].trim_start();
    }
    words
}

fn unquoted(word: &str) -> &str {
    match word.strip_prefix(['"', '\'']) {
        Some(rest) => rest.strip_suffix(&word[..1]).unwrap_or(rest),
        None => word,
    }
}
