//! `.helmignore`. It looks like `.gitignore`, but the first match decides, and `!x` excludes everything except `x`.

use super::Error;
use glob::{MatchOptions, Pattern};
use std::fs::Metadata;

#[derive(Default)]
pub struct Ignore(Vec<Rule>);

struct Rule {
    pattern: Pattern,
    negated: bool,
    folders_only: bool,
    /// A pattern without a slash is matched against the last name alone.
    whole_path: bool,
}

impl Ignore {
    pub fn parse(bytes: &[u8]) -> Result<Self, Error> {
        let (text, _) = encoding_rs::UTF_8.decode_with_bom_removal(bytes);
        let lines = text.lines().map(str::trim).zip(1..).filter(|(rule, _)| !rule.is_empty() && !rule.starts_with('#'));
        let rules = lines.map(|(rule, line)| Rule::parse(rule).map_err(|problem| Error::Ignore { line, problem }));
        rules.collect::<Result<_, _>>().map(Self)
    }

    pub fn excludes(&self, path: &str, found: &Metadata) -> bool {
        let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
        self.0.iter().any(|rule| {
            let subject = if rule.whole_path { path } else { path.rsplit('/').next().unwrap_or(path) };
            rule.negated != ((found.is_dir() || !rule.folders_only) && rule.pattern.matches_with(subject, options))
        })
    }
}

impl Rule {
    fn parse(text: &str) -> Result<Self, &'static str> {
        if text.contains("**") {
            return Err("Helm does not support `**`");
        }
        let (negated, text) = text.strip_prefix('!').map_or((false, text), |rest| (true, rest));
        let (folders_only, text) = text.strip_suffix('/').map_or((false, text), |rest| (true, rest));
        // Go negates a class with `^` and escapes with a backslash; this library has other spellings for both.
        let (mut glob, mut chars) = (String::new(), text.strip_prefix('/').unwrap_or(text).chars());
        while let Some(next) = chars.next() {
            match next {
                '\\' => glob += &Pattern::escape(&chars.next().map(String::from).unwrap_or_default()),
                '^' if glob.ends_with('[') => glob.push('!'),
                other => glob.push(other),
            }
        }
        let pattern = Pattern::new(&glob).map_err(|_| "the pattern is malformed")?;
        Ok(Self { pattern, negated, folders_only, whole_path: text.contains('/') })
    }
}
