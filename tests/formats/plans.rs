//! Plans to render.

use helm_rdiff::model::diff;
use helm_rdiff::model::operation::Action;
use helm_rdiff::object::{ObjectRef, Value};
use helm_rdiff::output::{self, Format, Options};
use helm_rdiff::report::Masked;
use helm_rdiff::report::plan::{ObjectReport, Plan, Report};
use helm_rdiff::yaml;

pub fn sample() -> Plan {
    let mut report: Report =
        yaml::load_first(include_str!("sample.yaml")).unwrap().to_typed().unwrap();
    for object in report.objects.iter_mut().filter(|object| object.changes.is_empty()) {
        if let (Some(before), Some(after)) = (&object.before, &object.after) {
            object.changes = diff::changes(before, after);
        }
    }
    Plan::of(vec![report])
}

pub fn update(kind: &str, name: &str, before: Value, after: Value) -> ObjectReport {
    let api_version =
        if kind == "CustomResourceDefinition" { "apiextensions.k8s.io/v1" } else { "v1" };
    ObjectReport {
        object: ObjectRef {
            api_version: api_version.into(),
            kind: kind.into(),
            namespace: "prod".into(),
            name: name.into(),
        },
        action: Action::Update,
        changes: diff::changes(&before, &after),
        before: Some(before.into()),
        after: Some(after.into()),
        ..ObjectReport::default()
    }
}

pub fn release(name: &str, objects: Vec<ObjectReport>) -> Report {
    Report {
        name: name.into(),
        namespace: "prod".into(),
        worth_running: !objects.is_empty(),
        objects,
        ..Report::default()
    }
}

pub fn plan_of(objects: Vec<ObjectReport>) -> Plan {
    Plan::of(vec![release("web", objects)])
}

pub fn options() -> Options {
    Options { now: "2026-01-03T00:00:00Z".parse().unwrap(), ..Options::default() }
}

/// A made-up plan reaches the formats as a saved one does.
fn saved(plan: &Plan) -> Masked<Plan> {
    Masked::of_saved(&serde_json::to_string(plan).unwrap()).unwrap()
}

pub fn render(plan: &Plan, format: Format, options: &Options) -> Result<String, output::Error> {
    output::render(&saved(plan), format, options)
}

pub fn remarks(plan: &Plan, format: Format, options: &Options) -> String {
    output::remarks(&saved(plan), format, options)
}

pub fn shown(plan: &Plan, format: Format) -> String {
    render(plan, format, &options()).unwrap()
}

pub fn text_with(plan: &Plan, options: Options) -> String {
    render(plan, Format::Text, &options).unwrap()
}

#[track_caller]
pub fn assert_has(text: &str, wanted: &str) {
    assert!(text.contains(wanted), "no {wanted:?} in:\n{text}");
}

#[track_caller]
pub fn assert_lacks(text: &str, unwanted: &str) {
    assert!(!text.contains(unwanted), "{unwanted:?} is in:\n{text}");
}
