//! Counts and lists, as sentences have them.

/// A number with its noun: `1 field`, `1,200 fields`.
pub fn count(number: usize, noun: &str) -> String {
    let mut digits = number.to_string();
    for at in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(at, ',');
    }
    format!("{digits} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The form of a verb that goes with a number of things.
pub fn verb(number: usize, one: &'static str, many: &'static str) -> &'static str {
    if number == 1 { one } else { many }
}

/// As many of the names as fit in `room` characters, and the number of the others.
pub fn some_of(names: impl IntoIterator<Item = impl ToString>, room: usize) -> String {
    let names: Vec<String> = names.into_iter().map(|name| name.to_string()).collect();
    let mut used = 0;
    let fits = |name: &&String| {
        used += name.len() + 2;
        used <= room
    };
    let shown = names.iter().take_while(fits).count().max(1);
    first_of(&names, shown)
}

/// The first `shown` names, and the number of the others.
pub fn first_of(names: &[String], shown: usize) -> String {
    match names.len().saturating_sub(shown) {
        0 => names.join(", "),
        more => format!("{} and {more} more", names[..shown].join(", ")),
    }
}
