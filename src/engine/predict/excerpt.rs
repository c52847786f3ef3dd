//! Cuts a large CRD down to what an update changes in it.
//!
//! The server takes most of a second over a dry run of a large CRD. It checks each part of a schema
//! by itself and by the parts above it (apiextensions-apiserver 0.34,
//! `validateCustomResourceDefinition`), and a new CRD more strictly than an updated one. So if it
//! would create the excerpt, it takes the update. A refusal of the excerpt proves nothing.

use super::cosmetic::is_redescribed;
use crate::object::{FieldPath, Map, Value, items, members};

/// The cost of these is limited for a whole schema, which an excerpt does not show.
const RULES: &str = "x-kubernetes-validations";
/// Each holds the one schema of a list's items or of a map's members.
const ELEMENTS: [&str; 2] = ["items", "additionalProperties"];

/// One CRD on the two sides of an update.
#[derive(Clone, Copy)]
pub struct Update<'a> {
    pub old: &'a Value,
    pub new: &'a Value,
}

/// `None` if only a dry run of the whole can tell.
pub fn excerpt(in_chart: Update<'_>, in_cluster: Update<'_>) -> Option<Value> {
    if [in_chart, in_cluster].iter().any(|update| frame(update.old) != frame(update.new)) {
        return None;
    }
    let mut excerpt = in_cluster.new.clone();
    for version in excerpt["spec"]["versions"].as_array_mut()? {
        let old = schema_of(in_cluster.old, &version["name"])?;
        // The server is to see what the chart says, and not what we made of it.
        let part = changed_part(old, schema_of(in_chart.new, &version["name"])?);
        if has_rules(&part) {
            return None;
        }
        version["schema"]["openAPIV3Schema"] = part;
    }
    Some(excerpt)
}

/// A CRD without its labels, annotations and schemas. An update of the rest has checks of its own.
fn frame(definition: &Value) -> Value {
    let mut frame = definition.clone();
    for name in ["labels", "annotations"] {
        FieldPath::of(&["metadata", name]).put(&mut frame, None);
    }
    for version in frame["spec"]["versions"].as_array_mut().into_iter().flatten() {
        FieldPath::of(&["schema", "openAPIV3Schema"]).put(version, None);
    }
    frame
}

fn schema_of<'a>(definition: &'a Value, name: &Value) -> Option<&'a Value> {
    let version = items(&definition["spec"]["versions"]).iter().find(|own| own["name"] == *name)?;
    version["schema"].get("openAPIV3Schema")
}

/// The new schema without its unchanged properties. Scalars stay, as a list may be keyed by them.
fn changed_part(old: &Value, new: &Value) -> Value {
    if !old.is_object() || !new.is_object() || own_keywords(old) != own_keywords(new) {
        return new.clone();
    }
    let mut part = new.clone();
    for keyword in ELEMENTS.into_iter().filter(|keyword| new[*keyword].is_object()) {
        part[keyword] = changed_part(&old[keyword], &new[keyword]);
    }
    if new["properties"].is_object() {
        let mut kept = Map::new();
        for (name, property) in members(&new["properties"]) {
            let earlier = &old["properties"][name];
            let is_changed = earlier != property && !is_redescribed(earlier, property);
            if is_changed || is_plain_scalar(property) {
                kept.insert(name.clone(), changed_part(earlier, property));
            }
        }
        part["properties"] = kept.into();
    }
    part
}

/// What a schema says of its own value. Of the schemas within it, only the presence counts.
fn own_keywords(schema: &Value) -> Vec<(&String, Option<&Value>)> {
    let mut keywords = Vec::new();
    for (keyword, value) in members(schema).filter(|(keyword, _)| *keyword != "description") {
        let holds_schemas = keyword == "properties" || ELEMENTS.contains(&keyword.as_str());
        keywords.push((keyword, (!holds_schemas || !value.is_object()).then_some(value)));
    }
    keywords
}

fn is_plain_scalar(schema: &Value) -> bool {
    schema["type"] != "object" && schema["type"] != "array" && schema.get(RULES).is_none()
}

fn has_rules(part: &Value) -> bool {
    members(part).any(|(key, member)| key == RULES || has_rules(member))
        || items(part).iter().any(has_rules)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::object::json;

    fn definition(scope: &str, spec: &Value) -> Value {
        let schema = json!({"type": "object", "properties": {"spec": spec}});
        let versions = json!([{"name": "v1", "schema": {"openAPIV3Schema": schema}}]);
        json!({"spec": {"scope": scope, "versions": versions}})
    }

    /// What the excerpt has of the schema of `spec`.
    fn kept(old: &Value, new: &Value) -> Option<Value> {
        let update = Update { old: &definition("Cluster", old), new: &definition("Cluster", new) };
        Some(schema_of(&excerpt(update, update)?, &"v1".into())?["properties"]["spec"].clone())
    }

    fn object(properties: Value) -> Value {
        json!({"type": "object", "properties": properties})
    }

    #[test]
    fn changed_properties_and_scalars_stay() {
        let (text, large) = (json!({"type": "string"}), object(json!({"a": {"type": "string"}})));
        let old = object(json!({"name": text, "same": large}));
        let new = object(json!({"name": text, "same": large, "added": large}));
        assert_eq!(kept(&old, &new), Some(object(json!({"name": text, "added": large}))));
    }

    #[test]
    fn a_schema_whose_own_keywords_change_stays_whole() {
        let old = object(json!({"same": object(json!({}))}));
        for (keyword, value) in [("maxProperties", json!(3)), ("additionalProperties", old.clone())]
        {
            let mut new = old.clone();
            new[keyword] = value;
            assert_eq!(kept(&old, &new), Some(new));
        }
    }

    #[test]
    fn a_rule_on_the_way_or_a_change_outside_the_schema_needs_the_whole() {
        let ruled = json!({"type": "object", RULES: [{"rule": "true"}], "properties": {}});
        let mut changed = ruled.clone();
        changed["properties"]["a"] = json!({"type": "string"});
        assert_eq!(kept(&ruled, &changed), None);
        let beside = |other: Value| object(json!({"ruled": ruled, "other": other}));
        assert!(kept(&beside(json!({"type": "string"})), &beside(json!({}))).is_some());

        let (old, new) = (definition("Cluster", &ruled), definition("Namespaced", &ruled));
        let update = Update { old: &old, new: &new };
        assert_eq!(excerpt(update, update), None);
    }
}
