//! Cuts the actions of a Go template into tokens. Text that is no template does no harm.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Token<'a> {
    /// A keyword, a function or a number.
    Word(&'a str),
    /// With its `$`.
    Variable(&'a str),
    Dot,
    /// A member of whatever stands directly before it.
    Field(&'a str),
    /// A string, without its quotes.
    Text(&'a str),
    Open,
    Close,
    Pipe,
    /// `:=` or `=`.
    Assign,
}

/// The tokens of each `{{ ... }}`.
pub fn actions(mut text: &str) -> impl Iterator<Item = Vec<Token<'_>>> {
    std::iter::from_fn(move || {
        let (tokens, rest) = action(text.split_once("{{")?.1);
        text = rest;
        Some(tokens)
    })
}

pub fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Reads up to the closing braces, and gives the text after them.
fn action(mut text: &str) -> (Vec<Token<'_>>, &str) {
    let mut tokens = Vec::new();
    let mut takes_field = false;
    while let Some(first) = text.chars().next() {
        let mut rest = &text[first.len_utf8()..];
        let name = &rest[..rest.find(|c| !is_in_name(c)).unwrap_or(rest.len())];
        let with_name = &text[..first.len_utf8() + name.len()];
        match first {
            '}' if rest.starts_with('}') => return (tokens, &rest[1..]),
            '/' if rest.starts_with('*') => {
                rest = rest.split_once("*/").map_or("", |(_, after)| after)
            }
            '"' | '`' => {
                let (quoted, after) = string(rest, first);
                tokens.push(Token::Text(quoted));
                rest = after;
            }
            '.' => {
                tokens.extend((!takes_field).then_some(Token::Dot));
                tokens.extend((!name.is_empty()).then_some(Token::Field(name)));
            }
            '$' => tokens.push(Token::Variable(with_name)),
            '(' => tokens.push(Token::Open),
            ')' => tokens.push(Token::Close),
            '|' => tokens.push(Token::Pipe),
            '=' => tokens.push(Token::Assign),
            _ if is_in_name(first) => tokens.push(Token::Word(with_name)),
            _ => {}
        }
        let has_name = matches!(first, '.' | '$') || is_in_name(first);
        takes_field = has_name || first == ')';
        text = if has_name { &rest[name.len()..] } else { rest };
    }
    (tokens, "")
}

/// A string's content, and the text after its closing quote.
fn string(text: &str, quote: char) -> (&str, &str) {
    let mut is_escaped = false;
    for (at, c) in text.char_indices() {
        // An action inside a quoted YAML string has its own quotes escaped, and so seems open.
        let is_cut_off = quote == '"' && c == '\n';
        if is_cut_off {
            return ("", text);
        }
        if c == quote && !is_escaped {
            return (&text[..at], &text[at + 1..]);
        }
        is_escaped = quote == '"' && c == '\\' && !is_escaped;
    }
    ("", text)
}

#[cfg(test)]
mod tests {
    use super::Token::*;
    use super::*;

    #[test]
    fn a_field_belongs_to_what_touches_it() {
        let text = r#"a {{- $x := (.a).b $.c . | f "}}" -}} {{/* .d */}}"#;
        let first = vec![
            Variable("$x"),
            Assign,
            Open,
            Dot,
            Field("a"),
            Close,
            Field("b"),
            Variable("$"),
            Field("c"),
            Dot,
            Pipe,
            Word("f"),
            Text("}}"),
        ];
        assert_eq!(actions(text).collect::<Vec<_>>(), [first, vec![]]);
    }
}
