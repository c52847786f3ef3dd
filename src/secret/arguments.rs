//! Which word of a command is a credential.

use super::Place;
use super::names::place_under;
use super::shape::is_measure;
use super::vocabulary::Vocabulary;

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
        earlier().any(|word| {
            word.rsplit(['/', '(']).next().is_some_and(|name| name.starts_with(program))
        })
    };

    if let Some(login) = current.strip_prefix("--user=").or_else(|| current.strip_prefix("-u"))
        && let Some((_, password)) = login.split_once(':')
        && runs("curl")
    {
        return Some((Place::Credential, current.len() - password.len()));
    }
    if current.starts_with('-') {
        let is_attached =
            current.len() > 2 && current.starts_with("-p") && (runs("mysql") || runs("mariadb"));
        return is_attached.then_some((Place::Credential, 2));
    }
    if matches!(previous, "-u" | "-U" | "--user" | "--proxy-user") {
        let (_, password) = current.split_once(':')?;
        let is_group =
            is_measure(password) || !(runs("curl") || runs("etcdctl") || previous == "-u");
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
