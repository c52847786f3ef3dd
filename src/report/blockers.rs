//! Puts a blocker into words.

use super::plan::Reason;
use crate::engine::blocker::{Blocker, Cause, Obstacle, RecordPart, RecordSize};

pub fn reason(cause: &Cause) -> Reason {
    match cause {
        Cause::ReleaseAbsent
        | Cause::Pending { .. }
        | Cause::NothingDeployed { .. }
        | Cause::AlreadyUninstalled
        | Cause::HistoryInTheWay => Reason::ReleaseState,
        Cause::ReplaceWithServerSide | Cause::ForceConflictsWithClientSide => Reason::Options,
        Cause::RecordTooLarge(_) | Cause::RecordLabel(_) => Reason::Record,
        Cause::KindNotServed { .. } | Cause::StoredKindNotServed | Cause::HookKindNotServed => {
            Reason::ApiNotServed
        }
        Cause::NotOwned { .. } | Cause::AlsoInDefinitions | Cause::NotInOldManifest => {
            Reason::Ownership
        }
        Cause::HookWithoutName | Cause::HookInTheWay | Cause::HookNeeds(_) => Reason::Hook,
        Cause::Immutable
        | Cause::RefusedAsImmutable(_)
        | Cause::Obstructed(Obstacle::StorageClass, _) => Reason::Immutable,
        Cause::Conflict { .. } => Reason::Conflict,
        Cause::Obstructed(Obstacle::MissingNamespace(_), _) => Reason::MissingNamespace,
        Cause::EmptyDefinitionFile(_)
        | Cause::NoName
        | Cause::NameBesideGenerateName
        | Cause::UnknownFieldInList
        | Cause::CreatedEarlier
        | Cause::Unpatchable(_)
        | Cause::AmbiguousItem
        | Cause::UnknownField
        | Cause::ForbiddenNull
        | Cause::PastedBookkeeping
        | Cause::Malformed(_)
        | Cause::Obstructed(Obstacle::NodePort | Obstacle::ClusterIp, _)
        | Cause::RefusedAsInvalid(_) => Reason::Invalid,
        Cause::Obstructed(..) => Reason::Admission,
    }
}

/// It opens with the object and the field, where there are some. `release` names the release and
/// its namespace.
pub fn message(blocker: &Blocker, release: &str) -> String {
    let object = blocker.object.as_ref().map(|object| format!("{object}: ")).unwrap_or_default();
    let path = blocker.path.as_ref().filter(|path| !path.is_root()).map(|path| format!("{path} "));
    format!("{object}{}{}", path.unwrap_or_default(), problem(blocker, release))
}

fn problem(blocker: &Blocker, release: &str) -> String {
    let api_version = blocker.object.as_ref().map_or("", |object| &object.api_version);
    match &blocker.cause {
        Cause::ReleaseAbsent => format!("there is no release {release}"),
        Cause::Pending { revision, status, .. } => {
            format!("revision {revision} is {status}: another operation is in progress, or was interrupted")
        }
        Cause::NothingDeployed { revision, status } => {
            format!("revision {revision} is {status}, and no revision is deployed")
        }
        Cause::AlreadyUninstalled => "the release is already uninstalled".into(),
        Cause::HistoryInTheWay => {
            "the release is uninstalled, and this Helm does not install over the history that was kept".into()
        }
        Cause::ReplaceWithServerSide => "--force-replace cannot be used with server-side apply".into(),
        Cause::ForceConflictsWithClientSide => {
            "--force-conflicts needs server-side apply, and this release is applied client-side".into()
        }
        Cause::RecordTooLarge(size) => format!("the release's record is too large to store: {}", record_size(size)),
        Cause::RecordLabel(label) => format!("the release's record cannot be stored: {label} is not a valid label"),
        Cause::EmptyDefinitionFile(file) => format!("{file} holds no object, which Helm refuses in crds/"),
        Cause::KindNotServed { is_defined_in_templates: false } => {
            format!("the cluster does not serve this kind in {api_version}")
        }
        Cause::KindNotServed { is_defined_in_templates: true } => format!(
            "the cluster does not serve this kind in {api_version}. Its CRD is among the \
             templates, but Helm looks up every kind before it creates anything"
        ),
        Cause::StoredKindNotServed => {
            format!("the stored manifest uses {api_version}, which the cluster does not serve, so Helm cannot read it")
        }
        Cause::NoName => "has no metadata.name".into(),
        Cause::NameBesideGenerateName => "has both a name and a generateName, which this Helm refuses".into(),
        Cause::NotOwned { owner: None, .. } => "exists and lacks Helm's ownership metadata".into(),
        Cause::NotOwned { owner: Some(owner), .. } => format!("exists and belongs to the release {owner}"),
        Cause::AlsoInDefinitions => {
            "is in crds/ and among the templates. Helm creates the first, and then finds that it is not the release's"
                .into()
        }
        Cause::UnknownFieldInList => "is not a field of this kind, which Helm refuses in the items of a list".into(),
        Cause::CreatedEarlier => "is made twice in this run, and Helm fails when it finds it there".into(),
        Cause::NotInOldManifest => "exists but is not in the revision that Helm starts from".into(),
        Cause::HookKindNotServed => format!("is a hook, and the cluster does not serve its kind in {api_version}"),
        Cause::HookWithoutName => "is a hook without a name, which Helm cannot apply or delete".into(),
        Cause::HookInTheWay => {
            "is a hook that is still there from an earlier run, and its delete policy lacks before-hook-creation".into()
        }
        Cause::HookNeeds(needed) => format!("is a hook whose pod needs {needed}, which Helm makes only after the hook"),
        Cause::Immutable => "cannot be changed".into(),
        Cause::Conflict { manager } => format!("is owned by {manager}, and server-side apply fails on that conflict"),
        Cause::AmbiguousItem => "is given twice or lacks its key, which server-side apply refuses".into(),
        Cause::UnknownField => "is not a field of this kind".into(),
        Cause::ForbiddenNull => "is null, which the schema does not allow".into(),
        Cause::PastedBookkeeping => "is the server's to set, and it refuses the one in the template".into(),
        Cause::Malformed(problem) => (*problem).into(),
        Cause::Obstructed(Obstacle::MissingNamespace(name), _) => format!("the namespace {name} does not exist"),
        Cause::RefusedAsImmutable(problem) | Cause::RefusedAsInvalid(problem) => format!("is refused: {problem}"),
        Cause::Unpatchable(problem) | Cause::Obstructed(_, problem) => problem.clone(),
    }
}

pub fn record_size(size: &RecordSize) -> String {
    let kibibytes = |bytes: usize| format!("{} KiB", bytes.div_ceil(1024));
    let mut text =
        format!("it takes about {} of {}", kibibytes(size.bytes), kibibytes(RecordSize::LIMIT));
    for (nth, (part, bytes)) in size.parts.iter().enumerate() {
        let name = match part {
            RecordPart::File(path) => path,
            RecordPart::Manifest => "the rendered manifest",
            RecordPart::Values => "the given values",
        };
        text += &format!(
            "{} {name} ({})",
            if nth == 0 { ", most of it for" } else { "," },
            kibibytes(*bytes)
        );
    }
    text
}
