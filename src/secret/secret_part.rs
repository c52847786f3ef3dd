//! Decides how much of a value is secret, given its place.

use super::{Place, addresses, shape};
use crate::object::{Value, text_of};
use std::ops::Range;

impl Place {
    /// Whether the place alone makes a scalar secret, or a part of it.
    pub fn hides(self, scalar: &Value) -> bool {
        match scalar {
            Value::Null => false,
            _ => self.secret_part(&text_of(scalar)).is_some(),
        }
    }

    /// The part of a text that is secret for standing here.
    pub(super) fn secret_part(self, whole: &str) -> Option<Range<usize>> {
        match self {
            Self::Ordinary | Self::Schema | Self::Identifier | Self::KeyOwner => return None,
            Self::Encoded | Self::Sealed => return Some(0..whole.len()),
            Self::Webhook => return addresses::webhook_secret(whole),
            _ => {}
        }
        let mut text = whole.trim();
        let mut start = 0;
        if let Some((scheme, rest)) = whole.trim_start().split_once(' ')
            && shape::is_scheme(scheme.trim_end_matches('\\'))
        {
            text = rest.trim();
            start = whole.trim_end().len() - text.len();
        }
        if text.is_empty()
            || shape::is_switch(text)
            || shape::is_path(text)
            || shape::is_public_key(text)
        {
            return None;
        }
        if shape::is_reference(text) {
            let default = default_of_variable(text)?;
            let start = whole.trim_end().len() - text.len() + default.start;
            return self.secret_part(&text[default.clone()]).map(|_| start..start + default.len());
        }
        if addresses::is_url(text) {
            return if self.holds_credentials() { addresses::webhook_secret(whole) } else { None };
        }
        let is_secret = match self {
            Self::Doubtful | Self::Property => shape::is_credential_like(text),
            Self::NameOfSecret => !shape::is_object_name(text) && shape::is_credential_like(text),
            Self::Secrets => !shape::is_object_name(text),
            Self::SecretOrItsName => !is_evidently_a_name(text),
            Self::Likely | Self::Group => !shape::is_measure(text) && !shape::is_address(text),
            _ => true,
        };
        is_secret.then_some(start..whole.len())
    }
}

/// The fallback in `${PASSWORD:-fallback}`, or in Spring's `${PASSWORD:fallback}`.
fn default_of_variable(text: &str) -> Option<Range<usize>> {
    let (name, rest) = text.strip_prefix("${")?.strip_suffix('}')?.split_once(':')?;
    // In `${env:NAME}` and `${file:/path}`, the first word says where to look.
    let is_source =
        name.bytes().all(|byte| byte.is_ascii_alphabetic()) && name.starts_with(char::is_lowercase);
    if (is_source && !rest.starts_with(['-', '=']))
        || rest.starts_with(['?', '+'])
        || name.contains('}')
    {
        return None;
    }
    let default = rest.strip_prefix(['-', '=']).unwrap_or(rest);
    Some(text.len() - 1 - default.len()..text.len() - 1)
}

fn is_evidently_a_name(text: &str) -> bool {
    let endings = ["-tls", "-cert", "-certs", "-ca", "-credentials", "-creds", "-config"];
    shape::is_object_name(text) && endings.iter().any(|ending| text.ends_with(ending))
}
