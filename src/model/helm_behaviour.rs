//! How Helm's versions differ in what they write. Each field cites the code, under Helm's `pkg/`.

use semver::Version;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HelmBehaviour {
    /// `kube/client.go`, `patchResourceServerSide`. From 4.0.0.
    pub has_server_side_apply: bool,
    /// A replacement is refused if it has an unknown field. `kube/client.go`, `replaceResource`. From 4.0.0.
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
    /// The API group is part of an object's identity. `kube/resource.go`, `isMatchingInfo`. From 3.17.1.
    pub group_is_identity: bool,
    /// So is the API version. The same function, from 4.0.0 to 4.1.0.
    pub version_is_identity: bool,
    /// An object that exists but is not in the old manifest is patched from its live form, and is no
    /// error. `kube/client.go`, `update`. In 4.0.5, and from 3.22.0 and 4.2.0.
    pub takes_live_for_old: bool,
    /// A deletion that the server refuses fails an upgrade. The same function, in 4.0.5 and from 4.2.0.
    pub refused_deletion_fails: bool,
    /// An install with `--take-ownership` patches a custom resource three ways.
    /// `kube/client.go`, `createPatch`. From 3.18.0.
    pub adopts_three_ways: bool,
    /// `action/uninstall.go`, `verifyOwnershipBeforeDelete`. From 4.3.0.
    pub uninstall_spares_others_objects: bool,
    /// The documents are sorted by kind after the post-renderer, and not before it, and webhook
    /// configurations have a place in that order. `action/action.go`, `renderResources`. From 4.0.0.
    pub sorts_after_post_rendering: bool,
    /// `cmd/upgrade.go`. From 3.17.0.
    pub has_take_ownership: bool,
}

impl HelmBehaviour {
    pub fn of(helm: &Version) -> Self {
        // A release candidate behaves like its release.
        let release = (helm.major, helm.minor, helm.patch);
        let since = |first| release >= first;
        let in_3_since = |first| helm.major == 3 && since(first);
        let is_4 = since((4, 0, 0));
        // The 4.1 line branched off before the fixes of 4.0.5, and never got these two.
        let has_fixes_of_4_0_5 = (since((4, 0, 5)) && !since((4, 1, 0))) || since((4, 2, 0));
        Self {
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
            has_take_ownership: since((3, 17, 0)),
        }
    }
}
