//! Chooses objects by their labels, and by Flux's targets.

use crate::object::{ObjectRef, Value};
use regex::Regex;
use serde::{Deserialize, Serialize};
use std::str::FromStr;

/// A label selector as kubectl takes it, such as `tier=web,zone in (a,b),!canary`.
#[derive(Clone, Debug)]
pub struct Selector(Vec<Term>);

#[derive(Clone, Debug)]
struct Term {
    key: String,
    /// `None` for any value.
    values: Option<Vec<String>>,
    is_negated: bool,
}

impl FromStr for Selector {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let term =
            r"^\s*(!?)\s*([\w./-]+)\s*(?:(==?|!=)\s*([\w.-]*)|(in|notin)\s*\(([^)]*)\))?\s*(?:,|$)";
        let term = Regex::new(term).map_err(|error| error.to_string())?;
        let (mut terms, mut rest) = (Vec::new(), text.trim());
        while !rest.is_empty() {
            let found = term.captures(rest).ok_or("expected terms such as name=web,tier!=db")?;
            let operator = found.get(3).or(found.get(5)).map(|part| part.as_str());
            let listed = found.get(4).or(found.get(6)).map(|part| part.as_str().split(','));
            terms.push(Term {
                key: found[2].to_owned(),
                values: listed.map(|words| words.map(|word| word.trim().to_owned()).collect()),
                is_negated: !found[1].is_empty() || matches!(operator, Some("!=" | "notin")),
            });
            rest = &rest[found[0].len()..];
        }
        Ok(Self(terms))
    }
}

impl Selector {
    pub fn matches(&self, labels: &Value) -> bool {
        self.0.iter().all(|term| {
            let has_it = labels[&term.key].as_str().is_some_and(|value| {
                term.values.as_ref().is_none_or(|values| values.iter().any(|own| own == value))
            });
            has_it != term.is_negated
        })
    }
}

/// The members are in the order in which the controller writes them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Target {
    #[serde(skip_serializing_if = "String::is_empty")]
    group: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    version: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    kind: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    namespace: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    name: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    annotation_selector: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    label_selector: String,
}

impl Target {
    pub fn matches(&self, object: &ObjectRef, body: &Value) -> bool {
        let patterns = [
            (&self.group, object.group()),
            (&self.version, object.version()),
            (&self.kind, &object.kind),
            (&self.namespace, &object.namespace),
            (&self.name, &object.name),
        ];
        let fits = |(pattern, text): (&String, &str)| {
            pattern.is_empty()
                || Regex::new(&format!("^(?:{pattern})$")).is_ok_and(|whole| whole.is_match(text))
        };
        let selects = |text: &str, section: &str| {
            text.parse().is_ok_and(|own: Selector| own.matches(&body["metadata"][section]))
        };
        patterns.into_iter().all(fits)
            && selects(&self.label_selector, "labels")
            && selects(&self.annotation_selector, "annotations")
    }
}
