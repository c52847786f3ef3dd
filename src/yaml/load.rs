//! Builds values from events: anchors, merge keys, and limits on what a small text may expand to.
//!
//! It follows `decoder` in go.yaml.in/yaml v2.4.2 (`decode.go`).

use super::budget::{Budget, VALUE_WEIGHT};
use super::error::Error;
use super::events::{Event, Events};
use super::resolve;
use crate::object::{Map, Value};
use std::collections::{BTreeMap, HashMap};

/// With a plan's own levels on top, this stays within what the JSON reader accepts.
const MAX_DEPTH: usize = 120;
/// Threads share a budget, so they draw on it in steps of this size.
const INSTALMENT: usize = 64 << 10;

/// The line of a value, and of what it holds. A list item's name is its index.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Lines {
    /// For a member of a map, the line of its key.
    pub line: usize,
    pub children: BTreeMap<String, Lines>,
}

/// Every document of a text; an empty one is null.
pub fn load_all(text: &str) -> Result<Vec<Value>, Error> {
    let budget = Budget::default();
    let mut loader = Loader::new(Events::new(text), &budget);
    let mut documents = Vec::new();
    while let Some(document) = loader.document()? {
        documents.push(document.value);
    }
    Ok(documents)
}

/// The first document, or null. What follows it is not read.
pub fn load_first(text: &str) -> Result<Value, Error> {
    load_first_within(text, &Budget::default())
}

/// The same for one of many texts that must fit in memory together.
pub fn load_first_within(text: &str, budget: &Budget) -> Result<Value, Error> {
    Ok(Loader::new(Events::new(text), budget).document()?.unwrap_or_default().value)
}

pub fn load_first_with_lines(text: &str) -> Result<(Value, Lines), Error> {
    let budget = Budget::default();
    let mut loader = Loader { records_lines: true, ..Loader::new(Events::of_file(text), &budget) };
    let node = loader.document()?.unwrap_or_default();
    Ok((node.value, node.lines))
}

#[derive(Clone, Default)]
struct Loaded {
    value: Value,
    lines: Lines,
    /// The memory that a copy takes, and the levels that it adds, for when an alias repeats it.
    weight: usize,
    height: usize,
}

struct Loader<'a> {
    events: Events<'a>,
    anchors: HashMap<String, Loaded>,
    budget: &'a Budget,
    /// The weight built since the budget was last drawn on.
    owed: usize,
    records_lines: bool,
}

impl<'a> Loader<'a> {
    fn new(events: Events<'a>, budget: &'a Budget) -> Self {
        Self { events, anchors: HashMap::new(), budget, owed: 0, records_lines: false }
    }

    fn fault(&self, problem: &str) -> Error {
        Error::at(self.events.line, problem)
    }

    fn document(&mut self) -> Result<Option<Loaded>, Error> {
        if !matches!(self.events.next()?, Event::Document) {
            return Ok(None);
        }
        self.anchors.clear();
        let event = self.events.next()?;
        let node = self.node(event, 0)?;
        self.pay()?;
        Ok(Some(node))
    }

    fn pay(&mut self) -> Result<(), Error> {
        self.budget.build(std::mem::take(&mut self.owed)).map_err(|problem| self.fault(problem))
    }

    fn copy(&self, node: &Loaded) -> Result<Loaded, Error> {
        self.budget.copy(node.weight).map_err(|problem| self.fault(problem))?;
        Ok(node.clone())
    }

    fn check_depth(&self, depth: usize) -> Result<(), Error> {
        if depth > MAX_DEPTH { Err(self.fault("nested more than 120 levels deep")) } else { Ok(()) }
    }

    fn node(&mut self, event: Event, depth: usize) -> Result<Loaded, Error> {
        self.check_depth(depth)?;
        let weight = match &event {
            Event::Scalar { text, .. } => {
                self.budget.weight_of_scalar(text).map_err(|problem| self.fault(problem))?
            }
            _ => VALUE_WEIGHT,
        };
        // The lines are a second tree of the same shape, with larger nodes.
        let weight = if self.records_lines { 3 * weight } else { weight };
        self.owed += weight;
        if self.owed > INSTALMENT {
            self.pay()?;
        }
        let mut node = Loaded {
            lines: Lines { line: self.events.line, ..Lines::default() },
            weight,
            ..Loaded::default()
        };
        let anchor = match event {
            Event::Scalar { text, plain, tag, anchor } => {
                node.value = resolve::scalar(text, plain, tag.as_deref())
                    .map_err(|problem| self.fault(problem))?;
                anchor
            }
            Event::List { anchor } => {
                self.list(&mut node, depth)?;
                anchor
            }
            Event::Map { anchor } => {
                self.map(&mut node, depth)?;
                anchor
            }
            Event::Alias(name) => {
                let known = self
                    .anchors
                    .get(&name)
                    .ok_or_else(|| self.fault("an alias names no earlier anchor"))?;
                self.check_depth(depth + known.height)?;
                node = self.copy(known)?;
                None
            }
            Event::Close | Event::Document | Event::StreamEnd => {
                return Err(self.fault("a value is missing"));
            }
        };
        if let Some(name) = anchor {
            self.anchors.insert(name, self.copy(&node)?);
        }
        Ok(node)
    }

    fn child(&mut self, event: Event, parent: &mut Loaded, depth: usize) -> Result<Loaded, Error> {
        let child = self.node(event, depth + 1)?;
        parent.weight += child.weight;
        parent.height = parent.height.max(child.height + 1);
        Ok(child)
    }

    fn add_line(&mut self, parent: &mut Loaded, depth: usize) {
        let weight = self.budget.weight_of_line(depth);
        self.owed += weight;
        parent.weight += weight;
    }

    fn list(&mut self, node: &mut Loaded, depth: usize) -> Result<(), Error> {
        let mut list = Vec::new();
        loop {
            let item = match self.events.next()? {
                Event::Close => break,
                event => self.child(event, node, depth)?,
            };
            self.add_line(node, depth);
            if self.records_lines {
                node.lines.children.insert(list.len().to_string(), item.lines);
            }
            list.push(item.value);
        }
        list.shrink_to_fit();
        node.value = Value::Array(list);
        Ok(())
    }

    fn map(&mut self, node: &mut Loaded, depth: usize) -> Result<(), Error> {
        let mut members = Vec::new();
        loop {
            let event = match self.events.next()? {
                Event::Close => break,
                event => event,
            };
            let is_merge =
                matches!(&event, Event::Scalar { text, plain: true, .. } if text == "<<");
            let key = self.child(event, node, depth)?;
            let name = resolve::key(key.value).map_err(|problem| self.fault(problem))?;
            let event = self.events.next()?;
            let member = self.child(event, node, depth)?;
            self.add_line(node, depth);
            if is_merge {
                self.merge(&mut members, &mut node.lines, member)?;
                continue;
            }
            if self.records_lines {
                node.lines
                    .children
                    .insert(name.clone(), Lines { line: key.lines.line, ..member.lines });
            }
            members.push((name, member.value));
        }
        node.value = Value::Object(Map::from_iter(members));
        Ok(())
    }

    /// `<<` overwrites the keys above it, and the first map of a list wins. Upstream: `merge`.
    fn merge(
        &self,
        map: &mut Vec<(String, Value)>,
        lines: &mut Lines,
        mut source: Loaded,
    ) -> Result<(), Error> {
        let mut sources = Vec::new();
        if let Value::Array(list) = source.value {
            for (at, item) in list.into_iter().enumerate().rev() {
                sources.push((
                    item,
                    source.lines.children.remove(&at.to_string()).unwrap_or_default(),
                ));
            }
        } else {
            sources.push((source.value, source.lines));
        }
        for (value, source_lines) in sources {
            let Value::Object(members) = value else {
                return Err(self.fault("<< takes a map or a list of maps"));
            };
            map.extend(members);
            lines.children.extend(source_lines.children);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::object::json;

    #[test]
    fn scalars_are_typed_as_kubernetes_types_them() {
        for (text, typed) in [
            ("[0644, 0o644, 089, 0x1F, 1_000, +7]", json!([420, 420, 89, 31, 1000, 7])),
            ("[1e3, 1.0, 1.10, .5, 1e999]", json!([1000, 1, 1.1, 0.5, "1e999"])),
            ("[yes, yEs, n, ~]", json!([true, "yEs", false, null])),
            ("[1:30, 2024-01-02]", json!(["1:30", "2024-01-02"])),
            ("['1', !!str 1, !!binary aGk=]", json!(["1", "1", "hi"])),
        ] {
            assert_eq!(load_first(text).unwrap(), typed);
        }
    }

    #[test]
    fn keys_become_text_and_the_last_wins() {
        assert_eq!(
            load_first("on: 1\n010: 2\na: 3\na: 4").unwrap(),
            json!({"true": 1, "8": 2, "a": 4})
        );
    }

    #[test]
    fn a_merge_key_acts_where_it_stands() {
        let value =
            load_first("a: &a {p: 1, q: 1}\nb: &b {p: 2, r: 2}\nc: {p: 0, <<: [*a, *b], q: 3}")
                .unwrap();
        assert_eq!(value["c"], json!({"p": 1, "q": 3, "r": 2}));
    }

    #[test]
    fn lines_are_those_of_the_keys() {
        let (_, lines) =
            load_first_with_lines("\u{feff}# note\r\na:\r\n  b:\r\n    - x\r\n").unwrap();
        let b = &lines.children["a"].children["b"];
        assert_eq!((lines.children["a"].line, b.line, b.children["0"].line), (2, 3, 4));
    }

    #[test]
    fn bombs_and_parser_panics_are_errors() {
        let mut bomb = String::from("a0: &a0 [x, x]\n");
        for level in 1..40 {
            bomb += &format!("a{level}: &a{level} [*a{0}, *a{0}]\n", level - 1);
        }
        assert!(load_first(&bomb).unwrap_err().problem.contains("aliases"));
        assert!(load_first(&"[".repeat(500)).unwrap_err().problem.contains("nested"));
        assert!(load_first("[!a, b]").is_err());
        assert!(load_first("a: .inf").is_err());
    }
}
