//! Field sets read from any JSON obey the laws of sets.

#![no_main]

use helm_rdiff::model::{field_set::FieldSet, schema::Shape};
use helm_rdiff::object::Value;

libfuzzer_sys::fuzz_target!(|json: &[u8]| {
    let Ok(value) = serde_json::from_slice::<Value>(json) else { return };
    let (left, right) = (FieldSet::parse(&value), FieldSet::parse(&value["f:a"]));
    assert!(left.minus(&left).is_empty());
    assert_eq!(left.intersection(&right), right.intersection(&left));
    assert_eq!(left.minus(&right).union(&left.intersection(&right)), left);
    left.removed_from(&value, Shape::schemaless());
    FieldSet::of_value(&value, Shape::schemaless());
});
