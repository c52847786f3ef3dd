//! What findings are made from.

use crate::object::{ObjectRef, Value};
use crate::report::drifted::Drifted;
use crate::report::hooks::HookDiff;
use crate::report::object_diff::ObjectDiff;
use crate::report::options::ReportOptions;
use crate::report::preview::Preview;

/// The room for a list of names in a finding, in characters.
pub const NAMES: usize = 90;

pub struct Changes<'a> {
    pub preview: &'a Preview,
    pub options: &'a ReportOptions,
    /// Every object of the release, changed or not.
    pub diffs: &'a [ObjectDiff],
    pub hooks: &'a [HookDiff<'a>],
    pub drifted: &'a Drifted,
}

impl Changes<'_> {
    /// Null where no live object was read.
    pub fn status(&self, object: &ObjectRef) -> &Value {
        let live = self.preview.live().and_then(|state| state.cluster.live(object));
        live.map_or(&Value::Null, |live| &live.status)
    }
}
