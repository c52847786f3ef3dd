//! Everything that Flux applies from one revision of the checkout.

use super::build::Source;
use super::cluster::Cluster;
use super::sealed::{Sealed, stem};
use crate::flux::{Key, Kustomization, Object, Origin};
use crate::object::Value;
use crate::yaml;
use anyhow::{Context, Result, bail};
use std::collections::BTreeMap;

#[derive(Default)]
pub struct Tree {
    pub(super) objects: BTreeMap<Key, Applied>,
    /// The Kustomizations that were met.
    pub(super) layers: BTreeMap<Key, Layer>,
    /// `None` for YAML that was already built.
    pub(super) checkout: Option<Checkout>,
    /// The variables that came from Secrets, and what was made of them.
    pub secrets: Vec<Value>,
}

pub struct Checkout {
    pub source: Source,
    /// The source object that stands for it.
    pub known_as: Option<Key>,
    /// `None` outside of git.
    pub commit: Option<String>,
}

#[derive(Clone, Default)]
pub struct Applied {
    pub object: Object,
    pub owner: Key,
    /// The encrypted variables that went into it.
    pub sealed: Vec<Sealed>,
    /// What went into it from the variables of Secrets.
    pub secrets: Vec<String>,
}

#[derive(Default)]
pub struct Layer {
    pub spec: Kustomization,
    pub is_suspended: bool,
    /// Why its objects are unknown, if they are.
    pub gap: Option<Gap>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Gap {
    /// Flux fails there too, or an input could not be had.
    Fault(String),
    Unsupported(String),
}

/// A ConfigMap or Secret, as Flux will find it.
#[derive(Default)]
pub struct Config {
    pub data: BTreeMap<String, String>,
    pub sealed: Vec<Sealed>,
}

impl Tree {
    /// Objects with no namespace go to `namespace`. No Kustomization among them is followed.
    pub fn of_built(bytes: &[u8], namespace: &str) -> Result<Self> {
        let mut pending = yaml::load_all(&yaml::decode(bytes)?)?;
        let mut tree = Self::default();
        while let Some(mut body) = pending.pop() {
            if let Some(listed) = body.get_mut("items").and_then(Value::as_array_mut) {
                pending.append(listed);
            } else if body["kind"].is_string() && body["metadata"].is_object() {
                if body["metadata"].get("namespace").is_none() {
                    body["metadata"]["namespace"] = namespace.into();
                }
                tree.add(Applied { object: Object::new(body), ..Applied::default() });
            } else if !body.is_null() {
                bail!("a document is not a Kubernetes object: it needs a kind and metadata");
            }
        }
        Ok(tree)
    }

    pub(super) fn add(&mut self, applied: Applied) {
        self.objects.insert(applied.object.key(), applied);
    }

    /// With no cluster, the base stands for what is deployed.
    pub fn as_if_deployed(&self) -> Cluster {
        let followed = self.objects.iter().filter(|(key, _)| key.in_cluster().is_some());
        Cluster::holding(followed.map(|(_, own)| own.object.owned_by(&own.owner)))
    }

    pub fn is_empty(&self) -> bool {
        self.objects.is_empty()
    }

    pub(super) fn all<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = (&'a Key, &'a Applied)> {
        self.objects.iter().filter(move |(key, _)| key.kind == kind)
    }

    pub(super) fn is_suspended(&self, kustomization: &Key) -> bool {
        self.layers.get(kustomization).is_some_and(|layer| layer.is_suspended)
    }

    /// The checkout's object, unless its Kustomization is suspended and the asker's is not.
    pub(super) fn applied(&self, key: &Key, asker: &Key) -> Option<&Applied> {
        self.objects
            .get(key)
            .filter(|own| !self.is_suspended(&own.owner) || self.is_suspended(asker))
    }

    /// An object from the checkout, and otherwise from the cluster.
    pub(super) async fn find(
        &self,
        key: &Key,
        asker: &Key,
        cluster: &Cluster,
    ) -> Result<Option<Object>> {
        if let Some(own) = self.applied(key, asker) {
            return Ok(Some(own.object.clone()));
        }
        Ok(cluster.get(key).await?.filter(|live| !self.prunes(live, cluster)))
    }

    /// Whether a source is the entry's own, or another for the same repository and branch.
    pub(super) async fn is_checkout(
        &self,
        source: &Key,
        asker: &Key,
        cluster: &Cluster,
    ) -> Result<bool> {
        let Some(own) = self.checkout.as_ref().and_then(|checkout| checkout.known_as.as_ref())
        else {
            return Ok(false);
        };
        if own == source || own.kind != source.kind || own.kind != "GitRepository" {
            return Ok(own == source);
        }
        let (own, other) =
            tokio::try_join!(self.find(own, asker, cluster), self.find(source, asker, cluster))?;
        let [own, other] = [own, other]
            .map(|found| found?.spec::<Origin>().ok().map(|spec| (spec.url, spec.revision)));
        Ok(own.is_some() && own == other)
    }

    /// `live_names` are those that the asker refers to in the cluster. A generator hashes what it
    /// has decrypted, so only they tell what an encrypted one is called there.
    pub(super) async fn config(
        found: Object,
        live_names: &[String],
        cluster: &Cluster,
    ) -> Result<Config> {
        if !found.is_encrypted() {
            return Ok(Config { data: found.data(), sealed: Vec::new() });
        }
        let mut key = found.key();
        if let Some(name) = live_names.iter().find(|name| stem(name) == stem(&key.name)) {
            key.name.clone_from(name);
        }
        let live = cluster.get(&key).await.with_context(|| format!("{key} is encrypted"))?;
        let data = live.as_ref().map(Object::data).unwrap_or_default();
        Ok(Config { data, sealed: Sealed::all_of(&found, live.as_ref()) })
    }

    /// The Kustomization of this tree that a live object came from, directly or through others.
    pub(super) fn layer_above<'a>(
        &'a self,
        live: &Object,
        cluster: &Cluster,
    ) -> Option<(&'a Key, &'a Layer)> {
        let owners = std::iter::successors(live.owner(), |key| cluster.listed.get(key)?.owner());
        owners.take(cluster.listed.len() + 1).find_map(|key| self.layers.get_key_value(&key))
    }

    /// Whether Flux deletes a live object that the checkout no longer has.
    pub(super) fn prunes(&self, live: &Object, cluster: &Cluster) -> bool {
        let mut object = live;
        for _ in 0..=cluster.listed.len() {
            let is_spared = self.objects.contains_key(&object.key())
                || object.is_marked("prune", "disabled")
                || object.is_marked("reconcile", "disabled")
                || object.is_marked("ssa", "Ignore");
            let Some(owner) = object.owner().filter(|_| !is_spared) else { break };
            if let Some(layer) = self.layers.get(&owner) {
                return layer.spec.prune && !layer.is_suspended && layer.gap.is_none();
            }
            // Its Kustomization is gone as well.
            let takes_it_along = |own: &&Object| {
                !own.is_suspended()
                    && own.spec().is_ok_and(|spec: Kustomization| spec.takes_objects_along())
            };
            let Some(parent) = cluster.listed.get(&owner).filter(takes_it_along) else { break };
            object = parent;
        }
        false
    }
}
