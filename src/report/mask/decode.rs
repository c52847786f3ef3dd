//! `--show-secrets-decoded`: shows each Secret's values as text, under `stringData`.

use crate::model::diff::{self, Change};
use crate::object::{Map, PathStep, Value, map_at, text_of};
use crate::report::plan::{ObjectReport, Report};
use base64::{Engine, prelude::BASE64_STANDARD};
use std::sync::Arc;

pub fn decode(mut report: Report) -> Report {
    let hooks = report.hooks.iter_mut().map(|hook| &mut hook.manifest);
    for entry in report
        .objects
        .iter_mut()
        .chain(hooks)
        .chain(&mut report.departures)
        .filter(|entry| entry.object.is_secret())
    {
        for side in entry.before.iter_mut().chain(&mut entry.after) {
            if let Some(secret) = Arc::make_mut(side).as_object_mut() {
                decode_data(secret);
            }
        }
        follow_changes(entry);
    }
    report
}

fn decode_data(secret: &mut Map) {
    let Some(Value::Object(data)) = secret.remove("data") else { return };
    for (key, encoded) in data {
        let bytes = BASE64_STANDARD.decode(&*text_of(&encoded)).ok();
        match bytes.and_then(|bytes| String::from_utf8(bytes).ok()) {
            Some(text) => map_at(secret, "stringData").insert(key, text.into()),
            None => map_at(secret, "data").insert(key, encoded),
        };
    }
}

/// Moves the changes of `data` to where its keys are now, with their marks.
fn follow_changes(entry: &mut ObjectReport) {
    let (Some(before), Some(after)) = (&entry.before, &entry.after) else { return };
    let is_data =
        |change: &Change| change.path.is_under(&["data"]) || change.path.is_under(&["stringData"]);
    let marked = |changes: &mut Vec<Change>| {
        changes.extract_if(.., |change| is_data(change)).collect::<Vec<_>>()
    };
    let (shown, ignored) = (marked(&mut entry.changes), marked(&mut entry.ignored_changes));
    for mut change in diff::changes(before, after).into_iter().filter(is_data) {
        let mut encoded_path = change.path.clone();
        encoded_path.0[0] = PathStep::field("data");
        let original = shown.iter().find(|original| original.path.overlaps(&encoded_path));
        change.regenerated = original.is_some_and(|original| original.regenerated);
        change.pending = original.is_some_and(|original| original.pending);
        change.cause = original.and_then(|original| original.cause.clone());
        if original.is_none() && !ignored.is_empty() {
            entry.ignored_changes.push(change);
        } else {
            entry.changes.push(change);
        }
    }
}
