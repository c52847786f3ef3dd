//! What is encrypted in the checkout is read from the cluster instead. This tells when the two may
//! differ.

use crate::flux::{Key, Object};
use crate::object::{Value, items};
use crate::report::NAMES;
use crate::report::Remark;
use crate::report::plan::FindingKind;
use crate::wording::some_of;
use jiff::Timestamp;

/// One entry of an encrypted object.
#[derive(Clone, Debug, PartialEq)]
pub struct Sealed {
    pub holder: Key,
    pub name: String,
    /// SOPS keeps it as it is for as long as the value does not change.
    ciphertext: String,
    /// The cluster lacks it, or got the object before its last edit.
    is_ahead: bool,
}

impl Sealed {
    pub fn all_of(own: &Object, live: Option<&Object>) -> Vec<Self> {
        let time = |value: &Value| value.as_str()?.parse::<Timestamp>().ok();
        let written = live.and_then(|live| {
            items(&live.body["metadata"]["managedFields"])
                .iter()
                .filter_map(|own| time(&own["time"]))
                .max()
        });
        let is_edited = written.is_some() && time(&own.body["sops"]["lastmodified"]) > written;
        // A generator's name changes with the ciphertext, and is no part of what is compared.
        let holder = Key { name: stem(&own.key().name).to_owned(), ..own.key() };
        let live = live.map(Object::data).unwrap_or_default();
        let entries = own.data().into_iter().filter(|(name, _)| !name.starts_with("sops_"));
        let entry = |(name, ciphertext): (String, String)| Self {
            is_ahead: is_edited || !live.contains_key(&name),
            holder: holder.clone(),
            name,
            ciphertext,
        };
        entries.map(entry).collect()
    }
}

/// A name without the hash that a generator adds.
pub fn stem(name: &str) -> &str {
    let is_hash =
        |text: &str| text.len() == 10 && text.chars().all(|c| "2456789bcdfghkmt".contains(c));
    name.rsplit_once('-').filter(|(_, end)| is_hash(end)).map_or(name, |(stem, _)| stem)
}

/// Names the entries that the preview could not see. `base` has those of the base, if there is one.
pub fn unseen(own: &[Sealed], base: Option<&[Sealed]>) -> Option<Remark> {
    let is_edited = |entry: &Sealed| {
        let is_twin =
            |other: &&Sealed| (&other.holder, &other.name) == (&entry.holder, &entry.name);
        base.into_iter()
            .flatten()
            .find(is_twin)
            .is_some_and(|twin| twin.ciphertext != entry.ciphertext)
    };
    let unseen = own.iter().filter(|entry| entry.is_ahead || is_edited(entry));
    let names: Vec<_> = unseen.map(|entry| format!("{} of {}", entry.name, entry.holder)).collect();
    let message = format!(
        "The release may change more than is shown. These are encrypted, and the cluster may not have them as the checkout does: {}",
        some_of(&names, NAMES)
    );
    (!names.is_empty()).then(|| Remark::finding(FindingKind::Unseen, message))
}
