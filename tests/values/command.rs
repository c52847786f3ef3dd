//! What `helm rdiff values` prints: origins, explanations, masks and errors.

use crate::support::{Helm, Home, Outcome};
use helm_rdiff::object::json;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::PermissionsExt;

/// A home that holds the chart `shop` and the file `prod.yaml`.
fn shop() -> Home {
    let home = Home::new();
    let entries = "- {name: db, version: 1.x, condition: db.enabled, import-values: [{child: shared, parent: link}]}";
    home.write(
        "shop/Chart.yaml",
        format!("apiVersion: v2\nname: shop\nversion: 1.0.0\ndependencies:\n{entries}\n"),
    );
    home.write("shop/values.yaml", "tag: old\nports: [80, 443]\nlink: {port: 1}\ndb:\n  size: 2\n");
    home.write(
        "shop/templates/all.yaml",
        "{apiVersion: v1, kind: ConfigMap, data: {all: {{ toJson .Values | quote }} }}",
    );
    home.write("shop/charts/db/Chart.yaml", "apiVersion: v2\nname: db\nversion: 1.0.0\n");
    home.write(
        "shop/charts/db/values.yaml",
        "size: 1\nglobal: {zone: own}\nshared:\n  port: 5432\n  host: db\n",
    );
    home.write("prod.yaml", "# production\ntag: file\nports: [8080]\nglobal:\n  zone: eu\n");
    home
}

fn values(home: &Home, flags: &str) -> Outcome {
    home.rdiff(Helm::V3).line("values shop").line(flags).run()
}

/// The output with its columns closed up.
fn lines(outcome: &Outcome) -> Vec<String> {
    assert_eq!(outcome.code, 0, "{outcome:?}");
    outcome
        .stdout
        .lines()
        .map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "))
        .collect()
}

#[test]
fn each_value_has_its_origin() {
    let home = shop();
    let shown = values(&home, "-f prod.yaml --set a=1 --set ports[1]=9");
    let expected = [
        "a: 1 # --set #1",
        "db:",
        "global:",
        "zone: eu # global, prod.yaml:5",
        "shared:",
        "host: db # chart default, charts/db/values.yaml:5",
        "port: 5432 # chart default, charts/db/values.yaml:4",
        "size: 2 # chart default, values.yaml:5",
        "global:",
        "zone: eu # prod.yaml:5",
        "link:",
        "host: db # import, charts/db/values.yaml:5",
        "port: 1 # chart default, values.yaml:3",
        "ports:",
        "- 8080 # prod.yaml:3",
        "- 9 # --set #2",
        "tag: file # prod.yaml:2",
    ];
    assert_eq!(lines(&shown), expected);
    let bare = values(&home, "-f prod.yaml --set a=1 --set ports[1]=9 -o json").json();
    assert_eq!(helm_rdiff::yaml::load_first(&shown.stdout).unwrap(), bare);
}

#[test]
fn explain_names_the_layers_the_winner_and_the_rule() {
    let home = shop();
    let explain = |flags: &str| lines(&values(&home, &format!("-f prod.yaml --explain {flags}")));
    assert_eq!(
        explain("tag --set-string tag=first --set tag=last"),
        [
            "tag: first",
            "wins --set-string first (the strongest layer that sets it)",
            "loses --set last (--set-string overrides --set wherever it stands)",
            "loses prod.yaml:2 file (flags override files)",
            "loses chart default, values.yaml:1 old (the user's values override defaults)",
        ]
    );
    for (flags, line) in [
        (
            "ports",
            "loses chart default, values.yaml:2 [80, 443] (the user's values override defaults, and a list is replaced whole)",
        ),
        ("ports[1]", "wins prod.yaml:3 ports: [8080] (it replaces everything below it)"),
        (
            "ports --merge-lists ports=append",
            "wins chart default, values.yaml:2 [80, 443] (merged)",
        ),
        (
            "db.size",
            "loses chart default, charts/db/values.yaml:1 1 (a parent chart overrides its subchart)",
        ),
        (
            "db.global.zone --set db.global.zone=us",
            "loses --set us (a parent's global overrides the subchart's)",
        ),
        ("link", "loses import, charts/db/values.yaml:4 5432 (imports only fill gaps)"),
        (
            "link.port --imports-win",
            "loses chart default, values.yaml:3 1 (--imports-win puts imports above defaults)",
        ),
        ("tag --set tag=null", "wins --set null (null deletes the key)"),
        ("link.port --set link=null", "wins --set link: null (null deletes the key)"),
        ("new --set new=null", "wins --set null (this null deletes nothing, so templates get it)"),
        (
            "global.zone --set-json global={}",
            "loses prod.yaml:5 eu (a later argument replaced a map above it)",
        ),
        (
            "db.shared --set db.enabled=false",
            "the subchart db is disabled, so its defaults do not count",
        ),
        ("typo", "typo is not set"),
    ] {
        let printed = explain(flags);
        assert!(printed.iter().any(|printed| printed == line), "{flags}: {printed:#?}");
    }
}

#[test]
fn credentials_are_masked_in_every_view() {
    let home = shop();
    let secrets = "
adminPassword: MARK-1
pin: {token: 73914682}
credentials: {name: public-name, users: [MARK-2]}
env: [{name: DB_PASSWORD, value: MARK-3}]
url: postgres://app:MARK-4@db/shop
pem: |
  -----BEGIN PRIVATE KEY-----
  MARK-5
  -----END PRIVATE KEY-----
copy: login with MARK-1
objects: [{kind: Secret, data: {a: MARK-6}}]
";
    home.write("secret.yaml", secrets);
    let flags = "-f secret.yaml --set pin.token=MARK-7 --set-literal global.apiKey=MARK-8";
    for view in [
        "",
        "-o json",
        "-o yaml",
        "--explain=",
        "--explain= -o json",
        "--explain env[name=DB_PASSWORD].value",
        "--explain pin",
    ] {
        let Outcome { code, stdout, stderr } = values(&home, &format!("{flags} {view}"));
        assert!(code == 0 && stdout.contains("(hidden)"), "{view}: {stdout}{stderr}");
        assert!(
            !["MARK", "73914682"].iter().any(|mark| stdout.contains(mark) || stderr.contains(mark)),
            "{view}: {stdout}"
        );
    }
    let masked = values(&home, &format!("{flags} -o json")).json();
    assert_eq!(
        [&masked["url"], &masked["credentials"]["name"]],
        ["postgres://app:(hidden)@db/shop", "public-name"]
    );
    assert_eq!(
        values(&home, &format!("{flags} -o json --show-secrets")).json()["adminPassword"],
        "MARK-1"
    );
}

#[test]
fn text_stays_text_in_a_terminal() {
    let home = shop();
    home.write("a\x1b[2J\nb.yaml", "\"k\\e[1m\\x9b\": \"v\\e[31m\\x9b\\u202e\"\n");
    for view in ["--output=text", "--output=json", "--explain="] {
        let printed =
            home.rdiff(Helm::V3).args(["values", "shop", "-f", "\"a\x1b[2J\nb.yaml\"", view]).ok();
        assert!(
            printed.contains("[31m") && !printed.contains(['\x1b', '\u{9b}', '\u{202e}']),
            "{printed:?}"
        );
    }
}

#[test]
fn bad_input_is_named_by_place_and_never_quoted() {
    let home = shop();
    home.write("bad.yaml", "a: 1\npassword: MARK\n  b: 2\n");
    home.write("late.yaml", "a: 1\n---\nb: 2\nc: *MARK\n");
    home.write("tab.yaml", "a:\n\tb: 1\n");
    home.write("pasted.yaml", "a:\n  b:\u{a0}1\n  c: 2\n");
    home.write("latin.yaml", b"a: 1\nb: caf\xe9\n");
    for (flags, message) in [
        ("-f bad.yaml", "bad.yaml:3: mapping values are not allowed"),
        ("-f late.yaml", "late.yaml:4: an alias"),
        ("-f latin.yaml", "latin.yaml:2: the text is not UTF-8"),
        ("-f tab.yaml", "tab.yaml:2: YAML is indented with spaces"),
        ("-f pasted.yaml", "pasted.yaml:2: a no-break space"),
        ("-f absent.yaml", "cannot read the values file \"absent.yaml\""),
        ("--set a=1 --set password=é,MARK", "--set #2, at character 12: this key has no `=`"),
        ("--set a[x]=MARK", "--set, at character 3: an index must be"),
        (
            "--set-json token=MARK",
            "--set-json, at character 7: the value that starts here is not JSON",
        ),
        ("--set-file token=MARK", "file number 1 of --set-file"),
        ("-f prod.yaml --set tag.x=MARK", "used as a map, but prod.yaml:2 made it"),
        ("--set db=MARK", "the subchart \"db\" must be a map (--set)"),
        ("--reuse-values", "needs --release"),
    ] {
        let outcome = home.rdiff(Helm::V4).line("values shop").line(flags).run();
        assert!(
            outcome.code == 1
                && outcome.stderr.contains(message)
                && !outcome.stderr.contains("MARK"),
            "{outcome:?}"
        );
    }
    std::fs::remove_dir_all(home.path("shop/charts")).unwrap();
    assert!(values(&home, "").stderr.contains("helm dependency build"));
}

#[test]
fn values_come_from_standard_input_and_comma_lists() {
    let home = shop();
    home.write("a,b.yaml", "a: 1\n");
    let outcome = home
        .rdiff(Helm::V3)
        .args(["values", "shop", "-f", "\"a,b.yaml\",-"])
        .stdin("\ntag: piped\n")
        .run();
    let printed = lines(&outcome);
    assert!(
        printed.contains(&"a: 1 # a,b.yaml:1".into())
            && printed.contains(&"tag: piped # standard input:2".into()),
        "{printed:?}"
    );
}

/// Serves the files of a home on loopback until the tests end.
fn serve(home: &Home) -> String {
    let (listener, root) = (std::net::TcpListener::bind("127.0.0.1:0").unwrap(), home.path(""));
    let address = listener.local_addr().unwrap().to_string();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let head: Vec<_> = BufReader::new(&stream)
                .lines()
                .map_while(Result::ok)
                .take_while(|line| !line.is_empty())
                .collect();
            let name = head[0].split([' ', '?']).nth(1).unwrap().trim_start_matches('/');
            let (status, body) =
                std::fs::read(root.join(name)).map_or((404, vec![]), |body| (200, body));
            write!(
                stream,
                "HTTP/1.1 {status} -\r\nContent-Length: {}\r\nConnection: close\r\n\r\n",
                body.len()
            )
            .unwrap();
            stream.write_all(&body).unwrap();
        }
    });
    address
}

#[test]
fn helm_fetches_remote_charts_and_values() {
    let home = shop();
    let address = serve(&home);
    home.helm(Helm::V3).line("package shop").ok();
    home.helm(Helm::V3).line("repo index .").ok();
    for helm in Helm::BOTH {
        let remote = |file: &str| {
            format!(
                "values shop --repo http://{address} -f http://me:MARK@{address}/{file}?token=MARK"
            )
        };
        let printed = lines(&home.rdiff(helm).line(&remote("prod.yaml")).run());
        assert!(
            printed.contains(&format!("tag: file # http://{address}/prod.yaml:2")),
            "{printed:?}"
        );
        assert!(printed.iter().any(|line| line.contains("size: 2")));
        let failed = home.rdiff(helm).line(&remote("absent.yaml")).run();
        assert!(
            failed.code == 1 && failed.stderr.contains("404") && !failed.stderr.contains("MARK"),
            "{failed:?}"
        );
    }
}

#[test]
fn a_helm_newer_than_the_table_is_named() {
    let home = shop();
    let future = home.write("future-helm", "#!/bin/sh\necho v4.99.0\n");
    std::fs::set_permissions(&future, PermissionsExt::from_mode(0o755)).unwrap();
    let outcome = home.binary(Helm::V4).env("HELM_BIN", future).line("values shop -o json").run();
    assert!(outcome.stderr.contains("Helm 4.99.0 is newer"), "{outcome:?}");
    assert_eq!(outcome.json()["ports"], json!([80, 443]));
}

#[test]
fn an_error_that_quotes_the_values_shows_no_credential() {
    let home = Home::new();
    let chart = home.chart("{{ fail (toJson .Values) }}");
    home.write("good.yaml", "db: {password: in-file, host: public}\n");
    home.write("bad.yaml", "token: in-bad-file\nb: [\n");
    home.write("key", "in-set-file");
    let run = |flags: &str| home.rdiff(Helm::V3).args(["local", &chart, &chart]).line(flags).run();
    let quoted = run(
        "-f good.yaml --set env[0].name=API_KEY --set-string env[0].value=in-env --set-file privateKey=key",
    );
    assert!(quoted.stderr.contains("public"), "{quoted:?}");
    for outcome in [
        quoted,
        run("-f bad.yaml"),
        run("--set-json secret=not-json"),
        run("--set password=before,behind"),
    ] {
        assert_eq!(outcome.code, 1, "{outcome:?}");
        for secret in
            ["in-file", "in-env", "in-set-file", "in-bad-file", "not-json", "before", "behind"]
        {
            assert!(!outcome.stderr.contains(secret), "{secret} in {outcome:?}");
        }
    }
}
