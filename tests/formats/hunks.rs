//! How the lines of one difference read.

use crate::plans::*;
use helm_rdiff::object::{Value, json};
use helm_rdiff::output::{Context, Options};
use helm_rdiff::yaml;
use unicode_width::UnicodeWidthStr;

fn hunks_with(before: Value, after: Value, options: Options) -> String {
    let text = text_with(&plan_of(vec![update("Widget", "a", before, after)]), options);
    let lines: Vec<_> = text.lines().collect();
    lines[3..lines.len() - 2].iter().map(|line| format!("{line}\n")).collect()
}

fn hunks(before: Value, after: Value) -> String {
    hunks_with(before, after, options())
}

fn bare() -> Options {
    Options { context: Some(Context::Lines(0)), ..options() }
}

#[test]
fn parent_keys_are_shown_without_any_context() {
    let pod = |cpu| json!({"a": 1, "pods": [{"name": "x"}, {"name": "z", "args": [1], "limits": {"cpu": cpu, "memory": 1}}]});
    assert_eq!(
        hunks_with(pod(1), pod(2), bare()),
        "  pods:\n  - name: z\n    limits:\n-     cpu: 1\n+     cpu: 2\n"
    );
}

#[test]
fn context_is_three_lines_and_a_gap_is_marked() {
    let list = |first, last| json!({"list": [first, 2, 3, 4, 5, 6, 7, 8, last]});
    let expected =
        "  list:\n- - 1\n+ - 0\n  - 2\n  - 3\n  - 4\n  ...\n  - 6\n  - 7\n  - 8\n- - 9\n+ - 10\n";
    assert_eq!(hunks(list(1, 9), list(0, 10)), expected);
}

#[test]
fn json_on_one_long_line_is_compared_in_place() {
    let panels = |limit| {
        (0..500).map(move |nth| json!({"name": format!("p{nth}"), "limit": if nth == 250 { limit } else { 0 }}))
    };
    let board = |limit| json!({"board.json": json!({"panels": panels(limit).collect::<Value>()}).to_string()});
    let expected = "  board.json:  # a document in a string\n    panels:\n    - name: p250\n-     limit: 5\n+     limit: 7\n";
    assert_eq!(hunks_with(board(5), board(7), bare()), expected);
}

#[test]
fn context_keeps_to_the_same_block_unless_a_number_is_given() {
    let pod =
        |image| json!({"env": [{"name": "A"}], "image": image, "policy": 1, "probe": {"path": 1}});
    assert_eq!(hunks(pod(1), pod(2)), "- image: 1\n+ image: 2\n  policy: 1\n");
    let output =
        hunks_with(pod(1), pod(2), Options { context: Some(Context::Lines(2)), ..options() });
    assert_eq!(output, "  env:\n  - name: A\n- image: 1\n+ image: 2\n  policy: 1\n  probe:\n");
}

#[test]
fn an_edit_that_a_document_repeats_is_counted() {
    let board = |version| json!({"a": (0..20).map(|nth| json!({"name": nth, "version": version})).collect::<Value>().to_string()});
    let expected = "  a:  # a document in a string\n    - name: 0\n-     version: 1\n+     version: 2  # and in 19 more places\n";
    assert_eq!(hunks(board(1), board(2)), expected);
}

#[test]
fn a_change_that_only_a_documents_text_shows_is_still_shown() {
    let text = |gap| json!({"a": format!(r#"{{"padding": "{}",{gap}"b": 1}}"#, "x".repeat(90))});
    assert_has(&hunks(text(""), text(" ")), "\n+ a: ");
    assert_eq!(
        hunks(json!({"a": "x\ny\n"}), json!({"a": "x\ny"})),
        "- a: |\n+ a: |-  # loses its final newline\n"
    );
    assert_has(
        &hunks(json!({"a": "x\ny\n"}), json!({"a": "x \ny\n"})),
        "# only white space changes",
    );
    assert_eq!(hunks(json!({"a": 1}), json!({"a": "1"})), "- a: 1\n+ a: \"1\"\n");
}

#[test]
fn carriage_returns_are_visible_unless_stripped() {
    let (dos, unix) = (json!({"a": "x\r\ny\r\n"}), json!({"a": "x\nz\n"}));
    assert_has(&hunks(dos.clone(), unix.clone()), "-   x\\r\n");
    assert_eq!(
        hunks_with(dos, unix, Options { strip_trailing_cr: true, ..options() }),
        "  a: |\n    x\n-   y\n+   z\n"
    );
}

#[test]
fn a_reordered_list_reads_as_a_move() {
    let output = hunks(json!({"args": ["a", "b", "c"]}), json!({"args": ["b", "c", "a"]}));
    assert_eq!(output, "  args:\n  - b\n  - c\n~ - a  # moved from position 1 to 3\n");
}

#[test]
fn binary_data_is_summarised() {
    let output =
        hunks(json!({"binaryData": {"a": "AAEC"}}), json!({"binaryData": {"a": "AAECAw=="}}));
    assert_eq!(
        output,
        "  binaryData:\n-   a: (binary data, 3 bytes)\n+   a: (binary data, 4 bytes)\n"
    );
}

#[test]
fn a_long_line_keeps_what_changed() {
    let line = |word| json!({"a": format!("{0} {word} {0}", "lorem ipsum ".repeat(5000).trim())});
    let output = hunks(line("old"), line("new"));
    assert!(output.len() < 800 && output.contains(" old ") && output.contains(" new "), "{output}");
    assert!(
        hunks_with(line("old"), line("new"), Options { full: true, ..options() }).len() > 200_000
    );
}

#[test]
fn changed_words_are_emphasised() {
    let output = hunks_with(
        json!({"a": "web:1.4"}),
        json!({"a": "web:1.5"}),
        Options { color: true, ..options() },
    );
    assert_has(&output, "a: web:1.\x1b[0m\x1b[7m\x1b[32m5\x1b[0m\n");
}

#[test]
fn wide_characters_wrap_within_the_terminal_under_their_sign() {
    let output = hunks_with(
        json!({}),
        json!({"a": "漢字".repeat(40)}),
        Options { width: Some(51), ..options() },
    );
    assert_eq!(output.matches('漢').count(), 40);
    assert!(
        output.lines().skip(1).all(|line| line.width() <= 51 && line.starts_with('+')),
        "{output}"
    );
}

fn any_value(rng: &mut fastrand::Rng, depth: u8) -> Value {
    match rng.u8(..if depth == 0 { 2 } else { 6 }) {
        0 => rng.i32(0..3).into(),
        1 => ["a", "a\nb\n", "a\nc", ""][rng.usize(..4)].into(),
        2 | 3 => (0..rng.u8(..4)).map(|_| any_value(rng, depth - 1)).collect(),
        _ => (0..rng.u8(..4))
            .map(|_| (["a", "b", "name"][rng.usize(..3)], any_value(rng, depth - 1)))
            .collect(),
    }
}

#[test]
fn each_side_of_a_whole_diff_reads_back_as_that_side() {
    let comment = regex::Regex::new("  # (only|gains|loses).*").unwrap();
    for seed in 0..20_000 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let [before, after] = [(); 2].map(|()| json!({"spec": any_value(&mut rng, 3)}));
        if before == after {
            continue;
        }
        let output = hunks_with(
            before.clone(),
            after.clone(),
            Options { context: Some(Context::Whole), ..options() },
        );
        let output = comment.replace_all(&output, "");
        let side = |other| {
            output
                .lines()
                .filter(|line| !line.starts_with(other))
                .map(|line| format!("{}\n", &line[2..]))
                .collect::<String>()
        };
        assert_eq!(yaml::load_first(&side('-')).as_ref(), Ok(&after), "seed {seed}:\n{output}");
        if !output.contains("# moved") {
            assert_eq!(
                yaml::load_first(&side('+')).as_ref(),
                Ok(&before),
                "seed {seed}:\n{output}"
            );
        }
    }
}
