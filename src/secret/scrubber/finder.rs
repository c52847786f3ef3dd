//! Searches a text for many strings at once, in time that does not grow with their number.

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

/// An automaton takes many times the memory of its patterns, so it holds only this much of each.
const ANCHOR: usize = 32;

pub struct Finder {
    anchors: Option<AhoCorasick>,
    /// For each anchor, the strings that hold it, and at which offset.
    owners: Vec<Vec<(String, usize)>>,
}

impl Finder {
    pub fn new(strings: BTreeSet<String>) -> Self {
        let mut numbers: HashMap<Vec<u8>, usize> = HashMap::new();
        let mut anchors = Vec::new();
        let mut owners: Vec<Vec<(String, usize)>> = Vec::new();
        for string in strings.into_iter().filter(|string| !string.is_empty()) {
            let length = string.len().min(ANCHOR);
            let last = string.len() - length;
            let window = |offset: usize| &string.as_bytes()[offset..offset + length];
            // Files often start alike. An anchor that is not shared leaves one string to compare.
            let mut offsets = (0..last).step_by(ANCHOR);
            let offset =
                offsets.find(|offset| !numbers.contains_key(window(*offset))).unwrap_or(last);
            let number = *numbers.entry(window(offset).to_vec()).or_insert(owners.len());
            if number == owners.len() {
                anchors.push(window(offset).to_vec());
                owners.push(Vec::new());
            }
            owners[number].push((string, offset));
        }
        if anchors.is_empty() {
            return Self { anchors: None, owners };
        }
        let compact =
            AhoCorasick::builder().kind(Some(AhoCorasickKind::ContiguousNFA)).build(&anchors);
        let built = compact.or_else(|_| AhoCorasick::new(&anchors));
        let anchors =
            built.unwrap_or_else(|error| unreachable!("memory runs out before states do: {error}"));
        Self { anchors: Some(anchors), owners }
    }

    pub fn find(&self, text: &str) -> Vec<Range<usize>> {
        let mut spans = Vec::new();
        let Some(anchors) = &self.anchors else { return spans };
        for anchor in anchors.find_overlapping_iter(text) {
            for (string, offset) in &self.owners[anchor.pattern().as_usize()] {
                if let Some(start) = anchor.start().checked_sub(*offset)
                    && text.as_bytes()[start..].starts_with(string.as_bytes())
                {
                    spans.push(start..start + string.len());
                }
            }
        }
        spans
    }
}
