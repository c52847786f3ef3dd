//! Keys and certificates between `-----BEGIN` and `-----END`.

use crate::secret::search::Search;
use std::ops::Range;

const BEGIN: &str = "-----BEGIN ";
const END: &str = "-----END";

/// Hides the body of each private key, and returns the other blocks, which are public.
pub fn search(search: &mut Search) -> Vec<Range<usize>> {
    let mut public = Vec::new();
    for block in search.text.split(BEGIN).skip(1) {
        let Some((label, rest)) = block.split_once("-----") else { continue };
        let closed = rest.split_once(END).map(|(body, _)| body);
        if label.contains("PRIVATE")
            || (label.to_uppercase().contains("KEY") && !label.contains("PUBLIC"))
        {
            search.hide(search.span_of(closed.unwrap_or(rest).trim()));
        } else if let Some(body) = closed {
            public.push(search.span_of(body));
        }
    }
    public
}
