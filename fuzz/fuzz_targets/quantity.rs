//! A quantity's stored spelling has the same value.

#![no_main]

use helm_rdiff::object::quantity::Quantity;

libfuzzer_sys::fuzz_target!(|text: &str| {
    for quantity in
        Quantity::parse(text).into_iter().flat_map(|exact| [exact, exact.rounded_to_milli()])
    {
        let stored = quantity.canonical();
        assert_eq!(
            Quantity::parse(&stored).map(|read| read.nanos),
            Some(quantity.nanos),
            "{stored}"
        );
    }
});
