//! Rules that take changes and drift out of a report.

use crate::object::{FieldPath, ObjectRef, PathPattern, glob_matches};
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
            "path" => self.path.replace(text.parse::<PathPattern>().map_err(|error| error.to_string())?).is_some(),
            _ => return Err(format!("{part:?} is not one of {}", PARTS.join(", "))),
        };
        if repeated { Err(format!("{part} is given twice")) } else { Ok(()) }
    }

    /// The empty path stands for the object's creation, deletion or absence.
    pub fn matches(&self, object: &ObjectRef, path: &FieldPath, manager: Option<&str>) -> bool {
        let fits = |glob: &Option<String>, text: &str| glob.as_ref().is_none_or(|glob| glob_matches(glob, text));
        fits(&self.kind, &object.kind.to_lowercase())
            && fits(&self.namespace, &object.namespace)
            && fits(&self.name, &object.name)
            && self.path.as_ref().is_none_or(|pattern| pattern.covers(path))
            && (self.manager.is_none() || manager.is_some_and(|manager| fits(&self.manager, manager)))
    }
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
            let (part, value) = term.split_once('=').filter(|(part, _)| !part.contains('[')).unwrap_or(("path", term));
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
            "kind=service,name=web-*,path=spec.ports[port=53,protocol=UDP],manager=kubectl*".parse().unwrap();
        let object = ObjectRef { kind: "Service".into(), name: "web-dns".into(), ..ObjectRef::default() };
        let path = "spec.ports[port=53,protocol=UDP].name".parse().unwrap();
        assert!(rule.matches(&object, &path, Some("kubectl-edit")));
        assert!(!rule.matches(&object, &path, None) && !rule.matches(&object, &FieldPath::default(), Some("kubectl")));
    }

    #[test]
    fn bad_rules_are_refused() {
        for text in ["", "kinds=x", "kind=a,kind=b", "path=a[", "name="] {
            assert!(text.parse::<Rule>().is_err(), "{text}");
        }
    }
}
