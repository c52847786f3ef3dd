//! The version ranges of `Chart.yaml`. They are not Cargo's: `1.2.3` is exact, and `||` and `1 - 2` exist.

use super::rules::Rules;
use semver::{Prerelease, Version};

/// A version that may end early or in wildcards.
struct Partial {
    lowest: Version,
    /// How many of its three numbers were written.
    given: usize,
}

impl Partial {
    fn parse(text: &str) -> Option<Self> {
        let text = text.strip_prefix('v').unwrap_or(text).split('+').next()?;
        let (core, pre) = text.split_once('-').unwrap_or((text, ""));
        let parts: Vec<_> = core.split('.').collect();
        let written = parts.iter().take_while(|part| !matches!(**part, "x" | "X" | "*"));
        let numbers: Vec<u64> = written.map(|part| part.parse().ok()).collect::<Option<_>>()?;
        let number = |at: usize| numbers.get(at).copied().unwrap_or(0);
        let lowest = Version { pre: Prerelease::new(pre).ok()?, ..Version::new(number(0), number(1), number(2)) };
        (parts.len() <= 3).then_some(Self { lowest, given: numbers.len() })
    }

    fn admits(&self, operator: &str, version: &Version) -> Option<bool> {
        let (lowest, given) = (&self.lowest, self.given);
        let [ours, theirs] = [lowest, version].map(|version| [version.major, version.minor, version.patch]);
        let within = |fixed: usize| version >= lowest && ours[..fixed] == theirs[..fixed];
        let equal = if given == 3 { version == lowest } else { within(given) };
        Some(match operator {
            "" | "=" => equal,
            "!=" => !equal,
            ">" => version > lowest && (given == 0 || !equal),
            "<" => version < lowest,
            ">=" | "=>" => version >= lowest,
            "<=" | "=<" => version < lowest || equal,
            "~" | "~>" if given == 3 && ours == [0; 3] => within(0),
            "~" | "~>" => within(given.min(2)),
            "^" => within(ours.iter().position(|number| *number > 0).map_or(given, |at| at + 1)),
            _ => return None,
        })
    }
}

/// Whether `version` lies in `range`. As in Helm, nothing lies in an empty or unreadable range.
pub fn covers(range: &str, version: &str, rules: &Rules) -> bool {
    let Some(Partial { lowest: version, .. }) = Partial::parse(version) else { return false };
    let choices: Option<Vec<bool>> = range.split("||").map(|choice| all_admit(choice, &version, rules)).collect();
    choices.is_some_and(|choices| choices.contains(&true))
}

fn all_admit(choice: &str, version: &Version, rules: &Rules) -> Option<bool> {
    let mut bounds: Vec<(&str, Partial)> = Vec::new();
    let mut words = choice.split([' ', '\t', ',']).filter(|word| !word.is_empty());
    while let Some(word) = words.next() {
        let (mut operator, number) = word.split_at(word.find(|c| !"=!<>~^".contains(c)).unwrap_or(word.len()));
        if word == "-" {
            bounds.last_mut()?.0 = ">=";
            operator = "<=";
        }
        bounds.push((operator, Partial::parse(if matches!(number, "" | "-") { words.next()? } else { number })?));
    }
    let wants_prereleases = if rules.one_bound_admits_prereleases {
        bounds.iter().any(|(_, bound)| !bound.lowest.pre.is_empty())
    } else {
        bounds.iter().all(|(operator, bound)| !bound.lowest.pre.is_empty() || (*operator == "!=" && bound.given == 3))
    };
    let verdicts =
        bounds.iter().map(|(operator, bound)| bound.admits(operator, version)).collect::<Option<Vec<_>>>()?;
    (!bounds.is_empty()).then(|| !verdicts.contains(&false) && (version.pre.is_empty() || wants_prereleases))
}
