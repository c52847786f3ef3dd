//! Turns a file's bytes into text.

use super::error::Error;
use std::borrow::Cow;

/// UTF-8, or UTF-16 if a byte order mark says so.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, Error> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    // UTF-16 without the mark is valid UTF-8, but full of NULs.
    let mut first_fault = text.find('\0');
    if first_fault.is_none() && is_malformed {
        first_fault = text.find(char::REPLACEMENT_CHARACTER);
    }
    let Some(at) = first_fault else { return Ok(text) };
    let line = text[..at].matches('\n').count() + 1;
    Err(Error::at(line, "the text is not UTF-8; save the file as UTF-8"))
}
