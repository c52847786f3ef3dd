//! Corners of the input that the generators do not reach, each judged by real Helm.

use crate::oracle::{Case, HELMS, check_all};
use helm_rdiff::object::json;
use helm_rdiff::values::SetKind;

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(unit).collect()
}

fn awkward_files() -> Vec<Vec<u8>> {
    let texts = [
        "",
        "# only a comment",
        "null",
        "- a list",
        "a: 1\n  b: 2\n",
        "a:\n\tb: 1\n",
        "\u{feff}---\r\na: |\r\n  x\r\n  y\r\n---\r\nb: 2\r\n",
        "a: {x: 1}\n--- # more\na: {y: 2}\n---\n---\nb: 1\n",
        "---\n# nothing\n---\na: 1\n",
        "a: &x 1\n---\nb: *x\n",
        "--- {a: 1}\n",
        "%YAML 1.1\n---\na: 1\n",
        "a: 1\n...\nb: 2\n",
        "a: |\n  x",
        "a: >+\n  x\n  y",
        "a: |\n  x\n# note",
        "a: \"x\\n\"",
        "a: &a {p: 1}\nb: {<<: *a, q: 2}\n\"<<\": 3\n",
        "on: off\n010: 0644\n1.50: 1e3\n0x10: [1_000, 1:30, 2024-01-02, 1e-7, 1e21]\n",
        "0.001: b\n123456.789: c\n",
        "a: [9007199254740993, 9223372036854775807, 18446744073709551615, 1e20, 123456789012345678901234, -1e19]\n",
        "a: .inf\n",
        "~: 1\n",
        "a: \"\\x1b[31m \\u202e <&>\"\n",
    ];
    let full_last_line = format!("a: 1\nb: {}", "x".repeat(4093));
    let encoded = [
        utf16("a: é\n", u16::to_le_bytes),
        utf16("a: é\n", u16::to_be_bytes),
        b"a: caf\xe9\n".into(),
        b"a\0:\0 \x001\0".into(),
    ];
    texts
        .iter()
        .map(|text| text.as_bytes().into())
        .chain([full_last_line.into()])
        .chain(encoded)
        .collect()
}

#[test]
fn values_files_are_read_as_each_helm_reads_them() {
    let cases: Vec<_> = awkward_files()
        .into_iter()
        .map(|file| Case { files: vec![file], ..Case::default() })
        .collect();
    assert!(check_all(&cases) > cases.len());
}

#[test]
fn odd_flags_are_read_as_each_helm_reads_them() {
    let deep = |dots: usize| format!("{}a=1", "a.".repeat(dots));
    let typed = [
        "new[0].k=",
        "new[0].k=,b=1",
        "a[1",
        "a[-0]=1",
        "a[65537]=1",
        "n=9223372036854775807,o=9223372036854775808",
        r"a=x\",
        &deep(30),
        &deep(31),
    ];
    let others = [
        (SetKind::Json, r#" {"a": {"b": 1}} "#),
        (SetKind::Json, "a=1, b=2"),
        (SetKind::Literal, r"k\.j=1,{2}"),
    ];
    let flags = typed.map(|text| (SetKind::Typed, text)).into_iter().chain(others);
    let cases: Vec<_> = flags
        .map(|(kind, text)| Case { flags: vec![(kind, text.into())], ..Case::default() })
        .collect();
    assert!(check_all(&cases) > cases.len());
}

#[test]
fn a_dependency_attaches_when_its_range_covers_the_subchart() {
    let ranges = "*;x;1;1.x;1.2;1.2.*;1.2.3;v1.2.3;=1.2.3;1.2.4;0.x.x;!=1.2.3;!= 1.x;>1;>1.1;>1.2;>1.2.2;>=1.2.3 <2;>= 1.0, < 1.2;<=1.2;<=1;\
        <1.2.3;=>1.0;~1;~1.1;~1.2.1;~>1.2;~0;~0.0.0;^1.1;^0;^0.2;^0.2.1;^0.0.3;^2;1.0 - 1.3;1.3 - 2;2.x || 0.x;>=1.0.0-0;>=1.0.0-0 <2;1.2.3-rc.1;^1.2.3-a;\
        1.2.3+other;latest;1.2.3.4;";
    let case = |version: &str| {
        let entries = ranges.split(';').enumerate().map(
            |(nth, range)| json!({"name": "sub", "version": range, "alias": format!("r{nth}")}),
        );
        let chart = [
            (
                "Chart.yaml",
                json!({"apiVersion": "v2", "name": "top", "version": "1.0.0", "dependencies": entries.collect::<Vec<_>>()}),
            ),
            (
                "charts/sub/Chart.yaml",
                json!({"apiVersion": "v2", "name": "sub", "version": version}),
            ),
        ];
        Case {
            chart: chart.map(|(name, content)| (name.into(), content.to_string())).into(),
            ..Case::default()
        }
    };
    let cases = ["1.2.3", "v1.2", "0.2.5", "0.0.3", "1.2.3-rc.1", "1.2.3+build"].map(case);
    assert_eq!(check_all(&cases), cases.len() * HELMS.len());
}

#[test]
fn a_charts_files_are_found_as_helm_finds_them() {
    let files = [
        ("Chart.yaml", "name: old\nversion: 1\n"),
        (
            "requirements.yaml",
            "dependencies:\n- {name: db, version: 1.0, alias: store, condition: store.enabled}\n",
        ),
        ("crds/a.YAML", "crd: a\n"),
        ("crds/deep/b.yml", "crd: b\n"),
        ("crds/draft-1.yaml", "crd: draft\n"),
        ("crds/README.md", "crd: readme\n"),
        ("charts/any-name/Chart.yaml", "\u{feff}Name: db\r\nversion: 1.0.0\r\n"),
        ("charts/any-name/values.yaml", "port: 1\n"),
        ("charts/any-name/.helmignore", "values.yaml\n"),
        ("charts/any-name/crds/c.yaml", "crd: c\n"),
        ("charts/_off/Chart.yaml", "name: unused\nversion: 1.0.0\n"),
        ("charts/extra/Chart.yaml", "name: extra\nversion: 1.0.0\n"),
    ];
    let rules = [
        "",
        "\u{feff}# note\r\ndraft-?.yaml\r\ndeep/\r\n",
        "/charts/extra\ncrds/*.yml\n",
        "values.yaml\n[^a-c].YAML\nc.yaml/\n",
        r"draft\-[0-9].*",
    ];
    let case = |rules| Case {
        chart: files
            .iter()
            .chain(&[(".helmignore", rules)])
            .map(|(name, text)| (name.to_string(), text.to_string()))
            .collect(),
        ..Case::default()
    };
    assert_eq!(check_all(&rules.map(case)), rules.len() * HELMS.len());
    assert_eq!(check_all(&["**/a", "!*.yaml"].map(case)), 0);
}
