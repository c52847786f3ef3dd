//! The namespaces that an operation writes to: which are missing, and which it makes itself.

use super::{Baseline, Error};
use crate::engine::predict::refusal::missing_namespace;
use crate::engine::predict::{Intent, Outcome};
use crate::io::cluster::{self, ApiResource, Client};
use crate::model::live::Live;
use crate::model::manifest::{Hook, Resource};
use crate::object::ObjectRef;
use crate::report::plan::{Blocker, Operation, Reason};
use futures::future::try_join_all;
use serde_json::json;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// Each by name, and `None` if it is absent. One that may not be read is left out, and taken to exist.
pub struct Namespaces(BTreeMap<String, Option<Live>>);

fn named(name: &str) -> ObjectRef {
    ObjectRef { api_version: "v1".into(), kind: "Namespace".into(), namespace: String::new(), name: name.to_owned() }
}

/// The namespaces to be written to that nothing read so far shows to exist.
pub fn unseen(baseline: &Baseline, intent: &Intent, new: &[Resource]) -> BTreeSet<String> {
    let mut names: BTreeSet<_> = new.iter().map(|resource| resource.object.namespace.clone()).collect();
    names.extend((intent.operation == Operation::Install).then(|| intent.owner.namespace.clone()));
    let seen: BTreeSet<_> = baseline.cluster.objects.keys().map(|object| &object.namespace).collect();
    names.retain(|name| !name.is_empty() && !seen.contains(name));
    names
}

impl Namespaces {
    pub async fn read(client: Client, names: BTreeSet<String>) -> Result<Self, Error> {
        let api = ApiResource { api_version: "v1".into(), plural: "namespaces".into(), namespaced: false };
        let read = async |name: String| match client.object(&api, &named(&name)).await {
            Err(cluster::Error::Forbidden { .. }) => Ok(None),
            live => live.map(|live| Some((name, live))),
        };
        Ok(Self(try_join_all(names.into_iter().map(read)).await?.into_iter().flatten().collect()))
    }

    pub fn is_absent(&self, name: &str) -> bool {
        self.0.get(name).is_some_and(Option::is_none)
    }

    /// What `--create-namespace` writes, and what is there now.
    pub fn to_create(&self, name: &str) -> Option<(Resource, Option<Live>)> {
        let body =
            json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "labels": {"name": name}}});
        let resource =
            Resource { object: named(name), body: Arc::new(body), source: None, text: "".into(), in_list: false };
        Some((resource, self.0.get(name)?.clone()))
    }

    /// One blocker for each namespace that neither exists nor is made in time.
    pub fn blockers(&self, intent: &Intent, outcomes: &[Outcome], hooks: &[&Hook]) -> Vec<Blocker> {
        let early_hooks = hooks.iter().filter(|hook| hook.events.iter().any(|event| event.starts_with("pre-")));
        let is_made = |name: &str| {
            let object = named(name);
            let outcome = outcomes.iter().find(|outcome| outcome.object == object && outcome.after.is_some());
            // An install stores its record in its own namespace before it writes the chart's objects.
            match intent.operation == Operation::Install && name == intent.owner.namespace {
                true => outcome.is_some_and(|outcome| !outcome.is_owned),
                false => outcome.is_some() || early_hooks.clone().any(|hook| hook.resource.object == object),
            }
        };
        let blocker = |name: &String| match outcomes.iter().find(|outcome| outcome.object.namespace == *name) {
            Some(outcome) if *name != intent.owner.namespace => missing_namespace(&outcome.object),
            _ => Blocker::of_release(
                Reason::MissingNamespace,
                format!("the namespace {name} does not exist; add --create-namespace"),
            ),
        };
        self.0.keys().filter(|name| self.is_absent(name) && !is_made(name)).map(blocker).collect()
    }
}
