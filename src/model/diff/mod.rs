//! Differences between two JSON values.

mod align;
mod change;
mod list_keys;
mod partial;

pub use align::{Pair, align};
pub use change::{Change, ChangeCause, Side, ValueChange, present};
pub use list_keys::ListKeys;
pub use partial::apply_some;

use super::schema::{ListKind, Shape};
use crate::object::{FieldPath, PathStep, Value, items, text_of};
use align::align_by;

/// How two forms of one object differ.
#[derive(Default)]
pub struct Diff {
    /// The smallest fields that differ.
    pub changes: Vec<Change>,
    pub list_keys: ListKeys,
}

/// Compares two values, naming list items as their schema does.
pub fn compare(before: &Value, after: &Value, shape: Shape<'_>) -> Diff {
    let mut walk = Walk::default();
    walk.values(Some(before), Some(after), shape);
    walk.diff
}

/// Compares two values that have no schema.
pub fn changes(before: &Value, after: &Value) -> Vec<Change> {
    compare(before, after, Shape::schemaless()).changes
}

/// Spells a path into `after` as `compare` would, whoever named its list items, and however.
pub fn respell(
    path: &FieldPath,
    before: Option<&Value>,
    after: &Value,
    mut shape: Shape<'_>,
) -> FieldPath {
    let (mut old, mut new) = (before, after);
    let mut respelt = path.clone();
    for step in &mut respelt.0 {
        let Some(inner) = step.get(new) else { break };
        if let Some(at) = step.position(items(new)) {
            let old_items = old.map_or(&[][..], items);
            let (pairs, _) = align_with_schema(old_items, items(new), shape);
            let Some(pair) = pairs.into_iter().find(|pair| pair.after == Some(at)) else { break };
            old = pair.before.map(|at| &old_items[at]);
            // Where items share a name, that name says more than the place of one of them.
            if !matches!(pair.step, PathStep::Index(_)) {
                *step = pair.step;
            }
        } else {
            old = old.and_then(|old| step.get(old));
        }
        (new, shape) = (inner, shape.step(step));
    }
    respelt
}

/// Also gives the schema's keys, if they tell the items apart.
fn align_with_schema<'a>(
    before: &[Value],
    after: &[Value],
    shape: Shape<'a>,
) -> (Vec<Pair>, Option<&'a [String]>) {
    let keys = match shape.list_kind() {
        ListKind::Keyed(keys) => keys,
        ListKind::Set => &[],
        ListKind::Atomic => return (align(before, after), None),
    };
    match align_by(before, after, keys) {
        Some(pairs) => (pairs, Some(keys)),
        None => (align(before, after), None),
    }
}

#[derive(Default)]
struct Walk {
    path: FieldPath,
    /// For each list on the path, the item's index before and after.
    indexes: Vec<[Option<usize>; 2]>,
    diff: Diff,
}

impl Walk {
    fn values(&mut self, before: Option<&Value>, after: Option<&Value>, shape: Shape<'_>) {
        match (before, after) {
            (Some(Value::Object(old)), Some(Value::Object(new))) => {
                for key in old.keys().chain(new.keys().filter(|key| !old.contains_key(key))) {
                    self.child(PathStep::field(key), old.get(key), new.get(key), shape);
                }
            }
            (Some(Value::Array(old)), Some(Value::Array(new))) => self.lists(old, new, shape),
            _ if before == after => {}
            _ => self.diff.changes.push(self.change(before.cloned(), after.cloned())),
        }
    }

    fn child(
        &mut self,
        step: PathStep,
        before: Option<&Value>,
        after: Option<&Value>,
        parent: Shape<'_>,
    ) {
        if before != after {
            let shape = parent.step(&step);
            self.path.0.push(step);
            self.values(before, after, shape);
            self.path.0.pop();
        }
    }

    fn lists(&mut self, old: &[Value], new: &[Value], shape: Shape<'_>) {
        let (mut pairs, keys) = align_with_schema(old, new, shape);
        if let Some(keys) = keys {
            self.diff.list_keys.insert(self.path.clone(), keys.to_vec());
        }
        for pair in &pairs {
            self.indexes.push([pair.before, pair.after]);
            self.child(
                pair.step.clone(),
                pair.before.map(|at| &old[at]),
                pair.after.map(|at| &new[at]),
                shape,
            );
            self.indexes.pop();
        }
        if pairs.iter().any(|pair| pair.moved) {
            pairs.retain(|pair| pair.before.is_some() && pair.after.is_some());
            let new_order = pairs.iter().map(|pair| item_name(pair, old)).collect();
            pairs.sort_by_key(|pair| pair.before);
            let old_order = pairs.iter().map(|pair| item_name(pair, old)).collect();
            self.diff
                .changes
                .push(Change { reordered: true, ..self.change(Some(old_order), Some(new_order)) });
        }
    }

    fn change(&self, before: Option<Value>, after: Option<Value>) -> Change {
        Change {
            path: self.path.clone(),
            before,
            after,
            indexes: self.indexes.clone(),
            ..Change::default()
        }
    }
}

fn item_name(pair: &Pair, before: &[Value]) -> String {
    match (&pair.step, pair.before) {
        (PathStep::Key(keys), _) => {
            keys.iter().map(|(_, text)| text.as_str()).collect::<Vec<_>>().join("/")
        }
        (_, Some(at)) if !before[at].is_object() && !before[at].is_array() => {
            text_of(&before[at]).into_owned()
        }
        (_, at) => format!("item {}", at.unwrap_or_default()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::schema::Schema;
    use crate::object::{ObjectRef, json};

    fn paths(before: Value, after: Value) -> Vec<String> {
        changes(&before, &after).iter().map(|change| change.path.to_string()).collect()
    }

    #[test]
    fn list_items_are_matched_by_name() {
        let before = json!({"env": [{"name": "A", "value": "1"}, {"name": "B", "value": "2"}]});
        assert_eq!(
            paths(before, json!({"env": [{"name": "B", "value": "3"}]})),
            ["env[name=A]", "env[name=B].value"]
        );
    }

    #[test]
    fn an_insertion_does_not_shift_its_neighbours() {
        assert_eq!(paths(json!(["a", "c", "d"]), json!(["a", "b", "c", "d"])), ["[1]"]);
    }

    #[test]
    fn a_new_order_is_one_change() {
        let found =
            changes(&json!([{"name": "A"}, {"name": "B"}]), &json!([{"name": "B"}, {"name": "A"}]));
        assert_eq!(
            (found.len(), found[0].reordered, &found[0].after),
            (1, true, &Some(json!(["B", "A"])))
        );
    }

    fn service_paths(before: Value, after: Value) -> Vec<String> {
        let service =
            ObjectRef { api_version: "v1".into(), kind: "Service".into(), ..ObjectRef::default() };
        let shape = Schema::builtin().shape_of(&service).unwrap();
        let [before, after] = [before, after].map(|ports| json!({"spec": {"ports": ports}}));
        compare(&before, &after, shape)
            .changes
            .iter()
            .map(|change| change.path.to_string())
            .collect()
    }

    #[test]
    fn the_schema_names_an_item_whatever_its_neighbours_are_called() {
        let port =
            |target| json!({"name": "http", "port": 80, "protocol": "TCP", "targetPort": target});
        let paths = service_paths(json!([port(1)]), json!([port(2)]));
        assert_eq!(paths, ["spec.ports[port=80,protocol=TCP].targetPort"]);
    }

    #[test]
    fn an_item_whose_key_changes_is_named_by_what_stays() {
        let port = |number| json!({"name": "http", "port": number, "protocol": "TCP"});
        assert_eq!(
            service_paths(json!([port(80)]), json!([port(81)])),
            ["spec.ports[name=http].port"]
        );
    }
}
