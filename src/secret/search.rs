//! One text under search, to which each reader adds what it finds.

use super::Place;
use std::ops::Range;

/// How deep a text may lie within others, quoted or encoded, and still be read as a document.
const DEEPEST: usize = 4;

/// A secret in a text.
pub struct Found {
    pub span: Range<usize>,
    /// What made it one. A secret known by its form has the place `Credential`.
    pub place: Place,
}

/// Adds what a text in a place shows to its search.
type Read = fn(&mut Search, Place);

/// A text that is being searched, and what has been found in it.
pub struct Search<'a> {
    pub text: &'a str,
    pub found: Vec<Found>,
    depth: usize,
    read: Read,
}

impl<'a> Search<'a> {
    /// `read` is also given the texts that stand within this one.
    pub fn new(text: &'a str, read: Read) -> Self {
        Self { text, found: Vec::new(), depth: 0, read }
    }

    pub fn run(mut self, place: Place) -> Vec<Found> {
        (self.read)(&mut self, place);
        self.found
    }

    /// The secrets of a text that stands within this one.
    pub fn within(&self, inner: &str, place: Place) -> Vec<Found> {
        if self.depth < DEEPEST {
            return Search { depth: self.depth + 1, ..Search::new(inner, self.read) }.run(place);
        }
        Vec::from_iter(place.secret_part(inner).map(|span| Found { span, place }))
    }

    /// Records the value at `span` if its place makes it secret, and says whether it did.
    pub fn judge(&mut self, span: Range<usize>, place: Place) -> bool {
        let Some(part) = place.secret_part(&self.text[span.clone()]) else { return false };
        self.found.push(Found { span: span.start + part.start..span.start + part.end, place });
        true
    }

    /// Records a secret that is known by its form.
    pub fn hide(&mut self, span: Range<usize>) {
        if !span.is_empty() {
            self.found.push(Found { span, place: Place::Credential });
        }
    }

    /// Where a slice of the text lies in it.
    pub fn span_of(&self, slice: &str) -> Range<usize> {
        let start = slice.as_ptr().addr() - self.text.as_ptr().addr();
        start..start + slice.len()
    }
}
