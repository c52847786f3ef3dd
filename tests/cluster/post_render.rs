//! Runs the real `helm upgrade` with us as its post-renderer.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use crate::support::{BINARY, Helm, Outcome, Record, Run, Sandbox, text};

const TEMPLATE: &str = "\
# A comment, and   spacing that a printer would not keep.
apiVersion: v1
kind:   ConfigMap
metadata: {name: a}
data:
  color: {{ .Values.color }}
  greeting: 'grüß'
";

/// A release `web` whose colour is red.
struct Stage {
    sandbox: Sandbox,
    helm: Helm,
    chart: String,
}

fn on_both_helms(test: impl Fn(&Stage)) {
    for helm in Helm::BOTH {
        let sandbox = Sandbox::new();
        let chart = sandbox.chart(TEMPLATE);
        if helm == Helm::V4 {
            sandbox.rdiff(helm).line("setup post-renderer --force").ok();
        }
        let stage = Stage { sandbox, helm, chart };
        stage.helm("install").arg("--set=color=red").ok();
        test(&stage);
    }
}

impl Stage {
    fn helm(&self, command: &str) -> Run {
        self.sandbox.helm(self.helm).line(command).args([
            "web",
            &self.chart,
            "--disable-openapi-validation",
        ])
    }

    /// Helm's flags for our hook with these arguments.
    fn hook(&self, arguments: &str) -> String {
        let program = if self.helm == Helm::V3 { BINARY } else { "rdiff-post-render" };
        let arguments: String = arguments
            .split_whitespace()
            .map(|word| format!(" --post-renderer-args={word}"))
            .collect();
        format!("--post-renderer {program}{arguments}")
    }

    fn upgrade(&self, color: &str, arguments: &str) -> Run {
        self.helm("upgrade").arg(format!("--set=color={color}")).line(&self.hook(arguments))
    }

    /// The upgrade to blue, for a shell.
    fn upgrade_line(&self, arguments: &str) -> String {
        format!(
            "{} upgrade web {} --set=color=blue {}",
            self.helm.path(),
            self.chart,
            self.hook(arguments)
        )
    }

    fn script(&self, name: &str, body: &str) -> String {
        let path = self.sandbox.write(name, format!("#!/bin/sh\n{body}\n"));
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
        path
    }

    /// Helm's flags for a post-renderer of the user's own.
    fn own_renderer(&self, name: &str, body: &str) -> String {
        let script = self.script(name, body);
        if self.helm == Helm::V3 {
            return format!("--post-renderer {script}");
        }
        let manifest = format!(
            "{{apiVersion: v1, type: postrenderer/v1, name: {name}, version: 1.0.0, runtime: subprocess, \
             runtimeConfig: {{platformCommand: [{{command: {script}}}]}}}}"
        );
        self.sandbox.write(&format!("plugins/{name}/plugin.yaml"), manifest);
        format!("--post-renderer {name}")
    }

    fn record(&self) -> Record {
        Record::newest(self.sandbox.api(), &self.sandbox.namespace).unwrap()
    }

    fn color(&self) -> String {
        let live = self
            .sandbox
            .api()
            .get(&format!("/api/v1/namespaces/{}/configmaps/a", self.sandbox.namespace));
        text(&live.expect("the object is gone")["data"]["color"]).to_owned()
    }

    fn read(&self, file: &str) -> String {
        fs::read_to_string(self.sandbox.path(file)).unwrap()
    }

    /// Requires that Helm fails, says these words and writes nothing.
    #[track_caller]
    fn assert_stopped(&self, run: Run, words: &str) -> Outcome {
        let (audit, revision) = (self.sandbox.audit(), self.record().release["version"].clone());
        let outcome = run.run();
        let said = format!("{}{}", outcome.stdout, outcome.stderr);
        assert!(
            outcome.code != 0 && said.contains(words),
            "{:?}, wanted {words:?}: {outcome:?}",
            self.helm
        );
        assert!(audit.writes().is_empty(), "{:?}", audit.writes());
        assert_eq!(
            (&self.record().release["version"], self.record().status()),
            (&revision, "deployed")
        );
        outcome
    }

    /// Requires that Helm succeeds, with these words on its standard error, and leaves this colour.
    #[track_caller]
    fn assert_passed(&self, run: Run, words: &str, color: &str) -> Outcome {
        let outcome = run.run();
        assert!(
            outcome.code == 0 && outcome.stderr.contains(words),
            "{:?}, wanted {words:?}: {outcome:?}",
            self.helm
        );
        assert_eq!(self.color(), color);
        outcome
    }

    /// Writes a kubeconfig with a second context, `other`, whose namespace holds no release.
    fn several_contexts(&self, current: &str) -> String {
        let mut config = helm_rdiff::yaml::load_first(&self.read("kubeconfig")).unwrap();
        let mut other = config["contexts"][0].clone();
        (other["name"], other["context"]["namespace"]) = ("other".into(), "default".into());
        config["contexts"].as_array_mut().unwrap().push(other.clone());
        let mut cluster = config["clusters"][0].clone();
        let address =
            cluster["cluster"]["server"].as_str().unwrap().replace("127.0.0.1", "localhost");
        (cluster["name"], cluster["cluster"]["server"]) = ("apart".into(), address.into());
        config["clusters"].as_array_mut().unwrap().push(cluster);
        (other["name"], other["context"]["cluster"]) = ("apart".into(), "apart".into());
        config["contexts"].as_array_mut().unwrap().push(other);
        config["current-context"] = current.into();
        self.sandbox.write(&format!("kubeconfig-{current}"), config.to_string())
    }
}

#[test]
fn the_manifest_passes_untouched_and_the_report_is_seen() {
    on_both_helms(|stage| {
        stage.helm("upgrade --set=color=blue").line(&stage.own_renderer("copy", "exec cat")).ok();
        let copied = stage.record().manifests().replace("blue", "green");
        let run = stage
            .upgrade("green", "post-render --report=plan.json --report=diff.md --fail-on=delete");
        let outcome = stage.assert_passed(run, "color: green", "green");
        assert_eq!(stage.record().manifests(), copied);
        assert!(
            outcome.stderr.contains("color: blue") && !outcome.stdout.contains("color:"),
            "{outcome:?}"
        );
        assert!(stage.read("diff.md").contains("color: green"));
        let plan: helm_rdiff::object::Value =
            serde_json::from_str(&stage.read("plan.json")).unwrap();
        let changes =
            helm_rdiff::object::json!([{"path": "data.color", "before": "blue", "after": "green"}]);
        assert_eq!(plan["releases"][0]["objects"][0]["changes"], changes);
        stage.assert_passed(stage.upgrade("green", "--fail-on=change"), "No changes", "green");
    });
}

#[test]
fn a_gate_leaves_the_cluster_and_the_history_untouched() {
    on_both_helms(|stage| {
        let outcome = stage
            .assert_stopped(stage.upgrade("blue", "--fail-on change"), "--fail-on change holds");
        assert!(outcome.stderr.contains("color: blue"), "{outcome:?}");
        assert_eq!(stage.color(), "red");

        let logged =
            format!("echo earlier >log; {} >>log 2>&1", stage.upgrade_line("--fail-on=change"));
        stage.assert_stopped(stage.sandbox.program("sh").args(["-c", &logged]), "");
        let log = stage.read("log");
        let places = ["earlier\nweb in", "color: blue", "stopped the upgrade", "Error: "]
            .map(|words| log.find(words));
        assert!(places[0] == Some(0) && places.is_sorted(), "{log}");
    });
}

#[test]
fn a_lost_cluster_stops_only_a_gated_upgrade() {
    on_both_helms(|stage| {
        // Helm still gets through, and the hook alone is turned away.
        let refused = "--kube-token=expired --report=plan.json";
        stage.assert_stopped(
            stage.upgrade("blue", &format!("{refused} --fail-on=delete")),
            "no telling",
        );
        stage.assert_passed(stage.upgrade("blue", refused), "no diff to show", "blue");
        assert!(stage.read("plan.json").contains("\"error\""));
    });
}

#[test]
fn with_no_server_any_bytes_are_copied_and_a_closed_pipe_is_a_failure() {
    let sandbox = Sandbox::new();
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let server = format!("--kube-apiserver=https://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || listener.incoming().for_each(drop));
    let valid = "\u{feff}---\r\napiVersion: v1\r\nkind: ConfigMap\r\nmetadata: {name: a}\r\n"
        .to_owned()
        + &"# x\n".repeat(50_000);
    for input in [valid.as_bytes(), b"\xff\0 [ not YAML", b""] {
        let file = sandbox.write("input", input);
        let hook = |flags: &str| {
            let run = sandbox
                .binary(Helm::V3)
                .line("post-render --release web -n default")
                .arg(&server)
                .line(flags);
            let mut command = run.into_command();
            command.stdin(fs::File::open(&file).unwrap()).stderr(Stdio::piped());
            command
        };
        let copied = hook("").output().unwrap();
        assert!(copied.status.success() && copied.stdout == input);
        assert!(String::from_utf8_lossy(&copied.stderr).contains("no diff to show"));
        let gated = hook("--fail-on=blocker").output().unwrap();
        assert_eq!((gated.status.code(), gated.stdout.len()), (Some(1), 0));
        if !input.is_empty() {
            let (_, abandoned) = std::io::pipe().unwrap();
            assert_eq!(hook("").stdout(abandoned).output().unwrap().status.code(), Some(1));
        }
    }
}

#[test]
fn confirm_asks_on_the_terminal() {
    on_both_helms(|stage| {
        let line = stage.upgrade_line("--confirm");
        let on_terminal = |line: &str, answer: &str| {
            stage.sandbox.program("script").args(["-qec", line, "/dev/null"]).stdin(answer)
        };
        stage.assert_stopped(
            stage.sandbox.program("setsid").arg("-w").line(&line),
            "needs a terminal",
        );
        let declined = stage.assert_stopped(on_terminal(&line, "\n"), "not confirmed");
        assert_eq!(declined.stdout.matches("revision 1").count(), 1, "{declined:?}");
        let shown = on_terminal(&format!("{line} 2>log"), "y\n").ok();
        assert!(shown.contains("blue") && shown.contains("[y/N]"), "{shown}");
        assert!(stage.read("log").contains("color: blue"));
        assert_eq!(stage.color(), "blue");
    });
}

#[test]
fn no_argument_makes_the_hook_succeed_without_the_manifest() {
    on_both_helms(|stage| {
        for arguments in [
            "--help",
            "--version",
            "post-render -h",
            "help",
            "version",
            "complete zzz",
            "drift",
            "--fail-on=x",
        ] {
            stage.assert_stopped(stage.upgrade("blue", arguments), "");
        }
        let misspelt = stage
            .upgrade("blue", "--fail-onn=change")
            .env("HELM_DIFF_IGNORE_UNKNOWN_FLAGS", "true");
        stage.assert_stopped(misspelt, "--fail-onn");
        let wrapper = stage.own_renderer("wrapper", &format!("{BINARY} complete zzz\nexit"));
        stage.assert_stopped(stage.helm("upgrade").line(&wrapper), "");
    });
}

#[test]
fn the_users_own_renderer_runs_first() {
    on_both_helms(|stage| {
        let (silent, failing) =
            (stage.script("silent", "true"), stage.script("failing", "cat; exit 4"));
        stage.assert_stopped(
            stage.upgrade("blue", &format!("--renderer={silent}")),
            "printed nothing",
        );
        stage.assert_stopped(
            stage.upgrade("blue", &format!("--renderer={failing}")),
            "exit status: 4",
        );
        let chained = stage
            .upgrade("blue", "--renderer sed --renderer-arg -e --renderer-arg s/blue/version/");
        stage.assert_passed(chained, "color: version", "version");
    });
}

#[test]
fn the_target_is_helms_own() {
    on_both_helms(|stage| {
        let namespace = &stage.sandbox.namespace;
        stage.several_contexts("other");
        let heading = format!("web in {namespace}: revision 1");
        let gated =
            |arguments: &str| stage.upgrade("blue", &format!("--fail-on=change {arguments}"));
        stage.assert_stopped(
            gated("").line("--kubeconfig kubeconfig-other --kube-context loopback"),
            &heading,
        );
        stage.assert_stopped(
            gated(&format!("--release web -n {namespace} --kube-context loopback")),
            &heading,
        );

        let misleading = "cd / && export KUBECONFIG=/nowhere HELM_NAMESPACE=default";
        for (name, program) in
            [("bare", BINARY.to_owned()), ("plugin", format!("{} rdiff", stage.helm.path()))]
        {
            let wrapper = stage.own_renderer(
                name,
                &format!("{misleading}\n{program} post-render --fail-on=change\nexit"),
            );
            let upgrade =
                stage.helm("--kube-context=loopback upgrade --set color=blue").line(&wrapper);
            stage.assert_stopped(upgrade.env("KUBECONFIG", "kubeconfig-other"), &heading);
        }
    });
}

#[test]
fn flags_that_contradict_helm_get_no_diff() {
    on_both_helms(|stage| {
        let kubeconfig = stage.several_contexts("loopback");
        for flag in ["--release api", "--namespace default", "--kube-context apart"] {
            let upgrade = stage
                .upgrade("blue", &format!("--fail-on=blocker {flag}"))
                .env("KUBECONFIG", &kubeconfig);
            stage.assert_stopped(upgrade, &format!("was given {flag}, but Helm"));
        }
        stage.assert_stopped(
            stage.upgrade("blue", "--fail-on=change --kubeconfig kubeconfig-reader"),
            "may not write",
        );
    });
}

#[test]
fn with_no_helm_in_sight_nothing_is_guessed() {
    on_both_helms(|stage| {
        let (kubeconfig, namespace) = (stage.several_contexts("other"), &stage.sandbox.namespace);
        let hook = |run: Run, flags: &str| {
            let run =
                run.line("post-render --fail-on=change").line(flags).env("KUBECONFIG", &kubeconfig);
            run.stdin(TEMPLATE.replace("{{ .Values.color }}", "blue")).run()
        };
        for (flags, code, words) in [
            (String::new(), 1, "--release"),
            ("--release web".into(), 1, "--namespace"),
            (format!("--release web -n {namespace}"), 1, "--kube-context"),
            (format!("--release web -n {namespace} --kube-context loopback"), 3, "color: red"),
            ("--help".into(), 1, "Usage"),
        ] {
            let outcome = hook(stage.sandbox.binary(stage.helm), &flags);
            assert!(
                outcome.code == code && outcome.stdout.is_empty() && outcome.stderr.contains(words),
                "{outcome:?}"
            );
        }
        let typed = hook(stage.sandbox.rdiff(stage.helm), "--release web --kube-context loopback");
        assert!(typed.code == 3 && typed.stderr.contains("color: red"), "{typed:?}");
    });
}

#[test]
fn helm_4s_annotation_is_no_change_and_a_changed_hook_is_one() {
    on_both_helms(|stage| {
        let hook = "{apiVersion: v1, kind: ConfigMap, metadata: {name: step, annotations: {helm.sh/hook: pre-upgrade}}, \
                    data: {step: {{ .Values.step | default \"one\" }} }}";
        fs::write(format!("{}/templates/hook.yaml", stage.chart), hook).unwrap();
        stage.assert_passed(stage.upgrade("red", ""), "", "red");
        stage.assert_passed(stage.upgrade("red", "--fail-on=change"), "", "red");
        let run = stage.upgrade("red", "--fail-on=change --report=plan.json").arg("--set=step=two");
        assert_eq!(run.run().code, i32::from(stage.helm == Helm::V4));
        let plan = stage.read("plan.json");
        assert!(!plan.contains("postrender-filename"), "{plan}");
        // Helm 3 keeps hooks from a post-renderer.
        assert_eq!(plan.contains("\"two\""), stage.helm == Helm::V4, "{plan}");
    });
}

#[test]
fn a_first_install_is_reported_with_helms_own_flags() {
    on_both_helms(|stage| {
        let install = |flags: &str, arguments: &str| {
            let run =
                stage.sandbox.helm(stage.helm).args(["install", &stage.chart, "--set=color=blue"]);
            run.line(flags).line(&stage.hook(arguments))
        };
        stage.assert_stopped(install("--generate-name", "--fail-on=blocker"), "--release");
        stage.assert_stopped(
            install("--name-template api", "--fail-on=blocker,change --release=api -o json"),
            "--take-ownership",
        );
        let fresh = format!("-n {}-new --create-namespace", stage.sandbox.namespace);
        stage.assert_passed(
            stage
                .helm("upgrade -i --set=color=blue")
                .line(&fresh)
                .line(&stage.hook("--fail-on=blocker")),
            "color: blue",
            "red",
        );
    });
}

#[test]
fn a_chart_named_crds_is_compared_like_any_other() {
    on_both_helms(|stage| {
        fs::write(
            format!("{}/Chart.yaml", stage.chart),
            "{apiVersion: v2, name: crds, version: 1.0.0}",
        )
        .unwrap();
        stage.assert_passed(stage.upgrade("blue", "--fail-on=delete"), "color: blue", "blue");
    });
}

#[test]
fn under_our_own_upgrade_the_hook_only_copies() {
    on_both_helms(|stage| {
        let words = format!(
            "upgrade web {} --set=color=blue {}",
            stage.chart,
            stage.hook("--fail-on=change")
        );
        let wrapped = stage
            .sandbox
            .program("timeout")
            .args(["100", BINARY])
            .env("HELM_BIN", stage.helm.path());
        for run in [stage.sandbox.helm(stage.helm).line("--kube-context=loopback rdiff"), wrapped] {
            let outcome = stage.assert_passed(run.line(&words), "", "red");
            assert_eq!((outcome.stdout + &outcome.stderr).matches("color: blue").count(), 1);
        }
        let listing = format!("sed s/blue/$({} list -q)-listed/", stage.helm.path());
        let preview = stage
            .helm("rdiff upgrade --set=color=blue")
            .line(&stage.own_renderer("lister", &listing))
            .ok();
        assert!(preview.contains("color: web-listed"), "{preview}");
    });
}
