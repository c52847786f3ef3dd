//! What two manifests alone tell of an upgrade's failure.

use crate::engine::blocker::{Blocker, Cause};
use crate::engine::server::{immutable_changes, store};
use crate::model::live::{Live, builtin_shape};
use crate::model::manifest::Manifest;
use crate::object::Value;
use std::collections::HashMap;

/// The immutable fields that change, in a cluster that matches `old`.
pub fn blockers_between(old: &Manifest, new: &Manifest) -> Vec<Blocker> {
    let old: HashMap<_, _> =
        old.resources.iter().map(|resource| (resource.object.id(), resource)).collect();
    let mut blockers = Vec::new();
    for resource in &new.resources {
        let (object, shape) = (&resource.object, builtin_shape(&resource.object));
        let Some(earlier) = old.get(&object.id()).filter(|earlier| earlier.body != resource.body)
        else {
            continue;
        };
        let [mut before, mut after] = [earlier, &resource].map(|side| Value::clone(&side.body));
        store(object, &mut before, None, shape);
        store(object, &mut after, Some(&before), shape);
        let fields = immutable_changes(object, &Live::new(object, before), &after, shape);
        blockers.extend(
            fields.into_iter().map(|path| Blocker::of_field(Cause::Immutable, object, path)),
        );
    }
    blockers
}
