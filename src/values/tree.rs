//! Values that remember their origins.
//!
//! A `Table` is a reference, as a Go map is. Helm puts one map in several places, for globals and
//! for imports, and what it then writes through one place shows in the others. Users see that, so
//! the engine must share alike.

use super::origin::Origin;
use crate::object::{FieldPath, Number, PathStep, Value};
use crate::yaml::Lines;
use std::{cell::RefCell, collections::BTreeMap, rc::Rc};

#[derive(Clone, Debug)]
pub struct Node {
    pub content: Content,
    pub origin: Origin,
}

#[derive(Clone, Debug)]
pub enum Content {
    Scalar(Value),
    List(Rc<[Node]>),
    Map(Table),
}

#[derive(Clone, Debug, Default)]
pub struct Table(Rc<RefCell<BTreeMap<Rc<str>, Node>>>);

impl Node {
    pub fn scalar(value: impl Into<Value>, origin: &Origin) -> Self {
        Self { content: Content::Scalar(value.into()), origin: origin.clone() }
    }

    pub fn list(items: Vec<Node>, origin: &Origin) -> Self {
        Self { content: Content::List(items.into()), origin: origin.clone() }
    }

    pub fn map(table: Table, origin: &Origin) -> Self {
        Self { content: Content::Map(table), origin: origin.clone() }
    }

    /// A value as Helm holds it once it has passed through JSON, which makes every number a 64-bit
    /// float.
    pub fn decoded(value: &Value, origin: &Origin, lines: Option<&Lines>) -> Self {
        let origin = Origin { line: lines.map(|lines| lines.line), ..origin.clone() };
        let child = |name: &str, value| {
            Self::decoded(value, &origin, lines.and_then(|lines| lines.children.get(name)))
        };
        let content = match value {
            Value::Object(map) => Content::Map(
                map.iter().map(|(key, value)| (key.as_str().into(), child(key, value))).collect(),
            ),
            Value::Array(list) => Content::List(
                list.iter().enumerate().map(|(at, item)| child(&at.to_string(), item)).collect(),
            ),
            Value::Number(number) => Content::Scalar(through_float(number).into()),
            scalar => Content::Scalar(scalar.clone()),
        };
        Self { content, origin }
    }

    pub fn table(&self) -> Option<&Table> {
        if let Content::Map(table) = &self.content { Some(table) } else { None }
    }

    pub fn items(&self) -> Option<&[Node]> {
        if let Content::List(items) = &self.content { Some(items) } else { None }
    }

    pub fn as_scalar(&self) -> Option<&Value> {
        if let Content::Scalar(value) = &self.content { Some(value) } else { None }
    }

    pub fn is_null(&self) -> bool {
        self.as_scalar().is_some_and(Value::is_null)
    }

    pub fn child(&self, step: &PathStep) -> Option<Node> {
        match (step, &self.content) {
            (PathStep::Field(name), Content::Map(table)) => table.get(name),
            (PathStep::Index(at), Content::List(items)) => items.get(*at).cloned(),
            (_, Content::List(items)) => items
                .get(step.position(&items.iter().map(Node::value).collect::<Vec<_>>())?)
                .cloned(),
            _ => None,
        }
    }

    pub fn value(&self) -> Value {
        match &self.content {
            Content::Scalar(value) => value.clone(),
            Content::List(items) => items.iter().map(Node::value).collect(),
            Content::Map(table) => table.value(),
        }
    }

    /// A copy that shares nothing.
    pub fn copy(&self) -> Self {
        self.copy_with(&Origin::clone)
    }

    pub fn copy_with(&self, origin: &impl Fn(&Origin) -> Origin) -> Self {
        let content = match &self.content {
            Content::Scalar(value) => Content::Scalar(value.clone()),
            Content::List(items) => {
                Content::List(items.iter().map(|item| item.copy_with(origin)).collect())
            }
            Content::Map(table) => {
                Content::Map(table.map_members(|member| member.copy_with(origin)))
            }
        };
        Self { content, origin: origin(&self.origin) }
    }

    /// The origins of the scalars and empty collections within, each source once.
    pub fn origins(&self) -> Vec<Origin> {
        let children = match &self.content {
            Content::Scalar(_) => vec![],
            Content::List(items) => items.to_vec(),
            Content::Map(table) => table.members().into_iter().map(|(_, member)| member).collect(),
        };
        let mut found: Vec<Origin> =
            if children.is_empty() { vec![self.origin.clone()] } else { vec![] };
        for origin in children.iter().flat_map(Node::origins) {
            if !found.iter().any(|known| known.source == origin.source) {
                found.push(origin);
            }
        }
        found
    }
}

/// Go writes a whole float with its shortest digits and no exponent, so it reads back as an
/// integer.
fn through_float(number: &Number) -> Number {
    let float = number.as_f64().unwrap_or_default();
    if float.fract() == 0.0 && float.abs() < 1e15 {
        return (float as i64).into();
    }
    float.to_string().parse().unwrap_or_else(|_| number.clone())
}

impl Table {
    /// The members of `value`; none if it is not a map.
    pub fn decoded(value: &Value, origin: &Origin, lines: Option<&Lines>) -> Self {
        Node::decoded(value, origin, lines).table().cloned().unwrap_or_default()
    }

    pub fn get(&self, key: &str) -> Option<Node> {
        self.0.borrow().get(key).cloned()
    }

    pub fn insert(&self, key: impl Into<Rc<str>>, node: Node) {
        self.0.borrow_mut().insert(key.into(), node);
    }

    pub fn remove(&self, key: &str) {
        self.0.borrow_mut().remove(key);
    }

    pub fn is_empty(&self) -> bool {
        self.0.borrow().is_empty()
    }

    /// The members as they are now, so that the table may be changed while they are visited.
    pub fn members(&self) -> Vec<(Rc<str>, Node)> {
        self.0.borrow().iter().map(|(key, node)| (key.clone(), node.clone())).collect()
    }

    pub fn map_members(&self, change: impl Fn(&Node) -> Node) -> Self {
        self.0.borrow().iter().map(|(key, node)| (key.clone(), change(node))).collect()
    }

    pub fn copy(&self) -> Self {
        self.map_members(Node::copy)
    }

    pub fn value(&self) -> Value {
        Value::Object(
            self.0.borrow().iter().map(|(key, node)| (key.to_string(), node.value())).collect(),
        )
    }

    pub fn at(&self, path: &[PathStep]) -> Option<Node> {
        let (PathStep::Field(first), rest) = path.split_first()? else { return None };
        rest.iter().try_fold(self.get(first)?, |node, step| node.child(step))
    }

    /// Looks up a path as `Chart.yaml` writes them: names between dots, with no escapes.
    pub fn at_dotted(&self, path: &str) -> Option<Node> {
        self.at(&path.split('.').map(PathStep::field).collect::<Vec<_>>())
    }

    /// Whether `other` is this very table or one of the maps within it.
    pub fn reaches(&self, other: &Table) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
            || self.0.borrow().values().filter_map(Node::table).any(|inner| inner.reaches(other))
    }

    /// Everything that is replaced whole, by path: scalars and lists.
    pub fn leaves(&self) -> Vec<(FieldPath, Node)> {
        fn collect(table: &Table, path: &FieldPath, found: &mut Vec<(FieldPath, Node)>) {
            for (key, node) in table.members() {
                let path = path.child(PathStep::field(&key));
                match node.table() {
                    Some(inner) => collect(inner, &path, found),
                    None => found.push((path, node)),
                }
            }
        }
        let mut found = Vec::new();
        collect(self, &FieldPath::default(), &mut found);
        found
    }

    /// The scalar or list that stands where `path` needs a map, with the length of its own path.
    pub fn obstacle(&self, path: &[PathStep]) -> Option<(usize, Node)> {
        (1..path.len()).find_map(|length| {
            Some((length, self.at(&path[..length])?)).filter(|(_, node)| node.table().is_none())
        })
    }

    /// Sets a member of nested maps, putting maps wherever the way has none.
    pub fn put(&self, path: &[PathStep], node: Node) {
        match path {
            [PathStep::Field(key)] => self.insert(key.as_str(), node),
            [PathStep::Field(key), rest @ ..] => {
                let inner =
                    self.get(key).and_then(|member| member.table().cloned()).unwrap_or_else(|| {
                        let inner = Table::default();
                        self.insert(key.as_str(), Node::map(inner.clone(), &node.origin));
                        inner
                    });
                inner.put(rest, node);
            }
            _ => {}
        }
    }

    /// Lays a later file over this one: maps merge, and anything else replaces, null included.
    pub fn overlay(&self, later: &Table) {
        for (key, node) in later.members() {
            match (self.get(&key).as_ref().and_then(Node::table), node.table()) {
                (Some(earlier), Some(later)) => earlier.overlay(later),
                _ => self.insert(key, node.copy()),
            }
        }
    }
}

impl FromIterator<(Rc<str>, Node)> for Table {
    fn from_iter<I: IntoIterator<Item = (Rc<str>, Node)>>(members: I) -> Self {
        Self(Rc::new(RefCell::new(members.into_iter().collect())))
    }
}
