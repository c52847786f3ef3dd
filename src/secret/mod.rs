//! The one classifier of secrets, for objects, values and messages.
//!
//! A value is secret by any of four signs:
//!
//! - where it goes: `tree` walks a tree, and knows a Secret's data;
//! - where it came from: callers tell `known` of what was decrypted;
//! - what it is called: `names` reads a name, and `syntax` finds names inside a text;
//! - what it looks like: `forms`.
//!
//! `shape` tells the settings apart that stand under a credential's name. `known` gathers every
//! secret of a run, and `scrubber` finds them wherever else they land.

mod addresses;
mod arguments;
mod forms;
mod known;
mod names;
mod place;
mod random;
mod scrubber;
mod search;
mod secret_part;
mod shape;
mod sides;
mod syntax;
mod text;
mod tree;
mod vocabulary;

pub use known::KnownSecrets;
pub use place::Place;
pub use scrubber::Scrubber;
pub use sides::mask_sides;
pub use tree::scalars;

use std::ops::Range;

/// What stands in for a secret. Where one changes, the two sides get the other two marks.
pub const HIDDEN: &str = "(hidden)";
pub const HIDDEN_OLD: &str = "(hidden: old value)";
pub const HIDDEN_NEW: &str = "(hidden: new value)";

/// Sorts spans, and joins those that touch or overlap.
pub fn merge_spans(mut spans: Vec<Range<usize>>) -> Vec<Range<usize>> {
    spans.sort_by_key(|span| span.start);
    let mut merged: Vec<Range<usize>> = Vec::new();
    for span in spans {
        match merged.last_mut() {
            Some(last) if span.start <= last.end => last.end = last.end.max(span.end),
            _ => merged.push(span),
        }
    }
    merged
}

/// Replaces each span of `text`, overlapping ones as one, with the mark for what stood there.
pub fn replace_spans(
    text: &str,
    spans: Vec<Range<usize>>,
    mark: impl Fn(&str) -> &'static str,
) -> String {
    let mut out = String::new();
    let mut done = 0;
    for span in merge_spans(spans) {
        out.push_str(&text[done..span.start]);
        done = span.end;
        out.push_str(mark(&text[span]));
    }
    out + &text[done..]
}
