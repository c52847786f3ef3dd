//! Lines in which only its position says that a field is a password.

use super::extent;
use crate::secret::Place;
use crate::secret::search::Search;
use crate::secret::shape::is_credential_like;

pub fn search(search: &mut Search) {
    let is_jaas = search.text.contains("LoginModule");
    for line in search.text.lines().map(str::trim) {
        if line.starts_with("user ") {
            search_access_rule(search, line);
        } else if line.contains("user_") && is_jaas {
            search_jaas_users(search, line);
        } else if let Some(password) = password_of_pgpass(line)
            .or_else(|| password_of_user_list(line))
            .or_else(|| password_of_login(line))
        {
            search.judge(search.span_of(password), Place::Credential);
        }
    }
}

/// Redis: `user app on >password ~* +@all`, with `#` before a hash.
fn search_access_rule(search: &mut Search, line: &str) {
    for word in line.split_ascii_whitespace() {
        if let Some(password) = word.strip_prefix(['>', '#']) {
            search.judge(search.span_of(password), Place::Credential);
        }
    }
}

/// Kafka's logins: `user_app="password"`.
fn search_jaas_users(search: &mut Search, line: &str) {
    for option in line.split("user_").skip(1) {
        if let Some(password) = option.split_once('=').and_then(|(_, rest)| extent::quoted(rest)) {
            search.judge(search.span_of(password), Place::Credential);
        }
    }
}

/// PostgreSQL: `host:port:database:user:password`.
fn password_of_pgpass(line: &str) -> Option<&str> {
    let mut fields = line.splitn(5, ':');
    let (host, port, database, user) =
        (fields.next()?, fields.next()?, fields.next()?, fields.next()?);
    let is_name = |field: &str| {
        field == "*"
            || (field.starts_with(char::is_alphabetic) && !field.contains([' ', '/', ',', '"']))
    };
    let is_port = port == "*" || (port.len() >= 4 && port.parse::<u16>().is_ok());
    let is_record = is_port && is_name(database) && is_name(user) && !host.contains([' ', '"']);
    // An IPv6 address has more fields, and no other letters than hexadecimal ones.
    let is_address = line.bytes().all(|byte| byte.is_ascii_hexdigit() || b":/".contains(&byte));
    if is_record && !is_address { fields.next() } else { None }
}

/// `admin:password`. With any other user, this could as well be an image and its tag.
fn password_of_login(line: &str) -> Option<&str> {
    let (user, password) = line.split_once(':')?;
    (matches!(user, "admin" | "root" | "user" | "elastic") && is_credential_like(password))
        .then_some(password)
}

/// PgBouncer: `"user" "password"`.
fn password_of_user_list(line: &str) -> Option<&str> {
    let (user, password) = line.strip_prefix('"')?.strip_suffix('"')?.split_once("\" \"")?;
    let is_user = user.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.@".contains(&byte));
    (is_user && !password.contains("\" \"")).then_some(password)
}
