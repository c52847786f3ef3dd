//! Paths to fields, and their text form: `spec.containers[name=web].args[0]`,
//! `metadata.labels["a.b/c"]`.

use super::Value;
use super::text_of;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::{fmt, str::FromStr};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum PathStep {
    /// A member of a map.
    Field(String),
    /// The list item whose fields have these values, sorted by field name.
    Key(Vec<(String, String)>),
    /// The scalar with this text in a list that is a set.
    Member(String),
    Index(usize),
}

impl PathStep {
    pub fn field(name: &str) -> Self {
        Self::Field(name.to_owned())
    }

    /// Where in `list` this step leads.
    pub fn position(&self, list: &[Value]) -> Option<usize> {
        match self {
            Self::Field(_) => None,
            Self::Index(index) => (*index < list.len()).then_some(*index),
            Self::Member(text) => list.iter().position(|item| text_of(item) == *text),
            Self::Key(keys) => list.iter().position(|item| {
                keys.iter()
                    .all(|(name, text)| item.get(name).is_some_and(|value| text_of(value) == *text))
            }),
        }
    }

    pub fn get<'a>(&self, value: &'a Value) -> Option<&'a Value> {
        match (self, value) {
            (Self::Field(name), _) => value.get(name),
            (_, Value::Array(list)) => list.get(self.position(list)?),
            _ => None,
        }
    }

    pub fn get_mut<'a>(&self, value: &'a mut Value) -> Option<&'a mut Value> {
        match (self, value) {
            (Self::Field(name), value) => value.get_mut(name),
            (_, Value::Array(list)) => self.position(list).map(|at| &mut list[at]),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FieldPath(pub Vec<PathStep>);

impl FieldPath {
    /// A path of map members only.
    pub fn of(fields: &[&str]) -> Self {
        Self(fields.iter().map(|name| PathStep::field(name)).collect())
    }

    pub fn child(&self, step: PathStep) -> Self {
        let mut path = self.clone();
        path.0.push(step);
        path
    }

    /// This path, which starts at `parent`, from the top.
    pub fn under(&self, parent: &Self) -> Self {
        Self([parent.0.as_slice(), &self.0].concat())
    }

    /// The path up to its first list item.
    pub fn within_maps(&self) -> Self {
        self.prefix(self.0.iter().take_while(|step| matches!(step, PathStep::Field(_))).count())
    }

    pub fn prefix(&self, steps: usize) -> Self {
        Self(self.0[..steps].to_vec())
    }

    /// The names of the map members on the path.
    pub fn fields(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.0.iter().filter_map(|step| {
            if let PathStep::Field(name) = step { Some(name.as_str()) } else { None }
        })
    }

    pub fn is_root(&self) -> bool {
        self.0.is_empty()
    }

    pub fn starts_with(&self, prefix: &Self) -> bool {
        self.0.starts_with(&prefix.0)
    }

    /// Whether the path begins with these map members.
    pub fn is_under(&self, fields: &[&str]) -> bool {
        self.0.len() >= fields.len()
            && fields
                .iter()
                .zip(&self.0)
                .all(|(want, step)| matches!(step, PathStep::Field(name) if name == want))
    }

    /// Whether one of the two paths lies within the other.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.starts_with(other) || other.starts_with(self)
    }

    /// The innermost map member on the path.
    pub fn last_field(&self) -> Option<&str> {
        self.fields().next_back()
    }

    pub fn get<'a>(&self, root: &'a Value) -> Option<&'a Value> {
        self.0.iter().try_fold(root, |value, step| step.get(value))
    }

    pub fn get_mut<'a>(&self, root: &'a mut Value) -> Option<&'a mut Value> {
        self.0.iter().try_fold(root, |value, step| step.get_mut(value))
    }

    /// Sets the value here, or removes it. Missing maps on the way are made; a missing list item is
    /// appended.
    pub fn put(&self, root: &mut Value, value: Option<Value>) {
        let Some((last, parents)) = self.0.split_last() else { return };
        let mut parent = root;
        for (step, next) in parents.iter().zip(&self.0[1..]) {
            if let (PathStep::Field(name), Some(map), Some(_)) =
                (step, parent.as_object_mut(), &value)
            {
                let empty = if matches!(next, PathStep::Field(_)) {
                    Value::Object(Default::default())
                } else {
                    Value::Array(vec![])
                };
                map.get_or_insert(name, empty);
            }
            let Some(child) = step.get_mut(parent) else { return };
            parent = child;
        }
        match (parent, last, value) {
            (Value::Object(map), PathStep::Field(name), Some(value)) => {
                drop(map.insert(name.clone(), value))
            }
            (Value::Object(map), PathStep::Field(name), None) => drop(map.remove(name)),
            (Value::Array(list), step, value) => match (step.position(list), value) {
                (Some(at), Some(value)) => list[at] = value,
                (Some(at), None) => drop(list.remove(at)),
                (None, value) => list.extend(value),
            },
            _ => {}
        }
    }
}

fn needs_quotes(text: &str, special: &str) -> bool {
    text.is_empty()
        || text.chars().any(|c| special.contains(c) || c.is_whitespace() || c.is_control())
}

fn write_word(f: &mut fmt::Formatter<'_>, text: &str) -> fmt::Result {
    if needs_quotes(text, "[],=\"\\") {
        write!(f, "{}", Value::from(text))
    } else {
        f.write_str(text)
    }
}

impl fmt::Display for FieldPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (at, step) in self.0.iter().enumerate() {
            match step {
                PathStep::Field(name) if needs_quotes(name, ".[]\"\\") => {
                    write!(f, "[{}]", Value::from(name.as_str()))?
                }
                PathStep::Field(name) => write!(f, "{}{name}", if at == 0 { "" } else { "." })?,
                PathStep::Index(index) => write!(f, "[{index}]")?,
                PathStep::Member(text) => {
                    f.write_str("[=")?;
                    write_word(f, text)?;
                    f.write_str("]")?;
                }
                PathStep::Key(keys) => {
                    for (nth, (name, text)) in keys.iter().enumerate() {
                        f.write_str(if nth == 0 { "[" } else { "," })?;
                        write_word(f, name)?;
                        f.write_str("=")?;
                        write_word(f, text)?;
                    }
                    f.write_str("]")?;
                }
            }
        }
        Ok(())
    }
}

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("cannot read the path {text:?} at character {column}: expected {expected}")]
pub struct PathError {
    text: String,
    column: usize,
    expected: &'static str,
}

struct Reader<'a> {
    text: &'a str,
    rest: &'a str,
}

impl Reader<'_> {
    fn fail<T>(&self, expected: &'static str) -> Result<T, PathError> {
        let column = self.text[..self.text.len() - self.rest.len()].chars().count() + 1;
        Err(PathError { text: self.text.to_owned(), column, expected })
    }

    fn eat(&mut self, mark: char) -> bool {
        self.rest.strip_prefix(mark).map(|rest| self.rest = rest).is_some()
    }

    /// Text up to one of `ends`, where a backslash protects the next character.
    fn bare(&mut self, ends: &str) -> Result<String, PathError> {
        let mut word = String::new();
        while let Some(next) = self.rest.chars().next().filter(|c| !ends.contains(*c)) {
            self.eat(next);
            let Some(next) = (if next == '\\' {
                self.rest.chars().next().filter(|c| self.eat(*c))
            } else {
                Some(next)
            }) else {
                return self.fail("a character after the backslash");
            };
            word.push(next);
        }
        if word.is_empty() { self.fail("a name") } else { Ok(word) }
    }

    fn word(&mut self) -> Result<String, PathError> {
        if !self.rest.starts_with('"') {
            return self.bare("[],=");
        }
        let mut strings = serde_json::Deserializer::from_str(self.rest).into_iter::<String>();
        let Some(Ok(word)) = strings.next() else { return self.fail("a string in JSON's quotes") };
        self.rest = &self.rest[strings.byte_offset()..];
        Ok(word)
    }

    fn bracketed(&mut self) -> Result<PathStep, PathError> {
        if self.eat('=') {
            return Ok(PathStep::Member(self.word()?));
        }
        let quoted = self.rest.starts_with('"');
        let mut name = self.word()?;
        if self.rest.starts_with(']') {
            return match name.parse() {
                _ if quoted => Ok(PathStep::Field(name)),
                Ok(index) => Ok(PathStep::Index(index)),
                Err(_) if name == "*" => Ok(PathStep::Member(name)),
                Err(_) => {
                    self.fail("a number, *, a quoted name or field=value between the brackets")
                }
            };
        }
        let mut keys = Vec::new();
        while self.eat('=') {
            keys.push((name, self.word()?));
            if !self.eat(',') {
                keys.sort();
                return Ok(PathStep::Key(keys));
            }
            name = self.word()?;
        }
        self.fail("= or ]")
    }
}

impl FromStr for FieldPath {
    type Err = PathError;

    fn from_str(text: &str) -> Result<Self, PathError> {
        let mut reader = Reader { text, rest: text };
        let mut steps = Vec::new();
        while !reader.rest.is_empty() {
            if reader.eat('[') {
                steps.push(reader.bracketed()?);
                if !reader.eat(']') {
                    return reader.fail("]");
                }
            } else if reader.eat('.') || steps.is_empty() {
                steps.push(PathStep::Field(reader.bare(".[]")?));
            } else {
                return reader.fail(". or [");
            }
        }
        Ok(Self(steps))
    }
}

impl Serialize for FieldPath {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for FieldPath {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::object::json;

    #[test]
    fn text_form_reads_back() {
        for text in [
            "",
            "spec.containers[name=web].args[0]",
            r#"metadata.labels["helm.sh/chart"]"#,
            "spec.ports[port=53,protocol=UDP]",
            r#"finalizers[=a.b/c]["x y"][name="a,b]"]"#,
        ] {
            assert_eq!(text.parse::<FieldPath>().unwrap().to_string(), text);
        }
    }

    #[test]
    fn a_bad_path_names_its_place() {
        assert_eq!("a[x".parse::<FieldPath>().unwrap_err().column, 4);
        assert_eq!("a..b".parse::<FieldPath>().unwrap_err().column, 3);
    }

    #[test]
    fn put_makes_parents_and_removes_items() {
        let mut value = json!({"env": [{"name": "A"}, {"name": "B"}]});
        "env[name=A]".parse::<FieldPath>().unwrap().put(&mut value, None);
        "env[name=B].from.key".parse::<FieldPath>().unwrap().put(&mut value, Some(json!(1)));
        assert_eq!(value, json!({"env": [{"name": "B", "from": {"key": 1}}]}));
    }
}
