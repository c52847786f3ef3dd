//! What helm-controller does to Helm's render: kustomize's patches, common metadata, and its own
//! labels. Upstream: `internal/postrender/`.

use super::final_newline::drop_final_newline;
use super::object::Key;
use super::selector::Target;
use crate::model::manifest::Manifest;
use crate::model::resource::Resource;
use crate::object::{FieldPath, Value, json, map_at, members, sha256};
use crate::yaml::located::{self, Node};
use regex::Regex;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, HashSet};
use std::sync::{Arc, LazyLock};

/// Plain scalars that kustomize reads otherwise than Helm does: YAML 1.1's switches, and dates.
static AMBIGUOUS: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"^((?i-u:y|n|yes|no|on|off)$|[0-9]{4}-[0-9]+-[0-9])").ok());

#[derive(Clone, Debug, PartialEq)]
pub struct PostRendering {
    pub(super) steps: Option<Vec<PostRenderer>>,
    pub(super) common: Option<Metadata>,
    /// The HelmRelease.
    pub(super) origin: Key,
    pub takes_hooks: bool,
    /// As the controller's Helm does.
    pub cuts_final_newlines: bool,
}

// The controller keeps digests of these as JSON, so their members are in its order.

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PostRenderer {
    #[serde(skip_serializing_if = "Option::is_none")]
    kustomize: Option<Edits>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Edits {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    patches: Vec<Patch>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    images: Vec<Image>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Patch {
    patch: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    target: Option<Target>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Image {
    name: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    new_name: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    new_tag: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    digest: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Metadata {
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    annotations: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    labels: BTreeMap<String, String>,
}

impl PostRendering {
    /// Makes a plain render into what Helm hands to a post-renderer.
    pub fn hand_over(&self, manifest: &mut Manifest) {
        if self.cuts_final_newlines {
            // Helm prints a newline after each document, and stores a hook without one.
            manifest.resources.iter_mut().for_each(|own| _ = drop_final_newline(own, "\n\n"));
            manifest
                .hooks
                .iter_mut()
                .for_each(|own| _ = drop_final_newline(&mut own.resource, "\n"));
        }
    }

    /// The kustomizations that these resources go through in turn, each without its input.
    ///
    /// Flux has kustomize read and write every render. That is left out where it can alter nothing.
    pub fn kustomizations(&self, resources: &[&Resource]) -> Vec<Value> {
        let edits = self.steps.iter().flatten().filter_map(|step| step.kustomize.as_ref());
        let mut files: Vec<Value> = edits.map(|edits| json!(edits)).collect();
        let mut seen = HashSet::new();
        let is_plain =
            |resource: &&Resource| seen.insert(resource.object.id()) && is_plain(resource);
        if files.is_empty() && !resources.iter().all(is_plain) {
            files.push(json!({}));
        }
        files
    }

    /// A build makes text of every annotation. Flux's own pass is no build, and leaves a number
    /// there for the API server to refuse.
    pub fn restore_annotations(&self, resource: &mut Resource, rendered: &Resource) {
        let is_built = self.steps.iter().flatten().any(|step| step.kustomize.is_some());
        for (name, value) in
            members(&rendered.body["metadata"]["annotations"]).filter(|_| !is_built)
        {
            let path = FieldPath::of(&["metadata", "annotations", name]);
            if path.get(&resource.body) == Some(&value.to_string().into()) {
                path.put(Arc::make_mut(&mut resource.body), Some(value.clone()));
            }
        }
    }

    /// Adds the common metadata and the labels that name the HelmRelease.
    pub fn mark(&self, resource: &mut Resource) {
        if let Some(common) = &self.common {
            add_metadata(resource, "annotations", common.annotations.clone());
            add_metadata(resource, "labels", common.labels.clone());
        }
        self.mark_origin(resource);
    }

    pub fn mark_origin(&self, resource: &mut Resource) {
        let labels = [("name", &self.origin.name), ("namespace", &self.origin.namespace)]
            .map(|(part, text)| (format!("helm.toolkit.fluxcd.io/{part}"), text.clone()));
        add_metadata(resource, "labels", labels.into());
    }

    /// Those of the post-renderers and of the common metadata, as a HelmRelease's status has them.
    pub(super) fn digests(&self) -> [Option<String>; 2] {
        [self.steps.as_ref().map(digest), self.common.as_ref().map(digest)]
    }
}

fn digest(value: &impl Serialize) -> String {
    let json = serde_json::to_string(value).unwrap_or_default();
    let as_go_writes = json.replace('<', "\\u003c").replace('>', "\\u003e").replace('&', "\\u0026");
    format!("sha256:{}", sha256((as_go_writes + "\n").as_bytes()))
}

fn add_metadata(resource: &mut Resource, section: &str, entries: BTreeMap<String, String>) {
    if let (Some(body), false) =
        (Arc::make_mut(&mut resource.body).as_object_mut(), entries.is_empty())
    {
        let entries = entries.into_iter().map(|(key, text)| (key, text.into()));
        map_at(map_at(body, "metadata"), section).extend(entries);
    }
}

/// Whether kustomize would write back what Helm reads.
fn is_plain(resource: &Resource) -> bool {
    !resource.in_list
        && !resource.object.name.is_empty()
        && located::read(&resource.text).iter().all(|node| is_unambiguous(node, &resource.text))
}

fn is_unambiguous(node: &Node, text: &str) -> bool {
    let is_clear = |word: &str| AMBIGUOUS.as_ref().is_some_and(|pattern| !pattern.is_match(word));
    match node {
        Node::Scalar { span, quote } => quote.is_some() || is_clear(&text[span.clone()]),
        Node::List(items) => items.iter().all(|item| is_unambiguous(item, text)),
        Node::Map(members) => {
            // Helm lets the last of two equal keys win, and kustomize refuses them.
            let mut keys = HashSet::new();
            members.iter().all(|(key, member)| {
                keys.insert(key) && is_clear(key) && is_unambiguous(member, text)
            })
        }
    }
}
