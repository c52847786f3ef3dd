//! Finds what was changed outside Helm: the deployed manifest against the live object, told apart
//! by `managedFields`.

mod field;
mod managers;
mod restore;
mod walk;

pub use field::{Drift, DriftedField, Fate, ObjectDrift, ReleaseDrift};
pub use managers::is_controller;
pub use restore::{Restore, restore};
pub use walk::stored_form;

use crate::engine::server::fold_string_data;
use crate::model::live::{Live, Snapshot};
use crate::model::ownership::{Owner, without_null_metadata};
use crate::model::resource::Resource;
use crate::model::schema::Shape;
use crate::object::ObjectRef;
use rayon::prelude::*;
use std::collections::{HashMap, HashSet};
use walk::Forms;

/// The deployed side of a release.
pub struct Deployed<'a> {
    pub owner: &'a Owner,
    pub resources: &'a [Resource],
    /// Those of a later revision that did not finish.
    pub unfinished: &'a [Resource],
}

pub fn detect(deployed: &Deployed<'_>, cluster: &Snapshot) -> ReleaseDrift {
    let (resources, unfinished) = (by_object(deployed.resources), by_object(deployed.unfinished));
    let examine = |(&object, &resource): (&&ObjectRef, &&Resource)| {
        let found = match cluster.live(object) {
            Some(live) => compare(
                deployed.owner,
                resource,
                unfinished.get(object).copied(),
                live,
                cluster.shape(object),
            ),
            // With its kind gone there is nothing to read, and another version of it may live on.
            None if cluster.kind(object).is_none() => ObjectDrift::default(),
            None => ObjectDrift::missing(),
        };
        (object.clone(), found)
    };
    let mut found: ReleaseDrift = resources.par_iter().map(examine).collect();
    let known: HashSet<_> = resources.keys().map(|object| object.id()).collect();
    for object in unfinished.into_keys().filter(|object| !known.contains(&object.id())) {
        if cluster.live(object).is_some_and(|live| deployed.owner.owns(&live.body)) {
            found.insert(object.clone(), ObjectDrift::left_over());
        }
    }
    found
}

/// Of an object given twice, the last counts.
fn by_object(resources: &[Resource]) -> HashMap<&ObjectRef, &Resource> {
    let named = resources.iter().filter(|resource| !resource.object.name.is_empty());
    named.map(|resource| (&resource.object, resource)).collect()
}

fn compare(
    owner: &Owner,
    resource: &Resource,
    unfinished: Option<&Resource>,
    live: &Live,
    shape: Shape<'_>,
) -> ObjectDrift {
    // The record does not say which Helm wrote it, but the object shows whether a null was kept as
    // a blank.
    let resource = &without_null_metadata(resource, |null| null.get(&live.body).is_none());
    let expected = stored_form(owner.stamp(resource), shape);
    if expected == *live.body {
        return ObjectDrift::default();
    }
    let mut written = owner.stamp(resource);
    if resource.object.is_secret()
        && let Some(secret) = written.as_object_mut()
    {
        fold_string_data(secret);
    }
    let unfinished = unfinished.map(|resource| stored_form(owner.stamp(resource), shape));
    let forms = Forms {
        written: Some(&written),
        expected: Some(&expected),
        unfinished: unfinished.as_ref(),
        live: Some(&live.body),
    };
    walk::compare(forms, live, shape)
}
