//! The classifier of secrets. In each case, what stands between « and » must be hidden, and
//! nothing else.

mod following;
mod forms;
mod places;
mod sides;
mod syntaxes;

use helm_rdiff::secret::{HIDDEN, KnownSecrets, Place};

fn plain(case: &str) -> String {
    case.replace(['«', '»'], "")
}

fn masked(case: &str) -> String {
    let pieces = case.split(['«', '»']).enumerate();
    pieces.map(|(at, piece)| if at % 2 == 1 { HIDDEN } else { piece }).collect()
}

/// Checks every case before it fails, so that one run shows all that a change breaks.
#[track_caller]
fn assert_cases<T: AsRef<str>>(
    cases: &[T],
    mask: impl Fn(&str) -> String,
    expect: impl Fn(&str) -> String,
) {
    let mut faults = Vec::new();
    for case in cases.iter().map(T::as_ref) {
        let actual = mask(&plain(case));
        if actual != expect(&masked(case)) {
            faults.push(format!("{case}\n  became {actual}"));
        }
    }
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[track_caller]
fn assert_texts<T: AsRef<str>>(cases: &[T]) {
    let scrubber = KnownSecrets::default().scrubber();
    assert_cases(cases, |text| scrubber.scrub(text), str::to_owned);
}

/// Each case is the YAML of a map, without its braces.
#[track_caller]
fn assert_trees(cases: &[&str]) {
    let load = |members: &str| helm_rdiff::yaml::load_first(&format!("{{{members}}}")).unwrap();
    let mask = |members: &str| {
        let (mut tree, mut known) = (load(members), KnownSecrets::default());
        known.add_object(&tree);
        known.scrubber().mask(&mut tree, Place::Ordinary);
        tree.to_string()
    };
    assert_cases(cases, mask, |members| load(members).to_string());
}

const ALPHANUMERIC: &str = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
const HEX: &str = "0123456789abcdef";

/// Tokens are made up as the tests run, so that the repository holds nothing like a live one.
fn generated(alphabet: &str, length: usize, seed: u64) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..length).map(|_| char::from(alphabet.as_bytes()[random.usize(..alphabet.len())])).collect()
}
