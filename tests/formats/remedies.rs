//! The ways out of a blocker, as people get to see them.

use crate::plans::*;
use helm_rdiff::object::json;
use helm_rdiff::output::{Format, Options};
use helm_rdiff::report::plan::{BlockerReport, Plan, Reason, Remedy};

const COMMAND: &str = "kubectl delete StatefulSet.v1.apps/db --cascade=orphan --namespace prod";

/// A plan in which two objects have the same ways out.
fn blocked() -> Plan {
    let mut plan = plan_of(
        ["a", "b"].map(|name| update("Widget", name, json!({"n": 1}), json!({"n": 2}))).into(),
    );
    let remedies = vec![
        Remedy { summary: "Delete it".into(), commands: vec![COMMAND.into()], flags: Vec::new() },
        Remedy {
            summary: "Overwrite it".into(),
            commands: Vec::new(),
            flags: vec!["--force-conflicts".into()],
        },
    ];
    let report = &mut plan.releases[0];
    for object in report.objects.iter().map(|object| object.object.clone()) {
        let (message, path) = (format!("{object} is blocked"), "spec.size".parse().ok());
        report.blockers.push(BlockerReport {
            reason: Reason::Conflict,
            message,
            object: Some(object),
            path,
            remedies: remedies.clone(),
            pending: false,
        });
    }
    plan
}

#[test]
fn each_format_for_people_gives_the_commands_and_flags() {
    for format in
        [Format::Text, Format::Markdown, Format::Html, Format::Junit, Format::Diff, Format::Simple]
    {
        let output = shown(&blocked(), format);
        assert_has(&output, COMMAND);
        assert_has(&output, "--force-conflicts");
    }
    assert_has(&remarks(&blocked(), Format::Json, &options()), COMMAND);
}

#[test]
fn shared_remedies_are_given_once_and_a_command_is_never_broken() {
    assert_has(
        &shown(&blocked(), Format::Text),
        "about spec.size of Widget prod/a, spec.size of Widget prod/b",
    );
    let narrow = text_with(&blocked(), Options { width: Some(40), ..options() });
    assert_eq!(narrow.matches(COMMAND).count(), 1, "{narrow}");
}
