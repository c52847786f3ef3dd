//! Any text loads or is refused, and what loads is printed so that it reads back the same.

#![no_main]

use helm_rdiff::yaml::{self, print};

/// The loader catches its parser's panics, but libFuzzer's hook would abort first.
fn spare_the_parser() {
    let abort = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !panic.location().is_some_and(|place| place.file().contains("libyaml")) {
            abort(panic);
        }
    }));
}

libfuzzer_sys::fuzz_target!(init: spare_the_parser(), |text: &str| {
    let _ = yaml::load_first_with_lines(text);
    let mut values = yaml::load_all(text).unwrap_or_default();
    values.push(helm_rdiff::object::json!({text: [text]}));
    for value in values {
        for printed in [print::document(&value), print::inline(&value)] {
            assert_eq!(yaml::load_first(&printed).as_ref(), Ok(&value), "{printed}");
        }
    }
});
