//! Tells the classifier of the secrets among values, and masks values for display.

use super::origin::{SetKind, Source};
use super::tree::Table;
use super::{Arguments, Chart, file, set};
use crate::model::helm_behaviour::HelmBehaviour;
use crate::object::Value;
use crate::secret::{KnownSecrets, Place, Scrubber};

impl Arguments {
    /// Adds the secrets in the arguments. A malformed one is searched as text, since that is when
    /// Helm quotes it.
    pub fn add_secrets(&self, known: &mut KnownSecrets) {
        let helm = HelmBehaviour::most_lenient();
        for given in &self.files {
            let is_decrypted = self.decrypted.contains(&given.name);
            match file::read(&given.bytes, Source::Untraced, &helm) {
                Ok(values) if is_decrypted => known.add_decrypted(&values.value()),
                Ok(values) => known.add_values(&values.value()),
                Err(_) => known.add_text(&encoding_rs::UTF_8.decode(&given.bytes).0),
            }
        }
        // One table for all flags, as `env[0].name` and `env[0].value` may come in two.
        let together = Table::default();
        for (kind, text) in &self.flags {
            let apply = |values: &Table| {
                set::apply(*kind, text, &Source::Untraced.into(), values, &helm, &|name| {
                    self.text(name)
                })
            };
            // A value that a later flag overrides is still a secret.
            let alone = Table::default();
            let is_malformed = apply(&alone).and(apply(&together)).is_err();
            known.add_values(&alone.value());
            if *kind == SetKind::File && !self.decrypted.is_empty() {
                // Here the texts that were not decrypted are empty, and so hold no secret.
                let only_decrypted = |name: &str| {
                    if self.decrypted.contains(name) {
                        self.text(name)
                    } else {
                        Some(String::new())
                    }
                };
                let decrypted = Table::default();
                let _ = set::apply(
                    *kind,
                    text,
                    &Source::Untraced.into(),
                    &decrypted,
                    &helm,
                    &only_decrypted,
                );
                known.add_decrypted(&decrypted.value());
            }
            if is_malformed {
                known.add_text(text);
            }
            if is_malformed || *kind == SetKind::Typed || *kind == SetKind::String {
                add_pieces(text, known);
            }
        }
        known.add_values(&together.value());
    }
}

impl Chart {
    /// Adds the secrets among the defaults. A chart that is not published may hold real ones.
    pub fn add_secrets(&self, known: &mut KnownSecrets) {
        if let Ok(defaults) =
            file::read(&self.values, self.source(), &HelmBehaviour::most_lenient())
        {
            known.add_values(&defaults.value());
        }
        for subchart in &self.subcharts {
            subchart.add_secrets(known);
        }
    }
}

/// Adds the credentials of a flag as typed. Helm takes what follows a bare comma in one for a key,
/// and quotes it.
fn add_pieces(flag: &str, known: &mut KnownSecrets) {
    let mut place = Place::Ordinary;
    for mut piece in flag.split(',') {
        if let Some((path, value)) = piece.split_once('=') {
            place = Place::Ordinary;
            for key in path.split(['.', '[']).filter(|key| !key.ends_with(']')) {
                place = place.of_member(&Value::Null, key);
            }
            piece = value;
        }
        if place == Place::Credential && place.hides(&piece.into()) {
            known.add_credential(piece);
        }
    }
}

/// Hides secrets, and their copies under other keys.
pub struct Mask(Option<Scrubber>);

impl Mask {
    pub fn none() -> Self {
        Self(None)
    }

    /// `known` has the secrets that came in with the values, such as those that were decrypted.
    pub(super) fn of<'a>(layers: impl Iterator<Item = &'a Table>, mut known: KnownSecrets) -> Self {
        for layer in layers {
            known.add_values(&layer.value());
        }
        Self(Some(known.scrubber()))
    }

    /// `values` must start at the top, as keys above a value can make it secret.
    pub fn apply(&self, mut values: Value) -> Value {
        if let Some(scrubber) = &self.0 {
            scrubber.mask(&mut values, Place::Ordinary);
        }
        values
    }
}
