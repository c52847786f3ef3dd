//! Manifests and `.rdiff.yaml` as people save them, and past the limits.

use helm_rdiff::object::json;

use crate::support::{Helm, Home, Settings};

const MANIFEST: &str =
    "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\ndata:\n  mode: |-\n    new\n";

/// The same text as other editors and systems save it.
fn as_saved(text: &str) -> Vec<Vec<u8>> {
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let utf16 = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let commented = format!("# größe 😀\n---\n{text}---\n# nothing here\n");
    vec![windows.into(), utf16, text.trim_end().into(), commented.into()]
}

#[test]
fn a_manifest_reads_the_same_however_it_was_saved() {
    let web = Settings::installed();
    let object = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "settings"}, "data": {"mode": "new"}});
    let other_forms = [
        "{apiVersion: v1, kind: ConfigMap, metadata: {<<: &a {name: settings}, <<: *a}, data: {mode: new}}".into(),
        format!("{object:#}").replace("  ", "\t"),
        format!("{}\n{object:#}", json!({"apiVersion": "v1", "kind": "List", "items": []})),
        json!({"apiVersion": "v1", "kind": "List", "items": [object]}).to_string(),
    ];
    for form in as_saved(MANIFEST).into_iter().chain(other_forms.map(String::into_bytes)) {
        web.sandbox
            .binary(Helm::V3)
            .line("manifest web --output plan")
            .stdin(form)
            .run()
            .changes_mode_from("old");
    }
}

#[test]
fn a_configuration_reads_the_same_however_it_was_saved() {
    let web = Settings::installed();
    web.sandbox.api().merge(&web.url("configmaps/settings"), &json!({"data": {"mode": "edited"}}));
    let other_forms = [
        r#"{"ignore": [{"path": "data.mode"}]}"#,
        "ignore: [&a {path: größe}, {<<: *a, path: data}]",
    ];
    for form in
        as_saved("ignore:\n- path: data.mode\n").into_iter().chain(other_forms.map(Vec::from))
    {
        web.sandbox.write(".rdiff.yaml", form);
        web.drift().ok();
    }
    web.sandbox.write(".rdiff.yaml", "# nothing yet");
    assert_eq!(web.drift().run().code, 3);
}

#[test]
fn a_fault_names_its_file_and_line() {
    let home = Home::empty();
    for (file, content, words) in [
        ("in.yaml", &b"a: 1\nb: gr\xf6\xdfe\n"[..], &["in.yaml: line 2", "UTF-8"][..]),
        (
            "in.yaml",
            b"\r\n---\r\n# Source: c/templates/a.yaml\r\na: b: c\r\n",
            &["line 4, from c/templates/a.yaml:"],
        ),
        ("in.yaml", b"---\n---\nkind: A\n", &["line 3", "apiVersion"]),
        ("in.yaml", b"kind: A\r---\rkind: B\r", &["lone CR"]),
        ("in.yaml", b"# nothing\n", &["holds no manifests"]),
        (".rdiff.yaml", b"ignore:\n- name: gr\xf6\xdfe\n", &[".rdiff.yaml: line 2", "UTF-8"]),
        (".rdiff.yaml", b"ignore:\n\t- kind: A\n", &[".rdiff.yaml: line 2", "a tab"]),
    ] {
        home.write(file, content);
        home.binary(Helm::V3).line("manifest web in.yaml").run().fails_with(words);
    }
}

#[test]
fn a_missing_values_file_is_named() {
    let home = Home::new();
    let chart = home.chart(MANIFEST);
    let outcome = home.binary(Helm::V3).args(["local", &chart, &chart, "-f", "typo.yaml"]).run();
    outcome.fails_with(&["typo.yaml"]);
    assert!(!outcome.stderr.contains("pipe"), "{outcome:?}");
}

#[test]
fn input_past_a_limit_is_refused() {
    let home = Home::empty();
    let tens = |item: &str| [item; 10].join(",");
    let within_limits = format!(
        "---\n{MANIFEST}a: &a [{}]\nb: &b [{}]\nc: &c [{}]\nd: [{}]\n",
        tens("{}"),
        tens("*a"),
        tens("*b"),
        tens("*c")
    );
    for (manifest, cause) in [
        ("[".repeat(100_000), "nested more than 120"),
        (within_limits.repeat(1000), "aliases expand"),
        (format!("[{}]", "{},".repeat(600_000)), "too many values"),
        (format!("a: |\n{}", "  b\n".repeat(600_000)), "too many values"),
        (format!("a: {}", "b".repeat(9 << 20)), "longer than 8 MiB"),
        ("---\n".repeat(200_000), "100,000 documents"),
        (" ".repeat(64 << 20), "larger than 64 MiB"),
    ] {
        home.binary(Helm::V3).line("manifest web").stdin(manifest).run().fails_with(&[cause]);
    }
    home.write(".rdiff.yaml", " ".repeat(1 << 20));
    home.binary(Helm::V3).line("manifest web").run().fails_with(&["larger than 1 MiB"]);
}

#[test]
fn more_secrets_than_can_be_masked_are_an_error_that_shows_none() {
    let home = Home::empty();
    let lines: String = (0..101_000).map(|nth| format!("    token: Zq{nth}xW\n")).collect();
    let [old, new] = [("old", "    a\n"), ("new", &lines)].map(|(name, lines)| {
        let map = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: c}\ndata:\n  k: |\n";
        home.write(name, format!("{map}{lines}"))
    });
    let outcome = home.binary(Helm::V3).args(["local", &old, &new]).run();
    let printed = outcome.stdout + &outcome.stderr;
    assert_eq!(outcome.code, 1);
    assert!(printed.contains("100,000 secrets") && !printed.contains("xW"), "{printed}");
}
