//! Three-way strategic merge patches, as client-side Helm creates them and the server applies them.
//!
//! A port of `pkg/util/strategicpatch/patch.go` in k8s.io/apimachinery v0.34, whose functions the
//! comments name. Its oddities are kept on purpose: items that share a merge key get mixed up for
//! real.

mod diff;
mod directive;
mod error;
mod go_sort;
mod merge;
mod order;

pub use error::Error;

use crate::model::schema::Shape;
use crate::object::Map;
use diff::Half;
use merge::Onto;

/// Deletes what `old` has and `new` lacks, and sets whatever else makes `live` agree with `new`.
///
/// Upstream: `CreateThreeWayMergePatch`.
pub fn create(old: &Map, new: &Map, live: &Map, shape: Shape<'_>) -> Result<Map, Error> {
    let mut patch = diff::maps(old, new, shape, Half::Deletions)?;
    let changes = diff::maps(live, new, shape, Half::Changes)?;
    merge::maps(&mut patch, changes, shape, Onto::Patch)?;
    Ok(patch)
}

/// Upstream: `StrategicMergeMapPatch`.
pub fn apply(live: &mut Map, patch: Map, shape: Shape<'_>) -> Result<(), Error> {
    merge::maps(live, patch, shape, Onto::Object)
}
