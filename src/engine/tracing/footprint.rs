//! The fields in which some manifest differs from a reference.
//!
//! Footprints against one reference can be compared with each other, because each names a field by
//! its "spot": its path with list items by their index in the reference.

use crate::engine::drift::stored_form;
use crate::model::diff::{self, Change};
use crate::model::live::builtin_shape;
use crate::model::manifest::Manifest;
use crate::model::resource::Resource;
use crate::object::{FieldPath, ObjectRef, PathStep, ResourceId, Value, items, text_of};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// A hook may have the name of an ordinary object.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Subject {
    pub is_hook: bool,
    pub id: ResourceId,
}

#[derive(Default)]
pub struct Footprint {
    objects: BTreeMap<Subject, Marks>,
}

struct Marks {
    object: ObjectRef,
    source: Option<String>,
    reference: Option<Arc<Value>>,
    /// Each change goes from the other manifest to the reference.
    by_spot: BTreeMap<FieldPath, Change>,
}

/// What the other manifest has at and within one spot, where that is not what the reference has.
pub type State<'a> = Vec<(&'a FieldPath, Option<&'a Value>)>;

pub struct Mark<'a> {
    pub subject: &'a Subject,
    pub object: &'a ObjectRef,
    pub spot: &'a FieldPath,
    pub change: &'a Change,
}

impl Footprint {
    /// Any difference counts, even one that the server would drop.
    pub fn as_written(other: &Manifest, reference: &Manifest) -> Self {
        Self::between(other, reference, |resource| resource.body.clone())
    }

    /// With the server's defaults and spellings, as the changes of a report have them.
    pub fn as_stored(other: &Manifest, reference: &Manifest) -> Self {
        Self::between(other, reference, |resource| Arc::new(stored(resource)))
    }

    fn between(other: &Manifest, reference: &Manifest, form: fn(&Resource) -> Arc<Value>) -> Self {
        let (others, references) = (by_subject(other), by_subject(reference));
        let mut footprint = Self::default();
        for subject in others.keys().chain(references.keys()).collect::<BTreeSet<_>>() {
            let [others, references] =
                [&others, &references].map(|side| side.get(subject).map_or(&[][..], Vec::as_slice));
            for nth in 0..others.len().max(references.len()) {
                let (other, own) = (others.get(nth).copied(), references.get(nth).copied());
                if let Some(latest) = own.or(other)
                    && other.map(|other| &other.body) != own.map(|own| &own.body)
                {
                    footprint.add(subject, latest, other.map(form), own.map(form));
                }
            }
        }
        footprint.objects.retain(|_, marks| !marks.by_spot.is_empty());
        footprint
    }

    fn add(
        &mut self,
        subject: &Subject,
        resource: &Resource,
        other: Option<Arc<Value>>,
        reference: Option<Arc<Value>>,
    ) {
        let changes = match (other.as_deref(), reference.as_deref()) {
            (Some(other), Some(own)) => {
                diff::compare(other, own, builtin_shape(&resource.object)).changes
            }
            (other, own) => {
                vec![Change { before: other.cloned(), after: own.cloned(), ..Change::default() }]
            }
        };
        let marks = self.objects.entry(subject.clone()).or_insert_with(|| Marks {
            object: resource.object.clone(),
            source: resource.source.clone(),
            reference: reference.clone(),
            by_spot: BTreeMap::new(),
        });
        for change in changes.iter().flat_map(halves) {
            marks.by_spot.insert(spot_of(&change, reference.as_deref()), change);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.objects.is_empty()
    }

    /// Ordinary objects come before hooks.
    pub fn marks(&self) -> impl Iterator<Item = Mark<'_>> {
        self.objects.keys().flat_map(|subject| self.marks_of(subject))
    }

    pub fn marks_of<'a>(&'a self, subject: &Subject) -> impl Iterator<Item = Mark<'a>> + use<'a> {
        self.objects.get_key_value(subject).into_iter().flat_map(|(subject, marks)| {
            let object = &marks.object;
            marks.by_spot.iter().map(move |(spot, change)| Mark { subject, object, spot, change })
        })
    }

    /// The spots of a change that ends in the reference's object, or in a live form of it.
    pub fn spots(&self, subject: &Subject, change: &Change) -> Vec<FieldPath> {
        let reference = self.objects.get(subject).and_then(|marks| marks.reference.as_deref());
        halves(change).iter().map(|half| spot_of(half, reference)).collect()
    }

    /// Of a whole object, only whether it is there counts.
    pub fn state<'a>(&'a self, subject: &Subject, spot: &'a FieldPath) -> State<'a> {
        let Some(Marks { by_spot, .. }) = self.objects.get(subject) else { return Vec::new() };
        if spot.is_root() {
            let whole = by_spot.get(spot).into_iter();
            return whole
                .map(|change| (spot, change.before.as_ref().and(Some(&Value::Null))))
                .collect();
        }
        for steps in 0..spot.0.len() {
            if let Some(around) = by_spot.get(&spot.prefix(steps)) {
                let rest = FieldPath(spot.0[steps..].to_vec());
                let [other, own] =
                    [&around.before, &around.after].map(|side| rest.get(side.as_ref()?));
                return if other == own { Vec::new() } else { vec![(spot, other)] };
            }
        }
        let within = by_spot.range(spot..).take_while(|(inner, _)| inner.starts_with(spot));
        within.map(|(inner, change)| (inner, change.before.as_ref())).collect()
    }

    /// Whether the spot, or a field around it, is marked. An item that is known by its text counts
    /// as any other such item of its list, since a generated one has another text each time.
    pub fn covers(&self, subject: &Subject, spot: &FieldPath) -> bool {
        let Some(Marks { by_spot, .. }) = self.objects.get(subject) else { return false };
        if let Some((PathStep::Member(_), list)) = spot.0.split_last() {
            let first = FieldPath(list.to_vec()).child(PathStep::Member(String::new()));
            let next = by_spot.range(first..).next().and_then(|(next, _)| next.0.split_last());
            if matches!(next, Some((PathStep::Member(_), parent)) if parent == list) {
                return true;
            }
        }
        (0..=spot.0.len()).any(|steps| by_spot.contains_key(&spot.prefix(steps)))
    }

    /// Sets aside what also differs between two renders of the same values.
    pub fn remove_noise(&mut self, noise: &Self) {
        // An object with a generated name is another one in every render.
        let is_whole = |marks: &&Marks| marks.by_spot.contains_key(&FieldPath::default());
        let renamed: BTreeSet<_> =
            noise.objects.values().filter(is_whole).map(|marks| &marks.source).collect();
        self.objects.retain(|subject, marks| {
            let has_generated_name = renamed.contains(&marks.source);
            marks.by_spot.retain(|spot, _| {
                !(noise.covers(subject, spot) || (spot.is_root() && has_generated_name))
            });
            !marks.by_spot.is_empty()
        });
    }
}

pub(super) fn stored(resource: &Resource) -> Value {
    stored_form(Value::clone(&resource.body), builtin_shape(&resource.object))
}

fn by_subject(manifest: &Manifest) -> BTreeMap<Subject, Vec<&Resource>> {
    let resources = manifest.resources.iter().map(|resource| (false, resource));
    let hooks = manifest.hooks.iter().map(|hook| (true, &hook.resource));
    let mut all: BTreeMap<Subject, Vec<&Resource>> = BTreeMap::new();
    for (is_hook, resource) in resources.chain(hooks) {
        all.entry(Subject { is_hook, id: resource.object.id() }).or_default().push(resource);
    }
    all
}

/// Which item of a list without keys becomes which is a guess that differs from one diff to the
/// next. That one goes and another comes is not.
fn halves(change: &Change) -> Vec<Change> {
    let is_item = matches!(change.path.0.last(), Some(PathStep::Index(_))) && !change.reordered;
    if !is_item || change.before.is_none() || change.after.is_none() {
        return vec![change.clone()];
    }
    vec![Change { after: None, ..change.clone() }, Change { before: None, ..change.clone() }]
}

/// An item that the reference lacks has no index there, and goes by its key or its text. The order
/// of a list is a spot of its own, beside the items.
fn spot_of(change: &Change, reference: Option<&Value>) -> FieldPath {
    let (mut spot, mut value) = (change.path.clone(), reference);
    let last = spot.0.len().saturating_sub(1);
    for (at, step) in spot.0.iter_mut().enumerate() {
        let removed = change.before.as_ref().filter(|_| at == last && change.after.is_none());
        if let (PathStep::Index(_), Some(item)) = (&*step, removed) {
            *step = PathStep::Member(text_of(item).into_owned());
        } else if let Some(index) = value.and_then(|list| step.position(items(list))) {
            *step = PathStep::Index(index);
        }
        value = value.and_then(|value| step.get(value));
    }
    spot.0.extend(change.reordered.then(|| PathStep::Key(Vec::new())));
    spot
}
