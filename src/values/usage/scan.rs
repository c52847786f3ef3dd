//! Notes the values that a template mentions, through `with`, `range` and variables.
//!
//! It follows no call and takes every branch. Whatever it does not understand counts as a use.

use super::mentions::{Mention, Mentions, Reach};
use super::tokens::{Token, actions, is_in_name};
use std::collections::HashMap;
use std::iter::{Copied, Peekable};

/// Their result is one of their arguments.
const CHOOSERS: [&str; 8] =
    ["default", "coalesce", "or", "and", "required", "ternary", "deepCopy", "mustDeepCopy"];
/// They look at no member of a map.
const TESTS: [&str; 10] =
    ["not", "empty", "eq", "ne", "len", "kindIs", "kindOf", "typeIs", "typeOf", "typeIsLike"];
const WRITERS: [&str; 10] = [
    "toYaml",
    "toYamlPretty",
    "mustToYaml",
    "toJson",
    "mustToJson",
    "toPrettyJson",
    "mustToPrettyJson",
    "toRawJson",
    "mustToRawJson",
    "toToml",
];
/// These bound the work on a template that is made to be slow.
const MOST_CANDIDATES: usize = 32;
const DEEPEST: usize = 64;

type Tokens<'t, 'a> = Peekable<Copied<std::slice::Iter<'t, Token<'a>>>>;

/// What an expression may stand for.
#[derive(Clone, Default)]
struct Operand<'a> {
    values: Vec<Mention>,
    /// It is surely one of `values`.
    is_followed: bool,
    /// Set for a bare word or a string.
    token: Option<Token<'a>>,
}

impl Operand<'_> {
    fn add(&mut self, other: &Self) {
        self.is_followed &= other.is_followed;
        self.values.extend(&other.values);
        self.values.sort();
        self.values.dedup();
    }
}

struct Scan<'m, 'a> {
    mentions: &'m mut Mentions,
    dot: Operand<'a>,
    /// The dot outside each block that is open.
    outer_dots: Vec<Operand<'a>>,
    /// Everything that a variable is ever given, in whichever scope.
    variables: HashMap<&'a str, Operand<'a>>,
}

pub fn scan(template: &str, mentions: &mut Mentions) {
    let mut scan =
        Scan { mentions, dot: Operand::default(), outer_dots: vec![], variables: HashMap::new() };
    for tokens in actions(template) {
        scan.action(&tokens);
    }
}

impl<'a> Scan<'_, 'a> {
    fn action(&mut self, tokens: &[Token<'a>]) {
        match tokens {
            [Token::Word("end"), ..] => self.dot = self.outer_dots.pop().unwrap_or_default(),
            [Token::Word("else"), rest @ ..] => {
                self.dot = self.outer_dots.last().cloned().unwrap_or_default();
                if let [Token::Word(keyword), condition @ ..] = rest {
                    self.enter(keyword, condition);
                }
            }
            [Token::Word(keyword @ ("if" | "with" | "range" | "define" | "block")), rest @ ..] => {
                self.outer_dots.push(self.dot.clone());
                self.enter(keyword, rest);
            }
            _ => match split_declaration(tokens) {
                (None, expression) => {
                    let printed = self.evaluate(expression);
                    self.mentions.use_whole(&printed.values, Reach::Read);
                }
                (variable, expression) => {
                    let value = self.evaluate(expression);
                    self.assign(variable, &value);
                }
            },
        }
    }

    fn enter(&mut self, keyword: &str, tokens: &[Token<'a>]) {
        let (variable, expression) = split_declaration(tokens);
        let mut subject = self.evaluate(expression);
        if keyword == "range" {
            subject = self.any_member(&subject);
        }
        self.assign(variable, &subject);
        match keyword {
            "with" | "range" => self.dot = subject,
            "define" => (self.dot, self.variables) = Default::default(),
            "block" => self.dot = Operand::default(),
            _ => {}
        }
    }

    fn assign(&mut self, variable: Option<&'a str>, value: &Operand<'a>) {
        let Some(name) = variable else { return };
        let known = self.variables.entry(name).or_insert_with(|| value.clone());
        known.add(value);
        if known.values.len() > MOST_CANDIDATES {
            self.mentions.use_whole(&std::mem::take(known).values, Reach::HandedOn);
        }
    }

    fn evaluate(&mut self, tokens: &[Token<'a>]) -> Operand<'a> {
        self.pipeline(&mut tokens.iter().copied().peekable(), 0)
    }

    /// Reads up to a closing parenthesis, or to the end.
    fn pipeline(&mut self, tokens: &mut Tokens<'_, 'a>, depth: usize) -> Operand<'a> {
        let (mut operands, mut piped) = (Vec::new(), None);
        while let Some(token) = tokens.next() {
            let mut operand = match token {
                Token::Close => break,
                Token::Pipe => {
                    operands.extend(piped);
                    piped = Some(self.command(std::mem::take(&mut operands)));
                    continue;
                }
                Token::Open if depth < DEEPEST => self.pipeline(tokens, depth + 1),
                Token::Dot => self.dot.clone(),
                Token::Variable(name) => self.variables.get(name).cloned().unwrap_or_default(),
                Token::Text(text) => self.string(text, depth),
                _ => Operand { token: Some(token), ..Operand::default() },
            };
            while let Some(Token::Field(name)) =
                tokens.next_if(|next| matches!(next, Token::Field(_)))
            {
                operand = self.member(&operand, name);
            }
            operands.push(operand);
        }
        operands.extend(piped);
        self.command(operands)
    }

    /// A string may be a key, a path of keys, or a template for `tpl`.
    fn string(&mut self, text: &'a str, depth: usize) -> Operand<'a> {
        self.mentions.add_loose(text);
        for word in text.split(|c| !is_in_name(c)) {
            self.mentions.add_loose(word);
        }
        if depth < DEEPEST {
            scan(text, self.mentions);
        }
        Operand { token: Some(Token::Text(text)), ..Operand::default() }
    }

    fn command(&mut self, operands: Vec<Operand<'a>>) -> Operand<'a> {
        let [first, arguments @ ..] = operands.as_slice() else { return Operand::default() };
        let function = match first.token {
            Some(Token::Word(function)) => function,
            _ if arguments.is_empty() => return first.clone(),
            _ => "",
        };
        match (function, arguments) {
            ("index" | "get" | "hasKey", [map, keys @ ..]) => {
                let found = keys.iter().fold(map.clone(), |map, key| self.look_up(&map, key));
                if function == "hasKey" { Operand::default() } else { found }
            }
            ("dig", [keys @ .., fallback, map]) => {
                let mut found = keys.iter().fold(map.clone(), |map, key| self.look_up(&map, key));
                found.add(fallback);
                found
            }
            _ if CHOOSERS.contains(&function) => {
                let mut chosen = Operand { is_followed: true, ..Operand::default() };
                // A literal has no members.
                for argument in arguments.iter().filter(|argument| argument.token.is_none()) {
                    chosen.add(argument);
                }
                chosen
            }
            _ if TESTS.contains(&function) => Operand::default(),
            _ => {
                let reach = if WRITERS.contains(&function) { Reach::Read } else { Reach::HandedOn };
                for operand in &operands {
                    self.mentions.use_whole(&operand.values, reach);
                }
                Operand::default()
            }
        }
    }

    fn look_up(&mut self, map: &Operand<'a>, key: &Operand<'a>) -> Operand<'a> {
        match key.token {
            Some(Token::Text(name)) => self.member(map, name),
            // Libraries look up any path that a caller spells out. That does not read every value.
            _ if map.values.contains(&Mentions::ROOT) && key.values.is_empty() => {
                self.mentions.use_whole(&map.values, Reach::HandedOn);
                Operand::default()
            }
            _ => self.any_member(map),
        }
    }

    fn member(&mut self, map: &Operand<'a>, name: &str) -> Operand<'a> {
        // Helpers get the context under many names, and subcharts' values lie under `.Subcharts`.
        if name == "Values" {
            return Operand { values: vec![Mentions::ROOT], is_followed: true, token: None };
        }
        if name == "AsMap" {
            return map.clone();
        }
        if !map.is_followed {
            self.mentions.add_loose(name);
        }
        let values = map.values.iter().map(|map| self.mentions.member(*map, name)).collect();
        Operand { values, is_followed: map.is_followed, token: None }
    }

    fn any_member(&mut self, map: &Operand<'a>) -> Operand<'a> {
        let values = map.values.iter().map(|map| self.mentions.any_member(*map)).collect();
        Operand { values, is_followed: map.is_followed, token: None }
    }
}

/// The variable that gets the value, which in a `range` is the second of two, and the expression.
fn split_declaration<'t, 'a>(tokens: &'t [Token<'a>]) -> (Option<&'a str>, &'t [Token<'a>]) {
    match tokens {
        [Token::Variable(name), Token::Assign, rest @ ..]
        | [Token::Variable(_), Token::Variable(name), Token::Assign, rest @ ..] => {
            (Some(name), rest)
        }
        _ => (None, tokens),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::object::FieldPath;

    #[test]
    fn each_construct_reaches_as_far_as_it_can_be_followed() {
        use Reach::*;
        for (template, path, expected) in [
            ("{{ .Values.a.b }}", "a.b", Read),
            ("{{ .Values.a.b }}", "a.c", None),
            ("{{ .Values.a.b }}", "a.b.c", Read),
            ("{{ if .Values.a }}{{ end }}", "a.b", None),
            ("{{ with .Values.a }}{{ .b }}{{ end }}{{ .c }}", "a.b", Read),
            ("{{ with .Values.a }}{{ .b }}{{ end }}{{ .c }}", "a.c", None),
            ("{{ with .Values.a }}{{ else }}{{ .b }}{{ end }}", "a.b", None),
            ("{{ with .Values.a }}{{ if 1 }}{{ else }}{{ .b }}{{ end }}{{ end }}", "a.b", Read),
            ("{{ with .Values.a }}{{ . | toYaml | nindent 2 }}{{ end }}", "a.x.y", Read),
            ("{{ range $k, $v := .Values.a }}{{ $v.b }}{{ end }}", "a.x.b", Read),
            ("{{ range .Values.a }}{{ .b }}{{ end }}", "a[0].c", None),
            ("{{ $x := .Values.a | default dict }}{{ $x.b }}", "a.b", Read),
            ("{{ ((.Values.a).b).c }}", "a.b.d", None),
            (r#"{{ index .Values "a-b" "c" }}"#, "a-b.c", Read),
            ("{{ index .Values.a .Values.b }}", "a.x", Read),
            (r#"{{ dig "b" "c" 1 .Values.a }}"#, "a.b.c", Read),
            (r#"{{ include "x" (dict "v" .Values.a) }}"#, "a.b", HandedOn),
            ("{{ define \"x\" }}{{ .root.Values.a }}{{ end }}", "a", Read),
            ("{{ tpl `{{ .Values.a }}` . }}", "a", Read),
            ("{{/* .Values.a */}} .Values.a", "a", None),
        ] {
            let mut mentions = Mentions::default();
            scan(template, &mut mentions);
            let path: FieldPath = path.parse().unwrap();
            assert_eq!(mentions.reach(&path.0).0, expected, "{path} in {template}");
        }
    }
}
