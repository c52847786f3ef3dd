//! Changes that the API server takes as surely as it took what was there: a chart's version in a
//! label, and the descriptions in a CRD. A dry run of one tells nothing new.

use super::record::is_label;
use crate::object::{ObjectRef, Value};

const VERSION_LABELS: [&str; 3] = ["helm.sh/chart", "app.kubernetes.io/version", "chart"];
/// Under these keys of a schema is data, in which `description` means nothing special.
const DATA_KEYS: [&str; 3] = ["default", "enum", "example"];

pub fn is_cosmetic(object: &ObjectRef, before: &Value, after: &Value) -> bool {
    differ_only_in(before, after, &|key, old, new| match key {
        "metadata" => {
            differ_only_in(old, new, &|key, old, new| key == "labels" && is_relabelled(old, new))
        }
        "spec" => object.is_crd() && is_redescribed(old, new),
        _ => false,
    })
}

/// Whether both are maps, and each member in which they differ passes the test. One that is absent
/// is given as null.
fn differ_only_in(
    before: &Value,
    after: &Value,
    is_harmless: &dyn Fn(&str, &Value, &Value) -> bool,
) -> bool {
    let (Some(old), Some(new)) = (before.as_object(), after.as_object()) else { return false };
    let mut keys = old.keys().chain(new.keys().filter(|key| !old.contains_key(key)));
    keys.all(|key| old.get(key) == new.get(key) || is_harmless(key, &before[key], &after[key]))
}

fn is_relabelled(before: &Value, after: &Value) -> bool {
    differ_only_in(before, after, &|key, old, new| {
        VERSION_LABELS.contains(&key)
            && old.is_string()
            && new.as_str().is_some_and(|text| is_label(key, text))
    })
}

pub(super) fn is_redescribed(before: &Value, after: &Value) -> bool {
    if let (Value::Array(old), Value::Array(new)) = (before, after) {
        return old.len() == new.len()
            && old.iter().zip(new).all(|(old, new)| old == new || is_redescribed(old, new));
    }
    differ_only_in(before, after, &|key, old, new| {
        let is_reworded = key == "description" && old.is_string() && new.is_string();
        is_reworded || (!DATA_KEYS.contains(&key) && is_redescribed(old, new))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::object::json;

    #[test]
    fn only_valid_version_labels_and_descriptions_are_cosmetic() {
        let crd = ObjectRef::new("apiextensions.k8s.io/v1", "CustomResourceDefinition", "", "a");
        let form = |(label, value): (&str, &str), schema: Value| json!({"metadata": {"labels": {label: value}}, "spec": {"versions": [{"schema": schema}]}});
        let schema = |words: &str, default: &str| json!({"description": words, "default": {"description": default}});
        let before = form(("chart", "a-1"), schema("old", "old"));
        let after = form(("chart", "a-2"), schema("new", "old"));
        assert!(is_cosmetic(&crd, &before, &after));
        assert!(!is_cosmetic(
            &ObjectRef::new("example.test/v1", "Gadget", "", "a"),
            &before,
            &after
        ));
        for after in [
            form(("chart", "a+2"), schema("old", "old")),
            form(("app", "a-1"), schema("old", "old")),
            form(("chart", "a-1"), schema("old", "new")),
            form(("chart", "a-1"), json!({"description": "old"})),
        ] {
            assert!(!is_cosmetic(&crd, &before, &after), "{after}");
        }
    }
}
