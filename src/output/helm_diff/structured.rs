//! The format `structured`: changed fields, with lists compared by index.

use super::{Change, Entry, records};
use crate::engine::drift::Drift;
use crate::model::operation::Operation;
use crate::object::{FieldPath, Value, items, members};
use crate::output::{Error, Options, inert_json};
use crate::report::plan::Plan;
use serde::Serialize;
use std::collections::BTreeSet;
use std::ops::Not;

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Record {
    #[serde(skip_serializing_if = "String::is_empty")]
    api_version: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    kind: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    namespace: String,
    name: String,
    change_type: &'static str,
    resource_status: Status,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    changes: Vec<FieldChange>,
    #[serde(skip_serializing_if = "Not::not")]
    changes_suppressed: bool,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Status {
    old_exists: bool,
    new_exists: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct FieldChange {
    #[serde(skip_serializing_if = "String::is_empty")]
    path: String,
    field: String,
    change: &'static str,
    #[serde(skip_serializing_if = "Value::is_null")]
    old_value: Value,
    #[serde(skip_serializing_if = "Value::is_null")]
    new_value: Value,
}

pub fn structured(plan: &Plan, options: &Options) -> Result<String, Error> {
    let records: Vec<_> =
        records(plan, options).iter().map(|entry| record(entry, options)).collect();
    Ok(inert_json(serde_json::to_string_pretty(&records)?) + "\n")
}

fn record(entry: &Entry, options: &Options) -> Record {
    let change =
        if entry.change == Change::ModifySuppressed { Change::Modify } else { entry.change };
    if change == Change::Ownership {
        return Record { name: entry.key(), change_type: change.name(), ..Record::default() };
    }
    let object = &entry.object.object;
    let changes_suppressed = options.suppresses(object);
    let mut changes = Vec::with_capacity(entry.object.changes.len());
    if let ([Some(before), Some(after)], false) = (options.sides(entry.object), changes_suppressed)
    {
        collect("", "", &before, &after, &mut changes);
    }
    if entry.report.operation == Operation::Drift && !changes_suppressed {
        changes.extend(entry.object.drift.iter().filter_map(undoing));
    }
    Record {
        api_version: object.api_version.clone(),
        kind: object.kind.clone(),
        namespace: entry.namespace().to_owned(),
        name: entry.name().to_owned(),
        change_type: change.name(),
        resource_status: Status {
            old_exists: change != Change::Add,
            new_exists: change != Change::Remove,
        },
        changes,
        changes_suppressed,
    }
}

/// Null stands for absence. A map or list that is new under a key is reported member by member.
fn collect(path: &str, field: &str, old: &Value, new: &Value, found: &mut Vec<FieldChange>) {
    if old == new {
        return;
    }
    let is_item = !field.is_empty() && field.bytes().all(|byte| byte.is_ascii_digit());
    let inner = match path {
        _ if is_item => format!("{path}[{field}]"),
        "" => field.to_owned(),
        _ => format!("{path}.{field}"),
    };
    let start = found.len();
    match (old, new) {
        (Value::Null, _) if is_item => {}
        (Value::Object(_) | Value::Null, Value::Object(_)) => {
            for key in members(old).chain(members(new)).map(|(key, _)| key).collect::<BTreeSet<_>>()
            {
                collect(&inner, key, &old[key], &new[key], found);
            }
        }
        (Value::Array(_) | Value::Null, Value::Array(_)) => {
            for at in 0..items(old).len().max(items(new).len()) {
                collect(&inner, &at.to_string(), &old[at], &new[at], found);
            }
        }
        _ => {}
    }
    if found.len() == start {
        found.push(FieldChange::new(path.to_owned(), field.to_owned(), old.clone(), new.clone()));
    }
}

fn undoing(drift: &Drift) -> Option<FieldChange> {
    let (last, parents) = drift.path.0.split_last()?;
    let field = drift
        .path
        .last_field()
        .map_or_else(|| FieldPath(vec![last.clone()]).to_string(), str::to_owned);
    let [old, new] = [&drift.live, &drift.chart].map(|side| side.clone().unwrap_or_default());
    Some(FieldChange::new(FieldPath(parents.to_vec()).to_string(), field, old, new))
}

impl FieldChange {
    fn new(path: String, field: String, old_value: Value, new_value: Value) -> Self {
        let change = match (&old_value, &new_value) {
            (Value::Null, _) => "add",
            (_, Value::Null) => "remove",
            _ => "replace",
        };
        Self { path, field, change, old_value, new_value }
    }
}
