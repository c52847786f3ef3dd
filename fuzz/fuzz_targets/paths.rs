//! A field path reads back from its text form, and any ignore rule can be tried on it.

#![no_main]

use helm_rdiff::object::{FieldPath, ObjectRef, PathPattern};
use helm_rdiff::report::ignore::{Field, Rule};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (rule, path) = text.split_once('\n').unwrap_or((text, text));
    let path: FieldPath = path.parse().unwrap_or_default();
    assert_eq!(path.to_string().parse().as_ref(), Ok(&path));
    let mut value = helm_rdiff::object::json!({"a": [{"b": 1}, 2]});
    path.put(&mut value, Some(true.into()));
    if let Ok(pattern) = rule.parse::<PathPattern>() {
        assert_eq!(pattern.to_string().parse().as_ref(), Ok(&pattern));
    }
    if let Ok(rule) = rule.parse::<Rule>() {
        let object = ObjectRef { name: text.into(), ..ObjectRef::default() };
        rule.matches(&Field {
            object: &object,
            path: &path,
            forms: &[&value],
            manager: Some(text),
        });
    }
});
