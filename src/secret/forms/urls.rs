//! Credentials in addresses: before the `@` of a URL or a DSN, and in the path of a webhook.

use crate::secret::Place;
use crate::secret::addresses::secret_path;
use crate::secret::random::{is_hex, is_uuid};
use crate::secret::search::Search;
use crate::secret::shape::{is_credential_like, is_reference, is_wordy};
use crate::secret::vocabulary::Vocabulary;

/// Whoever knows an address with one of these in it can post to it.
static WEBHOOKS: Vocabulary = Vocabulary::new(
    "hook api.telegram.org hc-ping nosnch.in /ping/ /push/ /integration /heartbeat /notify /token/",
);
/// With these schemes a port and a later `@` are usual, as in `oci://host:5000/app@sha256:…`.
static SCHEMES_WITH_PATHS: Vocabulary = Vocabulary::new("http https oci docker git ssh ws wss");

pub fn search(search: &mut Search) {
    let text = search.text;
    if !text.contains('@') && !text.contains("://") {
        return;
    }
    for word in text.split(|c: char| c.is_ascii_whitespace() || c == '"') {
        let mut pieces = word.split("://");
        let mut before = pieces.next().unwrap_or(word);
        if before.contains('@') {
            search_dsn(search, before);
        }
        for rest in pieces {
            let scheme =
                before.rsplit(|c: char| !c.is_ascii_alphanumeric()).next().unwrap_or(before);
            search_user(search, scheme, rest);
            let address = rest.split(['\'', '<', '>', '\\', ')', '`']).next().unwrap_or(rest);
            if WEBHOOKS.finder().is_match(address)
                && let Some(secret) = secret_path(address)
            {
                search.hide(search.span_of(secret));
            }
            before = rest;
        }
    }
}

/// Searches what follows `://` for `user:password@` or `token@`.
fn search_user(search: &mut Search, scheme: &str, rest: &str) {
    if !rest.contains('@') {
        return;
    }
    let first_slash = rest.find(['/', '?']).unwrap_or(rest.len());
    let colon = rest[..first_slash].find(':');
    let Some(at) = colon.and_then(|colon| end_of_password(rest, colon)) else {
        if let Some((user, _)) = rest[..first_slash].rsplit_once('@')
            && (is_generated(user) || (user.len() >= 8 && is_credential_like(user)))
        {
            search.hide(search.span_of(user));
        }
        return;
    };
    let Some((user, password)) = rest[..at].split_once(':') else { return };
    let is_port = password
        .split_once(['/', '?'])
        .is_some_and(|(port, _)| port.parse::<u16>().is_ok() || is_reference(port));
    let is_base64 = !user.contains('.') && password.split('/').any(is_credential_like);
    if is_port && SCHEMES_WITH_PATHS.has(scheme) && !is_base64 {
        return;
    }
    if is_generated(user) {
        search.hide(search.span_of(user));
    }
    hide_password(search, password);
}

/// The `@` that ends a password. A password may hold any character, `@` and `/` among them, so it
/// is the last one before the host's path.
fn end_of_password(rest: &str, colon: usize) -> Option<usize> {
    let mut at = colon + rest[colon..].find('@')?;
    loop {
        let after = &rest[at + 1..];
        let Some(next) = after.find('@') else { return Some(at) };
        let host = after[..next].split_once(['/', '?']).map(|(host, _)| host);
        if host.is_some_and(|host| host.contains(['.', ':']) && is_wordy(host)) {
            return Some(at);
        }
        at += 1 + next;
    }
}

fn is_generated(user: &str) -> bool {
    is_uuid(user) || (user.len() >= 16 && (is_hex(user) || is_credential_like(user)))
}

fn hide_password(search: &mut Search, password: &str) {
    if is_reference(password) {
        search.judge(search.span_of(password), Place::Credential);
    } else {
        search.hide(search.span_of(password));
    }
}

/// Searches a word for `user:password@tcp(host)`, or for Oracle's `user/password@host:1521`.
fn search_dsn(search: &mut Search, word: &str) {
    let Some((login, host)) = word.rsplit_once('@') else { return };
    if host.starts_with("sha256") || host.starts_with("sha512") {
        return;
    }
    let has_port = host
        .split_once(':')
        .is_some_and(|(_, port)| port.starts_with(|c: char| c.is_ascii_digit()));
    let is_database = has_port
        || host.starts_with(['(', '/'])
        || host.starts_with("tcp(")
        || host.starts_with("unix(");
    let login = login.split_once(":thin:").map_or(login, |(_, login)| login);
    let Some(separator) =
        login.find(':').or_else(|| if is_database { login.find('/') } else { None })
    else {
        return;
    };
    let password = &login[separator + 1..];
    let is_host = host.starts_with(|c: char| c.is_ascii_alphabetic());
    // Without a database's address, `mailto:ops@example.test` has the same form.
    if is_database || (is_host && (host.contains('/') || is_credential_like(password))) {
        hide_password(search, password);
    }
}
