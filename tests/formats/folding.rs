//! What is folded, and what never is.

use crate::plans::*;
use helm_rdiff::model::operation::Action;
use helm_rdiff::object::{Value, json};
use helm_rdiff::output::{Format, Options};
use helm_rdiff::report::plan::{Finding, FindingKind, ObjectReport, Plan};

fn labelled(version: &str, image: &str) -> Value {
    json!({"metadata": {"labels": {"chart": version}}, "spec": {"template": {"image": image}}})
}

fn relabelled(number: usize) -> Vec<ObjectReport> {
    (0..number)
        .map(|nth| update("Service", &format!("s{nth}"), labelled("v1", "a"), labelled("v2", "a")))
        .collect()
}

fn with_effect(mut plan: Plan, kind: FindingKind, of_kind: &str) -> Plan {
    let report = &mut plan.releases[0];
    for object in
        report.objects.iter().map(|object| &object.object).filter(|object| object.kind == of_kind)
    {
        report.findings.push(Finding::about(kind, object, format!("has {kind:?}")));
    }
    plan
}

fn full(plan: &Plan) -> String {
    text_with(plan, Options { full: true, ..options() })
}

#[test]
fn one_change_on_many_objects_is_one_line() {
    let plan = plan_of(relabelled(41));
    let expected = "web in prod\n\n~ 41 objects change only the label chart: v1 → v2\n";
    assert!(shown(&plan, Format::Text).starts_with(expected));
    assert_eq!(full(&plan).matches("+     chart: v2").count(), 41);
    for format in [Format::Markdown, Format::Html, Format::Junit] {
        assert_has(&shown(&plan, format), "Service prod/s40");
    }
}

#[test]
fn the_one_real_change_leads_and_its_label_is_folded_too() {
    let mut objects = relabelled(50);
    objects.push(update("Deployment", "web", labelled("v1", "a"), labelled("v2", "b")));
    let output = shown(&plan_of(objects), Format::Text);
    let expected = "~ Deployment prod/web\n  spec:\n    template:\n-     image: a\n+     image: b\n\n~ 51 objects change the label chart: v1 → v2\n";
    assert_has(&output, expected);
}

#[test]
fn a_restart_or_a_rotation_is_never_folded() {
    let secret = |mark| json!({"data": {"key": format!("(hidden: {mark} value)")}});
    let workloads = (0..5).map(|nth| {
        update("Deployment", &format!("d{nth}"), labelled("v1", "a"), labelled("v1", "b"))
    });
    let secrets =
        (0..5).map(|nth| update("Secret", &format!("s{nth}"), secret("old"), secret("new")));
    let output = shown(
        &with_effect(
            plan_of(workloads.chain(secrets).collect()),
            FindingKind::Restart,
            "Deployment",
        ),
        Format::Text,
    );
    assert_eq!(
        (output.matches("image: b").count(), output.matches("key: (hidden: new value)").count()),
        (5, 5),
        "{output}"
    );
}

#[test]
fn a_change_that_reads_the_same_once_masked_is_still_a_change() {
    let mut object = update("Widget", "a", json!({"key": "a"}), json!({"key": "b"}));
    let hidden = Some(json!("(hidden)"));
    (object.changes[0].before, object.changes[0].after) = (hidden.clone(), hidden);
    object.before = Some(json!({"key": "(hidden)"}).into());
    object.after = object.before.clone();
    assert_has(&shown(&plan_of(vec![object]), Format::Text), "- key: (hidden)\n+ key: (hidden)\n");
}

#[test]
fn the_consequences_of_a_large_upgrade_fit_one_screen() {
    let workloads = (0..115).map(|nth| {
        update("Deployment", &format!("workload-{nth}"), labelled("v1", "a"), labelled("v2", "b"))
    });
    let mut plan = plan_of(
        workloads
            .chain([update("PersistentVolumeClaim", "data", json!({"a": 1}), json!({}))])
            .collect(),
    );
    for (effect, kind) in [
        (FindingKind::DataLoss, "PersistentVolumeClaim"),
        (FindingKind::Restart, "Deployment"),
        (FindingKind::Image, "Deployment"),
    ] {
        plan = with_effect(plan, effect, kind);
    }
    let (text, markdown) = (
        text_with(&plan, Options { width: Some(80), ..options() }),
        shown(&plan, Format::Markdown),
    );
    for screen in
        [text.lines().rev().take(24).collect::<String>(), markdown.lines().take(24).collect()]
    {
        assert_has(&screen, "115 workloads restart");
        assert_has(&screen, "has DataLoss");
    }
    assert_has(&text, "Deployment workload-114 has Restart");
}

fn definition(versions: &[&str], fields: Value) -> Value {
    let version = |name| json!({"name": name, "schema": {"openAPIV3Schema": {"properties": {"spec": {"properties": fields}}}}});
    json!({"spec": {"versions": versions.iter().map(version).collect::<Value>()}})
}

#[test]
fn a_large_schema_change_is_summarised_with_removals_first() {
    let fields = |text: &str, extra: Value| {
        let common = (0..15_000)
            .map(|nth| (format!("f{nth}"), json!({"description": text, "type": "string"})));
        common.chain(extra.as_object().unwrap().clone()).collect()
    };
    let before = definition(
        &["v1", "v1beta1"],
        fields("old", json!({"gone": {"properties": {"a": {}}}, "mode": {"enum": ["a", "b"]}})),
    );
    let after =
        definition(&["v1"], fields("new", json!({"added": {}, "mode": {"enum": ["a", "c"]}})));
    let output = shown(
        &plan_of(vec![update("CustomResourceDefinition", "widgets", before, after)]),
        Format::Text,
    );
    let expected = "\
-   version v1beta1, with 15,004 fields
-   spec.gone, with 1 field  # v1
~   spec.mode: enum loses [b] and gains [c]  # v1
+   spec.added  # v1
~   15,000 descriptions change
";
    assert_has(&output, expected);
    assert!(output.lines().count() < 20, "{output}");
}

#[test]
fn a_small_schema_change_is_shown_as_it_is() {
    let [before, after] =
        ["string", "integer"].map(|kind| definition(&["v1"], json!({"size": {"type": kind}})));
    let output = shown(
        &plan_of(vec![update("CustomResourceDefinition", "widgets", before, after)]),
        Format::Text,
    );
    assert_has(&output, " type: integer\n");
}

#[test]
fn a_large_new_object_is_cut_short_with_a_count() {
    let mut object = update("ConfigMap", "big", json!({}), json!({"text": "line\n".repeat(999)}));
    (object.action, object.before, object.changes) = (Action::Create, None, vec![]);
    let plan = plan_of(vec![object]);
    assert_has(&shown(&plan, Format::Text), "... 940 more lines; --full shows them\n");
    assert_eq!(full(&plan).matches("+   line\n").count(), 999);
}
