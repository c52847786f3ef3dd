//! What the help says of each command, and what a command says of its arguments.

use crate::reference::{arguments, commands};
use crate::support::{Helm, Home, Sandbox};
use helm_rdiff::cli::Cli;

const TEMPLATE: &str = "
{apiVersion: v1, kind: Secret, metadata: {name: '{{ .Release.Name }}'}, stringData: {a: '{{ .Values.motto }}'}}";

#[test]
fn every_argument_is_described() {
    for command in commands(&Cli::for_help()) {
        for arg in arguments(command) {
            assert!(arg.get_help().is_some(), "{arg} of {}", command.get_name());
        }
    }
}

#[test]
fn help_leaves_out_the_flags_that_a_command_does_not_use() {
    let home = Home::new();
    for (command, used, unused) in [
        ("version", "--help", "--namespace"),
        ("report", "--fail-on", "--kubeconfig"),
        ("local", "--namespace", "--kube-token"),
        ("local", "--set", "--reuse-values"),
        ("drift", "--kubeconfig", "--no-hooks"),
        ("rollback", "--force", "--take-ownership"),
    ] {
        for line in [format!("{command} --help"), format!("help {command}")] {
            let help = home.binary(Helm::V4).line(&line).ok();
            assert!(help.contains(used) && !help.contains(unused), "{line}: {help}");
        }
    }
    // Wrappers pass the same flags to every command.
    home.binary(Helm::V4).line("version --namespace prod").ok();
}

#[test]
fn the_heading_of_two_releases_names_both() {
    let sandbox = Sandbox::new();
    let chart = sandbox.chart(TEMPLATE);
    for name in ["old", "new"] {
        sandbox.helm(Helm::V4).args(["install", name, &chart]).ok();
    }
    let report = sandbox.rdiff(Helm::V4).line("release old new").ok();
    let both = format!("release {0}/old → {0}/new", sandbox.namespace);
    assert!(report.lines().next().unwrap().contains(&both), "{report}");
}

#[test]
fn the_values_of_a_release_need_no_chart() {
    for helm in Helm::BOTH {
        let sandbox = Sandbox::new();
        let defaults = "{size: 1, gone: 1, db: {host: a, port: 1, gone: 1}}";
        let chart = sandbox.chart_of(&[("templates/a.yaml", TEMPLATE), ("values.yaml", defaults)]);
        let given = "--set=db.host=b,gone=null,db.gone=null,motto=Carpe-d1em";
        sandbox.helm(helm).args(["install", "web", &chart, given]).ok();
        let values = |flags: &str| {
            sandbox.rdiff(helm).line("values --release web").line(flags).user(&sandbox.reader).run()
        };

        let helms = sandbox.helm(helm).line("get values web --all -o json").run();
        assert_eq!(values("-o json --show-secrets").json(), helms.json());
        let shown = values("").stdout;
        for (value, origin) in [("host: b", "the deployed release"), ("size: 1", "deployed chart")]
        {
            let has_both = |line: &str| line.contains(value) && line.ends_with(origin);
            assert!(shown.lines().any(has_both), "{shown}");
        }
        for shown in [shown, values(&chart).stdout] {
            assert!(shown.contains("motto: (hidden)"), "{shown}");
        }
        assert!(values("--explain db.host").stdout.contains("the deployed release"));

        for flags in ["--set size=2", "--fail-on unread-value", "--overrides out.yaml"] {
            let refused = values(flags);
            assert!(refused.code == 1 && refused.stderr.contains("Name the chart"), "{refused:?}");
        }
        assert!(values("--release absent").stderr.contains("there is no release absent"));
        assert_eq!(sandbox.rdiff(helm).arg("values").run().code, 1);
    }
}
