//! Merging that Helm lacks. Every result is what real Helm renders from the overrides file.

use crate::oracle::{DUMP, dumped};
use crate::support::{Helm, Home};
use helm_rdiff::object::{Value, json};
use std::os::unix::fs::PermissionsExt;

const ENV: &str = "env:\n- {name: A, value: default}\n- {name: B, value: default, extra: 1}\n";

/// The `.Values` that both Helms render from the overrides, which must be the ones that `values`
/// printed.
#[track_caller]
fn rendered(home: &Home, chart: &str, flags: &str) -> Value {
    let [three, four] = Helm::BOTH.map(|helm| {
        let printed = home
            .rdiff(helm)
            .args(["values", chart])
            .line(flags)
            .line("--overrides out.yaml -o json")
            .run()
            .json();
        assert_eq!(
            dumped(&home.helm(helm).args(["template", chart, "-f", "out.yaml"]).ok()),
            printed
        );
        printed
    });
    assert_eq!(three, four);
    three
}

fn with_defaults(defaults: &str) -> (Home, String) {
    let home = Home::new();
    let chart = home.chart_of(&[("values.yaml", defaults), DUMP]);
    (home, chart)
}

#[test]
fn by_default_a_list_replaces() {
    let (home, chart) = with_defaults("list: [a, b]\n");
    home.write("one.yaml", "list: [c]\n");
    assert_eq!(rendered(&home, &chart, "-f one.yaml"), json!({"list": ["c"]}));
    assert_eq!(
        rendered(&home, &chart, "-f one.yaml --merge-lists '**=append' --merge-lists list=replace"),
        json!({"list": ["c"]})
    );
}

#[test]
fn index_changes_one_element_only() {
    let (home, chart) = with_defaults("list: [{x: 1}, {x: 2, ports: [80, 81]}, {x: 3}]\n");
    let values = rendered(
        &home,
        &chart,
        "--set list[1].x=new --set list[1].ports[1]=9 --merge-lists list=index",
    );
    assert_eq!(values["list"], json!([{"x": 1}, {"x": "new", "ports": [80, 9]}, {"x": 3}]));
}

#[test]
fn a_rule_for_flags_lets_a_file_replace() {
    let (home, chart) = with_defaults("list: [{x: 1}, {x: 2}, {x: 3}]\n");
    home.write("two.yaml", "list: [{a: 1}, {a: 2}]\n");
    let flags = "--set list[1].x=new --merge-lists list=index@set";
    assert_eq!(rendered(&home, &chart, flags)["list"], json!([{"x": 1}, {"x": "new"}, {"x": 3}]));
    assert_eq!(
        rendered(&home, &chart, &format!("-f two.yaml {flags}"))["list"],
        json!([{"a": 1}, {"a": 2, "x": "new"}])
    );
}

#[test]
fn key_merges_across_two_files_and_the_default() {
    let (home, chart) = with_defaults(ENV);
    home.write("1.yaml", "env:\n- {name: B, value: first}\n- {name: C, value: first}\n");
    home.write(
        "2.yaml",
        "env:\n- {name: C, value: null, valueFrom: {x: 1}}\n- {name: D, value: second}\n",
    );
    let merged = json!([
        {"name": "A", "value": "default"},
        {"name": "B", "value": "first", "extra": 1},
        {"name": "C", "valueFrom": {"x": 1}},
        {"name": "D", "value": "second"},
    ]);
    assert_eq!(
        rendered(&home, &chart, "-f 1.yaml -f 2.yaml --merge-lists env=key:name")["env"],
        merged
    );
}

#[test]
fn key_deletes_items_and_takes_one_from_several_flags() {
    let (home, chart) = with_defaults(ENV);
    home.write(
        "less.yaml",
        "env:\n- {name: A, $patch: delete}\n- {name: ABSENT, $patch: delete}\n",
    );
    let values = rendered(
        &home,
        &chart,
        "-f less.yaml --set env[3].name=N --set-string env[3].value=1 --merge-lists env=key:name",
    );
    assert_eq!(
        values["env"],
        json!([{"name": "B", "value": "default", "extra": 1}, {"name": "N", "value": "1"}])
    );
}

#[test]
fn sparse_merges_by_index_only_with_a_null() {
    let (home, chart) = with_defaults("gaps: [1, {a: 1, b: 2}, 3]\nfull: [1, 2]\nnone: [1]\n");
    home.write("f.yaml", "gaps: [null, {a: null, b: 9}]\nfull: [9]\nnone: []\n");
    let values = rendered(&home, &chart, "-f f.yaml --merge-lists '*=sparse'");
    assert_eq!(values, json!({"gaps": [1, {"a": 1, "b": 9}, 3], "full": [9], "none": []}));
}

#[test]
fn rules_come_from_the_settings_file_and_reach_into_subcharts_and_items() {
    let home = Home::new();
    let chart = home.chart_of(&[
        ("Chart.yaml", "apiVersion: v2\nname: top\nversion: 1.0.0\ndependencies: [{name: db, version: 1.x, condition: db.enabled}]\n"),
        ("values.yaml", "db: {enabled: false}\n"),
        ("charts/db/Chart.yaml", "apiVersion: v2\nname: db\nversion: 1.0.0\n"),
        ("charts/db/values.yaml", "pods: [{name: main, args: [a]}]\n"),
        DUMP,
    ]);
    home.write(
        ".rdiff.yaml",
        "mergeLists:\n- '*.pods=key:name'\n- '**.pods[*].args=append@more.yaml'\n",
    );
    home.write("env/more.yaml", "db: {enabled: true, pods: [{name: main, args: [b]}]}\n");
    home.write("other.yaml", "db: {pods: [{name: main, args: [c]}]}\n");
    assert_eq!(
        rendered(&home, &chart, "-f env/more.yaml")["db"]["pods"],
        json!([{"name": "main", "args": ["a", "b"]}])
    );
    assert_eq!(
        rendered(&home, &chart, "-f env/more.yaml,other.yaml")["db"]["pods"][0]["args"],
        json!(["c"])
    );
}

#[test]
fn imports_win_only_when_asked_and_never_over_the_user() {
    let home = Home::new();
    let entry = "{name: sub, version: 1.x, import-values: [{child: data, parent: myimports}]}";
    let chart = home.chart_of(&[
        (
            "Chart.yaml",
            &format!("apiVersion: v2\nname: top\nversion: 1.0.0\ndependencies: [{entry}]\n"),
        ),
        ("values.yaml", "myimports: {myint: 0, shape: {a: 1}, own: kept}\n"),
        ("charts/sub/Chart.yaml", "apiVersion: v2\nname: sub\nversion: 1.0.0\n"),
        ("charts/sub/values.yaml", "data: {myint: 999, shape: flat}\n"),
        DUMP,
    ]);
    assert_eq!(rendered(&home, &chart, "")["myimports"]["myint"], 0);
    assert_eq!(
        rendered(&home, &chart, "--imports-win")["myimports"],
        json!({"myint": 999, "shape": "flat", "own": "kept"})
    );
    assert_eq!(
        rendered(&home, &chart, "--imports-win --set myimports.myint=5")["myimports"]["myint"],
        5
    );
}

#[test]
fn awkward_values_survive_the_overrides_file() {
    let (home, chart) = with_defaults("gone: 1\nmap: {gone: 1, kept: 2}\n");
    let text = "one\n---\n  two\n";
    home.write("text", text);
    let values = rendered(
        &home,
        &chart,
        "--set gone=null,map.gone=null --set-string on=yes,mode=0644 --set-file text=text --set-json big=1e30",
    );
    assert_eq!(
        values,
        json!({"map": {"kept": 2}, "on": "yes", "mode": "0644", "text": text, "big": 1e30})
    );
}

#[test]
fn the_overrides_go_only_to_a_private_file_or_with_consent_to_standard_output() {
    let (home, chart) = with_defaults("");
    let values = |flags: &str| {
        home.rdiff(Helm::V3)
            .args(["values", &chart, "--set", "password=hunter2x"])
            .line(flags)
            .run()
    };
    let existing = home.write("out.yaml", "readable by all");
    assert!(!values("--overrides out.yaml").stdout.contains("hunter2x"));
    assert_eq!(std::fs::read_to_string(&existing).unwrap(), "password: hunter2x\n");
    assert_eq!(std::fs::metadata(&existing).unwrap().permissions().mode() & 0o777, 0o600);

    std::os::unix::fs::symlink("elsewhere", home.path("link")).unwrap();
    for refused in
        ["--overrides", "--overrides -", "--overrides link", "--overrides out.yaml -f ./out.yaml"]
    {
        let outcome = values(refused);
        assert_eq!((outcome.code, outcome.stdout.as_str()), (1, ""), "{refused}");
    }
    assert_eq!(values("--overrides - --show-secrets").stdout, "password: hunter2x\n");
}

#[test]
fn the_user_is_told_what_helm_will_not_get() {
    let (home, chart) = with_defaults("list: [a]\n");
    let stderr =
        |flags: &str| home.rdiff(Helm::V3).args(["values", &chart]).line(flags).run().stderr;
    home.write("binary", b"\xff\x00");
    assert!(stderr("--set list={b} --merge-lists list=append").contains("--overrides"));
    assert_eq!(stderr("--set other=1 --merge-lists list=append"), "");
    assert!(
        stderr("--set id=1234567,small=999999 --overrides out.yaml")
            .starts_with("Warning: from a file Helm reads id as a float")
    );
    assert!(stderr("--set-file blob=binary --overrides out.yaml").contains("not UTF-8"));
    assert!(stderr("--merge-lists list=append@typo.yaml").contains("typo.yaml"));
    assert!(stderr("--merge-lists list=shuffle").contains("key:FIELD"));
}
