//! Recognises secrets: by the name that they stand under, by their form, and by their value.

mod known;
mod names;
mod patterns;
mod place;

pub use known::{KnownSecrets, Scrubber};
pub use names::{holds_credential, names_credential};
pub use patterns::credential_spans;
pub use place::{Place, collect_secrets, scalars};

use std::ops::Range;

/// What stands in for a secret. Where one changes, the two sides get the other two marks.
pub const HIDDEN: &str = "(hidden)";
pub const HIDDEN_OLD: &str = "(hidden: old value)";
pub const HIDDEN_NEW: &str = "(hidden: new value)";

/// Replaces each span of `text`, overlapping ones as one, with the mark chosen for what stood there.
pub fn replace_spans(text: &str, mut spans: Vec<Range<usize>>, mark: impl Fn(&str) -> &'static str) -> String {
    spans.sort_by_key(|span| span.start);
    spans.dedup_by(|next, kept| {
        let overlaps = next.start <= kept.end;
        if overlaps {
            kept.end = kept.end.max(next.end);
        }
        overlaps
    });
    let (mut out, mut done) = (String::new(), 0);
    for span in spans {
        out.extend([&text[done..span.start], mark(&text[span.clone()])]);
        done = span.end;
    }
    out + &text[done..]
}
