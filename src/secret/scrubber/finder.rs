//! Searches a text for many strings at once, in time that does not grow with their number.
//!
//! Each string is known by one piece of it, its anchor, and the text is looked up window by window.
//! An Aho-Corasick automaton takes kilobytes for each secret, and longer to build than to use.

use fixedbitset::FixedBitSet;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;

/// An anchor's width is a power of two up to this, so that a text is gone through only a few times.
const WIDEST: usize = 32;
/// About one window in this many passes the filter by chance.
const FILTER_BITS_PER_ANCHOR: usize = 64;

pub struct Finder(Vec<Anchors>);

/// The strings whose anchors have one width.
struct Anchors {
    width: usize,
    /// Rules out most windows before they are looked up.
    filter: FixedBitSet,
    /// For each anchor, the strings that hold it, and at which offset.
    owners: HashMap<Box<[u8]>, Vec<(String, usize)>>,
}

impl Finder {
    pub fn new(strings: BTreeSet<String>) -> Self {
        let mut by_width: BTreeMap<usize, Vec<String>> = BTreeMap::new();
        for string in strings.into_iter().filter(|string| !string.is_empty()) {
            by_width.entry(1 << string.len().min(WIDEST).ilog2()).or_default().push(string);
        }
        Self(by_width.into_iter().map(|(width, strings)| Anchors::new(width, strings)).collect())
    }

    /// Every occurrence, in no order. They may overlap.
    pub fn find(&self, text: &str) -> Vec<Range<usize>> {
        let mut spans = Vec::new();
        for anchors in &self.0 {
            anchors.find(text.as_bytes(), &mut spans);
        }
        spans
    }
}

impl Anchors {
    fn new(width: usize, strings: Vec<String>) -> Self {
        let bits = (strings.len().max(64) * FILTER_BITS_PER_ANCHOR).next_power_of_two();
        let mut anchors =
            Self { width, filter: FixedBitSet::with_capacity(bits), owners: HashMap::new() };
        for string in strings {
            // Secrets often start alike. The least shared anchor leaves the fewest to compare.
            let window = |offset: usize| &string.as_bytes()[offset..offset + width];
            let sharers = |offset: &usize| anchors.owners.get(window(*offset)).map_or(0, Vec::len);
            let offsets = 0..=string.len() - width;
            let unshared = offsets.clone().find(|offset| sharers(offset) == 0);
            let offset = unshared.or_else(|| offsets.min_by_key(sharers)).unwrap_or_default();
            let anchor = Box::from(window(offset));
            anchors.filter.insert(anchors.bit_of(&anchor));
            anchors
                .owners
                .entry(anchor)
                .or_insert_with(|| Vec::with_capacity(1))
                .push((string, offset));
        }
        anchors
    }

    /// Fibonacci hashing of the window's first bytes.
    fn bit_of(&self, window: &[u8]) -> usize {
        let start = match window.first_chunk() {
            Some(bytes) => u64::from_le_bytes(*bytes),
            None => window.iter().fold(0, |start, byte| start << 8 | u64::from(*byte)),
        };
        (start.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - self.filter.len().ilog2())) as usize
    }

    fn find(&self, text: &[u8], spans: &mut Vec<Range<usize>>) {
        for (at, window) in text.windows(self.width).enumerate() {
            if !self.filter.contains(self.bit_of(window)) {
                continue;
            }
            for (string, offset) in self.owners.get(window).into_iter().flatten() {
                if let Some(start) = at.checked_sub(*offset)
                    && text[start..].starts_with(string.as_bytes())
                {
                    spans.push(start..start + string.len());
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_finds_what_a_plain_search_finds() {
        let mut dice = fastrand::Rng::with_seed(1);
        let mut word = |length| (0..length).map(|_| ['a', 'b', 'é'][dice.usize(..3)]).collect();
        let text: String = word(3000);
        let pieces = (0..80).map(|length| text.chars().skip(7 * length).take(length).collect());
        let strings: BTreeSet<String> = (1..400).map(|nth| word(nth % 12)).chain(pieces).collect();

        let mut expected = Vec::new();
        for (at, _) in text.char_indices() {
            let here = strings.iter().filter(|own| !own.is_empty() && text[at..].starts_with(*own));
            expected.extend(here.map(|own| at..at + own.len()));
        }
        let mut found = Finder::new(strings).find(&text);
        found.sort_by_key(|span| (span.start, span.end));
        assert_eq!(found, expected);
    }
}
