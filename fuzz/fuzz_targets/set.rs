//! Any argument to `--set` and its kin is applied or refused, also over values that are there already.

#![no_main]

use helm_rdiff_fuzz::values::origin::{SetKind, Source};
use helm_rdiff_fuzz::values::{rules::Rules, set, tree::Table};

libfuzzer_sys::fuzz_target!(|text: &str| {
    for (kind, major) in [(SetKind::Typed, 3), (SetKind::Json, 4), (SetKind::File, 4), (SetKind::Literal, 3)] {
        let (values, rules) = (Table::default(), Rules::of(&semver::Version::new(major, 19, 0)));
        for argument in text.splitn(2, '\n') {
            let _ = set::apply(kind, argument, &Source::Stored.into(), &values, &rules, &|name| Some(name.into()));
        }
        values.value();
    }
});
