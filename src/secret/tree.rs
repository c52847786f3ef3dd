//! Works out a value's place in a tree: an object, a chart's values or an embedded file.

use super::arguments::argument;
use super::names::{is_owner, is_property, is_structure, place_under};
use super::{Place, shape};
use crate::object::{FieldPath, PathStep, Value, items};

/// Annotations in which tools keep a copy of the whole object.
const COPIES_OF_THE_OBJECT: [&str; 4] =
    ["last-applied-configuration", "/last-applied", "kapp.k14s.io/original", "cattle.io/applied"];
/// Members that name the value beside them, as in a container's `env`.
const LABELS: [&str; 4] = ["name", "key", "Name", "Key"];

impl Place {
    /// The place at the end of a path. Where the tree lacks it, the path's names alone decide.
    pub fn at(root: &Value, path: &FieldPath) -> Self {
        let (mut place, mut value) = (Self::Ordinary, root);
        for step in &path.0 {
            if let PathStep::Field(key) = step {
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
        let has = |names: &[&str]| {
            names.iter().any(|name| sibling(name).is_some_and(|text| !text.is_empty()))
        };
        if matches!(self, Self::Schema | Self::Encoded | Self::Sealed) {
            return self;
        }
        match key {
            "openAPIV3Schema" => return Self::Schema,
            "data" if sibling("kind") == Some("Secret") => return Self::Encoded,
            "stringData" => return Self::Sealed,
            "binaryData" => return Self::Identifier,
            _ if COPIES_OF_THE_OBJECT.iter().any(|ending| key.ends_with(ending)) => {
                return Self::Sealed;
            }
            "value" | "Value" | "values" => {
                let mut named = LABELS.iter().filter_map(|label| sibling(label)).map(place_under);
                // A selector's `values` are those of a label.
                if let Some(place) = named.find(|place| *place != Self::Ordinary)
                    && !has(&["operator"])
                {
                    return place;
                }
                if matches!(
                    self,
                    Self::Credential | Self::SecretOrItsName | Self::Doubtful | Self::Webhook
                ) {
                    return self;
                }
            }
            // The key of a selector, of a pair, or of an entry in a Secret.
            "key" if has(&["operator", "effect", "value"]) => return Self::Ordinary,
            "key"
                if ["name", "secretName", "existingSecret", "path"]
                    .iter()
                    .any(|name| sibling(name).is_some()) =>
            {
                return Self::Doubtful;
            }
            "key" if self == Self::KeyOwner => return Self::Likely,
            "secretKey" if sibling("secretName").or_else(|| sibling("remoteRef")).is_some() => {
                return Self::Doubtful;
            }
            "secret" if has(&["key"]) && sibling("key").is_some_and(shape::is_wordy) => {
                return Self::NameOfSecret;
            }
            "url" if self == Self::Webhook => return self,
            _ => {}
        }
        let named = place_under(key);
        match named {
            _ if self == Self::Identifier && named == Self::Ordinary => self,
            _ if !(self.holds_credentials() || self == Self::Property)
                || named.holds_credentials() =>
            {
                named
            }
            Self::NameOfSecret | Self::DigestOfSecret => named,
            Self::Doubtful if key.ends_with("Key") || key.ends_with("Keys") => named,
            _ if is_structure(key) => Self::Ordinary,
            _ if is_property(key) || (is_owner(key) && self != Self::Likely) => Self::Property,
            _ => Self::Group,
        }
    }

    /// The place of a list's item. A list may be a command line: `["--password", "x"]`.
    pub fn of_item(self, list: &[Value], index: usize) -> Self {
        self.of_argument(index, &|at| list[at].as_str().unwrap_or_default())
    }

    pub(super) fn of_argument<'a>(self, index: usize, word: &dyn Fn(usize) -> &'a str) -> Self {
        if self.holds_credentials() || matches!(self, Self::Schema | Self::Encoded | Self::Sealed) {
            return self;
        }
        argument(index, word).map_or(self, |(place, _)| place)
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

/// Calls `found` with each scalar of a value, its place, and the key above it.
pub fn scalars<'v>(
    value: &'v Value,
    place: Place,
    key: &'v str,
    found: &mut impl FnMut(&'v Value, Place, &'v str),
) {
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
