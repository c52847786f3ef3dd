//! How the user wants things compared.

use super::digests::DigestKey;
use super::ignore::Rule;
use super::plan::Plan;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum SecretPolicy {
    #[default]
    Masked,
    Shown,
    /// Shown, with a Secret's data as plain text.
    Decoded,
}

#[derive(Clone, Debug, Default)]
pub struct ReportOptions {
    pub secrets: SecretPolicy,
    pub no_hooks: bool,
    pub test_hooks: bool,
    /// Comments and layout do not make two manifests differ.
    pub ignore_layout: bool,
    /// The share of lines in which a renamed object may differ; 0 finds no renames.
    pub rename_threshold: f32,
    pub rules: Vec<Rule>,
    /// The context that the commands of a remedy name.
    pub kube_context: Option<String>,
    /// Whether each report names that context, as the releases of a run may differ in it.
    pub names_context: bool,
    /// The plan that the upgrade must keep to.
    pub approved: Option<Arc<Plan>>,
    pub digest_key: Option<DigestKey>,
}
