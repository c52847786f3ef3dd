//! Flux's sources, and which chart or revision each selects.

use super::object::Reference;
use crate::model::helm_behaviour::HelmBehaviour;
use crate::object::Value;
use crate::values::covers;
use semver::Version;
use serde::Deserialize;

/// A HelmRepository, OCIRepository or GitRepository.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Origin {
    pub url: String,
    pub insecure: bool,
    #[serde(rename = "ref")]
    pub revision: Revision,
    pub ignore: Option<String>,
    pub include: Vec<Value>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Revision {
    pub digest: Option<String>,
    pub commit: Option<String>,
    name: Option<String>,
    pub semver: Option<String>,
    pub semver_filter: Option<String>,
    pub tag: Option<String>,
    branch: Option<String>,
}

/// A HelmChart, or the template for one in a HelmRelease.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct HelmChart {
    pub chart: String,
    version: String,
    pub source_ref: Reference,
    pub interval: Option<String>,
    reconcile_strategy: String,
    pub values_files: Vec<String>,
    pub ignore_missing_values_files: bool,
}

impl Revision {
    /// Chooses among a git repository's references, each given as its hash and its name.
    pub fn commit_among<'a>(&'a self, references: &'a [(String, String)]) -> Option<&'a str> {
        let named = |name: &str| {
            // An annotated tag is listed a second time, with the commit that it points to.
            let find = |name: &str| references.iter().find(|(_, own)| own == name);
            find(&format!("{name}^{{}}")).or(find(name)).map(|(hash, _)| hash.as_str())
        };
        if let Some(commit) = &self.commit {
            Some(commit)
        } else if let Some(name) = &self.name {
            named(name)
        } else if let Some(range) = &self.semver {
            let tags = references.iter().filter_map(|(_, name)| name.strip_prefix("refs/tags/"));
            let newest = tags
                .filter(|tag| covers(range, tag, &HelmBehaviour::most_lenient()))
                .max_by_key(|tag| Version::parse(tag.trim_start_matches('v')).ok());
            named(&format!("refs/tags/{}", newest?))
        } else if let Some(tag) = &self.tag {
            named(&format!("refs/tags/{tag}"))
        } else {
            named(&format!("refs/heads/{}", self.branch.as_deref().unwrap_or("master")))
        }
    }
}

impl HelmChart {
    pub fn range(&self) -> &str {
        if self.version.is_empty() { "*" } else { &self.version }
    }

    /// Whether each commit of its source makes a new version.
    pub fn follows_revision(&self) -> bool {
        self.reconcile_strategy == "Revision"
    }

    /// Whether applying this over `live` leaves the generation as it is.
    pub fn is_same_as(&self, live: &Self) -> bool {
        self.with_defaults() == live.with_defaults()
    }

    fn with_defaults(&self) -> Self {
        let interval = self.interval.as_ref().and_then(|text| text.parse().ok());
        Self {
            version: self.range().to_owned(),
            reconcile_strategy: self.follows_revision().to_string(),
            interval: interval.map(|length: jiff::SignedDuration| length.to_string()),
            source_ref: Reference { namespace: None, ..self.source_ref.clone() },
            ..self.clone()
        }
    }
}
