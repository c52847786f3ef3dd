//! Prints `src/model/schema/builtin.json`, a trimmed copy of an API server's OpenAPI v3 schemas.
//! Run `scripts/schema`.
//!
//! The table adds one member, `x-keeps-zero`. Go drops `""`, `0` and `false` from most fields but
//! not from pointers, and OpenAPI does not say which is which, so each scalar's zero is sent
//! through Kubernetes' own codec to find out.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::io::Write;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::{Map, Value, json};

type Schemas = BTreeMap<String, Value>;

const GVK: &str = "x-kubernetes-group-version-kind";
const COPIED_MEMBERS: &[&str] = &["type", "format", "default", "required", "enum"];

/// Groups whose types kubectl-convert does not hold.
const UNPROBED_GROUPS: &[&str] = &["apiextensions.k8s.io", "apiregistration.k8s.io"];

/// The pointer fields of those groups, by the end of their type's name.
const UNPROBED_POINTERS: &[(&str, &[&str])] = &[
    ("apiextensions.v1.CustomResourceDefinitionVersion", &["deprecationWarning"]),
    ("apiextensions.v1.CustomResourceSubresourceScale", &["labelSelectorPath"]),
    ("apiextensions.v1.ServiceReference", &["path", "port"]),
    ("apiextensions.v1.ValidationRule", &["optionalOldSelf", "reason"]),
    ("apiextensions.v1.WebhookClientConfig", &["url"]),
    ("apiregistration.v1.ServiceReference", &["port"]),
    (
        "apiextensions.v1.JSONSchemaProps",
        &[
            "maxItems",
            "maxLength",
            "maxProperties",
            "maximum",
            "minItems",
            "minLength",
            "minProperties",
            "minimum",
            "multipleOf",
            "x-kubernetes-list-type",
            "x-kubernetes-map-type",
            "x-kubernetes-preserve-unknown-fields",
        ],
    ),
];

fn main() -> Result<()> {
    let version = get("/version")?;
    let version = format!("{}.{}", text(&version["major"]), text(&version["minor"]));
    let mut schemas = served_schemas()?;
    let kinds: Vec<String> = schemas
        .iter()
        .filter(|(_, schema)| is_kind(schema))
        .map(|(name, _)| name.clone())
        .collect();
    for (name, schema) in &mut schemas {
        if let Some(status) =
            schema.pointer_mut("/properties/status").filter(|_| kinds.contains(name))
        {
            *status = json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
        }
    }
    let reachable = routes(&schemas, &kinds);
    schemas.retain(|name, _| reachable.contains_key(name));

    let mut keepers = probe_zeros(&schemas, &kinds)?;
    for (suffix, properties) in UNPROBED_POINTERS {
        let name = schemas
            .keys()
            .find(|name| name.ends_with(suffix))
            .with_context(|| format!("no type {suffix}"))?;
        keepers.extend(properties.iter().map(|property| (name.clone(), property.to_string())));
    }
    for (name, property) in keepers {
        let schema =
            schemas.get_mut(&name).and_then(|schema| schema["properties"].get_mut(&property));
        schema.with_context(|| format!("{name} has no {property}"))?["x-keeps-zero"] = json!(true);
    }

    let lines: Vec<String> =
        schemas.iter().map(|(name, schema)| format!("{}:{schema}", json!(name))).collect();
    println!(r#"{{"info":{},"components":{{"schemas":{{"#, json!({"version": version}));
    println!("{}\n}}}}}}", lines.join(",\n"));
    Ok(())
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn members(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

fn run(command: &mut Command) -> Result<Value> {
    let output = command.output().with_context(|| format!("cannot run {command:?}"))?;
    ensure!(
        output.status.success(),
        "{command:?} failed: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(serde_json::from_slice(&output.stdout)?)
}

fn get(path: &str) -> Result<Value> {
    run(Command::new("kubectl").args(["get", "--raw", path]))
}

fn served_schemas() -> Result<Schemas> {
    let mut schemas = Schemas::new();
    for (_, entry) in members(&get("/openapi/v3")?["paths"]) {
        let document = get(text(&entry["serverRelativeURL"]))?;
        let stored = stored_kinds(&document);
        for (name, schema) in members(&document["components"]["schemas"]) {
            let mut schema = trim(schema);
            if let (Some(schema), false) =
                (schema.as_object_mut(), stored.contains(&schema_kind(&document, name)))
            {
                schema.remove(GVK);
            }
            if is_kind(&schema) || !schemas.contains_key(name) {
                schemas.insert(name.clone(), schema);
            }
        }
    }
    Ok(schemas)
}

fn schema_kind(document: &Value, name: &str) -> String {
    document["components"]["schemas"][name][GVK][0].to_string()
}

/// The kinds that can be deleted, which leaves out lists, options, reviews and subresources.
fn stored_kinds(document: &Value) -> BTreeSet<String> {
    let deletions = members(&document["paths"]).map(|(_, path)| &path["delete"]);
    deletions
        .filter(|call| call["x-kubernetes-action"] == "delete")
        .map(|call| call[GVK].to_string())
        .collect()
}

fn is_kind(schema: &Value) -> bool {
    schema.get(GVK).is_some()
}

fn trim(schema: &Value) -> Value {
    let mut trimmed = Map::new();
    if let Some(target) = schema.get("$ref").or(schema.pointer("/allOf/0/$ref")) {
        trimmed
            .insert("$ref".into(), json!(text(target).trim_start_matches("#/components/schemas/")));
    }
    for (key, value) in members(schema) {
        let value = match key.as_str() {
            "properties" => {
                members(value).map(|(name, property)| (name.clone(), trim(property))).collect()
            }
            "items" | "additionalProperties" if value.is_object() => trim(value),
            key if COPIED_MEMBERS.contains(&key) || key.starts_with("x-kubernetes-") => {
                value.clone()
            }
            _ => continue,
        };
        trimmed.insert(key.clone(), value);
    }
    Value::Object(trimmed)
}

/// How a kind's object leads to a value of some type.
#[derive(Clone)]
struct Route {
    kind: String,
    /// An object of the kind that holds nothing but the way there, with every scalar on it set.
    object: Value,
    pointer: String,
}

/// The shortest route to each type that `kinds` use.
fn routes(schemas: &Schemas, kinds: &[String]) -> BTreeMap<String, Route> {
    let start =
        |kind: &String| Route { kind: kind.clone(), object: json!({}), pointer: String::new() };
    let mut queue: VecDeque<_> = kinds.iter().map(|kind| (kind.clone(), start(kind))).collect();
    let mut found = BTreeMap::new();
    while let Some((name, mut route)) = queue.pop_front() {
        if found.contains_key(&name) {
            continue;
        }
        let properties = &schemas[&name]["properties"];
        // Defaults can copy or depend on a neighbour, so a zero is only telling among values that
        // are not.
        for (key, property) in members(properties) {
            if let Some((_, sample)) = scalar_samples(schemas, property) {
                route.set(key, sample);
            }
        }
        for (key, property) in members(properties) {
            let (empty, step, inner) =
                match (property.get("items"), property.get("additionalProperties")) {
                    (Some(item), _) => (json!([{}]), "/0", item),
                    (_, Some(entry)) => (json!({"key": {}}), "/key", entry),
                    _ => (json!({}), "", property),
                };
            if let Some(target) = inner["$ref"].as_str() {
                let mut next = route.clone();
                next.set(key, empty);
                next.pointer += &format!("/{key}{step}");
                queue.push_back((target.to_string(), next));
            }
        }
        found.insert(name, route);
    }
    found
}

impl Route {
    fn set(&mut self, key: &str, value: Value) {
        if let Some(parent) = self.object.pointer_mut(&self.pointer) {
            parent[key] = value;
        }
    }
}

/// A scalar property's zero, and a value that is not zero.
fn scalar_samples(schemas: &Schemas, property: &Value) -> Option<(Value, Value)> {
    let target = text(&property["$ref"]);
    let schema = schemas.get(target).unwrap_or(property);
    match (text(&schema["type"]), text(&schema["format"])) {
        _ if target.ends_with(".Quantity") => Some((json!("0"), json!("1"))),
        (_, "date-time") => None,
        ("integer" | "number", _) | (_, "int-or-string") => Some((json!(0), json!(1))),
        ("boolean", _) => Some((json!(false), json!(true))),
        // Also valid as base64.
        ("string", _) => Some((json!(""), json!("text"))),
        _ => None,
    }
}

struct Probe {
    type_name: String,
    property: String,
    zero: Value,
    route: Route,
}

/// The types and properties whose zero comes back from kubectl-convert, which decodes, defaults and
/// encodes as the server does but validates nothing.
fn probe_zeros(schemas: &Schemas, kinds: &[String]) -> Result<Vec<(String, String)>> {
    let group = |kind: &String| text(&schemas[kind][GVK][0]["group"]);
    let kinds: Vec<String> =
        kinds.iter().filter(|kind| !UNPROBED_GROUPS.contains(&group(kind))).cloned().collect();
    let mut probes_by_kind = BTreeMap::<String, Vec<Probe>>::new();
    for (type_name, route) in routes(schemas, &kinds) {
        let schema = &schemas[&type_name];
        for (property, definition) in members(&schema["properties"]) {
            let Some((zero, _)) = scalar_samples(schemas, definition) else { continue };
            let required =
                schema["required"].as_array().is_some_and(|names| names.contains(&json!(property)));
            let never_absent = required && definition["default"] == zero;
            if !never_absent {
                let mut route = route.clone();
                route.set(property, zero.clone());
                let probe =
                    Probe { type_name: type_name.clone(), property: property.clone(), zero, route };
                probes_by_kind.entry(probe.route.kind.clone()).or_default().push(probe);
            }
        }
    }

    let mut keepers = Vec::new();
    for (kind, probes) in probes_by_kind {
        let results =
            round_trip(&schemas[&kind][GVK][0], probes.iter().map(|probe| &probe.route.object))?;
        ensure!(results.len() == probes.len(), "kubectl-convert lost objects of {kind}");
        for (Probe { type_name, property, zero, route }, result) in probes.into_iter().zip(results)
        {
            let parent = result.pointer(&route.pointer);
            if parent.with_context(|| format!("the codec dropped {} from {kind}", route.pointer))?
                [&property]
                == zero
            {
                keepers.push((type_name, property));
            }
        }
    }
    Ok(keepers)
}

fn round_trip<'a>(gvk: &Value, objects: impl Iterator<Item = &'a Value>) -> Result<Vec<Value>> {
    let api_version = format!("{}/{}", text(&gvk["group"]), text(&gvk["version"]));
    let api_version = api_version.trim_start_matches('/');
    let mut input = tempfile::NamedTempFile::new()?;
    for object in objects {
        let mut object = object.clone();
        object["apiVersion"] = json!(api_version);
        object["kind"] = gvk["kind"].clone();
        writeln!(input, "{object}")?;
    }
    let flags = [
        "--local",
        "--show-managed-fields",
        "--output=json",
        "--output-version",
        api_version,
        "--filename",
    ];
    let mut list = run(Command::new("kubectl-convert").args(flags).arg(input.path()))?;
    Ok(serde_json::from_value(list["items"].take())?)
}
