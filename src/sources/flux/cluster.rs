//! Flux's objects as the cluster has them now.

use crate::flux::{Controller, Key, Object};
use crate::io::cluster::{ApiResource, Client, Error};
use crate::io::memo::Memo;
use crate::model::schema::Schema;
use crate::object::{ObjectRef, Value};
use std::collections::BTreeMap;
use std::sync::Arc;

#[derive(Default)]
pub struct Cluster {
    /// `None` in a run with no cluster.
    client: Option<Client>,
    /// Every Kustomization and HelmRelease.
    pub(super) listed: BTreeMap<Key, Object>,
    pub controller: Controller,
    /// The controller's Deployment did not tell its version and its feature gates.
    pub(super) is_controller_guessed: bool,
    answers: Memo<Result<Option<Object>, Error>>,
}

impl Cluster {
    pub async fn read(client: Client) -> Result<Self, Error> {
        client.start_discovery();
        let (kustomizations, releases, controller) = tokio::try_join!(
            list(&client, "Kustomization"),
            list(&client, "HelmRelease"),
            controller(&client)
        )?;
        let listed =
            kustomizations.into_iter().chain(releases).map(|own| (own.key(), own)).collect();
        let (controller, is_controller_guessed) = controller;
        Ok(Self {
            client: Some(client),
            listed,
            controller,
            is_controller_guessed,
            answers: Memo::default(),
        })
    }

    /// Stands in for a cluster that has these objects.
    pub(super) fn holding(objects: impl Iterator<Item = Object>) -> Self {
        let keyed = objects.map(|object| (object.key(), object));
        let listed = keyed.filter(|(key, _)| matches!(&*key.kind, "Kustomization" | "HelmRelease"));
        Self { listed: listed.collect(), ..Self::default() }
    }

    pub(super) fn is_connected(&self) -> bool {
        self.client.is_some()
    }

    /// Goes on from `which`, in a sentence on an object that was not found.
    pub(super) fn absence(&self) -> &'static str {
        if self.is_connected() {
            "is neither in the checkout nor in the cluster"
        } else {
            "is not in the checkout, and --dry-run asks no cluster"
        }
    }

    pub(super) fn all<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = (&'a Key, &'a Object)> {
        self.listed.iter().filter(move |(key, _)| key.kind == kind)
    }

    /// With its status, and the times of its managers.
    pub(super) async fn get(&self, key: &Key) -> Result<Option<Object>, Error> {
        let (Some(client), Some(object)) = (&self.client, key.in_cluster()) else {
            return Ok(None);
        };
        let read = async {
            let Some(api) = client.resource(&object).await? else { return Ok(None) };
            Ok(client.whole_object(&api, &object).await?.map(Object::new))
        };
        self.answers.get(&key.to_string(), read).await
    }

    /// `None` if it cannot be had.
    pub(super) async fn schema_of(&self, kind: &str) -> Option<Arc<Schema>> {
        let (client, any) = (self.client.as_ref()?, Key::new(kind, "", "").in_cluster()?);
        client.custom_schema(&any, &client.resource(&any).await.ok()??).await.ok()?
    }

    /// Whether the cluster is known to lack this namespace, or a version that this CRD defines.
    pub(super) async fn lacks(&self, object: &Object) -> bool {
        let (Some(client), own) = (&self.client, object.reference()) else { return false };
        if !own.is_crd() {
            let api = ApiResource {
                api_version: "v1".into(),
                plural: "namespaces".into(),
                namespaced: false,
            };
            return matches!(client.object(&api, &own).await, Ok(None));
        }
        let spec = &object.body["spec"];
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        for version in
            crate::object::items(&spec["versions"]).iter().filter(|own| own["served"] == true)
        {
            let api_version = format!("{}/{}", text(&spec["group"]), text(&version["name"]));
            let instance = ObjectRef::new(&api_version, &text(&spec["names"]["kind"]), "", "");
            if matches!(client.resource(&instance).await, Ok(None)) {
                return true;
            }
        }
        false
    }
}

/// Empty where Flux is not installed yet.
async fn list(client: &Client, kind: &str) -> Result<Vec<Object>, Error> {
    let Some(any) = Key::new(kind, "", "").in_cluster() else { return Ok(Vec::new()) };
    let Some(api) = client.resource(&any).await? else { return Ok(Vec::new()) };
    Ok(client.all(&api, "").await?.into_iter().map(Object::new).collect())
}

/// Also says whether it is a guess.
async fn controller(client: &Client) -> Result<(Controller, bool), Error> {
    let permitted = |answer: Result<Option<Value>, Error>| match answer {
        Err(Error::Forbidden { .. }) => Ok(None),
        answer => answer,
    };
    let api = |api_version: &str, plural: &str, namespaced| ApiResource {
        api_version: api_version.into(),
        plural: plural.into(),
        namespaced,
    };
    let deployments = api("apps/v1", "deployments", true);
    let usual = ObjectRef::new("apps/v1", "Deployment", "flux-system", "helm-controller");
    let mut deployment = permitted(client.whole_object(&deployments, &usual).await)?;
    if deployment.is_none() {
        let elsewhere = client.all_named(&deployments, &usual.name).await;
        deployment = permitted(elsewhere.map(|mut all| all.pop()))?;
    }
    if let Some(controller) = deployment.as_ref().and_then(Controller::of_deployment) {
        return Ok((controller, false));
    }
    let (group, name) = ("apiextensions.k8s.io/v1", "helmreleases.helm.toolkit.fluxcd.io");
    let definition = ObjectRef::new(group, "CustomResourceDefinition", "", name);
    let definitions = api(group, "customresourcedefinitions", false);
    let definition = permitted(client.whole_object(&definitions, &definition).await)?;
    Ok((definition.as_ref().map_or_else(Controller::default, Controller::of_definition), true))
}
