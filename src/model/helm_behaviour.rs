//! Every way in which Helm's versions differ, in one table. Each field cites the code, under Helm's
//! `pkg/`.

use semver::Version;

type Release = (u64, u64, u64);

/// The newest release of each major version that the table covers.
const NEWEST: [Release; 2] = [(3, 22, 1), (4, 3, 2)];

/// When a null inside a map that the defaults also have removes its key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NestedNull {
    DeletesAnyDefault,
    AlwaysDeletes,
    DeletesSetDefault,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HelmBehaviour {
    // What it writes.
    /// The minor version of Kubernetes whose Go types it makes patches with. `k8s.io/api` in
    /// `go.mod`.
    pub types_version: u32,
    /// `kube/client.go`, `patchResourceServerSide`. From 4.0.0.
    pub has_server_side_apply: bool,
    /// A replacement is refused if it has an unknown field. `kube/client.go`, `replaceResource`.
    /// From 4.0.0.
    pub replaces_strictly: bool,
    /// An upgrade that applies server-side also creates so. `kube/client.go`, `update`. From 4.0.1.
    pub upgrade_creates_server_side: bool,
    /// An `upgrade --install` that installs passes on `--server-side` and `--force-conflicts`.
    /// `cmd/upgrade.go`. From 4.0.5.
    pub install_takes_apply_flags: bool,
    /// `upgrade --install` installs over a release that was uninstalled with its history kept.
    /// `cmd/upgrade.go`, `isReleaseUninstalled`. From 3.14.4.
    pub installs_over_history: bool,
    /// An install accepts an object with only a `generateName`. `action/validate.go`. From 4.0.0.
    pub installs_generated_names: bool,
    /// `action/validate.go`, `validateNameAndGenerateName`. From 4.1.2.
    pub refuses_name_beside_generate_name: bool,
    /// One null among an object's labels, or annotations, loses all of them. The accessors that
    /// `action/validate.go` uses did so until Helm 3.18.0 took up apimachinery 0.33.
    pub null_drops_metadata: bool,
    /// The API group is part of an object's identity. `kube/resource.go`, `isMatchingInfo`. From
    /// 3.17.1.
    pub group_is_identity: bool,
    /// So is the API version. The same function, from 4.0.0 to 4.1.0.
    pub version_is_identity: bool,
    /// An object that exists but is not in the old manifest is patched from its live form, and is
    /// no error. `kube/client.go`, `update`. In 4.0.5, and from 3.22.0 and 4.2.0.
    pub takes_live_for_old: bool,
    /// A deletion that the server refuses fails an upgrade. The same function, in 4.0.5 and from
    /// 4.2.0.
    pub refused_deletion_fails: bool,
    /// An install with `--take-ownership` patches a custom resource three ways.
    /// `kube/client.go`, `createPatch`. From 3.18.0.
    pub adopts_three_ways: bool,
    /// `action/uninstall.go`, `verifyOwnershipBeforeDelete`. From 4.3.0.
    pub uninstall_spares_others_objects: bool,
    /// The documents are sorted by kind after the post-renderer, and not before it, and webhook
    /// configurations have a place in that order. `action/action.go`, `renderResources`. From
    /// 4.0.0.
    pub sorts_after_post_rendering: bool,
    /// A render shows which documents end their templates, and a post-renderer gets the others
    /// without their final newline. `action/action.go`, `annotateAndMerge`. From 4.2.0 to 4.2.3.
    pub cuts_final_newlines: bool,
    /// `cmd/upgrade.go`. From 3.17.0.
    pub has_take_ownership: bool,

    // How it reads values. Helm 4 keeps the files of `chartutil/` under `chart/`.
    /// `--skip-schema-validation`. `cmd/upgrade.go`. From 3.16.0.
    pub can_skip_schema: bool,
    /// `chartutil/coalesce.go`, `coalesceTablesFullKey`. It changes in 3.19.5, and in 3.20.1 and
    /// 4.1.3.
    pub nested_null: NestedNull,
    /// A null in a subchart's section survives the parent, and so can delete the subchart's own
    /// default. The same file, `childChartMergeTrue`. From 3.17.1.
    pub nulls_reach_subcharts: bool,
    /// `key:` in a chart's defaults leaves the key out. The same file, `cleanNilValues`. From
    /// 4.2.0.
    pub strips_default_nulls: bool,
    /// A values file is cut at each `---` line and every part counts. Otherwise only the first
    /// document does. `chart/v2/loader/load.go`, `LoadValues`. From 4.0.0.
    pub merges_documents: bool,
    /// A last line without a newline is lost if it exactly fills the reader's buffer. The same
    /// function, from 4.0.0 to 4.2.4.
    pub loses_full_last_line: bool,
    /// `--set-json` takes a whole object. `cli/values/options.go`. From 4.0.0.
    pub takes_json_object: bool,
    /// `--set 'a[1'` is ignored instead of refused. `strvals/parser.go`. From 4.1.0.
    pub ignores_open_index: bool,
    /// Each alias of a chart gets its own copy of that chart's `dependencies`.
    /// `chartutil/dependencies.go`, `getAliasDependency`. From 4.0.0.
    pub aliases_are_separate: bool,
    /// A version range admits pre-releases if any of its bounds is one. Otherwise every bound must
    /// be. Masterminds/semver 3.4, from Helm 3.19.0.
    pub one_bound_admits_prereleases: bool,
}

impl HelmBehaviour {
    pub fn of(helm: &Version) -> Self {
        let release = release(helm);
        let since = |first| release >= first;
        let in_3_since = |first| helm.major == 3 && since(first);
        let is_4 = since((4, 0, 0));
        // The 4.1 line branched off before the fixes of 4.0.5, and never got these two.
        let has_fixes_of_4_0_5 = (since((4, 0, 5)) && !since((4, 1, 0))) || since((4, 2, 0));
        Self {
            types_version: types_version(release),
            has_server_side_apply: is_4,
            replaces_strictly: is_4,
            upgrade_creates_server_side: since((4, 0, 1)),
            install_takes_apply_flags: since((4, 0, 5)),
            installs_over_history: since((3, 14, 4)),
            installs_generated_names: is_4,
            refuses_name_beside_generate_name: since((4, 1, 2)),
            null_drops_metadata: !since((3, 18, 0)),
            group_is_identity: since((3, 17, 1)),
            version_is_identity: is_4 && !since((4, 1, 1)),
            takes_live_for_old: has_fixes_of_4_0_5 || in_3_since((3, 22, 0)),
            refused_deletion_fails: has_fixes_of_4_0_5,
            adopts_three_ways: since((3, 18, 0)),
            uninstall_spares_others_objects: since((4, 3, 0)),
            sorts_after_post_rendering: is_4,
            cuts_final_newlines: since((4, 2, 0)) && !since((4, 2, 4)),
            has_take_ownership: since((3, 17, 0)),
            can_skip_schema: since((3, 16, 0)),
            nested_null: if since((4, 1, 3)) || in_3_since((3, 20, 1)) {
                NestedNull::DeletesSetDefault
            } else if since((3, 19, 5)) {
                NestedNull::AlwaysDeletes
            } else {
                NestedNull::DeletesAnyDefault
            },
            nulls_reach_subcharts: since((3, 17, 1)),
            strips_default_nulls: since((4, 2, 0)),
            merges_documents: is_4,
            loses_full_last_line: is_4 && !since((4, 2, 5)),
            takes_json_object: is_4,
            ignores_open_index: since((4, 1, 0)),
            aliases_are_separate: is_4,
            one_bound_admits_prereleases: since((3, 19, 0)),
        }
    }

    /// Reads every document and every form of flag, for use before Helm's version is known.
    pub fn most_lenient() -> Self {
        Self::of(&Version::new(4, 1, 0))
    }

    /// A sentence for the user if this Helm is newer than the table.
    pub fn caveat(helm: &Version) -> Option<String> {
        let newest = if helm.major <= NEWEST[0].0 { NEWEST[0] } else { NEWEST[1] };
        let (major, minor, patch) = newest;
        (release(helm) > newest).then(|| {
            format!("Helm {helm} is newer than the versions known here, which end at {major}.{minor}.{patch}; it may behave differently.")
        })
    }
}

fn types_version(release: Release) -> u32 {
    match release {
        (..=3, ..=14, _) => 29,
        (3, 15, _) => 30,
        (3, 16, _) => 31,
        (3, 17, _) => 32,
        (3, 18, _) => 33,
        (3, 19, _) | (4, 0, _) => 34,
        (3, 20, _) | (3, 21, ..=1) | (4, 1, _) => 35,
        (3, 21, _) | (4, 2, _) => 36,
        _ => 37,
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
            assert_eq!(HelmBehaviour::of(&version.parse().unwrap()).nested_null, rule, "{version}");
        }
    }

    #[test]
    fn a_helm_newer_than_the_table_is_named() {
        let caveat = |version: &str| HelmBehaviour::caveat(&version.parse().unwrap());
        assert_eq!([caveat("3.14.0"), caveat("3.22.1"), caveat("4.3.2+g1")], [None, None, None]);
        assert!(caveat("3.23.0").unwrap().contains("3.22.1"));
        assert!(caveat("5.0.0").unwrap().contains("newer"));
    }
}
