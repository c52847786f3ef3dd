//! The writes that would put the chart's values back. They are printed, and never sent.

use super::field::{DriftedField, ObjectDrift};
use super::walk::stored_form;
use crate::model::live::Live;
use crate::model::operation::Method;
use crate::model::schema::Shape;
use crate::object::{FieldPath, PathStep, Value, items, json};
use json_patch::{PatchOperation, TestOperation};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Restore {
    /// An RFC 6902 patch for the live object.
    Patch(Value),
    /// A patch that removes what was added, then the object to apply server-side as Helm.
    Reapply { patch: Value, object: Value },
    /// The object to create.
    Create(Value),
    /// Only a failed revision made it.
    Delete,
    /// It holds a secret.
    Withheld,
}

/// `chart` is the deployed object as Helm sent it, if the deployed revision has it, and `method` is
/// how it was sent.
pub fn restore(
    chart: Option<Value>,
    live: Option<&Live>,
    found: &ObjectDrift,
    shape: Shape<'_>,
    method: Option<Method>,
) -> Restore {
    let Some(mut chart) = chart else { return Restore::Delete };
    // Any other write would leave Helm's next server-side apply in conflict with the manager of
    // that write.
    let was_applied = method == Some(Method::ServerSide);
    let Some(live) = live else {
        return if was_applied {
            Restore::Reapply { patch: Value::Array(Vec::new()), object: chart }
        } else {
            Restore::Create(chart)
        };
    };
    let expected = stored_form(chart.clone(), shape);
    let mut target = Value::clone(&live.body);
    let mut needs_apply = false;
    for DriftedField { unit, is_written, .. } in &found.drifted {
        if was_applied && *is_written && unit.get(&expected).is_some() {
            needs_apply = true;
        } else {
            put_back(&with_added_parents(unit, &expected, shape), &expected, &mut target);
        }
    }
    let patch = guarded_patch(&live.body, &target);
    if !needs_apply {
        return Restore::Patch(patch);
    }
    for path in &found.tolerated {
        path.put(&mut chart, None);
    }
    Restore::Reapply { patch, object: chart }
}

/// A built-in struct that was added by hand, such as a probe, goes whole: what its defaults would
/// leave is not valid.
fn with_added_parents(unit: &FieldPath, expected: &Value, mut shape: Shape<'_>) -> FieldPath {
    let mut path = FieldPath::default();
    for step in &unit.0 {
        (path, shape) = (path.child(step.clone()), shape.step(step));
        if shape.is_go && !shape.node.properties.is_empty() && path.get(expected).is_none() {
            break;
        }
    }
    path
}

/// A removed list item returns to its place, since the order of variables and containers matters.
fn put_back(unit: &FieldPath, expected: &Value, target: &mut Value) {
    let was_absent = unit.get(target).is_none();
    unit.put(target, unit.get(expected).cloned());
    if unit.last_field() == Some("serviceAccountName") {
        let alias =
            FieldPath([&unit.0[..unit.0.len() - 1], &[PathStep::field("serviceAccount")]].concat());
        alias.put(target, alias.get(expected).cloned());
    }
    let Some((step, parent)) = unit.0.split_last() else { return };
    let parent = FieldPath(parent.to_vec());
    let place =
        parent.get(expected).and_then(|list| step.position(items(list))).filter(|_| was_absent);
    if let (Some(place), Some(Value::Array(list))) = (place, parent.get_mut(target))
        && place < list.len()
    {
        list[place..].rotate_right(1);
    }
}

/// A JSON patch goes by index, so it first tests that each value it overwrites is still the one
/// that we saw.
fn guarded_patch(live: &Value, target: &Value) -> Value {
    let mut scratch = serde_json::Value::from(live);
    let mut operations = Vec::new();
    for operation in json_patch::diff(&scratch, &target.into()).0 {
        let current = scratch
            .pointer(operation.path().as_str())
            .filter(|_| !matches!(operation, PatchOperation::Add(_)));
        operations.extend(current.map(|value| {
            PatchOperation::Test(TestOperation {
                path: operation.path().to_buf(),
                value: value.clone(),
            })
        }));
        // The operation was made for this very value.
        let _ = json_patch::patch(&mut scratch, std::slice::from_ref(&operation));
        operations.push(operation);
    }
    json!(operations)
}
