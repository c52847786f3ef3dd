//! Limits on the memory that a text may take once it is read, shared by all of its documents.

use std::sync::atomic::{AtomicUsize, Ordering};

/// Roughly the bytes that any value takes, and what a map takes on top.
pub const VALUE_WEIGHT: usize = 128;
pub const MAP_WEIGHT: usize = 600;
/// About two million values, far more than fit in a release record.
const MAX_WEIGHT: usize = 256 << 20;
const MAX_COPIED: usize = 64 << 20;

#[derive(Default)]
pub struct Budget {
    built: AtomicUsize,
    copied: AtomicUsize,
}

impl Budget {
    pub(super) fn build(&self, weight: usize) -> Result<(), &'static str> {
        if self.built.fetch_add(weight, Ordering::Relaxed) + weight > MAX_WEIGHT {
            return Err("the text holds too many values: over 256 MiB once read");
        }
        Ok(())
    }

    pub(super) fn copy(&self, weight: usize) -> Result<(), &'static str> {
        if self.copied.fetch_add(weight, Ordering::Relaxed) + weight > MAX_COPIED {
            return Err("aliases expand to more than 64 MiB");
        }
        Ok(())
    }
}

/// Whether a JSON text would stay within the same limit.
///
/// Punctuation inside its strings counts too, which errs on the safe side.
pub fn json_fits(json: &str) -> bool {
    let weight = |byte| match byte {
        b'{' => MAP_WEIGHT,
        b',' | b':' | b'[' => VALUE_WEIGHT,
        _ => 1,
    };
    json.bytes().map(weight).sum::<usize>() <= MAX_WEIGHT
}
