//! The exact output of each format, and its wording for each operation.

use crate::plans::*;
use crate::support::ROOT;
use helm_rdiff::engine::drift::{Drift, Fate};
use helm_rdiff::model::operation::{Action, Operation};
use helm_rdiff::object::{Value, json};
use helm_rdiff::output::{Context, Format, Options};
use helm_rdiff::report::plan::{Plan, Report};
use regex::Regex;

#[test]
fn each_format_matches_its_snapshot() {
    use Format::*;
    for format in [Text, Markdown, Junit, Patch, Diff, Simple, Json, Structured, Dyff] {
        let (path, output) = (
            format!("{ROOT}/tests/formats/snapshots/{}.txt", format.name()),
            shown(&sample(), format),
        );
        if std::env::var("RDIFF_SNAPSHOTS").as_deref() == Ok("write") {
            std::fs::write(&path, &output).unwrap();
        }
        assert!(
            std::fs::read_to_string(&path).unwrap() == output,
            "{path} differs from:\n{output}"
        );
    }
}

#[test]
fn with_nothing_to_say_helm_diffs_formats_say_nothing() {
    let formats = [
        Format::Diff,
        Format::Dyff,
        Format::Json,
        Format::Structured,
        Format::Simple,
        Format::Text,
    ];
    let simple = "Plan: 0 to add, 0 to change, 0 to destroy, 0 to change ownership.\n";
    let plan = plan_of(vec![]);
    assert_eq!(
        formats.map(|format| shown(&plan, format)),
        ["", "", "[]\n", "[]\n", simple, "web in prod\n\nNo changes.\n"]
    );
    assert!(Format::ALL.iter().all(|format| remarks(&plan, *format, &options()).is_empty()));
}

#[test]
fn the_format_diff_counts_context_as_helm_diff_does() {
    let data = |d| json!({"a": 1, "b": 2, "c": 3, "d": d, "e": 5, "f": 6});
    let options = Options { context: Some(Context::Lines(1)), ..options() };
    let output =
        render(&plan_of(vec![update("ConfigMap", "a", data(4), data(0))]), Format::Diff, &options)
            .unwrap();
    assert_eq!(
        output,
        "prod, a, ConfigMap (v1) has changed:\n...\n  c: 3\n- d: 4\n+ d: 0\n  e: 5\n...\n"
    );
}

#[test]
fn structured_lists_new_members_one_by_one_and_removed_ones_whole() {
    let plan = plan_of(vec![update(
        "Pod",
        "a",
        json!({"gone": {"a": 1}, "list": [1]}),
        json!({"list": [1, {"b": 2}], "new": {"c": false}}),
    )]);
    let records: Value = serde_json::from_str(&shown(&plan, Format::Structured)).unwrap();
    let expected = json!([
        {"field": "gone", "change": "remove", "oldValue": {"a": 1}},
        {"path": "list", "field": "1", "change": "add", "newValue": {"b": 2}},
        {"path": "new", "field": "c", "change": "add", "newValue": false},
    ]);
    assert_eq!(records[0]["changes"], expected);
}

#[test]
fn a_template_sees_the_records_and_last() {
    let template = "{{ range $i, $e := . }}{{ $e.Change }} {{ $e.Namespace }}/{{ $e.Name }}{{ if not (last $i $) }}, {{ end }}{{ end }}";
    let plan = plan_of(
        ["a", "b"].map(|name| update("Pod", name, json!({"a": 1}), json!({"a": 2}))).into(),
    );
    let options = Options { template: Some(template.into()), ..options() };
    assert_eq!(
        render(&plan, Format::Template, &options).unwrap(),
        "MODIFY prod/a, MODIFY prod/b\n"
    );
    assert_eq!(shown(&plan, Format::Template), shown(&plan, Format::Json));
}

#[test]
fn suppression_names_the_object_and_hides_its_content_in_all_but_the_plan() {
    let by_kind = Options { suppressed_kinds: vec!["Deployment".into()], ..options() };
    for format in Format::ALL.into_iter().filter(|format| *format != Format::Values) {
        let output =
            render(&sample(), format, &by_kind).unwrap() + &remarks(&sample(), format, &by_kind);
        assert_has(&output, "Deployment");
        assert_eq!(output.contains("example.test/web"), format == Format::Plan, "{output}");
    }
    assert_has(
        &render(&sample(), Format::Diff, &by_kind).unwrap(),
        "+ Changes suppressed on sensitive content of type Deployment\n",
    );

    let by_line = Options {
        suppressed_lines: vec![
            Regex::new(r"^\s+helm.sh/chart: ").unwrap(),
            Regex::new("level:").unwrap(),
        ],
        ..options()
    };
    for format in
        [Format::Text, Format::Markdown, Format::Html, Format::Junit, Format::Diff, Format::Dyff]
    {
        let mut plan = sample();
        plan.releases[0].to = None;
        let output = render(&plan, format, &by_line).unwrap();
        assert_lacks(&output, "web-1.5.0");
        assert_lacks(&output, "debug");
    }
    assert_has(
        &render(&sample(), Format::Simple, &by_line).unwrap(),
        "Service (v1) has changed, but diff is empty after suppression.",
    );
    assert_has(&text_with(&sample(), by_line), "5 to update");
}

#[test]
fn each_operation_has_its_own_words() {
    let closing = |operation| {
        let mut plan = sample();
        plan.releases[0].operation = operation;
        shown(&plan, Format::Text)
    };
    assert_has(&closing(Operation::Rollback), "this rollback overwrites it");
    assert_has(&closing(Operation::Install), "The install will fail.");
    assert_has(&closing(Operation::Compare), "Differences: 2 added, 5 changed, 1 removed.");
    assert_has(&closing(Operation::Uninstall), "- PersistentVolumeClaim prod/uploads\n");
}

#[test]
fn each_fate_of_drift_is_told() {
    let field = |name: &str, fate| Drift {
        path: name.parse().unwrap(),
        chart: Some(json!(1)),
        fate: Some(fate),
        ..Drift::default()
    };
    let mut object = update("Widget", "a", json!({}), json!({}));
    object.action = Action::None;
    object.drift = vec![
        Drift {
            live: Some(json!(2)),
            manager: Some("kubectl".into()),
            ..field("a", Fate::Conflict)
        },
        field("b", Fate::Kept),
        Drift { live: Some(json!(3)), half_applied: true, ..field("c", Fate::Kept) },
        Drift {
            chart: Some(json!("x\ny\n")),
            live: Some(json!("x\nz\n")),
            ..field("d", Fate::Kept)
        },
    ];
    let expected = "\
! a is 2, the chart says 1 (kubectl); this upgrade conflicts with it
! b is gone, the chart says 1; this upgrade leaves it so
! c is 3, the chart says 1 (a failed revision); this upgrade leaves it so
! d differs: - is the chart, + is the cluster; this upgrade leaves it so
    |
    x
-   y
+   z
";
    assert_has(&shown(&plan_of(vec![object]), Format::Text), expected);
}

#[test]
fn many_clean_releases_take_one_line_and_an_unread_one_is_never_called_clean() {
    let clean =
        |nth| Report { operation: Operation::Drift, ..release(&format!("app-{nth}"), vec![]) };
    let mut plan = Plan::of((0..200).map(clean).collect());
    let output = shown(&plan, Format::Text);
    assert!(output.lines().count() <= 3 && output.ends_with("No drift.\n"), "{output}");

    plan.releases[7].error = Some("Deployment prod/web is forbidden".into());
    for format in [Format::Text, Format::Markdown, Format::Html] {
        let output = shown(&plan, format);
        for wanted in
            ["199 releases have no drift", "1 release could not be checked", "is forbidden"]
        {
            assert_has(&output, wanted);
        }
        assert_lacks(&output, "No drift");
    }
    assert_has(&shown(&plan, Format::Junit), r#"tests="200" skipped="0" failures="0" errors="1""#);
}
