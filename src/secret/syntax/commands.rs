//! Passwords on command lines, written as a list or as a line of a script.

use super::extent;
use crate::secret::Place;
use crate::secret::names::place_under;
use crate::secret::shape::{is_measure, is_reference};
use crate::secret::text::Search;
use crate::secret::vocabulary::Vocabulary;

/// Programs, by how their names start, and the short option that gives each one a password.
const PASSWORD_OPTIONS: [(&str, &str); 16] = [
    ("mysql", "-p"),
    ("mariadb", "-p"),
    ("mongo", "-p"),
    ("sshpass", "-p"),
    ("login", "-p"),
    ("cqlsh", "-p"),
    ("cypher-shell", "-p"),
    ("rabbitmqadmin", "-p"),
    ("redis-", "-a"),
    ("valkey-", "-a"),
    ("keydb-", "-a"),
    ("ldap", "-w"),
    ("sqlcmd", "-P"),
    ("mosquitto_", "-P"),
    ("ipmitool", "-P"),
    ("zip", "-P"),
];
/// Subcommands that take a user and then a password.
static TAKING_A_LOGIN: Vocabulary = Vocabulary::new("add_user change_password authenticate_user");
/// A line without one of these has no argument for `argument` to find.
static HINTS: Vocabulary = Vocabulary::new("-p -a -w -u _user pass alias login");
/// How many words before an option its program is looked for.
const REACH: usize = 16;

/// If the word at `index` is a credential, its place and the offset at which it starts.
pub fn argument<'a>(index: usize, word: &dyn Fn(usize) -> &'a str) -> Option<(Place, usize)> {
    let current = word(index);
    let previous = word(index.checked_sub(1)?);
    // The words of this command, the nearest first.
    let earlier = || {
        let words = (index.saturating_sub(REACH)..index).rev().map(word);
        words.take_while(|word| !matches!(*word, "|" | "||" | "&&" | ";") && !word.ends_with(';'))
    };
    let runs = |program: &str| {
        earlier().any(|word| word.rsplit(['/', '(']).next().is_some_and(|name| name.starts_with(program)))
    };

    if let Some(login) = current.strip_prefix("--user=").or_else(|| current.strip_prefix("-u"))
        && let Some((_, password)) = login.split_once(':')
        && runs("curl")
    {
        return Some((Place::Credential, current.len() - password.len()));
    }
    if current.starts_with('-') {
        let is_attached = current.len() > 2 && current.starts_with("-p") && (runs("mysql") || runs("mariadb"));
        return is_attached.then_some((Place::Credential, 2));
    }
    if matches!(previous, "-u" | "-U" | "--user" | "--proxy-user") {
        let (_, password) = current.split_once(':')?;
        let is_group = is_measure(password) || !(runs("curl") || runs("etcdctl") || previous == "-u");
        return (!is_group).then_some((Place::Credential, current.len() - password.len()));
    }
    if previous.len() == 2 && previous.starts_with('-') {
        // MySQL's password is attached to its `-p`. A word after that is the database.
        if PASSWORD_OPTIONS.iter().any(|(program, option)| previous == *option && runs(program)) {
            return Some((if runs("mysql") { Place::Doubtful } else { Place::Credential }, 0));
        }
        let follows_user = previous == "-p" && earlier().any(|word| word == "-u");
        return follows_user.then_some((Place::Doubtful, 0));
    }
    if previous.starts_with('-') && !previous.contains(['=', ' ']) {
        let place = place_under(previous);
        return (!matches!(place, Place::Ordinary | Place::KeyOwner)).then_some((place, 0));
    }
    let back = |count: usize| index.checked_sub(count).map_or("", word);
    let is_batch = |options: &str| options.starts_with('-') && options.contains('b');
    let ends_login = TAKING_A_LOGIN.has(back(2))
        || (back(4).ends_with("htpasswd") && is_batch(back(3)))
        || (back(3).ends_with("htpasswd") && is_batch(back(2)) && back(2).contains('n'))
        || (back(2) == "vault" && previous == "login" && !current.contains('='))
        || (back(5) == "alias" && back(4) == "set");
    ends_login.then_some((Place::Credential, 0))
}

pub fn search(search: &mut Search) {
    let text = search.text;
    let mut done = 0;
    for hint in HINTS.finder().find_iter(text) {
        let is_within_word = text[hint.range()].starts_with('-') && !text[..hint.start()].ends_with([' ', '\t', '-']);
        if hint.start() < done || is_within_word {
            continue;
        }
        let command = command_around(text, hint.start());
        done = search.span_of(command).end;
        let words = split(command);
        for (index, word) in words.iter().enumerate() {
            // `settings` reads the values of long options, and knows better where they end.
            let is_named =
                index > 0 && place_under(words[index - 1]) != Place::Ordinary && words[index - 1].starts_with('-');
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
    let reads_password = after.iter().any(|word| word.ends_with("password-stdin") || word.ends_with("passwd"));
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
