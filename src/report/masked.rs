//! The only way from a preview to something that may be shown.

use super::build;
use super::mask::{self, Masker};
use super::options::{ReportOptions, SecretPolicy};
use super::plan::{Plan, Report};
use super::preview::Preview;
use crate::secret::KnownSecrets;
use std::ops::Deref;

const TOO_MANY_SECRETS: &str = "the input holds more than 100,000 secrets, too many to mask";

/// A report, a plan or a message in which no secret is left, unless the user asked to see them.
///
/// The formats accept nothing else, and only this file can make one.
#[derive(Clone, Debug)]
pub struct Masked<T>(T);

impl<T> Deref for Masked<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl Masked<Report> {
    /// `known` has the secrets that came in beside the preview's own objects.
    pub fn of_preview(preview: &Preview, known: KnownSecrets, options: &ReportOptions) -> Self {
        let report = build::report(preview, options);
        Self(match options.secrets {
            SecretPolicy::Masked => {
                let Some(masker) = Masker::new(preview, known) else {
                    return Self::of_failure(&report, Masked(TOO_MANY_SECRETS.into()));
                };
                let plain: Vec<_> =
                    report.entries().map(|(entry, _)| entry.after.clone()).collect();
                let mut masked = masker.report(report);
                for (entry, plain) in masked.entries_mut().zip(plain) {
                    if let (Some(key), Some(plain)) = (&options.digest_key, plain) {
                        entry.digests = key.digests(entry, &plain);
                    }
                }
                masked
            }
            SecretPolicy::Shown => report,
            SecretPolicy::Decoded => mask::decode(report),
        })
    }

    /// The report of a release that could not be previewed. `heading` only names it.
    pub fn of_failure(heading: &Report, error: Masked<String>) -> Self {
        let (name, namespace) = (heading.name.clone(), heading.namespace.clone());
        Self(Report {
            name,
            namespace,
            kube_context: heading.kube_context.clone(),
            operation: heading.operation,
            error: Some(error.0),
            ..Report::default()
        })
    }
}

impl Masked<String> {
    pub fn of_message(message: &str, known: &KnownSecrets, policy: SecretPolicy) -> Self {
        Self(match policy {
            SecretPolicy::Masked if known.are_too_many() => TOO_MANY_SECRETS.into(),
            SecretPolicy::Masked => known.scrubber().scrub_message(message),
            _ => message.to_owned(),
        })
    }
}

impl Masked<Plan> {
    /// A saved plan was masked when it was written, as far as its writer wanted.
    pub fn of_saved(json: &str) -> serde_json::Result<Self> {
        serde_json::from_str(json).map(Self)
    }

    pub fn add_note(&mut self, note: Masked<String>) {
        self.0.notes.push(note.0);
    }

    pub fn append(&mut self, other: Self) {
        self.0.releases.extend(other.0.releases);
        let is_new = |note: &String| !self.0.notes.contains(note);
        let notes: Vec<String> = other.0.notes.into_iter().filter(is_new).collect();
        self.0.notes.extend(notes);
    }
}

impl FromIterator<Masked<Report>> for Masked<Plan> {
    fn from_iter<I: IntoIterator<Item = Masked<Report>>>(reports: I) -> Self {
        Self(Plan::of(reports.into_iter().map(|report| report.0).collect()))
    }
}
