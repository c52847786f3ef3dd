//! Plants marker secrets everywhere that one can land, and looks for them in all that is printed.

use base64::{Engine, prelude::BASE64_STANDARD};

use crate::fixtures::{deployment, object};
use crate::support::{Helm, Outcome, Sandbox};

const FORMATS: [&str; 12] = [
    "text",
    "plan",
    "markdown",
    "html",
    "junit",
    "patch",
    "diff",
    "simple",
    "json",
    "structured",
    "template",
    "dyff",
];

/// Every marker holds this, at each of the three offsets that base64 can give it.
const MARK: &str = "zq7mark";

#[track_caller]
fn assert_clean(what: &str, printed: &str) {
    assert!(!printed.contains(MARK), "{what} leaks:\n{printed}");
    for word in printed
        .split(|c: char| !c.is_ascii_alphanumeric() && c != '+' && c != '/')
        .filter(|word| word.len() >= 8)
    {
        for start in 0..4 {
            let decoded = BASE64_STANDARD
                .decode(&word[start..start + (word.len() - start) / 4 * 4])
                .unwrap_or_default();
            assert!(
                !String::from_utf8_lossy(&decoded).contains(MARK),
                "{what} leaks in base64: {word}"
            );
        }
    }
}

/// Runs a command with a report in every format, and checks those and both streams.
#[track_caller]
fn run_clean(sandbox: &Sandbox, helm: Helm, line: &str) -> Outcome {
    let reports = FORMATS
        .map(|format| format!("--report={format}={}", sandbox.write(&format!("out/{format}"), "")));
    let outcome =
        sandbox.binary(helm).line(line).line("--debug --full --context -1").args(reports).run();
    assert_clean(line, &format!("{}{}", outcome.stdout, outcome.stderr));
    for format in FORMATS {
        assert_clean(
            &format!("{line} as {format}"),
            &std::fs::read_to_string(sandbox.path(&format!("out/{format}"))).unwrap(),
        );
    }
    outcome
}

fn planted() -> String {
    let container = r#"env: [{name: PLAIN, value: '{{ .Values.db }}'}, {name: API_TOKEN, value: 'zq7mark-env-{{ .Values.n }}'},
        {name: REF, valueFrom: {secretKeyRef: {name: web-credentials, key: db} } }],
        args: [--url, 'https://app:zq7mark-url-{{ .Values.n }}@db.example.test', --admin-password, 'zq7mark-arg-{{ .Values.n }}', '--salt={{ .Values.db }}']"#;
    let secret = r#"data: {db: '{{ .Values.db | b64enc }}'}
stringData: {own: web-credentials, user: postgres, file: "host: db\npassword: zq7mark-file-{{ .Values.n }}\n", only: 'zq7mark-only-{{ .Values.n }}'}"#;
    let config = r#"data:
  inner: "x=zq7mark-file-{{ .Values.n }}"
  encoded: '{{ printf "ab%s and more" .Values.db | b64enc }}'
  json: '{{ dict "dsn" .Values.db "level" .Values.n | toJson }}'
  ini: "[db]\npassword = zq7mark-ini-{{ .Values.n }}\nuser = postgres\n"
  key: "-----BEGIN PRIVATE KEY-----\nzq7mark-pem-{{ .Values.n }}\n-----END PRIVATE KEY-----\n"
  '{{ .Values.db }}': as-a-key"#;
    let custom = "spec: {auth: {password: 'zq7mark-cr-{{ .Values.n }}'}, basicAuth: {secret: web-credentials}, note: 'see {{ .Values.db }}', embedded: {kind: Secret, data: {a: '{{ print `zq7mark-embedded` .Values.n | b64enc }}'} } }";
    let hook = "---\n{apiVersion: v1, kind: Secret, metadata: {name: hook, annotations: {helm.sh/hook: pre-upgrade} }, stringData: {a: 'zq7mark-hook-{{ .Values.n }}'} }\n";
    let annotated = "---\n{apiVersion: v1, kind: ServiceAccount, metadata: {name: web, annotations: {note: '{{ .Values.db }}'} } }\n";
    let objects = [
        deployment("web", "example.test/postgres:1", container),
        object("Secret", "web-credentials", secret),
        object("ConfigMap", "web", config),
        object("Blob", "web", custom),
    ];
    [objects.concat().as_str(), hook, annotated].concat()
}

#[test]
fn no_command_prints_a_planted_secret_in_any_format() {
    for helm in Helm::BOTH {
        let sandbox = Sandbox::new();
        let chart = sandbox.chart(&planted());
        let (old, new) = ("--set n=1,db=zq7mark-old-1", "--set n=2,db=zq7mark-new-2");
        sandbox.helm(helm).args(["install", "web", &chart]).line(old).ok();
        sandbox
            .kubectl()
            .line("apply --filename -")
            .stdin(object("Secret", "web-credentials", "stringData: {added: zq7mark-applied}"))
            .ok();
        sandbox
            .kubectl()
            .line("set env deployment/web API_TOKEN=zq7mark-hand DB_PASSWORD=zq7mark-added")
            .ok();
        sandbox
            .kubectl()
            .line(r#"patch blob web --type merge -p '{"spec":{"auth":{"password":"zq7mark-hand-cr"}}}'"#)
            .ok();

        let upgrade = run_clean(&sandbox, helm, &format!("upgrade web {chart} {new}"));
        for ordinary in [
            "name: web-credentials",
            "secret: web-credentials",
            "example.test/postgres:1",
            "user = postgres",
            "only: (hidden: new value)",
            "db.example.test",
        ] {
            assert!(upgrade.stdout.contains(ordinary), "{ordinary} is gone:\n{}", upgrade.stdout);
        }
        let shown =
            sandbox.binary(helm).line(&format!("upgrade web {chart} {new} --show-secrets")).run();
        assert!(shown.stdout.contains("zq7mark-new-2"));
        assert_eq!(shown.code, upgrade.code);

        assert_eq!(run_clean(&sandbox, helm, "drift web").code, 3);
        assert_eq!(run_clean(&sandbox, helm, "uninstall web").code, 0);
        assert_eq!(
            run_clean(&sandbox, helm, &format!("upgrade web {chart} {new} --dry-run")).code,
            0
        );
        assert_eq!(
            run_clean(
                &sandbox,
                helm,
                &format!("upgrade web {chart} {new} --three-way-merge=false --detailed-exitcode")
            )
            .code,
            2
        );
        sandbox
            .helm(helm)
            .args(["upgrade", "web", &chart])
            .line(new)
            .args((helm == Helm::V4).then_some("--force-conflicts"))
            .ok();
        assert_eq!(run_clean(&sandbox, helm, "revision web 1 2 --detailed-exitcode").code, 2);
        assert_eq!(run_clean(&sandbox, helm, "rollback web --detailed-exitcode").code, 2);
    }
}

#[test]
fn a_secret_that_a_template_looks_up_is_followed_too() {
    for helm in Helm::BOTH {
        let sandbox = Sandbox::new();
        sandbox.create(&object("Secret", "outside", "stringData: {word: zq7mark-outside}"));
        let word = "(lookup `v1` `Secret` .Release.Namespace `outside`).data.word | b64dec";
        let upgrade = |template: String| {
            run_clean(
                &sandbox,
                helm,
                &format!("upgrade --install web {}", sandbox.chart(&template)),
            )
        };
        assert!(
            upgrade(object("ConfigMap", "a", &format!("data: {{note: 'is {{{{ {word} }}}}'}}")))
                .stdout
                .contains("is (hidden)")
        );
        assert_eq!(upgrade(format!("{{{{ fail ({word}) }}}}")).code, 1);
    }
}

#[test]
fn masking_keeps_each_change_and_gives_no_length() {
    let sandbox = Sandbox::new();
    sandbox
        .install(Helm::V3, &object("Secret", "web", "stringData: {a: one, b: two, c: same, d: x}"));
    let new =
        object("Secret", "web", "stringData: {a: two, b: one, c: same, d: a-much-longer-value}");
    let changes =
        sandbox.preview(Helm::V3, &new, "-o plan").release()["objects"][0]["changes"].clone();
    let expected = ["a", "b", "d"].map(|key| helm_rdiff::object::json!({"path": format!("data.{key}"), "before": "(hidden: old value)", "after": "(hidden: new value)"}));
    assert_eq!(changes, helm_rdiff::object::json!(expected));
}

#[test]
fn refusals_and_errors_do_not_quote_secrets() {
    for helm in Helm::BOTH {
        let sandbox = Sandbox::new();
        sandbox.install(helm, &object("Secret", "web", "stringData: {a: zq7mark-stored}"));
        let failing = |manifest: String, flags: &str| {
            run_clean(&sandbox, helm, &format!("upgrade web {} {flags}", sandbox.chart(&manifest)))
                .code
        };

        assert_eq!(
            failing(
                object("Secret", "web", "data: {a: 'zq7mark not base64', b: enE3bWFyay1vdGhlcg==}"),
                ""
            ),
            3
        );
        assert_eq!(failing(object("Secret", "web", "stringData: {a: [zq7mark-list]}"), ""), 3);
        assert_eq!(
            failing(object("Secret", "web", "stringData: {'bad key!': zq7mark-value}"), ""),
            3
        );
        let wrong_type = deployment(
            "web",
            "app:1",
            "env: [{name: PASSWORD, value: zq7mark-env}], ports: [{containerPort: zq7mark-env}]",
        );
        assert_eq!(failing(wrong_type, ""), 3);
        assert_eq!(
            failing(
                "{{ fail (printf `bad: %s` .Values.auth.password) }}".into(),
                "--set auth.password=zq7mark-flag"
            ),
            1
        );
        assert_eq!(
            failing("{{ fail (lookup `v1` `Secret` .Release.Namespace `web`).data.a }}".into(), ""),
            1
        );
        assert_eq!(failing("kind: Secret\nstringData: {a: zq7mark-broken\n".into(), ""), 1);
    }
}

/// A chart whose only object shows values under keys that say nothing about them.
fn showing(sandbox: &Sandbox, expressions: &str) -> String {
    let failure = "{{ if .Values.stop }}{{ fail .Values.db.password }}{{ end }}";
    sandbox
        .chart(&(object("ConfigMap", "web", &format!("data: {{note: '{expressions}'}}")) + failure))
}

#[test]
fn a_secret_that_only_the_values_show_is_followed_by_every_command() {
    for helm in Helm::BOTH {
        let sandbox = Sandbox::new();
        let chart = showing(&sandbox, "{{ .Values.turn }} {{ .Values.db.password }}");
        let values = |n: u32| format!("{{turn: {n}, db: {{password: zq7mark{n}}}}}");
        let (old, new) =
            (sandbox.write("old.yaml", values(1)), sandbox.write("new.yaml", values(2)));
        sandbox.helm(helm).args(["install", "web", &chart, "-f", &old]).ok();
        let masks = |line: &str| {
            assert!(run_clean(&sandbox, helm, line).stdout.contains("2 (hidden"), "{line}")
        };

        masks(&format!("upgrade web {chart} -f {new}"));
        masks(&format!("upgrade web {chart} --set turn=2 --set-json db.password=\\\"zq7mark2\\\""));
        for source in ["-", "/dev/stdin"] {
            let upgrade =
                sandbox.binary(helm).args(["upgrade", "web", &chart, "--set=stop=1", "-f", source]);
            let failed = upgrade.stdin(values(2)).run();
            assert!(failed.stderr.contains("(hidden)"), "{failed:?}");
            assert_clean(source, &failed.stderr);
        }
        sandbox.helm(helm).args(["upgrade", "web", &chart, "-f", &new]).ok();
        for line in ["rollback web 1", "revision web 1 2", "uninstall web --output diff"] {
            masks(line);
        }
    }
}

#[test]
fn decrypted_values_are_secret_under_any_name() {
    for helm in Helm::BOTH {
        let sandbox = Sandbox::new();
        let plugin =
            "{name: vault, version: 1.0.0, downloaders: [{command: get, protocols: [vault]}]}";
        sandbox.write("plugins/vault/plugin.yaml", plugin);
        let calls = sandbox.write("calls", "");
        sandbox.script(
            "plugins/vault/get",
            &format!("echo call >>{calls}; echo '{{turn: 2, greeting: zq7mark2}}'"),
        );
        let chart = showing(&sandbox, "{{ .Values.greeting }} {{ .Values.turn }}");
        sandbox.helm(helm).args(["install", "web", &chart, "--set=turn=1,greeting=zq7mark1"]).ok();

        let file = sandbox.write("secrets.yaml.dec", "{turn: 2, greeting: zq7mark2}");
        for flags in ["-f vault://values", &format!("-f {file}")] {
            let shown = run_clean(&sandbox, helm, &format!("upgrade web {chart} {flags}")).stdout;
            assert!(shown.contains("(hidden: new value) 2"), "{shown}");
            assert_clean(
                flags,
                &sandbox.binary(helm).line(&format!("values {chart} {flags}")).ok(),
            );
        }
        assert_eq!(
            std::fs::read_to_string(calls).unwrap().lines().count(),
            2,
            "one call for each command"
        );

        let twice = "--set-file greeting=vault://a,turn=vault://a";
        let shown = sandbox
            .binary(helm)
            .line(&format!("upgrade web {chart} {twice} --show-secrets -o plan"))
            .run();
        let note = shown.release()["objects"][0]["after"]["data"]["note"].to_string();
        assert_eq!(note.matches("zq7mark2").count(), 2, "{note}");
        run_clean(&sandbox, helm, &format!("upgrade web {chart} {twice}"));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn the_hook_follows_the_values_of_the_helm_that_runs_it() {
    let sandbox = Sandbox::new();
    let chart =
        showing(&sandbox, "{{ .Values.turn }} {{ .Values.db.password }} {{ .Values.token }}");
    sandbox
        .helm(Helm::V3)
        .args(["install", "web", &chart, "--set=turn=1,db.password=,token="])
        .ok();
    let upgrade = |source: &str| {
        let hook = ["--post-renderer", crate::support::BINARY, "--post-renderer-args=post-render"];
        sandbox
            .helm(Helm::V3)
            .args(["upgrade", "web", &chart, "--set=turn=2,token=zq7mark1", "-f", source])
            .args(hook)
    };
    let said = upgrade(&sandbox.write("new.yaml", "db: {password: zq7mark2}")).run().stderr;
    assert!(said.contains("2 (hidden: new value) (hidden: new value)"), "{said}");
    assert_clean("the hook", &said);

    let said = upgrade("-").stdin("db: {password: zq7mark3}").run().stderr;
    assert!(
        said.contains("cannot read standard input") && said.contains("(hidden: new value)"),
        "{said}"
    );
    assert_clean("the hook after a pipe", &said);
}

#[test]
fn drift_in_a_masked_line_is_shown() {
    let sandbox = Sandbox::new();
    sandbox.install(
        Helm::V3,
        &object("ConfigMap", "web", r#"data: {file: "a: 1\npassword: zq7mark1\n"}"#),
    );
    sandbox
        .kubectl()
        .line(r#"patch configmap web -p '{"data":{"file":"a: 1\npassword: zq7mark2\n"}}'"#)
        .ok();
    let shown = run_clean(&sandbox, Helm::V3, "drift web").stdout;
    assert!(
        shown.contains("password: (hidden: old value)")
            && shown.contains("password: (hidden: new value)"),
        "{shown}"
    );
}

#[test]
fn the_values_section_shows_defaults_and_what_the_objects_show() {
    let sandbox = Sandbox::new();
    let template = object("ConfigMap", "web", "data: {tag: '{{ .Values.tag }}'}")
        + &object(
            "Secret",
            "web",
            "stringData: {a: '{{ print .Values.word .Values.code | sha256sum }}'}",
        );
    let chart = |defaults: &str| {
        sandbox.chart_of(&[("values.yaml", defaults), ("templates/all.yaml", &template)])
    };
    sandbox
        .helm(Helm::V3)
        .args(["install", "web", &chart("{mode: slow, tag: v1, word: none, code: 0}")])
        .ok();
    let new = chart(
        "{added: text, blank: '', room: {list: []}, mode: fast, tag: v1, word: none, code: 0}",
    );
    let flags = "--set tag=v2,word=tiger,code=4821 -o plan";
    let plan = sandbox.binary(Helm::V3).line(&format!("upgrade web {new} {flags}")).run();
    let mut values = plan.release()["values"].clone();
    for value in values.as_array_mut().unwrap() {
        value.as_object_mut().unwrap().remove("origin");
    }
    let expected = helm_rdiff::object::json!([
        {"path": "code", "before": 0, "after": "(hidden: new value)"},
        {"path": "tag", "before": "v1", "after": "v2"},
        {"path": "word", "before": "none", "after": "(hidden: new value)"},
        {"path": "mode", "before": "slow", "after": "fast", "chartDefault": true},
        {"path": "added", "after": "text", "chartDefault": true},
    ]);
    assert_eq!(values, expected);
}

#[test]
fn a_credential_among_the_defaults_is_followed() {
    let sandbox = Sandbox::new();
    let template = object("ConfigMap", "web", "data: {note: 'is {{ .Values.db.password }}'}");
    let chart = sandbox.chart_of(&[
        ("templates/all.yaml", &template),
        ("charts/db/Chart.yaml", "{apiVersion: v2, name: db, version: 1.0.0}"),
        ("charts/db/values.yaml", "password: zq7mark1"),
    ]);
    for flags in ["--install", "--dry-run"] {
        assert!(
            run_clean(&sandbox, Helm::V3, &format!("upgrade web {chart} {flags}"))
                .stdout
                .contains("is (hidden)")
        );
    }
}
