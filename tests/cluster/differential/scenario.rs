//! The format of the files in `tests/scenarios/`, which the README there describes.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use helm_rdiff::object::{Value, json};
use semver::VersionReq;
use serde::Deserialize;

use crate::support::{Helm, ROOT, text};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mode {
    pub name: &'static str,
    /// Sets the scene.
    pub installer: Helm,
    /// Runs the command that is predicted.
    pub helm: Helm,
    pub server_side: bool,
}

pub const MODES: [Mode; 4] = [
    Mode { name: "3", installer: Helm::V3, helm: Helm::V3, server_side: false },
    Mode { name: "4", installer: Helm::V4, helm: Helm::V4, server_side: true },
    Mode { name: "3-4", installer: Helm::V3, helm: Helm::V4, server_side: false },
    Mode { name: "3-4ssa", installer: Helm::V3, helm: Helm::V4, server_side: true },
];

impl Mode {
    /// What asks for this mode's method, where Helm would not choose it.
    pub fn flag(self) -> Option<&'static str> {
        (self.server_side && self.installer == Helm::V3).then_some("--server-side=true")
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Scenario {
    pub name: String,
    modes: Option<String>,
    #[serde(default)]
    needs: BTreeMap<String, String>,
    #[serde(default)]
    pub own_cluster: bool,
    #[serde(default)]
    pub webhook: bool,
    #[serde(default)]
    pub env: BTreeMap<String, String>,
    pub namespace: Option<String>,
    pub given: Option<Manifest>,
    pub old: Option<Manifest>,
    #[serde(default)]
    pub install: String,
    #[serde(default)]
    pub then: Vec<Step>,
    pub new: Option<Manifest>,
    pub old_crds: Option<Manifest>,
    pub crds: Option<Manifest>,
    pub command: Option<String>,
    #[serde(default)]
    pub flags: String,
    #[serde(default)]
    pub fails: ByMode,
    #[serde(default)]
    pub server_only: bool,
    #[serde(default)]
    pub varies: bool,
    #[serde(default)]
    pub drift: ByMode,
    pub drift_alone: Option<ByMode>,
    pub drift_error: Option<String>,
    #[serde(default)]
    pub fate: ByMode,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub enum Step {
    Kubectl(String),
    Helm(String),
    Create(Manifest),
    Upgrade(Manifest),
    FailedInstall(Manifest),
    FailedUpgrade(Manifest),
    Status(String),
    Manifest(Manifest),
    AwaitRefusal(String),
}

fn read(topic: &str) -> Value {
    let path = format!("{ROOT}/tests/scenarios/{topic}.yaml");
    let documents = helm_rdiff::yaml::load_all(&std::fs::read_to_string(&path).unwrap());
    documents.unwrap_or_else(|error| panic!("{path}: {error}")).remove(0)
}

impl Scenario {
    pub fn load(topic: &str) -> Vec<Self> {
        let parse = |value: Value| {
            value.to_typed().unwrap_or_else(|error| panic!("{}: {error}", value["name"]))
        };
        read(topic).to_typed::<Vec<Value>>().unwrap().into_iter().map(parse).collect()
    }

    pub fn modes(&self) -> Vec<Mode> {
        let named = |name| *MODES.iter().find(|mode| mode.name == name).expect("a known mode");
        match self.modes.as_deref().unwrap_or("3 4") {
            "all" => MODES.into(),
            names => names.split(' ').map(named).collect(),
        }
    }

    /// Whether `program` is recent enough to have what the scenario is about.
    pub fn suits(&self, program: &str, version: &semver::Version) -> bool {
        self.needs
            .get(program)
            .is_none_or(|needed| VersionReq::parse(needed).unwrap().matches(version))
    }
}

/// A string or a list of them, or a map to those from a mode or from `client` or `server`.
#[derive(Default, Deserialize)]
pub struct ByMode(Value);

impl ByMode {
    pub fn get(&self, mode: Mode) -> Vec<&str> {
        let method = if mode.server_side { "server" } else { "client" };
        let value = if self.0.is_object() {
            self.0.get(mode.name).unwrap_or(&self.0[method])
        } else {
            &self.0
        };
        one_or_many(value).iter().map(text).collect()
    }
}

fn one_or_many(value: &Value) -> &[Value] {
    match value {
        Value::Null => &[],
        Value::Array(values) => values,
        value => std::slice::from_ref(value),
    }
}

/// A document or a list of them.
/// Each is literal text, the name of a part, or a map from that name to changes.
#[derive(Deserialize)]
pub struct Manifest(Value);

impl Manifest {
    pub fn text(&self) -> String {
        static PARTS: LazyLock<Value> = LazyLock::new(|| read("parts"));
        let document = |value: &Value| match value.as_object().and_then(|map| map.iter().next()) {
            Some((name, changes)) => {
                changed(PARTS.get(name).expect("a known part").clone(), changes).to_string()
            }
            None => {
                PARTS.get(text(value)).map_or_else(|| text(value).to_string(), Value::to_string)
            }
        };
        one_or_many(&self.0).iter().map(document).collect::<Vec<_>>().join("\n---\n")
    }
}

fn changed(mut part: Value, changes: &Value) -> Value {
    for (key, change) in changes.as_object().expect("a map of changes") {
        let (place, change) = match key.as_str() {
            "name" | "namespace" | "labels" | "annotations" | "finalizers" => {
                ("/metadata", json!({key: change}))
            }
            "podMetadata" => ("/spec/template/metadata", change.clone()),
            "pod" => ("/spec/template/spec", change.clone()),
            "container" => ("/spec/template/spec/containers/0", change.clone()),
            "version" => ("/spec/versions/0", change.clone()),
            "fields" => (
                "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties",
                change.clone(),
            ),
            _ => ("", json!({key: change})),
        };
        overlay(part.pointer_mut(place).expect("a place that the part has"), change);
    }
    part
}

/// Merges maps deeply. Unlike a merge patch it keeps nulls, which several scenarios are about.
fn overlay(target: &mut Value, change: Value) {
    match change {
        Value::Object(members) if target.is_object() => {
            members.into_iter().for_each(|(key, member)| overlay(&mut target[&key], member));
        }
        change => *target = change,
    }
}
