//! Takes out of a run's releases the caveats that several of them share, to say each once.

use crate::output::wording::{count, sentence};
use crate::report::plan::Report;
use std::collections::BTreeMap;

/// The shared sentences, each with the number of its releases.
pub fn take_shared(reports: &mut [Report]) -> Vec<String> {
    let mut sharers: BTreeMap<String, usize> = BTreeMap::new();
    for report in reports.iter() {
        let unchecked = report.unchecked.as_deref().map(without_counts);
        for caveat in report.warnings.iter().cloned().chain(unchecked) {
            *sharers.entry(caveat).or_default() += 1;
        }
    }
    sharers.retain(|_, releases| *releases > 1);
    for report in reports {
        report.warnings.retain(|warning| !sharers.contains_key(warning));
        report.unchecked.take_if(|unchecked| sharers.contains_key(&without_counts(unchecked)));
    }
    let line = |(caveat, releases): (String, usize)| {
        sentence(&format!("For {}: {caveat}", count(releases, "release")))
    };
    sharers.into_iter().map(line).collect()
}

/// `3 writes` and `1 write` both become `some writes`.
fn without_counts(caveat: &str) -> String {
    let (mut words, mut follows_number) = (Vec::new(), false);
    for word in caveat.split(' ') {
        let is_number = word.starts_with(|c: char| c.is_ascii_digit());
        words.push(match (is_number, follows_number) {
            (true, _) => "some".to_owned(),
            (_, true) => format!("{}s", word.trim_end_matches('s')),
            _ => word.to_owned(),
        });
        follows_number = is_number;
    }
    words.join(" ")
}
