//! Where secrets stand in an object.

use crate::object::{items, members, text_of};
use crate::secret::{KnownSecrets, credential_spans, holds_credential, names_credential};
use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::Value;

/// What a value's place says about it.
#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Ordinary,
    /// A CRD's schema, where `password` is a field being described.
    Schema,
    /// Under a key that names a credential. A map there is more often a reference to one.
    Credential,
    /// Under a key such as `secret`, which holds a credential in some charts and a Secret's name in others.
    SecretOrItsName,
    /// A Secret's `data`.
    Encoded,
    /// Secret through and through.
    Sealed,
}

impl Place {
    pub fn of_member(self, parent: &Value, key: &str) -> Self {
        const COPIES_OF_THE_OBJECT: [&str; 4] =
            ["last-applied-configuration", "/last-applied", "kapp.k14s.io/original", "cattle.io/applied"];
        match (self, key) {
            (Self::Schema | Self::Encoded | Self::Sealed, _) => self,
            (_, "openAPIV3Schema") => Self::Schema,
            (_, "data") if parent["kind"] == "Secret" => Self::Encoded,
            (_, "stringData") => Self::Sealed,
            _ if COPIES_OF_THE_OBJECT.iter().any(|ending| key.ends_with(ending)) => Self::Sealed,
            (Self::Credential | Self::SecretOrItsName, "value" | "values" | "key" | "data")
                if parent["name"].is_null() =>
            {
                Self::Credential
            }
            (_, "value")
                if ["name", "key"].iter().any(|label| parent[label].as_str().is_some_and(names_credential)) =>
            {
                Self::Credential
            }
            _ if key.contains("checksum") && key.contains("secret") => Self::Credential,
            _ if names_credential(key) && key.to_lowercase().ends_with("secret") => Self::SecretOrItsName,
            _ if names_credential(key) => Self::Credential,
            _ => Self::Ordinary,
        }
    }

    /// `["--password", "x"]`.
    pub fn of_item(self, list: &[Value], index: usize) -> Self {
        let is_flag = |item: &Value| {
            item.as_str()
                .is_some_and(|text| text.starts_with('-') && !text.contains(['=', ' ']) && names_credential(text))
        };
        let follows_flag = self == Self::Ordinary
            && index > 0
            && is_flag(&list[index - 1])
            && !text_of(&list[index]).starts_with(['-', '$']);
        if follows_flag { Self::Credential } else { self }
    }

    pub fn hides(self, scalar: &Value) -> bool {
        match self {
            Self::Credential | Self::SecretOrItsName => holds_credential(scalar),
            Self::Encoded | Self::Sealed => !scalar.is_null(),
            Self::Ordinary | Self::Schema => false,
        }
    }
}

/// Calls `found` with each scalar of a value, its place, and the key above it.
pub fn scalars<'v>(value: &'v Value, place: Place, key: &'v str, found: &mut impl FnMut(&'v Value, Place, &'v str)) {
    match value {
        _ if place == Place::Schema => {}
        Value::Object(map) => {
            map.iter().for_each(|(key, member)| scalars(member, place.of_member(value, key), key, found))
        }
        Value::Array(list) => {
            list.iter().enumerate().for_each(|(at, item)| scalars(item, place.of_item(list, at), key, found))
        }
        scalar => found(scalar, place, key),
    }
}

/// Adds the secrets in an object or in a chart's values, and the names that are no secret.
pub fn collect_secrets(value: &Value, known: &mut KnownSecrets) {
    scalars(value, Place::Ordinary, "", &mut |scalar, place, key| {
        let text = text_of(scalar);
        match place {
            Place::Encoded => known.add(
                &BASE64_STANDARD.decode(text.replace(['\r', '\n'], "")).unwrap_or_else(|_| text.as_bytes().to_vec()),
            ),
            Place::Sealed if key.contains('/') => {
                collect_secrets(&serde_json::from_str(&text).unwrap_or_default(), known)
            }
            _ if place.hides(scalar) => known.add(text.as_bytes()),
            _ => credential_spans(&text).into_iter().for_each(|span| known.add(text[span].as_bytes())),
        }
    });
    // Elsewhere than in these places, an ordinary-looking field may well hold a secret's value.
    if value["apiVersion"].is_string() {
        let metadata = &value["metadata"];
        let labels = members(&metadata["labels"])
            .filter(|(key, _)| key.starts_with("app.kubernetes.io/") || *key == "helm.sh/chart")
            .map(|(_, label)| label);
        [&metadata["name"], &metadata["namespace"]]
            .into_iter()
            .chain(labels)
            .filter_map(Value::as_str)
            .for_each(|name| known.add_public(name));
        references(value, &mut |name| known.add_name_of_secret(name));
        metadata["name"]
            .as_str()
            .filter(|_| value["kind"] == "Secret")
            .into_iter()
            .for_each(|name| known.add_name_of_secret(name));
    }
}

/// The names by which an object refers to Secrets.
fn references<'v>(value: &'v Value, found: &mut impl FnMut(&'v str)) {
    items(value).iter().for_each(|item| references(item, found));
    for (key, member) in members(value).filter(|(key, _)| *key != "openAPIV3Schema") {
        match key.as_str() {
            "secretName" => member.as_str().into_iter().for_each(&mut *found),
            "secretKeyRef" | "secretRef" => member["name"].as_str().into_iter().for_each(&mut *found),
            _ => references(member, found),
        }
    }
}
