//! The part of a webhook's address that is its credential.

use super::random::is_hex;
use super::shape::{is_credential_like, is_reference};
use std::ops::Range;

pub fn is_url(text: &str) -> bool {
    let Some((scheme, _)) = text.split_once("://") else { return false };
    let is_scheme = scheme
        .bytes()
        .all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || b"+-:".contains(&byte));
    is_scheme && !text.trim().contains(char::is_whitespace)
}

/// The secret end of a value that is called a webhook.
pub fn webhook_secret(text: &str) -> Option<Range<usize>> {
    let url = text.trim_end();
    match url.split_once("://") {
        Some((_, address)) if is_url(url.trim_start()) => {
            Some(url.len() - secret_path(address)?.len()..url.len())
        }
        _ => is_credential_like(url).then_some(0..text.len()),
    }
}

/// An address from its first generated segment on.
pub fn secret_path(address: &str) -> Option<&str> {
    let (host, path) = address.split_once('/')?;
    if host == "hooks.slack.com" {
        let (_, secret) = path.split_once('/')?;
        return (!secret.is_empty() && !is_reference(secret)).then_some(secret);
    }
    let mut start = 0;
    for segment in path.split(['/', '?', '&', '=', '#']) {
        let is_long_number = segment.len() >= 12 && is_hex(segment);
        if is_long_number || (segment.len() >= 8 && is_credential_like(segment)) {
            return Some(&path[start..]);
        }
        start += segment.len() + 1;
    }
    None
}
