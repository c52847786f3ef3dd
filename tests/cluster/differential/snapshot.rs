//! What is really in the cluster, in a form that can be held against a plan.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::LazyLock;

use helm_rdiff::object::{Value, json};

use crate::support::{Api, Audit, Target, items, text};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Id {
    pub group: String,
    pub kind: String,
    pub namespace: String,
    pub name: String,
}

impl Id {
    /// Of an entry in a plan.
    pub fn of_entry(entry: &Value) -> Self {
        Self::new(entry, entry)
    }

    fn new(types: &Value, names: &Value) -> Self {
        let group = text(&types["apiVersion"]).rsplit_once('/').unwrap_or_default().0;
        let [kind, namespace, name] =
            [&types["kind"], &names["namespace"], &names["name"]].map(|v| text(v).to_string());
        Self { group: group.into(), kind, namespace, name }
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}", self.kind, self.name)
    }
}

/// Objects, each with its URL and in every version that serves it, the preferred one first.
#[derive(Default)]
pub struct Snapshot(pub BTreeMap<Id, Vec<(String, Value)>>);

impl Snapshot {
    /// Reads every object written since `audit` began, release records aside.
    ///
    /// Taking them from the log rather than from manifests leaves nothing out,
    /// and relies on no code under test.
    pub fn of_written(api: &Api, audit: &Audit) -> Self {
        let targets: BTreeSet<Target> =
            audit.writes().into_iter().map(|request| request.object).collect();
        let mut snapshot = Self::default();
        for Target { api_group, resource, namespace, name } in targets {
            if name.is_empty() || name.starts_with("sh.helm.release.") {
                continue;
            }
            let cluster_scoped = namespace.is_empty() || resource == "namespaces";
            let scope =
                if cluster_scoped { String::new() } else { format!("/namespaces/{namespace}") };
            for root in version_roots(api, &api_group) {
                let url = format!("{root}{scope}/{resource}/{name}");
                if let Some(object) = api.get(&url) {
                    snapshot.add(url, object);
                }
            }
        }
        snapshot
    }

    pub fn add(&mut self, url: String, object: Value) {
        self.0.entry(Id::new(&object, &object["metadata"])).or_default().push((url, object));
    }

    /// An object in the given version, or else in the preferred one.
    pub fn get(&self, id: &Id, api_version: &Value) -> Option<&Value> {
        let versions = self.0.get(id)?;
        versions
            .iter()
            .find(|(_, object)| object["apiVersion"] == *api_version)
            .or(versions.first())
            .map(|(_, object)| object)
    }
}

fn version_roots(api: &Api, group: &str) -> Vec<String> {
    if group.is_empty() {
        return vec!["/api/v1".into()];
    }
    let listing = api.get(&format!("/apis/{group}")).unwrap_or_default();
    items(&listing["versions"])
        .iter()
        .map(|version| format!("/apis/{}", text(&version["groupVersion"])))
        .collect()
}

const BOOKKEEPING: &[&str] = &[
    "/apiVersion",
    "/status",
    "/metadata/managedFields",
    "/metadata/resourceVersion",
    "/metadata/generation",
    "/metadata/uid",
    "/metadata/creationTimestamp",
    "/metadata/deletionTimestamp",
    "/metadata/deletionGracePeriodSeconds",
    "/metadata/annotations/deprecated.daemonset.template.generation",
];

pub type Leaves<'a> = BTreeMap<String, &'a Value>;

/// Each scalar and empty map by its path, less the server's bookkeeping.
/// A null or an empty list counts as absent.
pub fn leaves(object: &Value) -> Leaves<'_> {
    static EMPTY: LazyLock<Value> = LazyLock::new(|| json!({}));
    fn walk<'a>(value: &'a Value, path: String, found: &mut Leaves<'a>) {
        match value {
            _ if BOOKKEEPING.contains(&path.as_str()) => {}
            Value::Null => {}
            Value::Array(list) => list
                .iter()
                .enumerate()
                .for_each(|(i, item)| walk(item, format!("{path}/{i}"), found)),
            Value::Object(map)
                if !map.values().all(Value::is_null) || path == "/metadata/annotations" =>
            {
                map.iter().for_each(|(key, member)| walk(member, format!("{path}/{key}"), found));
            }
            Value::Object(_) => {
                found.insert(path, &EMPTY);
            }
            _ => {
                found.insert(path, value);
            }
        }
    }
    let mut found = Leaves::new();
    walk(object, String::new(), &mut found);
    found
}
