//! Text from charts and clusters stays text.

use crate::plans::*;
use crate::support::Home;
use helm_rdiff::engine::drift::{Drift, Restore};
use helm_rdiff::model::diff::ValueChange;
use helm_rdiff::object::{FieldPath, PathStep, Value, json};
use helm_rdiff::output::{Format, Options};
use helm_rdiff::report::plan::{
    BlockerReport, Finding, FindingKind, Plan, Reason, Remedy, Revision,
};
use pulldown_cmark::{Event, Parser, Tag, TagEnd};
use std::os::unix::fs::PermissionsExt;

pub const HOSTILE: &str = "x\u{1b}[2J\u{9b}\u{7}\r\u{202e}\0 </details></script><script>document.title='run'</script> <img src=x> \
    @team #1 GH-2 :tada: www.example.test [a](b) **b** `c` | ]]> '\"$(touch ran)`touch ran`\n```\n# heading\ntouch ran\n````";

/// A plan with the hostile text in every place that holds text.
pub fn plan() -> Plan {
    let text = || HOSTILE.to_owned();
    let some = || Some(text());
    let object = |nth: usize| {
        let sides = |side| json!({HOSTILE: format!("{HOSTILE}{side}{nth}"), "metadata": {"labels": {HOSTILE: side}}});
        let mut object = update(HOSTILE, &format!("{HOSTILE}{nth}"), sides("old"), sides("new"));
        let path = FieldPath(vec![PathStep::Field(text()), PathStep::Member(text())]);
        object.drift =
            vec![Drift { path, live: Some(json!(HOSTILE)), manager: some(), ..Drift::default() }];
        (object.note, object.source, object.adopted_from, object.renamed_from) =
            (some(), some(), some(), some());
        object.restore = Some(Restore::Patch(json!([HOSTILE])));
        object
    };
    let mut report = release(HOSTILE, (0..3).map(object).collect());
    (report.namespace, report.unchecked, report.error, report.warnings) =
        (text(), some(), some(), vec![text()]);
    report.to = Some(Revision { release: some(), revision: None, chart: some() });
    let object = Some(report.objects[0].object.clone());
    let remedies = vec![Remedy { summary: text(), commands: vec![text()], flags: vec![text()] }];
    let finding = Finding {
        object: object.clone(),
        subject: some(),
        origin: some(),
        remedies: remedies.clone(),
        ..Finding::of_release(FindingKind::Restart, text())
    };
    report.findings = vec![finding; 12];
    report.blockers = vec![BlockerReport {
        reason: Reason::Admission,
        message: text(),
        object,
        path: None,
        remedies,
        pending: false,
    }];
    report.values = vec![ValueChange {
        change: report.objects[0].changes[0].clone(),
        origin: some(),
        chart_default: true,
        ..Default::default()
    }];
    Plan::of(vec![report.clone(), report, release(HOSTILE, vec![])])
}

#[test]
fn no_format_lets_a_control_character_through() {
    let options =
        Options { template: Some("{{ range . }}{{ .Name }}{{ end }}".into()), ..options() };
    for format in Format::ALL {
        let output =
            render(&plan(), format, &options).unwrap() + &remarks(&plan(), format, &options);
        let found =
            output.chars().find(|c| *c != '\n' && helm_rdiff::yaml::print::is_unprintable(*c));
        assert_eq!(found, None, "in {format:?}");
        assert_lacks(&output, "\n# heading");
    }
}

#[test]
fn json_formats_carry_the_text_unchanged() {
    assert_eq!(serde_json::from_str::<Plan>(&shown(&plan(), Format::Plan)).unwrap(), plan());
    for format in [Format::Json, Format::Structured] {
        assert_eq!(
            serde_json::from_str::<Value>(&shown(&plan(), format)).unwrap()[3]["kind"],
            HOSTILE
        );
    }
}

#[test]
fn junit_holds_no_markup_but_its_own() {
    let output = shown(&plan(), Format::Junit);
    assert_has(&output, "&lt;script&gt;");
    assert_lacks(&output, "<script");
}

#[test]
fn in_markdown_it_is_all_code() {
    let output = shown(&plan(), Format::Markdown);
    let own_html =
        regex::Regex::new(r"<code>[^<]*</code>|</?(details|details open|summary|div|b|br)>")
            .unwrap();
    let (mut in_block, mut prose) = (false, String::new());
    for event in Parser::new_ext(
        &output,
        pulldown_cmark::Options::all() - pulldown_cmark::Options::ENABLE_SMART_PUNCTUATION,
    ) {
        match event {
            Event::Start(Tag::CodeBlock(_)) => in_block = true,
            Event::End(TagEnd::CodeBlock) => in_block = false,
            Event::Start(Tag::Link { .. } | Tag::Image { .. }) => panic!("a link in:\n{output}"),
            Event::Text(text) if !in_block => prose += &text,
            Event::Html(html) | Event::InlineHtml(html) => {
                prose += &own_html.replace_all(&html, "")
            }
            _ => {}
        }
    }
    assert_has(&output, "@team");
    for active in ["<", "@", "#", "GH-2", ":tada", "www.", "*", "`"] {
        assert_lacks(&prose, active);
    }
}

#[test]
fn the_patch_script_passes_each_value_as_one_argument() {
    let home = Home::empty();
    let kubectl = home.write("bin/kubectl", "#!/bin/sh\nprintf '%s\\0' \"$@\"\n");
    std::fs::set_permissions(kubectl, std::fs::Permissions::from_mode(0o755)).unwrap();
    let script = render(
        &plan(),
        Format::Patch,
        &Options { kube_context: Some("my $context".into()), ..options() },
    )
    .unwrap();
    let output = home.program("sh").arg("-c").arg(format!("PATH=$PWD/bin:$PATH\n{script}")).ok();
    let words: Vec<_> = output.split('\0').collect();
    assert_eq!(
        words[2..10],
        [
            "--context",
            "my $context",
            "--namespace",
            "prod",
            "--field-manager=helm",
            "--type",
            "json",
            "--patch"
        ]
    );
    assert_eq!(serde_json::from_str::<Value>(words[10]).unwrap(), json!([HOSTILE]));
    assert!(!home.path("ran").exists());
}
