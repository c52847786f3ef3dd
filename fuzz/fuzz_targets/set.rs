//! Any argument to `--set` and its kin is applied or refused, also over values that are there
//! already.

#![no_main]

use helm_rdiff::model::helm_behaviour::HelmBehaviour;
use helm_rdiff::values::{Arguments, SetKind};

libfuzzer_sys::fuzz_target!(|text: &str| {
    for (kind, major) in
        [(SetKind::Typed, 3), (SetKind::Json, 4), (SetKind::File, 4), (SetKind::Literal, 3)]
    {
        let flags = text.splitn(2, '\n').map(|argument| (kind, argument.to_owned())).collect();
        let texts =
            text.split([',', '=', '\n']).map(|name| (name.to_owned(), name.to_owned())).collect();
        let arguments = Arguments { flags, texts, ..Arguments::default() };
        if let Ok(given) =
            arguments.combine(&HelmBehaviour::of(&semver::Version::new(major, 19, 0)))
        {
            given.values.value();
        }
    }
});
