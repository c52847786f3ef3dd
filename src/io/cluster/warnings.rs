//! Reads the `Warning` headers in which the server reports deprecations and policy findings.
//!
//! The syntax is that of `ParseWarningHeaders` in apimachinery v0.34 (`pkg/util/net/http.go`).

use http::{HeaderMap, header};
use regex::Regex;
use std::sync::LazyLock;

/// The one code that Kubernetes uses. Caches on the way add warnings with other codes.
const KUBERNETES_CODE: &str = "299";

/// A code, an agent and a quoted text. A proxy may join several with commas.
#[expect(clippy::expect_used, reason = "the pattern is a constant")]
static WARNING: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(\d{3}) [^ "]+ "((?:[^"\\]|\\.)*)""#).expect("a valid pattern"));

/// The text of each warning, once and in order.
pub fn in_headers(headers: &HeaderMap) -> Vec<String> {
    let mut texts = Vec::new();
    for value in headers.get_all(header::WARNING) {
        for warning in WARNING.captures_iter(&String::from_utf8_lossy(value.as_bytes())) {
            let text = unescape(&warning[2]);
            if &warning[1] == KUBERNETES_CODE && !text.is_empty() && !texts.contains(&text) {
                texts.push(text);
            }
        }
    }
    texts
}

fn unescape(quoted: &str) -> String {
    let mut text = String::new();
    let mut characters = quoted.chars();
    while let Some(character) = characters.next() {
        if character == '\\' {
            text.extend(characters.next());
        } else {
            text.push(character);
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn texts_are_unquoted_and_listed_once() {
        let mut headers = HeaderMap::new();
        for value in [
            r#"299 - "unknown field \"spec.é\", in a\\b""#,
            r#"110 cache "stale", 299 - "joined" "Sat, 25 Aug 2012 23:34:45 GMT", 299 - "last""#,
            r#"299 - "last""#,
            "nonsense",
        ] {
            headers.append(header::WARNING, value.as_bytes().try_into().unwrap());
        }
        assert_eq!(in_headers(&headers), [r#"unknown field "spec.é", in a\b"#, "joined", "last"]);
    }
}
