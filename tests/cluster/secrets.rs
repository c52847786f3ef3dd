//! Plants marker secrets everywhere that one can land, and looks for them in all that is printed.

use base64::{Engine, prelude::BASE64_STANDARD};

use crate::fixtures::{deployment, object};
use crate::support::{Helm, Outcome, Sandbox};

const FORMATS: [&str; 12] =
    ["text", "plan", "markdown", "html", "junit", "patch", "diff", "simple", "json", "structured", "template", "dyff"];

/// Every marker holds this, at each of the three offsets that base64 can give it.
const MARK: &str = "zq7mark";

#[track_caller]
fn assert_clean(what: &str, printed: &str) {
    assert!(!printed.contains(MARK), "{what} leaks:\n{printed}");
    for word in
        printed.split(|c: char| !c.is_ascii_alphanumeric() && c != '+' && c != '/').filter(|word| word.len() >= 8)
    {
        for start in 0..4 {
            let decoded =
                BASE64_STANDARD.decode(&word[start..start + (word.len() - start) / 4 * 4]).unwrap_or_default();
            assert!(!String::from_utf8_lossy(&decoded).contains(MARK), "{what} leaks in base64: {word}");
        }
    }
}

/// Runs a command with a report in every format, and checks those and both streams.
#[track_caller]
fn run_clean(sandbox: &Sandbox, helm: Helm, line: &str) -> Outcome {
    let reports = FORMATS.map(|format| format!("--report={format}={}", sandbox.write(&format!("out/{format}"), "")));
    let outcome = sandbox.binary(helm).line(line).line("--debug --full --context -1").args(reports).run();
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
        sandbox.kubectl().line("set env deployment/web API_TOKEN=zq7mark-hand DB_PASSWORD=zq7mark-added").ok();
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
        let shown = sandbox.binary(helm).line(&format!("upgrade web {chart} {new} --show-secrets")).run();
        assert!(shown.stdout.contains("zq7mark-new-2"));
        assert_eq!(shown.code, upgrade.code);

        assert_eq!(run_clean(&sandbox, helm, "drift web").code, 3);
        assert_eq!(run_clean(&sandbox, helm, "uninstall web").code, 0);
        assert_eq!(run_clean(&sandbox, helm, &format!("upgrade web {chart} {new} --dry-run")).code, 0);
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
            run_clean(&sandbox, helm, &format!("upgrade --install web {}", sandbox.chart(&template)))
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
    sandbox.install(Helm::V3, &object("Secret", "web", "stringData: {a: one, b: two, c: same, d: x}"));
    let new = object("Secret", "web", "stringData: {a: two, b: one, c: same, d: a-much-longer-value}");
    let changes = sandbox.preview(Helm::V3, &new, "-o plan").release()["objects"][0]["changes"].clone();
    let expected = ["a", "b", "d"].map(|key| serde_json::json!({"path": format!("data.{key}"), "before": "(hidden: old value)", "after": "(hidden: new value)"}));
    assert_eq!(changes, serde_json::json!(expected));
}

#[test]
fn refusals_and_errors_do_not_quote_secrets() {
    for helm in Helm::BOTH {
        let sandbox = Sandbox::new();
        sandbox.install(helm, &object("Secret", "web", "stringData: {a: zq7mark-stored}"));
        let failing = |manifest: String, flags: &str| {
            run_clean(&sandbox, helm, &format!("upgrade web {} {flags}", sandbox.chart(&manifest))).code
        };

        assert_eq!(failing(object("Secret", "web", "data: {a: 'zq7mark not base64', b: enE3bWFyay1vdGhlcg==}"), ""), 3);
        assert_eq!(failing(object("Secret", "web", "stringData: {a: [zq7mark-list]}"), ""), 3);
        assert_eq!(failing(object("Secret", "web", "stringData: {'bad key!': zq7mark-value}"), ""), 3);
        let wrong_type = deployment(
            "web",
            "app:1",
            "env: [{name: PASSWORD, value: zq7mark-env}], ports: [{containerPort: zq7mark-env}]",
        );
        assert_eq!(failing(wrong_type, ""), 3);
        assert_eq!(
            failing("{{ fail (printf `bad: %s` .Values.auth.password) }}".into(), "--set auth.password=zq7mark-flag"),
            1
        );
        assert_eq!(failing("{{ fail (lookup `v1` `Secret` .Release.Namespace `web`).data.a }}".into(), ""), 1);
        assert_eq!(failing("kind: Secret\nstringData: {a: zq7mark-broken\n".into(), ""), 1);
    }
}
