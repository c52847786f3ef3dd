//! Compares manifests with each other, with no live object in play.

use super::Options;
use super::ignoring::{is_change_ignored, is_ignored};
use crate::engine::predict::{Outcome, is_kept};
use crate::engine::server::fold_string_data;
use crate::model::diff;
use crate::model::manifest::Resource;
use crate::object::{FieldPath, ObjectRef, ResourceId, annotation};
use serde_json::Value;
use std::{collections::BTreeMap, sync::Arc};

/// The kinds without a namespace, for when there is no cluster to ask.
const CLUSTER_SCOPED: [&str; 27] = [
    "APIService",
    "CSIDriver",
    "CSINode",
    "CertificateSigningRequest",
    "ClusterRole",
    "ClusterRoleBinding",
    "CustomResourceDefinition",
    "DeviceClass",
    "FlowSchema",
    "IngressClass",
    "MutatingAdmissionPolicy",
    "MutatingAdmissionPolicyBinding",
    "MutatingWebhookConfiguration",
    "Namespace",
    "Node",
    "PersistentVolume",
    "PodSecurityPolicy",
    "PriorityClass",
    "PriorityLevelConfiguration",
    "RuntimeClass",
    "ServiceCIDR",
    "StorageClass",
    "ValidatingAdmissionPolicy",
    "ValidatingAdmissionPolicyBinding",
    "ValidatingWebhookConfiguration",
    "VolumeAttachment",
    "VolumeAttributesClass",
];

pub fn is_known_cluster_scoped(object: &ObjectRef) -> bool {
    CLUSTER_SCOPED.contains(&object.kind.as_str())
}

type Pairs<'a> = BTreeMap<ResourceId, (Option<&'a Resource>, Option<&'a Resource>)>;

/// helm-diff's annotation gives an object with a generated name a steady one to be paired by.
pub(super) fn pairs<'a>(
    old: impl IntoIterator<Item = &'a Resource>,
    new: impl IntoIterator<Item = &'a Resource>,
) -> Pairs<'a> {
    let key = |resource: &Resource| {
        let steady =
            annotation(&resource.body, "helm-diff/base-name").or(resource.body["metadata"]["generateName"].as_str());
        ResourceId { name: steady.unwrap_or(&resource.object.name).to_owned(), ..resource.object.id() }
    };
    let mut pairs = Pairs::new();
    old.into_iter().for_each(|resource| pairs.entry(key(resource)).or_default().0 = Some(resource));
    new.into_iter().for_each(|resource| pairs.entry(key(resource)).or_default().1 = Some(resource));
    pairs
}

/// The objects whose manifest differs in a way that is not ignored.
pub(super) fn changed_objects(old: &[Resource], new: &[Resource], options: &Options) -> Vec<ObjectRef> {
    let changed = |(old, new): (Option<&Resource>, Option<&Resource>)| {
        let object = &new.or(old)?.object;
        let differs = match (old, new) {
            (Some(old), Some(new)) if Arc::ptr_eq(&old.body, &new.body) || old.body == new.body => {
                !options.ignore_layout && old.text.trim() != new.text.trim() && !new.in_list
            }
            (Some(old), Some(new)) if !options.rules.is_empty() => diff::changes(&comparable(old), &comparable(new))
                .iter()
                .any(|change| !is_change_ignored(&options.rules, object, change)),
            _ => true,
        };
        (differs && !is_ignored(&options.rules, object, &FieldPath::default(), None)).then(|| object.clone())
    };
    pairs(old, new).into_values().filter_map(changed).collect()
}

pub(super) fn comparable(resource: &Resource) -> Arc<Value> {
    let mut body = resource.body.clone();
    if resource.object.is_secret()
        && let Some(secret) = Arc::make_mut(&mut body).as_object_mut()
    {
        fold_string_data(secret);
    }
    body
}

pub(super) fn outcome(old: Option<&Resource>, new: Option<&Resource>) -> Option<Outcome> {
    let latest = new.or(old)?;
    let (before, after) = (old.map(comparable), new.map(comparable));
    Some(Outcome { object: latest.object.clone(), source: latest.source.clone(), before, after, ..Outcome::default() })
}

/// What going from one manifest to the other would do to a cluster that matched the first.
pub fn outcomes(old: &[Resource], new: &[Resource]) -> Vec<Outcome> {
    let mut outcomes: Vec<_> = pairs(old, new).into_values().filter_map(|(old, new)| outcome(old, new)).collect();
    for outcome in
        outcomes.iter_mut().filter(|outcome| outcome.after.is_none() && outcome.before.as_deref().is_some_and(is_kept))
    {
        (outcome.after, outcome.leaves_release) = (outcome.before.clone(), true);
    }
    outcomes
}

/// Two releases name their objects differently, so those of `old` take the identity of their template's in `new`.
pub fn pair_by_template<'a>(old: impl Iterator<Item = &'a mut Resource>, new: impl Iterator<Item = &'a Resource>) {
    let template = |resource: &Resource| {
        (
            resource.source.as_deref().and_then(|path| Some(path.split_once('/')?.1.to_owned())),
            resource.object.kind.clone(),
        )
    };
    let mut candidates: BTreeMap<_, std::collections::VecDeque<&ObjectRef>> = BTreeMap::new();
    new.for_each(|resource| candidates.entry(template(resource)).or_default().push_back(&resource.object));
    for resource in old {
        if let Some(twin) = candidates.get_mut(&template(resource)).and_then(|twins| twins.pop_front()) {
            resource.object = twin.clone();
        }
    }
}
