//! Every way in which Helm's versions differ over values, in one table.

use semver::Version;

type Release = (u64, u64, u64);

const OLDEST: Release = (3, 14, 0);
/// The newest release of each major version whose rules are in the table.
const NEWEST: [Release; 2] = [(3, 21, 4), (4, 2, 4)];

/// When a null inside a map that the defaults also have removes its key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NestedNull {
    DeletesAnyDefault,
    AlwaysDeletes,
    DeletesSetDefault,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rules {
    pub nested_null: NestedNull,
    /// A null in a subchart's section survives the parent, and so can delete the subchart's own default.
    pub nulls_reach_subcharts: bool,
    /// `key:` in a chart's defaults leaves the key out.
    pub strips_default_nulls: bool,
    /// A values file is cut at each `---` line and every part counts. Otherwise only the first document does.
    pub merges_documents: bool,
    /// A last line without a newline is lost if it exactly fills the reader's buffer.
    pub loses_full_last_line: bool,
    /// `--set-json` takes a whole object.
    pub takes_json_object: bool,
    /// `--set 'a[1'` is ignored instead of refused.
    pub ignores_open_index: bool,
    /// Each alias of a chart gets its own copy of that chart's `dependencies`.
    pub aliases_are_separate: bool,
    /// A version range admits pre-releases if any of its bounds is one. Otherwise every bound must be.
    pub one_bound_admits_prereleases: bool,
}

impl Rules {
    pub fn of(helm: &Version) -> Self {
        let release = release(helm);
        let since = |first: Release| release >= first;
        let in_3_since = |first: Release| helm.major == 3 && since(first);
        Self {
            nested_null: if since((4, 1, 3)) || in_3_since((3, 20, 1)) {
                NestedNull::DeletesSetDefault
            } else if since((3, 19, 5)) {
                NestedNull::AlwaysDeletes
            } else {
                NestedNull::DeletesAnyDefault
            },
            nulls_reach_subcharts: since((3, 17, 1)),
            strips_default_nulls: since((4, 2, 0)),
            merges_documents: since((4, 0, 0)),
            loses_full_last_line: since((4, 0, 0)) && !since((4, 2, 5)),
            takes_json_object: since((4, 0, 0)),
            ignores_open_index: since((4, 1, 0)),
            aliases_are_separate: since((4, 0, 0)),
            one_bound_admits_prereleases: since((3, 19, 0)),
        }
    }

    /// Rules that read every document and every form of flag, for use before Helm's version is known.
    pub(super) fn widest() -> Self {
        Self::of(&Version::new(4, 1, 0))
    }

    /// A sentence for the user if this Helm lies outside the table.
    pub fn caveat(helm: &Version) -> Option<String> {
        let newest = NEWEST.into_iter().find(|known| known.0 >= helm.major).unwrap_or(NEWEST[NEWEST.len() - 1]);
        let (relation, (major, minor, patch)) = match release(helm) {
            release if release < OLDEST => ("older", OLDEST),
            release if release > newest => ("newer", newest),
            _ => return None,
        };
        Some(format!(
            "Helm {helm} is {relation} than the rules for values known here, which end at {major}.{minor}.{patch}; \
             it may treat nulls and subcharts differently."
        ))
    }
}

/// A release candidate behaves like its release.
fn release(helm: &Version) -> Release {
    (helm.major, helm.minor, helm.patch)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_null_rule_changes_in_patch_releases_of_both_lines() {
        use NestedNull::*;
        for (version, rule) in [
            ("3.19.4", DeletesAnyDefault),
            ("3.19.5", AlwaysDeletes),
            ("3.20.0", AlwaysDeletes),
            ("3.20.1", DeletesSetDefault),
            ("4.0.0-rc.1", AlwaysDeletes),
            ("4.1.2", AlwaysDeletes),
            ("4.1.3", DeletesSetDefault),
        ] {
            assert_eq!(Rules::of(&version.parse().unwrap()).nested_null, rule, "{version}");
        }
    }

    #[test]
    fn a_helm_outside_the_table_is_named() {
        let caveat = |version: &str| Rules::caveat(&version.parse().unwrap());
        assert_eq!([caveat("3.14.0"), caveat("3.21.4"), caveat("4.2.4+g1")], [None, None, None]);
        assert!(caveat("3.22.0").unwrap().contains("3.21.4"));
        assert!(caveat("5.0.0").unwrap().contains("newer"));
        assert!(caveat("3.9.0").unwrap().contains("older"));
    }
}
