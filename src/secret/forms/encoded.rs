//! Looks inside base64, to judge it by what it holds.

use crate::secret::Place;
use crate::secret::search::Search;
use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;

/// How pictures, archives and programs start: PNG, JPEG, GIF, icons, gzip, zip and WebAssembly.
const PUBLIC_FILES: [&[u8]; 7] =
    [b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"\0\0\x01\0", b"\x1f\x8b\x08", b"PK\x03\x04", b"\0asm"];
/// How Java's key stores start.
const KEY_STORES: [&[u8]; 2] = [b"\xfe\xed\xfe\xed", b"\xce\xce\xce\xce"];

/// Hides a run that encodes a secret. Returns whether its content settled the matter either way.
pub fn search(search: &mut Search, run: &str) -> bool {
    let Ok(bytes) = BASE64_STANDARD_NO_PAD.decode(run.trim_end_matches('=')) else { return false };
    let is_secret = match (str::from_utf8(&bytes), bytes.as_slice()) {
        (Ok(text), _) if !text.contains(|c: char| c.is_control() && !c.is_whitespace()) => {
            let is_one_word = !text.trim().contains([' ', '\n', '{']);
            let is_login = is_one_word && text.contains(':') && !text.contains("://");
            if !is_login && search.within(text, Place::Ordinary).is_empty() {
                // A lone word may be a password that was encoded for a Secret.
                return !is_one_word;
            }
            true
        }
        // In DER, a private key or a PKCS #12 store opens with a version. A certificate does not.
        (_, [0x30, 0x82, _, _, 0x02, 0x01, ..]) => true,
        (_, [0x30, 0x82, _, _, 0x30, ..]) => false,
        _ if KEY_STORES.iter().any(|opening| bytes.starts_with(opening)) => true,
        _ => return PUBLIC_FILES.iter().any(|opening| bytes.starts_with(opening)),
    };
    if is_secret {
        search.hide(search.span_of(run));
    }
    true
}
