//! The grammar of `--set` and its kin, applied to the values gathered so far.
//!
//! A port of `parser.go` and `literal_parser.go` in Helm 3.19.0 (`pkg/strvals`), whose functions
//! the comments name.

use super::Error;
use super::origin::{Origin, SetKind, Source};
use super::tree::{Content, Node, Table};
use crate::model::helm_behaviour::HelmBehaviour;
use crate::object::Value;
use std::cell::RefCell;

const MAX_INDEX: usize = 65536;
const MAX_DOTS: usize = 30;
/// Helm has no such limit, but the JSON of its release record does.
const MAX_INDEXES: usize = 90;

/// Gives the text of a file that `--set-file` names.
type ReadFile<'a> = &'a dyn Fn(&str) -> Option<String>;

/// The files that a `--set-file` argument names, up to its first fault.
pub fn set_file_names(text: &str) -> Vec<String> {
    let names = RefCell::new(Vec::new());
    let note = |name: &str| {
        names.borrow_mut().push(name.to_owned());
        Some(String::new())
    };
    // A fault is reported when the flag is applied for real.
    let _ = apply(
        SetKind::File,
        text,
        &Source::Untraced.into(),
        &Table::default(),
        &HelmBehaviour::most_lenient(),
        &note,
    );
    names.into_inner()
}

/// Edits `values` as the flag says. An error never quotes the argument, which may be secret.
pub fn apply(
    kind: SetKind,
    text: &str,
    origin: &Origin,
    values: &Table,
    helm: &HelmBehaviour,
    read: ReadFile,
) -> Result<(), Error> {
    let mut parser = SetParser { kind, text, rest: text, origin, helm, read, indexes: 0 };
    let is_json_object = kind == SetKind::Json && text.trim_start().starts_with('{');
    let outcome = if is_json_object { parser.object(values) } else { parser.assignments(values) };
    match outcome {
        Ok(()) | Err(Stop::End) => Ok(()),
        Err(Stop::Fault { at, problem }) => Err(Error::Flag {
            flag: origin.to_string(),
            character: text[..at].chars().count() + 1,
            problem,
        }),
    }
}

/// Helm unwinds at the end of the text as at a fault, which is why `new[0].k=` makes no item.
enum Stop {
    End,
    Fault { at: usize, problem: String },
}

fn fault<T>(at: usize, problem: impl Into<String>) -> Result<T, Stop> {
    Err(Stop::Fault { at, problem: problem.into() })
}

struct SetParser<'a> {
    kind: SetKind,
    text: &'a str,
    rest: &'a str,
    origin: &'a Origin,
    helm: &'a HelmBehaviour,
    read: ReadFile<'a>,
    /// How many indexes the current key has had.
    indexes: usize,
}

impl SetParser<'_> {
    fn offset(&self) -> usize {
        self.text.len() - self.rest.len()
    }

    fn eat(&mut self, mark: char) -> bool {
        let Some(rest) = self.rest.strip_prefix(mark) else { return false };
        self.rest = rest;
        true
    }

    /// The text up to one of `stops`, and which of them ended it. Upstream: `runesUntil`.
    fn until(&mut self, stops: &str) -> (String, Option<char>) {
        let (mut word, mut chars) = (String::new(), self.rest.chars());
        let stop = loop {
            match chars.next() {
                Some('\\') if self.kind != SetKind::Literal => word.extend(chars.next()),
                Some(next) if !stops.contains(next) => word.push(next),
                stop => break stop,
            }
        };
        self.rest = chars.as_str();
        (word, stop)
    }

    /// Upstream: `parse`.
    fn assignments(&mut self, values: &Table) -> Result<(), Stop> {
        loop {
            self.indexes = 0;
            self.member(values, 0)?;
        }
    }

    /// Reads a key and all that follows it, into `map`. Upstream: `key`.
    fn member(&mut self, map: &Table, dots: usize) -> Result<(), Stop> {
        let start = self.offset();
        let (key, stop) = self.until(if self.kind == SetKind::Literal { "=[." } else { "=[.," });
        let set = |node| {
            if !key.is_empty() {
                map.insert(key.as_str(), node);
            }
        };
        let conflict = |found: &Node, wanted| {
            fault(
                start,
                format!(
                    "this key is used as a {wanted}, but {} made it something else",
                    found.origin
                ),
            )
        };
        match stop {
            None if key.is_empty() => Err(Stop::End),
            Some('=') => {
                let ends_here =
                    self.rest.is_empty() && !matches!(self.kind, SetKind::Json | SetKind::Literal);
                set(self.value()?);
                if ends_here { Err(Stop::End) } else { Ok(()) }
            }
            Some('[') => {
                let index = self.index()?;
                let (mut items, origin) = match map.get(&key) {
                    None => (Vec::new(), self.origin.clone()),
                    Some(Node { content: Content::List(items), origin }) => {
                        (items.to_vec(), origin)
                    }
                    Some(other) => return conflict(&other, "list"),
                };
                let outcome = self.item(&mut items, index, dots);
                set(Node::list(items, &origin));
                outcome
            }
            Some('.') if dots == MAX_DOTS => {
                fault(start, format!("a key may have at most {MAX_DOTS} dots"))
            }
            Some('.') => {
                let node =
                    map.get(&key).unwrap_or_else(|| Node::map(Table::default(), self.origin));
                let Some(inner) = node.table() else { return conflict(&node, "map") };
                let outcome = self.member(inner, dots + 1);
                if !inner.is_empty() {
                    set(node);
                } else if outcome.is_ok() {
                    return fault(start, "a name is missing after this key's dot");
                }
                outcome
            }
            _ if self.kind == SetKind::Literal => fault(start, "this key has no `=` and value"),
            _ => fault(
                start,
                r"this key has no `=` and value; a comma inside a value is written `\,`",
            ),
        }
    }

    /// Upstream: `keyIndex`.
    fn index(&mut self) -> Result<usize, Stop> {
        let start = self.offset();
        self.indexes += 1;
        let (digits, closing) = self.until("]");
        if closing.is_none() {
            return if self.helm.ignores_open_index {
                Err(Stop::End)
            } else {
                fault(start, "`]` is missing")
            };
        }
        if self.indexes > MAX_INDEXES {
            return fault(start, format!("a key may have at most {MAX_INDEXES} indexes"));
        }
        // Go reads a signed number, so `-0` is an index.
        match digits.parse::<i64>().map(usize::try_from) {
            Ok(Ok(index)) if index <= MAX_INDEX => Ok(index),
            _ => fault(start, format!("an index must be a number from 0 to {MAX_INDEX}")),
        }
    }

    /// Reads all that follows an index, into that item. Upstream: `listItem`.
    ///
    /// An item that exists is edited in place, and keeps the edit even if the text ends early. A
    /// new one is stored only once it is complete.
    fn item(&mut self, items: &mut Vec<Node>, index: usize, dots: usize) -> Result<(), Stop> {
        let start = self.offset();
        let (extra, stop) = self.until("[.=");
        if !extra.is_empty() {
            return fault(start, "`=`, `.` or `[` must follow an index");
        }
        let node = match stop {
            None => return Err(Stop::End),
            Some('=') => self.value()?,
            Some('[') => {
                let inner_index = self.index()?;
                let mut inner = Vec::new();
                match items.get_mut(index) {
                    Some(Node { content: Content::List(existing), .. }) => {
                        inner.extend_from_slice(existing);
                        let outcome = self.item(&mut inner, inner_index, dots);
                        *existing = inner.into();
                        return outcome;
                    }
                    Some(other) if !other.is_null() => {
                        let origin = &other.origin;
                        return fault(
                            start,
                            format!(
                                "this item is used as a list, but {origin} made it something else"
                            ),
                        );
                    }
                    _ => self.item(&mut inner, inner_index, dots)?,
                }
                Node::list(inner, self.origin)
            }
            Some(_) => {
                if let Some(table) = items.get(index).and_then(Node::table) {
                    return self.member(table, dots);
                }
                let table = Table::default();
                let node = Node::map(table.clone(), self.origin);
                if let Some(item) = items.get_mut(index) {
                    *item = node;
                    return self.member(&table, dots);
                }
                self.member(&table, dots)?;
                node
            }
        };
        if items.len() <= index {
            items.resize(index + 1, Node::scalar(Value::Null, self.origin));
        }
        items[index] = node;
        Ok(())
    }

    /// Reads what follows `=`. Upstream: `valList` and `val`.
    fn value(&mut self) -> Result<Node, Stop> {
        let start = self.offset();
        match self.kind {
            SetKind::Json => return self.json(),
            SetKind::Literal => {
                return Ok(Node::scalar(std::mem::take(&mut self.rest), self.origin));
            }
            _ if self.rest.is_empty() => return Ok(Node::scalar("", self.origin)),
            _ => {}
        }
        if !self.eat('{') {
            let (word, _) = self.until(",");
            return self.leaf(word, start);
        }
        let mut items = Vec::new();
        loop {
            let item_start = self.offset();
            let (word, Some(stop)) = self.until(",}") else {
                return fault(start, "this list has no closing `}`");
            };
            items.push(self.leaf(word, item_start)?);
            if stop == '}' {
                self.eat(',');
                return Ok(Node::list(items, self.origin));
            }
        }
    }

    fn leaf(&self, word: String, start: usize) -> Result<Node, Stop> {
        let value = match self.kind {
            SetKind::Typed => typed(word),
            SetKind::File => match (self.read)(&word) {
                Some(text) => text.into(),
                None => return fault(start, "this file was not read"),
            },
            _ => word.into(),
        };
        Ok(Node::scalar(value, self.origin))
    }

    fn json(&mut self) -> Result<Node, Stop> {
        let mut value = Value::Null;
        if !self.skip_to_next() {
            value = self.json_value()?;
            self.skip_to_next();
        }
        Ok(Node::decoded(&value, self.origin, None))
    }

    fn json_value(&mut self) -> Result<Value, Stop> {
        let mut values = serde_json::Deserializer::from_str(self.rest).into_iter();
        let Some(Ok(value)) = values.next() else {
            return fault(
                self.offset(),
                "the value that starts here is not JSON; a string needs double quotes",
            );
        };
        self.rest = &self.rest[values.byte_offset()..];
        Ok(value)
    }

    /// Passes blanks and one comma, and tells whether the assignment ended there.
    ///
    /// Upstream: `emptyVal`.
    fn skip_to_next(&mut self) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.is_empty() || self.eat(',')
    }

    /// Reads an argument that is one JSON object, as `Options.MergeValues` does in Helm 4.2.0.
    fn object(&mut self, values: &Table) -> Result<(), Stop> {
        let object = self.json_value()?;
        if !self.helm.takes_json_object {
            return fault(0, "Helm 3 takes only key=JSON here, not a whole object");
        }
        if !self.rest.trim().is_empty() {
            return fault(self.offset(), "nothing may follow the object");
        }
        values.overlay(&Table::decoded(&object, self.origin, None));
        Ok(())
    }
}

/// Upstream: `typedVal`.
fn typed(word: String) -> Value {
    match word.to_ascii_lowercase().as_str() {
        "true" => true.into(),
        "false" => false.into(),
        "null" => Value::Null,
        "0" => 0.into(),
        _ if word.starts_with('0') => word.into(),
        _ => match word.parse::<i64>() {
            Ok(number) => number.into(),
            Err(_) => word.into(),
        },
    }
}
