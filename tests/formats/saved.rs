//! Saved plans: merging them, and holding them against the published schema.

use crate::plans::*;
use crate::support::{BINARY, Home, Outcome, items, text};
use helm_rdiff::object::{Value, members};
use helm_rdiff::output::Format;
use helm_rdiff::report::plan::Plan;

fn merged(input: &str) -> Outcome {
    Home::empty().program(BINARY).line("report - -o plan").stdin(input).run()
}

fn saved(name: &str) -> String {
    shown(&Plan::of(vec![release(name, vec![])]), Format::Plan)
}

#[test]
fn plans_are_found_among_other_text() {
    let (a, b) = (saved("a"), saved("b"));
    let compact = serde_json::from_str::<Value>(&saved("c")).unwrap();
    let input = format!(
        "\u{feff}Comparing release=a, chart={{x}}\n{a}\n{{\"version\": \"v3\"}}\r\n\x1b[0m{b}{compact}\nDone\n"
    );
    let plan: Plan = merged(&input).json().to_typed().unwrap();
    assert_eq!(
        plan.releases.iter().map(|report| report.name.as_str()).collect::<Vec<_>>(),
        ["a", "b", "c"]
    );
}

#[test]
fn a_plan_opens_however_a_shell_saved_it() {
    let plan = saved("a");
    let wide: Vec<u8> =
        format!("\u{feff}{plan}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for input in [wide, [b"caf\xe9\n", plan.as_bytes()].concat()] {
        assert_eq!(Home::empty().program(BINARY).line("report - -o plan").stdin(input).ok(), plan);
    }
}

#[test]
fn a_damaged_or_newer_plan_is_an_error_and_not_a_shorter_report() {
    let good = saved("a");
    for (input, message) in [
        (String::new(), "it holds no plan"),
        ("[]".to_owned(), "it holds no plan"),
        (format!("{good}{}", &good[..60]), "is broken or cut short"),
        (format!("{}{good}", &good[40..]), "beginning is missing"),
        (good.replace("\"upgrade\"", "7"), "is broken or cut short"),
        (r#"{"version": 2, "releases": {}}"#.to_owned(), "has version 2"),
    ] {
        let outcome = merged(&input);
        assert!(
            outcome.code == 1 && outcome.stdout.is_empty() && outcome.stderr.contains(message),
            "{input}: {outcome:?}"
        );
    }
}

#[test]
fn the_verdict_covers_all_plans_whatever_is_suppressed() {
    let home = Home::empty();
    let files =
        [home.write("a.json", saved("a")), home.write("b.json", shown(&sample(), Format::Plan))];
    let code = |files: &[String], flags| {
        home.program(BINARY).arg("report").args(files).line(flags).run().code
    };
    assert_eq!(code(&files[..1], "--detailed-exitcode"), 0);
    assert_eq!(code(&files, ""), 3);
    assert_eq!(code(&files, "--fail-on none"), 0);
    assert_eq!(
        code(&files, "--fail-on none --detailed-exitcode --suppress-output-line-regex ."),
        2
    );
    assert_eq!(code(&files, "--fail-on data-loss --suppress PersistentVolumeClaim"), 3);
}

/// Never write version-1.json again: it stands for the plans that users have saved.
#[test]
fn a_plan_of_version_1_opens_in_every_format() {
    let saved = include_str!("version-1.json");
    assert_eq!(against_schema(&serde_json::from_str(saved).unwrap()), Ok(()));
    for format in Format::ALL.into_iter().filter(|format| *format != Format::Values) {
        let output = Home::empty()
            .program(BINARY)
            .line("report - --fail-on none -o")
            .arg(format.name())
            .stdin(saved)
            .ok();
        assert_has(&output, "Deployment");
    }
    let text = Home::empty().program(BINARY).line("report - --fail-on none").stdin(saved).ok();
    for wanted in [
        "shop:1.5.0",
        "set by kubectl-set",
        "spec.maxReplicas is 30, the chart says 10",
        "Rotation",
    ] {
        assert_has(&text, wanted);
    }
}

/// Checks a value against the few keywords that the schema uses, and returns the members that it
/// describes.
///
/// It is stricter than the schema, which admits members that later releases add: here each must be
/// described.
fn check<'a>(root: &'a Value, schema: &'a Value, value: &Value) -> Result<Vec<&'a str>, String> {
    let mut described = Vec::new();
    for (keyword, rule) in members(schema) {
        let holds = match keyword.as_str() {
            "$ref" => check(root, root.pointer(&text(rule)[1..]).unwrap(), value)
                .map(|more| described.extend(more))
                .map(|()| true)?,
            "allOf" => check(root, &rule[0], value)
                .map(|more| described.extend(more))
                .map(|()| items(rule).len() == 1)?,
            "oneOf" => {
                items(rule)
                    .iter()
                    .filter_map(|one| check(root, one, value).ok())
                    .map(|more| described.extend(more))
                    .count()
                    == 1
            }
            "items" => items(value)
                .iter()
                .try_for_each(|item| check_closed(root, rule, item))
                .map(|()| true)?,
            "properties" => {
                described.extend(members(rule).map(|(name, _)| name.as_str()));
                members(value)
                    .try_for_each(|(name, member)| check_closed(root, &rule[name], member))
                    .map(|()| true)?
            }
            "required" => items(rule).iter().all(|name| value.get(text(name)).is_some()),
            "enum" => items(rule).contains(value),
            "const" => rule == value,
            "type" => matches!(
                (text(rule), value),
                ("string", Value::String(_))
                    | ("object", Value::Object(_))
                    | ("array", Value::Array(_))
                    | ("boolean", Value::Bool(_))
                    | ("integer", Value::Number(_))
            ),
            "$schema" | "$defs" | "title" | "description" | "format" => true,
            other => panic!("this test does not know the keyword {other}"),
        };
        if !holds {
            return Err(format!("{value} fails {keyword}: {rule}"));
        }
    }
    Ok(described)
}

fn check_closed(root: &Value, schema: &Value, value: &Value) -> Result<(), String> {
    let described = check(root, schema, value)?;
    let unknown = members(value)
        .find(|(name, _)| !described.is_empty() && !described.contains(&name.as_str()));
    unknown.map_or(Ok(()), |(name, _)| Err(format!("the schema lacks the member {name}")))
}

pub fn against_schema(plan: &Value) -> Result<(), String> {
    let schema: Value = serde_json::from_str(include_str!("../../docs/plan.schema.json")).unwrap();
    check_closed(&schema, &schema, plan)
}

#[test]
fn the_schema_describes_every_member() {
    for plan in [sample(), crate::hostile::plan()] {
        let mut plan = helm_rdiff::json!(plan);
        assert_eq!(against_schema(&plan), Ok(()));
        plan["releases"][0]["objects"][0]["novel"] = true.into();
        assert_eq!(against_schema(&plan), Err("the schema lacks the member novel".to_owned()));
    }
}
