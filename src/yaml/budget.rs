//! Limits on the memory that a text may take once it is read, shared by all of its documents.

use std::sync::atomic::{AtomicUsize, Ordering};

/// Roughly the bytes that any value takes.
pub const VALUE_WEIGHT: usize = 128;
/// What a map of Helm's values takes once it carries their origins.
const TRACED_MAP_WEIGHT: usize = 600;
/// What a line takes on top if it changes: as a change, with its path, and in the report.
const LINE_WEIGHT: usize = 512;
/// The first levels of a path are within `LINE_WEIGHT`.
const SHALLOW: usize = 6;
const LEVEL_WEIGHT: usize = 48;
/// About two million values, or 300,000 lines of a manifest. Two such manifests can be compared in
/// less than a gigabyte.
const MAX_WEIGHT: usize = 256 << 20;
const MAX_COPIED: usize = 64 << 20;
/// A report makes many copies of a changed string. The API server takes no request of 3 MiB.
const LONGEST_IN_REPORT: usize = 8 << 20;

#[derive(Default)]
pub struct Budget {
    built: AtomicUsize,
    copied: AtomicUsize,
    is_for_report: bool,
}

impl Budget {
    /// For a text of which every line may end up in a report.
    pub fn for_report() -> Self {
        Self { is_for_report: true, ..Self::default() }
    }

    pub(super) fn build(&self, weight: usize) -> Result<(), &'static str> {
        if self.built.fetch_add(weight, Ordering::Relaxed) + weight > MAX_WEIGHT {
            return Err("the text holds too many values or lines: they would take over 256 MiB");
        }
        Ok(())
    }

    pub(super) fn copy(&self, weight: usize) -> Result<(), &'static str> {
        if self.copied.fetch_add(weight, Ordering::Relaxed) + weight > MAX_COPIED {
            return Err("aliases expand to more than 64 MiB");
        }
        Ok(())
    }

    /// What a map's member or a list's item weighs beside its key and its value.
    pub(super) fn weight_of_line(&self, depth: usize) -> usize {
        if !self.is_for_report {
            return 0;
        }
        LINE_WEIGHT + depth.saturating_sub(SHALLOW) * LEVEL_WEIGHT
    }

    /// A string is compared by its lines or as the document that it holds, and any setting in it
    /// may be masked.
    pub(super) fn weight_of_scalar(&self, text: &str) -> Result<usize, &'static str> {
        let weight = VALUE_WEIGHT + text.len();
        if !self.is_for_report {
            return Ok(weight);
        }
        if text.len() > LONGEST_IN_REPORT {
            return Err("a string is longer than 8 MiB, far more than a cluster stores");
        }
        let (mut newlines, mut commas, mut assignments) = (0, 0, 0);
        for byte in text.bytes() {
            newlines += usize::from(byte == b'\n');
            commas += usize::from(byte == b',');
            assignments += usize::from(byte == b':' || byte == b'=');
        }
        let is_document = text.trim_start().starts_with(['{', '[']);
        let lines = if is_document { newlines.max(commas) } else { newlines };
        Ok(weight + lines * (LINE_WEIGHT + VALUE_WEIGHT) + (commas + assignments) * LINE_WEIGHT / 2)
    }
}

/// Whether the JSON of Helm's values would stay within the same limit.
///
/// Punctuation inside its strings counts too, which errs on the safe side.
pub fn json_fits(json: &str) -> bool {
    let weight = |byte| match byte {
        b'{' => TRACED_MAP_WEIGHT,
        b',' | b':' | b'[' => VALUE_WEIGHT,
        _ => 1,
    };
    json.bytes().map(weight).sum::<usize>() <= MAX_WEIGHT
}
