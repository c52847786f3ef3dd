//! Finds the secrets that one text shows by itself: by its place, by names in it and by forms.

use super::{Place, forms, syntax};
use std::ops::Range;

/// How deep a text may lie within others, quoted or encoded, and still be read as a document.
const DEEPEST: usize = 4;

/// A secret in a text.
pub struct Found {
    pub span: Range<usize>,
    /// What made it one. A secret known by its form has the place `Credential`.
    pub place: Place,
}

/// A text that is being searched, and what has been found in it.
pub struct Search<'a> {
    pub text: &'a str,
    pub found: Vec<Found>,
    depth: usize,
}

pub fn secrets_in(text: &str, place: Place) -> Vec<Found> {
    Search::run(text, place, 0)
}

/// Only those that show by their form.
pub fn forms_in(text: &str) -> Vec<Found> {
    let mut search = Search { text, found: Vec::new(), depth: 0 };
    forms::search(&mut search, Place::Ordinary);
    search.found
}

impl<'a> Search<'a> {
    fn run(text: &'a str, place: Place, depth: usize) -> Vec<Found> {
        let mut search = Self { text, found: Vec::new(), depth };
        let is_whole = search.judge(0..text.len(), place) && search.found[0].span.len() == text.len();
        if !is_whole && place != Place::Schema && text.len() >= 6 {
            syntax::search(&mut search);
            forms::search(&mut search, place);
        }
        search.found
    }

    /// The secrets of a text that stands within this one.
    pub fn within(&self, inner: &str, place: Place) -> Vec<Found> {
        if self.depth < DEEPEST {
            return Search::run(inner, place, self.depth + 1);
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
