//! `--expect`: finds where an upgrade departs from the plan that was approved.

use super::contrast::{Twins, is_masked, twins};
use super::findings::NAMES;
use super::options::ReportOptions;
use super::plan::{Finding, FindingKind, Plan, Report};
use crate::model::operation::{Action, Operation};
use crate::object::FieldPath;
use crate::wording::some_of;

/// `report` is not masked yet. Helm 3 shows a post-renderer no hooks, which `sees_hooks` tells.
pub fn check(report: &mut Report, approved: &Plan, sees_hooks: bool, options: &ReportOptions) {
    let approved = match approved_report(report, approved) {
        Ok(approved) => approved,
        Err(objection) => return report.add_findings([objection_to_release(objection)]),
    };
    let mut findings: Vec<Finding> =
        starting_point(report, approved).into_iter().map(objection_to_release).collect();
    let mut departures = Vec::new();
    for twins in twins(approved, report).iter().filter(|twins| sees_hooks || !twins.is_hook) {
        if let Some((what, fields)) = difference(twins, options)
            && let Some(entry) = twins.own.or(twins.other)
        {
            findings.push(Finding::about(FindingKind::Unapproved, &entry.object, what));
            departures.extend(twins.departure(&fields));
        }
    }
    report.add_findings(findings);
    report.departures = departures;
    report
        .warnings
        .extend(not_compared(approved, sees_hooks, options).into_iter().map(str::to_owned));
}

fn objection_to_release(message: String) -> Finding {
    Finding::of_release(FindingKind::Unapproved, message)
}

fn approved_report<'a>(report: &Report, plan: &'a Plan) -> Result<&'a Report, String> {
    let is_namesake = |other: &&Report| {
        other.name == report.name
            && other.namespace == report.namespace
            && other.operation != Operation::Uninstall
    };
    let namesakes = || plan.releases.iter().filter(is_namesake);
    let approved =
        namesakes().find(|other| is_same_cluster(report, other)).or_else(|| namesakes().next());
    match approved {
        None => Err(format!(
            "The approved plan has no release {} in namespace {}",
            report.name, report.namespace
        )),
        Some(approved) if approved.error.is_some() => {
            Err("The approved plan has only an error for this release".into())
        }
        Some(approved)
            if !matches!(approved.operation, Operation::Install | Operation::Upgrade) =>
        {
            Err("The approved plan is not that of an upgrade against the live cluster".into())
        }
        Some(approved) => Ok(approved),
    }
}

/// A record's UID tells the cluster however it is reached. Before the first record, only the
/// address can.
fn is_same_cluster(report: &Report, approved: &Report) -> bool {
    match (&report.cluster, &approved.cluster) {
        (Some(own), Some(other)) if own.record.is_some() && own.record == other.record => true,
        (Some(own), Some(other)) => own.server == other.server,
        _ => true,
    }
}

fn starting_point(report: &Report, approved: &Report) -> Option<String> {
    let [own, other] = [report, approved].map(|side| side.cluster.clone().unwrap_or_default());
    let revisions =
        |side: &Report| [&side.from, &side.to].map(|end| end.as_ref().and_then(|end| end.revision));
    let describe = |side: &Report| match revisions(side) {
        [Some(from), Some(to)] => format!("from revision {from} to {to}"),
        _ => "a first install".to_owned(),
    };
    if !is_same_cluster(report, approved) {
        Some(format!(
            "The plan was approved for the cluster at {}, and this is {}",
            other.server, own.server
        ))
    } else if revisions(report) != revisions(approved) {
        Some(format!(
            "The approved plan is {}, and this is {}",
            describe(approved),
            describe(report)
        ))
    } else if own.record.zip(other.record).is_some_and(|(own, other)| own != other) {
        Some("The release was installed anew since the plan was approved".to_owned())
    } else if report.method != approved.method {
        Some("The approved plan applies the objects by another method".to_owned())
    } else {
        None
    }
}

/// A clause on how an object departs from the plan, and the fields in which it does.
fn difference(twins: &Twins<'_>, options: &ReportOptions) -> Option<(String, Vec<FieldPath>)> {
    let contrast = twins.contrast();
    let own_changes = twins.own.iter().flat_map(|own| &own.changes).zip(&contrast.shared);
    let unapproved =
        own_changes.filter(|(_, is_shared)| !**is_shared).map(|(change, _)| change.path.clone());
    let mut fields: Vec<FieldPath> = unapproved.chain(contrast.missed).collect();
    fields.sort();
    fields.dedup();
    if !contrast.is_same_action {
        let [approved, own] = twins.actions().map(participle);
        return Some((format!("is {own}, and the approved plan has it {approved}"), fields));
    }
    if !fields.is_empty() {
        return Some((format!("does not change as approved: {}", some_of(&fields, NAMES)), fields));
    }
    let secrets = options.digest_key.as_ref()?.mismatches(twins.other?, twins.own?.after.as_ref()?);
    let what = format!(
        "gets other secrets than were approved, or the plan has another key: {}",
        some_of(&secrets, NAMES)
    );
    (!secrets.is_empty()).then_some((what, fields))
}

fn participle(action: Action) -> &'static str {
    match action {
        Action::Create => "created",
        Action::Update => "updated",
        Action::Delete => "deleted",
        Action::Keep => "left behind",
        Action::None => "unchanged",
    }
}

fn not_compared(approved: &Report, sees_hooks: bool, options: &ReportOptions) -> Vec<&'static str> {
    let writes_secret = approved.entries().any(|(entry, _)| {
        let created =
            entry.after.iter().filter(|_| entry.action == Action::Create).map(|after| &**after);
        let mut written =
            entry.changes.iter().filter_map(|change| change.after.as_ref()).chain(created);
        written.any(|value| is_masked(&value.to_string()))
    });
    let has_digests = approved.entries().any(|(entry, _)| !entry.digests.is_empty());
    let limits = [
        (
            writes_secret && !(has_digests && options.digest_key.is_some()),
            "The values of secrets were not compared with the approved plan. To compare them, set \
             HELM_RDIFF_PLAN_KEY to one key for the plan and for the upgrade.",
        ),
        (
            !sees_hooks && !approved.hooks.is_empty(),
            "The hooks were not compared with the approved plan, as Helm gave the post-renderer none.",
        ),
        (
            approved.cluster.is_none(),
            "The approved plan does not name its cluster, so that was not compared.",
        ),
    ];
    limits.into_iter().filter(|(holds, _)| *holds).map(|(_, sentence)| sentence).collect()
}
