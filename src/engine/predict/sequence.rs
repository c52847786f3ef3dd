//! Helm's steps in its order, each on what the earlier ones left (`action/install.go`,
//! `upgrade.go`, `rollback.go`, `uninstall.go`, `hooks.go` and `kube/client.go`, 3.19.0 and 4.2.0).

use super::intent::Intent;
use super::step::{Membership, Phase, Step};
use super::write::{OldSide, Writer};
use super::{checks, record};
use crate::engine::blocker::{Blocker, Cause};
use crate::model::field_set::FieldSet;
use crate::model::hook::{Hook, HookEvent, hooks_of};
use crate::model::live::{Live, Manager, Snapshot};
use crate::model::manifest::Manifest;
use crate::model::operation::Operation;
use crate::model::ownership::{Owner, as_sent};
use crate::model::resource::{RESOURCE_POLICY, Resource, defines, is_kept};
use crate::model::schema::{Schema, Shape};
use crate::object::{KNOWN_LATER, ObjectRef, ResourceId, Value, annotation, json};
use rayon::prelude::*;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

/// What Helm goes from and to, with namespaces resolved.
pub struct Manifests<'a> {
    pub old: &'a Manifest,
    pub new: &'a Manifest,
    /// What an install creates from `crds/`.
    pub definitions: &'a [Resource],
    /// The Secret or ConfigMap that the new revision adds to the cluster, if it adds one.
    pub record: Option<ObjectRef>,
}

pub struct Prediction {
    pub steps: Vec<Step>,
    /// Those that belong to no step, each with the phase in which Helm meets it.
    pub blockers: Vec<(Phase, Blocker)>,
}

/// What `--create-namespace` writes, if it does.
pub fn namespace_to_create(intent: &Intent) -> Option<Resource> {
    let name = &intent.owner.namespace;
    let is_made_earlier = intent.groundwork.makes(&ObjectRef::namespace(name));
    if intent.operation != Operation::Install || !intent.flags.create_namespace || is_made_earlier {
        return None;
    }
    let body = json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "labels": {"name": name}}});
    Some(Resource::made_by_helm(ObjectRef::namespace(name), body))
}

pub fn predict(intent: &Intent, manifests: &Manifests<'_>, cluster: &Snapshot) -> Prediction {
    let old = manifests
        .old
        .resources
        .iter()
        .rev()
        .map(|resource| (intent.identity(&resource.object), resource));
    let mut sequence = Sequence {
        intent,
        cluster,
        manifests,
        old: old.collect(),
        steps: Vec::new(),
        latest: HashMap::new(),
        deleted: HashSet::new(),
        schemas: Vec::new(),
    };
    for step in intent.groundwork.steps() {
        sequence.learn_schema(step);
    }
    sequence.create_first(Phase::Definitions, manifests.definitions);
    let adoptable = sequence.adoptable();
    sequence.create_first(Phase::Namespace, namespace_to_create(intent).as_slice());
    sequence.store_record();
    sequence.run_hooks(Phase::PreHooks, HookEvent::Pre(intent.operation));
    sequence.write_all(&adoptable);
    sequence.delete_dropped();
    sequence.delete_with_definitions();
    sequence.run_hooks(Phase::PostHooks, HookEvent::Post(intent.operation));

    let mut blockers = Vec::new();
    for resource in
        manifests.old.resources.iter().filter(|resource| cluster.kind(&resource.object).is_none())
    {
        blockers.push((
            Phase::Checks,
            Blocker::of_object(Cause::StoredKindNotServed, &resource.object),
        ));
    }
    blockers.extend(
        record::label_blockers(&intent.flags.labels)
            .into_iter()
            .map(|blocker| (Phase::Record, blocker)),
    );
    if !only_creates(intent, &adoptable) {
        blockers.extend(checks::contradiction(intent).map(|blocker| (Phase::Writes, blocker)));
    }
    Prediction { steps: sequence.steps, blockers }
}

/// The objects that are new to the release and exist when Helm checks them, as it finds them.
type Adoptable<'a> = HashMap<&'a ObjectRef, Arc<Live>>;

/// An install that adopts nothing creates each object without a look at what is there.
fn only_creates(intent: &Intent, adoptable: &Adoptable<'_>) -> bool {
    intent.operation == Operation::Install && adoptable.is_empty()
}

/// Whether it has a value that the server has yet to pick, which no dry run can send.
fn has_placeholder(value: &Value) -> bool {
    match value {
        Value::Object(map) => map.values().any(has_placeholder),
        Value::Array(list) => list.iter().any(has_placeholder),
        scalar => scalar == KNOWN_LATER,
    }
}

struct Sequence<'a> {
    intent: &'a Intent,
    cluster: &'a Snapshot,
    manifests: &'a Manifests<'a>,
    /// By Helm's identity. Of an object given twice, Helm patches from the first.
    old: HashMap<ResourceId, &'a Resource>,
    steps: Vec<Step>,
    /// The last step so far that writes or deletes each object.
    latest: HashMap<ResourceId, usize>,
    /// The objects that a step so far deletes. One of that name is then another object than the
    /// live one.
    deleted: HashSet<ResourceId>,
    /// The schemas that the steps so far have installed.
    schemas: Vec<Schema>,
}

impl<'a> Sequence<'a> {
    fn push(&mut self, step: Step) {
        let is_untouched = step.write.is_none() && step.before == step.after;
        if !is_untouched && !step.object().name.is_empty() {
            self.latest.insert(step.object().id(), self.steps.len());
            if step.after.is_none() {
                self.deleted.insert(step.object().id());
            }
        }
        self.steps.push(step);
    }

    /// The object as the steps so far leave it.
    fn find(&self, object: &ObjectRef) -> Option<Arc<Live>> {
        let live = self.cluster.objects.get(object);
        let Some(&latest) = self.latest.get(&object.id()) else { return live.cloned() };
        let step = &self.steps[latest];
        let mut found = match live {
            Some(live) if !self.deleted.contains(&object.id()) => Live::clone(live),
            _ => Live::new(object, Value::Null),
        };
        found.body = step.after.clone()?;
        let sent = FieldSet::of_value(
            &self.as_helm_sends(step.phase, &step.resource),
            self.shape(object).0,
        );
        let own = self.intent.flags.driver.manager();
        found.managers.retain(|manager| manager.name != own);
        found.managers.push(Manager::applier(own, sent));
        Some(Arc::new(found))
    }

    fn as_helm_sends(&self, phase: Phase, resource: &Resource) -> Value {
        if phase == Phase::Writes { self.intent.stamp(resource) } else { as_sent(resource) }
    }

    /// Also says whether an earlier step has installed that schema.
    fn shape(&self, object: &ObjectRef) -> (Shape<'_>, bool) {
        match self.schemas.iter().rev().find_map(|schema| schema.shape_of(object)) {
            Some(shape) => (shape, true),
            None => (self.cluster.shape(object), false),
        }
    }

    /// Takes up the schema of a CRD that this step changes, if the release has objects of its kind.
    fn learn_schema(&mut self, step: &Step) {
        let Some(after) = step.after.as_ref().filter(|_| step.object().is_crd()) else { return };
        let is_used = self.manifests.new.all().any(|resource| defines(after, &resource.object));
        let old_versions = step.before.as_ref().map(|before| &before["spec"]["versions"]);
        if is_used && old_versions != Some(&after["spec"]["versions"]) {
            self.schemas.push(Schema::of_crd(after));
        }
    }

    fn write(
        &self,
        phase: Phase,
        resource: &Resource,
        old: OldSide<'_>,
        found: Option<&Live>,
    ) -> Step {
        let object = &resource.object;
        let (shape, is_redefined) = self.shape(object);
        let is_rewritten = self.latest.contains_key(&object.id());
        let superseded = if is_rewritten { self.cluster.live(object) } else { None };
        let desired = self.as_helm_sends(phase, resource);
        let writer = Writer {
            intent: self.intent,
            phase,
            resource,
            desired,
            old,
            shape,
            is_redefined,
            superseded,
        };
        let mut step = writer.step(found);
        let is_made_here =
            is_rewritten && (superseded.is_none() || self.deleted.contains(&object.id()));
        let updates_what_is_not_there_yet = found.is_some() && is_made_here;
        let holds_placeholder =
            is_rewritten && found.is_some_and(|found| has_placeholder(&found.body));
        step.needs_earlier_step |= updates_what_is_not_there_yet
            || holds_placeholder
            || self.cluster.kind(object).is_none();
        step
    }

    /// Whether the object's kind is served once the steps of this phase and the earlier ones are
    /// taken.
    fn is_served_after(&self, phase: Phase, object: &ObjectRef) -> bool {
        let definitions =
            self.steps.iter().rev().filter(|step| step.phase <= phase && step.object().is_crd());
        for step in definitions {
            if step.after.as_ref().is_some_and(|after| defines(after, object)) {
                return true;
            }
            if step.before.as_ref().is_some_and(|before| defines(before, object)) {
                return false;
            }
        }
        self.cluster.kind(object).is_some()
            || self.intent.flags.expects_kinds
            || self
                .intent
                .groundwork
                .definitions()
                .any(|definition| defines(&definition.body, object))
    }

    /// For `crds/` and the namespace. Client-side Helm leaves one that exists, and server-side Helm
    /// applies over it.
    fn create_first(&mut self, phase: Phase, resources: &[Resource]) {
        let is_replaced = phase == Phase::Definitions && self.intent.flags.replace_crds;
        self.each_in_order(resources, |sequence, resource| {
            let object = &resource.object;
            let step = match sequence.find(object) {
                Some(live) if !sequence.intent.server_side && !is_replaced => {
                    Step::leaving_alone(phase, resource, Some(live.body.clone()))
                }
                found => sequence.write(phase, resource, OldSide::Adopted, found.as_deref()),
            };
            if sequence.cluster.kind(object).is_some() {
                return step;
            }
            step.stopped_by(Blocker::of_object(
                Cause::KindNotServed { is_defined_in_templates: false },
                object,
            ))
        });
    }

    /// Takes a step for each resource. Most do not depend on each other, and are worked out side by
    /// side.
    fn each_in_order(
        &mut self,
        resources: &[Resource],
        step_for: impl Fn(&Self, &Resource) -> Step + Sync,
    ) {
        let mut seen = HashSet::new();
        let is_first: Vec<bool> =
            resources.iter().map(|resource| seen.insert(resource.object.id())).collect();
        let mut ready: Vec<Option<Step>> = vec![None; resources.len()];
        // The CRDs come first, as the objects of their kinds need their schemas.
        for is_crd in [true, false] {
            let due = (0..resources.len())
                .filter(|&at| is_first[at] && resources[at].object.is_crd() == is_crd);
            let due = due.collect::<Vec<_>>().into_par_iter().with_max_len(1);
            let steps: Vec<(usize, Step)> =
                due.map(|at| (at, step_for(self, &resources[at]))).collect();
            for (at, step) in steps {
                self.learn_schema(&step);
                ready[at] = Some(step);
            }
        }
        for (resource, step) in resources.iter().zip(ready) {
            let step = step.unwrap_or_else(|| step_for(self, resource));
            self.push(step);
        }
    }

    /// The record needs a namespace and counts against quotas, like any other object.
    fn store_record(&mut self) {
        if let Some(object) = &self.manifests.record {
            let record = Resource::made_by_helm(object.clone(), json!({}));
            self.push(Step {
                after: Some(record.body.clone()),
                ..Step::leaving_alone(Phase::Record, &record, None)
            });
        }
    }

    /// Whether the old manifest lacks the object in this API version. Helm checks only those, and
    /// none in a rollback.
    fn is_new(&self, object: &ObjectRef) -> bool {
        let old = self.old.get(&self.intent.identity(object));
        self.intent.operation != Operation::Rollback && old.is_none_or(|old| old.object != *object)
    }

    fn adoptable(&self) -> Adoptable<'a> {
        let objects = self.manifests.new.resources.iter().map(|resource| &resource.object);
        objects
            .filter(|object| self.is_new(object))
            .filter_map(|object| Some((object, self.find(object)?)))
            .collect()
    }

    fn write_all(&mut self, adoptable: &Adoptable<'_>) {
        let resources = &self.manifests.new.resources;
        self.each_in_order(resources, |sequence, resource| {
            sequence.write_member(resource, adoptable)
        });
    }

    fn write_member(&self, resource: &Resource, adoptable: &Adoptable<'_>) -> Step {
        let (intent, object) = (self.intent, &resource.object);
        let checked = adoptable.get(object);
        let old = match self.old.get(&intent.identity(object)) {
            Some(old) => OldSide::Stored(old),
            None if checked.is_some() => OldSide::Adopted,
            None => OldSide::Live,
        };
        let found = self.find(object);
        let mut step = self.write(Phase::Writes, resource, old, found.as_deref());
        if let Some(blocker) = self.check(&step, checked.map(Arc::as_ref)) {
            return step.stopped_by(blocker);
        }
        if found.is_some() && matches!(old, OldSide::Live) {
            let creates = only_creates(intent, adoptable);
            let copes = if creates { intent.server_side } else { intent.helm.takes_live_for_old };
            let is_made_here = self.cluster.live(object).is_none();
            if !copes {
                let cause =
                    if is_made_here { Cause::CreatedEarlier } else { Cause::NotInOldManifest };
                return step.stopped_by(Blocker::of_object(cause, object));
            }
        }
        if let Some(live) = self.cluster.live(object)
            && !matches!(old, OldSide::Stored(_))
            && !intent.owner.owns(&live.body)
        {
            step.membership = Membership::Adopted(Owner::of(&live.body));
        }
        step
    }

    /// What Helm finds wrong with a new manifest's object before it writes anything. `checked` is
    /// the object that Helm then finds, if it is new to the release.
    fn check(&self, step: &Step, checked: Option<&Live>) -> Option<Blocker> {
        let (intent, resource, object) = (self.intent, &step.resource, step.object());
        if !self.is_served_after(Phase::Definitions, object) {
            let is_defined_in_templates =
                self.manifests.new.all().any(|other| defines(&other.body, object));
            return Some(Blocker::of_object(
                Cause::KindNotServed { is_defined_in_templates },
                object,
            ));
        }
        let in_manifest = checks::name(intent, resource, self.is_new(object))
            .or_else(|| checks::list_item(intent, resource, self.shape(object).0));
        if in_manifest.is_some() {
            return in_manifest;
        }
        let has_conflicts = step
            .expected_refusals
            .iter()
            .any(|refusal| matches!(refusal.cause, Cause::Conflict { .. }));
        let cause = checks::ownership(intent, checked?, has_conflicts)?;
        let is_from_definitions = self.cluster.live(object).is_none();
        Some(Blocker::of_object(
            if is_from_definitions { Cause::AlsoInDefinitions } else { cause },
            object,
        ))
    }

    fn delete_dropped(&mut self) {
        let Manifests { old, new, .. } = *self.manifests;
        let staying: HashSet<_> =
            new.resources.iter().map(|resource| self.intent.identity(&resource.object)).collect();
        let written: HashSet<_> =
            new.resources.iter().map(|resource| resource.object.id()).collect();
        let mut seen = HashSet::new();
        for resource in old.resources.iter().filter(|resource| seen.insert(&resource.object)) {
            let is_paired = staying.contains(&self.intent.identity(&resource.object));
            let is_written = written.contains(&resource.object.id());
            if is_paired && is_written {
                continue;
            }
            let Some(live) = self.find(&resource.object).filter(|live| !live.is_terminating) else {
                continue;
            };
            let mut step = Step::leaving_alone(Phase::Deletions, resource, Some(live.body.clone()));
            // Helm may pair it with a namesake of another API group, and then forgets it.
            if !is_paired && !self.is_spared(resource, &live) {
                step.after = None;
            } else if is_written {
                continue;
            }
            self.push(Step { membership: Membership::Leaves, ..step });
        }
    }

    /// The server deletes a CRD's objects with it, those that the release has just written or keeps
    /// among them.
    fn delete_with_definitions(&mut self) {
        let deleted =
            self.steps.iter().filter(|step| step.object().is_crd() && step.after.is_none());
        let definitions: Vec<Arc<Value>> = deleted.filter_map(|step| step.before.clone()).collect();
        let Manifests { old, new, .. } = *self.manifests;
        for resource in new.resources.iter().chain(&old.resources) {
            if definitions.iter().any(|definition| defines(definition, &resource.object))
                && let Some(live) = self.find(&resource.object).filter(|live| !live.is_terminating)
            {
                let step = Step::leaving_alone(Phase::Deletions, resource, Some(live.body.clone()));
                self.push(Step { after: None, ..step });
            }
        }
    }

    /// An upgrade reads the keep policy from the live object, and an uninstall from the manifest.
    fn is_spared(&self, resource: &Resource, live: &Live) -> bool {
        let intent = self.intent;
        if intent.operation != Operation::Uninstall {
            return is_kept(&live.body);
        }
        let has_policy = !resource.in_list && annotation(&resource.body, RESOURCE_POLICY).is_some();
        let is_missed = intent.flags.is_in_wrong_namespace
            && !resource.object.namespace.is_empty()
            && resource.body["metadata"]["namespace"].as_str().is_none_or(str::is_empty);
        has_policy
            || is_missed
            || (intent.helm.uninstall_spares_others_objects && !intent.owner.owns(&live.body))
    }

    fn run_hooks(&mut self, phase: Phase, event: HookEvent) {
        if self.intent.flags.no_hooks {
            return;
        }
        let hooks = hooks_of(event, &self.manifests.new.hooks);
        for hook in &hooks {
            if hook.is_deleted_before() {
                self.delete_hook(phase, hook);
            }
            let step = self.create_hook(phase, hook);
            self.learn_schema(&step);
            self.push(step);
        }
        for hook in hooks.iter().filter(|hook| hook.is_deleted_after()) {
            self.delete_hook(phase, hook);
        }
    }

    fn delete_hook(&mut self, phase: Phase, hook: &Hook) {
        if let Some(found) = self.find(&hook.resource.object) {
            self.push(Step {
                after: None,
                ..Step::leaving_alone(phase, &hook.resource, Some(found.body.clone()))
            });
        }
    }

    fn create_hook(&self, phase: Phase, hook: &Hook) -> Step {
        let (resource, object) = (&hook.resource, &hook.resource.object);
        let found = self.find(object);
        let step = self.write(phase, resource, OldSide::Adopted, found.as_deref());
        let needs_name =
            self.intent.server_side || hook.is_deleted_before() || hook.is_deleted_after();
        let cause = if !self.is_served_after(phase, object) {
            Cause::HookKindNotServed
        } else if object.name.is_empty() && needs_name {
            Cause::HookWithoutName
        } else if found.is_some() && !self.intent.server_side {
            Cause::HookInTheWay
        } else {
            return step;
        };
        step.stopped_by(Blocker::of_object(cause, object))
    }
}
