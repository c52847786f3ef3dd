//! The output flags and variables, through the binary.

use crate::plans::*;
use crate::support::{BINARY, Home, Run};
use helm_rdiff::object::json;
use helm_rdiff::output::Format;
use std::fs;
use std::io::Read;
use std::process::Stdio;
use std::time::Duration;

pub fn report(home: &Home) -> Run {
    let mut plan = sample();
    plan.releases[0].blockers.clear();
    home.program(BINARY).arg("report").arg(home.write("plan.json", shown(&plan, Format::Plan)))
}

#[test]
fn a_flag_outranks_a_variable_and_a_pipe_gets_no_colour() {
    let home = Home::empty();
    for (flags, variables, is_coloured) in [
        ("", &[][..], false),
        ("--color", &[("NO_COLOR", "1"), ("TERM", "dumb")], true),
        ("--color=false", &[("HELM_DIFF_COLOR", "true")], false),
        ("--no-color", &[("HELM_COLOR", "always")], false),
        ("--color=auto", &[("HELM_DIFF_COLOR", "true")], false),
        ("", &[("HELM_DIFF_COLOR", "true"), ("NO_COLOR", "1")], true),
        ("", &[("HELM_COLOR", "always")], true),
        ("", &[("HELM_COLOR", "always"), ("NO_COLOR", "1")], false),
        ("", &[("CLICOLOR_FORCE", "1")], true),
        ("--color -o json", &[], false),
    ] {
        let output = report(&home).line(flags).envs(variables.iter().copied()).ok();
        assert_eq!(output.contains('\x1b'), is_coloured, "{flags} {variables:?}");
    }
}

#[test]
fn the_format_and_context_follow_helm_diffs_name_and_variables() {
    let home = Home::empty();
    let as_diff = || report(&home).env("HELM_PLUGIN_NAME", "diff");
    assert_has(&as_diff().ok(), "has changed:\n  metadata:");
    assert_has(&as_diff().env("HELM_DIFF_OUTPUT_CONTEXT", "0").ok(), "has changed:\n...\n");
    assert_eq!(as_diff().env("HELM_DIFF_OUTPUT_CONTEXT", "0").line("-C -1").ok(), as_diff().ok());
    assert_has(&as_diff().env("HELM_DIFF_OUTPUT", "simple").ok(), " to be changed.");
    assert_has(&as_diff().env("HELM_DIFF_OUTPUT", "simple").line("-o table").ok(), "~ Deployment");
}

#[test]
fn a_format_for_programs_sends_its_remarks_to_standard_error() {
    let home = Home::empty();
    let outcome = report(&home).line("-o json").run();
    assert_eq!(outcome.json()[0]["change"], "OWNERSHIP");
    assert_has(&outcome.stderr, "spec.maxReplicaCount is 30");
    assert_has(&outcome.stderr, "Revision 6 failed.");
    assert_has(&report(&home).line("-o patch").run().stderr, "Secret prod/web is not restored");
    assert_eq!(report(&home).line("-o diff").run().stderr, "");
}

#[test]
fn a_pipe_that_does_not_block_still_gets_the_whole_report() {
    let home = Home::empty();
    let text = |side: &str| json!({"data": format!("{side}\n").repeat(50_000)});
    let plan = plan_of(vec![update("ConfigMap", "a", text("old"), text("new"))]);
    let run = home
        .program(BINARY)
        .line("report -o diff")
        .arg(home.write("plan.json", shown(&plan, Format::Plan)));
    let (mut reader, writer) = std::io::pipe().unwrap();
    rustix::fs::fcntl_setfl(&writer, rustix::fs::OFlags::NONBLOCK).unwrap();
    let mut child = run.into_command().stdout(writer).spawn().unwrap();
    let mut output = vec![0];
    reader.read_exact(&mut output).unwrap();
    // The writer fills the pipe meanwhile.
    std::thread::sleep(Duration::from_millis(200));
    reader.read_to_end(&mut output).unwrap();
    assert!(child.wait().unwrap().success());
    assert!(output == shown(&plan, Format::Diff).as_bytes());
}

#[test]
fn one_run_writes_several_formats() {
    let home = Home::empty();
    let output = report(&home)
        .line("--color --report a.md --report b.html --report c.xml --report plan=d --report e.log")
        .ok();
    assert_has(&output, "\x1b[");
    for (file, opening) in [
        ("a.md", "## "),
        ("b.html", "<!doctype"),
        ("c.xml", "<?xml"),
        ("d", "{"),
        ("e.log", "web in prod"),
    ] {
        let content = fs::read_to_string(home.path(file)).unwrap();
        assert!(content.starts_with(opening) && !content.contains('\x1b'), "{file}: {content}");
    }
}

#[test]
fn a_bad_choice_fails_before_anything_is_printed() {
    let home = Home::empty();
    let template = home.write("broken.tpl", "{{ range }");
    for (flags, message) in [
        ("-o tex", "the formats are text, summary, plan"),
        ("--report nowhere/a.md", "cannot write the report nowhere/a.md"),
        ("--report pdf=a", "the formats are"),
        ("--suppress-output-line-regex (", "unclosed group"),
        ("--report template=a", "HELM_DIFF_TPL"),
    ] {
        let outcome = report(&home).line(flags).env("HELM_DIFF_TPL", &template).run();
        assert!(
            outcome.code != 0 && outcome.stdout.is_empty() && outcome.stderr.contains(message),
            "{flags}: {outcome:?}"
        );
    }
}

#[test]
fn a_closed_pipe_is_no_error_and_files_are_still_written() {
    let home = Home::empty();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = report(&home)
        .line("--report a.md")
        .into_command()
        .stdout(writer)
        .stderr(Stdio::piped())
        .output()
        .unwrap();
    assert_eq!(
        (output.status.code(), output.stderr.len(), home.path("a.md").exists()),
        (Some(0), 0, true)
    );
}
