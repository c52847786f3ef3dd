//! What keeps a report short for a reviewer: the summary, the folds, and caveats said once.

use crate::plans::*;
use helm_rdiff::object::json;
use helm_rdiff::output::{Format, Options};
use helm_rdiff::report::plan::{Finding, FindingKind, ObjectReport, Plan, Report};

fn dashboard(nth: usize) -> ObjectReport {
    let text = |word: &str| json!({"text": format!("{word} {nth}\n").repeat(10)});
    update("ConfigMap", &format!("board-{nth}"), text("old"), text("new"))
}

#[test]
fn a_summary_fits_a_screen_however_large_the_run() {
    let mut large = sample().releases.remove(0);
    for object in (0..300).map(dashboard) {
        large.findings.push(Finding::about(FindingKind::Exposure, &object.object, "opens"));
        large.objects.push(object);
    }
    let many = (0..100).map(|nth| Report { name: format!("app-{nth}"), ..large.clone() });
    for (plan, most_lines) in [(Plan::of(vec![large.clone()]), 24), (Plan::of(many.collect()), 32)]
    {
        let summary = shown(&plan, Format::Summary);
        assert!(summary.lines().count() <= most_lines, "{summary}");
        assert_has(&summary, "cannot be changed");
        assert_lacks(&summary, "old 1");
    }
}

#[test]
fn many_documents_of_one_kind_become_counted_lines() {
    let plan = plan_of((0..6).map(dashboard).collect());
    let folded = shown(&plan, Format::Text);
    assert_has(&folded, "6 objects of the kind ConfigMap");
    assert_has(&folded, "prod/board-5: 10 lines added, 10 lines removed");
    assert_has(&text_with(&plan, Options { full: true, ..options() }), "new 5");
    assert_has(&shown(&plan_of((0..4).map(dashboard).collect()), Format::Text), "new 3");
}

#[test]
fn a_pod_templates_stamps_go_into_its_restart_line() {
    let pod = |version: &str| {
        let metadata = json!({"labels": {"helm.sh/chart": version, "team": version}, "annotations": {"checksum/config": version}});
        json!({"spec": {"template": {"metadata": metadata}}})
    };
    let workload = ObjectReport {
        note: Some("restarts 2 pods".into()),
        ..update("Deployment", "web", pod("v1"), pod("v2"))
    };
    let plan = plan_of(vec![workload]);
    let folded = shown(&plan, Format::Text);
    assert_has(&folded, "restarts 2 pods; new checksum/config, helm.sh/chart");
    assert_has(&folded, "team: v2");
    assert_lacks(&folded, "helm.sh/chart: v2");
    assert_has(&text_with(&plan, Options { full: true, ..options() }), "helm.sh/chart: v2");
}

#[test]
fn a_caveat_of_several_releases_is_said_once() {
    let with_caveats = |nth: usize| Report {
        unchecked: Some(format!(
            "No dry run confirmed {nth} write{} (no rights).",
            if nth == 1 { "" } else { "s" }
        )),
        warnings: vec!["Helm is too new.".into()],
        ..release(&format!("app-{nth}"), vec![dashboard(nth)])
    };
    for format in [Format::Text, Format::Summary, Format::Markdown, Format::Html] {
        let output = shown(&Plan::of((1..4).map(with_caveats).collect()), format);
        assert_eq!(
            ["No dry run confirmed", "Helm is too new"]
                .map(|caveat| output.matches(caveat).count()),
            [1, 1],
            "{output}"
        );
        assert_has(&output, "For 3 releases: No dry run confirmed some writes");
    }
}

#[test]
fn split_markdown_loses_nothing() {
    let text = |word: &str| json!({"text": (0..9000).map(|nth| format!("{word} line {nth}\n")).collect::<String>(), "wide": word.repeat(30_000)});
    let mut plan = sample();
    plan.releases[0].objects.push(update("ConfigMap", "huge", text("old"), text("new")));
    let output =
        render(&plan, Format::Markdown, &Options { split: true, full: true, ..options() }).unwrap();
    let comments: Vec<&str> = output.split("<!-- helm rdiff: next comment -->").collect();
    assert!(comments.len() > 2 && comments[0].contains("cannot be changed"));
    for comment in comments {
        assert!(
            comment.len() <= 65_000
                && comment.matches("<details").count() == comment.matches("</details>").count()
        );
    }
    assert_eq!((output.matches("new line ").count(), output.contains("truncated")), (9000, false));
}

#[test]
fn the_summary_of_a_drift_check_names_the_objects() {
    let mut plan = sample();
    plan.releases[0].operation = helm_rdiff::model::operation::Operation::Drift;
    let summary = shown(&plan, Format::Summary);
    assert!(
        summary.lines().any(|line| line.contains("Drift") && line.contains("Deployment web")),
        "{summary}"
    );
}
