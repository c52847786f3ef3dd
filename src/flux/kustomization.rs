//! Flux's Kustomization, and what it adds to the kustomization file of its folder.
//!
//! Upstream: `Generator.GenerateManifest` in fluxcd/pkg, `kustomize/`.

use super::object::Reference;
use crate::object::{Map, Value, items};
use serde::Deserialize;
use std::collections::BTreeMap;

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Kustomization {
    pub path: String,
    pub source_ref: Reference,
    pub depends_on: Vec<Reference>,
    pub prune: bool,
    deletion_policy: String,
    pub post_build: Option<PostBuild>,
    pub kube_config: Option<Value>,
    target_namespace: Option<String>,
    name_prefix: Option<String>,
    name_suffix: Option<String>,
    patches: Vec<Value>,
    images: Vec<Map>,
    pub components: Vec<String>,
    pub ignore_missing_components: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PostBuild {
    pub substitute: BTreeMap<String, String>,
    pub substitute_from: Vec<Reference>,
    pub substitute_strategy: String,
}

impl Kustomization {
    /// Whether its objects go when it is deleted itself.
    pub fn takes_objects_along(&self) -> bool {
        match self.deletion_policy.as_str() {
            "Delete" | "WaitForTermination" => true,
            "Orphan" => false,
            _ => self.prune,
        }
    }

    /// Flux edits the folder's own file, which an overlay around it would not match.
    pub fn edit(&self, file: &mut Map) {
        let settings = [
            ("namespace", &self.target_namespace),
            ("namePrefix", &self.name_prefix),
            ("nameSuffix", &self.name_suffix),
        ];
        for (key, setting) in settings {
            file.extend(setting.as_deref().map(|text| (key.to_owned(), text.into())));
        }
        append(file, "patches", self.patches.iter().cloned());
        append(file, "components", self.components.iter().map(|path| path.as_str().into()));
        self.images.iter().for_each(|image| merge_image(file, image));
    }
}

fn append(file: &mut Map, key: &str, more: impl Iterator<Item = Value>) {
    let own = file.remove(key).unwrap_or_default();
    let all: Vec<Value> = items(&own).iter().cloned().chain(more).collect();
    file.extend((!all.is_empty()).then(|| (key.to_owned(), all.into())));
}

fn merge_image(file: &mut Map, image: &Map) {
    let listed = file.get_mut("images").and_then(Value::as_array_mut).into_iter().flatten();
    let mut listed = listed.filter_map(Value::as_object_mut);
    let Some(own) = listed.find(|own| own.get("name") == image.get("name")) else {
        return append(file, "images", std::iter::once(image.clone().into()));
    };
    if image.contains_key("newTag") || image.contains_key("digest") {
        own.retain(|key, _| key != "newTag" && key != "digest");
    }
    own.extend(image.clone());
}
