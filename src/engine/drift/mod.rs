//! Finds what was changed outside Helm: the deployed manifest against the live object, told apart by `managedFields`.

mod managers;
mod restore;
mod walk;

pub use restore::restore;

use crate::engine::server::{fold_string_data, normalize};
use crate::model::live::{Live, Snapshot};
use crate::model::manifest::Resource;
use crate::model::ownership::{Owner, without_null_metadata};
use crate::model::schema::Shape;
use crate::object::{FieldPath, ObjectRef};
use crate::report::plan::Drift;
use rayon::prelude::*;
use serde_json::Value;
use std::collections::{BTreeMap, HashMap};

/// A drifted field.
#[derive(Clone, Debug)]
pub struct Finding {
    pub drift: Drift,
    /// The field, or the list around it that can only be written whole.
    pub unit: FieldPath,
    /// The chart itself sets the unit, and does not leave it to a default.
    pub is_written: bool,
}

/// A field that Helm still owns although it differs from the chart, so admission rewrote it.
#[derive(Clone, Debug)]
pub struct Rewrite {
    pub path: FieldPath,
    pub chart: Option<Value>,
}

#[derive(Clone, Debug, Default)]
pub struct Findings {
    pub drifted: Vec<Finding>,
    pub rewrites: Vec<Rewrite>,
    /// Fields that differ from the chart and are left that way: a controller's, or ignored ones.
    pub tolerated: Vec<FieldPath>,
}

impl Findings {
    pub fn missing() -> Self {
        whole_object(Drift::default())
    }
}

/// The deployed side of a release.
pub struct Deployed<'a> {
    pub owner: &'a Owner,
    pub resources: &'a [Resource],
    /// Those of a later revision that did not finish.
    pub unfinished: &'a [Resource],
}

/// Of an object given twice, the last counts.
fn by_object(resources: &[Resource]) -> HashMap<&ObjectRef, &Resource> {
    resources
        .iter()
        .filter(|resource| !resource.object.name.is_empty())
        .map(|resource| (&resource.object, resource))
        .collect()
}

fn whole_object(drift: Drift) -> Findings {
    Findings { drifted: vec![Finding { drift, unit: FieldPath::default(), is_written: true }], ..Findings::default() }
}

pub fn detect(deployed: &Deployed<'_>, cluster: &Snapshot) -> BTreeMap<ObjectRef, Findings> {
    let (resources, unfinished) = (by_object(deployed.resources), by_object(deployed.unfinished));
    let examine = |(object, resource): (&&ObjectRef, &&Resource)| {
        let findings = match cluster.objects.get(*object) {
            Some(live) => {
                compare(deployed.owner, resource, unfinished.get(object).copied(), live, cluster.shape(object))
            }
            // With its kind gone there is nothing to read, and no telling whether another version of it lives on.
            None if cluster.kind(object).is_none() => Findings::default(),
            None => Findings::missing(),
        };
        ((*object).clone(), findings)
    };
    let mut found: BTreeMap<_, _> = resources.par_iter().map(examine).collect();
    let known: std::collections::HashSet<_> = resources.keys().map(|object| object.id()).collect();
    for object in unfinished.into_keys().filter(|object| !known.contains(&object.id())) {
        if cluster.objects.get(object).is_some_and(|live| deployed.owner.owns(&live.body)) {
            found.insert(object.clone(), whole_object(Drift { half_applied: true, ..Drift::default() }));
        }
    }
    found
}

fn stored_form(mut object: Value, shape: Shape<'_>) -> Value {
    normalize(&mut object, shape);
    object
}

fn compare(
    owner: &Owner,
    resource: &Resource,
    unfinished: Option<&Resource>,
    live: &Live,
    shape: Shape<'_>,
) -> Findings {
    // The record does not say which Helm wrote it, but the object shows whether a null was kept as a blank.
    let resource = &without_null_metadata(resource, |null| null.get(&live.body).is_none());
    let expected = stored_form(owner.stamp(resource), shape);
    if expected == *live.body {
        return Findings::default();
    }
    let mut written = owner.stamp(resource);
    if let Some(secret) = written.as_object_mut().filter(|_| resource.object.is_secret()) {
        fold_string_data(secret);
    }
    let unfinished = unfinished.map(|resource| stored_form(owner.stamp(resource), shape));
    walk::findings(
        walk::Sides {
            written: Some(&written),
            expected: Some(&expected),
            unfinished: unfinished.as_ref(),
            live: Some(&live.body),
        },
        live,
        shape,
    )
}
