//! Finds the secrets that one text shows by itself: by its place, by names in it and by forms.

use super::search::{Found, Search};
use super::{Place, forms, syntax};

pub fn secrets_in(text: &str, place: Place) -> Vec<Found> {
    Search::new(text, read).run(place)
}

/// Only those that show by their form. What is encoded in the text is still read in every way.
pub fn forms_in(text: &str) -> Vec<Found> {
    let mut search = Search::new(text, read);
    forms::search(&mut search, Place::Ordinary);
    search.found
}

fn read(search: &mut Search, place: Place) {
    let length = search.text.len();
    let is_whole = search.judge(0..length, place) && search.found[0].span.len() == length;
    if !is_whole && place != Place::Schema && length >= 6 {
        syntax::search(search);
        forms::search(search, place);
    }
}
