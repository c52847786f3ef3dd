//! `.helmignore`. Unlike in git, no rule takes another back, and `!x` excludes all but `x`.
//!
//! A port of `pkg/ignore/rules.go` in Helm 3.19.0.

use super::error::Error;
use glob::{MatchOptions, Pattern};
use std::fs::Metadata;

#[derive(Default)]
pub struct HelmIgnore(Vec<Exclusion>);

/// One line of the file.
struct Exclusion {
    pattern: Pattern,
    is_negated: bool,
    is_for_folders: bool,
    /// A pattern without a slash is matched against the last name alone.
    is_for_whole_path: bool,
}

impl HelmIgnore {
    /// Upstream: `Parse`.
    pub fn parse(bytes: &[u8]) -> Result<Self, Error> {
        let (text, _) = encoding_rs::UTF_8.decode_with_bom_removal(bytes);
        let mut exclusions = Vec::new();
        for (index, line) in text.lines().enumerate() {
            let rule = line.trim();
            if !rule.is_empty() && !rule.starts_with('#') {
                exclusions.push(
                    Exclusion::parse(rule)
                        .map_err(|problem| Error::Ignore { line: index + 1, problem })?,
                );
            }
        }
        Ok(Self(exclusions))
    }

    /// Upstream: `Rules.Ignore`.
    pub fn excludes(&self, path: &str, found: &Metadata) -> bool {
        self.0.iter().any(|exclusion| exclusion.matches(path, found) != exclusion.is_negated)
    }
}

impl Exclusion {
    /// Upstream: `parseRule`.
    fn parse(rule: &str) -> Result<Self, &'static str> {
        if rule.contains("**") {
            return Err("Helm does not support `**`");
        }
        let positive = rule.strip_prefix('!').unwrap_or(rule);
        let path = positive.strip_suffix('/').unwrap_or(positive);
        let glob = translate_glob(path.strip_prefix('/').unwrap_or(path));
        Ok(Self {
            pattern: Pattern::new(&glob).map_err(|_| "the pattern is malformed")?,
            is_negated: rule.starts_with('!'),
            is_for_folders: positive.ends_with('/'),
            is_for_whole_path: path.contains('/'),
        })
    }

    fn matches(&self, path: &str, found: &Metadata) -> bool {
        if self.is_for_folders && !found.is_dir() {
            return false;
        }
        let subject =
            if self.is_for_whole_path { path } else { path.rsplit('/').next().unwrap_or(path) };
        self.pattern.matches_with(
            subject,
            MatchOptions { require_literal_separator: true, ..MatchOptions::new() },
        )
    }
}

/// Go negates a class with `^` and escapes with a backslash. The glob crate spells both otherwise.
fn translate_glob(go_pattern: &str) -> String {
    let (mut glob, mut chars) = (String::new(), go_pattern.chars());
    while let Some(next) = chars.next() {
        match next {
            '\\' => glob += &Pattern::escape(&chars.next().map(String::from).unwrap_or_default()),
            '^' if glob.ends_with('[') => glob.push('!'),
            other => glob.push(other),
        }
    }
    glob
}
