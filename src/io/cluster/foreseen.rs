//! Adds to discovery documents the kinds that will be served by the time Helm really runs.

use crate::object::{Value, items, json};
use std::sync::Arc;

const VERBS: [&str; 8] =
    ["create", "delete", "deletecollection", "get", "list", "patch", "update", "watch"];

/// The CRDs of those kinds.
#[derive(Clone, Default)]
pub struct Foreseen(pub Vec<Arc<Value>>);

impl Foreseen {
    /// Each CRD's `spec`, once for each version that it serves.
    fn served(&self) -> impl Iterator<Item = (&Value, &Value)> {
        self.0.iter().flat_map(|definition| {
            let versions = items(&definition["spec"]["versions"]).iter();
            versions
                .filter(|version| version["served"] == true)
                .map(|version| (&definition["spec"], &version["name"]))
        })
    }

    /// `index` is the document at `/apis`, in its aggregated form or in the older one.
    pub fn add_to_index(&self, index: &mut Value) {
        for (spec, version) in self.served() {
            let (group, names) = (&spec["group"], &spec["names"]);
            if index["kind"] == "APIGroupList" {
                let group = item_in(index, "groups", "/name", json!({"name": group}));
                item_in(
                    group,
                    "versions",
                    "/version",
                    json!({"version": version, "groupVersion": api_version(spec, version)}),
                );
                continue;
            }
            let resource = json!({
                "resource": names["plural"],
                "singularResource": names["singular"],
                "responseKind": {"group": group, "version": version, "kind": names["kind"]},
                "scope": spec["scope"],
                "verbs": VERBS,
            });
            let group =
                item_in(index, "items", "/metadata/name", json!({"metadata": {"name": group}}));
            let version = item_in(
                group,
                "versions",
                "/version",
                json!({"version": version, "freshness": "Current"}),
            );
            item_in(version, "resources", "/resource", resource);
        }
    }

    /// The resources of one API, or `None` if none of them is foreseen. `served` is the server's
    /// own list, or null.
    pub fn resources_of(&self, wanted: &str, mut served: Value) -> Option<Value> {
        let mut is_foreseen = false;
        if served.is_null() {
            served = json!({"kind": "APIResourceList", "apiVersion": "v1", "groupVersion": wanted});
        }
        for (spec, _) in
            self.served().filter(|(spec, version)| api_version(spec, version) == wanted)
        {
            let resource = json!({
                "name": spec["names"]["plural"],
                "singularName": spec["names"]["singular"],
                "kind": spec["names"]["kind"],
                "namespaced": spec["scope"] == "Namespaced",
                "verbs": VERBS,
            });
            item_in(&mut served, "resources", "/name", resource);
            is_foreseen = true;
        }
        is_foreseen.then_some(served)
    }
}

fn api_version(spec: &Value, version: &Value) -> String {
    [&spec["group"], version].map(|part| part.as_str().unwrap_or_default()).join("/")
}

/// The item of a list that has the same value at `pointer` as `item`, which is added if none has.
fn item_in<'a>(parent: &'a mut Value, list: &str, pointer: &str, item: Value) -> &'a mut Value {
    let mut all = items(&parent[list]).to_vec();
    let at = all
        .iter()
        .position(|other| other.pointer(pointer) == item.pointer(pointer))
        .unwrap_or_else(|| {
            all.push(item);
            all.len() - 1
        });
    parent[list] = all.into();
    &mut parent[list][at]
}
