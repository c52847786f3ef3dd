//! Finds the credentials among values.

use super::origin::{SetKind, Source};
use super::tree::Table;
use super::{Arguments, file, rules::Rules, set};
use crate::object::text_of;
use crate::secret::{HIDDEN, KnownSecrets, Scrubber, credential_spans, holds_credential, names_credential};
use serde_json::Value;

/// These only refer to a Secret, even in a map such as `credentials`.
const REFERENCES: [&str; 3] = ["name", "secretName", "existingSecret"];

#[derive(Clone, Copy, PartialEq)]
enum Secrecy {
    Open,
    /// Somewhere in a map whose key names a credential.
    Within,
    /// Its own key names a credential.
    Named,
}

fn visit_scalars(value: &mut Value, secrecy: Secrecy, visit: &mut impl FnMut(&mut Value, Secrecy)) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| visit_scalars(item, secrecy, visit)),
        Value::Object(map) => {
            let text = |key: &str| map.get(key).and_then(Value::as_str).unwrap_or_default();
            let is_secret_variable = names_credential(text("name")) || names_credential(text("key"));
            let is_secret_object = text("kind") == "Secret";
            for (key, member) in map {
                let secrecy = match key.as_str() {
                    "value" if is_secret_variable => Secrecy::Named,
                    "data" if is_secret_object => Secrecy::Within,
                    "stringData" => Secrecy::Within,
                    key if names_credential(key) => Secrecy::Named,
                    key if secrecy == Secrecy::Open || REFERENCES.contains(&key) => Secrecy::Open,
                    _ => Secrecy::Within,
                };
                visit_scalars(member, secrecy, visit);
            }
        }
        scalar => visit(scalar, secrecy),
    }
}

/// The credentials in `values`: under keys that name one, or known by their form inside a text.
fn credentials(values: &Table, least: Secrecy) -> Vec<String> {
    let mut found = Vec::new();
    visit_scalars(&mut values.value(), Secrecy::Open, &mut |value, secrecy| {
        if (secrecy == Secrecy::Named || secrecy == least) && holds_credential(value) {
            found.push(text_of(value).into_owned());
        } else if let Some(text) = value.as_str() {
            found.extend(spans_of(text));
        }
    });
    found
}

fn spans_of(text: &str) -> impl Iterator<Item = String> {
    credential_spans(text).into_iter().map(|span| text[span].to_owned())
}

impl Arguments {
    /// The credentials in the arguments. A malformed one is searched as text, since that is when Helm quotes it.
    pub fn credentials(&self) -> Vec<String> {
        let rules = Rules::widest();
        let mut found = Vec::new();
        for given in &self.files {
            match file::read(&given.bytes, Source::Unopened, &rules) {
                Ok(values) => found.extend(credentials(&values, Secrecy::Within)),
                Err(_) => found.extend(spans_of(&encoding_rs::UTF_8.decode(&given.bytes).0)),
            }
        }
        // One table for all flags, as `env[0].name` and `env[0].value` may come in two.
        let values = Table::default();
        for (kind, text) in &self.flags {
            if set::apply(*kind, text, &Source::Unopened.into(), &values, &rules, &|name| self.text(name)).is_err() {
                found.extend(spans_of(text).chain(pieces_of_credentials(text)));
            } else if *kind != SetKind::File {
                found.extend(pieces_of_credentials(text));
            }
            found.extend(credentials(&values, Secrecy::Within));
        }
        found.sort();
        found.dedup();
        found
    }
}

/// The credentials of a flag as typed. Helm takes what follows a bare comma in one for a key, and quotes it.
fn pieces_of_credentials(text: &str) -> impl Iterator<Item = String> {
    let mut is_secret = false;
    text.split(',').filter_map(move |mut piece| {
        if let Some((key, value)) = piece.split_once('=') {
            is_secret = key.split(['.', '[']).any(names_credential)
                && !REFERENCES.iter().any(|name| key.rsplit('.').next() == Some(name));
            piece = value;
        }
        (is_secret && holds_credential(&piece.into())).then(|| piece.to_owned())
    })
}

/// Hides credentials, and their copies under other keys.
pub struct Mask(Option<Scrubber>);

impl Mask {
    pub fn none() -> Self {
        Self(None)
    }

    pub(super) fn of<'a>(layers: impl Iterator<Item = &'a Table>) -> Self {
        let mut known = KnownSecrets::default();
        layers.flat_map(|layer| credentials(layer, Secrecy::Named)).for_each(|secret| known.add(secret.as_bytes()));
        Self(Some(known.scrubber()))
    }

    /// `values` must start at the top, as keys above a value can make it secret.
    pub fn apply(&self, mut values: Value) -> Value {
        let Some(scrubber) = &self.0 else { return values };
        visit_scalars(&mut values, Secrecy::Open, &mut |value, secrecy| match value {
            _ if secrecy != Secrecy::Open && holds_credential(value) => *value = HIDDEN.into(),
            Value::String(text) => *text = scrubber.scrub(text),
            _ => {}
        });
        values
    }
}
