//! The contents of `.rdiff.yaml`.

use crate::object::Value;
use crate::report::ignore::Rule;
use crate::values::ListRule;
use crate::yaml::{self, Error, Lines};

#[derive(Debug, Default)]
pub struct Config {
    pub ignore: Vec<Rule>,
    /// Only `values` uses these.
    pub merge_lists: Vec<ListRule>,
}

impl Config {
    pub fn parse(text: &str) -> Result<Self, Error> {
        let (value, lines) = yaml::load_first_with_lines(text)?;
        if yaml::load_all(text)?.iter().skip(1).any(|document| !document.is_null()) {
            return Err(Error {
                line: 1,
                problem: "the file holds more than one YAML document".into(),
            });
        }
        let mut config = Self::default();
        for (key, section) in (Entry { value: &value, lines: &lines }).members()? {
            match key {
                "ignore" => {
                    config.ignore = section.items()?.iter().map(rule).collect::<Result<_, _>>()?
                }
                "mergeLists" => {
                    config.merge_lists =
                        section.items()?.iter().map(list_rule).collect::<Result<_, _>>()?
                }
                _ => return Err(section.fault(format!("unknown setting {key:?}"))),
            }
        }
        Ok(config)
    }
}

fn rule(entry: &Entry<'_>) -> Result<Rule, Error> {
    let mut rule = Rule::default();
    for (part, text) in entry.members()? {
        rule.set(part, text.text()?).map_err(|problem| text.fault(problem))?;
    }
    if rule == Rule::default() {
        Err(entry.fault("an empty rule would ignore everything".into()))
    } else {
        Ok(rule)
    }
}

fn list_rule(entry: &Entry<'_>) -> Result<ListRule, Error> {
    entry.text()?.parse().map_err(|problem| entry.fault(problem))
}

/// A value that knows its line.
struct Entry<'a> {
    value: &'a Value,
    lines: &'a Lines,
}

impl<'a> Entry<'a> {
    fn fault(&self, problem: String) -> Error {
        Error { line: self.lines.line.max(1), problem }
    }

    fn child(&self, name: &str, value: &'a Value) -> Self {
        Self { value, lines: self.lines.children.get(name).unwrap_or(self.lines) }
    }

    fn members(&self) -> Result<Vec<(&'a str, Self)>, Error> {
        match self.value {
            Value::Null => Ok(Vec::new()),
            Value::Object(map) => {
                Ok(map.iter().map(|(key, value)| (key.as_str(), self.child(key, value))).collect())
            }
            _ => Err(self.fault("expected a map".into())),
        }
    }

    fn items(&self) -> Result<Vec<Self>, Error> {
        match self.value {
            Value::Null => Ok(Vec::new()),
            Value::Array(list) => Ok(list
                .iter()
                .enumerate()
                .map(|(at, value)| self.child(&at.to_string(), value))
                .collect()),
            _ => Err(self.fault("expected a list".into())),
        }
    }

    fn text(&self) -> Result<&'a str, Error> {
        self.value.as_str().ok_or_else(|| self.fault("expected a string; quote the value".into()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bad_rule_is_an_error_with_its_line() {
        for (text, line) in [
            ("ignore:\n- kind: A\n- kind: B\n  paht: x\n", 4),
            ("ignore:\n- path: a[\n", 2),
            ("ignore:\n- {}\n", 2),
            ("\nignored: []", 2),
        ] {
            assert_eq!(Config::parse(text).unwrap_err().line, line, "{text}");
        }
    }
}
