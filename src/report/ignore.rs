//! Rules that take changes and drift out of a report.

use crate::model::diff::Change;
use crate::model::ownership::Owner;
use crate::object::{FieldPath, ObjectRef, PathPattern, PathStep, Value, glob_matches};
use std::str::FromStr;

/// Every part that is given must match.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rule {
    kind: Option<String>,
    namespace: Option<String>,
    name: Option<String>,
    path: Option<PathPattern>,
    manager: Option<String>,
}

const PARTS: [&str; 5] = ["kind", "namespace", "name", "path", "manager"];

impl Rule {
    pub fn set(&mut self, part: &str, text: &str) -> Result<(), String> {
        if text.is_empty() {
            return Err(format!("{part} is empty"));
        }
        let repeated = match part {
            "kind" => self.kind.replace(text.to_lowercase()).is_some(),
            "namespace" => self.namespace.replace(text.to_owned()).is_some(),
            "name" => self.name.replace(text.to_owned()).is_some(),
            "manager" => self.manager.replace(text.to_owned()).is_some(),
            "path" => self
                .path
                .replace(text.parse::<PathPattern>().map_err(|error| error.to_string())?)
                .is_some(),
            _ => return Err(format!("{part:?} is not one of {}", PARTS.join(", "))),
        };
        if repeated { Err(format!("{part} is given twice")) } else { Ok(()) }
    }

    pub fn matches(&self, field: &Field<'_>) -> bool {
        let fits = |glob: &Option<String>, text: &str| {
            glob.as_ref().is_none_or(|glob| glob_matches(glob, text))
        };
        fits(&self.kind, &field.object.kind.to_lowercase())
            && fits(&self.namespace, &field.object.namespace)
            && fits(&self.name, &field.object.name)
            && (self.manager.is_none()
                || field.manager.is_some_and(|manager| fits(&self.manager, manager)))
            && self.path.as_ref().is_none_or(|pattern| pattern.covers_in(field.path, field.forms))
    }
}

/// What a rule is tried on.
#[derive(Clone, Copy)]
pub struct Field<'a> {
    pub object: &'a ObjectRef,
    /// The empty path stands for the object's creation, deletion or absence.
    pub path: &'a FieldPath,
    /// The forms of the object that are compared, the latest first.
    pub forms: &'a [&'a Value],
    /// Only drift has one, so a rule with a manager ignores no change.
    pub manager: Option<&'a str>,
}

impl Field<'_> {
    pub(super) fn is_ignored(&self, rules: &[Rule]) -> bool {
        rules.iter().any(|rule| rule.matches(self))
    }

    /// A map that appears or goes as a whole is ignored if everything in it is.
    fn is_all_ignored(&self, value: &Value, rules: &[Rule]) -> bool {
        let is_member_ignored = |(key, member): (&String, &Value)| {
            Field { path: &self.path.child(PathStep::field(key)), ..*self }
                .is_all_ignored(member, rules)
        };
        self.is_ignored(rules)
            || value
                .as_object()
                .is_some_and(|map| !map.is_empty() && map.iter().all(is_member_ignored))
    }
}

pub(super) fn ignores_object(rules: &[Rule], object: &ObjectRef) -> bool {
    Field { object, path: &FieldPath::default(), forms: &[], manager: None }.is_ignored(rules)
}

/// A release's values count as an object of the kind `Values`, for the rules that name that kind.
pub(super) fn ignores_value(rules: &[Rule], release: &Owner, path: &FieldPath) -> bool {
    let object = &ObjectRef::new("", "Values", &release.namespace, &release.name);
    let mut rules = rules.iter().filter(|rule| rule.kind.as_deref() == Some("values"));
    rules.any(|rule| rule.matches(&Field { object, path, forms: &[], manager: None }))
}

pub(super) fn ignores_change(
    rules: &[Rule],
    object: &ObjectRef,
    change: &Change,
    forms: &[&Value],
) -> bool {
    let field = Field { object, path: &change.path, forms, manager: None };
    !rules.is_empty()
        && change.before.iter().chain(&change.after).all(|value| field.is_all_ignored(value, rules))
}

/// `kind=Deployment,path=spec.replicas`, or a path alone.
impl FromStr for Rule {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut depth = 0;
        let outside_brackets = |c: char| {
            depth += i32::from(c == '[') - i32::from(c == ']');
            c == ',' && depth == 0
        };
        let mut rule = Self::default();
        for term in text.split(outside_brackets) {
            let (part, value) = term
                .split_once('=')
                .filter(|(part, _)| !part.contains('['))
                .unwrap_or(("path", term));
            rule.set(part.trim(), value.trim())?;
        }
        Ok(rule)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_part_must_match() {
        let rule: Rule =
            "kind=service,name=web-*,path=spec.ports[port=53,protocol=UDP],manager=kubectl*"
                .parse()
                .unwrap();
        let object =
            ObjectRef { kind: "Service".into(), name: "web-dns".into(), ..ObjectRef::default() };
        let path = "spec.ports[port=53,protocol=UDP].name".parse().unwrap();
        let field =
            Field { object: &object, path: &path, forms: &[], manager: Some("kubectl-edit") };
        assert!(rule.matches(&field));
        assert!(!rule.matches(&Field { manager: None, ..field }));
        assert!(!rule.matches(&Field { path: &FieldPath::default(), ..field }));
    }

    #[test]
    fn bad_rules_are_refused() {
        for text in ["", "kinds=x", "kind=a,kind=b", "path=a[", "name="] {
            assert!(text.parse::<Rule>().is_err(), "{text}");
        }
    }
}
