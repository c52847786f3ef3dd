//! Field paths with wildcards: `*` within a name, `[*]` for any list item, `**` for any depth.

use super::Value;
use super::{FieldPath, PathError, PathStep, items, text_of};
use std::{fmt, str::FromStr};

#[derive(Clone, Debug, PartialEq)]
pub struct PathPattern(FieldPath);

impl PathPattern {
    /// Whether the pattern describes exactly this path.
    pub fn matches(&self, path: &FieldPath) -> bool {
        self.matching_lengths(path, &[]).last() == Some(&true)
    }

    /// Whether the pattern describes this path or one of its parents.
    pub fn covers(&self, path: &FieldPath) -> bool {
        self.covers_in(path, &[])
    }

    /// The same for a path into these forms of an object, the latest first. A list item then also
    /// matches by its index or by any of its fields, and not only by the name that the path gives
    /// it.
    pub fn covers_in(&self, path: &FieldPath, forms: &[&Value]) -> bool {
        self.matching_lengths(path, forms).contains(&true)
    }

    /// For each prefix of the path, by length, whether the whole pattern matches it.
    fn matching_lengths(&self, path: &FieldPath, forms: &[&Value]) -> Vec<bool> {
        let mut reached = vec![false; path.0.len() + 1];
        reached[0] = true;
        for wanted in &self.0.0 {
            if matches!(wanted, PathStep::Field(name) if name == "**") {
                let first = reached.iter().position(|&yes| yes).unwrap_or(reached.len());
                reached[first..].fill(true);
                continue;
            }
            for (at, step) in path.0.iter().enumerate().rev() {
                reached[at + 1] = reached[at] && step_matches(wanted, step, &path.0[..at], forms);
            }
            reached[0] = false;
        }
        reached
    }
}

/// `list` leads to the list in which `step` names an item, if it does.
fn step_matches(wanted: &PathStep, step: &PathStep, list: &[PathStep], forms: &[&Value]) -> bool {
    let mut found = forms.iter().filter_map(|form| {
        let list = items(list.iter().try_fold(*form, |value, step| step.get(value))?);
        step.position(list).map(|at| (at, &list[at]))
    });
    match (wanted, step) {
        (PathStep::Field(glob), PathStep::Field(name))
        | (PathStep::Member(glob), PathStep::Member(name)) => glob_matches(glob, name),
        (PathStep::Member(glob), PathStep::Key(_) | PathStep::Index(_)) => glob == "*",
        (PathStep::Index(index), PathStep::Key(_) | PathStep::Member(_)) => {
            found.next().is_some_and(|(at, _)| at == *index)
        }
        (PathStep::Key(globs), PathStep::Key(keys)) => globs.iter().all(|(field, glob)| {
            if let Some((_, text)) = keys.iter().find(|(name, _)| name == field) {
                return glob_matches(glob, text);
            }
            let mut values = found.clone().filter_map(|(_, item)| item.get(field));
            values.any(|value| glob_matches(glob, &text_of(value)))
        }),
        _ => wanted == step,
    }
}

/// Whether `text` fits `glob`, in which `*` stands for any characters.
pub fn glob_matches(glob: &str, text: &str) -> bool {
    let Some((first, tail)) = glob.split_once('*') else { return glob == text };
    let (middle, last) = tail.rsplit_once('*').unwrap_or(("", tail));
    let inner = text.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    inner
        .and_then(|inner| {
            middle.split('*').try_fold(inner, |rest, part| Some(rest.split_once(part)?.1))
        })
        .is_some()
}

impl FromStr for PathPattern {
    type Err = PathError;

    fn from_str(text: &str) -> Result<Self, PathError> {
        text.parse().map(Self)
    }
}

impl fmt::Display for PathPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.to_string().replace("[=*]", "[*]"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wildcards() {
        let path: FieldPath = "spec.containers[name=web].env[name=DEBUG].value".parse().unwrap();
        let pattern = |text: &str| text.parse::<PathPattern>().unwrap();
        assert!(pattern("spec.containers[*].env[name=DE*].value").matches(&path));
        assert!(pattern("**.value").matches(&path));
        assert!(pattern("**.env").covers(&path) && !pattern("**.env").matches(&path));
        assert!(!pattern("spec.*.env").covers(&path));
    }

    #[test]
    fn an_item_matches_by_any_of_its_names() {
        let service = crate::object::json!({"ports": [{"name": "dns", "port": 53}, {"name": "http", "port": 80}]});
        let path: FieldPath = "ports[port=80].targetPort".parse().unwrap();
        let covers =
            |text: &str| text.parse::<PathPattern>().unwrap().covers_in(&path, &[&service]);
        assert!(
            covers("ports[name=http]")
                && covers("ports[1].targetPort")
                && covers("**.ports[name=h*,port=80]")
        );
        assert!(
            !covers("ports[name=dns]")
                && !covers("ports[0]")
                && !covers("ports[name=http,port=53]")
        );
    }

    #[test]
    fn globs() {
        assert!(glob_matches("a*b*c", "a-b-c") && glob_matches("*", ""));
        assert!(!glob_matches("ab*ba", "aba") && !glob_matches("a*x*c", "abc"));
    }
}
