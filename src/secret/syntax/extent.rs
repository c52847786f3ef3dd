//! Where a value ends. In doubt it ends later, since half a secret looks safe.

use crate::secret::shape::substitution_length;

/// How far past its first line a string's closing quote is looked for. A key of 4096 bits fits.
const LATER_LINES: usize = 4 << 10;

/// The content of the quoted string that a text starts with, which may run over several lines.
pub fn quoted(text: &str) -> Option<&str> {
    let quote = ["\"\"\"", "'''", "\\\"", "\"", "'", "$$"]
        .into_iter()
        .find(|quote| text.starts_with(quote))?;
    let inner = &text[quote.len()..];
    if quote == "$$" {
        // PostgreSQL's quotes. Elsewhere, this is an escaped dollar.
        let near = &inner[..inner.floor_char_boundary(200)];
        return near
            .split_once(quote)
            .map(|(value, _)| value)
            .filter(|value| !value.contains(char::is_whitespace));
    }
    let bytes = inner.as_bytes();
    let (mut at, mut limit) = (0, bytes.len());
    while at < limit {
        if bytes[at] == b'\n' {
            limit = limit.min(at + LATER_LINES);
        }
        if bytes[at..].starts_with(quote.as_bytes()) {
            // SQL doubles a quote, and a shell joins `'it'"'"'s'` into one word.
            let after = &bytes[at + quote.len()..];
            match after.first() {
                Some(next) if next.is_ascii_alphanumeric() && at > 0 => at += quote.len(),
                _ if quote == "'" && after.starts_with(b"\"'\"'") => at += 5,
                _ if quote == "'" && after.starts_with(b"\\''") => at += 4,
                Some(next) if quote.len() == 1 && *next == bytes[at] => at += 2,
                _ => return Some(&inner[..at]),
            }
        } else if bytes[at] == b'\\' && quote.len() == 1 {
            at += 2;
        } else if matches!(bytes[at], b'$' | b'{') && quote == "\"" {
            at += substitution_length(&inner[at..]).unwrap_or(1);
        } else {
            at += 1;
        }
    }
    Some(inner.lines().next().unwrap_or(inner))
}

/// A value among others on its line. It ends at a space, at the quote around the whole setting, or
/// at the `separator` before the next setting.
pub fn word(line: &str, enclosing: Option<u8>, separator: Option<u8>) -> &str {
    let bytes = line.as_bytes();
    let mut at = 0;
    while let Some(&byte) = bytes.get(at) {
        let rest = &bytes[at + 1..];
        // Between semicolons, a value may hold spaces.
        let is_space =
            byte.is_ascii_whitespace() && (separator != Some(b';') || rest.starts_with(b"-"));
        let is_closing =
            Some(byte) == enclosing && !rest.first().is_some_and(u8::is_ascii_alphanumeric);
        if is_space || is_closing || (Some(byte) == separator && opens_setting(rest)) {
            break;
        }
        at += match byte {
            b'\\' if rest.first().is_some_and(u8::is_ascii) => 2,
            b'$' | b'{' | b'%' | b'#' | b'<' | b'`' => {
                substitution_length(&line[at..]).unwrap_or(1)
            }
            _ => 1,
        };
    }
    let word = &line[..at];
    word.strip_suffix([';', ',']).unwrap_or(word)
}

/// The rest of a string that is already open.
pub fn until_closed(line: &str, quote: u8) -> &str {
    let bytes = line.as_bytes();
    let is_closing = |at: &usize| {
        bytes[*at] == quote
            && !bytes[..*at].ends_with(b"\\")
            && !bytes.get(at + 1).is_some_and(u8::is_ascii_alphanumeric)
    };
    &line[..(0..bytes.len()).find(is_closing).unwrap_or(bytes.len())]
}

fn opens_setting(bytes: &[u8]) -> bool {
    let is_part = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_-. ".contains(byte);
    let length = bytes.iter().take(40).take_while(is_part).count();
    length >= 2 && bytes.get(length) == Some(&b'=')
}

/// The rest of a line, and the lines that a backslash joins to it.
pub fn continued(text: &str) -> &str {
    let mut length = 0;
    for line in text.split_inclusive('\n') {
        length += line.len();
        if !line.trim_end().ends_with('\\') {
            break;
        }
    }
    text[..length].trim_end()
}

/// The lines after the first that are indented further than `indent`, or are items of a list.
pub fn block(text: &str, indent: usize) -> &str {
    let body = text.split_once('\n').map_or(&text[text.len()..], |(_, body)| body);
    let mut length = 0;
    for line in body.split_inclusive('\n') {
        let content = line.trim_start();
        let depth = line.len() - content.len();
        if !content.is_empty()
            && (depth < indent || (depth == indent && !content.starts_with("- ")))
        {
            break;
        }
        length += line.len();
    }
    body[..length].trim()
}

/// The body of the `<<EOF` that a text starts with.
pub fn here_document(text: &str) -> Option<&str> {
    let rest = text.strip_prefix("<<")?;
    let (opening, body) = rest.split_at(rest.bytes().take(64).position(|byte| byte == b'\n')?);
    let marker = opening.trim_matches(|c: char| !c.is_ascii_alphanumeric());
    let is_marker =
        !marker.is_empty() && marker.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_');
    is_marker.then(|| body.split(marker).next().unwrap_or(body).trim())
}

/// What stands between the bracket that a text starts with and its partner.
pub fn bracketed(text: &str) -> &str {
    let mut depth = 0;
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            b'[' | b'{' | b'(' => depth += 1,
            b']' | b'}' | b')' if depth == 1 => return &text[1..at],
            b']' | b'}' | b')' => depth -= 1,
            _ => {}
        }
    }
    &text[1..]
}
