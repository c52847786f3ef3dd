//! Credentials that show by their form inside a longer text.

use super::names_credential;
use regex::Regex;
use std::{ops::Range, sync::LazyLock};

fn compile(pattern: &str) -> Regex {
    Regex::new(pattern).unwrap_or_else(|error| unreachable!("a fixed pattern is valid: {error}"))
}

/// A private key, plain or in base64; a password in a URL; an HTTP credential. One group is the secret part.
static FORMS: LazyLock<Regex> = LazyLock::new(|| {
    compile(concat!(
        r"(?s)-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----[ \r\n]*(.*?)[ \r\n]*(?:-----END|\z)",
        r"|(LS0tLS1CRUdJTiB(?:QUklWQVRF|SU0EgUFJJVkFUR|FQyBQUklWQVRF|PUEVOU1NIIFBSSVZBVE|FTkNSWVBURUQg)[A-Za-z0-9+/=]*)",
        r#"|://[^:/@ \n"']*:([^/ \n"']+)@"#,
        r"|Bearer ([A-Za-z0-9._~+/=-]{12,})",
        r"|Authorization.{1,4}Basic ([A-Za-z0-9+/=]+)",
    ))
});

/// The start of `key=value`, `key: value`, `"key": "value"` or `--key value`.
static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| {
    compile(r#"([A-Za-z][A-Za-z0-9_.-]*)\\?["']?[ \t]*(?:=>|[=:])[ \t]*|--([A-Za-z][A-Za-z0-9_.-]*) +"#)
});

/// Where `text` holds a private key, a password in a URL, or a value assigned to a credential's name.
pub fn credential_spans(text: &str) -> Vec<Range<usize>> {
    let mut spans = Vec::new();
    if ["PRIVATE KEY", "LS0tLS1CRUdJTiB", "@", "Bearer ", "Basic "].iter().any(|hint| text.contains(hint)) {
        spans
            .extend(FORMS.captures_iter(text).filter_map(|found| Some(found.iter().skip(1).flatten().next()?.range())));
    }
    if text.contains(['=', ':']) || text.contains("--") {
        for found in ASSIGNMENT.find_iter(text) {
            let key = found.as_str().trim_matches(|c: char| !c.is_ascii_alphanumeric());
            // `token:8200` and `vault-token:1.2` are a host and an image, not assignments.
            let is_address = found.as_str().ends_with(':') && !found.as_str().contains(['"', '\'']);
            if !is_address && names_credential(key) {
                spans.push(assigned_value(text, found.range()));
            }
        }
    }
    spans.retain(|span| is_literal(&text[span.clone()]));
    spans
}

fn assigned_value(text: &str, assignment: Range<usize>) -> Range<usize> {
    let start = assignment.end;
    let rest = &text[start..];
    let line = rest.lines().next().unwrap_or_default();
    if let Some(quote) = ["\\\"", "\"", "'"].into_iter().find(|quote| line.starts_with(quote)) {
        let inner = &line[quote.len()..];
        let end = inner.match_indices(quote).map(|(at, _)| at).find(|at| !inner[..*at].ends_with('\\'));
        return start + quote.len()..start + quote.len() + end.unwrap_or(inner.len());
    }
    let line_start = text[..assignment.start].rsplit('\n').next().unwrap_or_default();
    let opens_line = line_start.bytes().all(|b| b" \t-".contains(&b));
    if opens_line && matches!(line.trim_end(), "|" | "|-" | "|+" | ">" | ">-") {
        let deeper = |line: &&str| line.len() - line.trim_start().len() > line_start.len();
        let length: usize = rest.split_inclusive('\n').skip(1).take_while(deeper).map(str::len).sum();
        let header = rest.find('\n').map_or(rest.len(), |at| at + 1);
        return start..start + rest[..header + length].trim_end().len();
    }
    // A setting on a line of its own takes the rest of the line; one among others ends with its word.
    let is_setting = opens_line && !text[assignment].starts_with("--") && !line.contains(" -");
    start
        ..start
            + if is_setting {
                line.trim_end().len()
            } else {
                line.find([' ', '\t', '"', '\'', '&', ';']).unwrap_or(line.len())
            }
}

/// Variables, templates, nested structures and switches are not themselves secrets.
fn is_literal(value: &str) -> bool {
    let is_variable = value.strip_prefix('$').is_some_and(|name| {
        name.starts_with(['{', '('])
            || name.starts_with("__")
            || name.bytes().all(|b| b.is_ascii_uppercase() || b == b'_')
    });
    !is_variable
        && !["{", "[", "--", "(hidden"].iter().any(|opening| value.starts_with(opening))
        && !matches!(value.trim_end_matches(','), "" | "true" | "false" | "null" | "~" | "%s")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::secret::replace_spans;

    fn masked(text: &str) -> String {
        replace_spans(text, credential_spans(text), |_| "#")
    }

    #[test]
    fn credentials_inside_text() {
        assert_eq!(masked("postgres://app:p@ss@db:5432/x"), "postgres://app:#@db:5432/x");
        assert_eq!(masked("--db-password=abc"), "--db-password=#");
        assert_eq!(masked("run --token abc --port 1"), "run --token # --port 1");
        assert_eq!(masked("a: 1\n  password: two words\nb: 2"), "a: 1\n  password: #\nb: 2");
        assert_eq!(masked("token: |\n  abc\n  def\nb: 2"), "token: #\nb: 2");
        assert_eq!(masked(r#"{"apiKey":"a\"b","x":1}"#), r##"{"apiKey":"#","x":1}"##);
        assert_eq!(
            masked("-----BEGIN EC PRIVATE KEY-----\nabc\n-----END EC"),
            "-----BEGIN EC PRIVATE KEY-----\n#\n-----END EC"
        );
    }

    #[test]
    fn ordinary_text_stays() {
        for text in [
            "secretName: web-tls",
            "password: ${DB_PASSWORD}",
            "example.test/token:1.2",
            "redis://:$(PASS)@cache",
            "secret:\n  name: x",
        ] {
            assert_eq!(masked(text), text);
        }
    }
}
