//! Limits on the size of a text once it is read, shared by all of its documents.
//!
//! A weight is roughly the bytes that something takes on its way into a report, where it may be a
//! change and a line. Two texts at the limit can be compared in less than a gigabyte.

use std::sync::atomic::{AtomicUsize, Ordering};

const LINE_WEIGHT: usize = 512;
/// A map's member is two of these: its key and its value.
pub const VALUE_WEIGHT: usize = LINE_WEIGHT / 2;
const MAX_WEIGHT: usize = 500_000 * LINE_WEIGHT;
const MAX_COPIED: usize = MAX_WEIGHT / 4;

#[derive(Default)]
pub struct Budget {
    built: AtomicUsize,
    copied: AtomicUsize,
}

impl Budget {
    pub(super) fn build(&self, weight: usize) -> Result<(), &'static str> {
        if self.built.fetch_add(weight, Ordering::Relaxed) + weight > MAX_WEIGHT {
            return Err("the text holds too many values: more than make 500,000 lines");
        }
        Ok(())
    }

    pub(super) fn copy(&self, weight: usize) -> Result<(), &'static str> {
        if self.copied.fetch_add(weight, Ordering::Relaxed) + weight > MAX_COPIED {
            return Err("aliases expand to more than 125,000 lines");
        }
        Ok(())
    }
}

/// What a string weighs on top of any value. It is compared by its lines, or as the document that
/// it holds.
pub fn weight_of_string(text: &str) -> usize {
    let count = |byte| text.bytes().filter(|own| *own == byte).count();
    let is_document = text.trim_start().starts_with(['{', '[']);
    let lines = count(b'\n').max(if is_document { count(b',') } else { 0 });
    text.len() + lines * LINE_WEIGHT
}

/// Whether a JSON text would stay within the same limit.
///
/// Punctuation inside its strings counts too, which errs on the safe side.
pub fn json_fits(json: &str) -> bool {
    let weight = |byte| if b"{[,:".contains(&byte) { VALUE_WEIGHT } else { 1 };
    json.bytes().map(weight).sum::<usize>() <= MAX_WEIGHT
}
