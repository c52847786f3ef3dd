//! Under Flux nobody types Helm's flags, so a remedy names the HelmRelease's setting instead.

use crate::model::operation::Operation;
use crate::report::plan::Remedy;

/// `None` for a remedy that Flux has no setting for.
pub fn translated(mut remedy: Remedy, operation: Operation) -> Option<Remedy> {
    let (action, client_side) = match operation {
        Operation::Install => ("install", "serverSideApply: false"),
        Operation::Uninstall => ("uninstall", ""),
        _ => ("upgrade", "serverSideApply: disabled"),
    };
    for flag in std::mem::take(&mut remedy.flags) {
        let setting = match flag.as_str() {
            "--install" | "--force-conflicts" => continue,
            "--no-hooks" => "disableHooks: true",
            "--skip-crds" => "crds: Skip",
            "--take-ownership" => "disableTakeOwnership: false",
            "--create-namespace" => "createNamespace: true",
            "--server-side=false" => client_side,
            _ => return None,
        };
        remedy.summary += &format!(". In the HelmRelease, set `{action}.{setting}`");
    }
    Some(remedy)
}
