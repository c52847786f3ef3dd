//! How the user wants things compared.

use super::ignore::Rule;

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
}
