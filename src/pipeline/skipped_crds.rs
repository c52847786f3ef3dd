//! Helm never upgrades the files of `crds/`. This finds the CRDs that are left behind for that.

use crate::engine::server::normalize;
use crate::io::cluster::{ApiResource, Client};
use crate::model::manifest::{Manifest, Resource};
use crate::model::schema::Schema;
use crate::object::ObjectRef;
use crate::report::plan::{Consequence, Effect};
use crate::wording::some_of;
use futures::future::join_all;
use serde_json::{Value, json};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lag {
    Absent,
    Outdated,
    Unreadable,
}

pub struct Skipped {
    pub file: String,
    object: ObjectRef,
    lag: Lag,
}

/// This is advice and not prediction, so a file or CRD that cannot be read does not stop the run.
pub async fn examine(client: Client, files: Vec<(String, String)>) -> Vec<Skipped> {
    let parsed = tokio::task::spawn_blocking(move || Manifest::resources_of_files(&files)).await;
    let definitions =
        parsed.ok().and_then(Result::ok).unwrap_or_default().into_iter().filter(|resource| resource.object.is_crd());
    join_all(definitions.map(|definition| lag_of(&client, definition))).await.into_iter().flatten().collect()
}

async fn lag_of(client: &Client, definition: Resource) -> Option<Skipped> {
    let api = ApiResource {
        api_version: "apiextensions.k8s.io/v1".into(),
        plural: "customresourcedefinitions".into(),
        namespaced: false,
    };
    let object = ObjectRef { api_version: api.api_version.clone(), namespace: String::new(), ..definition.object };
    let mut body = std::sync::Arc::unwrap_or_clone(definition.body);
    let mut wanted: Value = json!({"spec": {}});
    wanted["spec"]["versions"] = body.pointer_mut("/spec/versions")?.take();
    normalize(&mut wanted, Schema::builtin().shape_of(&object)?);
    let lag = match client.object(&api, &object).await {
        Ok(Some(live)) if live.body["spec"]["versions"] == wanted["spec"]["versions"] => return None,
        Ok(Some(_)) => Lag::Outdated,
        Ok(None) => Lag::Absent,
        Err(_) => Lag::Unreadable,
    };
    Some(Skipped { file: definition.source.unwrap_or_default(), object, lag })
}

pub fn consequences(skipped: &[&Skipped]) -> Vec<Consequence> {
    let states = [
        (Lag::Absent, "not in the cluster"),
        (Lag::Outdated, "not as the chart has them"),
        (Lag::Unreadable, "unreadable, so perhaps outdated"),
    ];
    let consequence = |(lag, state): (Lag, &str)| {
        let names: Vec<_> = skipped.iter().filter(|crd| crd.lag == lag).map(|crd| &crd.object.name).collect();
        let message = format!("Helm skips crds/ on an upgrade, and these CRDs are {state}: {}", some_of(&names, 90));
        (!names.is_empty()).then_some(Consequence { kind: Effect::Undelivered, message, object: None })
    };
    states.into_iter().filter_map(consequence).collect()
}
