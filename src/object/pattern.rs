//! Field paths with wildcards: `*` within a name, `[*]` for any list item, `**` for any depth.

use super::{FieldPath, PathError, Step};
use std::{fmt, str::FromStr};

#[derive(Clone, Debug, PartialEq)]
pub struct PathPattern(FieldPath);

impl PathPattern {
    /// Whether the pattern describes exactly this path.
    pub fn matches(&self, path: &FieldPath) -> bool {
        self.matching_lengths(path).last() == Some(&true)
    }

    /// Whether the pattern describes this path or one of its parents.
    pub fn covers(&self, path: &FieldPath) -> bool {
        self.matching_lengths(path).contains(&true)
    }

    /// For each prefix of the path, by length, whether the whole pattern matches it.
    fn matching_lengths(&self, path: &FieldPath) -> Vec<bool> {
        let mut reached: Vec<bool> = (0..=path.0.len()).map(|length| length == 0).collect();
        for wanted in &self.0.0 {
            if matches!(wanted, Step::Field(name) if name == "**") {
                let first = reached.iter().position(|&yes| yes).unwrap_or(reached.len());
                reached[first..].fill(true);
            } else {
                let advanced = path.0.iter().zip(&reached).map(|(step, &yes)| yes && step_matches(wanted, step));
                reached = std::iter::once(false).chain(advanced).collect();
            }
        }
        reached
    }
}

fn step_matches(wanted: &Step, step: &Step) -> bool {
    match (wanted, step) {
        (Step::Field(glob), Step::Field(name)) | (Step::Member(glob), Step::Member(name)) => glob_matches(glob, name),
        (Step::Member(glob), Step::Key(_) | Step::Index(_)) => glob == "*",
        (Step::Key(globs), Step::Key(keys)) => {
            globs.iter().all(|(field, glob)| keys.iter().any(|(name, text)| name == field && glob_matches(glob, text)))
        }
        _ => wanted == step,
    }
}

/// Whether `text` fits `glob`, in which `*` stands for any characters.
pub fn glob_matches(glob: &str, text: &str) -> bool {
    let Some((first, tail)) = glob.split_once('*') else { return glob == text };
    let (middle, last) = tail.rsplit_once('*').unwrap_or(("", tail));
    let inner = text.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    inner.and_then(|inner| middle.split('*').try_fold(inner, |rest, part| Some(rest.split_once(part)?.1))).is_some()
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
    fn globs() {
        assert!(glob_matches("a*b*c", "a-b-c") && glob_matches("*", ""));
        assert!(!glob_matches("ab*ba", "aba") && !glob_matches("a*x*c", "abc"));
    }
}
