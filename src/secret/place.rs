//! What a value's place in a tree says about it: an object, a chart's values or an embedded file.

use super::forms::urls;
use super::names::{is_owner, is_property, is_structure, place_under};
use super::shape;
use super::syntax::commands;
use crate::object::{FieldPath, Step, items, text_of};
use serde_json::Value;
use std::ops::Range;

/// Annotations in which tools keep a copy of the whole object.
const COPIES_OF_THE_OBJECT: [&str; 4] =
    ["last-applied-configuration", "/last-applied", "kapp.k14s.io/original", "cattle.io/applied"];
/// Members that name the value beside them, as in a container's `env`.
const LABELS: [&str; 4] = ["name", "key", "Name", "Key"];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Place {
    #[default]
    Ordinary,
    /// A CRD's schema, where `password` is a field being described.
    Schema,
    /// Under `uid` or `caBundle`, where a random look means nothing.
    Identifier,
    /// Under `api` or `license`, whose member `key` is a credential.
    KeyOwner,
    /// Under `webhookUrl`, where the path is the credential.
    Webhook,
    /// Under `key` or `auth`: secret if it looks like a credential.
    Doubtful,
    /// Under `username` within `credentials`: the same, but a map there holds credentials again.
    Property,
    /// Under `existingSecret`: secret only if it cannot be a Secret's name.
    NameOfSecret,
    /// Under `secrets`: a list of Secrets' names, or a map of credentials.
    Secrets,
    /// Under `tokens` or `PASSWORD_BACKUP`: secret unless it is a measure or another plain setting.
    Likely,
    /// Under or within `credentials`: the same, but some of its members are only properties.
    Group,
    /// Under `clientSecret`, which holds a credential in some charts and a name in others.
    SecretOrItsName,
    /// Under `password`: secret unless it is a switch, a reference, a path or an address.
    Credential,
    /// Under `checksum/secret`.
    DigestOfSecret,
    /// A Secret's `data`.
    Encoded,
    /// Secret through and through, as a Secret's `stringData` is.
    Sealed,
}

impl Place {
    /// The place at the end of a path. Where the tree lacks it, the path's names alone decide.
    pub fn at(root: &Value, path: &FieldPath) -> Self {
        let (mut place, mut value) = (Self::Ordinary, root);
        for step in &path.0 {
            if let Step::Field(key) = step {
                place = place.of_member(value, key);
            } else if let Some(index) = step.position(items(value)) {
                place = place.of_item(items(value), index);
            }
            value = step.get(value).unwrap_or(&Value::Null);
        }
        place
    }

    pub fn of_member(self, parent: &Value, key: &str) -> Self {
        self.of_key(key, &|name| parent.get(name).map(sibling_text))
    }

    /// The place of a map's member. `sibling` gives the text of the map's other members.
    pub(super) fn of_key<'a>(self, key: &str, sibling: &dyn Fn(&str) -> Option<&'a str>) -> Self {
        let has = |names: &[&str]| names.iter().any(|name| sibling(name).is_some_and(|text| !text.is_empty()));
        if matches!(self, Self::Schema | Self::Encoded | Self::Sealed) {
            return self;
        }
        match key {
            "openAPIV3Schema" => return Self::Schema,
            "data" if sibling("kind") == Some("Secret") => return Self::Encoded,
            "stringData" => return Self::Sealed,
            "binaryData" => return Self::Identifier,
            _ if COPIES_OF_THE_OBJECT.iter().any(|ending| key.ends_with(ending)) => return Self::Sealed,
            "value" | "Value" | "values" => {
                let mut named = LABELS.iter().filter_map(|label| sibling(label)).map(place_under);
                // A selector's `values` are those of a label.
                if let Some(place) = named.find(|place| *place != Self::Ordinary)
                    && !has(&["operator"])
                {
                    return place;
                }
                if matches!(self, Self::Credential | Self::SecretOrItsName | Self::Doubtful | Self::Webhook) {
                    return self;
                }
            }
            // The key of a selector, of a pair, or of an entry in a Secret.
            "key" if has(&["operator", "effect", "value"]) => return Self::Ordinary,
            "key" if ["name", "secretName", "existingSecret", "path"].iter().any(|name| sibling(name).is_some()) => {
                return Self::Doubtful;
            }
            "key" if self == Self::KeyOwner => return Self::Likely,
            "secretKey" if sibling("secretName").or_else(|| sibling("remoteRef")).is_some() => return Self::Doubtful,
            "secret" if has(&["key"]) && sibling("key").is_some_and(shape::is_wordy) => return Self::NameOfSecret,
            "url" if self == Self::Webhook => return self,
            _ => {}
        }
        let named = place_under(key);
        match named {
            _ if self == Self::Identifier && named == Self::Ordinary => self,
            _ if !(self.holds_credentials() || self == Self::Property) || named.holds_credentials() => named,
            Self::NameOfSecret | Self::DigestOfSecret => named,
            Self::Doubtful if key.ends_with("Key") || key.ends_with("Keys") => named,
            _ if is_structure(key) => Self::Ordinary,
            _ if is_property(key) || (is_owner(key) && self != Self::Likely) => Self::Property,
            _ => Self::Group,
        }
    }

    /// Whether the members of a map in this place are credentials.
    pub(super) fn holds_credentials(self) -> bool {
        matches!(self, Self::Credential | Self::SecretOrItsName | Self::Likely | Self::Group | Self::Secrets)
    }

    /// The place of a list's item. A list may be a command line: `["--password", "x"]`.
    pub fn of_item(self, list: &[Value], index: usize) -> Self {
        self.of_argument(index, &|at| list[at].as_str().unwrap_or_default())
    }

    pub(super) fn of_argument<'a>(self, index: usize, word: &dyn Fn(usize) -> &'a str) -> Self {
        if self.holds_credentials() || matches!(self, Self::Schema | Self::Encoded | Self::Sealed) {
            return self;
        }
        commands::argument(index, word).map_or(self, |(place, _)| place)
    }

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
            Self::Webhook => return urls::webhook_secret(whole),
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
        if text.is_empty() || shape::is_switch(text) || shape::is_path(text) || shape::is_public_key(text) {
            return None;
        }
        if shape::is_reference(text) {
            let default = default_of_variable(text)?;
            let start = whole.trim_end().len() - text.len() + default.start;
            return self.secret_part(&text[default.clone()]).map(|_| start..start + default.len());
        }
        if urls::is_url(text) {
            return if self.holds_credentials() { urls::webhook_secret(whole) } else { None };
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

/// A member as `Place::of_key` sees it. What is set but is no string still counts as present.
pub(super) fn sibling_text(member: &Value) -> &str {
    match member {
        Value::String(text) => text,
        Value::Null => "",
        _ => "?",
    }
}

/// The fallback in `${PASSWORD:-fallback}`, or in Spring's `${PASSWORD:fallback}`.
fn default_of_variable(text: &str) -> Option<Range<usize>> {
    let (name, rest) = text.strip_prefix("${")?.strip_suffix('}')?.split_once(':')?;
    // In `${env:NAME}` and `${file:/path}`, the first word says where to look.
    let is_source = name.bytes().all(|byte| byte.is_ascii_alphabetic()) && name.starts_with(char::is_lowercase);
    if (is_source && !rest.starts_with(['-', '='])) || rest.starts_with(['?', '+']) || name.contains('}') {
        return None;
    }
    let default = rest.strip_prefix(['-', '=']).unwrap_or(rest);
    Some(text.len() - 1 - default.len()..text.len() - 1)
}

fn is_evidently_a_name(text: &str) -> bool {
    let endings = ["-tls", "-cert", "-certs", "-ca", "-credentials", "-creds", "-config"];
    shape::is_object_name(text) && endings.iter().any(|ending| text.ends_with(ending))
}

/// Calls `found` with each scalar of a value, its place, and the key above it.
pub fn scalars<'v>(value: &'v Value, place: Place, key: &'v str, found: &mut impl FnMut(&'v Value, Place, &'v str)) {
    match value {
        _ if place == Place::Schema => {}
        Value::Object(map) => {
            for (key, member) in map {
                scalars(member, place.of_member(value, key), key, found);
            }
        }
        Value::Array(list) => {
            for (at, item) in list.iter().enumerate() {
                scalars(item, place.of_item(list, at), key, found);
            }
        }
        scalar => found(scalar, place, key),
    }
}
