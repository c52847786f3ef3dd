//! Gathers the secret values of a run, so that they can be followed wherever else they land.

use super::names::{is_owner, is_property, place_under};
use super::text::secrets_in;
use super::{Place, scalars, shape};
use crate::object::{Value, items, members, text_of};
use base64::{Engine, prelude::BASE64_STANDARD};
use std::collections::{BTreeSet, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

/// A shorter text is searched about as fast as it is looked up.
const LONG: usize = 200;

/// Following one takes over a kilobyte, and a release's record has no room for this many.
const MOST_FOLLOWED: usize = 100_000;

/// The secret values in play, and the public names that must not be mistaken for them.
#[derive(Clone, Default)]
pub struct KnownSecrets {
    /// Followed if they are distinctive. A Secret also holds user names and settings.
    pub(super) values: BTreeSet<Vec<u8>>,
    /// Those among them that are surely credentials, and so are followed even if short.
    pub(super) credentials: BTreeSet<String>,
    /// The other entries of Secrets, which are hidden only where a message quotes them.
    pub(super) settings: BTreeSet<String>,
    pub(super) public: BTreeSet<String>,
    pub(super) names_of_secrets: BTreeSet<String>,
    /// The values that were decrypted, as trees.
    decrypted: Vec<Value>,
    /// Hashes of the long texts that were searched. Most stand in several forms of an object.
    searched: HashSet<u64>,
}

impl KnownSecrets {
    pub fn are_too_many(&self) -> bool {
        self.values.len() > MOST_FOLLOWED
    }

    /// Adds a secret value, and the credentials inside it if it is a file.
    fn add(&mut self, value: &[u8]) {
        self.add_whole(value);
        if let Ok(text) = str::from_utf8(value) {
            self.add_text(text);
        }
    }

    pub fn add_credential(&mut self, text: &str) {
        self.add(text.as_bytes());
        self.credentials.insert(text.trim().to_owned());
    }

    /// Adds the credentials that a text shows, such as a file that cannot be parsed.
    pub fn add_text(&mut self, text: &str) {
        self.add_found_in(text, Place::Ordinary);
    }

    /// Adds the secrets among a chart's values, or in any other tree.
    pub fn add_values(&mut self, values: &Value) {
        scalars(values, Place::Ordinary, "", &mut |scalar, place, key| {
            self.add_scalar(scalar, place, key)
        });
    }

    /// Adds values that were kept encrypted, all of which are secret.
    pub fn add_decrypted(&mut self, values: &Value) {
        self.add_values(values);
        self.add_every_scalar(values);
        self.decrypted.push(values.clone());
    }

    /// Adds a record's values. What it has under the keys of values that were added as decrypted
    /// was most likely decrypted too.
    pub fn add_recorded(&mut self, config: &Value) {
        self.add_values(config);
        let decrypted = std::mem::take(&mut self.decrypted);
        for values in &decrypted {
            self.add_counterparts(values, config);
        }
        self.decrypted = decrypted;
    }

    fn add_counterparts(&mut self, decrypted: &Value, recorded: &Value) {
        let Value::Object(map) = decrypted else { return self.add_every_scalar(recorded) };
        for (key, member) in map {
            self.add_counterparts(member, &recorded[key]);
        }
    }

    fn add_every_scalar(&mut self, values: &Value) {
        scalars(values, Place::Sealed, "", &mut |scalar, _, _| {
            let text = text_of(scalar);
            if !scalar.is_null() && !is_setting(&text) {
                self.add_credential(&text);
            }
        });
    }

    /// Adds the secrets in an object, and the names in it that are no secret.
    pub fn add_object(&mut self, object: &Value) {
        self.add_values(object);
        // Elsewhere than in these places, an ordinary-looking field may hold a secret's value.
        let metadata = &object["metadata"];
        for (key, label) in members(&metadata["labels"]) {
            if key.starts_with("app.kubernetes.io/") || key == "helm.sh/chart" {
                self.public.extend(label.as_str().map(str::to_owned));
            }
        }
        self.public.extend(metadata["namespace"].as_str().map(str::to_owned));
        match metadata["name"].as_str() {
            Some(name) if object["kind"] == "Secret" => self.add_name_of_secret(name),
            Some(name) => self.add_public(name),
            None => {}
        }
        self.add_references(object);
    }

    /// A Secret that holds an object's name does not make that name secret.
    fn add_public(&mut self, name: &str) {
        self.public.insert(name.to_owned());
    }

    pub fn extend(&mut self, other: Self) {
        self.values.extend(other.values);
        self.credentials.extend(other.credentials);
        self.settings.extend(other.settings);
        self.public.extend(other.public);
        self.names_of_secrets.extend(other.names_of_secrets);
        self.decrypted.extend(other.decrypted);
    }

    fn add_name_of_secret(&mut self, name: &str) {
        self.add_public(name);
        self.names_of_secrets.insert(name.to_owned());
    }

    /// Adds the names by which an object refers to Secrets.
    fn add_references(&mut self, value: &Value) {
        for item in items(value) {
            self.add_references(item);
        }
        for (key, member) in members(value) {
            let name = match key.as_str() {
                "openAPIV3Schema" => continue,
                "secretName" => member.as_str(),
                "secretKeyRef" | "secretRef" => member["name"].as_str(),
                _ => None,
            };
            match name {
                Some(name) => self.add_name_of_secret(name),
                None => self.add_references(member),
            }
        }
    }

    fn add_scalar(&mut self, scalar: &Value, place: Place, key: &str) {
        if scalar.is_null() || scalar.is_boolean() {
            return;
        }
        let text = text_of(scalar);
        match place {
            Place::Encoded => match BASE64_STANDARD.decode(text.replace(['\r', '\n'], "")) {
                Ok(bytes) => self.add_entry(key, &bytes),
                Err(_) => self.add_credential(&text),
            },
            // An annotation with a copy of the object.
            Place::Sealed if key.contains('/') => {
                self.add_values(&serde_json::from_str(&text).unwrap_or_default())
            }
            Place::Sealed => self.add_entry(key, text.as_bytes()),
            Place::DigestOfSecret => {}
            _ => self.add_found_in(&text, place),
        }
    }

    /// Adds one entry of a Secret.
    fn add_entry(&mut self, key: &str, value: &[u8]) {
        let Ok(text) = str::from_utf8(value) else { return self.add(value) };
        self.add_found_in(text, place_under(key));
        let is_described = (is_property(key) || is_owner(key)) && shape::is_wordy(text);
        if is_described || is_setting(text.trim()) {
            self.settings.insert(text.trim().to_owned());
        } else {
            self.add(value);
        }
    }

    fn add_found_in(&mut self, text: &str, place: Place) {
        if text.len() >= LONG
            && !self
                .searched
                .insert(BuildHasherDefault::<DefaultHasher>::default().hash_one((text, place)))
        {
            return;
        }
        for found in secrets_in(text, place) {
            let secret = &text[found.span];
            self.add_found(secret, found.place);
            // A secret may be a file with credentials of its own. One level keeps this linear.
            for inner in secrets_in(secret, Place::Ordinary) {
                self.add_found(&secret[inner.span], inner.place);
            }
        }
    }

    fn add_found(&mut self, secret: &str, place: Place) {
        match place {
            Place::DigestOfSecret => return,
            Place::Encoded => self.add_whole(&BASE64_STANDARD.decode(secret).unwrap_or_default()),
            Place::Credential | Place::SecretOrItsName | Place::Likely
                if !secret.trim().contains('\n') =>
            {
                self.credentials.insert(secret.trim().to_owned());
            }
            _ => {}
        }
        self.add_whole(secret.as_bytes());
        // Where the end of a value was in doubt, more than the value was taken.
        if let Some((first, _)) = secret.split_once([' ', ';', ',', '&'])
            && shape::is_credential_like(first)
        {
            self.values.insert(first.into());
        }
    }

    fn add_whole(&mut self, value: &[u8]) {
        self.values.insert(value.trim_ascii().to_vec());
        // A key is often indented anew where it is pasted. A certificate is public.
        let mut is_certificate = false;
        for line in str::from_utf8(value).unwrap_or_default().lines().map(str::trim) {
            if line.starts_with("-----") {
                is_certificate = line.starts_with("-----BEGIN CERTIFICATE");
            } else if line.len() >= 40
                && !is_certificate
                && !line.contains(' ')
                && shape::is_credential_like(line)
            {
                self.values.insert(line.into());
            }
        }
    }
}

/// Switches, sizes, paths, addresses and certificates are no secrets, even if kept among some.
fn is_setting(text: &str) -> bool {
    shape::is_switch(text)
        || shape::is_measure(text)
        || shape::is_path(text)
        || shape::is_address(text)
        || shape::is_public_key(text)
}
