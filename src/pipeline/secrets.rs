//! Gathers what may hold secrets as it comes in, so that reports and errors can be masked.
//!
//! The doors are `Job::history` and `Job::record`, `OpenValues::open`, `note_values_of_caller`,
//! `Renderer`, the loading of a chart, and `Pipeline` itself for what a spec brings. The objects of
//! a finished preview need no door, as the masking goes through all of them.

use crate::model::manifest::Manifest;
use crate::model::release::Record;
use crate::object::Value;
use crate::secret::KnownSecrets;
use crate::values::{Arguments, Chart};
use std::sync::{Arc, Mutex, PoisonError};

#[derive(Clone)]
pub enum SecretSource {
    Record(Arc<Record>),
    Arguments(Arc<Arguments>),
    Manifest(Manifest),
    /// An object that a template read with `lookup`.
    Object(Value),
    Credential(String),
    /// Values that were kept encrypted.
    Decrypted(Value),
    /// What was found in a chart's defaults while Helm rendered.
    Defaults(Arc<KnownSecrets>),
}

/// Clones share one store. Nothing is searched until a report or an error needs it.
#[derive(Clone, Default)]
pub struct Secrets(Arc<Mutex<Vec<SecretSource>>>);

impl Secrets {
    pub fn add(&self, source: SecretSource) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push(source);
    }

    pub fn add_decrypted(&self, all: &[Value]) {
        for values in all {
            self.add(SecretSource::Decrypted(values.clone()));
        }
    }

    pub(super) fn add_defaults(&self, chart: &Chart) {
        let mut known = KnownSecrets::default();
        chart.add_secrets(&mut known);
        self.add(SecretSource::Defaults(Arc::new(known)));
    }

    pub(super) fn add_all_of(&self, other: &Self) {
        for source in other.sources() {
            self.add(source);
        }
    }

    fn sources(&self) -> Vec<SecretSource> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// For a preview, which holds the manifests itself.
    pub fn beside_manifests(&self) -> KnownSecrets {
        let mut known = KnownSecrets::default();
        let mut records = Vec::new();
        for source in self.sources() {
            match source {
                SecretSource::Record(record) => records.push(record),
                SecretSource::Arguments(arguments) => arguments.add_secrets(&mut known),
                SecretSource::Object(object) => known.add_object(&object),
                SecretSource::Credential(text) => known.add_credential(&text),
                SecretSource::Decrypted(values) => known.add_decrypted(&values),
                SecretSource::Defaults(defaults) => known.extend(KnownSecrets::clone(&defaults)),
                SecretSource::Manifest(_) => {}
            }
        }
        // The arguments have told by now which keys hold decrypted values.
        for record in records {
            known.add_recorded(&record.config);
            known.add_values(&record.chart.values);
        }
        known
    }

    /// For an error that goes into a report's warning, where only a sentence of ours is expected.
    pub(super) fn masked(&self, error: &anyhow::Error) -> String {
        self.all().scrubber().scrub_message(&format!("{error:#}"))
    }

    /// For an error, which may come before any manifest was parsed.
    pub fn all(&self) -> KnownSecrets {
        let mut known = self.beside_manifests();
        for source in self.sources() {
            let manifest = match source {
                SecretSource::Record(record) => {
                    Manifest::of_record(&record, &Manifest::default()).unwrap_or_default()
                }
                SecretSource::Manifest(manifest) => manifest,
                _ => continue,
            };
            for resource in manifest.all() {
                known.add_object(&resource.body);
            }
        }
        known
    }
}
