//! The version ranges of `Chart.yaml`. Unlike in Cargo, `1.2.3` is exact and `||` exists.
//!
//! A port of `constraints.go` in github.com/Masterminds/semver v3.4.0.

use crate::model::helm_behaviour::HelmBehaviour;
use semver::{Prerelease, Version};

/// A version that may end early or in wildcards.
struct PartialVersion {
    lowest: Version,
    /// How many of its three numbers were written.
    written: usize,
}

/// One comparison, such as `>=1.2`.
struct Bound<'a> {
    operator: &'a str,
    version: PartialVersion,
}

/// Whether `version` lies in `range`. As in Helm, nothing lies in an empty or unreadable range.
///
/// Upstream: `NewConstraint` and `Constraints.Check`.
pub fn covers(range: &str, version: &str, helm: &HelmBehaviour) -> bool {
    let Some(PartialVersion { lowest: version, .. }) = PartialVersion::parse(version) else {
        return false;
    };
    let mut is_covered = false;
    for alternative in range.split("||") {
        let Some(bounds) = parse_bounds(alternative) else { return false };
        let mut is_admitted = version.pre.is_empty() || admit_prereleases(&bounds, helm);
        for bound in &bounds {
            let Some(admits) = bound.admits(&version) else { return false };
            is_admitted &= admits;
        }
        is_covered |= is_admitted;
    }
    is_covered
}

/// `None` if there is no bound, or one cannot be read.
fn parse_bounds(text: &str) -> Option<Vec<Bound<'_>>> {
    let mut bounds: Vec<Bound> = Vec::new();
    let mut words = text.split([' ', '\t', ',']).filter(|word| !word.is_empty());
    while let Some(word) = words.next() {
        let operator_length = word.find(|c| !"=!<>~^".contains(c)).unwrap_or(word.len());
        let (mut operator, mut number) = word.split_at(operator_length);
        // `1 - 2` means `>=1 <=2`. Upstream: `rewriteRange`.
        if word == "-" {
            bounds.last_mut()?.operator = ">=";
            operator = "<=";
        }
        if matches!(number, "" | "-") {
            number = words.next()?;
        }
        bounds.push(Bound { operator, version: PartialVersion::parse(number)? });
    }
    if bounds.is_empty() { None } else { Some(bounds) }
}

fn admit_prereleases(bounds: &[Bound], helm: &HelmBehaviour) -> bool {
    let is_prerelease = |bound: &Bound| !bound.version.lowest.pre.is_empty();
    if helm.one_bound_admits_prereleases {
        return bounds.iter().any(is_prerelease);
    }
    bounds
        .iter()
        .all(|bound| is_prerelease(bound) || (bound.operator == "!=" && bound.version.written == 3))
}

impl PartialVersion {
    fn parse(text: &str) -> Option<Self> {
        let without_build = text.strip_prefix('v').unwrap_or(text).split('+').next()?;
        let (core, pre) = without_build.split_once('-').unwrap_or((without_build, ""));
        if core.split('.').count() > 3 {
            return None;
        }
        let (mut numbers, mut written) = ([0; 3], 0);
        for part in core.split('.') {
            if matches!(part, "x" | "X" | "*") {
                break;
            }
            numbers[written] = part.parse().ok()?;
            written += 1;
        }
        let [major, minor, patch] = numbers;
        let lowest =
            Version { pre: Prerelease::new(pre).ok()?, ..Version::new(major, minor, patch) };
        Some(Self { lowest, written })
    }
}

impl Bound<'_> {
    /// `None` for an unknown operator. Upstream: `constraintTilde` and its kin.
    fn admits(&self, version: &Version) -> Option<bool> {
        let (lowest, written) = (&self.version.lowest, self.version.written);
        let ours = [lowest.major, lowest.minor, lowest.patch];
        let theirs = [version.major, version.minor, version.patch];
        let keeps_first = |count: usize| version >= lowest && ours[..count] == theirs[..count];
        let is_equal = if written == 3 { version == lowest } else { keeps_first(written) };
        Some(match self.operator {
            "" | "=" => is_equal,
            "!=" => !is_equal,
            ">" => version > lowest && (written == 0 || !is_equal),
            "<" => version < lowest,
            ">=" | "=>" => version >= lowest,
            "<=" | "=<" => version < lowest || is_equal,
            "~" | "~>" if written == 3 && ours == [0; 3] => keeps_first(0),
            "~" | "~>" => keeps_first(written.min(2)),
            "^" => match ours.iter().position(|number| *number > 0) {
                Some(first_nonzero) => keeps_first(first_nonzero + 1),
                None => keeps_first(written),
            },
            _ => return None,
        })
    }
}
