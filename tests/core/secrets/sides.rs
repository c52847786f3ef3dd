//! The two sides of a text, masked together.

use helm_rdiff::secret::{KnownSecrets, mask_sides};

fn masked(old: &str, new: &str) -> [String; 2] {
    let scrubber = KnownSecrets::default().scrubber();
    mask_sides((old, scrubber.spans(old)), (new, scrubber.spans(new)))
}

#[test]
fn only_the_secret_that_changes_is_marked_as_changed() {
    assert_eq!(
        masked(
            "v=1\npassword=admin\ntoken=same\nrole=guest",
            "v=2\npassword=guest\ntoken=same\nrole=admin"
        ),
        [
            "v=1\npassword=(hidden: old value)\ntoken=(hidden)\nrole=guest",
            "v=2\npassword=(hidden: new value)\ntoken=(hidden)\nrole=admin"
        ]
    );
    assert_eq!(
        masked(
            r#"{"v":1,"password":"same","token":"one"}"#,
            r#"{"v":2,"password":"same","token":"two"}"#
        ),
        [
            r#"{"v":1,"password":"(hidden)","token":"(hidden: old value)"}"#,
            r#"{"v":2,"password":"(hidden)","token":"(hidden: new value)"}"#
        ]
    );
}

#[test]
fn secrets_that_swap_places_have_changed() {
    let [old, new] =
        masked("[a]\npassword=one\n[b]\npassword=two\n", "[a]\npassword=two\n[b]\npassword=one\n");
    assert!(old.contains("old value") && new.contains("new value"), "{old}{new}");
}

#[test]
fn an_unchanged_line_is_hidden_on_both_sides_if_on_one() {
    assert_eq!(
        masked("tokens:\n- one\n", "others:\n- one\n"),
        ["tokens:\n- (hidden)\n", "others:\n- (hidden)\n"]
    );
}

#[test]
fn what_takes_the_place_of_a_secret_is_one() {
    let sides =
        |new| mask_sides(("login tiger now", std::iter::once(6..11).collect()), (new, Vec::new()));
    assert_eq!(sides("login zebra now")[1], "login (hidden: new value) now");
    assert_eq!(sides("login $(PASSWORD) now")[1], "login $(PASSWORD) now");
}

#[test]
fn texts_differ_afterwards_exactly_if_they_did_before() {
    let lines = [
        "password=one\n",
        "password=two\n",
        "token: |\n",
        "  one\n",
        "  two\n",
        "tokens:\n",
        "- one\n",
        "a=1\n",
        "\n",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    let mut text =
        || (0..random.usize(..5)).map(|_| lines[random.usize(..lines.len())]).collect::<String>();
    for _ in 0..5000 {
        let (old, new) = (text(), text());
        let [masked_old, masked_new] = masked(&old, &new);
        assert_eq!(old == new, masked_old == masked_new, "{old:?} {new:?}");
        assert!(!masked_old.contains("password=one") && !masked_new.contains("password=two"));
    }
}
