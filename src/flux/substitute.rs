//! `postBuild` substitution in an object's YAML text, as fluxcd/pkg's `envsubst` 1.7 does it. That
//! is close to a shell's, and differs in details.

use glob::Pattern;
use std::collections::BTreeMap;

/// Longer ones first, as the first that fits is taken.
const OPERATORS: [&str; 18] = [
    ":=", ":-", ":?", ":+", "=", ":", ",,", ",", "^^", "^", "//", "/#", "/%", "/", "##", "#", "%%",
    "%",
];
const DEEPEST: usize = 32;

#[derive(Clone, Debug, Default)]
pub struct Variables {
    values: BTreeMap<String, Variable>,
    /// An undefined variable with no default is an error, and not empty.
    pub is_strict: bool,
}

#[derive(Clone, Debug)]
struct Variable {
    text: String,
    is_secret: bool,
}

#[derive(Debug, Default)]
pub struct Substituted {
    pub text: String,
    /// What was put in from variables of a Secret.
    pub secrets: Vec<String>,
    /// The names of the variables that the text refers to.
    pub names: Vec<String>,
}

impl Variables {
    /// A later variable of the same name wins.
    pub fn add(&mut self, all: BTreeMap<String, String>, is_secret: bool) -> Result<(), String> {
        for (name, text) in all {
            let is_name = name.chars().all(|c| c == '_' || c.is_ascii_alphanumeric())
                && !name.starts_with(|c: char| c.is_ascii_digit());
            if !is_name {
                return Err(format!("{name:?} is not a valid name for a variable"));
            }
            self.values.insert(name, Variable { text: text.replace('\n', ""), is_secret });
        }
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    pub fn substitute(&self, text: &str) -> Result<Substituted, String> {
        let mut reader =
            Reader { variables: self, rest: text, depth: 0, done: Substituted::default() };
        while let Some((before, after)) = reader.rest.split_once('$') {
            reader.done.text += before;
            reader.rest = after;
            let inserted = if reader.take("{") {
                reader.expression()?
            } else {
                reader.take("$");
                "$".to_owned()
            };
            reader.done.text += &inserted;
        }
        reader.done.text += reader.rest;
        Ok(reader.done)
    }
}

struct Reader<'a> {
    variables: &'a Variables,
    rest: &'a str,
    depth: usize,
    done: Substituted,
}

impl Reader<'_> {
    fn take(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).inspect(|rest| self.rest = rest).is_some()
    }

    /// Reads from after `${` to its `}`.
    fn expression(&mut self) -> Result<String, String> {
        let wants_length = self.take("#");
        let end = self.rest.find(|c: char| c != '_' && !c.is_alphanumeric());
        let name;
        (name, self.rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        let operator =
            OPERATORS.into_iter().find(|operator| self.take(operator)).unwrap_or_default();
        let arguments = self.arguments(operator)?;
        if name.is_empty() || !self.take("}") {
            return Err(format!(
                "`${{{name}` starts no valid substitution; write `$${{` to keep it"
            ));
        }
        let variable = self.variables.values.get(name);
        let has_default = matches!(operator, ":=" | ":-" | ":?" | ":+" | "=");
        if variable.is_none() && self.variables.is_strict && !has_default {
            return Err(format!("the variable {name} is not defined"));
        }
        let value = variable.map_or("", |variable| &variable.text);
        let result =
            if wants_length { value.len().to_string() } else { apply(operator, value, &arguments) };
        self.done.names.push(name.to_owned());
        self.done.secrets.extend(variable.filter(|own| own.is_secret).map(|_| result.clone()));
        Ok(result)
    }

    fn arguments(&mut self, operator: &str) -> Result<[String; 2], String> {
        let separator = match operator.chars().next() {
            None | Some(',' | '^') => return Ok(Default::default()),
            Some('/') => "/",
            _ if operator == ":" => ":",
            _ => "}",
        };
        let first = self.argument(separator, separator == "/")?;
        let has_second = separator != "}" && self.take(separator);
        let second = if has_second { self.argument("}", separator == "/")? } else { String::new() };
        Ok([first, second])
    }

    fn argument(&mut self, end: &str, has_escapes: bool) -> Result<String, String> {
        let mut text = String::new();
        while !self.rest.starts_with(end) && !self.rest.starts_with('}') {
            if self.depth < DEEPEST && self.take("${") {
                self.depth += 1;
                text += &self.expression()?;
                self.depth -= 1;
                continue;
            }
            if has_escapes && ["\\/", "\\\\", "$$"].iter().any(|pair| self.rest.starts_with(pair)) {
                self.rest = &self.rest[1..];
            }
            let Some(next) = self.rest.chars().next() else { break };
            text.push(next);
            self.rest = &self.rest[next.len_utf8()..];
        }
        Ok(text)
    }
}

fn apply(operator: &str, value: &str, [first, second]: &[String; 2]) -> String {
    let (initial, tail) = value.split_at(value.chars().next().map_or(0, char::len_utf8));
    let cuts = || (0..=value.len()).filter_map(|at| value.split_at_checked(at));
    let fits =
        |part: &str| !part.is_empty() && Pattern::new(first).is_ok_and(|own| own.matches(part));
    let edited = match operator {
        "," => Some(initial.to_lowercase() + tail),
        ",," => Some(value.to_lowercase()),
        "^" => Some(initial.to_uppercase() + tail),
        "^^" => Some(value.to_uppercase()),
        "#" => cuts().find(|(head, _)| fits(head)).map(|(_, rest)| rest.to_owned()),
        "##" => cuts().rfind(|(head, _)| fits(head)).map(|(_, rest)| rest.to_owned()),
        "%" => cuts().rfind(|(_, end)| fits(end)).map(|(rest, _)| rest.to_owned()),
        "%%" => cuts().find(|(_, end)| fits(end)).map(|(rest, _)| rest.to_owned()),
        "/" => Some(value.replacen(first, second, 1)),
        "//" => Some(value.replace(first, second)),
        "/#" | "/%" if second.is_empty() => None,
        "/#" => value.strip_prefix(first).map(|rest| format!("{second}{rest}")),
        "/%" => value.strip_suffix(first).map(|rest| format!("{rest}{second}")),
        ":" => slice(value, first, second),
        _ => value.is_empty().then(|| first.clone()),
    };
    edited.unwrap_or_else(|| value.to_owned())
}

/// `None` if the start or the length is no number. Both count bytes.
fn slice(value: &str, start: &str, length: &str) -> Option<String> {
    let start: isize = start.parse().ok()?;
    let start = usize::try_from(start).unwrap_or(value.len().saturating_add_signed(start));
    let length = if length.is_empty() { usize::MAX } else { length.parse().ok()? };
    let bytes: Vec<u8> = value.bytes().skip(start).take(length).collect();
    Some(String::from_utf8_lossy(&bytes).into_owned())
}
