//! Markdown fits a comment.

use crate::plans::*;
use helm_rdiff::object::json;
use helm_rdiff::output::Format;
use helm_rdiff::report::plan::{ObjectReport, Plan};

fn bulky(name: usize) -> ObjectReport {
    let text = |word| json!({"text": format!("{word} {name} 漢字\n").repeat(300)});
    // Many of one kind would be folded into a line.
    update(&format!("Kind{name}"), &format!("bulky-{name}"), text("old"), text("new"))
}

#[track_caller]
fn fitted(plan: &Plan) -> String {
    let output = shown(plan, Format::Markdown);
    assert!(output.len() <= 65_536, "{} bytes", output.len());
    assert_has(&output, "truncated to fit a comment");
    assert_eq!(output.matches("<details").count(), output.matches("</details>").count());
    assert_eq!(output.matches("```diff\n").count(), output.matches("\n```\n").count());
    output
}

#[test]
fn detail_is_dropped_from_the_least_important_end() {
    let mut plan = sample();
    plan.releases[0].objects.splice(0..0, (0..200).map(bulky));
    let output = fitted(&plan);
    for wanted in
        ["cannot be changed", "storage: 2Gi", "example.test/web:1.5.0", "prod/bulky-199", "old 0 "]
    {
        assert_has(&output, wanted);
    }
    assert_lacks(&output, "old 199 ");
}

#[test]
fn the_worst_release_comes_first_however_many_there_are() {
    let small = |nth| {
        release(&format!("app-{nth}"), vec![update("Pod", "a", json!({"a": 1}), json!({"a": 2}))])
    };
    let output = fitted(&Plan::of((0..2000).map(small).chain(sample().releases).collect()));
    assert!(output.find("cannot be changed").unwrap() < output.find("### 🔵").unwrap());
}

#[test]
fn one_huge_message_does_not_crowd_out_the_rest() {
    let mut plan = sample();
    plan.releases[0].blockers[0].message = "refused ".repeat(20_000);
    let output = shown(&plan, Format::Markdown);
    assert!(output.len() <= 65_536 && output.contains("**Data loss:**"));
}
