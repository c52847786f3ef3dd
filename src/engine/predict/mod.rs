//! Works out, from reads alone, what Helm will send for each object and what will come of it.

mod hooks;
mod intent;
mod outcome;
pub mod refusal;
mod undelivered;
mod write;

pub use hooks::{hook_blockers, hook_events, running_hooks};
pub use intent::Intent;
pub use outcome::{Outcome, Write, WriteKind};
pub use write::FORBIDDEN_NULL;

use crate::model::field_set::FieldSet;
use crate::model::live::{Live, Snapshot};
use crate::model::manifest::Resource;
use crate::model::ownership::{Owner, as_sent};
use crate::model::schema::Schema;
use crate::object::{ObjectRef, ResourceId, annotation};
use crate::report::plan::{Blocker, Operation, Reason};
use rayon::prelude::*;
use serde_json::Value;
use std::collections::{HashMap, HashSet};
use write::{Origin, Step};

const RESOURCE_POLICY: &str = "helm.sh/resource-policy";

/// What Helm goes from and to.
pub struct Sides<'a> {
    pub old: &'a [Resource],
    pub new: &'a [Resource],
    /// What an install creates first, and does not own: the files of `crds/`, and the namespace if asked.
    pub prerequisites: &'a [Resource],
}

pub struct Prediction {
    /// One for each object.
    pub outcomes: Vec<Outcome>,
    /// Those that belong to no outcome.
    pub blockers: Vec<Blocker>,
}

struct Planner<'a> {
    intent: &'a Intent,
    cluster: &'a Snapshot,
    sides: &'a Sides<'a>,
    /// Of an object given twice, Helm patches from the first.
    old: HashMap<ResourceId, &'a Resource>,
    /// The schemas that this upgrade itself installs.
    redefined: Vec<Schema>,
}

pub fn predict(intent: &Intent, sides: &Sides<'_>, cluster: &Snapshot) -> Prediction {
    let old = sides.old.iter().rev().map(|resource| (resource.object.id(), resource)).collect();
    let mut planner = Planner { intent, cluster, sides, old, redefined: Vec::new() };
    let (definitions, others): (Vec<_>, Vec<_>) =
        copies(sides.new).into_iter().partition(|copies| copies[0].object.is_crd());
    let staying: HashSet<_> = sides.new.iter().map(|resource| resource.object.id()).collect();

    let first = copies(sides.prerequisites).into_par_iter().filter(|copies| !staying.contains(&copies[0].object.id()));
    let mut outcomes: Vec<_> = first.map(|copies| planner.prerequisite(copies[0])).collect();
    outcomes.par_extend(definitions.par_iter().with_max_len(1).map(|copies| planner.written(copies)));
    planner.redefined = outcomes.iter().filter_map(|outcome| redefinition(outcome, sides.new)).collect();
    outcomes.par_extend(others.par_iter().map(|copies| planner.written(copies)));
    outcomes.iter_mut().enumerate().for_each(|(position, outcome)| outcome.position = position);

    let leaving = planner.old.iter().filter(|(id, _)| !staying.contains(id));
    outcomes.extend(leaving.filter_map(|(_, resource)| planner.dropped(resource)));

    let unserved = sides.old.iter().filter(|resource| cluster.kind(&resource.object).is_none());
    let mut blockers: Vec<_> = unserved.map(|resource| stored_kind_is_gone(&resource.object)).collect();
    blockers.extend(intent.contradiction(outcomes.iter().any(|outcome| outcome.before.is_some() && outcome.is_owned)));
    Prediction { outcomes, blockers }
}

/// Groups the resources that name one object, in the order in which they first appear.
fn copies(resources: &[Resource]) -> Vec<Vec<&Resource>> {
    let (mut groups, mut places) = (Vec::<Vec<&Resource>>::new(), HashMap::<_, usize>::new());
    for resource in resources {
        match places.get(&resource.object.id()).filter(|_| !resource.object.name.is_empty()) {
            Some(&place) => groups[place].push(resource),
            None => {
                places.insert(resource.object.id(), groups.len());
                groups.push(vec![resource]);
            }
        }
    }
    groups
}

fn redefinition(outcome: &Outcome, new: &[Resource]) -> Option<Schema> {
    let after = outcome.after.as_ref().filter(|_| outcome.object.is_crd())?;
    let is_used = new.iter().any(|resource| defines(after, &resource.object));
    let is_same =
        || outcome.before.as_ref().is_some_and(|before| before["spec"]["versions"] == after["spec"]["versions"]);
    (is_used && !is_same()).then(|| Schema::of_crd(after))
}

/// Whether this is a CRD that serves the object's kind and version.
pub fn defines(definition: &Value, object: &ObjectRef) -> bool {
    let spec = &definition["spec"];
    let serves = |version: &Value| version["name"] == object.version() && version["served"] == true;
    spec["names"]["kind"] == object.kind
        && spec["group"] == object.group()
        && crate::object::items(&spec["versions"]).iter().any(serves)
}

fn stored_kind_is_gone(object: &ObjectRef) -> Blocker {
    let problem = format!(
        "the stored manifest uses {}, which the cluster does not serve, so Helm cannot read it. Restore the API, or rewrite the record with the mapkubeapis plugin",
        object.api_version
    );
    Blocker::of_object(Reason::ApiNotServed, object, None, &problem)
}

impl Planner<'_> {
    fn step<'s>(&'s self, object: &'s ObjectRef, desired: Value, origin: Origin) -> Step<'s> {
        let redefined = self.redefined.iter().find_map(|schema| schema.shape_of(object));
        let shape = redefined.unwrap_or_else(|| self.cluster.shape(object));
        Step { intent: self.intent, object, desired, origin, shape, is_redefined: redefined.is_some() }
    }

    /// A client-side install leaves an existing one alone, and a server-side one applies over it.
    fn prerequisite(&self, resource: &Resource) -> Outcome {
        let live = self.cluster.objects.get(&resource.object);
        let outcome = match live {
            Some(live) if !self.intent.server_side => Outcome::unchanged(&resource.object, live),
            _ => self.step(&resource.object, as_sent(resource), Origin::Prerequisite).run(live),
        };
        Outcome { source: resource.source.clone(), is_owned: false, ..outcome }
    }

    fn written(&self, copies: &[&Resource]) -> Outcome {
        let (resource, owner) = (copies[copies.len() - 1], &self.intent.owner);
        let object = &resource.object;
        let live = self.cluster.objects.get(object);
        let old = self.old.get(&object.id()).copied();
        let moves = old.is_some_and(|old| old.object.api_version != object.api_version);
        let old = old.filter(|_| !(moves && self.intent.version_is_identity()));
        let origin = || match (old, self.intent.operation) {
            (Some(old), _) => Origin::Stored(as_sent(old)),
            (None, Operation::Rollback) => Origin::Live,
            (None, _) => Origin::Adopted,
        };

        // Helm writes each copy in turn. Only the first meets the real live object, so only it can be tried as sent.
        let mut outcome = self.step(object, self.intent.stamp(copies[0]), origin()).run(live);
        for (earlier, copy) in copies.iter().zip(&copies[1..]) {
            let between =
                outcome.as_live(live, FieldSet::of_value(&self.intent.stamp(earlier), self.cluster.shape(object)));
            outcome = outcome.followed_by(self.step(object, self.intent.stamp(copy), origin()).run(Some(&between)));
        }
        outcome.source = resource.source.clone();
        outcome.is_unchanged_in_chart = old.is_some_and(|old| old.body == resource.body) && !self.intent.migrates;
        if let Some(blocker) = self.obstacle(copies, old.is_some(), moves, live) {
            outcome.stop(blocker);
        } else if let Some(live) = live.filter(|live| old.is_none() && !owner.owns(&live.body)) {
            outcome.adopted_from = Some(Owner::of(&live.body).map(|owner| owner.to_string()).unwrap_or_default());
        }
        // These versions of Helm take the old API version for another object, and delete it.
        if moves && self.intent.version_is_identity() && !outcome.after.as_deref().is_some_and(is_kept) {
            (outcome.after, outcome.write) = (None, None);
        }
        outcome
    }

    /// What stops Helm before it sends anything for this object.
    fn obstacle(&self, copies: &[&Resource], is_in_old: bool, moves: bool, live: Option<&Live>) -> Option<Blocker> {
        let (object, intent) = (&copies[0].object, self.intent);
        let blocker = |reason, problem: &str| Some(Blocker::of_object(reason, object, None, problem));
        let is_defined_in = |resources: &[Resource]| resources.iter().any(|other| defines(&other.body, object));
        if self.cluster.kind(object).is_none() && !is_defined_in(self.sides.prerequisites) {
            let hint = if is_defined_in(self.sides.new) {
                ". Its CRD is among the templates, but Helm looks up every kind before it creates anything"
            } else {
                ""
            };
            return blocker(
                Reason::ApiNotServed,
                &format!("the cluster does not serve this kind in {}{hint}", object.api_version),
            );
        }
        if object.name.is_empty() {
            let generates =
                copies[0].body["metadata"]["generateName"].is_string() && intent.helm.major > 3 && !intent.server_side;
            return if generates && intent.operation == Operation::Install {
                None
            } else {
                blocker(Reason::Invalid, "has no metadata.name")
            };
        }
        let Some(live) = live else {
            let twice = copies.len() > 1 && intent.operation == Operation::Install && !intent.server_side;
            return if twice {
                blocker(Reason::Invalid, "is in the manifest twice, and the second create fails")
            } else {
                None
            };
        };
        if intent.operation == Operation::Rollback {
            let fails = !is_in_old && !intent.takes_live_for_old();
            return if fails {
                blocker(
                    Reason::Ownership,
                    "exists but is not in the newest revision, which this Helm cannot roll back from",
                )
            } else {
                None
            };
        }
        if (is_in_old && !moves) || intent.take_ownership || intent.owner.owns(&live.body) {
            return None;
        }
        let whose = Owner::of(&live.body)
            .filter(|owner| *owner != intent.owner)
            .map_or("lacks Helm's ownership metadata".into(), |owner| format!("belongs to the release {owner}"));
        blocker(Reason::Ownership, &format!("exists and {whose}. --take-ownership would adopt it"))
    }

    /// An upgrade reads the keep policy from the live object, and an uninstall from the manifest.
    fn dropped(&self, resource: &Resource) -> Option<Outcome> {
        let live = self.cluster.objects.get(&resource.object).filter(|live| !live.is_terminating)?;
        let stays = match self.intent.operation {
            Operation::Uninstall => !resource.in_list && annotation(&resource.body, RESOURCE_POLICY).is_some(),
            _ => is_kept(&live.body),
        };
        let outcome = Outcome {
            source: resource.source.clone(),
            leaves_release: true,
            ..Outcome::unchanged(&resource.object, live)
        };
        Some(Outcome { after: outcome.after.clone().filter(|_| stays), ..outcome })
    }
}

pub fn is_kept(object: &Value) -> bool {
    annotation(object, RESOURCE_POLICY) == Some("keep")
}
