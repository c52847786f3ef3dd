//! The valid objects that variations start from, as `bases.yaml` gives them.

use std::collections::BTreeMap;

use helm_rdiff::object::Value;
use serde::Deserialize;

use super::served::Served;
use crate::support::text;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Base {
    pub name: String,
    /// With a name of its own only if the kind allows no other.
    pub object: Value,
    /// What a controller would have written.
    pub status: Option<Value>,
    /// Absent fields are set but not entered, because another base enters the same types.
    #[serde(default)]
    pub shallow: bool,
    /// The first minor version of Kubernetes that accepts the object.
    #[serde(default)]
    since: u32,
}

impl Base {
    pub fn api_version(&self) -> &str {
        text(&self.object["apiVersion"])
    }

    pub fn has_fixed_name(&self) -> bool {
        self.object["metadata"]["name"].is_string()
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Bases {
    /// Kinds, each with the reason why it has no base.
    left_out: BTreeMap<String, String>,
    bases: Vec<Base>,
}

impl Bases {
    pub fn load() -> Self {
        let documents = helm_rdiff::yaml::load_all(include_str!("bases.yaml")).unwrap();
        documents[0].to_typed().unwrap()
    }

    pub fn usable(&self, served: &Served) -> Vec<&Base> {
        let is_usable =
            |base: &&Base| served.serves(&base.object) && base.since <= served.minor_version;
        self.bases.iter().filter(is_usable).collect()
    }

    /// The served kinds that have neither a base nor a reason.
    pub fn uncovered(&self, served: &Served) -> Vec<String> {
        let usable = self.usable(served);
        let mut uncovered = Vec::new();
        for (api_version, kind) in served.cluster.kinds.keys() {
            let is_its_base =
                |base: &&Base| base.api_version() == api_version && base.object["kind"] == *kind;
            if !usable.iter().any(is_its_base) && !self.left_out.contains_key(kind) {
                uncovered.push(format!("{api_version} {kind}"));
            }
        }
        uncovered
    }
}
