//! What a report makes of two manifests, and what a gate makes of that report.

use helm_rdiff::model::manifest::Manifest;
use helm_rdiff::model::operation::Operation;
use helm_rdiff::model::ownership::Owner;
use helm_rdiff::report::gate::{FailOn, Gate, Passage};
use helm_rdiff::report::plan::{Condition, FindingKind, Plan, Report};
use helm_rdiff::report::preview::{Basis, Heading, Preview};
use helm_rdiff::report::{Masked, ReportOptions};

const WEB: &str = "---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, labels: {tier: front}}, spec: {replicas: 3, template: {
  metadata: {labels: {chart: v1}}, spec: {containers: [{name: app, image: 'app:1', envFrom: [{configMapRef: {name: settings}}]}]}}}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {level: low}}
---
{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: first-one}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: web}, rules: [{apiGroups: [''], resources: [pods], verbs: [get, list]}]}
";
const CLAIM: &str =
    "---\n{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {}}\n";

pub fn report(old: &str, new: &str, rules: &[&str]) -> Report {
    let owner = Owner { name: "web".into(), namespace: "prod".into() };
    let heading = Heading {
        owner,
        records: None,
        cluster: None,
        operation: Operation::Compare,
        from: None,
        to: None,
        is_due: false,
    };
    let [old, new] = [old, new].map(|text| Manifest::of_text(text, &Manifest::default()).unwrap());
    let preview = Preview {
        heading,
        old,
        new,
        basis: Basis::OldManifest(None),
        chart: None,
        traces: Default::default(),
        base: None,
        steering: None,
        notices: Vec::new(),
    };
    let options = ReportOptions {
        rules: rules.iter().map(|rule| rule.parse().unwrap()).collect(),
        ..Default::default()
    };
    Report::clone(&Masked::of_preview(&preview, Default::default(), &options))
}

fn kinds(report: &Report) -> Vec<FindingKind> {
    report.findings.iter().map(|finding| finding.kind).collect()
}

#[test]
fn each_edit_has_its_findings_and_no_others() {
    use FindingKind::*;
    for (from, to, expected) in [
        ("tier: front", "tier: back", &[][..]),
        ("replicas: 3", "replicas: 5", &[]),
        ("replicas: 3", "replicas: 1", &[ScaleDown]),
        ("chart: v1", "chart: v2", &[Restart]),
        ("app:1", "app:1.2", &[Restart, Image]),
        ("app:1", "app:2", &[ImageJump, Restart, Image]),
        ("level: low", "level: high", &[Undelivered]),
        ("first-one", "second-one", &[Rotation]),
        ("[get, list]", "[get]", &[]),
        ("[get, list]", "[get, delete]", &[RightsWiden]),
    ] {
        assert_eq!(kinds(&report(WEB, &WEB.replace(from, to), &[])), expected, "{from} to {to}");
    }
}

#[test]
fn only_a_downgrade_or_a_new_major_version_is_a_jump() {
    for (from, to, is_jump) in [
        ("v1.9.0", "v1.10.0", false),
        ("1.10.0", "1.9.7", true),
        ("7.4.2-debian-12-r4", "8.0.1-debian-12-r0", true),
        ("7.2.4", "7.2", false),
        ("2025.12.1", "2026.1.0", false),
        ("2026.1.0", "2025.12.1", true),
        ("9123456", "1a2b3c4", false),
        ("9123456", "1234567", false),
        ("2.0.0", "latest", false),
    ] {
        let [old, new] =
            [from, to].map(|tag| WEB.replace("app:1", &format!("host:5000/app:{tag}")));
        assert_eq!(
            kinds(&report(&old, &new, &[])).contains(&FindingKind::ImageJump),
            is_jump,
            "{from} to {to}"
        );
    }
}

#[test]
fn a_claim_is_lost_unless_it_is_kept() {
    assert_eq!(
        kinds(&report(&[WEB, CLAIM].concat(), WEB, &[])),
        [FindingKind::DataLoss, FindingKind::Deletion]
    );
    let kept =
        CLAIM.replace("name: data", "name: data, annotations: {helm.sh/resource-policy: keep}");
    assert_eq!(kinds(&report(&[WEB, &kept].concat(), WEB, &[])), []);
}

#[test]
fn ignoring_a_change_leaves_what_it_does() {
    let ignored = report(
        &[WEB, CLAIM].concat(),
        &WEB.replace("chart: v1", "chart: v2"),
        &["**.chart", "name=data"],
    );
    assert_eq!(kinds(&ignored), [FindingKind::DataLoss, FindingKind::Restart]);
    assert_eq!(ignored.ignored, 2);
}

#[test]
fn conditions_add_to_the_default_until_none_clears_them() {
    let plan = Plan::of(vec![report(&[WEB, CLAIM].concat(), WEB, &[])]);
    let check = |default, words: &[FailOn]| Gate::new(default, words).check(&plan);
    let [delete, restart, drift] =
        [Condition::Delete, Condition::Finding(FindingKind::Restart), Condition::Drift]
            .map(FailOn::Condition);
    assert_eq!(check(Some(Condition::Delete), &[restart]), Passage::Holds(Condition::Delete));
    assert_eq!(check(Some(Condition::Delete), &[FailOn::None, restart]), Passage::Open);
    assert_eq!(check(None, &[delete, FailOn::None]), Passage::Open);
    // Two manifests cannot show drift. That is an error only for whoever asked about it.
    assert_eq!(check(Some(Condition::Drift), &[]), Passage::Open);
    assert_eq!(check(None, &[drift]), Passage::CannotTell(Condition::Drift));
    assert_eq!(check(None, &[drift, delete]), Passage::Holds(Condition::Delete));
}
