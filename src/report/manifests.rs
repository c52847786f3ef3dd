//! Compares manifests with each other, with no live object in play.

use crate::engine::predict::Membership;
use crate::engine::server::fold_string_data;
use crate::engine::verdict::Outcome;
use crate::model::operation::Evidence;
use crate::model::resource::{Resource, is_kept};
use crate::object::{ObjectRef, ResourceId, Value, annotation};
use std::collections::{BTreeMap, HashMap, VecDeque};
use std::sync::Arc;

/// One document, on each side where it exists.
pub(super) struct Paired<'a, T> {
    pub old: Option<&'a T>,
    pub new: Option<&'a T>,
}

/// Pairs documents by their object. Where several name the same one, those that `is_alike` goes for
/// are paired first, and the others in their order.
pub(super) fn pair_up<'a, T>(
    old: impl IntoIterator<Item = &'a T>,
    new: impl IntoIterator<Item = &'a T>,
    resource_of: fn(&T) -> &Resource,
    is_alike: fn(&T, &T) -> bool,
) -> Vec<Paired<'a, T>> {
    let mut namesakes: BTreeMap<ResourceId, (VecDeque<&T>, Vec<&T>)> = BTreeMap::new();
    for document in old {
        namesakes.entry(steady_id(resource_of(document))).or_default().0.push_back(document);
    }
    for document in new {
        namesakes.entry(steady_id(resource_of(document))).or_default().1.push(document);
    }
    let mut pairs = Vec::new();
    for (mut olds, news) in namesakes.into_values() {
        let first = pairs.len();
        for new in news {
            let twin = olds.iter().position(|old| is_alike(old, new));
            pairs.push(Paired { old: twin.and_then(|at| olds.remove(at)), new: Some(new) });
        }
        for pair in pairs[first..].iter_mut().filter(|pair| pair.old.is_none()) {
            pair.old = olds.pop_front();
        }
        pairs.extend(olds.into_iter().map(|old| Paired { old: Some(old), new: None }));
    }
    pairs
}

pub(super) fn pair_resources<'a>(
    old: impl IntoIterator<Item = &'a Resource>,
    new: impl IntoIterator<Item = &'a Resource>,
) -> Vec<Paired<'a, Resource>> {
    pair_up(old, new, |resource| resource, |old, new| old.object.name == new.object.name)
}

/// helm-diff's annotation gives an object with a generated name a steady one to be paired by.
fn steady_id(resource: &Resource) -> ResourceId {
    let generated = resource.body["metadata"]["generateName"].as_str();
    let steady = annotation(&resource.body, "helm-diff/base-name").or(generated);
    ResourceId { name: steady.unwrap_or(&resource.object.name).to_owned(), ..resource.object.id() }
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
    Some(Outcome {
        object: latest.object.clone(),
        source: latest.source.clone(),
        membership: if new.is_some() { Membership::Member } else { Membership::Leaves },
        before: old.map(comparable),
        after: new.map(comparable),
        evidence: Evidence::Local,
        undelivered: Vec::new(),
    })
}

/// What going from one manifest to the other would do to a cluster that matched the first.
pub(super) fn outcomes(old: &[Resource], new: &[Resource]) -> Vec<Outcome> {
    let mut outcomes = Vec::new();
    for pair in pair_resources(last_copies(old), last_copies(new)) {
        let Some(mut outcome) = outcome(pair.old, pair.new) else { continue };
        if outcome.after.is_none() && outcome.before.as_deref().is_some_and(is_kept) {
            outcome.after = outcome.before.clone();
        }
        outcomes.push(outcome);
    }
    outcomes
}

/// Of an object given twice, the cluster ends up with the last.
fn last_copies(resources: &[Resource]) -> impl Iterator<Item = &Resource> {
    let last: HashMap<ResourceId, usize> =
        resources.iter().map(|resource| resource.object.id()).zip(0..).collect();
    let is_last = move |at: usize, object: &ObjectRef| {
        object.name.is_empty() || last.get(&object.id()) == Some(&at)
    };
    resources
        .iter()
        .enumerate()
        .filter(move |(at, resource)| is_last(*at, &resource.object))
        .map(|(_, resource)| resource)
}

/// Two releases name their objects differently, so those of `old` take the identity of their
/// template's in `new`.
pub fn pair_by_template<'a>(
    old: impl Iterator<Item = &'a mut Resource>,
    new: impl Iterator<Item = &'a Resource>,
) {
    let template = |resource: &Resource| {
        let within_chart = resource.source.as_deref().and_then(|path| path.split_once('/'));
        (within_chart.map(|(_, path)| path.to_owned()), resource.object.kind.clone())
    };
    let mut candidates: BTreeMap<_, VecDeque<&ObjectRef>> = BTreeMap::new();
    for resource in new {
        candidates.entry(template(resource)).or_default().push_back(&resource.object);
    }
    for resource in old {
        if let Some(twin) = candidates.get_mut(&template(resource)).and_then(VecDeque::pop_front) {
            resource.object = twin.clone();
        }
    }
}
