//! The server's own index of its APIs, as `/api` and `/apis` give it.

use super::resource::ApiResource;
use crate::object::{Value, items};
use std::collections::{HashMap, HashSet};

/// The media type of the index that has each API's resources too. Kubernetes has it from 1.30.
pub const AGGREGATED: &str = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList";

#[derive(Default)]
pub struct Index {
    /// Each group's name, and each `apiVersion`.
    listed: HashSet<String>,
    /// The `apiVersion`s whose own server does not answer.
    stale: HashSet<String>,
    /// By `apiVersion` and `kind`.
    resources: HashMap<(String, String), ApiResource>,
}

impl Index {
    /// Reads an `APIGroupDiscoveryList`, or an older server's `APIGroupList`.
    pub fn of(document: &Value) -> Self {
        let mut index = Self::default();
        for group in items(&document["groups"]) {
            index.listed.insert(text(&group["name"]));
            for version in items(&group["versions"]) {
                index.listed.insert(text(&version["groupVersion"]));
            }
        }
        for group in items(&document["items"]) {
            let name = text(&group["metadata"]["name"]);
            for version in items(&group["versions"]) {
                let number = text(&version["version"]);
                index.add(
                    if name.is_empty() { number } else { format!("{name}/{number}") },
                    version,
                );
            }
            index.listed.insert(name);
        }
        index
    }

    fn add(&mut self, api_version: String, version: &Value) {
        self.listed.insert(api_version.clone());
        if version["freshness"] == "Stale" {
            self.stale.insert(api_version);
            return;
        }
        for resource in items(&version["resources"]) {
            let (Some(kind), Some(plural)) =
                (resource["responseKind"]["kind"].as_str(), resource["resource"].as_str())
            else {
                continue;
            };
            self.resources.entry((api_version.clone(), kind.to_owned())).or_insert(ApiResource {
                api_version: api_version.clone(),
                plural: plural.to_owned(),
                namespaced: resource["scope"] == "Namespaced",
            });
        }
    }

    /// `api` is a group's name or an `apiVersion`.
    pub fn lists(&self, api: &str) -> bool {
        self.listed.contains(api)
    }

    pub fn is_stale(&self, api_version: &str) -> bool {
        self.stale.contains(api_version)
    }

    pub fn has_resources_of(&self, api_version: &str) -> bool {
        self.resources.keys().any(|(served, _)| served == api_version)
    }

    pub fn resource(&self, api_version: &str, kind: &str) -> Option<&ApiResource> {
        self.resources.get(&(api_version.to_owned(), kind.to_owned()))
    }
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}
