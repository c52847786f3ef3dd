//! Keeps text from charts and clusters from becoming markup, a link, an emoji or a mention.
//!
//! Backslashes would not do: GitHub finds mentions and references after it has read them. It leaves
//! code alone.

/// A sentence within a paragraph.
pub fn prose(text: &str) -> String {
    with_code(text, str::to_owned, code)
}

/// A sentence within an HTML element, where Markdown is not read.
pub fn html(text: &str) -> String {
    let escape = |text: &str| text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    with_code(text, escape, |text| format!("<code>{}</code>", escape(text)))
}

/// A sentence within a table, whose cells are split before anything else is read.
pub fn cell(text: &str) -> String {
    prose(&text.replace('|', "¦"))
}

/// A run of backticks that nothing in the text can close.
pub fn fence(text: &str, shortest: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or_default();
    "`".repeat(shortest.max(longest + 1))
}

fn code(text: &str) -> String {
    let (fence, pad) = (fence(text, 1), if text.contains('`') { " " } else { "" });
    format!("{fence}{pad}{text}{pad}{fence}")
}

/// Sets each word that is more than a word as code, and likewise a phrase that is in backticks
/// already.
fn with_code(text: &str, plain: impl Fn(&str) -> String, code: impl Fn(&str) -> String) -> String {
    let mut parts = Vec::new();
    let mut rest = text.trim();
    while !rest.is_empty() {
        let phrase = rest.strip_prefix('`').and_then(|inner| inner.split_once('`'));
        let phrase = phrase.filter(|(inner, tail)| {
            !inner.trim().is_empty() && split_word(tail).0.chars().all(is_closing)
        });
        let (word, tail) = split_word(phrase.map_or(rest, |(_, tail)| tail));
        let opening = if word.starts_with('(') && phrase.is_none() { "(" } else { "" };
        let core = word[opening.len()..].trim_end_matches(is_closing);
        let closing = &word[opening.len() + core.len()..];
        parts.push(match phrase {
            Some((inner, _)) => code(inner) + word,
            None if is_inert(core) => plain(word),
            None => format!("{opening}{}{closing}", code(core)),
        });
        rest = tail.trim_start();
    }
    parts.join(" ")
}

fn split_word(text: &str) -> (&str, &str) {
    text.split_at(text.find(char::is_whitespace).unwrap_or(text.len()))
}

fn is_closing(c: char) -> bool {
    ".,:;)?".contains(c)
}

/// Letters and digits. A hyphen next to a digit might make a reference, such as `GH-1`.
fn is_inert(word: &str) -> bool {
    let is_word = word.starts_with(char::is_alphabetic)
        && word.chars().all(|c| c.is_alphabetic() || "-'".contains(c));
    let is_number = word.chars().all(|c| c.is_ascii_digit() || ",×".contains(c));
    is_word || is_number || word == "→" || word.chars().all(char::is_alphanumeric)
}
