//! Helm as a child process: what it is fed, how it fails, and that it ends with us.

use std::fs;
use std::process::Stdio;

use helm_rdiff::object::json;
use rustix::process::{Pid, Signal, kill_process};

use crate::support::{BINARY, Helm, Sandbox, Settings, items, wait_until};

#[test]
fn a_missing_or_old_helm_is_named() {
    let web = Settings::installed();
    web.upgrade()
        .env("HELM_BIN", web.sandbox.path("none"))
        .run()
        .fails_with(&["cannot run", "HELM_BIN"]);
    let old = web.sandbox.script("old", r#"[ "$1" = version ] && echo v3.9.4+gdbc6d8e"#);
    web.upgrade().env("HELM_BIN", old).run().fails_with(&["3.9.4 is too old"]);
    let killed =
        web.sandbox.script("killed", r#"[ "$1" = version ] && echo v3.19.0 || kill -KILL $$"#);
    web.upgrade().env("HELM_BIN", killed).run().fails_with(&["helm upgrade failed", "SIGKILL"]);
    web.drift().env("HELM_BIN", web.sandbox.path("none")).ok();
}

#[test]
fn a_template_error_is_shown_whole_and_masked() {
    let web = Settings::absent(Sandbox::new());
    web.helm().line("install web --set password=stored-marker-1").arg(&web.chart).ok();
    let chart = web
        .sandbox
        .chart("\n{{ fail (printf \"first %s\\nlast %s\" .Values.password .Values.apiToken) }}");
    for helm in Helm::BOTH {
        let run = web
            .sandbox
            .binary(helm)
            .line("upgrade web --debug --reuse-values --set apiToken=given-marker-2");
        let outcome = run.arg(&chart).run();
        outcome.fails_with(&["templates/all.yaml:2", "first ", "last "]);
        assert!(!outcome.stderr.contains("marker"), "{outcome:?}");
    }
}

#[test]
fn a_signal_leaves_no_process_and_no_temporary_file() {
    let web = Settings::absent(Sandbox::new());
    let wrapper = web.sandbox.script("wrapper", "sleep 600 &\necho $$ $! >\"$1.pids\"\nwait");
    let temporary = web.sandbox.path("tmp");
    fs::create_dir(&temporary).unwrap();
    for (signal, code) in [(Signal::INT, 130), (Signal::TERM, 143)] {
        let files = ["version.pids", "pull.pids"].map(|name| web.sandbox.write(name, ""));
        let pids =
            || files.iter().map(|file| fs::read_to_string(file).unwrap()).collect::<String>();
        // With no terminal, as in CI, where a signal goes to one process only.
        let run = web.sandbox.program("perl").args(["-MPOSIX", "-e", "setsid; exec @ARGV", BINARY]);
        let run =
            run.line("upgrade web repo/chart").env("HELM_BIN", &wrapper).env("TMPDIR", &temporary);
        let mut child = run.into_command().spawn().unwrap();
        wait_until("Helm runs", || pids().lines().count() == 2);
        assert_eq!(fs::read_dir(&temporary).unwrap().count(), 1);
        kill_process(Pid::from_child(&child), signal).unwrap();
        assert_eq!(child.wait().unwrap().code(), Some(code));
        assert_eq!(fs::read_dir(&temporary).unwrap().count(), 0);
        for pid in pids().split_whitespace() {
            let state = || web.sandbox.program("ps").args(["-o", "stat=", "-p", pid]).run().stdout;
            wait_until("Helm has ended", || {
                state().trim().chars().next().is_none_or(|state| state == 'Z')
            });
        }
    }
}

#[test]
fn a_closed_pipe_is_quiet_and_keeps_the_exit_code() {
    let web = Settings::installed();
    let bare = |line| web.sandbox.binary(Helm::V3).line(line);
    for (run, code) in [
        (web.upgrade().arg("--detailed-exitcode"), 2),
        (bare("--help"), 0),
        (bare("completion bash"), 0),
    ] {
        let (_, closed) = std::io::pipe().unwrap();
        let output = run.into_command().stdout(closed).stderr(Stdio::piped()).output().unwrap();
        assert_eq!(
            (output.status.code(), String::from_utf8_lossy(&output.stderr)),
            (Some(code), "".into())
        );
    }
}

#[test]
fn the_render_sees_what_the_real_upgrade_sees() {
    let template = r#"
apiVersion: v1
kind: ConfigMap
metadata: {name: seen}
data:
  values: {{ toJson .Values | b64enc }}
  release: "{{ .Release.Revision }} {{ .Release.IsUpgrade }} {{ .Release.Namespace }}"
  cluster: "{{ .Capabilities.KubeVersion }} {{ .Capabilities.APIVersions.Has "policy/v1beta1" }}"
  found: "{{ (lookup "v1" "Namespace" "" .Release.Namespace).metadata.uid }}"
"#;
    let awkward = "é/😀\u{0}\u{1b}\u{7f}\u{85}\u{9f}\u{a0}\u{2028}\u{2029}\u{feff}\u{fffe}\u{ffff}\t\r\n \\\"'#: ";
    let values = json!({
        "texts": [awkward, "yes", "0644", "2024-01-02", "", "null", "long ".repeat(30_000)],
        "numbers": [1e21, 1e-7, 0.1, -3, 9007199254740993_u64, u64::MAX],
        "empty": [{}, [], null],
        "keys": {awkward: 1, "k".repeat(3000): 2, "<<": {"a": 1}, "on": 3, "": 4},
    });
    for helm in Helm::BOTH {
        let sandbox = Sandbox::new();
        let chart = sandbox.chart(template);
        let file = sandbox.write("values.yaml", helm_rdiff::yaml::print::document(&values));
        sandbox.helm(helm).args(["install", "web", &chart, "--values", &file]).ok();
        let upgrade = ["upgrade", "web", &chart, "--reuse-values", "--set", "more=1"];
        let plan =
            sandbox.rdiff(helm).args(upgrade).line("--output plan --show-secrets").run().json();
        sandbox.helm(helm).args(upgrade).ok();
        let live = sandbox
            .api()
            .get(&format!("/api/v1/namespaces/{}/configmaps/seen", sandbox.namespace))
            .unwrap();
        let predicted = &items(&plan["releases"][0]["objects"])[0]["after"]["data"];
        assert!(*predicted == live["data"], "{helm:?} renders otherwise");
    }
}
