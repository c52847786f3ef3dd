//! The GitHub Action's script, against a stand-in for the API.

use crate::github::{self, GitHub, PERSONAL_TOKEN, READ_ONLY_TOKEN, WORKFLOW_TOKEN};
use crate::page;
use crate::support::{BINARY, Helm, Home, ROOT, Run, Sandbox, text};
use std::fs;

const COMPARE: &str = "local old.yaml 'the new.yaml'";

fn config_map(data: &str) -> String {
    format!("{{apiVersion: v1, kind: ConfigMap, metadata: {{name: a}}, data: {{{data}}}}}")
}

fn propose(home: &Home, data: &str) {
    home.write("old.yaml", config_map("color: red"));
    home.write("the new.yaml", config_map(data));
}

/// Runs the step of action.yml as a runner would, with these inputs.
fn action(home: &Home, github: &GitHub, inputs: &[(&str, &str)]) -> Run {
    let definition = helm_rdiff::yaml::load_first(&page::read("action.yml")).unwrap();
    let step = &definition["runs"]["steps"][0];
    let of_event = [("token", WORKFLOW_TOKEN), ("pull-request", github::PULL_REQUEST)];
    let mut run = page::shell(home, Helm::V4)
        .args(["-e", "-c", text(&step["run"])])
        .env("GITHUB_ACTION_PATH", ROOT)
        .env("GITHUB_API_URL", &github.url)
        .env("GITHUB_REPOSITORY", github::REPOSITORY);
    for (variable, expression) in step["env"].as_object().unwrap() {
        let name = text(expression).trim_start_matches("${{ inputs.").trim_end_matches(" }}");
        let given = inputs.iter().chain(&of_event).find(|(input, _)| *input == name);
        let default = text(&definition["inputs"][name]["default"]);
        run = run.env(variable, given.map_or(default, |(_, value)| value));
    }
    run
}

#[test]
fn one_comment_follows_a_release_through_a_gate_and_an_error() {
    let (sandbox, github) = (Sandbox::new(), GitHub::start());
    let chart = sandbox.chart(&config_map("color: '{{ .Values.color }}'"));
    sandbox.helm(Helm::V4).args(["install", "web", &chart, "--set=color=red"]).ok();
    for (flags, code, phrase) in [
        ("--set color=blue", 0, "color: blue"),
        ("--set color=green --fail-on change", 3, "color: green"),
        ("-f absent.yaml", 1, "could not be checked"),
        ("--no-such-flag", 1, "made no report"),
        ("--set 'unclosed --fail-on change", 1, "made no report"),
        ("--set color=red", 0, "No changes"),
    ] {
        let args = format!("upgrade web {chart}\n{flags}");
        let outcome = action(&sandbox, &github, &[("args", &args)]).user(&sandbox.reader).run();
        let bodies = github.bodies();
        assert_eq!((outcome.code, bodies.len()), (code, 1), "{flags}: {outcome:?}");
        assert!(bodies[0].contains(phrase), "{flags}: {bodies:?}");
    }
}

#[test]
fn it_edits_only_its_own_comment_however_many_there_are() {
    for token in [WORKFLOW_TOKEN, PERSONAL_TOKEN] {
        let (home, github) = (Home::new(), GitHub::start());
        let pasted = "<!-- helm rdiff: report prod -->\nI pasted this.";
        for _ in 0..100 {
            github.add_bystanders_comment(pasted);
        }
        for (key, color) in [("prod", "blue"), ("staging", "green"), ("prod", "pink")] {
            propose(&home, &format!("color: {color}"));
            action(&home, &github, &[("args", COMPARE), ("key", key), ("token", token)]).ok();
        }
        let bodies = github.bodies();
        assert_eq!((bodies.len(), &bodies[..100]), (102, &vec![pasted.to_owned(); 100][..]));
        assert!(bodies[100].contains("pink") && bodies[101].contains("green"), "{bodies:?}");
    }
}

#[test]
fn a_split_report_takes_as_many_comments_as_it_needs() {
    let (home, github) = (Home::new(), GitHub::start());
    let args = format!("{COMPARE} --split --full");
    let keys: Vec<String> = (0..6000).map(|nth| format!("setting-{nth}: plain text")).collect();
    propose(&home, &keys.join(", "));
    action(&home, &github, &[("args", &args)]).ok();
    assert!(github.bodies().len() > 1);
    assert_eq!(github.bodies().concat().matches("plain text").count(), keys.len());

    propose(&home, "color: blue");
    action(&home, &github, &[("args", &args)]).ok();
    assert_eq!(github.bodies().len(), 1);
}

#[test]
fn a_refused_token_fails_the_job() {
    let (home, github) = (Home::new(), GitHub::start());
    propose(&home, "color: blue");
    for (token, phrase) in [(READ_ONLY_TOKEN, "pull-requests: write"), ("expired", "cannot list")] {
        let outcome = action(&home, &github, &[("args", COMPARE), ("token", token)]).run();
        assert!(outcome.code == 1 && outcome.stderr.contains(phrase), "{outcome:?}");
        assert!(outcome.stdout.contains("color: blue") && github.bodies().is_empty());
    }
}

#[test]
fn without_the_plugin_it_runs_its_own_binary_which_gets_no_token() {
    let (home, github) = (Home::empty(), GitHub::start());
    fs::create_dir_all(home.path("action/bin")).unwrap();
    home.program("cp").args(["-R", &format!("{ROOT}/scripts"), "action"]).ok();
    home.script("action/bin/helm-rdiff", &format!("env >environment\nexec {BINARY} \"$@\""));
    propose(&home, "color: blue");
    action(&home, &github, &[("args", COMPARE)])
        .env("GITHUB_ACTION_PATH", home.path("action"))
        .ok();
    assert!(github.bodies()[0].contains("color: blue"));
    assert!(!fs::read_to_string(home.path("environment")).unwrap().contains(WORKFLOW_TOKEN));
}

#[test]
fn the_documented_workflow_passes_actionlint() {
    let home = Home::empty();
    let section = page::section("docs/ci.md", "GitHub Actions");
    let workflow = page::blocks(&section, "yaml")[0].replace("OWNER/helm-rdiff@REF", "./");
    home.write(".github/workflows/preview.yml", workflow);
    home.write("action.yml", page::read("action.yml"));
    home.program("git").arg("init").ok();
    assert_eq!(home.program("actionlint").ok(), "");
}
