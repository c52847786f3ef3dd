//! The cluster as it stands between two of Helm's steps.

use super::admission::Admission;
use super::endpoints::Endpoint;
use super::surroundings::Surroundings;
use super::usage::{Usage, usage_of};
use crate::engine::predict::Step;
use crate::model::live::{Live, Snapshot};
use crate::model::operation::Action;
use crate::object::{ObjectRef, Value};
use std::collections::{BTreeMap, HashMap};

/// All that was read of the cluster.
#[derive(Clone, Copy)]
pub struct Reads<'a> {
    pub cluster: &'a Snapshot,
    pub surroundings: &'a Surroundings,
    pub admission: &'a Admission,
}

/// What the steps so far have done to one object.
#[derive(Clone, Copy)]
pub struct Edit<'a> {
    pub object: &'a ObjectRef,
    pub before: Option<&'a Value>,
    pub after: Option<&'a Value>,
}

impl Edit<'_> {
    /// Whether the part that `part` picks out differs between the two sides.
    pub fn changes(&self, part: impl Fn(&Value) -> &Value) -> bool {
        self.before.map(&part) != self.after.map(&part)
    }
}

pub struct World<'a> {
    pub reads: Reads<'a>,
    /// By kind, and then by object.
    edits: HashMap<&'a str, BTreeMap<&'a ObjectRef, Edit<'a>>>,
    /// By namespace: what the steps so far have added to the usage that quotas count.
    added_usage: HashMap<&'a str, Usage>,
    /// By namespace: the usage that those steps have given up, which `added_usage` has taken off.
    freed_usage: HashMap<&'a str, Usage>,
    /// The Service that holds each node port and cluster IP.
    holders: HashMap<Endpoint, &'a ObjectRef>,
}

impl<'a> World<'a> {
    /// The cluster before the first step.
    pub fn new(reads: Reads<'a>) -> Self {
        let mut held = HashMap::new();
        for (object, live) in reads.surroundings.found.iter().chain(&reads.cluster.objects) {
            if object.is("", "Service") {
                held.extend(
                    Endpoint::all_of(&live.body).into_iter().map(|endpoint| (endpoint, object)),
                );
            }
        }
        Self {
            reads,
            edits: HashMap::new(),
            added_usage: HashMap::new(),
            freed_usage: HashMap::new(),
            holders: held,
        }
    }

    pub fn take(&mut self, step: &'a Step) {
        if step.action() == Action::None {
            return;
        }
        let (object, before, after) =
            (step.object(), step.before.as_deref(), step.after.as_deref());
        let of_kind = self.edits.entry(&object.kind).or_default();
        of_kind.entry(object).or_insert(Edit { object, before, after }).after = after;

        let added = self.added_usage.entry(&object.namespace).or_default();
        for (resource, amount) in usage_of(step, self.reads.cluster) {
            if amount < 0 {
                *self
                    .freed_usage
                    .entry(&object.namespace)
                    .or_default()
                    .entry(resource.clone())
                    .or_default() -= amount;
            }
            *added.entry(resource).or_default() += amount;
        }
        if object.is("", "Service") {
            for endpoint in before.map(Endpoint::all_of).unwrap_or_default() {
                self.holders.remove(&endpoint);
            }
            for endpoint in after.map(Endpoint::all_of).unwrap_or_default() {
                self.holders.entry(endpoint).or_insert(object);
            }
        }
    }

    pub fn edit(&self, object: &ObjectRef) -> Option<&Edit<'a>> {
        self.edits.get(object.kind.as_str())?.get(object)
    }

    pub fn edits_of(&self, kind: &str) -> impl Iterator<Item = &Edit<'a>> {
        self.edits.get(kind).into_iter().flat_map(BTreeMap::values)
    }

    pub fn edits_in(&self, kind: &str, namespace: &str) -> impl Iterator<Item = &Edit<'a>> {
        self.edits_of(kind).filter(move |edit| edit.object.namespace == namespace)
    }

    /// The object as it was read, before any step.
    pub fn read(&self, object: &ObjectRef) -> Option<&'a Live> {
        self.reads.cluster.live(object).or(self
            .reads
            .surroundings
            .found
            .get(object)
            .map(AsRef::as_ref))
    }

    /// `None` for an object that is absent, and for one that could not be read.
    pub fn get(&self, object: &ObjectRef) -> Option<&'a Value> {
        match self.edit(object) {
            Some(edit) => edit.after,
            None => self.read(object).map(|live| &*live.body),
        }
    }

    pub fn is_absent(&self, object: &ObjectRef) -> bool {
        match self.edit(object) {
            Some(edit) => edit.after.is_none(),
            None => self.reads.surroundings.absent.contains(object),
        }
    }

    /// The objects of a core kind that the surroundings have in a namespace, as they were read.
    pub fn listed(
        &self,
        kind: &str,
        namespace: &str,
    ) -> impl Iterator<Item = (&'a ObjectRef, &'a Live)> + use<'a> {
        let first = ObjectRef::new("v1", kind, namespace, "");
        let from_first = self.reads.surroundings.found.range(first.clone()..);
        let alike = from_first.take_while(move |(object, _)| {
            object.kind == first.kind && object.namespace == first.namespace
        });
        alike.map(|(object, live)| (object, &**live))
    }

    pub fn added_usage(&self, namespace: &str, resource: &str) -> i128 {
        self.added_usage.get(namespace).and_then(|usage| usage.get(resource)).copied().unwrap_or(0)
    }

    pub fn freed_usage(&self, namespace: &str, resource: &str) -> i128 {
        self.freed_usage.get(namespace).and_then(|usage| usage.get(resource)).copied().unwrap_or(0)
    }

    pub fn holder_of(&self, endpoint: Endpoint) -> Option<&'a ObjectRef> {
        self.holders.get(&endpoint).copied()
    }
}
