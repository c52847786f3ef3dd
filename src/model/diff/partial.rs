//! Makes some of a diff's changes, so that comparing again shows only the others.

use super::{Change, ListKeys};
use crate::object::{FieldPath, PathStep, Value};

/// `before`, with `made` of the changes that lead to `after`.
pub fn apply_some(before: &Value, after: &Value, made: &[Change], list_keys: &ListKeys) -> Value {
    Partial { made, list_keys }
        .value(&FieldPath::default(), Some(before), Some(after))
        .unwrap_or_default()
}

struct Partial<'a> {
    made: &'a [Change],
    list_keys: &'a ListKeys,
}

impl Partial<'_> {
    fn value(
        &self,
        path: &FieldPath,
        before: Option<&Value>,
        after: Option<&Value>,
    ) -> Option<Value> {
        if self.made.iter().any(|change| change.path == *path && !change.reordered) {
            return after.cloned();
        }
        if !self.made.iter().any(|change| change.path.starts_with(path)) {
            return before.cloned();
        }
        match (before, after) {
            (Some(Value::Object(old)), Some(Value::Object(new))) => {
                let keys = old.keys().chain(new.keys().filter(|key| !old.contains_key(key)));
                let member = |key: &String| {
                    let value =
                        self.value(&path.child(PathStep::field(key)), old.get(key), new.get(key))?;
                    Some((key.clone(), value))
                };
                Some(Value::Object(keys.filter_map(member).collect()))
            }
            (Some(Value::Array(old)), Some(Value::Array(new))) => Some(self.list(path, old, new)),
            _ => before.cloned(),
        }
    }

    fn list(&self, path: &FieldPath, old: &[Value], new: &[Value]) -> Value {
        let mut pairs = self.list_keys.align(path, old, new);
        let takes_new_order = self.made.iter().any(|change| change.path == *path);
        if !takes_new_order && pairs.iter().any(|pair| pair.moved) {
            pairs.sort_by_key(|pair| pair.before.unwrap_or(old.len()));
        }
        let items = pairs.into_iter().filter_map(|pair| {
            self.value(
                &path.child(pair.step),
                pair.before.map(|at| &old[at]),
                pair.after.map(|at| &new[at]),
            )
        });
        items.collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::diff::changes;
    use crate::object::json;

    #[test]
    fn whichever_changes_are_made_the_others_are_left() {
        let before = json!({"a": 1, "gone": 1, "env": [{"name": "A", "v": 1}, {"name": "B"}, {"name": "C"}]});
        let after = json!({"a": 2, "new": 1, "env": [{"name": "B"}, {"name": "A", "v": 2}]});
        let all = changes(&before, &after);
        assert_eq!(all.len(), 6);
        for choice in 0..1 << all.len() {
            let with =
                |bit| all.iter().enumerate().filter(move |(nth, _)| choice >> nth & 1 == bit);
            let made: Vec<_> = with(1).map(|(_, change)| change.clone()).collect();
            let between = apply_some(&before, &after, &made, &ListKeys::default());
            let mut left: Vec<_> =
                changes(&between, &after).into_iter().map(|change| change.path).collect();
            let mut expected: Vec<_> = with(0).map(|(_, change)| change.path.clone()).collect();
            left.sort();
            expected.sort();
            assert_eq!(left, expected, "{between}");
        }
    }
}
