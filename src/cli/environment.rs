//! The environment, read once.

use std::collections::BTreeMap;

#[derive(Clone, Debug, Default)]
pub struct Environment {
    variables: BTreeMap<String, String>,
    overrides: Vec<(&'static str, String)>,
}

impl Environment {
    pub fn capture() -> Self {
        let text = |part: std::ffi::OsString| part.to_string_lossy().into_owned();
        Self {
            variables: std::env::vars_os().map(|(name, value)| (text(name), text(value))).collect(),
            overrides: Vec::new(),
        }
    }

    /// Lays flags over the variables that mean the same.
    pub fn overridden(mut self, overrides: Vec<(&'static str, String)>) -> Self {
        self.variables
            .extend(overrides.iter().map(|(name, value)| ((*name).to_owned(), value.clone())));
        self.overrides.extend(overrides);
        self
    }

    /// What a child process must be told, on top of what it inherits.
    pub fn overrides(&self) -> &[(&'static str, String)] {
        &self.overrides
    }

    /// Helm sets some variables to the empty string when they have no value.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.variables.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }

    /// A boolean, as Go spells them.
    pub fn flag(&self, name: &str) -> Option<bool> {
        parse_bool(self.get(name)?)
    }

    /// Whether Helm started us as the plugin `diff`, which stands in for helm-diff.
    pub fn is_helm_diff(&self) -> bool {
        self.get("HELM_PLUGIN_NAME") == Some("diff")
    }
}

pub fn parse_bool(text: &str) -> Option<bool> {
    match text {
        "1" | "t" | "T" | "true" | "True" | "TRUE" => Some(true),
        "0" | "f" | "F" | "false" | "False" | "FALSE" => Some(false),
        _ => None,
    }
}
