//! Ways out of the blockers that concern a whole release.

use super::commands::Commands;
use crate::engine::blocker::{Cause, Obstacle, RecordPart, RecordSize};
use crate::engine::predict::record_object;
use crate::model::operation::Operation;
use crate::object::ObjectRef;
use crate::report::plan::Remedy;
use crate::report::preview::Preview;
use crate::wording::shell_word;

pub fn remedies(cause: &Cause, preview: &Preview, commands: &Commands<'_>) -> Vec<Remedy> {
    let uninstall =
        || commands.helm(&["uninstall", &preview.heading.owner.name], storage_namespace(preview));
    match cause {
        Cause::ReleaseAbsent => {
            vec![Remedy::saying("Install it, if the name, the namespace and the cluster are right").with(["--install"])]
        }
        Cause::Pending { revision, last_good, .. } => pending(*revision, *last_good, preview, commands),
        Cause::NothingDeployed { .. } => vec![
            Remedy::saying(
                "Finish the uninstall and install anew. That deletes the release's objects, claims included",
            )
            .running([uninstall()])
            .with(["--install"]),
        ],
        Cause::HistoryInTheWay => vec![
            Remedy::saying("Purge the history. No object is touched, but there is then nothing to roll back to")
                .running([uninstall()]),
        ],
        Cause::AlreadyUninstalled => vec![Remedy::saying("Purge its history as well").with(["--keep-history=false"])],
        Cause::ReplaceWithServerSide => vec![
            Remedy::saying("Apply the objects, and do not replace them").with(["--force-replace=false"]),
            Remedy::saying("Replace them client-side, which drops every field that others have set")
                .with(["--server-side=false"]),
        ],
        Cause::ForceConflictsWithClientSide => vec![
            Remedy::saying("Leave the flag out, as a client-side patch meets no conflicts")
                .with(["--force-conflicts=false"]),
            Remedy::saying("Move the release to server-side apply, for this upgrade and the later ones")
                .with(["--server-side=true"]),
        ],
        Cause::RecordTooLarge(size) => large_record(size, preview),
        Cause::RecordLabel(label) => vec![record_label(label)],
        Cause::EmptyDefinitionFile(_) => vec![Remedy::saying("Remove that file from the chart")],
        Cause::Obstructed(Obstacle::MissingNamespace(name), _) => vec![missing_namespace(name, preview, commands)],
        _ => Vec::new(),
    }
}

fn storage_namespace(preview: &Preview) -> &str {
    let heading = &preview.heading;
    heading.records.as_ref().map_or(&heading.owner.namespace, |records| &records.namespace)
}

fn pending(
    revision: u32,
    last_good: Option<u32>,
    preview: &Preview,
    commands: &Commands<'_>,
) -> Vec<Remedy> {
    const ONCE_SURE: &str = "Once you are sure that no other Helm is at work";
    let (name, namespace) = (&preview.heading.owner.name, storage_namespace(preview));
    let mut remedies = Vec::new();
    if let Some(records) = &preview.heading.records {
        let summary = format!(
            "{ONCE_SURE}, delete that revision's record. Running objects are not touched, but Helm \
             forgets any that only that revision has"
        );
        let forget = commands.delete(&record_object(records.kind, namespace, name, revision));
        remedies.push(
            Remedy::saying(summary)
                .running([forget])
                .with(last_good.is_none().then_some("--install")),
        );
    }
    remedies.push(match last_good {
        Some(good) => {
            Remedy::saying(format!("{ONCE_SURE}, roll back. That undoes what was applied so far"))
                .running([commands.helm(&["rollback", name, &good.to_string()], namespace)])
        }
        None => Remedy::saying(format!(
            "{ONCE_SURE}, uninstall. That deletes the release's objects, claims included"
        ))
        .running([commands.helm(&["uninstall", name], namespace)])
        .with(["--install"]),
    });
    remedies
}

fn large_record(size: &RecordSize, preview: &Preview) -> Vec<Remedy> {
    let folder = preview.chart.as_ref().and_then(|chart| chart.folder.as_ref());
    let mut remedies = Vec::new();
    let (mut left, mut files) = (size.bytes, Vec::new());
    for (part, bytes) in &size.parts {
        if let RecordPart::File(path) = part
            && left > RecordSize::LIMIT
            && !path.starts_with("templates/")
            && !path.starts_with("crds/")
        {
            left = left.saturating_sub(*bytes);
            files.push(shell_word(&format!("/{path}")));
        }
    }
    if let Some(folder) = folder
        && left <= RecordSize::LIMIT
    {
        let command = format!(
            "printf '\\n%s\\n' {} >> {}",
            files.join(" "),
            shell_word(&format!("{folder}/.helmignore"))
        );
        let summary = "Keep the heaviest files out of the chart. A template that reads one through .Files then finds nothing";
        remedies.push(Remedy::saying(summary).running([command]));
    }
    remedies.push(Remedy::saying(
        "Make the chart smaller, or move large parts such as CRDs into a subchart or a release of their own",
    ));
    remedies
}

fn record_label(label: &str) -> Remedy {
    let (key, value) = label.split_once('=').unwrap_or((label, ""));
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
    let plain: String = value.chars().take(63).map(|c| if is_plain(c) { c } else { '-' }).collect();
    let plain = plain.trim_matches(['-', '_', '.']);
    if plain == value {
        return Remedy::saying(
            "Give the label a name of up to 63 letters, digits, dashes, dots and underscores",
        );
    }
    Remedy::saying("Give the label a value that the server takes")
        .with([format!("--labels={key}={plain}")])
}

pub fn missing_namespace(name: &str, preview: &Preview, commands: &Commands<'_>) -> Remedy {
    let (heading, namespace) = (&preview.heading, ObjectRef::namespace(name));
    if preview.new.resources.iter().any(|resource| resource.object == namespace) {
        return Remedy::saying(
            "Create the namespace as the release's own. An uninstall then deletes it with all that it holds",
        )
        .running([commands.create_namespace(name), commands.mark_as_owned(&namespace, &heading.owner)]);
    }
    if heading.operation == Operation::Install && heading.owner.namespace == name {
        return Remedy::saying("Have Helm create the namespace").with(["--create-namespace"]);
    }
    Remedy::saying("Create the namespace").running([commands.create_namespace(name)])
}
