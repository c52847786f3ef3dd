//! Keyed digests of a plan's secrets, by which a later run can tell that they are the same.
//!
//! A plain hash would let anyone who has the plan try passwords against it.

use super::contrast::is_masked;
use super::plan::ObjectReport;
use crate::model::diff::Side;
use crate::model::operation::Action;
use crate::object::{FieldPath, Value, json, leaves};
use base64::{Engine, prelude::BASE64_STANDARD_NO_PAD};
use ring::hmac;
use std::collections::BTreeMap;

#[derive(Clone, Debug)]
pub struct DigestKey(hmac::Key);

impl DigestKey {
    pub const SHORTEST: usize = 16;

    /// `None` for a key so short that it could be guessed.
    pub fn new(key: &str) -> Option<Self> {
        (key.len() >= Self::SHORTEST)
            .then(|| Self(hmac::Key::new(hmac::HMAC_SHA256, key.as_bytes())))
    }

    /// A digest for each field that the entry writes and hides. `plain` is its `after`, unmasked.
    pub(super) fn digests(
        &self,
        masked: &ObjectReport,
        plain: &Value,
    ) -> BTreeMap<FieldPath, String> {
        let plain = without_generated(plain, masked);
        let digest = |path: FieldPath| {
            let digest = self.digest(masked, &path, &plain);
            (path, digest)
        };
        let written: Vec<_> =
            masked.changes.iter().filter_map(|change| change.place(Side::After)).collect();
        let is_written = |path: &FieldPath| {
            masked.action == Action::Create || written.iter().any(|place| path.starts_with(place))
        };
        hidden_fields(masked).filter(is_written).map(digest).collect()
    }

    /// The fields whose digests in `approved` are not those of the object `plain`.
    pub(super) fn mismatches(&self, approved: &ObjectReport, plain: &Value) -> Vec<FieldPath> {
        let plain = without_generated(plain, approved);
        let differing = approved
            .digests
            .iter()
            .filter(|(path, digest)| self.digest(approved, path, &plain) != **digest);
        differing.map(|(path, _)| path.clone()).collect()
    }

    /// With the place in it, a digest does not show that two secrets are equal.
    fn digest(&self, entry: &ObjectReport, path: &FieldPath, plain: &Value) -> String {
        let message = json!([entry.object, path, path.get(plain)]).to_string();
        BASE64_STANDARD_NO_PAD.encode(hmac::sign(&self.0, message.as_bytes()))
    }
}

fn hidden_fields(masked: &ObjectReport) -> impl Iterator<Item = FieldPath> {
    let all = masked.after.as_deref().map(leaves).unwrap_or_default().into_iter();
    all.filter(|(_, value)| value.as_str().is_some_and(is_masked)).map(|(path, _)| path)
}

fn without_generated(plain: &Value, entry: &ObjectReport) -> Value {
    let mut plain = plain.clone();
    for path in entry.generated.iter().filter(|path| !path.is_root()) {
        path.get_mut(&mut plain).map(Value::take);
    }
    plain
}
