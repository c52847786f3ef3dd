//! Masks the values section.
//!
//! What the user gave may reach a Secret in a form that cannot be followed, such as a hash. So it
//! is shown only if it stands readable in the objects anyway.

use super::object::mask_path;
use super::pass::{Pass, mask_keys};
use crate::model::diff::{ListKeys, ValueChange};
use crate::object::{Value, text_of};
use crate::secret::{HIDDEN, HIDDEN_NEW, HIDDEN_OLD, Scrubber};
use std::collections::HashSet;

pub fn mask_values<'a>(
    values: &mut [ValueChange],
    scrubber: &Scrubber,
    objects: impl Iterator<Item = &'a Value>,
) {
    let given = values.iter().flat_map(|value| value.given.iter().cloned()).collect();
    let readable = scrubber.readable_in(given, objects);
    for ValueChange { change, origin, chart_default: _, places, given } in values {
        let unseen: HashSet<String> =
            std::mem::take(given).into_iter().filter(|text| !readable.contains(text)).collect();
        let is_withheld = |text: &str| unseen.contains(text) || scrubber.is_known(text);
        let marks = if change.before.is_some() && change.after.is_some() {
            [HIDDEN_OLD, HIDDEN_NEW]
        } else {
            [HIDDEN; 2]
        };
        let plain = [change.before.clone(), change.after.clone()];
        Pass::new(scrubber, &ListKeys::default()).pair(
            change.before.as_mut(),
            change.after.as_mut(),
            *places,
        );
        for ((side, plain), mark) in
            [&mut change.before, &mut change.after].into_iter().zip(plain).zip(marks)
        {
            if let (Some(side), Some(plain)) = (side, plain) {
                withhold(side, &plain, mark, &is_withheld);
                mask_keys(side, scrubber);
            }
        }
        mask_path(&mut change.path, scrubber);
        if let Some(origin) = origin {
            *origin = scrubber.scrub_sentence(origin);
        }
    }
}

/// Hides the scalars of `masked` by what they were in `plain`, which has the same shape.
fn withhold(masked: &mut Value, plain: &Value, mark: &str, is_withheld: &impl Fn(&str) -> bool) {
    match masked {
        Value::Object(map) => {
            for (key, member) in map.iter_mut() {
                withhold(member, &plain[key], mark, is_withheld);
            }
        }
        Value::Array(list) => {
            for (at, item) in list.iter_mut().enumerate() {
                withhold(item, &plain[at], mark, is_withheld);
            }
        }
        _ if is_too_small_to_matter(plain) || !is_withheld(&text_of(plain)) => {}
        _ => *masked = mark.into(),
    }
}

/// From three digits on, a number may be a PIN as well as a size.
fn is_too_small_to_matter(scalar: &Value) -> bool {
    match scalar {
        Value::String(text) => text.is_empty(),
        Value::Number(number) => number.as_f64().is_some_and(|number| number.abs() < 100.0),
        _ => true,
    }
}
